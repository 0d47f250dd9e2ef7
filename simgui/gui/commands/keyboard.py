"""What the mouse does by pointing, for the keyboard alone: going to a panel, selecting, and moving."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QWidget

from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons
from simgui.errors import SimguiError
from simgui.gui.canvas.selection import Placement, everything
from simgui.gui.commands.edit import neurons, placed
from simgui.gui.shell.actions import Action
from simgui.model.network import NEURON_SPACING

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_PANELS = ("network", "world", "gauge", "inspector", "notes")
DIRECTIONS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}


def _go_to(window: Window, name: str) -> None:
    panel = window.panels[name]
    if name in window.docks:
        window.reveal(panel)
    _first_stop(panel).setFocus(Qt.FocusReason.ShortcutFocusReason)


def _go_below(window: Window) -> None:
    """To each further panel in turn."""
    usual, focus = [window.docks.get(name) for name in _PANELS], window.focusWidget()
    docks = [dock for dock in window.findChildren(QDockWidget) if dock not in usual and not dock.isHidden()]
    docks.sort(key=QDockWidget.objectName)  # raising one changes their own order
    if not docks:
        raise SimguiError("There is no plot or other panel below the network.")
    after = next((place for place, dock in enumerate(docks, 1) if focus and dock.isAncestorOf(focus)), 0)
    dock = docks[after % len(docks)]
    dock.raise_()
    _first_stop(dock).setFocus(Qt.FocusReason.ShortcutFocusReason)


def _first_stop(panel: QWidget) -> QWidget:
    """Its first field, or the panel itself."""
    fields = (
        each
        for each in panel.findChildren(QWidget)
        if each.isVisible() and each.isEnabled()
        if each.accessibleName() and each.focusPolicy() & Qt.FocusPolicy.TabFocus
    )
    return min(fields, key=lambda each: each.mapTo(panel, each.rect().topLeft()).y(), default=panel)


def next_among(window: Window, kinds: Sequence[Rows], by: int) -> Rows:
    """The thing beyond that end of the selection, going through them kind by kind."""
    starts = np.cumsum([0, *map(len, kinds)])
    places = [
        start + np.searchsorted(kind.ids, current.ids[-1 if by > 0 else 0])
        for kind, start in zip(kinds, starts, strict=False)
        if (current := window.session.selected(kind.plural))
    ]
    place = ((max(places, default=-1) if by > 0 else min(places, default=0)) + by) % starts[-1]
    index = np.searchsorted(starts, place, side="right") - 1
    return kinds[index][place - starts[index]]


def _select_next(window: Window, by: int, *, adding: bool = False) -> None:
    kinds, chosen = everything(window.sim), neurons(window)
    if chosen and chosen[:1].cells[0]:  # from a cell, go round its group
        kinds = [Neurons(window.sim, window.sim.model.members(chosen.column("group")[0]))]
    if not any(kinds):
        raise SimguiError("There are no neurons yet; press N to add one.")
    window.session.select(*window.session.selection * adding, next_among(window, kinds, by))


def _moving(direction: str) -> Action:
    by = np.multiply(DIRECTIONS[direction], NEURON_SPACING / 2)

    def run(window: Window) -> None:
        canvas = window.canvas
        if placed(window):
            Placement(window.session, canvas.picture.scene()).shift(by, gesture=window.session.held_key)
        else:
            canvas.spot = canvas.marked_spot() + by
            canvas.update()

    tip = "Moves the selection or, with nothing selected, the spot where the next neuron goes."
    return Action(
        f"move-{direction.lower()}", f"Move {direction}", run, keys=[f"Ctrl+{direction}"], scope="network", tip=tip
    )


def _selecting(word: str, by: int, key: str) -> list[Action]:
    return [
        Action(f"select-{word.lower()}", f"Select {word}", lambda w: _select_next(w, by), keys=[key], scope="network"),
        Action(
            f"also-select-{word.lower()}",
            f"Add {word} to the Selection",
            lambda w: _select_next(w, by, adding=True),
            keys=[f"Shift+{key}"],
            scope="network",
        ),
    ]


def _going(number: int, name: str) -> Action:
    return Action(f"go-to-{name}", f"Go to the {name.title()}", lambda w: _go_to(w, name), keys=[f"Ctrl+{number}"])


ACTIONS = [
    *(_going(number, name) for number, name in enumerate(_PANELS, 1)),
    Action("go-below", "Go to the Next Panel Below", _go_below, keys=["Ctrl+6"]),
    *_selecting("Next", 1, "Right"),
    *_selecting("Previous", -1, "Left"),
    *map(_moving, DIRECTIONS),
]
