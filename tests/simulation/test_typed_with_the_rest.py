"""Typed neurons and synapses, where they meet the other features."""

import numpy as np
import pytest

from simgui import SimguiError, Simulation, rules
from simgui.experiments.evolution.genes import genes_of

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
