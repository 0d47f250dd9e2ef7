"""With no settings changed, each layer learns each task. `benchmarks/training.py` tries ten seeds."""

import numpy as np
import pytest

import simgui
from simgui import SimguiError, rules, training


def assert_near_ideal(sim, task):
    """On trials that start from zeros, and on the canvas in one stream, where nothing resets the layer."""
    result = simgui.train(sim, trials=4000)
    assert result.accuracy > result.ideal - 0.03 > 0.8

    trials = task.trials(1000, np.random.default_rng(0))
    ends, outputs = trials.lengths.cumsum() - 1, sim.record("choice")
    weights = sim["task->memory"].weight
    sim["task"].delete()
    stream = sim.add_stimulus("stream", rules.Table(values=trials.joined(trials.inputs), hold=sim.dt))
    sim.connect(stream, "memory").weight = weights
    sim.run(ends[-1] + 1)
    right = trials.joined(trials.labels)[ends]
    assert np.mean(outputs.values[ends].argmax(axis=1) == right) > np.mean(task.ideal(trials) == right) - 0.03


@pytest.mark.parametrize("kind", ["lstm", "recurrent"])
@pytest.mark.parametrize(
    "task",
    [
        rules.PerceptualDecision(),
        rules.ContextDecision(),
        rules.DelayedMatch(),
        rules.DelayedComparison(),
        rules.GoNoGo(),
    ],
    ids=lambda task: task.kind,
)
def test_each_layer_learns_each_task(task, kind):
    sim = simgui.Simulation(seed=11)
    simgui.build_network(sim, task, kind=kind)
    assert_near_ideal(sim, task)


@pytest.mark.parametrize(
    "kind", ["lstm", rules.Recurrent(function="sigmoid"), rules.Recurrent(function="relu")], ids=str
)
def test_the_hardest_task_is_learned_with_each_function(kind):
    sim = simgui.Simulation(seed=0)
    simgui.build_network(sim, rules.DelayedMatch(), kind=kind)
    assert_near_ideal(sim, rules.DelayedMatch())


@pytest.mark.parametrize(
    ("kind", "units", "seed"), [("lstm", 64, 0), ("lstm", 16, 1), ("recurrent", 64, 1), ("recurrent", 32, 2)]
)
def test_layers_that_were_added_by_hand_learn_as_well(kind, units, seed):
    sim = simgui.Simulation(seed=seed)
    task = sim.add_group("task", rules.DelayedMatch())
    sim.connect(task, sim.add_layer("memory", units, kind))
    sim.connect(sim["memory"], sim.add_layer("choice", 3, "softmax"))
    assert_near_ideal(sim, task.role)


@pytest.mark.parametrize("kind", ["lstm", "recurrent"])
def test_no_answer_is_carried_over_from_an_earlier_trial(kind):
    sim = simgui.Simulation(seed=1)
    simgui.build_network(sim, rules.PerceptualDecision(coherences=[0]), kind=kind)
    result = simgui.train(sim, trials=4000)
    assert result.accuracy == pytest.approx(0.5, abs=0.03)
    assert result.curve[-50:, 2].mean() == pytest.approx(0.5, abs=0.04)


def test_a_paused_run_keeps_its_hidden_state():
    whole, paused = (training.Trainer(simgui.load("decision-task"), steps=20) for _ in range(2))
    whole.run()
    paused.run(lambda step: step == 7)
    paused.evaluate(100)
    paused.run()
    assert np.array_equal(whole.network.parameters, paused.network.parameters)


@pytest.mark.parametrize("kind", ["dense", "softmax"])
def test_a_layer_without_memory_is_not_built_for_a_task(kind):
    sim = simgui.Simulation()
    with pytest.raises(SimguiError, match=r"no memory.*lstm or recurrent"):
        simgui.build_network(sim, "go-no-go", kind=kind)
    assert not len(sim.groups)
