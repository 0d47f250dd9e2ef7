"""What keeping the past costs, and how long a jump takes: python benchmarks/rewind.py"""

import gc
import os
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

import simgui
from simgui.formats import examples


def hebbian():
    sim = simgui.Simulation()
    neurons = sim.add_neurons(1000)
    neurons.randomise()
    sim.connect(neurons, neurons, 0.001, simgui.rules.Hebbian(rate=1e-6))
    return sim


def seconds_for(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def steps_for(sim, seconds):
    sim.run(10)
    steps = 100
    while (taken := seconds_for(lambda steps=steps: sim.run(steps))) < 0.03:
        steps *= 4
    return max(1, int(steps * seconds / taken))


def cost(build):
    """The share by which a run of a second is longer with a past than without: the best of three each."""
    steps, best = steps_for(build(), 1.0), {}
    for budget in (0, None) * 3:
        sim = build()
        sim.timeline.budget = sim.timeline.budget if budget is None else budget
        sim.run(10)
        best[budget] = min(best.get(budget, np.inf), seconds_for(lambda sim=sim: sim.run(steps)))
    return best[None] / best[0] - 1


def longest_jump(name):
    sim = simgui.load(name)
    sim.run(steps_for(sim, 0.3))
    gc.collect()  # of the examples before it
    targets = np.random.default_rng(0).integers(sim.timeline.start, sim.timeline.end, 12).tolist()
    return max(seconds_for(lambda step=step: sim.rewind(step)) for step in targets)


def main():
    print("| Work | Result |\n|---|---|")
    builds = {name: lambda name=name: simgui.load(name) for name in ("first-steps", "cuba", "multiplication")}
    for name, build in (builds | {"1,000 Hebbian neurons": hebbian}).items():
        print(f"| Extra time for keeping the past: {name} | {cost(build):.1%} |", flush=True)
    jumps = {name: longest_jump(name) for name in examples.networks()}
    worst = max(jumps, key=jumps.get)
    print(f"| Longest of 12 jumps, median example | {np.median(list(jumps.values())) * 1000:.0f} ms |")
    print(f"| The same, worst example ({worst}) | {jumps[worst] * 1000:.0f} ms |")


if __name__ == "__main__":
    main()
