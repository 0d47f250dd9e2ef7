import numpy as np
import pytest
from scipy.spatial.distance import pdist

from simgui import SimguiError, Simulation, load, rules
from simgui.classroom.ready_made import ReadyMade


@pytest.fixture
def sim():
    sim = Simulation()
    neurons = sim.add_neurons(6)
    sim.connect(neurons, neurons)
    return sim


def test_ungrouping_keeps_neurons_links_and_stage(sim):
    group = sim.group(sim.neurons[:4], "layer", stage=2)
    assert sim["layer"].neurons == sim.neurons[:4]
    group.ungroup()
    assert ("layer" in sim, len(sim.neurons), len(sim.links)) == (False, 6, 36)
    assert list(sim.neurons.stage) == [2, 2, 2, 2, 0, 0]
    sim.undo()
    assert len(sim["layer"]) == 4
    sim.undo()
    assert not sim.groups


def test_joining_and_leaving(sim):
    first, second = sim.group(sim.neurons[:2]), sim.group(sim.neurons[2:3])
    first.join(sim.neurons[2:4])
    assert (len(first), list(sim.groups)) == (4, [first])
    sim.undo()
    sim.neurons[0].leave_group()
    assert (len(first), len(second)) == (1, 1)


def test_a_group_outlives_its_last_member_harmlessly(sim, tmp_path):
    for role in (rules.Hopfield(), rules.SelfOrganisingMap()):
        group = sim.group(sim.neurons[:1], role=role)
        group.neurons.delete()
        assert isinstance(group.status, str)
    sim.step()
    sim.save(tmp_path / "a.net")
    load(tmp_path / "a.net").groups.ungroup()


def test_mistakes_change_nothing(sim):
    cells = sim.add_population("cells", 3)
    sim.neurons[0].stage = 1
    for attempt, reason in [
        (lambda: sim.group(sim.neurons[:2]), "different stages"),
        (lambda: sim.group(cells), "hand-placed"),
        (lambda: sim.group([]), "at least one"),
        (lambda: sim.group("n2", "n3"), "taken"),
        (lambda: sim.group("n2", role=rules.Population()), "of its own"),
        (lambda: sim.add_group("group", rules.Hopfield(), 4), "sim.insert"),
        (lambda: cells.join("n2"), "its own neurons"),
        (cells.ungroup, "its own neurons"),
        (lambda: sim.insert("hopfeld"), "did you mean 'hopfield'"),
        (lambda: sim.insert("hopfield", size=10**5), "size"),
        (lambda: sim.insert("feed-forward", "cells"), "taken"),
        (lambda: sim.neurons[:3].arrange("star"), "layout"),
    ]:
        with pytest.raises(SimguiError, match=reason):
            attempt()
        assert (len(sim.groups), len(sim.neurons)) == (1, 9)


@pytest.mark.parametrize(
    ("layout", "extent"), [("line", (300, 0)), ("column", (0, 300)), ("grid", (120, 60)), ("ring", (103.92, 120))]
)
def test_layouts_keep_the_middle_and_the_spacing(sim, layout, extent):
    sim.neurons.arrange(layout)
    points = sim.neurons.positions
    assert np.ptp(points, axis=0) == pytest.approx(extent)
    assert points.mean(axis=0) == pytest.approx((150, 0), abs=0.01)
    assert pdist(points).min() == pytest.approx(60, abs=0.01)


@pytest.mark.parametrize("kind", ReadyMade.kinds)
def test_a_ready_made_network_is_one_edit_and_survives_saving_and_copying(kind, tmp_path):
    sim = Simulation()
    first, second = sim.insert(kind, at=(10, 20)), sim.insert(kind)
    assert list(first.neurons.positions.min(axis=0)) == [10, 20]
    assert pdist(sim.neurons.positions).min() >= 60
    sim.undo()
    assert sim.groups == first
    sim.redo()
    second.neurons.randomise()
    sim.save(tmp_path / "a.net")
    loaded = load(tmp_path / "a.net")
    for each in (sim, loaded):
        each.run(3)
    assert np.array_equal(loaded.neurons.activation, sim.neurons.activation)
    sim.duplicate(first)
    assert list(sim.groups[-len(first) :].role) == list(first.role)


def weights(sim, source, target):
    return sim.links_between(source, target).weight.reshape(len(source), len(target))


def test_feed_forward_answers_in_one_step():
    sim = Simulation()
    layers = list(sim.insert("feed-forward", hidden=[4, 3], rule=rules.Tanh()))
    layers[0].activation = expected = np.array([1, 0, -0.5])
    sim.step()
    for place in range(3):
        expected = np.tanh(expected @ weights(sim, layers[place], layers[place + 1]))
    assert layers[-1].activation == pytest.approx(expected)


def test_a_simple_recurrent_network_sees_its_last_hidden_state():
    sim = Simulation()
    inputs, hidden, outputs, context = sim.insert("simple-recurrent", rule=rules.Tanh())
    state = np.zeros(4)
    for pattern in np.eye(3):
        inputs.activation = pattern
        sim.step()
        state = np.tanh(pattern @ weights(sim, inputs, hidden) + state @ weights(sim, context, hidden))
        assert outputs.activation == pytest.approx(np.tanh(state @ weights(sim, hidden, outputs)))
