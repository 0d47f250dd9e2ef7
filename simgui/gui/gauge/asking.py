"""The actions that put questions to the dots."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QComboBox, QInputDialog, QLineEdit

from simgui.editing.neurons import Neurons
from simgui.gauge.handle import Gauge
from simgui.gui.commands.settings import switch
from simgui.gui.shell.actions import Action

if TYPE_CHECKING:
    from simgui.gui.gauge.view import GaugePanel
    from simgui.gui.shell.window import Window

COLOUR_MENU = "Gauge/Colour By"
_DOT_MENU, _REGION_MENU = "Gauge/Dots", "Gauge/Regions"


def _ask(
    window: Window, title: str, label: str, text: str, done: Callable[[str], None], among: Sequence[str] = ()
) -> None:
    dialog = QInputDialog(window)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(title)
    dialog.setLabelText(label)
    dialog.setComboBoxItems(among)
    dialog.setTextValue(text)
    for field in (*dialog.findChildren(QLineEdit), *dialog.findChildren(QComboBox)):
        field.setAccessibleName(label.rstrip(":"))

    def answered(answer: str) -> None:
        with window.session.reporting():
            done(answer)

    dialog.textValueSelected.connect(answered)
    dialog.open()


def lit_region(gauge: Gauge) -> str | None:
    return next((name for name, rows in reversed(gauge.regions.items()) if np.array_equal(rows, gauge.lit)), None)


def _lit_region(window: Window) -> str | None:
    return lit_region(window.sim.gauge)


def _name_region(window: Window) -> None:
    gauge, rows = window.sim.gauge, window.sim.gauge.lit
    _ask(window, "Name Region", "Name for these states:", "", lambda name: gauge.name_region(name, rows))


def _rename_region(window: Window) -> None:
    gauge, old = window.sim.gauge, _lit_region(window) or ""
    _ask(window, "Rename Region", "Name for these states:", old, lambda name: gauge.rename_region(old, name))


def _next_region(window: Window) -> None:
    names, name = list(window.sim.gauge.regions), _lit_region(window)
    window.sim.gauge.lit = names[0 if name is None else (names.index(name) + 1) % len(names)]


def _colour_by_neuron(window: Window) -> None:
    gauge, selected = window.sim.gauge, window.session.selected(Neurons)
    if len(selected) == 1 and selected.ids[0] in gauge.dots.neurons:
        gauge.colour_by(selected)
    elif names := gauge.names[:1000]:
        now = names[min(gauge.colour_neuron, len(names)) - 1]

        def choose(name: str) -> None:
            gauge.set(colour="neuron", colour_neuron=names.index(name) + 1)

        _ask(window, "Colour by a Neuron", "One of the gauged neurons:", now, choose, names)


def _colour_by_condition(window: Window) -> None:
    gauge = window.sim.gauge

    def choose(name: str) -> None:
        gauge.set(colour="condition", condition=name)

    _ask(window, "Colour by a Condition", "One of the task's conditions:", gauge.condition, choose, gauge.conditions)


def _colour(
    colour: str,
    title: str,
    tip: str,
    run: Callable[[Window], object] | None = None,
    enabled: Callable[[Window], object] | None = None,
) -> Action:
    return Action(
        f"colour-{colour}",
        title,
        run or (lambda w: w.sim.gauge.set(colour=colour)),
        COLOUR_MENU,
        enabled=enabled,
        checked=lambda w: w.sim.gauge.colour == colour,
        one_of="gauge-colour",
        tip=tip,
    )


def _key(id_: str, title: str, run: Callable[[GaugePanel], None], *keys: str) -> Action:
    return Action(id_, title, lambda w: run(w.gauge), _DOT_MENU, keys=keys, scope="gauge")


ACTIONS = [
    switch(
        "gauge-trajectory",
        "Show Trajectory",
        "gauge.trajectory",
        "|Gauge",
        "vector-polyline",
        tip="Join the latest states in the order in which they occurred.",
    ),
    switch(
        "gauge-labels",
        "Show Words and Pictures",
        "gauge.labels",
        "Gauge",
        tip="Mark each dot with the word or picture that caused it.",
    ),
    Action(
        "gauge-colours", "Colour the Dots", lambda w: w.menus[COLOUR_MENU].popup(QCursor.pos()), icon="palette-outline"
    ),
    _colour("plain", "Nothing", "All dots are green."),
    _colour("object", "Nearest Object", "What was nearest to the creature when each state was first seen."),
    _colour("time", "Time", "The step at which each state was first seen."),
    _colour("neuron", "A Neuron…", "The activation of the selected neuron, or of one you choose.", _colour_by_neuron),
    _colour(
        "condition",
        "A Task's Condition…",
        "Such as the right answer of the trial in which each state was first seen.",
        _colour_by_condition,
        lambda w: w.sim.gauge.conditions,
    ),
    _key("next-dot", "Point at Next Dot", lambda panel: panel.point_on(1), "Right"),
    _key("previous-dot", "Point at Previous Dot", lambda panel: panel.point_on(-1), "Left"),
    _key("go-to-dot", "Go to That Dot", lambda panel: panel.go_to(panel.pointed), "Return", "Enter"),
    _key("light-dot", "Light Up That Dot", lambda panel: panel.toggle_light(), "L"),
    Action(
        "name-region",
        "Name Region…",
        _name_region,
        _REGION_MENU,
        "tag-outline",
        keys=["N"],
        scope="gauge",
        enabled=lambda w: len(w.sim.gauge.lit) and not _lit_region(w),
        tip="First drag a loop round some dots.",
    ),
    Action(
        "next-region",
        "Light Up Next Region",
        _next_region,
        _REGION_MENU,
        keys=["R"],
        scope="gauge",
        enabled=lambda w: w.sim.gauge.regions,
    ),
    Action(
        "rename-region", "Rename Region…", _rename_region, _REGION_MENU, keys=["F2"], scope="gauge", enabled=_lit_region
    ),
    Action(
        "remove-region",
        "Remove Region",
        lambda w: w.sim.gauge.remove_region(_lit_region(w) or ""),
        _REGION_MENU,
        enabled=_lit_region,
        tip="Its dots stay.",
    ),
]
