import copy
import random

import numpy as np
import pytest

from simgui import SimguiError, Simulation, load, rules
from simgui.formats import native
from simgui.gauge.parts import DOTS
from simgui.plots.saving import PLOTS


def moment(sim):
    """All that a file would hold of the run."""
    model = copy.copy(sim.model)
    DOTS.set(model, type(model[DOTS])())
    PLOTS.set(model, ())
    return native.network_text(model)


@pytest.fixture(params=[1e-9, 1e9], ids=["many checkpoints", "one checkpoint"])
def spacing(request, monkeypatch):
    monkeypatch.setattr("simgui.editing.timeline._REPLAY_SECONDS", request.param)
    monkeypatch.setattr("simgui.editing.timeline._RUN_PER_CHECKPOINT", 0)


def mixed():
    sim = load("braitenberg")
    cells = sim.add_population("cells", 30, rules.LIF(bias=1.5, noise=0.2))
    sim.connect(cells, cells, 0.02, rules.STDP(), probability=0.3, synapse=0.005, delay=0.003)
    sim.connect("cheese-left", "turn", 0.01, rules.Hebbian(rate=0.001))
    sim.connect(sim.add_stimulus("u", "sin(9*t)"), sim.add_ensemble("e", 20))
    sim.connect("e", "forward", function="x*x", delay=0.004)
    return sim


def held_run(sim):
    with sim.world.creature.held():
        sim.run(25)


EDITS = [
    lambda sim: sim.links.randomise(),
    lambda sim: sim.world.creature.push("east"),
    lambda sim: sim.connect(sim.add_neuron(rule=rules.Linear(bias=0.1)), "turn", 0.1),
    lambda sim: sim.neurons[-1].delete() if len(sim.neurons[-1].label) == 0 and not sim.neurons.cells[-1] else None,
    lambda sim: sim["cells"].set(size=len(sim["cells"]) + 3),
    lambda sim: sim["cells->cells"].set(synapse=sim["cells->cells"].synapse * 1.5),
    lambda sim: sim["cells->cells"].set(frozen=not sim["cells->cells"].frozen),
    lambda sim: sim["cells"].set(damage=0.3 - sim["cells"].damage),
    lambda sim: sim["e"].set(radius=sim["e"].radius + 0.1),
    lambda sim: sim.world.add_object("gouda", (100, 300)),
    lambda sim: sim.world.set(far=sim.world.far + 5),
    lambda sim: sim.undo(),
    held_run,
]


@pytest.mark.parametrize("seed", range(3))
def test_every_moment_returns_and_resuming_repeats_edits_and_pushes(seed, spacing):
    sim, chance, moments = mixed(), random.Random(seed), {}
    sim.history._done.clear()
    for _ in range(25):
        chance.choice(EDITS)(sim)
        moments[sim.steps] = moment(sim)
        sim.run(chance.randint(1, 30))
    moments[end := sim.steps] = moment(sim)
    for step in chance.sample(list(moments), 15):
        sim.rewind(step)
        assert moment(sim) == moments[step]
    sim.rewind(0)
    for step in sorted(moments):
        sim.run(step - sim.steps)
        assert moment(sim) == moments[step]
    assert (sim.timeline.start, sim.timeline.end, sim.timeline.branch) == (0, end, 0)


def test_an_edit_in_the_past_starts_a_branch_as_if_it_had_been_made_then(spacing):
    sim, direct = mixed(), mixed()
    trace, plot = sim.record("creature", "x"), sim.plots.add("time-series", "forward")
    sim.run(300)
    sim["cells"].size = 5
    sim.run(300)
    first = trace.values
    sim.rewind(200)
    assert np.array_equal(trace.values, first[:200])
    direct.run(200)
    for each in (sim, direct):
        each["left-wheel->turn"].weight = 0
        each.run(400)
    assert moment(sim) == moment(direct)
    assert np.array_equal(trace.previous.values, first)
    assert len(trace.values) == 600 and np.array_equal(trace.values[:200], first[:200])
    assert [(line.name, line.faint) for line in plot.chart().series] == [("Forward", False), ("Forward (before)", True)]


def test_recordings_neither_repeat_nor_lose_steps(spacing):
    sim = mixed()
    sim.run(30)
    smooth, spikes = sim.record("e", synapse=0.01), sim.record("cells", "spikes")
    sim.run(170)
    wanted = smooth.values, spikes.neurons
    for step in (100, 40, 150, 60):
        sim.rewind(step)
        assert smooth.steps.tolist() == list(range(31, step + 1))
    sim.run(140)
    assert np.array_equal(smooth.values, wanted[0]) and np.array_equal(spikes.neurons, wanted[1])
    sim.rewind(10)
    sim.run(5)
    assert smooth.steps.tolist() == [11, 12, 13, 14, 15]


def test_undo_brings_back_the_future_that_a_branch_gave_up(spacing):
    sim = mixed()
    sim.run(50)
    sim.add_neuron("late")
    sim.run(50)
    future = moment(sim)
    sim.rewind(70), sim.rewind(20)
    assert "late" not in sim
    sim["cells"].delete()
    sim.run(10)
    assert sim.timeline.end == 30
    sim.undo(), sim.undo()
    assert moment(sim) == future
    sim.run(5), sim.undo()
    assert "late" not in sim


