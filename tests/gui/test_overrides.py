"""An exception in a method that Qt calls gives the fault report. Left to PySide, it would crash the process."""

import importlib
import inspect
import os
import pkgutil
import subprocess
import sys

from PySide6.QtCore import QObject

import simgui.gui
from simgui.gui.shell.overrides import guard_overrides

FAULTY = """
import os
from unittest.mock import patch
from PySide6.QtWidgets import QApplication
import simgui
from simgui.gui.shell import faults

app, sim = QApplication([]), simgui.Simulation()
window = simgui.show(sim)
chart = sim.plots.add("bars", sim.add_neuron("precious")).chart()
from simgui.gui.plots import figure, legend, view

def fresh():
    shown = view.ChartView(window.session)
    shown.show_chart(chart)
    return shown

places = {"frame": figure.Figure, "tickValues": figure._Ruler, "linkedView": figure._Ruler, "_named": legend.Legend}
with faults.reporting_faults([window]):
    for name, kind in places.items():
        whole = fresh().grab().toImage()
        for shown in [fresh(), fresh(), fresh()]:
            with patch.object(kind, name, side_effect=ZeroDivisionError(name)):
                shown.grab()
        app.processEvents()
        assert "ZeroDivisionError" in window.findChild(faults.Report).text.toPlainText()
        assert fresh().grab().toImage() == whole
print(*sim.neurons.name, flush=True)
os._exit(0)
"""


def test_a_fault_in_painting_or_laying_out_a_chart_is_reported_and_survived(tmp_path):
    folders = {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "DATA", "STATE")}
    run = subprocess.run([sys.executable, "-c", FAULTY], capture_output=True, text=True, env=os.environ | folders)
    assert (run.returncode, run.stdout) == (0, "precious\n"), run.stderr[-2000:]


def test_every_override_of_ours_is_guarded():
    guard_overrides()
    modules = [importlib.import_module(each.name) for each in pkgutil.walk_packages(simgui.gui.__path__, "simgui.gui.")]
    kinds = {kind for module in modules for _, kind in inspect.getmembers(module, inspect.isclass)}
    overrides = [
        method
        for kind in kinds
        if issubclass(kind, QObject) and kind.__module__.startswith("simgui.")
        for name, method in vars(kind).items()
        if inspect.isfunction(method) and not name.startswith("_")
        if any(name in vars(base) for base in kind.__mro__ if base.__module__.startswith("PySide6."))
        if name not in ("size", "rect", "width", "height", "devicePixelRatioF")  # not virtual, so Qt never calls ours
    ]
    assert len(overrides) > 50
    assert not [method.__qualname__ for method in overrides if not hasattr(method, "__wrapped__")], "add to ANSWERS"
