"""Two threads against one, on the same network: OPENBLAS_NUM_THREADS=1 python benchmarks/threads.py"""

import itertools
import runpy
import time
from pathlib import Path

import simgui
from simgui import rules

CUBA = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "examples" / "cuba.py"))
ENGINE = runpy.run_path(str(Path(__file__).with_name("engine.py")))
TYPED = runpy.run_path(str(Path(__file__).with_name("equations.py")))
ROUNDS, SECONDS = 7, 0.1


def izhikevich():
    sim = simgui.Simulation()
    cells = sim.add_population("cells", 4000, rules.Izhikevich(bias=4, noise=1))
    sim.connect(cells, cells, rules.Normal(0, 0.5), probability=0.02)
    return sim


def ensembles():
    sim = simgui.Simulation()
    chain = [sim.add_stimulus("level", "sin(t)"), *(sim.add_ensemble(None, 500) for _ in range(40))]
    for source, target in itertools.pairwise(chain):
        sim.connect(source, target)
    return sim


NETWORKS = {
    "4,000 typed Hodgkin-Huxley neurons": lambda: TYPED["built"]("hh"),
    "CUBA, 4,000 neurons": lambda: CUBA["network"](4000),
    "CUBA, 20,000 neurons": lambda: CUBA["network"](20_000),
    "CUBA, 100,000 neurons": lambda: CUBA["network"](100_000),
    "4,000 Izhikevich neurons": izhikevich,
    "40 ensembles of 500 neurons": ensembles,
    "1,000 Hebbian neurons": lambda: ENGINE["fully_linked"](1000, False),
}


def step_time(sim, threads, steps):
    simgui.set_threads(threads)
    sim.run(20)
    began = time.perf_counter()
    sim.run(steps)
    return (time.perf_counter() - began) / steps


def main():
    print("| Work | One thread | Two | Times as fast |\n|---|---|---|---|")
    for title, build in NETWORKS.items():
        sim = build()
        sim.gauge.on = False
        for plot in list(sim.plots):
            plot.remove()
        steps = round(SECONDS / step_time(sim, 1, 300))
        times = [[step_time(sim, threads, steps) for threads in (1, 2)] for _ in range(ROUNDS)]
        one, two = map(min, zip(*times, strict=True))
        print(f"| {title} | {one * 1e6:.3g} µs a step | {two * 1e6:.3g} µs | {one / two:.2f} |", flush=True)


if __name__ == "__main__":
    main()
