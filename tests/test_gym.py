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
