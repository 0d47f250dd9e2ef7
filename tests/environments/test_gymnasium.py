import os
import pickle
import signal
import subprocess
import sys

import numpy as np
import pytest

import simgui
from simgui import environments
from simgui.environments import Gymnasium
from simgui.errors import FileError, InvalidValue, SimguiError
from simgui.formats.native import network_text

gymnasium = pytest.importorskip("gymnasium")
spaces = gymnasium.spaces


class Walk(gymnasium.Env):
    """It drifts by a chance that no seed decides."""

    steps, fails_at, fault = 0, None, ValueError
    observation_space, action_space = spaces.Box(-np.inf, np.inf, (1,), float), spaces.Discrete(2, start=5)

    def reset(self, *, seed=None, options=None):
        self.place = 0.0
        return np.array([self.place]), {}

    def step(self, action):
        Walk.steps += 1
        if Walk.steps == Walk.fails_at:
            raise Walk.fault("broken")
        self.place += np.random.default_rng().normal()
        return np.array([self.place]), float(action), False, False, {}


@pytest.fixture
def register(monkeypatch):
    def register(**attributes):
        spec = gymnasium.envs.registration.EnvSpec("Own-v0", type("Own", (Walk,), attributes))
        monkeypatch.setitem(gymnasium.registry, "Own-v0", spec)
        monkeypatch.setattr(Walk, "steps", 0)
        return "Own-v0"

    return register


def hosting(name, interpreted=True, **settings):
    sim = simgui.Simulation(seed=1)
    sim.environment, sim.engine.interpreted = Gymnasium(name, **settings), interpreted
    sim.insert("controller", hidden=3)
    return sim


def state(sim):
    return [*sim.neurons.activation, sim.episode.total, sim.episode.episodes, sim.episode.moves]


@pytest.mark.parametrize("name", ["CartPole-v1", "Pendulum-v1", "FrozenLake-v1", "Blackjack-v1"])
def test_an_episode_is_the_one_that_its_policy_plays_in_gymnasium_itself(name):
    sim = hosting(name, interpreted=name != "CartPole-v1")
    act, env, earned, over = sim.policy(), gymnasium.make(name), 0.0, False
    returns = sim.run_episodes(1)
    observation, _ = env.reset(seed=sim.model.last_move.plain()["seed"])
    while not over:
        action = act(observation)
        assert env.action_space.contains(action)
        observation, reward, terminated, truncated, _ = env.step(action)
        earned, over = earned + reward, terminated or truncated
    assert returns.tolist() == [earned]


@pytest.mark.parametrize("name", ["Acrobot-v1", "Pendulum-v1", "FrozenLake-v1"])
def test_a_run_is_the_same_across_saving_pickling_and_an_edit_in_the_past(name, tmp_path):
    whole, sim = hosting(name), hosting(name)
    whole.run(15)
    whole.neurons[-1].set(activation=1, clamped=True)
    whole.run(25)
    sim.run(30)
    sim.rewind(15)
    sim.neurons[-1].set(activation=1, clamped=True)
    sim.run(5)
    sim.save(tmp_path / "hosted.net")
    for each in (
        simgui.load(tmp_path / "hosted.net"),
        simgui.Simulation(model=pickle.loads(pickle.dumps(sim.model))),
        sim,
    ):
        each.engine.interpreted = True
        each.run(20)
        assert state(each) == state(whole)


def test_rewinding_is_exact_where_the_seed_does_not_decide_and_a_branch_gives_a_caution(register):
    sim = hosting(register())
    sim.run(10)
    then = state(sim)
    sim.run(10)
    now = state(sim)
    sim.rewind(10)
    assert state(sim) == then
    sim.run(10)
    assert state(sim) == now and Walk.steps == 20 and 100 <= sim.episode.total <= 120
    sim.rewind(10)
    sim.neurons[-2:].set(activation=[9, -9], clamped=True)
    with pytest.warns(simgui.Caution, match="did not repeat"):
        sim.run(10)
        sim.rewind(10)
        sim.neurons[-2:].activation = [-9, 9]
        sim.run(10)


@pytest.mark.parametrize(("fault", "raised"), [(ValueError, SimguiError), (KeyboardInterrupt, KeyboardInterrupt)])
def test_a_fault_leaves_the_last_whole_step(register, monkeypatch, fault, raised):
    sim = hosting(register(), interpreted=False)
    monkeypatch.setattr(Walk, "fails_at", 8)
    monkeypatch.setattr(Walk, "fault", fault)
    seen = sim.record(sim.neurons)
    with pytest.raises(raised, match="broken"):
        sim.run(20)
    assert sim.steps == sim.episode.moves == len(seen.values) == 7
    assert sim.neurons.activation.tolist() == seen.values[-1].tolist()


@pytest.mark.parametrize(
    ("attributes", "words"),
    [
        ({"action_space": spaces.MultiBinary(3)}, "acts in a MultiBinary space"),
        ({"observation_space": spaces.Sequence(spaces.Discrete(2))}, "observes a Sequence space"),
        ({"observation_space": spaces.Box(0, 255, (84, 84, 3))}, "21,168 observations"),
    ],
)
def test_an_unsupported_space_is_refused(register, attributes, words):
    sim = simgui.Simulation()
    with pytest.raises(InvalidValue, match=words):
        sim.environment = Gymnasium(register(**attributes))
    assert sim.environment.kind == "smell"


