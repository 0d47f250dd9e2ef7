from typing import Literal

import pytest

import simgui
from simgui.spec import Spec, param


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda sim: simgui.Simulation(seed=0.5), "seed: should be a whole number, not 0.5"),
        (lambda sim: sim.add_stimulus("empty", []), "value: should hold at least 1 value"),
        (lambda sim: sim.add_neuron(clamped="maybe"), "clamped: should be true or false, not 'maybe'"),
        (lambda sim: sim.add_neuron(label=3), "label: should be text, not 3"),
    ],
)
def test_a_refusal_is_in_plain_words(mistake, message):
    with pytest.raises(simgui.SimguiError) as refusal:
        mistake(simgui.Simulation())
    assert str(refusal.value) == message


def test_a_choice_with_a_capital_letter_can_be_chosen():
    class Columns(Spec):
        target: Literal["Price", "size"] = param("size", "A table's heading.")

    assert [Columns(target=word).target for word in ("Price", "Size")] == ["Price", "size"]
