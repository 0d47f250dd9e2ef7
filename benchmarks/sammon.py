"""Sammon's mapping beside R's MASS::sammon. Needs Rscript with MASS, and scikit-learn for its data.

Both sides are timed inside their own process, from points to dots, with code loaded and compiled. MASS spends much
of its time on its classical-scaling start, so it is also timed when handed our PCA start for nothing.

Run it on an idle machine with `OPENBLAS_NUM_THREADS=1 python benchmarks/sammon.py`, so that both use one core.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits, load_iris, make_blobs, make_swiss_roll

import simgui
from simgui.gauge import Projector, compile_kernels
from simgui.gauge.dots import Gauge, Layout
from simgui.gauge.geometry import principal_components

TARGET = 10
R_SCRIPT = """
library(MASS)
points <- as.matrix(read.table("points")); start <- as.matrix(read.table("start"))
whole <- system.time(fit <- sammon(dist(points), trace = FALSE))[["elapsed"]]
helped <- system.time(sammon(dist(points), start, trace = FALSE))[["elapsed"]]
cat(fit$stress, whole, helped)
"""
CASES = {
    "iris": lambda: np.unique(load_iris().data, axis=0),
    "clusters": lambda: make_blobs(1000, 20, centers=8, random_state=0)[0],
    "digits": lambda: load_digits().data,
    "roll": lambda: make_swiss_roll(3000, random_state=0)[0],
}


def mass(points):
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "points"), points)
        np.savetxt(Path(folder, "start"), principal_components(points))
        done = subprocess.run(["Rscript", "-e", R_SCRIPT], cwd=folder, capture_output=True, text=True, check=True)
    return map(float, done.stdout.split())


def timed(function, *args):
    start = time.perf_counter()
    return function(*args), time.perf_counter() - start


def stress(points, places):
    """Computed apart from the code being measured."""
    wanted = pdist(points)
    return np.sum((wanted - pdist(places)) ** 2 / wanted) / wanted.sum()


def main(names):
    compile_kernels()
    print(f"Target: {TARGET} times sooner on 1,000 to 3,000 states, ending no higher.\n")
    print("| Data | States | MASS stress | in | Ours reaches it in | Sooner | With a free start | Ours ends at | in |")
    print("|---" * 9 + "|")
    for name in names:
        points = CASES[name]()
        goal, whole, helped = mass(points)
        level, soon = timed(Projector().finish, points, Layout(), Gauge(min_error=goal))
        final, late = timed(simgui.sammon, points)
        reached = stress(points, level.coordinates) <= goal * (1 + 1e-5)
        ratios = f"{whole / soon:.0f}× | {helped / soon:.0f}×" if reached else "never | never"
        print(
            f"| {name} | {len(points):,} | {goal:.5f} | {whole:.2f} s | {soon:.3f} s | {ratios} "
            f"| {stress(points, final.coordinates):.5f} | {late:.2f} s |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:] or CASES)
