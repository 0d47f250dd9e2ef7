"""Typed neurons and synapses, where they meet the other features."""

import numpy as np
import pytest

from simgui import SimguiError, Simulation, environments, load, rules
from simgui.experiments.evolution import settings_of
from simgui.experiments.evolution.evaluator import Evaluator
from simgui.experiments.evolution.genes import genes_of
from simgui.formats import native

CELL = rules.library("conductance-lif")


def cells(single, rule=CELL):
    sim = Simulation(seed=1)
    return sim, *(sim.add_neurons(4, rule) if single else sim.add_population(name, 4, rule) for name in "ab")


@pytest.mark.parametrize("single", [True, False])
@pytest.mark.parametrize(
    "how", [{"synapse": rules.library("ampa")}, {"port": "ge"}, {"synapse": rules.Synapse(on_pre="ge_post += w")}]
)
def test_a_conductance_is_made_nudged_and_drawn_in_nanosiemens(single, how):
    sim, a, b = cells(single)
    links = sim.connect(a, b, **how)
    assert links.weight == pytest.approx(1e-9, abs=0)
    links.nudge(2)
    assert links.weight == pytest.approx(1.2e-9, abs=1e-18)
    links.nudge(-100)
    assert not np.any(links.weight)
    links.randomise()
    assert 0 <= links.weight.min() < 5e-10 < links.weight.max() <= 1e-9


@pytest.mark.parametrize("single", [True, False])
def test_a_jump_in_voltage_is_drawn_in_millivolts_and_an_input_as_a_plain_number(single):
    sim, a, b = cells(single)
    jumps, inputs = sim.connect(a, b), sim.connect(b, a, synapse=0.005)
    assert np.max(jumps.weight) < 0.02 < np.min(inputs.weight)
    jumps.randomise()
    inputs.randomise()
    assert 5e-4 < np.abs(jumps.weight).max() <= 1e-3 < 0.5 < np.abs(inputs.weight).max()


def test_evolution_steps_each_weight_in_its_own_unit():
    sim, a, b = cells(True)
    sim.connect(a[0], b[0], "2*nS", port="ge")
    sim.connect(sim.add_neuron(rule=rules.Linear()), a[0], 0.5)
    (genes,) = genes_of(sim, [])
    assert genes.scale / genes.start == pytest.approx([1, 1])
    assert genes.values(np.array([-3, -3])) / genes.start == pytest.approx([2, -2])


def test_up_raises_a_typed_neurons_current_or_says_why_not():
    sim = Simulation()
    cell = sim.add_neuron(rule=rules.library("hodgkin-huxley", I="100*pA"))
    cell.nudge()
    assert cell.rule.constants["I"] == "110*pA"
    cell.rule = rules.Equations("dv/dt = -v/ms : 1", threshold="v > 1")
    with pytest.raises(SimguiError, match="no bias"):
        cell.nudge()


def test_an_ensemble_refuses_another_rule():
    sim = Simulation()
    with pytest.raises(SimguiError, match="follows from the ensemble's own settings"):
        sim.add_ensemble("code", 4, rule=CELL)
    assert not len(sim.groups)


def test_the_caution_about_a_method_looks_beyond_the_start():
    axon = rules.library("hodgkin-huxley").replace(method="euler")
    assert "too fast for euler" in axon.cautions(1e-4)["method"] and not axon.cautions(1e-5)
    cubic = rules.Equations("dv/dt = (1000 - v**3) / second : 1", method="euler")
    assert "within 3.3 ms" in cubic.cautions(0.01)["method"] and not cubic.cautions(0.005)
    assert not rules.library("exponential-if").replace(method="euler").cautions(1e-4)


@pytest.mark.parametrize("single", [True, False])
def test_a_plain_number_that_is_taken_for_a_conductance_gives_a_caution(single):
    sim, a, b = cells(single)
    links = sim.connect(a, b, port="ge")
    assert not sim.cautions
    links.learning = rules.STDP()
    assert "far too large. Scale the rule's bounds and rates to about 1 nS" in sim.cautions[0]
    links.set(learning=None, weight=1)
    assert "weight: It is far too large" in sim.cautions[0]


@pytest.mark.parametrize("lesioned", [0, 1])
def test_nothing_flows_from_a_lesioned_neuron_through_a_gap_junction(lesioned):
    sim = Simulation()
    sim.engine.interpreted = True
    pair = sim.add_neurons(2, CELL, voltage=[-0.052, -0.06])
    sim.connect(pair[0], pair[1], synapse=rules.library("gap-junction"))
    pair[lesioned].lesioned = True
    sim.run(2)
    assert pair[1 - lesioned].state["I_syn"] == 0
    sim.heal()
    sim.run(1)
    assert pair[1 - lesioned].state["I_syn"] != 0


def test_a_creature_with_timed_neurons_gets_as_many_moves_as_any_other():
    sim = load("evolve-a-forager")
    sim.neurons[sim.neurons.filled("motor")].rule = rules.library("continuous-rate")
    assert Evaluator(sim.model, settings_of(sim).spec.replace(steps=0)).steps == 1000 * sim.model.period == 20_000


def test_an_evolution_says_when_a_typed_neuron_leaves_its_runs_few_moves():
    sim = load("evolve-a-forager")
    assert not Evaluator(load("evolve-a-forager").model, settings_of(sim).spec).cautions
    sim.add_neuron(rule=rules.library("continuous-rate"))
    assert "only 30 moves" in Evaluator(sim.model, settings_of(sim).spec).cautions[0]


def test_a_lesioned_synapse_keeps_its_variables():
    sim, a, b = cells(True)
    sim.engine.interpreted = True
    link = sim.connect(a[0], b[0], synapse=rules.library("tsodyks-markram"))
    link.lesioned = True
    sim.run(1)
    sim.heal()
    assert link.state["x"] == 1


def test_a_rewind_takes_back_a_starting_value_that_came_later():
    sim = Simulation()
    sim.engine.interpreted = True
    sim.run(2)
    sim.environment = environments.Pole()
    sim.run(1)
    sim.rewind(1)
    assert "angle" not in native.network_text(sim.model)


@pytest.mark.parametrize("single", [True, False])
def test_a_drawn_link_that_gets_a_port_gets_a_weight_in_its_unit(single):
    sim, a, b = cells(single)
    links = sim.draw_link(a, b)
    links.port = "ge"
    assert np.all(links.weight == 1e-9)
    links.weight = "5*nS"
    links.port = "gi"
    assert links.weight == pytest.approx(5e-9, abs=0)


@pytest.mark.parametrize("single", [True, False])
@pytest.mark.parametrize(("end", "cause"), [(0, "spiking sources"), (1, "ge")])
def test_a_rule_that_would_strand_a_typed_synapse_is_refused(single, end, cause):
    sim, *ends = cells(single)
    sim.connect(*ends, synapse=rules.Synapse(on_pre="ge_post += w"))
    before = native.network_text(sim.model)
    with pytest.raises(SimguiError, match=f"no longer fit.*{cause}"):
        ends[end].rule = rules.Linear()
    assert native.network_text(sim.model) == before
    ends[0].rule = rules.LIF()
    sim.run(3)
