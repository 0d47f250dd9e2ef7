"""What a short run costs beyond its steps: python benchmarks/rollouts.py"""

import timeit
import warnings

import simgui
from simgui.experiments.plans import Sweep
from simgui.experiments.rollouts import RolloutRunner
from simgui.rules.kernel_tools import STEP

STEPS, RUNS = 500, 2000


def best(work, number=200):
    work()
    return min(timeit.repeat(work, number=number, repeat=7)) / number


def main():
    settings = Sweep(duration=STEPS, measures=["eaten"])
    runner = RolloutRunner(simgui.load("sweep-a-forager").model, settings)
    rollout, seeds = runner.prepared({}, 0), iter(range(10**9))
    program = runner.sim.engine.program(())

    def steps_alone():
        rollout.restore()
        began = timeit.default_timer()
        program.run(0, STEPS)
        assert program.clock[STEP] == STEPS
        return timeit.default_timer() - began

    steps = min(sum(steps_alone() for _ in range(200)) / 200 for _ in range(7))
    times = {
        "The compiled steps alone": steps,
        "A rollout with another seed": best(lambda: runner.run({}, next(seeds))),
        "A rollout with another value": best(lambda: runner.run({"world.far": 100 + next(seeds) % 7}, 0), 30),
    }
    whole = {"steps": STEPS, "seeds": RUNS, "workers": 1, "random_start": False}
    warnings.filterwarnings("ignore", "every seed gave the same")
    times["A run of a sweep over seeds, with its worker"] = (
        best(lambda: simgui.sweep("sweep-a-forager", {}, "eaten", **whole), 1) / RUNS
    )
    print(f"| {STEPS} steps of the forager | Time | Times the steps |\n|---|---|---|")
    for title, seconds in times.items():
        print(f"| {title} | {seconds * 1000:.3f} ms | {seconds / steps:.2f} |")


if __name__ == "__main__":
    main()
