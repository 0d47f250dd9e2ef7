import copy
import math
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import simgui
from simgui import Motor, SimguiError, Simulation, rules
from simgui.formats import native


@pytest.fixture
def sim():
    sim = Simulation(seed=1)
    a, b = sim.add_neuron("a", activation=1), sim.add_neuron("b")
    sim.connect(a, b, learning=rules.Hebbian())
    return sim


MISUSE = {
    "sim.add_neuron('a')": "taken",
    "sim.add_neuron('')": "name",
    "sim.add_neuron(rules.Linear())": "name",
    "sim.add_neuron('c', rules.Linear)": r"Linear\(\)",
    "sim.add_neuron('c', rules.Hebbian())": "rule",
    "sim.add_neuron('c', 0)": "rule",
    "sim.add_neuron('c', 'linaer')": "did you mean 'linear'",
    "sim.add_neuron(at=(1, 2, 3))": "pair",
    "sim.add_neuron(at=(math.nan, 0))": "x",
    "sim.add_neuron(clampd=True)": "did you mean 'clamped'",
    "sim.add_neuron(sensor=True)": "sensor",
    "sim.add_neuron(label='\\ud800')": "label",
    "sim.add_neurons(-1)": "count",
    "sim.add_neurons(2.5)": "count",
    "sim.add_neurons(10**12)": "limit",
    "sim.add_neurons(3, activation=[1, 2])": "one value, or 3",
    "sim.connect('a', 'c')": "nothing is named 'c'",
    "sim.connect('a', 1)": "expected neurons",
    "sim.connect('a', sim.links)": "expected neurons",
    "sim.connect('a', Simulation().add_neuron())": "another simulation",
    "sim.connect('a', 'b', math.inf)": "finite",
    "sim.connect('a', 'b', 'heavy')": "weight",
    "sim.connect('a', 'b', rules.Hebbian())": "weight",
    "sim.connect('a', 'b', sim['a'])": "weight",
    "sim.connect('a', 'b', [[1], [1, 2]])": "weight",
    "sim.connect('a', sim.neurons, [[1], [2]])": "sources by targets",
    "sim.connect('a', 'b', learning=rules.Linear())": "learning",
    "sim.connect('a', 'b', 'heavy', probability=1)": "weight",
    "sim.connect('a', 'b', probability=2)": "probability",
    "sim.connect('a', sim.neurons, pattern='one-to-one')": "equal numbers",
    "sim['a'].activation = sim['b']": "activation",
    "sim['a'].activaton = 1": "did you mean 'activation'",
    "sim['a'].rule.decay = 0.1": "replace",
    "sim['a'].set(**{'rule.decay': 2})": "rule.decay",
    "sim['a'].nudge('up')": "number",
    "sim.neurons.activation = np.array([0, math.nan])": "finite",
    "sim.neurons.name = 'same'": "taken",
    "sim.neurons[[0, 0]].name = ['c', 'd']": "twice",
    "sim.neurons.move_to([(0, 0)] * 3)": "one value, or 2",
    "sim.neurons['a']": "by position",
    "sim[0]": "name is text",
    "sim['b->a']": "no link",
    "sim.run()": "steps or seconds",
    "sim.run(-1)": "steps",
    "sim.run(0.5)": "steps",
    "sim.run(seconds=math.nan)": "seconds",
    "sim.dt = 0": "dt",
    "sim.mode = 'off'": "mode",
    "sim.notes = [1]": "notes",
    "sim.notes = ['\\ud800']": "notes",
    "sim.record('a', 'activaton')": "did you mean 'activation'",
    "sim.paste(None)": "copy",
    "sim.save(None)": "file name",
    "sim.world.near = 500": "far",
    "sim.world.add_object('fish', (0, 0), 'smelly')": "signature",
    "sim.world.add_object('fish', np.zeros((0, 2)))": "pair",
    "sim.world.creature.push('up')": "north",
    "sim.world.creature.walk_to(math.nan, 0)": "finite",
    "sim.world.creature.delete()": "cannot be deleted",
    "Simulation(seed=-1)": "seed",
}


@pytest.mark.parametrize("code", MISUSE)
def test_misuse_is_explained_and_changes_nothing(sim, code):
    before = native.network_text(sim.model), sim.history.position
    with pytest.raises(SimguiError, match=MISUSE[code]):
        exec(code, {"sim": sim, "math": math, "np": np, "rules": rules, "Simulation": Simulation})
    assert (native.network_text(sim.model), sim.history.position) == before


def test_a_deleted_handle_says_so_and_works_again_after_undo(sim):
    a, link = sim["a"], sim["a->b"]
    a.delete()
    for use in (lambda: a.x, lambda: link.weight, a.clear, a.delete, lambda: sim.connect(a, "b")):
        with pytest.raises(SimguiError, match="deleted"):
            use()
    sim.undo()
    assert (a.activation, link.source) == (1, a)


def test_handles_behave_as_collections(sim):
    assert sim["b"]
    assert not sim.neurons[:0]
    assert sim["a"] in sim.neurons
    assert {sim["a"], sim.neurons[0]} == {sim["a"]}
    assert sim["a"] != sim.links[0]


