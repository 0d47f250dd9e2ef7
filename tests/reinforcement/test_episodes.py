"""Whole episodes and reward by hand, together with saving, undo, rewind and sweeps."""

import copy

import numpy as np
import pytest

import simgui
from simgui import SimguiError, Simulation, environments, progress, rules
from simgui.cli import main
from simgui.formats import native
from simgui.reinforcement import episodes


def learner(kind="actor-critic"):
    sim = Simulation(seed=3)
    sim.environment = environments.Grid(move_reward=-0.01, slip=0.1, most_moves=60)
    sim.insert(kind, trace_decay=0.6)
    return sim


def test_it_runs_exactly_so_many_episodes_and_gives_the_reward_of_each():
    sim = learner()
    returns = sim.run_episodes(30)
    assert (len(returns), sim.episode.episodes, len(sim.run_episodes(0))) == (30, 30, 0)
    assert returns.sum() == pytest.approx(sim.episode.total)
    assert sim.steps == sim.episode_log.episodes["moves"].sum() + 30


@pytest.mark.parametrize("kind", ["q-learning", "actor-critic"])
def test_a_run_is_the_same_however_it_is_cut(kind, tmp_path):
    whole, cut, interpreted = learner(kind), learner(kind), learner(kind)
    returns = whole.run_episodes(20)
    cut.run(7)
    cut.gauge.on = True
    cut.record(cut["agent_input->agent_actions"], "eligibility")
    cut.save(tmp_path / "a.net")
    for sim in (cut, simgui.load(tmp_path / "a.net"), copy.deepcopy(cut)):
        with progress.followed(lambda share: None):
            assert np.append(sim.run_episodes(1), sim.run_episodes(19)).tolist() == returns.tolist()
        assert sim.links.weight.tolist() == whole.links.weight.tolist()
    interpreted.engine.interpreted = True
    assert interpreted.run_episodes(3) == pytest.approx(returns[:3])


def test_rewind_and_reset_take_episodes_back_from_the_curve():
    sim = learner()
    curve = sim.plots.add("learning-curve", sim.episode, mean_of=5)
    first = sim.run_episodes(10)
    middle = sim.steps
    sim.run(2)
    sim.reward(0.5)
    later, weights = sim.run_episodes(10), sim.links.weight
    each, mean = curve.chart().series
    assert each.y.tolist() == [*first, *later] and mean.y[-1] == pytest.approx(later[-5:].mean())
    sim.rewind(middle)
    assert curve.chart().series[0].y.tolist() == first.tolist()
    assert np.append(sim.run_episodes(4), sim.run_episodes(6)).tolist() == later.tolist()
    assert sim.links.weight.tolist() == weights.tolist()
    sim.rewind(middle)
    sim.environment = sim.environment.replace(move_reward=-1)
    assert sim.run_episodes(2).max() < -1 and len(sim.episode_log.episodes) == 12
    sim.reset()
    assert len(curve.chart().series[0].y) == 0
    assert len(sim.run_episodes(2)) == len(sim.episode_log.episodes) == 2


def test_a_run_that_stops_at_an_episodes_end_keeps_the_last_input():
    sim = learner()
    sim.connect(sim.add_stimulus("level", 0.5), cell := sim.add_neuron(rule=rules.LIF()))
    sim.run_episodes(1)
    assert cell.state["input_current"] == 0.5


def test_undoing_reset_brings_the_curve_back_unless_another_run_has_replaced_it():
    sim = learner()
    first = sim.run_episodes(5).tolist()
    sim.reset()
    sim.undo()
    first += sim.run_episodes(2).tolist()
    assert sim.episode_log.episodes["reward"].tolist() == first
    for _ in range(2):
        sim.reset()
    assert len(sim.run_episodes(2)) == len(sim.episode_log.episodes) == 2
    sim.reset()
    sim.run_episodes(3)
    sim.undo()
    assert not len(sim.episode_log.episodes)


@pytest.mark.parametrize("factor", [0.25, 4])
def test_another_time_step_keeps_the_curve(factor):
    sim = learner()
    first, middle = sim.run_episodes(5).tolist(), sim.steps
    sim.run_episodes(2)
    sim.rewind(middle)
    sim.dt *= factor
    assert sim.episode_log.episodes["step"][-1] == sim.steps
    first += sim.run_episodes(2).tolist()
    sim.undo()
    assert sim.episode_log.episodes["reward"].tolist() == first and len(first) == 7


def test_the_curve_is_saved_as_it_stands(tmp_path):
    def reopened():
        sim.save(tmp_path / "a.net")
        return simgui.load(tmp_path / "a.net")

    sim = learner()
    first = sim.run_episodes(5).tolist()
    middle, text = sim.steps, native.network_text(sim.model)
    later = sim.run_episodes(5).tolist()
    assert reopened().episode_log.episodes["reward"].tolist() == first + later
    sim.rewind(middle)
    assert reopened().episode_log.episodes["reward"].tolist() == first
    (again := reopened()).run_episodes(5)
    assert again.plots.add("learning-curve", again.episode).chart().series[0].y.tolist() == first + later
    sim.reset()
    assert not len(reopened().episode_log.episodes)
    sim.undo()
    assert reopened().episode_log.episodes["reward"].tolist() == first
    with pytest.raises(SimguiError, match="episodes"):
        native.parse(text.replace("[episodes]\nstep", "[episodes]\nsteps"))


