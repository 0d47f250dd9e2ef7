import numpy as np
import pytest

import simgui
from simgui import rules

RULE = rules.STDP(rate=0.1, depression=0.5, tau_plus=0.01, tau_minus=0.03, upper=1)


def pair(lag, rule=RULE, weight=0.5, **how):
    """The target fires `lag` steps after the source."""
    sim = simgui.Simulation()
    source, target = (sim.add_neuron(name, rules.LIF(threshold=100)) for name in "ab")
    link = sim.connect(source, target, weight, rule, **how)
    for step, neuron in sorted([(0, source), (lag, target)], key=lambda event: event[0]):
        sim.run(step - min(lag, 0) - sim.steps)
        neuron.voltage = 1000
    sim.run(50)
    return link


@pytest.mark.parametrize("lag", [-5000, -40, -10, -1, 0, 1, 10, 40])
def test_the_window_is_two_exponentials(lag):
    expected = 0.1 * np.exp(-lag / 10) if lag >= 0 else -0.05 * np.exp(lag / 30)
    assert pair(lag).weight - 0.5 == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("lag", [-5, 5, 9, 10, 11, 30])
def test_a_spike_counts_when_it_arrives(lag):
    assert pair(lag, delay=0.01).weight == pytest.approx(pair(lag - 10).weight, abs=1e-12)


def test_an_inhibitory_link_stays_inhibitory():
    assert pair(1, weight=-0.5).weight == pytest.approx(-0.5 - 0.1 * np.exp(-0.1))
    assert -1e-9 < pair(-1, weight=-0.01).weight < 0
    assert pair(5, rules.STDP(), -0.5).weight < -0.5


def test_a_weight_beyond_the_bounds_is_not_pulled_in():
    assert pair(1, weight=5).weight == 5
    assert pair(-1, weight=5).weight == pytest.approx(5 - 0.05 * np.exp(-1 / 30))


def test_bounds_and_freezing_hold_the_weight():
    assert (pair(1, weight=0.99).weight, pair(-1, weight=0.01).weight, pair(1, frozen=True).weight) == (1, 0, 0.5)


def test_every_pair_of_spikes_counts_in_a_projection():
    sim = simgui.Simulation()
    ends = [sim.add_population(name, size, rules.PoissonEncoder(bias=2)) for name, size in (("a", 3), ("b", 4))]
    projection = sim.connect(*ends, 0.0, RULE.replace(lower=-100, upper=100))
    before, after = (sim.record(end, "spikes") for end in ends)
    sim.run(500)
    lags, expected = after.steps - before.steps[:, None], np.zeros((3, 4))
    changes = np.where(lags >= 0, 0.1 * np.exp(-lags / 10), -0.05 * np.exp(lags / 30))
    np.add.at(expected, (before.neurons[:, None], after.neurons), changes)
    assert projection.matrix == pytest.approx(expected)
    projection.restore()
    assert not projection.weight.any()


def test_it_needs_spikes_at_both_ends():
    sim = simgui.Simulation()
    with pytest.raises(simgui.SimguiError, match="spiking neurons at both ends"):
        sim.connect(sim.add_neuron("a"), sim.add_neuron("b", rules.LIF()), learning=RULE)


def test_nearest_pairs_each_spike_with_the_latest_alone():
    sim = simgui.Simulation()
    source, target = (sim.add_neuron(name, rules.LIF(threshold=100)) for name in "ab")
    links = [sim.connect(source, target, 0.5, RULE.replace(nearest=nearest)) for nearest in (True, False)]
    for neuron in (source, source, target):
        neuron.voltage = 1000
        sim.run(10)
    assert [link.weight - 0.5 for link in links] == pytest.approx(0.1 * np.cumsum(np.exp([-1, -2])))
