"""Two published networks at full size, on one thread: python benchmarks/circuits.py [brunel] [polychronisation]"""

import gc
import resource
import runpy
import sys
import time
from pathlib import Path

import numba
import numpy as np

import simgui

CIRCUITS = runpy.run_path(str(Path(__file__).resolve().parents[1] / "scripts" / "examples" / "circuits.py"))


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def rates(sim, seconds, *groups):
    """Each group's mean firing rate over the next stretch, and the processor time for each simulated second."""
    recordings, start = [sim.record(group, "spikes") for group in groups], time.process_time()
    sim.run(seconds=seconds)
    return [spikes.counts.mean() / seconds for spikes in recordings], (time.process_time() - start) / seconds


def brunel():
    for g, drive, published, brian in ((5, 2, 37.7, 37.1), (6, 4, 60.7, 60.3), (4.5, 0.9, 5.5, 5.1)):
        start = time.process_time()
        sim = CIRCUITS["brunel_network"](g, drive)
        built = time.process_time() - start
        sim.run(seconds=0.2)
        (rate,), cost = rates(sim, 2, "cells")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        costs = f"{cost:.2f} s for each second; built in {built:.1f} s; peak {peak:.0f} MB"
        row(f"Brunel, g = {g}, drive {drive}", f"{rate:.1f} Hz", f"paper {published}, Brian2 {brian}", costs)
        del sim
        gc.collect()


@numba.njit
def by_the_paper(targets, seconds):
    """Izhikevich's algorithm as plain loops, with weights that change once a second. Returns the last 100 s."""
    weights, change, arrived = np.full((800, 100), 6.0), np.zeros((800, 100)), np.full((800, 100), -1e4)
    v, u, fired_at, counts = np.full(1000, -65.0), np.full(1000, -13.0), np.full(1000, -1e4), np.zeros(1000)
    into = [np.argwhere(targets[:800] == cell) for cell in range(1000)]
    recent = [np.zeros(0, np.int64) for _ in range(20)]
    for now in range(1000 * seconds):
        current, recent[now % 20] = np.zeros(1000), np.flatnonzero(v >= 30)
        current[np.random.randint(1000)] = 20
        for cell in recent[now % 20]:
            v[cell], u[cell], fired_at[cell] = -65, u[cell] + (8 if cell < 800 else 2), now
            counts[cell] += now >= 1000 * (seconds - 100)
            for i, j in into[cell]:
                change[i, j] += 0.1 * 0.95 ** (now - arrived[i, j])
            if cell >= 800:
                current[targets[cell]] -= 5
        for age in range(20):
            for i in recent[(now - age) % 20]:
                for j in range(5 * age, 5 * age + 5 * (i < 800)):
                    current[targets[i, j]] += weights[i, j]
                    change[i, j] -= 0.12 * 0.95 ** (now - fired_at[targets[i, j]])
                    arrived[i, j] = now
        for i in range(1000):
            for _ in range(2):
                v[i] += 0.5 * ((0.04 * v[i] + 5) * v[i] + 140 - u[i] + current[i])
            u[i] += (0.02 if i < 800 else 0.1) * (0.2 * v[i] - u[i])
        if now % 1000 == 999:
            weights, change = np.clip(weights + 0.01 + change, 0, 10), 0.9 * change
    return counts[:800].mean() / 100, counts[800:].mean() / 100, weights


def polychronisation():
    sim, start = CIRCUITS["polychronous_network"](), time.process_time()
    sim.run(seconds=500)
    ours = (
        *rates(sim, 100, "excitatory", "inhibitory")[0],
        np.concatenate([each.weight for each in sim.projections[:2]]),
    )
    cost, random = time.process_time() - start, np.random.default_rng(1)
    targets = [random.choice(np.setdiff1d(np.arange(1000 if i < 800 else 800), i), 100, False) for i in range(1000)]
    results = ours, by_the_paper(np.array(targets), 600)
    texts = (f"{slow:.1f} and {fast:.1f} Hz; {np.mean(weights > 9):.0%} above 9" for slow, fast, weights in results)
    row("Polychronisation, 600 s", *texts, f"{cost:.0f} s in all")


if __name__ == "__main__":
    simgui.set_threads(1)
    for name in sys.argv[1:] or ("brunel", "polychronisation"):
        {"brunel": brunel, "polychronisation": polychronisation}[name]()