def test_a_list_gives_each_its_own_value(sim):
    added = sim.add_neurons(2, [rules.Linear(), "binary"], name=["c", "d"], label=np.array(["x", "y"]))
    assert [(n.name, n.label, n.rule.kind) for n in added] == [("c", "x", "linear"), ("d", "y", "binary")]
    for _ in range(2):
        sim.world.add_object("fish", (0, 0))
    things = sim.world.objects
    things.signature = [1, 2]
    assert things.signature.tolist() == [(1, 2), (1, 2)]
    things.signature = [[1], [2, 3]]
    assert things.signature.tolist() == [(1,), (2, 3)]


def test_connecting_patterns(sim):
    sim.connect(sim.neurons, sim.neurons, [[1, 2], [3, 4]], self_links=False)
    assert (sim["a->b"].weight.tolist(), sim["b->a"].weight) == ([0.5, 2], 3)
    crowd = sim.add_neurons(200)
    links = sim.connect(crowd, crowd, probability=0.1)
    assert len(set(zip(links.source.ids, links.target.ids, strict=True))) == len(links) == pytest.approx(4000, abs=200)
    assert [len(sim.connect(crowd[:9], crowd[:9], probability=p)) for p in (0, 1e-300, 1)] == [0, 0, 81]


def test_a_copy_keeps_inner_links_and_takes_free_names(sim):
    sim.connect("b", sim.add_neuron("outside"))
    pasted = sim.paste(sim.copy(["a", "b"]), at=(500, 7))
    assert pasted.positions.tolist() == [[500, 7], [560, 7]]
    assert (len(sim.links), sim.links_between(*pasted)[0].learning) == (3, rules.Hebbian())
    assert len(set(sim.neurons.name)) == 5


def test_reset_returns_to_the_start_and_keeps_what_was_learned(sim):
    sim["b"].motor = Motor()
    trace = sim.record("b")
    sim.run(10)
    sim["a"].activation = -1
    learned = sim["a->b"].weight
    assert learned > 0.5
    assert sim.world.creature.y < 200
    sim.reset()
    assert (sim.steps, sim.neurons.activation.tolist(), sim.world.creature.y, len(trace.times)) == (0, [1, 0], 200, 0)
    assert sim["a->b"].weight == learned
    sim.links.restore()
    assert sim["a->b"].weight == 0.5


def test_a_trace_never_goes_back_in_time(sim):
    trace = sim.record("a")
    sim.run(5)
    sim.reset()
    sim.undo()
    sim.run(5)
    sim.redo()
    sim.run(2)
    assert trace.steps.tolist() == [1, 2]


def test_a_trace_outlives_its_neuron(sim):
    trace = sim.record(sim.neurons)
    sim.step()
    sim["a"].delete()
    sim.step()
    np.testing.assert_allclose(trace.values, [[0.8, 0.5], [np.nan, 0.4]])


def test_seconds_round_to_steps(sim):
    sim.run(seconds=0.0029)
    assert (sim.steps, sim.time) == (3, 0.003)


def test_a_gesture_is_one_entry_and_undoing_it_keeps_what_was_learned(sim):
    for x in range(5):
        with sim.edit("Drag", gesture="drag"):
            sim["a"].x = 100 + x
        sim.step()
    learned = sim["a->b"].weight
    sim.history.cancel(None)
    sim.undo()
    assert (sim["a"].x, sim["a->b"].weight, sim.history.redo_title) == (0, learned, "Drag")


def test_randomise_differs_each_time_but_follows_the_seed():
    def draws(seed):
        neuron = Simulation(seed).add_neuron()
        return [neuron.randomise() or neuron.activation for _ in range(2)]

    assert draws(1) == draws(1)
    assert len({*draws(1), *draws(2)}) == 4


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda sim: pickle.loads(pickle.dumps(sim))])
def test_a_copy_of_a_running_simulation_runs_on_its_own(sim, clone):
    sim.run(2)
    before, twin = native.network_text(sim.model), clone(sim)
    twin.run(5)
    assert native.network_text(sim.model) == before
    sim.run(5)
    assert native.network_text(sim.model) == native.network_text(twin.model)


def test_the_samples_in_the_manual_run(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert simgui.load("pair.net").steps == 100


@pytest.mark.parametrize("biases", [[1, 2, 3], (1, 2, 3), range(1, 4), np.arange(1, 4), [5]])
def test_a_nested_number_takes_one_value_for_each(biases):
    neurons = simgui.Simulation().add_neurons(len(biases), rules.Linear())
    neurons.set(**{"rule.bias": biases})
    assert [rule.bias for rule in neurons.rule] == list(biases)
    with pytest.raises(simgui.SimguiError, match=r"rule\.bias: should be one value, or \d of them, not 2"):
        neurons.set(**{"rule.bias": [1, 2]})


def test_a_list_of_nested_numbers_reaches_the_members_of_a_population():
    cells = simgui.Simulation().add_population("cells", 3)
    cells.set(**{"rule.bias": [1, 2, 3]})
    assert [rule.bias for rule in cells.neurons.rule] == [1, 2, 3]
