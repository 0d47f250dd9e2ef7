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


def _is_crowd(window: "Window") -> bool:
    """Only the loss of some among many is gradual."""
    things = _damageable(window)
    if isinstance(things, Groups):
        return len(things[0]) > 1 and "damage" not in things.unused()
    return things is not None and len(things.ids) >= _CROWD


def _damageable(window: "Window") -> Any:
    selections = (window.session.selected(kind) for kind in (Groups, Neurons, Links))
    return next((things for things in selections if len(things.ids)), None)
