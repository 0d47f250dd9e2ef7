"""Large bundles learn during the next step's pass over their weights, which must change no result."""

import numpy as np
import pytest

import simgui
from simgui import rules
from simgui.engine import graded
from simgui.errors import Diverged


def network():
    sim = simgui.Simulation(seed=3)
    neurons = sim.add_neurons(12, rules.Threshold(noise=0.3))
    neurons[8:].stage = 1
    neurons[0].toggle_input()
    sim.world.add_object("gouda", (sim.world.creature.x + 40, sim.world.creature.y))
    sim.connect(neurons, neurons, rules.Uniform(-1, 1), rules.Hebbian(), probability=0.8)
    sim.connect(neurons[:3], neurons[3:], 0.2, rules.Hebbian(rate=0.01), synapse=0.004, delay=0.002)
    return sim


def as_if_large(monkeypatch):
    for limit in ("_WORTH_ONE_PASS", "_BEYOND_CACHE"):
        monkeypatch.setattr(graded, limit, 1)


@pytest.fixture
def expected(monkeypatch):
    """From prompt learning, which a recording of the weights forces, with sums made in the same pieces."""
    (whole := network()).run(40)
    as_if_large(monkeypatch)
    sim = network()
    weights = sim.record(sim.links)
    sim.run(40)
    assert sim.links.weight == pytest.approx(whole.links.weight, abs=1e-13)
    return weights.values, sim.neurons.activation


@pytest.mark.parametrize(("cuts", "interpreted"), [((40,), False), ((1, 1, 17, 21), False), ((40,), True)])
def test_the_same_bits_however_a_run_is_cut(expected, cuts, interpreted):
    sim = network()
    sim.engine.interpreted = interpreted
    for steps in cuts:
        sim.run(steps)
        assert np.array_equal(sim.links.weight, expected[0][sim.steps - 1])
    assert np.array_equal(sim.neurons.activation, expected[1])


def test_a_weight_that_is_given_beyond_its_bounds_is_not_pulled_in(monkeypatch):
    def weights(late):
        sim = network()
        if not late:
            sim.record(sim.links)
        sim.run(10)
        sim.links[::7].weight = 5.0
        sim.run(20)
        return sim.links.weight

    as_if_large(monkeypatch)
    assert np.array_equal(late := weights(True), weights(False)) and late.max() > 4


def test_recorded_weights_are_not_a_step_behind(expected):
    sim = network()
    weights = sim.record(sim.links)
    sim.run(40)
    assert np.array_equal(weights.values, expected[0])


def test_nothing_is_learned_while_learning_is_off(expected):
    sim = network()
    sim.preferences.learning = False
    sim.run(5)
    assert np.array_equal(sim.links.weight, network().links.weight)


def test_divergence_leaves_the_weights_of_the_last_finite_step(expected):
    sim = network()
    runaway = sim.add_neuron("runaway", rules.Linear(), activation=1e290)
    sim.connect(runaway, runaway, 10.0)
    with pytest.raises(Diverged):
        sim.run(40)
    assert np.array_equal(sim.links.weight[:-1], expected[0][sim.steps - 1])
