"""What the notes of the examples for training claim."""

import numpy as np
import pytest

import simgui
from simgui import training


def states_at(sim, period, by, trials):
    """The memory layer at the end of a period, for each value of a condition."""
    trace, states = sim.record("memory"), {}
    sim.run(trials * len(training.moment(sim).trial.inputs))
    for step in range(1, sim.steps + 1):
        if (now := training.moment(sim, step)).period == period != training.moment(sim, step + 1).period:
            states.setdefault(by(now.condition), []).append(trace.values[step - 1])
    return {key: np.array(rows) for key, rows in states.items()}


def are_apart(first, second):
    axis = first.mean(axis=0) - second.mean(axis=0)
    return (first @ axis).min() > (second @ axis).max()


def test_decision_task():
    sim = simgui.load("decision-task")
    assert training.Trainer(sim).network.free.sum() == 17_603
    assert simgui.evaluate(sim, 1000).accuracy < 0.6
    result = simgui.train(sim)
    assert (result.trials, result.ideal) == (50_000, pytest.approx(0.896, abs=0.004))
    assert result.accuracy >= 0.885
    assert result.psychometric.network[6:] == pytest.approx(result.psychometric.ideal[6:], abs=0.03)
    assert np.trace(result.confusion) == round(result.accuracy * 50_000)

    states = states_at(sim, "stimulus", lambda facts: facts["coherence"] > 10 and facts["side"], 30)
    assert are_apart(states["left"], states["right"])
    assert sim.gauge.datapoints > 100

    sim["task"].noise = 2
    noisier = simgui.evaluate(sim, 5000)
    assert noisier.accuracy < result.accuracy - 0.01 and noisier.ideal < result.ideal - 0.01


def test_working_memory():
    sim = simgui.load("working-memory")
    assert simgui.evaluate(sim, 1000).accuracy < 0.55
    assert simgui.train(sim, trials=2000).accuracy > 0.99
    assert are_apart(*states_at(sim, "delay", lambda facts: facts["sample"], 20).values())
    sim["task"].delay = 3
    assert simgui.train(sim, trials=2000).accuracy > 0.99


def test_xor():
    sim = simgui.load("xor")
    assert simgui.train(sim).accuracy == 1
    sim.training.outputs = "direct"
    assert simgui.train(sim).accuracy <= 0.75


def test_object_detector():
    sim = simgui.load("object-detector")
    result = simgui.train(sim)
    assert (result.trials, result.on) == (200, "held-out rows") and result.accuracy > 0.9
    for thing in sim.world.objects:
        sim.world.creature.set(x=thing.x + 40, y=thing.y)
        sim.step()
        assert sim["outputs"].status.startswith(thing.kind)


@pytest.mark.parametrize("moved", range(4))
def test_the_detector_learns_again_after_an_object_has_left_its_corner(moved):
    sim = simgui.load("object-detector")
    sim.world.objects[moved].set(x=200, y=210)
    sim.training.table = None
    training.record_smells(sim, 500)
    assert simgui.train(sim).accuracy > 0.85
