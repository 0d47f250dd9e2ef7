import numpy as np
import pytest

import simgui
from simgui import SimguiError, rules, training
from simgui.training.building import task_kinds


def drawn(task, count=20_000):
    return task.trials(count, np.random.default_rng(1))


@pytest.mark.parametrize(
    ("word", "steps"),
    [
        ("perceptual-decision", [1, 20, 1]),
        ("delayed-match", [3, 5, 10, 5, 9]),
        ("delayed-comparison", [5, 5, 10, 5, 1]),
        ("go-no-go", [5, 5, 5]),
    ],
)
def test_periods_and_labels(word, steps):
    trials = drawn(task_kinds()[word](), 2000)
    assert np.bincount(trials.periods[:, 0]).tolist() == steps
    assert not trials.labels[: -steps[-1]].any()
    assert (trials.labels[-1] == 1).mean() == pytest.approx(0.5, abs=0.03)


def test_dots_have_their_evidence_noise_and_ceiling():
    task = rules.PerceptualDecision()
    trials = drawn(task)
    lean = np.array([case.evidence for case in task.case_list()])[trials.cases]
    noise = trials.inputs[1:21, :, 1:] - (0.5 + np.column_stack((lean, -lean)) / 200)
    assert (noise.mean(), noise.std()) == pytest.approx((0, 0.1), abs=1e-3)
    assert trials.inputs[:, 0, 0].tolist() == [1] + [0] * 21
    right = task.ideal(trials) == trials.labels[-1]
    shares = [right[abs(lean) == coherence].mean() for coherence in task.coherences]
    assert shares == pytest.approx([0.5, 0.978, 1, 1, 1], abs=0.02)


def test_context_delays_are_a_cut_exponential_with_fixation_on_until_the_decision():
    trials = drawn(rules.ContextDecision(step=0.05), 5000)
    delays = (trials.periods == 2).sum(axis=0) * 0.05
    assert 0.3 <= delays.min() < delays.max() <= 3
    assert delays.mean() == pytest.approx(0.3 + 0.6 - 2.7 / np.expm1(2.7 / 0.6), abs=0.02)
    assert np.array_equal(trials.inputs[..., 0] == 1, np.isin(trials.periods, (0, 1, 2)))


def test_timing_noise_and_step_can_be_changed_within_limits():
    trials = drawn(rules.PerceptualDecision(step=0.025, fixation=0.001, noise=2, coherences=[0]), 500)
    assert np.bincount(trials.periods[:, 0]).tolist() == [1, 80, 4]
    assert trials.inputs[1:81, :, 1].std() == pytest.approx(0.4, abs=0.01)
    for changes, cause in (({"stimulus": 1e5}, "5,000 steps"), ({"decision": 0}, "no time to answer")):
        with pytest.raises(SimguiError, match=cause):
            rules.PerceptualDecision(**changes)


def test_a_task_plays_the_same_however_the_run_is_cut(tmp_path):
    whole, cut = simgui.Simulation(seed=3), simgui.Simulation(seed=3)
    for sim in (whole, cut):
        training.build_network(sim, "context-decision", units=4)
    trace = whole.record("task")
    whole.run(4500)
    cut.run(1007)
    cut.save(tmp_path / "cut.net")
    cut = simgui.load(tmp_path / "cut.net")
    cut.run(3493)
    assert np.array_equal(whole.neurons.activation, cut.neurons.activation)
    for step in (1, 30, 2222, 4500):
        now = training.moment(whole, step)
        assert np.array_equal(trace.values[step - 1], now.trial.inputs[now.done - 1, 0])
        assert trace.values[step - 1, 5] == (now.condition["context"] == "motion")
        assert (now.period == "decision") == (trace.values[step - 1, 0] == 0)
