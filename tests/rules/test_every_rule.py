"""Registering a neuron rule, a learning rule or a role earns it these tests."""

import math
import runpy
from pathlib import Path

import numpy as np
import pytest

from simgui import SimguiError, Simulation, load, rules
from simgui.spec import is_optional

NEURON_RULES = list(rules.NeuronRule.kinds.values())
LEARNING_RULES = list(rules.LearningRule.kinds.values())
ROLES = list(rules.Role.kinds.values())
REFERENCE = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "rule_reference.py"))
every_rule = pytest.mark.parametrize("rule", NEURON_RULES + LEARNING_RULES + ROLES)
STEPS = 30


def busy_neurons(sim, rule):
    """Six neurons with enough input to answer, whatever the scale of their rule."""
    neurons = sim.add_neurons(6, rule)
    neurons.randomise()
    if rule.spikes:
        source = sim.add_neuron(rule=rules.Linear(), activation=1, clamped=True)
        sim.connect(source, neurons, np.linspace(2, 4, 6) * (rule.usual_weight(False) or 1))
    return neurons


def with_neuron_rule(sim, rule):
    neurons = busy_neurons(sim, rule)
    sim.connect(neurons, neurons).randomise()
    return lambda sim: sim.neurons[:6].activation


def with_learning_rule(sim, rule):
    if getattr(rule, "only_for", ""):
        source, target = (sim.add_ensemble(name, 12) for name in ("source", "target"))
        sim.connect(sim.add_stimulus("error", 0.5), source)
        sim.connect(source, target, learning=rule, error=source)
        return lambda sim: np.ravel(sim["source->target"].weight).copy()
    neurons = busy_neurons(sim, rules.LIF() if rule.on_spikes else rules.Threshold())
    links = sim.connect(neurons, neurons, learning=rule)
    if rule.modulated:
        links.set(modulator=sim.add_neuron(activation=1, clamped=True))
    links.randomise()
    return lambda sim: sim.links[-len(links) :].weight


def with_role(sim, role):
    source = sim.add_stimulus("source", "0.5 + sin(200 * t)")
    if role.hand_placed:
        group = sim.group(busy_neurons(sim, rules.Linear()), "group", role)
        sim.connect(group, group, self_links=False).randomise()
    else:
        group = sim.add_group("group", role, 6)
    if role.size_in(len(group)):
        sim.connect(source, group)
    return lambda sim: sim["group"].activation


def network(rule):
    """A simulation that puts the rule to work, and a function that reads what the rule governs."""
    sim = Simulation(seed=2)
    build = with_neuron_rule if rule in NEURON_RULES else with_role if rule in ROLES else with_learning_rule
    return sim, build(sim, rule())


def other_values(rule):
    """Copies of the rule that differ from its defaults in one number."""
    for name, field in rule.model_fields.items():
        if type(field.default) in (int, float) and math.isfinite(field.default):
            for value in (field.default + 1, field.default / 2):
                try:
                    changed = rule(**{name: value})
                except SimguiError:
                    continue
                if value != field.default:
                    yield changed


def test_the_reference_page_is_current():
    page = REFERENCE["PAGE"].read_text("utf-8")
    assert page == REFERENCE["current"](page), "run: python scripts/rule_reference.py"


@every_rule
def test_is_exported_and_documented(rule):
    tables = "".join(REFERENCE["tables"]().values())
    assert getattr(rules, rule.__name__) is rule
    assert rule.__doc__
    assert f"`{rule.__name__}`" in tables
    for name, field in rule.model_fields.items():
        assert field.description
        assert f"`{name}`" in tables


@every_rule
def test_refuses_bad_values_by_name(rule):
    for name, field in rule.model_fields.items():
        for value in (math.nan, "lots", [[[1]]], *([] if is_optional(field) else [None])):
            with pytest.raises(SimguiError, match=name):
                rule(**{name: value})
        if type(field.default) in (int, float):
            with pytest.raises(SimguiError, match=name):
                rule(**{name: [1]})
        with pytest.raises(SimguiError, match=f"did you mean '{name}'"):
            rule(**{name + "e": 1})
    if {"lower", "upper"} <= rule.model_fields.keys():
        with pytest.raises(SimguiError, match="above upper"):
            rule(lower=1, upper=0)


@every_rule
def test_is_an_immutable_value(rule):
    assert len({rule(), rule().replace()}) == 1
    for changed in other_values(rule):
        assert len({rule(), changed, changed.replace()}) == 2
    for name, value in rule():
        with pytest.raises(SimguiError, match="replace"):
            setattr(rule(), name, value)


@every_rule
def test_keeps_to_its_limits_and_runs_alike_compiled_interpreted_and_reloaded(rule, tmp_path):
    (sim, levels), (interpreted, _), (halted, _) = network(rule), network(rule), network(rule)
    interpreted.engine.interpreted = True
    before = levels(sim)
    halted.run(7)
    halted.save(tmp_path / "a.net")
    loaded = load(tmp_path / "a.net")
    for each in (sim, interpreted, loaded):
        each.run(STEPS - each.steps)
    for read in (levels, lambda sim: sim.neurons.activation, lambda sim: sim.links.weight):
        assert read(interpreted) == pytest.approx(read(sim))
        assert np.array_equal(read(loaded), read(sim))
    if rule not in ROLES:
        assert not np.array_equal(levels(sim), before)
        assert np.array_equal(levels(sim), np.clip(levels(sim), *rule().limits()))


@pytest.mark.parametrize("rule", NEURON_RULES + ROLES)
def test_reset_repeats_the_run(rule):
    sim, levels = network(rule)
    sim.preferences.learning = False
    sim.run(STEPS)
    first = levels(sim)
    sim.reset()
    sim.run(STEPS)
    assert np.array_equal(levels(sim), first)


def test_a_subclass_without_its_own_kind_is_refused():
    class Mine(rules.Linear):
        pass

    with pytest.raises(SimguiError, match="kind"):
        Simulation().add_neuron(rule=Mine())
