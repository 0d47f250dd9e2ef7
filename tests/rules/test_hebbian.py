import numpy as np
import pytest

from simgui import Simulation, rules


def pair(learning, pre=0.5, post=0.4):
    sim = Simulation()
    a, b = sim.add_neurons(2, activation=[pre, post], clamped=True)
    return sim, sim.connect(a, b, 0.1, learning)


@pytest.mark.parametrize(("rule", "sign"), [(rules.Hebbian, 1), (rules.AntiHebbian, -1)])
@pytest.mark.parametrize(("pre", "post"), [(0.5, 0.4), (-0.5, 0.4), (-1, -1), (0, 1)])
def test_weight_moves_by_rate_times_both_activations(rule, sign, pre, post):
    sim, link = pair(rule(rate=0.1), pre, post)
    sim.run(7)
    assert link.weight == pytest.approx(0.1 + sign * 7 * 0.1 * pre * post)


@pytest.mark.parametrize(("rule", "bound"), [(rules.Hebbian, 0.7), (rules.AntiHebbian, -0.3)])
def test_weight_stops_at_its_bound(rule, bound):
    sim, link = pair(rule(lower=-0.3, upper=0.7))
    sim.run(500)
    assert link.weight == bound


def test_freezing_or_switching_learning_off_holds_the_weight():
    sim, link = pair(rules.Hebbian())
    link.frozen = True
    sim.run(5)
    link.frozen, sim.preferences.learning = False, False
    sim.run(5)
    assert link.weight == 0.1
    sim.preferences.learning = True
    sim.step()
    assert link.weight == pytest.approx(0.11)


def taught(patterns, learning, weight, steps):
    """The weights of a linear neuron that has seen these patterns in turn."""
    sim = Simulation()
    neuron = sim.add_neuron("neuron", rules.Linear())
    inputs = sim.add_stimulus("inputs", rules.Table(values=patterns, hold=sim.dt))
    links = sim.connect(inputs.neurons, neuron, weight, learning)
    sim.run(steps)
    return links.weight


def test_oja_finds_the_first_principal_component():
    patterns = np.random.default_rng(0).normal(size=(200, 2)) @ [[1, 0.6], [0, 0.4]]
    component = np.linalg.eigh(patterns.T @ patterns)[1][:, -1]
    weights = taught(patterns, rules.Oja(rate=0.002, norm=2), 0.1, 10_000)
    assert weights == pytest.approx(2**0.5 * abs(component), abs=0.03)


def test_bcm_becomes_selective_for_one_of_two_patterns():
    weights = taught(np.eye(2), rules.BCM(upper=9), [0.6, 0.4], 20_000)
    assert weights == pytest.approx([2, 0], abs=0.1)  # the answer is 1 over the pattern's share of the time


def test_bcm_without_a_window_has_a_fixed_threshold():
    weights = taught([[1.0]], rules.BCM(rate=0.1, threshold=0.8, window=0), 0.5, 1)
    assert weights == pytest.approx([0.5 + 0.1 * 0.5 * (0.5 - 0.8)])


def test_cpca_learns_how_often_each_source_goes_with_the_target():
    sim = Simulation()
    rows = rules.Table(values=[[1, 1, 1], [1, 0, 1], [1, 0, 1], [1, 0, 1], [0, 1, 0]], hold=sim.dt)
    cells = sim.add_stimulus("rows", rows).neurons
    links = sim.connect(cells[:2], sim.add_neuron("target", rules.Linear(upper=1)), 0, rules.CPCA(rate=0.01))
    sim.connect(cells[2], "target", 100)
    sim.connect(sim.add_neuron("brake", rules.Linear(), activation=1, clamped=True), "target", -50)
    sim["target"].set(**{"rule.lower": 0})
    sim.run(3000)
    assert links.weight == pytest.approx([1, 0.25], abs=0.02)
