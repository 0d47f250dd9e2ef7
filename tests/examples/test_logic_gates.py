import pytest

import simgui

ROWS = [(0, 0), (0, 1), (1, 0), (1, 1)]


@pytest.fixture
def sim():
    return simgui.load("logic-gates")


def answer(sim, a, b):
    """Set the inputs with one press of Up or Down each, and take one step."""
    for name, on in (("a", a), ("b", b)):
        sim[name].nudge(1 if on else -1)
    sim.step()
    return {neuron.name: neuron.activation for neuron in sim.neurons}


def test_every_gate_follows_its_truth_table(sim):
    for a, b in ROWS + ROWS[::-1]:
        assert answer(sim, a, b) == {
            "a": a,
            "b": b,
            "not-a": 1 - a,
            "not-b": 1 - b,
            "or": a | b,
            "and": a & b,
            "xor": a ^ b,
        }


def test_the_gauge_has_a_dot_for_each_row(sim):
    for a, b in ROWS + ROWS[::-1]:
        answer(sim, a, b)
    assert sim.gauge.datapoints == 4


def test_a_lower_threshold_makes_and_an_or_and_silences_xor(sim):
    sim["and"].set(**{"rule.threshold": 0.5})
    for a, b in ROWS:
        gates = answer(sim, a, b)
        assert (gates["and"], gates["xor"]) == (a | b, 0)


@pytest.mark.parametrize(("x", "y", "a", "b"), [(200, 330, 0, 0), (90, 180, 1, 0), (310, 180, 0, 1), (200, 180, 1, 1)])
def test_the_world_can_set_the_inputs(sim, x, y, a, b):
    sim.mode = "world-to-network"
    sim.world.creature.set(x=x, y=y)
    sim.step()
    assert [sim[name].activation for name in ("a", "b", "and")] == [a, b, a & b]
