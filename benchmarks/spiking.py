"""The CUBA network beside Brian2's C++ standalone mode, with every spike recorded.

    OPENBLAS_NUM_THREADS=1 xvfb-run -a python benchmarks/spiking.py --brian PYTHON [PART ...]

PYTHON is an interpreter that has Brian2. We run on the wiring and starting voltages that Brian2 drew, and the
spikes are compared one by one. Run it on an idle machine.
"""

import argparse
import multiprocessing
import os
import resource
import runpy
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import simgui

HERE = Path(__file__).resolve().parent
CUBA = runpy.run_path(str(HERE.parent / "scripts" / "examples" / "cuba.py"))
ROUNDS, WINDOW_SECONDS = 5, 5


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def first_result(command, **environment):
    """The seconds from starting a command to its first line of output."""
    start = time.perf_counter()
    environment = os.environ | {"PYTHONUNBUFFERED": "1"} | environment
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        process.stdout.readline()
        seconds = time.perf_counter() - start
        process.communicate()
    if process.returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return seconds


def brian2(options, size, stdp=False, rounds=ROUNDS, threads=0):
    """Its time to the first result, and what it wrote. Only the first call for each network compiles."""
    name = options.folder / f"cuba-{size}{'-stdp' * stdp}-{threads}"
    script = [options.brian, HERE / "brian2_cuba.py", f"{name}.npz", f"--build={name}", f"--threads={threads}"]
    seconds = first_result([*script, f"--size={size}", f"--rounds={rounds}", *["--stdp"] * stdp])
    with np.load(f"{name}.npz") as result:
        return seconds, dict(result)


def timed(sim, rounds=ROUNDS, threads=1):
    """The best time for the first simulated second, and its spikes."""
    simgui.set_threads(threads)
    spikes, times = sim.record(sim.neurons, "spikes"), []
    sim.step()
    for _ in range(rounds):
        sim.reset()
        sim.projections[sim.projections.learning.astype(bool)].restore()
        sim.run(0)  # lowers the model, as Brian2's clock also leaves out its set-up
        start = time.perf_counter()
        sim.run(seconds=1)
        times.append(time.perf_counter() - start)
    return min(times), spikes


def start_up(options):
    command = [sys.executable, "-m", "simgui", "run", "cuba", "--seconds=1"]
    for state in ("cold", "warm"):
        ours = first_result(command, NUMBA_CACHE_DIR=str(options.folder / "kernels"))
        theirs, _ = brian2(options, 4000, rounds=1)
        row(f"Command start to first result, {state}", f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}", "2")


def speed(options):
    for size, stdp in ((4000, False), (20_000, False), (4000, True)):
        _, peer = brian2(options, size, stdp)
        sim = CUBA["network"](size, stdp)
        CUBA["rewire"](sim, peer["sources"], peer["targets"], peer["voltages"])
        (ours, spikes), theirs = timed(sim), peer["loops"].min()
        events = spikes.steps * size + spikes.neurons, peer["steps"].astype(np.int64) * size + peer["neurons"]
        agreement = f"{len(events[1]):,} spikes, {len(np.setxor1d(*events)):,} differ"
        title = f"CUBA, {size:,} neurons{' with STDP' * stdp} ({agreement})"
        row(title, f"{ours * 1000:.0f} ms", f"{theirs * 1000:.0f} ms", f"{theirs / ours:.1f}", "3")
        parallel = brian2(options, size, stdp, threads=2)[1]["loops"].min()
        spikes.stop()
        (ours, _), best = timed(sim, threads=None), min(theirs, parallel)
        title = f"The same, with our default threads and Brian2's better number (two take it {parallel * 1000:.0f} ms)"
        row(title, f"{ours * 1000:.0f} ms", f"{best * 1000:.0f} ms", f"{best / ours:.1f}", "" if stdp else "5")


def _large(size):
    start = time.perf_counter()
    sim = CUBA["network"](size)
    built = time.perf_counter() - start
    seconds, _ = timed(sim, rounds=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return sim.link_count, built, seconds, peak


def large(options, size=200_000):
    # In a process of its own, so that the peak is that of this network alone.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        links, built, seconds, peak = pool.submit(_large, size).result()
    cost = seconds / size / (timed(CUBA["network"]())[0] / 4000)
    title = f"{size:,} neurons, {links / 1e6:.0f} million synapses"
    row(f"{title}: peak memory", f"{peak / 1e6:.0f} MB", "", "", "under 1,000 MB")
    row(
        f"{title}: built in {built:.1f} s, run in {seconds:.1f} s",
        f"{cost:.2f} of the cost per neuron at 4,000",
        "",
        "",
        "2 at most",
    )


def window(options):
    from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer
    from PySide6.QtGui import QAction
    from PySide6.QtWidgets import QApplication

    from simgui.gui.plots.figure import Figure

    def spin(seconds):
        QTimer.singleShot(round(seconds * 1000), (loop := QEventLoop()).quit)
        loop.exec()

    class Frames(QObject):
        count = 0

        def eventFilter(self, watched, event):
            self.count += event.type() == QEvent.Type.Paint
            return False

    headless = 1 / timed(CUBA["network"]())[0]
    app, sim, frames = QApplication([]), simgui.load("cuba"), Frames()
    sim.speed = float("inf")
    shown = simgui.show(sim)
    shown.findChild(QAction, "play").trigger()
    spin(3)
    raster = shown.findChild(Figure)
    raster.viewport().installEventFilter(frames)
    start, simulated = time.perf_counter(), sim.time
    spin(WINDOW_SECONDS)
    seconds, simulated = time.perf_counter() - start, sim.time - simulated
    row("`cuba` in the window: live raster", f"{frames.count / seconds:.0f} frames/s", "", "", "30")
    row("`cuba` in the window: speed", f"{simulated / seconds / headless:.2f} of headless", "", "", "0.33")
    shown.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)


PARTS = {"start-up": start_up, "speed": speed, "large": large, "window": window}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--brian", metavar="PYTHON", help="needed for start-up and speed")
    parser.add_argument("--folder", type=Path, help="keep the builds here; a cold start needs it empty")
    options = parser.parse_args()
    parts = options.parts or list(PARTS)
    if set(parts) - PARTS.keys() or (not options.brian and {"start-up", "speed"} & set(parts)):
        parser.error(f"choose from {', '.join(PARTS)}; the first two need --brian")
    with tempfile.TemporaryDirectory() as scratch:
        options.folder = (options.folder or Path(scratch)).resolve()
        row("Work", "simgui", "Brian2", "Times as fast", "Target")
        row(*["---"] * 5)
        for part in parts:
            PARTS[part](options)
