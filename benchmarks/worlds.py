"""Worlds beside Gymnasium, and crowded ones: python benchmarks/worlds.py

Each time is the processor's, and the best of five turns taken in alternation.
"""

import itertools
import time
from collections.abc import Callable

import gymnasium
import numpy as np

import simgui
import simgui.gym
from simgui import Eyes, Food, Motor, Sensor, environments, rules
from simgui.model.edits import insertion

Work = Callable[[], float]
"""Does some work, and returns how many steps that was."""


def microseconds(*works: Work) -> np.ndarray:
    """For a step of each."""

    def timed(work: Work) -> float:
        start, steps = time.process_time(), work()
        return (time.process_time() - start) / steps * 1e6

    return np.min([list(map(timed, works)) for _ in range(6)][1:], axis=0)


def bare_loop(name: str, steps: int = 10_000, **options: object) -> Work:
    env = gymnasium.make(name, **options)
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(steps)]
    actions = [int(action) for action in actions] if np.ndim(actions[0]) == 0 else actions

    def work() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return steps

    return work


def vector_loop(name: str, count: int, steps: int = 1001) -> Work:
    """One whole episode of each world, with its reset."""
    env = gymnasium.make_vec(name, count, "vector_entry_point")
    env.reset(seed=0)
    actions = [env.action_space.sample() for _ in range(10)]

    def work() -> int:
        for action in itertools.islice(itertools.cycle(actions), steps):
            env.step(action)
        return steps * count

    return work


def hosted(name: str, steps: int = 10_000) -> Work:
    """A controller acts at random, so that episodes are as long as the bare loop's. Only moves count as steps."""
    sim = simgui.Simulation(seed=1)
    sim.environment = environments.Gymnasium(name)
    sim.insert("controller", hidden=8)[-1].neurons.set(**{"rule.noise": 10})

    def work() -> float:
        ended = sim.episode.episodes
        sim.run(steps)
        return steps - (sim.episode.episodes - ended)

    return work


def crowd(creatures: int, side: float, eyes: bool = False, steps: int = 200) -> Work:
    """Vehicles with two whiskers each, among ten times as many foods and walls."""
    sim, random, things = simgui.Simulation(seed=1), np.random.default_rng(1), 10 * creatures
    sim.world.set(width=side, height=side, edges="wrap")
    (x, y), (wall_x, wall_y) = random.uniform(0, side, (2, 2, things))
    ends = {"x1": wall_x, "y1": wall_y} | {
        "x2": wall_x + random.normal(0, 30, things),
        "y2": wall_y + random.normal(0, 30, things),
    }
    foods = {"kind": "gouda", "x": x, "y": y, "signature": (1.0,), "food": Food()}
    for table, values in (("objects", foods), ("walls", ends)):
        sim.history.apply("", insertion(sim.model, table, things, values))
    for _ in range(creatures - 1):
        sim.world.add_creature(at=random.uniform(0, side, 2), heading=random.uniform(0, 360))
    sim.world.creatures.eyes = Eyes(rays=2) if eyes else None
    names = list(sim.world.creatures.name)
    for ray, way in enumerate(("left", "right"), 1):
        sense = {"senses": "sight", "channel": ray} if eyes else {"site": f"{way} whisker"}
        inputs = sim.add_neurons(creatures, rules.Linear(), sensor=[Sensor(creature=name, **sense) for name in names])
        outputs = sim.add_neurons(
            creatures, rules.Linear(), motor=[Motor(creature=name, direction=way) for name in names]
        )
        sim.connect(inputs, outputs, 3.0, pattern="one-to-one")
    sim.add_neurons(
        creatures, rules.Linear(bias=1), motor=[Motor(creature=name, direction="forward") for name in names]
    )
    return lambda: sim.run(steps) or steps


def report(title: str, ours: Work, theirs: Work) -> None:
    first, second = microseconds(ours, theirs)
    print(f"{title}: {first:.3g} and {second:.3g} µs a step, {first / second:.2f} times", flush=True)


def main() -> None:
    simgui.set_threads(1)
    for name in ("CartPole-v1", "MountainCar-v0", "Acrobot-v1", "Pendulum-v1", "FrozenLake-v1"):
        steps = 2000 if name == "Acrobot-v1" else 10_000
        report(f"{name}, hosted and bare", hosted(name, steps), bare_loop(name, steps))
    for actions in ("steering", "compass"):
        report(
            f"World-v0 by {actions}, and MountainCar-v0",
            bare_loop("simgui/World-v0", actions=actions),
            bare_loop("MountainCar-v0"),
        )
    report("256 of World-v0 as a vector, and one", vector_loop("simgui/World-v0", 256), bare_loop("simgui/World-v0"))
    for eyes in (False, True):
        large, small = crowd(500, 8000, eyes), crowd(50, 8000 / 10**0.5, eyes, steps=2000)
        report(f"500 and 50 creatures with {'eyes' if eyes else 'whiskers'}, at one density", large, small)


if __name__ == "__main__":
    main()
