import pytest

import simgui
from simgui import Motor, environments, labs, rules
from simgui.editing.handles import names_of
from simgui.errors import InvalidValue, SimguiError
from simgui.experiments.evolution.saving import LINEAGE, SETTINGS
from simgui.formats import native
from simgui.labs import Count, Lab, Locks, Measured, MultipleChoice, Number, Step, TruthTable, Written
from simgui.labs.handout import given_away
from simgui.labs.lab import LAB, WORK
from simgui.labs.locks import Guard, digests
from simgui.model.notes import FORMATTING, Formatting, Picture


def lab_with(*steps, sim=None, **more):
    sim = sim or simgui.Simulation()
    labs.set_lab(sim, Lab(steps=steps, **more))
    return sim


def test_a_check_says_which_row_is_wrong_and_changes_nothing():
    sim = simgui.load("lab-logic-gates")
    sim.connect("a", "or", 1)
    sim.run(3)
    before = native.network_text(sim.model)
    result = labs.check(sim, 1)
    assert (result.passed, result.marks) == (False, 0)
    assert "With a = 0 and b = 1, or is 0 but should be 1." in str(result)
    assert native.network_text(sim.model) == before


def test_clamping_the_output_passes_no_truth_table():
    sim = simgui.load("lab-logic-gates")
    sim["or"].set(clamped=True, activation=1)
    assert not labs.check(sim, 1).passed


def test_a_missing_neuron_fails_its_own_check_only():
    sim = lab_with(Step(checks=[Measured(measure="final:gone", at_least=0), Count(at_most=0)]))
    missing, count = labs.check(sim, 1).verdicts
    assert not missing.passed and "nothing is named 'gone'" in missing.finding
    assert count.passed


@pytest.mark.parametrize(
    ("typed", "marks"), [("0.5", 2), ("0,5", 2), (" 0.54 hz", 2), ("0.56", 0), ("half", 0), ("", 0), ("nan", 0)]
)
def test_numbers_are_read_as_people_type_them(typed, marks):
    sim = lab_with(Step(marks=2, question=Number(right=0.5, tolerance=0.05, unit="Hz")))
    labs.answer(sim, 1, typed)
    assert labs.check(sim, 1).marks == marks


def test_each_run_must_pass_unless_the_mean_is_judged():
    sim = simgui.load("lab-forager")
    sim["forward"].set(**{"rule.bias": 1})
    eats = Measured(measure="eaten", at_least=9, duration=2000, runs=30, random_start=True)
    assert not eats.test(sim.model, 1)[0]
    assert eats.replace(judged="their mean").test(sim.model, 1)[0]


def test_a_check_that_would_not_end_is_stopped():
    sim = lab_with(Step(checks=[Measured(measure="final:a", duration=1e9, unit="seconds")]), time_limit=0.05)
    sim.add_neuron("a")
    assert "longer than the limit of 0.05 s" in str(labs.check(sim, 1))


def test_a_students_copy_holds_no_secrets():
    sim = lab_with(
        Step(question=Number(right=73.125, tolerance=0.0625)),
        Step(question=MultipleChoice(right=2), text="![shown](picture-10)"),
        Step(question=Written()),
    )
    pictures = [Picture(name=name, data="data:image/png;base64,AAAA") for name in ("picture-1", "picture-10")]
    sim.history.apply("", FORMATTING.assign(Formatting(pictures=pictures)))
    labs.answer(sim, 3, "the model answer")
    secrets = "73.125", "0.0625", "right", "model answer", '"picture-1"', str(labs.lab_of(sim).seed)
    own, copy = native.network_text(sim.model), labs.student_copy(sim)
    assert all(secret in own for secret in secrets)
    assert not any(secret in native.network_text(copy.model) for secret in secrets)
    assert "picture-10" in copy.model[FORMATTING].pictures[0].name
    labs.answer(copy, 1, 73.125)
    assert labs.check(copy, 1).marks is None


def test_a_students_copy_leaves_out_an_evolution_but_keeps_its_settings():
    sim = simgui.load("lab-evolution")
    simgui.evolve(sim, evaluations=12, workers=1)
    copy = labs.student_copy(sim).model
    assert sim.model[LINEAGE] and copy[LINEAGE] is None and copy[SETTINGS] == sim.model[SETTINGS] != SETTINGS.default


def test_a_lab_that_cannot_be_marked_is_refused():
    with pytest.raises(SimguiError, match="step 1 has no right answer"):
        labs.student_copy(lab_with(Step(question=Number())))
    with pytest.raises(SimguiError, match="'a' is locked, but is no longer there"):
        labs.student_copy(lab_with(Step(), locks=Locks(things=["a"])))
    with pytest.raises(SimguiError, match="no steps"):
        labs.check(simgui.Simulation(), 1)
    assert "needs 2 numbers" in str(
        labs.check(lab_with(Step(checks=[TruthTable(inputs="a", outputs="b", rows=[[1]])])), 1)
    )


