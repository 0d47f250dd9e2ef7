"""What a table remembers of its columns must agree with looking at the rows."""

import numpy as np
import pytest

import simgui
from simgui import rules
from simgui.model.columns import distinct, objects


@pytest.mark.parametrize("seed", range(5))
def test_distinct_values_come_in_the_order_of_first_appearance(seed):
    random = np.random.default_rng(seed)
    pool = [rules.Linear(bias=bias) for bias in random.integers(0, 6, 12).tolist()]  # some equal, but not the same
    column = objects([pool[index] for index in random.integers(0, 12, 300)])[:: seed + 1]
    values, codes = distinct(column)
    assert values == list(dict.fromkeys(column))
    assert [values[code] for code in codes] == column.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_the_different_rules_of_any_selection_follow_every_edit(seed):
    sim, random = simgui.Simulation(), np.random.default_rng(seed)
    groups = [sim.add_population(None, 400, rules.Linear()) for _ in range(3)]
    for _ in range(12):
        some = sim.neurons[np.sort(random.permutation(len(sim.neurons))[: random.choice([1, 40, 700, 5000])])]
        for asked in (some, sim.neurons, sim.groups, *groups):
            assert set(asked.different("rule")) == set(asked.column("rule"))
        assert some.filled("sensor").tolist() == [sensor is not None for sensor in some.column("sensor")]
        match random.integers(5):
            case 0:
                sim.step()
            case 1:
                groups[0].size = int(random.integers(300, 500))
            case 2:
                some[:2].toggle_input()
            case _:
                some.rule = rules.Linear(bias=random.random())
                if random.random() < 0.3:
                    sim.undo()
