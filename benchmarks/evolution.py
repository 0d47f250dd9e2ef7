"""Evolution on one core: the double pole with and without velocities, growing XOR, and cart-pole steps.

python benchmarks/evolution.py [pole] [blind] [xor] [steps] [examples] [--peer PYTHON]

PYTHON is an interpreter with neat-python and Gymnasium, in which evolution_peers.py does the same work.
"""

import argparse
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np

import simgui
from simgui import environments, rules

BALANCED = 100_000
XOR = [(0, 0), (0, 1), (1, 0), (1, 1)]


def cart(seed, pole, hidden=0, loops=False):
    """All weights are 0 at first."""
    sim = simgui.Simulation(seed=seed)
    sim.environment = pole
    sensors, motors = pole.sensors(sim.model), pole.motors(sim.model)
    layer = [sim.add_neuron(name, rules.Linear(), sensor=sensor) for name, sensor in sensors.items()]
    outputs = [sim.add_neuron(name, rules.Tanh(), motor=motor, stage=1) for name, motor in motors.items()]
    if hidden:
        inner = sim.add_neurons(hidden, rules.Tanh())
        sim.connect(layer, inner, 0.0)
        if loops:
            sim.connect(inner, inner, 0.0, self_links=True)
        layer = [*inner, *(layer if loops else ())]
    sim.connect(layer, outputs, 0.0)
    return sim


def xor(seed):
    sim = simgui.Simulation(seed=seed)
    sim.add_stimulus("inputs", rules.Table(values=XOR, hold=sim.dt))
    sim.add_stimulus("wanted", rules.Table(values=[(a ^ b,) for a, b in XOR], hold=sim.dt))
    sim.add_neuron("output", rules.Sigmoid(slope=5))
    return sim


def searches(title, seeds, build, fitness, **settings):
    """The time is that of the whole call, once the kernels are compiled."""
    simgui.evolve(build(0), fitness, **settings | {"evaluations": 20}, workers=1)
    rows = []
    for seed in range(seeds):
        sim, began = build(seed), time.process_time()
        result = simgui.evolve(sim, fitness, **settings, workers=1)
        rows.append((result.solved, result.evaluations, time.process_time() - began))
    solved, evaluations, seconds = zip(*rows, strict=True)
    medians = f"{statistics.median(evaluations):,.0f} evaluations and {statistics.median(seconds):.3f} s"
    print(f"{title}: solved {sum(solved)} of {seeds}, in a median of {medians}", flush=True)


def pole():
    """As in neat-python's setting, the network has no biases."""
    world = environments.Pole(poles=2, most_moves=BALANCED)
    settings = {"vary": "links", "goal": BALANCED, "evaluations": 30_000}
    searches("Double pole", 9, lambda seed: cart(seed, world), "reward", **settings)


def blind():
    world = environments.Pole(poles=2, velocities=False, most_moves=BALANCED)
    settings = {"vary": "links", "goal": BALANCED, "evaluations": 60_000}
    searches("Without velocities", 10, lambda seed: cart(seed, world, 3, loops=True), "reward", **settings)


def growing():
    """The goal is that of neat-python's example: squared errors that add up to 0.1."""
    settings = {"grow": True, "steps": 4, "starts": 1, "goal": (0.1 / 4) ** 0.5, "evaluations": 45_000}
    searches("Growing XOR", 30, xor, "gap:output, wanted", **settings)


def steps():
    """A run that fails lasts one step more than it earns."""
    world = environments.Pole(most_moves=500)
    simgui.evolve(cart(0, world, 8), "reward", evaluations=20)
    sim, began = cart(1, world, 8), time.process_time()
    earned = simgui.evolve(sim, "reward", evaluations=5000, workers=1).fitnesses
    print(f"Cart-pole, 4-8-1: {np.minimum(earned + 1, 500).sum() / (time.process_time() - began):,.0f} steps/s")


JOBS = {"pole": pole, "blind": blind, "xor": growing, "steps": steps}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("jobs", nargs="*", help=", ".join(JOBS))
    parser.add_argument("--peer", metavar="PYTHON")
    options = parser.parse_args()
    for job in options.jobs or JOBS:
        JOBS[job]()
        if options.peer:
            subprocess.run([options.peer, Path(__file__).with_name("evolution_peers.py"), job], check=True)