def test_a_missing_package_is_named(monkeypatch):
    monkeypatch.setattr("simgui.environments.hosted.environment._installed", lambda: False)
    with pytest.raises(InvalidValue, match="pip install"):
        hosting("CartPole-v1")


def test_no_file_causes_an_import(tmp_path, monkeypatch):
    (tmp_path / "stowaway.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    hosting("Acrobot-v1").save(path := tmp_path / "hosted.net")
    text = path.read_text()
    path.write_text(text.replace("Acrobot-v1", "stowaway:Acrobot-v1"))
    sim = simgui.load(path)
    assert "not registered" in sim.cautions[0]
    with pytest.warns(simgui.Caution), pytest.raises(SimguiError, match="not registered"):
        sim.step()
    path.write_text(text.replace('"Acrobot-v1"', '"Acrobot-v1", options = "entry_point=stowaway:Env"'))
    with pytest.raises(FileError, match="a number or word"):
        simgui.load(path)
    assert "stowaway" not in sys.modules


def test_options_reach_the_environment_and_q_learning_solves_it():
    sim = simgui.Simulation(seed=1)
    sim.environment = Gymnasium("FrozenLake-v1", options="is_slippery=false, max_episode_steps=30")
    sim.insert("q-learning", initial_value=1)
    sim.run_episodes(400)
    act, env, rewards = sim.policy(), gymnasium.make("FrozenLake-v1", is_slippery=False), []
    observation, _ = env.reset()
    for _ in range(6):
        observation, reward, *_ = env.step(act(observation))
        rewards.append(reward)
    assert rewards == [0, 0, 0, 0, 0, 1]


def test_the_picture_is_the_environments_own_also_in_the_past():
    pytest.importorskip("pygame")
    sim = hosting("CartPole-v1")

    def pixels():
        return sim.environment.picture_in(sim.engine).scenery[0].pixels

    sim.run(3)
    then = pixels()
    sim.run(4)
    assert then.shape == (400, 600, 3) and (pixels() != then).any()
    sim.rewind(3)
    assert (pixels() == then).all()


def test_a_policy_keeps_its_state_until_it_is_reset_and_checks_what_it_gets():
    sim = simgui.Simulation(seed=1)
    sim.environment = environments.Pole()
    sim.insert("controller", hidden=3, recurrent=True)
    act, before = sim.policy(), state(sim)
    first, second = (act([0.1, 0, 0.2, 0]) for _ in range(2))
    act.reset()
    assert first != second and act([0.1, 0, 0.2, 0]) == first and state(sim) == before
    with pytest.raises(InvalidValue, match="4 finite numbers"):
        act([1, 2])
    with pytest.raises(InvalidValue, match="no list of observations"):
        simgui.Simulation().policy()


def test_a_saved_world_begins_a_new_episode_and_damaged_moves_are_refused(tmp_path):
    sim = hosting("Acrobot-v1")
    sim.run(5)
    sim.world.save(tmp_path / "hosted.wld")
    other = hosting("CartPole-v1")
    other.neurons.delete()
    other.world.open(tmp_path / "hosted.wld")
    other.run(2)
    assert (other.environment, other.episode.moves, other.episode.total) == (sim.environment, 2, -7)
    sim.save(path := tmp_path / "hosted.net")
    path.write_text(path.read_text().replace("levels = 0", "levels = 2"))
    with pytest.raises(FileError, match="moves"):
        simgui.load(path)


def test_a_sweep_over_it_gives_what_single_runs_do():
    sim = hosting("CartPole-v1", interpreted=False)
    swept = simgui.sweep(sim, {"environment.scaled": [True, False]}, "reward", steps=60, seeds=1, workers=1)
    sim.run(60)
    assert swept["reward"][0] == sim.episode.total > 40


DRAWN_THEN_ENDED = """
import signal, simgui
sim = simgui.Simulation()
sim.environment = simgui.environments.Gymnasium("CartPole-v1")
sim.engine.interpreted = True
sim.step()
sim.environment.picture_in(sim.engine)
signal.raise_signal(signal.SIGTERM)
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows ends programs in another way")
def test_a_program_that_has_drawn_an_environment_can_still_be_ended(monkeypatch):
    pytest.importorskip("pygame")
    monkeypatch.delenv("SDL_NO_SIGNAL_HANDLERS", raising=False)
    assert subprocess.run([sys.executable, "-c", DRAWN_THEN_ENDED], check=False).returncode == -signal.SIGTERM


@pytest.mark.filterwarnings("ignore::simgui.Caution")
def test_another_environment_saves_none_of_the_last_one_s_moves():
    sim = hosting("MountainCar-v0")
    sim.run(5)
    assert "observation = 'f8:" in network_text(sim.model)
    sim.environment = environments.Pole()
    sim.run(2)
    assert "observation = 'f8:" not in network_text(sim.model)


def test_an_episode_is_saved_after_undoing_a_reset_and_the_run_that_followed():
    sim = hosting("MountainCar-v0")
    sim.run(5)
    before = network_text(sim.model)
    sim.reset()
    sim.run(3)
    sim.undo()
    assert network_text(sim.model) == before
