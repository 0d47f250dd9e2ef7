"""The sweep panel, and the commands that start a sweep."""

from typing import TYPE_CHECKING, Any

from simgui.gui.actions import Action
from simgui.gui.plots.shelf import shelf_actions
from simgui.gui.sweeps.bench import Bench
from simgui.simulation.groups import Groups
from simgui.simulation.network import Links, Neurons

if TYPE_CHECKING:
    from simgui.gui.window import Window

_CROWD = 10


def install(window: "Window") -> Bench:
    return Bench(window)


def actions() -> list[Action]:
    return [
        *shelf_actions(
            "sweep-panel",
            "Sweep Panel",
            lambda w: _bench(w).shelf,
            menu="Experiment",
            icon="flask-outline",
            tip="Run the network many times with other parameters and seeds, and plot what changes",
        ),
        Action(
            "sweep-vary",
            "Vary…",
            lambda w: _panel(w).design.vary.click(),
            "Experiment",
            tip="Add a parameter of what is selected, or of the world, to the sweep",
        ),
        Action(
            "sweep-measure",
            "Measure…",
            lambda w: _panel(w).design.measure.click(),
            "Experiment",
            tip="Add something to measure in each run of the sweep",
        ),
        Action(
            "run-sweep",
            "Run Sweep",
            lambda w: _bench(w).start(),
            "Experiment",
            enabled=lambda w: not _bench(w).busy,
            tip="Run every combination, on copies of the network as it stands",
        ),
        Action(
            "cancel-sweep",
            "Cancel Sweep",
            lambda w: _bench(w).cancel(),
            "Experiment",
            enabled=lambda w: _bench(w).busy,
            tip="Stop, and keep the runs that are done",
        ),
        Action(
            "continue-sweep",
            "Continue Sweep",
            lambda w: _bench(w).resume(),
            "Experiment",
            enabled=lambda w: _bench(w).interrupted,
            tip="Do the runs that were left",
        ),
        Action(
            "export-sweep",
            "Export Results…",
            lambda w: _panel(w).ask_export(),
            "Experiment",
            enabled=lambda w: _bench(w).results,
            tip="Save the sweep's chart as a picture, or its table as CSV",
        ),
        Action(
            "clear-sweep",
            "Clear Results",
            lambda w: _bench(w).clear(),
            "Experiment",
            enabled=lambda w: w.sim.model.results is not None and not _bench(w).busy,
            tip="Take the sweep's results out of the panel and the file",
        ),
        Action(
            "sweep-damage",
            "Performance Against Damage",
            lambda w: _bench(w).damage(_damageable(w)),
            "|Experiment",
            "chart-line-variant",
            enabled=lambda w: _damageable(w) is not None and not _bench(w).busy,
            offered=_is_crowd,
            tip="Lesion more and more of the selected group, neurons or links, on copies, and measure the effect",
        ),
    ]


def _bench(window: "Window") -> Bench:
    return window.features["sweeps"]


def _panel(window: "Window") -> Any:
    _bench(window).shelf.show()
    return _bench(window).panel


def _is_crowd(window: "Window") -> bool:
    """Only the loss of some among many is gradual."""
    things = _damageable(window)
    if isinstance(things, Groups):
        return len(things[0]) > 1 and "damage" not in things.unused()
    return things is not None and len(things.ids) >= _CROWD


def _damageable(window: "Window") -> Any:
    selections = (window.session.selected(kind) for kind in (Groups, Neurons, Links))
    return next((things for things in selections if len(things.ids)), None)