def test_more_episodes_than_the_engine_holds_at_once():
    sim = Simulation()
    sim.environment = environments.Bandit()
    returns = sim.run_episodes(60_000)
    assert (len(returns), returns.sum()) == (60_000, sim.episode.total)


def test_episodes_that_cannot_end_are_refused(monkeypatch):
    sim = Simulation()
    with pytest.raises(SimguiError, match="smell world has no episodes"):
        sim.run_episodes(1)
    sim.environment = environments.Grid.preset("cliff")
    for count in (-1, 1.5, 10**7):
        with pytest.raises(SimguiError, match="episodes"):
            sim.run_episodes(count)
    monkeypatch.setattr(episodes, "LONGEST_EPISODE", 1000)
    with pytest.raises(SimguiError, match="not ended in 1,000 steps"):
        sim.run_episodes(1)
    sim.mode = "none"
    with pytest.raises(SimguiError, match="mode"):
        sim.run_episodes(1)


@pytest.mark.parametrize("environment", ["smell", "grid"])
def test_reward_by_hand_is_sensed_once_and_can_be_undone(environment):
    sim = Simulation()
    sim.environment = environment
    trace = sim.record(sim.add_neuron(rule=rules.Linear(), sensor=simgui.Sensor(senses="reward")))
    sim.step()
    sim.reward(7)
    sim.undo()
    sim.step()
    sim.reward()
    sim.reward(-3)
    sim.run(2)
    assert (trace.values.ravel().tolist(), sim.episode.total, sim.episode.reward) == ([0, 0, -2, 0], -2, 0)
    with pytest.raises(SimguiError, match="amount"):
        sim.reward(float("nan"))


def test_a_creature_is_shaped_by_hand():
    sim = Simulation()
    sim.insert("q-learning", discount=0)
    actions = sim["agent_actions"]
    for _ in range(100):
        sim.step()
        if actions.activation[2]:
            sim.reward()
    assert actions.state["value"].argmax() == 2 and actions.state["probability"][2] > 0.9


def test_an_agent_is_one_edit_and_keeps_its_modulator_when_copied():
    sim = learner()
    twin = sim.duplicate(sim.neurons)
    errors = {link.modulator.ids[0] for link in sim.links_between(twin, twin) if link.learning}
    assert len(errors) == 1 and errors < set(twin.ids)
    assert sim.undo() and sim.undo() and not len(sim.neurons)


def test_the_value_map_changes_nothing_and_needs_a_learner():
    sim, untouched = learner(), learner()
    sim.run(500)
    found = simgui.value_map(sim)
    assert found.policy.shape == (5, 7, 4) and np.isnan(found.values[0, 3])
    assert found.values[4, 0] == sim["agent_input->agent_value"].weight[28] != 0
    sim.run(100)
    untouched.run(600)
    assert sim.links.weight.tolist() == untouched.links.weight.tolist()
    with pytest.raises(SimguiError, match="no TD links"):
        simgui.value_map(Simulation())


def test_the_rate_can_be_swept():
    rates = {"agent_input->agent_actions.learning.rate": [0, 0.3]}
    none, some = simgui.sweep(learner(), rates, "reward", steps=8000, seeds=1, workers=1)["reward"].ravel()
    assert none < 0 < some


def status_of(arguments):
    with pytest.raises(SystemExit) as ending:
        main(arguments)
    return ending.value.code


def test_the_command_runs_episodes(tmp_path, capsys):
    returns = simgui.load("cliff").run_episodes(50)
    assert not status_of(["run", "cliff", "--episodes", "50"])
    assert f"last 5: {returns[-5:].mean():.6g}" in capsys.readouterr().out
    assert not status_of(
        ["run", "cliff", "--episodes", "50", "--csv", str(tmp_path / "a.csv"), "--save", str(tmp_path / "a.net")]
    )
    assert np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True)["reward"].tolist() == returns.tolist()
    assert simgui.load(tmp_path / "a.net").episode.episodes == 50
    for wrong in (["braitenberg"], ["cliff", "--measure", "reward"], ["cliff", "bandit"]):
        assert status_of(["run", *wrong, "--episodes", "5"])
        assert "episodes" in capsys.readouterr().err


@pytest.mark.parametrize("kind", ["q-learning", "actor-critic"])
def test_a_policy_neither_explores_nor_learns(kind):
    sim = learner(kind)
    sim.run_episodes(100)
    act, start = sim.policy(), np.eye(35)[28]
    assert {act(start) for _ in range(200)} == {simgui.value_map(sim).policy[4, 0].argmax()}


def test_deleting_a_links_source_and_its_modulator_together_can_be_undone():
    sim = simgui.Simulation()
    sources, target = sim.add_neurons(2), sim.add_neuron()
    sim.connect(sources, target, learning=rules.RewardHebbian(), modulator=sources[0])
    sim.connect(target, target, learning=rules.RewardHebbian(), modulator=sources[0])
    sources.delete()
    assert sim.links[0].modulator is None
    sim.undo()
    assert [link.modulator for link in sim.links] == [sources[0]] * 3
