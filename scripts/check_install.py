"""Check an installed simgui on a real display: its first launch opens, plays and closes.

python scripts/check_install.py [SECONDS FROM THE WINDOW TO PLAY]
"""

import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

import simgui
from simgui.cli import main
from simgui.gui.shell.window import Window

STEPS = 60
WAIT = float(sys.argv[1]) if sys.argv[1:] else 0
usual_show = Window.show


def show_and_play(window):
    def finish_when_done():
        if window.sim.steps >= STEPS and window.sim.gauge.datapoints:
            print(f"{window.sim.files.title} ran on {QApplication.platformName()}, from {Path(simgui.__file__).parent}")
            window.asks_before_closing = False
            window.close()
        else:
            QTimer.singleShot(100, finish_when_done)

    def play():
        pressed = time.perf_counter(), time.process_time()
        window.registry["play"].trigger()
        await_first_step(pressed)

    def await_first_step(pressed):
        if window.sim.steps:
            wall, work = time.perf_counter() - pressed[0], time.process_time() - pressed[1]
            print(f"From Play, {WAIT:g} s after the window, to the first step: {wall:.2f} s ({work:.2f} s of CPU)")
            finish_when_done()
        else:
            QTimer.singleShot(5, lambda: await_first_step(pressed))

    usual_show(window)
    QTimer.singleShot(round(WAIT * 1000), play)


if __name__ == "__main__":
    Window.show = show_and_play
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        main([])
