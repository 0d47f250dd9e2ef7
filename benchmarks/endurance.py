"""Long random use, to show that nothing crashes, nothing is lost and memory stays flat.

    python benchmarks/endurance.py monkey [--moves 100000]    random edits, undos, steps, rewinds and saves
    python benchmarks/endurance.py readers [--files 5000]     damaged files of every format
    python benchmarks/endurance.py window [--minutes 20]      top speed, with the gauge and plots open

The first two are the tests' own monkeys, let run for longer. Memory is measured on Linux only.

The monkey stops early after `--minutes`. Its `--engine` is interpreted and compiled by turns, unless you choose one.
With `threads`, it builds larger networks, runs them on two threads, and compares each run with one thread's.
"""

import argparse
import math
import re
import sys
import tempfile
import time
import warnings
from importlib import import_module
from pathlib import Path

import numpy as np

import simgui
from simgui import rules
from simgui.formats import examples, native
from simgui.model.environment import DEFAULT_KIND, Environment
from simgui.plots.entries import PlotKind

sys.path.insert(0, str(Path(__file__).parents[1]))

REPORTS = 10
MOVES_PER_SEED = 250


def megabytes():
    status = Path("/proc/self/status")
    return int(status.read_text().split("VmRSS:")[1].split()[0]) / 1000 if status.exists() else float("nan")


def heading(*names):
    print("| " + " | ".join(names) + " |\n" + "|---" * len(names) + "|", flush=True)


def row(*numbers):
    print("| " + " | ".join(f"{number:,.0f}" for number in numbers) + " |", flush=True)


def kinds_in(text):
    return set(re.findall(r'kind = "([^"]+)"', text))


def tell_unreached(reached):
    """Files do not name the default environment and role."""
    families = rules.NeuronRule, rules.LearningRule, rules.SynapseModel, rules.Role, Environment, PlotKind
    unreached = {kind for family in families for kind in family.kinds} - reached - {DEFAULT_KIND, "population"}
    print(f"\nKinds that were never reached: {', '.join(sorted(unreached)) or 'none'}.")


def add_plug_in():
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "plugins" / "package"))
    for module in ("demo_neuron", "demo_corridor"):
        import_module(module)


def monkey(options):
    from tests.simulation.monkey import Monkey, ThreadedMonkey, text

    add_plug_in()
    make = ThreadedMonkey if options.engine == "threads" else Monkey
    how = {"interpreted": options.engine == "interpreted"} if options.engine in ("interpreted", "compiled") else {}
    heading("Moves", "Refused", "Steps", "Steps on two threads", "Memory (MB)")
    seeds, totals, reached = max(1, options.moves // MOVES_PER_SEED), np.zeros(4), set()
    deadline = time.monotonic() + 60 * (options.minutes or math.inf)
    with tempfile.TemporaryDirectory() as folder:
        for done in range(1, seeds + 1):
            player = make(options.seed + done, Path(folder), **how)
            for _ in range(MOVES_PER_SEED):
                steps = player.steps
                player.play(1)
                reached |= kinds_in(text(player.sim)) if player.steps > steps else set()
            player.undo_all_and_redo_all()
            totals += MOVES_PER_SEED, player.refusals.total(), player.steps, getattr(player, "shared_steps", 0)
            if (late := time.monotonic() > deadline) or done % max(1, seeds // REPORTS) == 0:
                row(*totals, megabytes())
            if late:
                break
    tell_unreached(reached)


def readers(options):
    from tests.formats import made_samples, mutations

    heading("Files", "Opened", "Slowest (ms)", "Memory (MB)")
    opened, slowest = 0, 0.0
    with tempfile.TemporaryDirectory() as folder:
        made = (made_samples.made(name, Path(folder)) for name in made_samples.MAKERS)
        samples = [*mutations.samples(), *made, *examples.networks().values()]
        for done in range(1, options.files + 1):
            began = time.process_time()
            opened += mutations.try_one(samples[done % len(samples)], options.seed + done, Path(folder))
            slowest = max(slowest, time.process_time() - began)
            if done % max(1, options.files // REPORTS) == 0:
                row(done, opened, slowest * 1000, megabytes())


def busy_simulation():
    """A creature that never settles, with learning, spikes, an ensemble, and a plot of each."""
    sim = simgui.load("braitenberg")
    wander = sim.add_neuron("wander", rules.Linear(noise=0.5), motor=simgui.Motor(direction="left"))
    link = sim.connect(sim.neurons[0], wander, 0.1, rules.Oja())
    cells = sim.add_population("cells", 100, rules.LIF(bias=1.2))
    sim.connect(cells, cells, 0.02, rules.STDP(), probability=0.1, synapse=0.005, delay=0.002)
    code = sim.add_ensemble("code", 100)
    sim.connect(sim.add_stimulus("wave", "sin(2*pi*t)"), code)
    sim.gauge.on, sim.speed = True, float("inf")
    sim.gauge.neurons = sim.neurons[~sim.neurons.cells]
    for kind, thing in (("raster", cells), ("decoded", code), ("time-series", link), ("xy", sim.world.creature)):
        sim.plots.add(kind, thing)
    return sim


def window(options):
    from PySide6.QtCore import QEvent, QEventLoop, QTimer
    from PySide6.QtWidgets import QApplication

    from simgui.gui.shell.jobs import Job

    app = QApplication(["endurance"])
    shown = simgui.show(sim := busy_simulation())
    failures, minutes = [], options.minutes or 20
    sys.excepthook = lambda _kind, error, _trace: failures.append(error)
    shown.player.play()
    heading("Minutes", "Steps", "Dots", "Kept for rewind (MB)", "Memory (MB)")
    for report in range(1, REPORTS + 1):
        loop = QEventLoop()
        QTimer.singleShot(round(minutes * 60_000 / REPORTS), loop.quit)
        loop.exec()
        if failures:
            raise failures[0]
        assert shown.player.running, "the run has stopped"
        row(minutes * report / REPORTS, sim.steps, sim.gauge.datapoints, sim.timeline.nbytes / 1e6, megabytes())
    shown.close()
    Job.wait_for_all()
    shown.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    loaded = simgui.Simulation(model=native.parse(native.network_text(sim.model)).model)
    for each in (sim, loaded):
        each.run(1000)
    assert native.network_text(loaded.model) == native.network_text(sim.model), "the saved run differs"
    print("\nSaved and opened again, it carries on exactly.")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (monkey, readers, window)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    for name, default in (("moves", 100_000), ("files", 5000), ("minutes", 0.0), ("seed", 0)):
        parser.add_argument(f"--{name}", type=type(default), default=default)
    parser.add_argument("--engine", choices=("both", "interpreted", "compiled", "threads"), default="both")
    warnings.simplefilter("ignore", simgui.Caution)
    arguments = parser.parse_args()
    parts[arguments.part](arguments)
