"""The classroom neurons against their closed forms."""

import math

import numpy as np
import pytest

from simgui import Simulation, rules


def response(rule, inputs, steps=1):
    sim = Simulation()
    sources = sim.add_neurons(len(inputs), rules.Linear(), activation=np.array(inputs, float), clamped=True)
    targets = sim.add_neurons(len(inputs), rule)
    sim.connect(sources, targets, 1.0, pattern="one-to-one")
    sim.run(steps)
    return targets.activation


def test_curves():
    x = np.array([-800, -2, -1e-3, 0, 0.5, 800])
    assert response(rules.Tanh(slope=2, lower=0, upper=4), x) == pytest.approx(2 + 2 * np.tanh(2 * x))
    assert response(rules.ReLU(slope=3), x) == pytest.approx(3 * x.clip(0))
    assert response(rules.Sigmoid(curve="arctan"), x) == pytest.approx(0.5 + np.arctan(x) / math.pi)


def test_decay_by_a_share_or_an_amount_never_overshoots_its_baseline():
    assert response(rules.Decay(decay=0.5, baseline=0.2), [0], 3) == pytest.approx([0.2 * (1 - 0.5**3)])
    fixed = rules.Decay(decay=0, amount=0.3, baseline=0.2)
    assert response(fixed, [0.9, 0.4, -0.5]) == pytest.approx([0.6, 0.2, -0.2])


def test_iac_settles_where_input_and_decay_balance():
    up, down = (0.4 - 0.1 * 0.1) / (0.4 + 0.1), (-0.2 * 0.4 - 0.1 * 0.1) / (0.4 + 0.1)
    assert response(rules.IAC(), [0.4, 0, -0.4], 3000) == pytest.approx([up, -0.1, down])


def test_iac_below_zero_sends_nothing():
    sim = Simulation()
    assert list(sim.add_neurons(2, rules.IAC(), activation=np.array([-0.1, 0.3])).output) == [0, 0.3]


@pytest.mark.parametrize("steepness", [2, 3.5])
def test_naka_rushton_approaches_its_curve(steepness):
    rule = rules.NakaRushton(maximum=100, semi_saturation=120, steepness=steepness)
    aims = np.array([0, 50, 100 / (1 + 0.5**steepness)])
    assert response(rule, [-5, 120, 240], 10) == pytest.approx(aims * (1 - 0.9**10))


def test_naka_rushton_adapts_by_raising_its_semi_saturation():
    (level,) = response(rules.NakaRushton(adaptation=0.7), [1], 5000)
    assert level == pytest.approx(1 / (1 + (0.5 + 0.7 * level) ** 2))


def test_random_fills_its_range_whatever_the_input():
    levels = response(rules.Random(lower=2, upper=4, bias=9), [5] * 4000)
    assert np.histogram(levels, 4, (2, 4))[0] == pytest.approx([1000] * 4, rel=0.1)


@pytest.mark.parametrize("shape", ["normal", "uniform"])
def test_noise_has_its_deviation_and_is_each_neurons_own(shape):
    def traces(seed, others):
        sim = Simulation(seed)
        sim.add_neurons(others, rules.Linear(noise=1))
        noisy = [sim.add_neuron(name, rules.Linear(bias=1, noise=0.5, noise_shape=shape)) for name in "ab"]
        trace = sim.record([*noisy, sim.add_neuron("quiet", rules.Linear())])
        sim.run(5000)
        return trace.values

    a, b, quiet = (values := traces(1, 0)).T
    assert (a.mean(), a.std(), np.corrcoef(a, b)[0, 1]) == pytest.approx((1, 0.5, 0), abs=0.04)
    assert (abs(a - 1).max() < 0.5 * 3**0.5) == (shape == "uniform")
    assert not quiet.any()
    assert np.array_equal(traces(1, 3), values)
    assert not np.array_equal(traces(2, 0), values)
