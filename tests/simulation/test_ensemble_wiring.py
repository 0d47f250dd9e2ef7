"""Connections to ensembles mean the same in whatever order a model is built."""

import re

import numpy as np
import pytest

from simgui import Simulation, load


def settled(sim, thing):
    trace = sim.record(thing)
    sim.run(500)
    return trace.values[200:].mean(axis=0)


def gated(source="stimulus", **fields):
    sim = Simulation(seed=1)
    a, gate = sim.add_ensemble("a", 30, **fields), sim.add_stimulus("gate", 1)
    sim.connect(sim.add_stimulus("u", 0.8), a)
    if source == "ensemble":
        sim.connect(gate, gate := sim.add_ensemble("c", 50))
    sim.connect(gate, a.neurons, transform=[[-2.5]] * 30)
    return sim, a


@pytest.mark.parametrize("source", ["stimulus", "ensemble"])
@pytest.mark.parametrize("fields", [{}, {"spiking": False}, {"radius": 3}])
def test_a_transform_into_the_neurons_gates_an_ensemble_as_in_nengo(source, fields):
    sim, a = gated(source, **fields)
    assert settled(sim, a) == pytest.approx([0], abs=1e-3)
    sim["gate"].value = 0
    assert settled(sim, a) == pytest.approx([0.8], abs=0.1)


@pytest.mark.parametrize("change", [{"seed": 5}, {"max_rates": 450}, {"size": 45}, {"size": 20}, {"dimensions": 2}])
def test_a_gate_follows_the_gains_through_saving_edits_and_undo(change, tmp_path):
    def weights():
        return np.concatenate([each.weight for each in sim.projections[1:]])

    gated()[0].save(tmp_path / "gated.net")
    sim = load(tmp_path / "gated.net")
    sim["a"].set(**change)
    assert weights() == pytest.approx(-2.5 * sim["a"].gain)
    assert not settled(load_again(sim, tmp_path), "a").any()
    sim.undo()
    assert weights() == pytest.approx(-2.5 * sim["a"].gain)


def load_again(sim, tmp_path):
    sim.save(tmp_path / "again.net")
    return load(tmp_path / "again.net")


@pytest.mark.parametrize("through_ensembles", [False, True])
def test_inputs_linked_before_there_are_two_dimensions_take_one_each(through_ensembles):
    sim = Simulation(seed=1)
    both, product = sim.add_ensemble("both", 300), sim.add_readout("product")
    for name, value in (("u", 0.5), ("v", -0.6)):
        source = sim.add_stimulus(name, value)
        if through_ensembles:
            sim.connect(source, source := sim.add_ensemble(None))
        sim.connect(source, both)
    times = sim.connect(both, product)
    both.dimensions = 2
    inputs = sim.projections[sim.projections.target_group == both.ids[0]]
    assert [each.caption for each in (*inputs, times)] == ["→ [0]", "→ [1]", "[0] →"]
    sim.undo()
    assert [each.target_dimensions for each in inputs] == [(), ()]
    sim.redo()
    times.function = "x[0]*x[1]"
    assert settled(sim, product) == pytest.approx([-0.3], abs=0.04)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0), (1, 0, 2)])
def test_a_channel_can_be_widened_in_any_order(order):
    sim = Simulation(seed=1)
    u, a, out = sim.add_stimulus("u", 0.5), sim.add_ensemble("a", 200), sim.add_readout("out")
    sim.connect(u, a), sim.connect(a, out)
    edits = [(u, "value", [0.5, -0.3]), (a, "dimensions", 2), (out, "dimensions", 2)]
    for place in order:
        setattr(*edits[place])
    assert settled(sim, out) == pytest.approx([0.5, -0.3], abs=0.04)


def test_a_saved_connection_that_never_counted_the_gain_still_does_not(tmp_path):
    gated()[0].save(path := tmp_path / "gated.net")
    path.write_text(re.sub(r",? ?through_gain = true", "", path.read_text("utf-8")), "utf-8")
    sim = load(path)
    sim["a"].seed = 5
    sim.projections[1].scale = 2
    assert sim.projections[1].weight.tolist() == [-5]


def test_randomising_one_decoded_projection_leaves_it_alone():
    sim = Simulation()
    projection = sim.connect(sim.add_ensemble("code", 5), sim.add_readout("out"))
    before = projection.weight.tolist()
    projection.randomise()
    assert projection.weight.tolist() == before
