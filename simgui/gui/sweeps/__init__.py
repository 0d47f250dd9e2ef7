"""The sweep panel, and the commands that start a sweep."""

from typing import TYPE_CHECKING

from simgui.editing.groups import Groups
from simgui.editing.handles import Rows
from simgui.editing.links import Links
from simgui.editing.neurons import Neurons
from simgui.experiments.saving import RESULTS
from simgui.gui.shell.actions import Action
from simgui.gui.shell.lazy_dock import dock_actions
from simgui.gui.sweeps.controller import SweepController

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_CROWD = 10


def actions() -> list[Action]:
    return [
        *dock_actions(
            "sweep-panel",
            "Sweep Panel",
            lambda w: _controller(w).dock,
            menu="Experiment",
            icon="flask-outline",
            tip="Run the network many times with other parameters and seeds, and plot what changes",
        ),
        Action(
            "sweep-vary",
            "Vary…",
            lambda w: _controller(w).dock.show().design.vary.click(),
            "Experiment",
            tip="Add a parameter of what is selected, or of the world, to the sweep",
        ),
        Action(
            "sweep-measure",
            "Measure…",
            lambda w: _controller(w).dock.show().design.measure.click(),
            "Experiment",
            tip="Add something to measure in each run of the sweep",
        ),
        Action(
            "run-sweep",
            "Run Sweep",
            lambda w: _controller(w).start(),
            "Experiment",
            enabled=lambda w: not _controller(w).busy,
            tip="Run every combination, on copies of the network as it stands",
        ),
        Action(
            "cancel-sweep",
            "Cancel Sweep",
            lambda w: _controller(w).cancel(),
            "Experiment",
            enabled=lambda w: _controller(w).busy,
            tip="Stop, and keep the runs that are done",
        ),
        Action(
            "continue-sweep",
            "Continue Sweep",
            lambda w: _controller(w).resume(),
            "Experiment",
            enabled=lambda w: _controller(w).interrupted,
            tip="Do the runs that were left",
        ),
        Action(
            "export-sweep",
            "Export Results…",
            lambda w: _controller(w).dock.show().ask_export(),
            "Experiment",
            enabled=lambda w: _controller(w).results,
            tip="Save the sweep's chart as a picture, or its table as CSV",
        ),
        Action(
            "clear-sweep",
            "Clear Results",
            lambda w: _controller(w).clear(),
            "Experiment",
            enabled=lambda w: w.sim.model[RESULTS] is not None and not _controller(w).busy,
            tip="Take the sweep's results out of the panel and the file",
        ),
        Action(
            "sweep-damage",
            "Performance Against Damage",
            _sweep_damage,
            "|Experiment",
            "chart-line-variant",
            enabled=lambda w: _damageable(w) is not None and not _controller(w).busy,
            offered=_is_crowd,
            tip="Lesion more and more of the selected group, neurons or links, on copies, and measure the effect",
        ),
    ]


def _controller(window: Window) -> SweepController:
    return window.features["sweeps"]


def _sweep_damage(window: Window) -> None:
    if things := _damageable(window):
        _controller(window).damage(things)


def _is_crowd(window: Window) -> bool:
    """Only the loss of some among many is gradual."""
    things = _damageable(window)
    if isinstance(things, Groups):
        return len(things[0]) > 1 and "damage" not in things.unused()
    return things is not None and len(things.ids) >= _CROWD


def _damageable(window: Window) -> Rows | None:
    selections = (window.session.selected(kind) for kind in (Groups, Neurons, Links))
    return next((things for things in selections if len(things.ids)), None)
