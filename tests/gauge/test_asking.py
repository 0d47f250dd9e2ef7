import copy

import numpy as np
import pytest

import simgui
from simgui import rules, training
from simgui.formats.packing import pack
from simgui.gauge.visits import MAX_VISITS


@pytest.fixture
def sim():
    return simgui.load("ask-a-dot")


def pose(sim):
    return sim.world.creature.x, sim.world.creature.y, sim.world.creature.heading


def test_visits_are_where_the_creature_stood_and_are_bounded(sim):
    track, states = sim.record(sim.world.creature), sim.record(sim.gauge.neurons)
    sim.run(MAX_VISITS + 500)
    visits, gauge = sim.gauge.visits(), sim.gauge
    assert len(visits.steps) == MAX_VISITS + np.count_nonzero(gauge.steps <= 500)
    assert np.array_equal(np.column_stack((visits.x, visits.y, visits.heading)), track.values[visits.steps - 1])
    assert np.linalg.norm(states.values[visits.steps - 1] - gauge.states[visits.dots], axis=1).max() <= gauge.tolerance


def test_cutting_saving_and_rewinding_leave_the_same_record(tmp_path):
    whole, cut = simgui.load("predator-and-prey"), simgui.load("predator-and-prey")
    whole.gauge.on = cut.gauge.on = True
    whole.run(900)
    for steps in (1, 99, 800):
        cut.run(steps)
        cut.rewind(cut.steps - steps // 2)
        cut.run(steps // 2)
        cut.save(tmp_path / "cut.net")
        cut = simgui.load(tmp_path / "cut.net")
    whole.save(tmp_path / "whole.net")
    assert (tmp_path / "whole.net").read_bytes() == (tmp_path / "cut.net").read_bytes()


def test_the_nearest_object_is_that_of_the_moment(sim):
    sim.world.objects.set(speed=3, heading=40)
    sim.world.objects[0].food = {"bites": 1}
    twin = simgui.Simulation(model=copy.deepcopy(sim.model))
    sim.run(300)
    kinds = {}
    for _ in range(300):
        twin.step()
        kinds[twin.steps] = twin.world.creature.nearest_object.kind
    assert sim.gauge.colouring.labels == [kinds[step] for step in sim.gauge.steps]


def test_going_to_a_dot_rewinds_or_else_makes_one_edit(sim):
    sim.run(200)
    row = int(sim.gauge.states[:, 1].argmax())
    about, end = sim.gauge.about(row), pose(sim)
    assert sim.gauge.go_to(row)
    assert (sim.steps, pose(sim), sim.timeline.end) == (about["step"], (about["x"], about["y"], about["heading"]), 200)
    sim.undo()
    assert (sim.steps, pose(sim)) == (200, end)

    sim.reset()
    start = pose(sim)
    assert not sim.gauge.go_to(row)
    assert (sim.steps, pose(sim), sim.gauge.current) == (0, (about["x"], about["y"], about["heading"]), row)
    sim.undo()
    assert (pose(sim), sim["flower"].activation) == (start, 0)


def test_a_state_that_an_edit_covered_up_is_still_reached():
    sim = simgui.Simulation()
    neuron, sim.gauge.on = sim.add_neuron(clamped=True), True
    for level in (0.2, 0.5, 0.8):
        neuron.activation = level
        sim.step()
    assert not sim.gauge.go_to(0)
    assert (neuron.activation, sim.steps) == (0.2, 3)
    sim.undo()
    assert (neuron.activation, sim.steps) == (0.8, 3)


def test_dots_are_faint_until_this_branch_meets_them(sim):
    sim.run(200)
    later = sim.gauge.steps > 60
    sim.rewind(60)
    assert np.array_equal(sim.gauge.faint, later)
    assert not later[sim.gauge.path()[1]].any()
    sim["mould"].label = "Mildew"
    sim["forward"].clamped = sim["turn"].clamped = True
    sim.run(5)
    assert sim.gauge.faint[later].sum() > 10
    sim.run(135)
    assert not sim.gauge.faint.any()


def test_regions_are_undone_saved_and_checked(sim, tmp_path):
    sim.run(200)
    gauge = sim.gauge
    gauge.name_region(' "a"\n<b> ', [3, 1])
    gauge.name_region("flowery", gauge.states[:, 1] > 0.5)
    gauge.rename_region("flowery", "sweet")
    for name, rows in (("sweet", [0]), (" ", [0]), ("x", []), ("x", [10**6]), ("x", [0.5]), ("x", "sour")):
        with pytest.raises(simgui.SimguiError):
            gauge.name_region(name, rows)
    sim.save(tmp_path / "a.net")
    regions = simgui.load(tmp_path / "a.net").gauge.regions
    assert (list(regions), regions['"a"\n<b>'].tolist()) == (['"a"\n<b>', "sweet"], [1, 3])
    gauge.remove_region("sweet")
    gauge.clear()
    for _ in range(3):
        sim.undo()
    assert list(gauge.regions) == ['"a"\n<b>', "flowery"]
    assert sim.timeline.edited_steps == []


@pytest.mark.parametrize("field", ["posed", "poses", "nearest", "conditions", "visit_dots", "region_dots"])
def test_damaged_visits_are_refused(sim, tmp_path, field):
    sim.run(1)
    sim.gauge.name_region("a", [0])
    sim.save(file := tmp_path / "a.net")
    damage = f"{field} = '{pack(np.array([7, 7] if field == 'posed' else [7]))}'"
    file.write_text("\n".join(damage if ln.startswith(f"{field} = '") else ln for ln in file.read_text().splitlines()))
    with pytest.raises(simgui.SimguiError, match=f"gauge.{field}"):
        simgui.load(file)


def test_dots_know_their_trial_and_paths_break_between_trials():
    sim = simgui.load("decision-task")
    sim.run(100)
    moments = [training.moment(sim, step) for step in sim.gauge.steps.tolist()]
    assert sim.gauge.colouring.labels == [moment.answer for moment in moments]
    sim.gauge.condition = "period"
    assert sim.gauge.colouring.labels == [moment.period for moment in moments]
    starts, ends = sim.gauge.path()
    assert len(ends) > 50
    assert not any(moments[row].period == "decision" for row in starts)


def test_a_response_map_is_the_smell_and_changes_nothing(sim, tmp_path):
    twice = sim.add_neuron("twice", rules.Linear(lower=-5))
    sim.connect(sim["cheese"], twice, -2, rules.Hebbian(rate=0.1))
    sim.world.objects[0].set(speed=2, food={"bites": 1})
    sim.save(tmp_path / "before.net")
    found = sim.gauge.response_map(twice)
    sim.save(tmp_path / "after.net")
    smell = sim.world.smell_at(np.stack(np.meshgrid(found.x, found.y), axis=-1).reshape(-1, 2))
    assert found.values.ravel() == pytest.approx(-2 * smell[:, 0])
    assert (tmp_path / "before.net").read_bytes() == (tmp_path / "after.net").read_bytes()
