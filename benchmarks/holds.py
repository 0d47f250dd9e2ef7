"""The longest time for which the window does not answer, for every action and gesture on four large networks.

xvfb-run -a -s "-screen 0 1366x768x24" python benchmarks/holds.py [PATTERN ...] [--networks usual links cells boxes]

Each job begins with everything selected. A dialog that it opens is accepted as it stands, and what it edits is then
undone, which counts as a job of its own. A hold counts until the window has come to rest, since panels catch up later.
"""

import argparse
import contextlib
import fnmatch
import functools
import gc
import itertools
import os
import pickle
import sys
import tempfile
import time
import traceback
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from features import linked, spiking
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMenu
from window import spin, spin_until

import simgui
from simgui.gui.forms import FormDialog
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.waiting import Waiting

LIMIT = 0.1
_AFTERMATH, _PATIENCE = 0.15, 20


def crowded(count, seed):
    """Many small things, on the canvas and in the world."""
    sim, random = simgui.Simulation(seed=seed), np.random.default_rng(seed)
    places = np.column_stack(np.divmod(np.arange(count), 20)) * 260.0
    boxes = [sim.add_population(None, 30, at=place) for place in places]
    for number, (box, place) in enumerate(zip(boxes, places, strict=True)):
        for other in random.integers(number - 20, number, 2):
            sim.connect(box, boxes[other], 0.01)
        sim.add_text(box.name, place + 90)
        sim.world.add_object("gouda", random.uniform(0, 400, 2))
        sim.world.add_wall(start := random.uniform(0, 380, 2), start + 20)
    return sim


NETWORKS = {
    "usual": ("5,000 neurons, 50,000 links", functools.partial(linked, 5000, 10)),
    "links": ("20,000 neurons, 1,000,000 links", functools.partial(linked, 20_000, 50)),
    "cells": ("200,000 cells, 4,000,000 links", functools.partial(spiking, 200_000, 20)),
    "boxes": ("200 boxes, texts, objects and walls, 400 projections", functools.partial(crowded, 200)),
}


def press(window, *actions):
    for action in actions:
        window.registry[action].trigger()
        spin(0.02)


def on_something(window):
    """The pixel of the neuron or cell nearest to the middle of the canvas."""
    geometry = window.canvas.geometry_now()
    offsets = geometry.camera.to_view(geometry.scene.points) - geometry.view.center().toTuple()
    return (geometry.view.center() + QPointF(*offsets[np.hypot(*offsets.T).argmin()])).toPoint()


def sweep(window, start, end, button=None):
    canvas = window.canvas
    if button:
        QTest.mousePress(canvas, button, pos=start)
    for share in np.linspace(0.2, 1, 5):
        QTest.mouseMove(canvas, start + (end - start) * share)
        spin(0.02)
    if button:
        QTest.mouseRelease(canvas, button, pos=end)


def drag(window, button=Qt.MouseButton.LeftButton):
    sweep(window, start := on_something(window), start + QPoint(60, 40), button)


def across(window, button=None):
    sweep(window, QPoint(2, 2), window.canvas.rect().bottomRight(), button)


