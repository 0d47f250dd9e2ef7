"""A sweep and the training settings follow what they name."""

import numpy as np
import pytest

import simgui
from simgui import rules
from simgui.training_data.settings import Examples


@pytest.fixture
def sim():
    sim = simgui.Simulation(seed=5)
    a = sim.add_neuron("a", rules.Linear(), clamped=True, activation=1)
    sim.connect(a, sim.add_neuron("b", rules.Linear(noise=0.1)), weight=0.5)
    return sim


def texts(sim):
    return [*(each.path for each in sim.sweep.parameters), *sim.sweep.measures, sim.training.inputs]


@pytest.mark.parametrize(
    ("old", "before", "after"),
    [
        ("a", "a->b", "z->b"),
        ("a", " b , a.rule.bias", " b , z.rule.bias"),
        ("a", "a -> a, ab", "z -> z, ab"),
        ("a", "a.b.rule.bias", "a.b.rule.bias"),
        ("a.b", "a.b.rule.bias", "z.rule.bias"),
        ("b", "a.b", "a.b"),
        ("b", "a, b", "a, z"),
        ("b", "b, c.rule.bias", "b, c.rule.bias"),
        ("b, c", "b, c.rule.bias", "z.rule.bias"),
        ("cells", "cells[3].voltage", "z[3].voltage"),
        ("creature", "creature.x", "z.x"),
    ],
)
def test_paths_follow_a_rename_and_its_undo(sim, old, before, after):
    sim.add_neuron("a.b"), sim.add_neuron("b, c"), sim.add_population("cells", 5)
    sim.sweep.set(parameters=[{"path": before, "values": "1"}], measures=[f"mean:{before}", "eaten"])
    sim.training.inputs = before
    for move, path in ((lambda: sim[old].set(name="z"), after), (sim.undo, before), (sim.redo, after)):
        move()
        assert texts(sim) == [path, f"mean:{path}", "eaten", path]


def test_names_can_be_swapped(sim):
    sim.sweep.measures = ["final:a->b"]
    sim.neurons.name = np.array(["b", "a"], object)
    assert sim.sweep.measures == ("final:b->a",)


def test_undo_does_not_take_away_a_name_that_was_there_before(sim):
    sim.sweep.measures = ["final:a", "final:b"]
    sim["b"].delete()
    sim["a"].name = "b"
    for _ in range(3):
        assert sim.sweep.measures == ("final:b", "final:b")
        sim.undo()
        assert sim.sweep.measures == ("final:a", "final:b")
        sim.redo()


def test_paths_follow_a_rewind_past_the_rename(sim):
    sim.sweep.measures = ["final:b"]
    sim.run(5)
    sim["b"].name = "z"
    sim.run(5)
    for move, name in ((lambda: sim.rewind(2), "b"), (sim.undo, "z"), (sim.redo, "b"), (lambda: sim.run(6), "z")):
        move()
        assert name in sim and sim.sweep.measures == (f"final:{name}",)


def test_a_table_goes_on_feeding_the_neurons_that_its_headings_named(sim):
    sim.connect(sim.add_neuron("c", rules.Linear(), clamped=True), sim["b"], weight=0)
    sim["b"].rule = rules.Linear()
    sim.training.table = Examples(["c", "a", "b"], [[0, 1, 0.5], [1, 0, 0]])
    sim.training.outputs = "b"
    error = simgui.evaluate(sim).error
    sim["a"].name, sim["b"].name = "first", "last"
    assert simgui.evaluate(sim).error == error < 1e-6
