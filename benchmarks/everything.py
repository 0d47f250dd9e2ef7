"""Times every feature from Python, in the window and on the command line, at a usual size and at ten times that.

xvfb-run -a -s "-screen 0 1366x768x24" python benchmarks/everything.py [FEATURE ...] [--ways python window command]

A FEATURE is the name of a row, or of a group of rows: basics, running or teaching.

Each cell holds milliseconds for the small and the large input, and the growth. "Held" is the longest time for which
the window did not answer. Each feature gets a fresh window process, so the small input pays for whatever loads on
first use. Python is timed after a trial run, and a command includes starting the interpreter.
"""

import argparse
import functools
import gc
import itertools
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode

import features
import features_running
import features_teaching
from features import FEATURES

import simgui

GROUPS = {
    group: [name for name, feature in FEATURES.items() if feature.__module__ == module.__name__]
    for group, module in {"basics": features, "running": features_running, "teaching": features_teaching}.items()
}
SCALES = 1, 10
WAYS = "python", "window", "command"
PATIENCE = 120
_AFTERMATH = 0.25


def process_seconds(arguments, cpu):
    clock = (lambda: sum(os.times()[2:4])) if cpu else time.perf_counter
    start = clock()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True, timeout=PATIENCE)
    return clock() - start


def from_python(make, cpu):
    if hasattr(make.func, "script"):
        return [process_seconds(make(scale).script(), cpu) for scale in (1, *SCALES)][1:]
    if not make.func.python:
        return None
    clock, times = time.process_time if cpu else time.perf_counter, []
    for scale in (1, *SCALES):
        feature, start = make(scale), clock()
        feature.python()
        times.append(clock() - start)
    return times[1:]


def from_command_line(make, cpu):
    return make.func.command and [process_seconds(["-m", "simgui", *make(scale).command()], cpu) for scale in SCALES]


def in_window(make, cpu):
    """The times in all, and the longest holds."""
    if hasattr(make.func, "launch"):
        return [process_seconds(make(scale).launch(), cpu) for scale in SCALES], None
    if not make.func.window:
        return None, None
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return zip(*fresh.submit(watch_windows, make, cpu).result(), strict=True)


def watch_windows(make, cpu):
    from PySide6.QtWidgets import QApplication

    from simgui.gui.shell.jobs import Job

    import_module("simgui.gui.app")
    gc.freeze()  # as the `simgui` command does
    app = QApplication([])
    results = [watch_window(make(scale), cpu) for scale in SCALES]
    Job.wait_for_all()
    app.shutdown()
    return results


def watch_window(feature, cpu):
    """Holds count until a little after the work is done, since panels catch up later."""
    from PySide6.QtCore import QTimer
    from window import spin, spin_until

    window = simgui.show(feature.sim)
    spin_until(window.player.ready)
    spin(_AFTERMATH)
    feature.prepare_window(window)
    spin(_AFTERMATH)
    whole, own = (time.process_time, time.thread_time) if cpu else (time.perf_counter, time.perf_counter)
    beats, heart, deadline = [own()], QTimer(interval=2), time.monotonic() + PATIENCE
    heart.timeout.connect(lambda: beats.append(own()))
    heart.start()
    start = whole()
    feature.window(window)
    spin_until(lambda: feature.done(window) or time.monotonic() > deadline)
    window.repaint()
    total = whole() - start
    assert feature.done(window), "it never finished"
    spin(_AFTERMATH)
    heart.stop()
    window.close()
    return total, max(after - before for before, after in itertools.pairwise(beats))


def cell(times, growth=True):
    if not times:
        return ""
    small, large = (f"{each * 1000:,.{int(each < 0.01)}f}" for each in times)
    return f"{small} → {large}" + f" (×{times[1] / times[0]:.1f})" * growth


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=", ".join([*GROUPS, *FEATURES]))
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--seed", type=int, default=1, help="another gives other inputs")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a machine that is busy")
    options = parser.parse_args()
    names = [name for word in options.features or GROUPS for name in GROUPS.get(word, [word])]
    if unknown := set(names) - set(FEATURES):
        parser.error(f"no such feature: {', '.join(unknown)}")
    print("| Feature | Small input | Job | Python | Window | Held | Command line |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for home in ("CONFIG", "DATA", "STATE"):  # leave the user's settings and recovery files alone
            os.environ[f"XDG_{home}_HOME"] = folder
        for name in names:
            make, cpu = functools.partial(FEATURES[name], seed=options.seed, folder=folder), options.cpu
            python = from_python(make, cpu) if "python" in options.ways else None
            window, held = in_window(make, cpu) if "window" in options.ways else (None, None)
            command = from_command_line(make, cpu) if "command" in options.ways else None
            cells = cell(python), cell(window), cell(held, growth=False), cell(command)
            print(f"| {name} | {make.func.size} | ×{make.func.job} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
