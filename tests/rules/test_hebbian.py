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
