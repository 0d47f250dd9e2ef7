"""The engine beside a plain NumPy loop of the same maths, and its memory on a big sparse network.

Run it on an idle machine with `OPENBLAS_NUM_THREADS=1 python benchmarks/engine.py`, so that both use one core.
"""

import math
import multiprocessing
import resource
import sys
import time
import timeit
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import simgui
from simgui import rules
from simgui.environments.smell.movement import ACTIVE
from simgui.model.world import CREATURE_RADIUS, OBJECT_RADIUS, SIGNATURES

RULE, LEARNING = rules.Threshold(), rules.Hebbian(rate=0.001)
SENSORS, MOTORS = slice(0, 8), slice(8, 16)
CONTACT = CREATURE_RADIUS + OBJECT_RADIUS
ROUNDS = 7


def fully_linked(count, in_world):
    sim = simgui.Simulation(seed=1)
    neurons = sim.add_neurons(count, RULE)
    neurons.randomise()
    sim.connect(neurons, neurons, learning=LEARNING).randomise()
    if in_world:
        neurons[SENSORS].toggle_input()
        neurons[MOTORS].toggle_output()
        sim.world.edges = "wrap"
        # Beside its way north, so that it keeps moving and the smells keep changing.
        for kind, at in zip(SIGNATURES, sim.random().uniform((110, 0), (170, 400), (len(SIGNATURES), 2)), strict=True):
            sim.world.add_object(kind, at)
    return sim


class NumpyLoop:
    """What a careful NumPy user would write: whole-array operations, in place where that is quicker."""

    def __init__(self, sim):
        self.activation = sim.neurons.column("activation")
        self.weights = sim.links.column("weight").reshape(len(self.activation), -1)
        self.world, things = sim.world.spec, sim.world.objects
        self.places, self.signatures = things.x + 1j * things.y, np.array(things.signature.tolist())
        self.place = complex(sim.world.creature.x, sim.world.creature.y)
        self.compass = [complex(math.sin(k * math.pi / 4), -math.cos(k * math.pi / 4)) for k in range(8)]

    def run(self, steps):
        a, weights, change, world = self.activation, self.weights, np.empty_like(self.weights), self.world
        in_world = len(self.places) > 0
        for _ in range(steps):
            if in_world:
                offsets = self.places - self.place
                shares = ((world.far - np.abs(offsets)) / (world.far - world.near)).clip(0, 1)
                a[SENSORS] = smell = shares @ self.signatures
            net = (a >= RULE.threshold).astype(float) @ weights
            a = ((1 - RULE.decay) * a + net).clip(RULE.lower, RULE.upper)
            if in_world:
                a[SENSORS] = smell
                self.move(a[MOTORS], offsets)
            weights += np.einsum("i,j->ij", LEARNING.rate * a, a, out=change)  # thrice as fast as np.outer
            weights.clip(LEARNING.lower, LEARNING.upper, out=weights)
        self.activation = a

    def move(self, motors, offsets):
        winner, free = motors.argmax(), self.world.increment
        if motors[winner] > ACTIVE:
            seen = offsets / self.compass[winner]
            seen = seen[(seen.real > 0) & (np.abs(seen.imag) < CONTACT)]
            if len(seen):
                free = max(0, min(free, (seen.real - np.sqrt(CONTACT**2 - seen.imag**2)).min()))
            place = self.place + free * self.compass[winner]
            self.place = complex(place.real % self.world.width, place.imag % self.world.height)


def seconds_per_step(runner, steps):
    start = time.perf_counter()
    runner.run(steps)
    return (time.perf_counter() - start) / steps


def compare(title, sim, steps, target):
    peer = NumpyLoop(sim)
    times = []
    for _ in range(1 + ROUNDS):
        times.append((seconds_per_step(sim, steps), seconds_per_step(peer, steps)))
        creature = sim.world.creature
        np.testing.assert_allclose(sim.neurons.activation, peer.activation, atol=1e-6)
        np.testing.assert_allclose(sim.links.weight, peer.weights.ravel(), atol=1e-6)
        np.testing.assert_allclose(complex(creature.x, creature.y), peer.place, atol=1e-6)
    ours, theirs = np.median(times[1:], axis=0) * 1e6  # the first round compiles
    print(f"{title}: {ours:.2f} µs a step, NumPy {theirs:.2f}: {theirs / ours:.1f} times (target {target})")


def memory_floor(threads, steps=600):
    """What it costs just to read and write a million weights in each step."""

    def add(weights):
        for _ in range(steps):
            weights += 1.0

    shares = np.split(np.ones(10**6), threads)
    with ThreadPoolExecutor(threads) as pool:
        seconds = np.median(timeit.repeat(lambda: list(pool.map(add, shares)), number=1, repeat=ROUNDS))
    print(f"  Only adding a constant to each weight: {seconds / steps * 1e6:.0f} µs a step")


def peak_memory():
    sim = simgui.Simulation(seed=1)
    neurons = sim.add_neurons(20_000)
    neurons.randomise()
    links = sim.connect(neurons, neurons, learning=LEARNING, probability=0.0025)
    links.randomise()
    sim.run(100)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    print(f"20,000 neurons, {len(links):,} links: {megabytes:.0f} MB at the peak (target under 500)")


if __name__ == "__main__":
    # First, and in a process of its own, so that the peak is that of this network alone.
    child = multiprocessing.get_context("spawn").Process(target=peak_memory)
    child.start()
    child.join()
    compare("20 Hebbian neurons in closed loop", fully_linked(20, in_world=True), steps=3000, target=20)
    for threads, target in ((1, 8), (2, 12)):
        simgui.set_threads(threads)
        compare(f"1,000 Hebbian neurons, threads={threads}", fully_linked(1000, False), steps=150, target=target)
        memory_floor(threads)
