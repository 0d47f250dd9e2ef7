"""Random edits and runs, from a seed."""

import numpy as np
import pytest

from simgui import Motor, Sensor, Simulation, load, rules
from simgui.formats import native, tables

RULES = [rules.Threshold(decay=0.1), rules.Linear(lower=-3, upper=3), rules.Binary(), rules.Sigmoid(output="tanh")]
LEARNING = [None, rules.Hebbian(), rules.Hebbian(rate=0.01), rules.AntiHebbian()]


def text(sim):
    return native.network_text(sim.model)


def monkey(sim, seed, runs=True):
    """Makes one random move each time it is advanced."""
    random = np.random.default_rng(seed)

    def one(choices):
        return choices[random.integers(len(choices))]

    def some(rows, share=0.4):
        return rows[random.random(len(rows)) < share]

    def spot():
        return random.uniform(100, 300, 2)

    moves = [
        lambda: sim.add_neurons(5, one(RULES), spot()).randomise(),
        lambda: sim.add_neuron(sensor=Sensor(site="left whisker", effect="add"), motor=Motor(direction="forward")),
        lambda: sim.connect(some(sim.neurons), some(sim.neurons, 0.9), 0.3, one(LEARNING)),
        lambda: sim.connect(sim.neurons, sim.neurons, -0.2, one(LEARNING), probability=0.1),
        lambda: some(sim.neurons, 0.15).delete(),
        lambda: some(sim.links).delete(),
        lambda: some(sim.neurons).set(rule=one(RULES), label='a "b"\n\\ é'),
        lambda: some(sim.neurons).set(**{"rule.bias": random.normal()}),
        lambda: some(sim.neurons).set(stage=random.integers(3)),
        lambda: some(sim.neurons, 0.1).set(clamped=one([True, False])),
        lambda: some(sim.links).set(learning=one(LEARNING)),
        lambda: some(sim.links).set(frozen=one([True, False])),
        lambda: some(sim.links, 0.1).set(target=one(sim.neurons)),
        lambda: getattr(some(one([sim.neurons, sim.links])), one(["randomise", "nudge", "clear"]))(),
        lambda: some(sim.links).restore(),
        lambda: some(sim.neurons).toggle_input(),
        lambda: some(sim.neurons).toggle_output(),
        lambda: one([some(sim.neurons).align, some(sim.neurons).distribute])("vertical"),
        lambda: sim.duplicate(some(sim.neurons, 0.2)),
        lambda: sim.paste(sim.copy(some(sim.neurons, 0.2)), spot()),
        lambda: sim.world.add_object(one(["gouda", "fish", "rock"]), spot()),
        lambda: some(sim.world.objects).set(x=spot()[0], signature=random.random(3)),
        lambda: some(sim.world.objects, 0.2).delete(),
        lambda: sim.world.set(far=spot()[0], edges=one(["stop", "wrap"])),
        lambda: sim.world.creature.set(whisker_length=spot()[0]),
        lambda: sim.world.creature.push("north-east", step=runs),
        lambda: sim.preferences.set(decay=one([True, False]), learning=one([True, True, False])),
        lambda: sim.settings.set(mode=one(["none", "both", "both"])),
        sim.reset,
        sim.undo,
    ]
    while True:
        one(moves)() if len(sim.neurons) > 3 else moves[0]()
        if runs:
            sim.run(random.integers(4))
        yield


def played(seed, moves=70, runs=True):
    sim = Simulation(seed)
    for _ in zip(range(moves), monkey(sim, seed, runs), strict=False):
        pass
    return sim


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("runs", [False, True])
def test_undo_all_and_redo_all_give_the_same_bytes(seed, runs):
    sim = played(seed, runs=runs)
    end, undone = text(sim), 0
    while sim.undo():
        undone += 1
    assert len(sim.neurons) == len(sim.links) == len(sim.world.objects) == 0
    assert runs or text(sim) == text(Simulation(seed))
    assert all(sim.redo() for _ in range(undone))
    assert text(sim) == end


@pytest.mark.parametrize("seed", range(4))
def test_a_run_is_the_same_however_it_is_cut_and_recorded(seed):
    whole, cut = played(seed), played(seed)
    whole.run(60)
    for steps, target in ((1, cut.neurons), (0, []), (22, cut.links), (37, cut.world.creature)):
        cut.run(steps)
        cut.record(target)
    assert text(cut) == text(whole)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("most_lines", [tables.MOST_LINES, 0], ids=["lines", "packed"])
def test_a_saved_run_carries_on_exactly_whatever_edits_came_before(seed, most_lines, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MOST_LINES", most_lines)
    sim = Simulation(seed)
    for number, _ in zip(range(70), monkey(sim, seed), strict=False):
        if number % 10 == 9:
            sim.save(tmp_path / "a.net")
            loaded = load(tmp_path / "a.net")
            for each in (sim, loaded):
                each.run(20)
                each.neurons[:2].randomise()
            assert text(loaded) == text(sim)


@pytest.mark.parametrize("seed", range(4))
def test_no_edit_leaves_the_program_stale(seed):
    kept, rebuilt = Simulation(seed), Simulation(seed)
    for _ in zip(range(100), monkey(kept, seed), monkey(rebuilt, seed), strict=False):
        rebuilt.engine = type(rebuilt.engine)(rebuilt.model)
    assert text(kept) == text(rebuilt)
