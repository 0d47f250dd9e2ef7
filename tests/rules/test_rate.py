import math

import numpy as np
import pytest

from simgui import Simulation, rules


def response(rule, net, steps=1, start=0.0, decay=True):
    sim = Simulation()
    sim.preferences.decay = decay
    neuron = sim.add_neuron("n", rule, activation=start)
    sim.connect(sim.add_neuron("source", rules.Linear(), activation=1, clamped=True), neuron, net)
    sim.run(steps)
    return neuron.activation


@pytest.mark.parametrize("steps", [1, 2, 30])
def test_threshold_approaches_input_over_decay(steps):
    kept = 0.7**steps
    expected = 0.9 * kept + (0.1 + 0.05) / 0.3 * (1 - kept)
    assert response(rules.Threshold(decay=0.3, bias=0.05), 0.1, steps, start=0.9) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("rule", "net", "expected"),
    [
        (rules.Threshold(), 7, 1),
        (rules.Threshold(), -7, -1),
        (rules.Linear(slope=3, bias=1), 2, 9),
        (rules.Linear(lower=0), -2, 0),
        (rules.Linear(leak=0.25), -1, -0.75),
        (rules.Linear(leak=0.25), 0.2, 0),
        (rules.Binary(), 0.5, 0),
        (rules.Binary(), 0.501, 1),
        (rules.Binary(threshold=-1, lower=-3, upper=2), -2, -3),
        (rules.Binary(bias=1, upper=2), 0, 2),
        (rules.Sigmoid(), 0, 0.5),
        (rules.Sigmoid(slope=2, lower=-1), 0.3, math.tanh(0.3)),
        (rules.Sigmoid(), -1e300, 0),
        (rules.Sigmoid(), 1e300, 1),
    ],
)
def test_one_step(rule, net, expected):
    assert response(rule, net) == pytest.approx(expected)


def test_decay_off_stops_both_decay_and_leak():
    assert response(rules.Threshold(leak=0.1), 0, steps=50, start=0.4, decay=False) == 0.4


def test_decay_reaches_exactly_zero():
    assert response(rules.Threshold(), 0, steps=2000, start=1) == 0


@pytest.mark.parametrize(
    ("output", "formula"),
    [
        ("activation", lambda a: a),
        ("threshold", lambda a: 2.0 * (a >= 0.5)),
        ("rescaled", lambda a: 2 * (a + 1) / 4),
        ("sigmoid", lambda a: 2 / (1 + np.exp(-a))),
        ("tanh", lambda a: 2 * np.tanh(a)),
    ],
)
@pytest.mark.parametrize("kind", [rules.Threshold, rules.Linear, rules.Binary, rules.Sigmoid])
def test_links_carry_the_output_function(kind, output, formula):
    sim, levels = Simulation(), np.array([-1, 0, 0.499, 0.5, 3])
    sources = sim.add_neurons(5, kind(output=output, signal=2, lower=-1, upper=3), activation=levels, clamped=True)
    targets = sim.add_neurons(5, rules.Linear())
    sim.connect(sources, targets, 1, pattern="one-to-one")
    sim.step()
    assert targets.activation == pytest.approx(formula(levels))
    assert sources.output == pytest.approx(formula(levels))


def test_a_silent_neuron_never_signals_whatever_its_threshold():
    assert Simulation().add_neuron(rule=rules.Threshold(threshold=-1)).output == 0
