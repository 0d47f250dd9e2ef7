import copy
import subprocess
import sys

import numpy as np
import pytest

import simgui

gymnasium = pytest.importorskip("gymnasium")
pytest.importorskip("simgui.gym")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"world": "predator-and-prey", "actions": "compass"}, {"world": "maze"}])
def test_gymnasiums_checker_passes(qapp, options):
    from gymnasium.utils.env_checker import check_env

    check_env(gymnasium.make("simgui/World-v0", **options).unwrapped, skip_render_check=bool(options))


def test_walking_to_the_cheese_smells_stronger_pays_and_ends_the_episode(tmp_path):
    sim = simgui.Simulation()
    sim.world.add_object("gouda", (200, 110), signature=[1], food={"bites": 2, "reward": 3, "regrow": 0})
    sim.world.save(tmp_path / "own.wld")
    env = gymnasium.make("simgui/World-v0", world=tmp_path / "own.wld", actions="compass", random_start=False)
    first, _ = env.reset()
    noses, total, over = [first[1]], 0, False
    while not over and len(noses) < 30:
        observation, reward, over, _, facts = env.step(1)
        noses, total = [*noses, observation[1]], total + reward
    assert over and total == 6 and facts["eaten"] == 1 and 0 < noses[0] < noses[5] < noses[10]
    assert np.array_equal(env.reset()[0], first)


def test_qt_is_loaded_only_for_a_picture_and_needs_no_display(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    script = """
import sys, gymnasium, simgui.gym
env = gymnasium.make("simgui/World-v0", render_mode="rgb_array")
env.reset(seed=1)
assert "PySide6" not in sys.modules
before = env.render()
env.reset(seed=2)
assert before.shape[2] == 3 and (before != env.render()).any()
assert simgui.load("braitenberg")._repr_png_().startswith(b"\\x89PNG")
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def played(env, steps=40):
    env.action_space.seed(1)
    outcomes = [env.reset(seed=3)[:1]]
    for _ in range(steps):
        *outcome, facts = env.step(env.action_space.sample())
        outcomes.append([*outcome, facts["x"], facts["eaten"]])
    return np.concatenate([np.ravel(part) for outcome in outcomes for part in outcome])


@pytest.fixture
def crowded(tmp_path):
    sim = simgui.Simulation()
    sim.world.set(width=90, height=90, increment=20)
    sim.world.add_object("gouda", (45, 45), speed=3, food={"bites": 2, "regrow": 0})
    sim.world.save(tmp_path / "crowded.wld")
    return tmp_path / "crowded.wld"


@pytest.mark.parametrize("actions", ["steering", "compass"])
def test_the_native_vector_environment_plays_as_separate_ones_do(crowded, actions):
    options = {"world": crowded, "actions": actions, "max_episode_steps": 15}
    native = gymnasium.make_vec("simgui/World-v0", 3, **options)
    separate = gymnasium.make_vec("simgui/World-v0", 3, "sync", **options)
    assert isinstance(native, simgui.gym.WorldVectorEnv) and np.array_equal(played(native), played(separate))


def test_a_simulation_that_is_recorded_or_copied_plays_the_same(crowded):
    plain, recorded = (gymnasium.make("simgui/World-v0", world=crowded).unwrapped for _ in range(2))
    path = recorded.sim.record(recorded.sim.world.creature, "x")
    assert np.array_equal(played(plain), played(recorded)) and len(path.values) == 40
    twin = copy.deepcopy(plain)
    assert twin.step([1, 1])[4] == plain.step([1, 1])[4]
    plain.sim.world.creature.x = 20
    assert plain.step([0, 0])[4]["x"] == 20


@pytest.mark.parametrize(
    ("actions", "action"),
    [("steering", 1), ("steering", [1]), ("steering", [0, np.nan]), ("compass", 9), ("compass", -1), ("compass", 1.5)],
)
def test_a_bad_action_is_refused(actions, action):
    env, many = simgui.gym.WorldEnv(actions=actions), simgui.gym.WorldVectorEnv(2, actions=actions)
    for each, given in ((env, action), (many, [action] * 2)):
        each.reset()
        with pytest.raises(simgui.SimguiError, match="action"):
            each.step(given)
