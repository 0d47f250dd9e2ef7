"""Registering a rule earns it these tests."""

import math
from pathlib import Path

import numpy as np
import pytest

from simgui import SimguiError, Simulation, load, rules

NEURON_RULES = list(rules.NeuronRule.kinds.values())
LEARNING_RULES = list(rules.LearningRule.kinds.values())
every_rule = pytest.mark.parametrize("rule", NEURON_RULES + LEARNING_RULES)


def network(rule):
    sim = Simulation(seed=2)
    neurons = sim.add_neurons(6, rule() if rule in NEURON_RULES else None)
    neurons.randomise()
    sim.connect(neurons, neurons, learning=rule() if rule in LEARNING_RULES else None).randomise()
    return sim


@every_rule
def test_is_exported_and_documented(rule):
    page = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    assert getattr(rules, rule.__name__) is rule
    assert rule.__doc__
    assert f"`{rule.__name__}`" in page
    for name, field in rule.model_fields.items():
        assert field.description
        assert f"`{name}`" in page


@every_rule
def test_refuses_bad_values_by_name(rule):
    for name in rule.model_fields:
        for value in (math.nan, "lots", None, [1]):
            with pytest.raises(SimguiError, match=name):
                rule(**{name: value})
        with pytest.raises(SimguiError, match=f"did you mean '{name}'"):
            rule(**{name + "e": 1})
    with pytest.raises(SimguiError, match="above upper"):
        rule(lower=1, upper=0)


@every_rule
def test_is_an_immutable_value(rule):
    assert len({rule(), rule().replace(), rule(upper=0.5)}) == 2
    with pytest.raises(SimguiError, match="replace"):
        rule().upper = 3


@every_rule
def test_keeps_to_its_limits_and_runs_alike_compiled_interpreted_and_reloaded(rule, tmp_path):
    sim, interpreted = network(rule), network(rule)
    interpreted.engine.interpreted = True
    sim.save(tmp_path / "a.net")
    loaded = load(tmp_path / "a.net")
    for each in (sim, interpreted, loaded):
        each.run(15)
    for other in (interpreted, loaded):
        assert other.neurons.activation == pytest.approx(sim.neurons.activation)
        assert other.links.weight == pytest.approx(sim.links.weight)
    levels = sim.neurons.activation if rule in NEURON_RULES else sim.links.weight
    assert np.array_equal(levels, np.clip(levels, *rule().limits()))


def test_a_subclass_without_its_own_kind_is_refused():
    class Mine(rules.Linear):
        pass

    with pytest.raises(SimguiError, match="kind"):
        Simulation().add_neuron(rule=Mine())
