"""Commands for ensembles. Their forms and plots come from their declarations."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF

from simgui import rules
from simgui.editing.groups import Groups
from simgui.editing.projections import Projection, Projections
from simgui.ensembles.groups import Ensemble
from simgui.ensembles.projections import VectorProjection
from simgui.gui.canvas.connect_dialog import vector_roles
from simgui.gui.ensembles.speed import AutoSpeed
from simgui.gui.shell.actions import Action

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_MOST_CHECKED = 50
_BOX = QRectF(-80, -80, 160, 160)

vector_roles.append(rules.Ensemble)


def _ensembles(window: Window) -> list[Ensemble]:
    return [group for group in window.session.selected(Groups)[:_MOST_CHECKED] if isinstance(group, Ensemble)]


def _too_small(window: Window) -> list[Ensemble]:
    return [ensemble for ensemble in _ensembles(window) if ensemble.fitting_radius]


def _fit_radius(window: Window) -> None:
    with window.sim.edit("Fit radius"):
        for ensemble in _too_small(window):
            ensemble.radius = ensemble.fitting_radius
            window.session.say(f"The radius of {ensemble.name} is now {ensemble.radius:g}.")


def _teachable(window: Window) -> list[Projection]:
    projections = window.session.selected(Projections)[:_MOST_CHECKED]
    return [each for each in projections if isinstance(each, VectorProjection) and each.decoded and each.error is None]


def _add_error(window: Window) -> None:
    projection = _teachable(window)[0]
    scene, spot = window.canvas.geometry_now().scene, window.canvas.next_spot()
    with window.sim.edit("Learn from an error"):
        error = projection.add_error()
        if not scene.is_vacant(_BOX.translated(error.x, error.y)):
            error.set(x=spot[0], y=spot[1])
    window.canvas.present(error)
    window.session.say(f"Now link what {projection.target.name} should become to {error.name}, with a scale of −1.")


def _adding(noun: str, title: str, menu: str, tip: str) -> Action:
    def add(window: Window) -> None:
        window.canvas.present(getattr(window.sim, f"add_{noun}")(None, at=window.canvas.next_spot()))

    return Action(f"add-{noun}", title, add, menu, {"ensemble": "hexagon-multiple-outline"}.get(noun, "gauge"), tip=tip)


def actions() -> list[Action]:
    return [
        _adding(
            "ensemble", "Add Ensemble", "|Network/Add", "Spiking neurons that together represent a number or vector."
        ),
        _adding("readout", "Add Read-out", "Network/Add", "Shows the sum of what is connected to it."),
        Action(
            "fit-radius",
            "Fit Radius to Input",
            _fit_radius,
            "Network/Ensemble",
            "arrow-expand",
            enabled=_too_small,
            offered=_too_small,
            tip="Its input has gone beyond its radius. Makes the radius large enough.",
            solves=True,
        ),
        Action(
            "add-error",
            "Learn from an Error",
            _add_error,
            "Network/Ensemble",
            "school-outline",
            enabled=_teachable,
            offered=_teachable,
            tip="Adds an ensemble for the error, from which this connection's decoders learn.",
            solves=True,
        ),
    ]


def install(window: Window) -> None:
    AutoSpeed(window.session)
    offered = False

    def follow() -> None:
        """An ensemble begins to saturate while running, when nothing else would bring its offer up to date."""
        nonlocal offered
        if offered != (offered := bool(_too_small(window))):
            window.session.changed.emit()

    window.session.advanced.connect(follow)