def test_a_solution_that_is_left_in_is_noticed():
    sim = simgui.load("lab-logic-gates")
    assert given_away(sim) == []
    sim.connect(["a", "b"], "and", 0.5)
    assert given_away(sim) == [2]


def test_labs_and_answers_are_saved_and_undone(tmp_path):
    sim = simgui.load("lab-association")
    labs.sign(sim, "Zoë")
    labs.answer(sim, 4, 'Two\n"lines"')
    sim.save(tmp_path / "lab.net")
    assert [simgui.load(tmp_path / "lab.net").model[each] for each in (LAB, WORK, FORMATTING)] == [
        sim.model[each] for each in (LAB, WORK, FORMATTING)
    ]
    sim.undo()
    assert not labs.check(sim, 4).passed


def guarded():
    sim = simgui.Simulation()
    sim.world.add_object("apple", (200, 150), food=simgui.Food(bites=1))
    a, b = sim.add_neuron("a", rules.Linear(bias=1), motor=Motor()), sim.add_neuron("b")
    sim.connect(a, b, 0.5, rules.Hebbian())
    sim.connect(sim.add_population("cells", 5), sim.add_population("more", 5), 0.1)
    things = ["a", "a->b", "cells", "cells->more"]
    Guard(lab_with(Step(), sim=sim, locks=Locks(world=True, time_step=True, things=things)))
    return sim


@pytest.mark.parametrize(
    "edit",
    [
        lambda sim: sim["a"].set(**{"rule.bias": 2}),
        lambda sim: sim["a"].set(name="c"),
        lambda sim: sim["b"].delete(),
        lambda sim: sim["a->b"].set(weight=1),
        lambda sim: sim["cells"].set(size=6),
        lambda sim: sim["cells->more"].set(weight=1),
        lambda sim: sim.world.objects.set(x=10),
        lambda sim: sim.world.add_wall((0, 0), (9, 9)),
        lambda sim: sim.world.set(far=200),
        lambda sim: sim.world.creature.set(radius=100),
        lambda sim: setattr(sim, "environment", environments.Bandit()),
        lambda sim: setattr(sim, "dt", 0.01),
    ],
)
def test_an_edit_of_what_is_locked_is_refused_whole(edit):
    sim = guarded()
    before = native.network_text(sim.model)
    with pytest.raises(InvalidValue, match="is locked in this lab"):
        edit(sim)
    assert native.network_text(sim.model) == before


def test_locks_leave_running_and_arranging_free():
    sim = guarded()
    sim.engine.interpreted = True
    sim.run(200)
    assert sim.world.creature.eaten and sim["a->b"].weight != 0.5
    sim["a"].set(activation=0.3, x=90, label="Mine")
    sim.world.set(show_ranges=True)
    sim.world.creature.x = 30
    sim.connect("b", "a")
    sim.rewind(50)
    sim.reset()
    assert sim.steps == 0


def test_a_lab_follows_a_rename_but_a_students_copy_does_not():
    own = simgui.load("lab-spiking")
    copy, guard = labs.student_copy(own), Guard(own)
    with pytest.raises(InvalidValue, match="is locked"):
        own["current"].name = "drive"
    guard.on = False
    for sim in (own, copy):
        sim["current"].name, sim["listener"].name = "drive", "ear"
    assert "of ear (Hz): at most 0, in 1 s, with drive = 1.5. It was 0." in str(labs.check(own, 4))
    assert labs.lab_of(own).locks.things == ("neuron", "ear", "drive->neuron")
    assert "nothing is named 'current'" in str(labs.check(copy, 4))
    Guard(gates := simgui.load("lab-logic-gates"))
    with pytest.raises(InvalidValue, match="go by the name 'xor'"):
        gates["xor"].name = "mine"


@pytest.mark.parametrize("name", ["pole-balancing", "lab-reward", "stdp", "smell-map", "learning-a-function"])
def test_running_and_saving_break_no_lock(name):
    own = simgui.load(name)
    things = [
        path for each in (own.groups, own.neurons[:1], own.links[:50], own.projections) for path in names_of(each)
    ]
    locks = Locks(world=True, time_step=True, table=True, things=things)
    copy = labs.student_copy(lab_with(Step(), sim=own, locks=locks))
    copy.engine.interpreted = True
    copy.run(30)
    assert digests(simgui.Simulation(model=native.parse(native.network_text(copy.model)).model), locks) == digests(
        own, locks
    )


@pytest.mark.parametrize(("locked", "parameter"), [("cells", "drive"), ("cells->cells", "k")])
def test_a_lock_covers_parameters_but_not_what_a_run_changes(locked, parameter):
    sim = simgui.Simulation()
    cells = sim.add_population("cells", 2, rules.Equations("dv/dt = (2 + drive)/ms : 1\ndrive : 1", threshold="v > 1"))
    sim.connect(cells, cells, synapse=rules.Synapse("k : 1\nused : 1", on_pre="v_post += k; used += 1"))
    locks = Locks(things=[locked])
    before = digests(sim, locks)
    sim.run(5)
    assert digests(sim, locks) == before
    sim[locked].state[parameter] = 1
    assert digests(sim, locks) != before
