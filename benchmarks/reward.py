"""Learning from reward: python benchmarks/reward.py [--seeds]

Times Q-learning on the cliff against a Python loop over Gymnasium's CliffWalking. With --seeds it checks instead, on
ten seeds each, the spiking example and the ready-made agents on the cart, which are too slow for the tests.
"""

import runpy
import statistics
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np

import simgui
from simgui import environments

RATE, EXPLORATION = 0.5, 0.1


def ours(episodes: int, seed: int) -> tuple[float, int, float]:
    """The seconds, the moves, and the mean reward of the second half."""
    sim = simgui.Simulation(seed=seed)
    sim.environment = environments.Grid.preset("cliff")
    sim.insert("q-learning", rate=RATE, discount=1, exploration=EXPLORATION)
    sim.run(0)
    began = time.process_time()
    returns = sim.run_episodes(episodes)
    return time.process_time() - began, sim.steps - episodes, returns[episodes // 2 :].mean()


def python_loop(episodes: int, seed: int) -> tuple[float, int, float]:
    env, random = gymnasium.make("CliffWalking-v1"), np.random.default_rng(seed)
    values, returns, moves = np.zeros((48, 4)), np.zeros(episodes), 0
    began = time.process_time()
    for episode in range(episodes):
        (state, _), ended, earned = env.reset(), False, 0.0
        while not ended:
            action = random.integers(4) if random.random() < EXPLORATION else values[state].argmax()
            after, reward, ended, _, _ = env.step(action)
            values[state, action] += RATE * (reward + values[after].max() - values[state, action])
            state, earned, moves = after, earned + reward, moves + 1
        returns[episode] = earned
    return time.process_time() - began, moves, returns[episodes // 2 :].mean()


def speed() -> None:
    ours(10, 0)  # compiles
    for episodes in (500, 10_000):
        runs = [[way(episodes, seed) for way in (ours, python_loop)] for seed in range(5)]
        mine, theirs = (statistics.median(run[side][0] / run[side][1] for run in runs) for side in (0, 1))
        rewards = " and ".join(f"{statistics.mean(run[side][2] for run in runs):.1f}" for side in (0, 1))
        times = f"{mine * 1e6:.2f} µs a move against {theirs * 1e6:.1f}: {theirs / mine:.0f} times"
        print(f"{episodes:,} episodes: {times}; they earn {rewards}")


def seeds() -> None:
    claims = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "examples" / "test_reward_examples.py"))
    for rewarded in (True, False):
        outcomes = [claims["spiking_outcome"](seed, rewarded, 20 if rewarded else 10) for seed in range(10)]
        found = ", ".join(f"{weight:.2f} ({beaten:.1%})" for weight, beaten in outcomes)
        print(f"The chosen link {'with' if rewarded else 'without'} reward, and the share that it beats: {found}")
    for kind in ("q-learning", "actor-critic"):
        scores = []
        for seed in range(10, 20):  # the defaults were chosen on the first ten
            sim = simgui.Simulation(seed=seed)
            sim.environment = environments.Pole(most_moves=500)
            sim.insert(kind)
            scores.append(round(sim.run_episodes(200)[-50:].mean()))
        print(f"{kind} on the cart, mean of episodes 151 to 200, out of 500: {scores}")


if __name__ == "__main__":
    simgui.set_threads(1)
    seeds() if "--seeds" in sys.argv else speed()