def zoom(window):
    at, keys = QPointF(on_something(window)), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    for _ in range(8):
        turn = QWheelEvent(at, at, QPoint(), QPoint(0, 240), *keys, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(window.canvas, turn)
        spin(0.03)


def type_in_inspector(window):
    """Into the first number of each form."""
    for form in [form for form in window.inspector.forms.values() if form.isVisible()]:
        for name in form.editors.keys() & {"rule.bias", "weight", "damage", "delay"}:
            form.editors[name].selectAll()
            QTest.keyClicks(form.editors[name], "0.002\r")
            spin(0.02)


def connect(window):
    """A thousand neurons to one another, and then all to one by Shift-click."""
    everything = window.session.selection
    window.session.select(some := window.sim.neurons[:1000])
    press(window, "connect", "connect")
    spin_until(lambda: window.session.selection != [some])
    window.session.select(*everything)
    QTest.mouseClick(window.canvas, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier, on_something(window))


def wired(action, chosen=lambda sim: sim.neurons):
    """With all neurons wired to the first of two creatures."""

    def job(window):
        press(window, "toggle-input", "toggle-output", "add-cat")
        window.session.select(chosen(window.sim))
        spin(0.02)
        press(window, action)

    return job


def play(window):
    press(window, "play")
    spin_until(lambda: window.sim.steps > 10)


def after(*actions):
    return lambda window: press(window, *actions)


GESTURES = {
    "drag": drag,
    "pan": lambda window: drag(window, Qt.MouseButton.MiddleButton),
    "marquee": lambda window: across(window, Qt.MouseButton.LeftButton),
    "hover": across,
    "zoom": zoom,
    "zoom, then hover and drag": lambda window: (zoom(window), across(window), drag(window)),
    "inspector edit": type_in_inspector,
    "context menu": lambda window: window.canvas.menu_wanted.emit(QPoint(300, 300)),
    "brush": lambda window: (press(window, "brush"), drag(window), press(window, "brush")),
    "connect": connect,
    "play": play,
    "play, adding a neuron": lambda window: (play(window), press(window, "add-neuron"), spin(0.2)),
    "play, toggling inputs": lambda window: (play(window), press(window, "toggle-input"), spin(0.2)),
    "step-back": after("step", "step", "step-back"),
    "paste": after("copy", "paste"),
    **{id_: wired(id_) for id_ in ("wire-to-creature", "further-sensor", "further-motor")},
    **{id_: wired(id_, lambda sim: sim.world.creature) for id_ in ("select-creature-neurons", "edit-signature")},
    "delete a creature": wired("delete", lambda sim: sim.world.creature),
    "increase weights": after("select-links", "increase"),
    "lesion links": after("select-links", "lesion"),
    "delete links": after("select-links", "delete"),
    "ungroup": after("group", "ungroup"),
    "select-all": after("select-none", "select-all"),
    "open": after("save-as", "open"),
    "open-world": after("save-world", "open-world"),
}
"""What is no action, and the actions that need something done first."""


class Bench:
    def __init__(self, sim, folder, clock):
        self.clock, self._model = clock, pickle.dumps(sim.model)
        self.window = window = simgui.show(simgui.Simulation())
        files, self._sim, self._saved = window.files, None, None
        files.may_discard = lambda: True
        files.ask_save = lambda _title, _kinds, suffix: self._save_as(Path(folder, f"saved{suffix}"))
        files.ask_open = lambda _title, kinds: self._saved if self._saved and self._saved.suffix in kinds else None

    def _save_as(self, path):
        self._saved = path
        return path

    def prepare(self):
        window = self.window
        if window.sim is not self._sim or window.sim.steps != 1:
            self._sim = simgui.Simulation(model=pickle.loads(self._model))
            self._sim.step()
            self._start = self._sim.history.position
            window.session.open(self._sim)
        window.canvas.sources, window.canvas.brushing = [], False
        press(window, "close-training-panel", "close-sweep-panel", "close-console")
        press(window, "reset-layout", "zoom-fit", "select-all")
        self._rest()

    def holds(self, name, job):
        """Of the job, and of undoing it."""
        window = self.window
        yield name, self.longest_hold(job)
        for stop in ("stop-training", "cancel-sweep", "gauge-stop"):
            window.registry[stop].trigger()
        window.player.stop()
        if window.sim is self._sim and window.sim.history.position != self._start:
            yield f"{name}, undone", self.longest_hold(self._undo)

    def longest_hold(self, job):
        beats, heart, user = [self.clock()], QTimer(interval=2), QTimer(interval=50)
        heart.timeout.connect(lambda: beats.append(self.clock()))
        user.timeout.connect(self._answer)
        heart.start()
        user.start()
        job(self.window)
        self._rest()
        heart.stop()
        user.stop()
        return max(later - earlier for earlier, later in itertools.pairwise(beats))

    def _undo(self, window):
        while window.sim.history.position != self._start and window.sim.history.undo_title:
            press(window, "undo")

    def _asking(self):
        shown = QApplication.topLevelWidgets()
        return [each for each in shown if each.isVisible() and isinstance(each, QDialog | QMenu)]

    def _answer(self):
        asking = self._asking()
        for dialog in () if any(isinstance(each, Waiting) for each in asking) else asking:
            if isinstance(dialog, FormDialog) and dialog.error.isHidden():
                QTimer.singleShot(0, dialog, dialog.accept)
            elif not isinstance(dialog, FormDialog) or dialog.form.isEnabled():
                dialog.close()

    def _rest(self):
        window, deadline = self.window, time.monotonic() + _PATIENCE
        spin(_AFTERMATH)
        if window.player.preparing or self._asking():
            spin_until(lambda: not (window.player.preparing or self._asking()) or time.monotonic() > deadline)
            spin(_AFTERMATH)


def measured(bench, wanted, skipped):
    actions = {id_: after(id_) for id_ in bench.window.registry.records if id_ not in ("close", "quit")}
    prepared = False
    for name, job in (actions | GESTURES).items():
        if _matches(name, wanted) and not _matches(name, skipped):
            if not prepared:
                bench.prepare()
            if not (prepared := name not in GESTURES and not bench.window.registry[name].isEnabled()):
                yield from bench.holds(name, job)


def _matches(name, patterns):
    return any(fnmatch.fnmatch(name, pattern) for pattern in patterns)


def _give_up(*error):
    """Qt would carry on after an exception, and a job that failed would count as quick."""
    traceback.print_exception(*error)
    os._exit(1)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="PATTERN", help="such as copy or 'plot-*'")
    parser.add_argument("--skip", nargs="+", default=[], metavar="PATTERN")
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    parser.add_argument("--seed", type=int, default=1, help="another gives other networks")
    parser.add_argument("--worst", type=int, default=15, help="how many jobs to list for each network")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a machine that is busy")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for home in ("CONFIG", "DATA", "STATE"):  # leave the user's settings and recovery files alone
            os.environ[f"XDG_{home}_HOME"] = folder
        sys.excepthook = _give_up
        gc.freeze()  # as the `simgui` command does
        app = QApplication([])
        for title, build in map(NETWORKS.get, options.networks):
            bench = Bench(build(options.seed), folder, time.thread_time if options.cpu else time.perf_counter)
            with contextlib.closing(bench.window):
                holds = sorted(measured(bench, options.patterns, options.skip), key=lambda pair: -pair[1])
            over = sum(hold > LIMIT for _, hold in holds)
            print(f"\n{title}: {over} of {len(holds)} jobs hold the window for over {LIMIT * 1000:.0f} ms.\n")
            print("| Job | Held, ms |\n|---|---|")
            for name, hold in holds[: options.worst]:
                print(f"| {name} | {hold * 1000:,.0f} |", flush=True)
        Job.wait_for_all()
        app.shutdown()


if __name__ == "__main__":
    main()
