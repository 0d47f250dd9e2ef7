"""Random edits and runs, from a seed. `benchmarks/endurance.py` plays many more, half of them compiled."""

import pytest

from simgui import Food, Simulation, load, rules
from simgui.formats import tables
from tests.simulation.monkey import Monkey, run, same, text

pytestmark = pytest.mark.filterwarnings("ignore::simgui.Caution")


def played(seed, folder, moves=60, **how):
    monkey = Monkey(seed, folder, interpreted=True, **how)
    monkey.play(moves)
    return monkey


@pytest.mark.parametrize(("seed", "runs"), [(1, True), (2, True), (3, True), (4, False)])
def test_nothing_breaks_and_all_can_be_undone_and_redone(seed, runs, tmp_path):
    monkey = played(seed, tmp_path, 150, runs=runs)
    assert 0 < monkey.refusals.total() < 50
    assert (monkey.steps > 0) == runs
    monkey.undo_all_and_redo_all()


@pytest.mark.parametrize("seed", [5, 6])
def test_a_run_is_the_same_however_it_is_cut_and_recorded(seed, tmp_path):
    whole, cut = (played(seed, tmp_path).sim for _ in range(2))
    run(whole, 30)
    for steps, target in ((1, cut.neurons), (0, []), (12, cut.links), (17, cut.world.creature)):
        run(cut, steps)
        cut.record(target)
    same(text(cut), text(whole), "cutting the run changed it")


@pytest.mark.parametrize("seed", [7, 8])
def test_packed_tables_carry_on_exactly_and_draw_alike(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MOST_LINES", 0)
    monkey = played(seed, tmp_path)
    monkey.save_and_load()
    monkey.sim.save(tmp_path / "a.net")
    loaded = load(tmp_path / "a.net")
    for each in (monkey.sim, loaded):
        each.links.randomise()
    same(text(loaded), text(monkey.sim), "the opened file draws other numbers")


@pytest.mark.parametrize("seed", [9, 10])
def test_no_edit_leaves_the_program_stale(seed, tmp_path):
    kept, rebuilt = played(seed, tmp_path, 100), played(seed, tmp_path, 0)
    for _ in range(100):
        rebuilt.play(1)
        rebuilt.sim.engine._parts.clear()
    same(text(kept.sim), text(rebuilt.sim), "the program was stale")


def test_a_competitive_group_leaves_an_ensembles_decoders_alone():
    sim = Simulation()
    sim.engine.interpreted = True
    rivals = sim.group(sim.add_neurons(2, rules.Linear()), role=rules.SelfOrganisingMap())
    projection = sim.connect(sim.add_ensemble("code", 4), rivals[0])
    before = projection.weight
    sim.run(20)
    assert projection.weight.tolist() == before.tolist()


def test_undoing_a_rewind_never_leaves_a_past_that_did_not_happen():
    sim = Simulation()
    sim.engine.interpreted = True
    a, b = sim.add_neuron("a", rules.Linear(bias=1)), sim.add_neuron("b", rules.Linear())
    link = sim.connect(a, b, 0.5)
    sim.run(3)
    sim.rewind(1)
    sim.run(2)
    link.weight = 0.9
    sim.run(1)
    assert sim.undo() and sim.undo()
    sim.run(1)
    seen = b.activation
    sim.run(1)
    sim.rewind(4)
    assert b.activation == seen == 0.5


def test_recording_an_ensembles_spikes_changes_nothing_that_is_saved():
    watched, alone = Simulation(), Simulation()
    for sim in (watched, alone):
        sim.engine.interpreted = True
        sim.connect(*sim.add_neurons(2, rules.LIF()), learning=rules.STDP())
        sim.add_ensemble("code", 4)
    watched.record("code", "spikes")
    for sim in (watched, alone):
        sim.run(20)
    assert text(watched) == text(alone)


def test_food_regrows_after_an_undo_has_brought_back_its_absence():
    sim = Simulation()
    sim.engine.interpreted = True
    cheese = sim.world.add_object("gouda", (200, 190), food=Food(bites=1, regrow=3))
    sim.step()
    cheese.food = None
    sim.reset()
    sim.run(0)
    sim.undo()
    assert not cheese.present
    sim.run(3)
    assert (cheese.present, sim.world.creature.reward) == (True, 0)


def test_a_competitive_group_hears_a_scaled_link_from_the_right_neuron():
    sim = Simulation()
    sim.engine.interpreted = True
    other, source, member = sim.add_neurons(3, rules.Linear())
    source.set(activation=1, clamped=True)
    sim.group(member, role=rules.Hopfield())
    sim.connect(source, member, scale=-1)
    sim.run(2)
    assert (member.activation, other.activation) == (-1, 0)


def test_undoing_a_second_attempt_takes_it_out_of_the_recordings():
    sim = Simulation()
    sim.engine.interpreted = True
    neuron = sim.add_neuron("a", rules.Linear(bias=1))
    trace = sim.record(neuron)
    sim.run(5)
    sim.rewind(2)
    neuron.rule = rules.Linear(bias=0.5)
    sim.run(4)
    assert sim.undo() and sim.undo()
    assert (sim.steps, trace.values.ravel().tolist()) == (5, [1, 1, 1, 1, 1])
