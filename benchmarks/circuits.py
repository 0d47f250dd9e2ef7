"""Two published networks at full size, on one thread: python benchmarks/circuits.py [brunel] [polychronisation]"""

import gc
import resource
import runpy
import sys
import time
from pathlib import Path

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


def polychronisation():
    sim, start = CIRCUITS["polychronous_network"](), time.process_time()
    sim.run(seconds=580)
    (excitatory, inhibitory), _ = rates(sim, 20, "excitatory", "inhibitory")
    strong = np.concatenate([each.weight for each in sim.projections[:2]]) > 9
    result = f"{excitatory:.1f} and {inhibitory:.1f} Hz; {strong.mean():.0%} of weights above 9"
    row("Polychronisation, 600 s", result, "3.3 and 36 Hz; 34%", f"{time.process_time() - start:.0f} s in all")


if __name__ == "__main__":
    simgui.set_threads(1)
    for name in sys.argv[1:] or ("brunel", "polychronisation"):
        {"brunel": brunel, "polychronisation": polychronisation}[name]()
