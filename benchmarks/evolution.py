"""Evolution on one core: the double pole with and without velocities, growing XOR, and cart-pole steps.

python benchmarks/evolution.py [pole] [blind] [xor] [steps] [examples] [--peer PYTHON]

PYTHON is an interpreter with neat-python and Gymnasium, in which evolution_peers.py does the same work.
"examples" checks the notes of the three examples on ten seeds. It takes two minutes, and runs only if named.
"""

import argparse
import statistics
import subprocess
import time
from collections import Counter
from pathlib import Path

import numpy as np
from evolution_claims import CLAIMS

import simgui
from simgui import environments, rules

BALANCED = 100_000
XOR = [(0, 0), (0, 1), (1, 0), (1, 1)]


def cart(seed, pole, **controller):
    sim = simgui.Simulation(seed=seed)
    sim.environment = pole
    sim.insert("controller", **controller)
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
    world, settings = environments.Pole(poles=2, most_moves=BALANCED), {"goal": BALANCED, "evaluations": 30_000}
    searches("Double pole", 9, lambda seed: cart(seed, world, hidden=0), "reward", **settings)


def blind():
    world = environments.Pole(poles=2, velocities=False, most_moves=BALANCED)
    settings = {"goal": BALANCED, "evaluations": 40_000}
    searches("No velocities, grown", 10, lambda seed: cart(seed, world, hidden=0), "reward", grow=True, **settings)
    recurrent = {"hidden": 4, "recurrent": True}
    searches("No velocities, CMA-ES", 10, lambda seed: cart(seed, world, **recurrent), "reward", **settings)


def growing():
    """The goal is that of neat-python's example: squared errors that add up to 0.1."""
    settings = {"grow": True, "steps": 4, "starts": 1, "goal": (0.1 / 4) ** 0.5, "evaluations": 45_000}
    searches("Growing XOR", 30, xor, "gap:output, wanted", **settings)


def steps():
    """A run that fails lasts one step more than it earns."""
    world = environments.Pole(most_moves=500)
    simgui.evolve(cart(0, world, hidden=8), "reward", evaluations=20)
    sim, began = cart(1, world, hidden=8), time.process_time()
    earned = simgui.evolve(sim, "reward", evaluations=5000, workers=1).fitnesses
    print(f"Cart-pole, 4-8-1: {np.minimum(earned + 1, 500).sum() / (time.process_time() - began):,.0f} steps/s")


def examples():
    for name, claims in CLAIMS.items():
        held = Counter()
        for seed in range(1, 11):
            (sim := simgui.load(name)).seed = seed
            held.update({claim: int(holds) for claim, holds in claims(sim).items()})
        print(f"{name}, of 10 seeds:", "; ".join(f"{claim}: {count}" for claim, count in held.items()), flush=True)


JOBS = {"pole": pole, "blind": blind, "xor": growing, "steps": steps, "examples": examples}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("jobs", nargs="*", help=", ".join(JOBS))
    parser.add_argument("--peer", metavar="PYTHON")
    options = parser.parse_args()
    for job in options.jobs or list(JOBS)[:-1]:
        JOBS[job]()
        if options.peer and job in ("pole", "xor", "steps"):
            subprocess.run([options.peer, Path(__file__).with_name("evolution_peers.py"), job], check=True)
