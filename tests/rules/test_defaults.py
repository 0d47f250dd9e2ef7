"""What the tutorial promises of a network built with the defaults."""

import numpy as np
import pytest

from simgui import Simulation

SEEDS = range(25)


def drawn(seed, count, probability):
    sim = Simulation(seed)
    neurons = sim.add_neurons(count)
    sim.connect(neurons, neurons, learning=sim.preferences.new_learning, probability=probability)
    return sim


def chain(count):
    sim = Simulation()
    neurons = sim.add_neurons(count)
    sim.connect(neurons[:-1], neurons[1:], learning=sim.preferences.new_learning, pattern="one-to-one")
    neurons[0].activation = 1
    return sim


@pytest.mark.parametrize(("count", "probability"), [(5, 0.5), (10, 0.3), (20, 1)])
def test_a_randomised_network_settles(count, probability):
    for seed in SEEDS:
        sim = drawn(seed, count, probability)
        sim.links.randomise()
        for _ in range(2):
            sim.neurons.randomise()
            sim.run(150)
            trace = sim.record(sim.neurons)
            sim.run(50)
            assert np.ptp(trace.values, axis=0).max() < 0.01, seed


def test_links_between_co_active_neurons_strengthen():
    strengthened = 0
    for seed in SEEDS:
        sim = drawn(seed, 8, 0.5)
        sim.neurons.randomise()
        links, before = sim.links, sim.links.weight
        sim.run(50)
        co_active = (links.source.output > 0) & (links.target.output > 0)
        assert (links.weight[co_active] > before[co_active]).all(), seed
        strengthened += co_active.any()
    assert strengthened > len(SEEDS) / 2


def test_without_decay_activation_fills_the_network_and_stays():
    for seed in SEEDS:
        sim = drawn(seed, 8, 0.2)
        sim.connect(sim.neurons[:-1], sim.neurons[1:], learning=sim.preferences.new_learning, pattern="one-to-one")
        sim.preferences.decay = False
        sim.neurons[0].activation = 1
        sim.run(20)
        trace = sim.record(sim.neurons)
        sim.run(200)
        assert (trace.values == 1).all(), seed


def test_a_chain_carries_a_signal_which_then_fades_unless_decay_is_off():
    fading, lasting = chain(8), chain(8)
    lasting.preferences.decay = False
    trace = fading.record(fading.neurons)
    fading.run(60)
    lasting.run(60)
    assert trace.values[:, -1].max() == 1
    assert fading.neurons.activation.max() < 0.05
    assert lasting.neurons.activation.min() == 1