def test_undo_and_redo_bring_back_the_past_and_recordings_of_each_branch(spacing):
    sim, attempts = mixed(), []
    smooth, spikes = sim.record("e", synapse=0.01), sim.record("cells", "spikes")
    plot = sim.plots.add("time-series", "forward")

    def seen():
        lines = [line.y.tolist() for line in plot.chart().series]
        return moment(sim), sim.timeline.end, smooth.values.tolist(), spikes.steps.tolist(), lines

    sim.run(50), sim.add_neuron("late"), sim.run(40)
    past = moment(sim)
    sim.run(10)
    for step in (20, 35, 10):
        attempts.append(seen())
        sim.rewind(step)
        sim["cells"].size += 1
        sim["e"].radius *= 2
        sim.run(30)
    for attempt in attempts[::-1]:
        sim.undo(), sim.undo(), sim.undo()
        assert seen()[:4] == attempt[:4]
    assert seen() == attempts[0] and smooth.previous is None
    sim.redo()
    assert (sim.steps, sim.timeline.start, len(smooth.values)) == (50, 0, 50)
    assert smooth.values.tolist() == attempts[1][2] and len(smooth.previous.values) == 100
    sim.undo(), sim.rewind(90)
    assert moment(sim) == past
    sim.run(20)
    assert smooth.steps.tolist() == list(range(1, 111))


def test_undoing_a_rewind_keeps_the_past_after_an_edit_at_the_step_it_left(spacing):
    sim = mixed()
    sim.run(40)
    before = moment(sim)
    sim.rewind(10), sim.run(30), sim["cells"].delete(), sim.run(10)
    sim.undo(), sim.undo()
    assert (moment(sim), sim.timeline.start, sim.timeline.end) == (before, 0, 40)
    sim.run(10)
    after = moment(sim)
    sim.rewind(5), sim.run(45)
    assert moment(sim) == after


def test_futures_that_were_given_up_share_the_budget(monkeypatch):
    monkeypatch.setattr("simgui.editing.timeline._REPLAY_SECONDS", 1e-9)
    monkeypatch.setattr("simgui.editing.timeline._RUN_PER_CHECKPOINT", 0)
    sim, futures = mixed(), []
    sim.timeline.budget = 400_000
    sim.run(2000)
    for _ in range(12):
        futures.append(moment(sim))
        sim.rewind(sim.steps - 60)
        sim["turn"].label += "!"
        sim.run(120)
        held = {id(each): each.nbytes for own, _ in sim.timeline.given_up.values() for each in own}
        assert sum(held.values()) <= sim.timeline.nbytes <= 400_000
    reach = []
    for future in futures[::-1]:
        sim.undo(), sim.undo()
        assert moment(sim) == future
        reach.append(sim.steps - sim.timeline.start)
    assert reach[0] > 120 and reach[-1] == 0


def test_views_and_notes_neither_branch_nor_rewind():
    sim = mixed()
    sim.run(50)
    sim.speed, sim.notes = 99, ["Seen at 50."]
    sim.run(50)
    sim.rewind(10)
    sim.plots.add("raster", "cells"), sim.add_text("Here"), sim.gauge.set(on=True), sim.world.set(show_trail=False)
    with pytest.raises(SimguiError), sim.edit("Half of it fails"):
        sim["turn"].label = "Changed"
        sim["turn"].name = "forward"
    sim.rewind(80)
    assert (sim.timeline.end, sim.speed, sim.notes, sim.world.show_trail) == (100, 99, ["Seen at 50."], False)
    assert len(sim.texts) == len(sim.plots) == 1


def test_the_past_keeps_to_its_budget_and_says_how_far_it_reaches(monkeypatch):
    monkeypatch.setattr("simgui.editing.timeline._REPLAY_SECONDS", 1e-9)
    monkeypatch.setattr("simgui.editing.timeline._RUN_PER_CHECKPOINT", 0)
    sim = mixed()
    sim.timeline.budget = 400_000
    for _ in range(100):
        sim.run(10)
        assert sim.timeline.nbytes <= 400_000
    start = sim.timeline.start
    assert 500 < start < 980
    with pytest.raises(SimguiError, match=f"from {start} to 1,000"):
        sim.rewind(start - 1)
    sim.rewind(start)
    sim.timeline.budget = 0
    sim.run(1000)
    assert sim.timeline.start == sim.steps


def test_reset_starts_a_new_past_and_a_file_holds_none(tmp_path):
    sim = Simulation()
    sim.add_neuron("a", rules.Threshold(bias=0.1))
    sim.run(20)
    sim.save(tmp_path / "a.net")
    sim.reset()
    assert sim.timeline.end == 0
    sim.run(3), sim.rewind(1)
    assert sim["a"].activation == 0.1
    assert load(tmp_path / "a.net").timeline.start == copy.deepcopy(sim).timeline.start + 19
