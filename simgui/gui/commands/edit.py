"""The Edit menu."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from simgui.errors import SimguiError
from simgui.gui.actions import Action
from simgui.simulation.handles import Rows
from simgui.simulation.network import Links, Neurons
from simgui.simulation.world import Creatures

if TYPE_CHECKING:
    from simgui.gui.window import Window

Key = QKeySequence.StandardKey


def neurons(window: "Window") -> Neurons:
    return window.session.selected(Neurons)


def links(window: "Window") -> Links:
    return window.session.selected(Links)


def _deletable(window: "Window") -> list[Rows]:
    return [handle for handle in window.session.selection if not isinstance(handle, Creatures)]


def _delete(window: "Window") -> None:
    with window.sim.edit("Delete"):
        for handle in _deletable(window):
            handle[handle.table.has(handle.ids)].delete()  # deleting neurons may have taken links with them


def _copy(window: "Window") -> None:
    QApplication.clipboard().setText(window.sim.copy(neurons(window)))


def _cut(window: "Window") -> None:
    _copy(window)
    with window.sim.edit("Cut"):
        neurons(window).delete()


def _paste(window: "Window") -> None:
    canvas, text = window.canvas, QApplication.clipboard().text()
    if not text.lstrip().startswith("format"):
        raise SimguiError("There are no neurons on the clipboard; select some and copy them first.")
    spot = canvas.next_spot()
    window.session.select(window.sim.paste(text, at=spot))
    canvas.spot = spot + 30


def _history(window: "Window", verb: str) -> None:
    title = getattr(window.sim.history, f"{verb}_title")
    for view in window.views:
        view.gesture = None
    getattr(window.sim, verb)()
    window.session.say(f"{verb.capitalize()}: {title}")


def _label(window: "Window") -> None:
    window.reveal(window.inspector)
    editor = window.inspector.form_now("neurons").editors["label"]
    editor.setFocus()
    editor.selectAll()  # type: ignore[union-attr]


ACTIONS = [
    Action(
        "undo",
        "Undo",
        lambda w: _history(w, "undo"),
        "Edit",
        "undo",
        [Key.Undo],
        enabled=lambda w: w.sim.history.undo_title,
    ),
    Action(
        "redo",
        "Redo",
        lambda w: _history(w, "redo"),
        "Edit",
        "redo",
        [Key.Redo, "Ctrl+Shift+Z"],
        enabled=lambda w: w.sim.history.redo_title,
    ),
    Action("cut", "Cut", _cut, "|Edit", "content-cut", [Key.Cut], enabled=neurons),
    Action("copy", "Copy", _copy, "Edit", "content-copy", [Key.Copy], enabled=neurons),
    Action("paste", "Paste", _paste, "Edit", "content-paste", [Key.Paste]),
    Action(
        "duplicate",
        "Duplicate",
        lambda w: w.session.select(w.sim.duplicate(neurons(w))),
        "Edit",
        "content-duplicate",
        ["Ctrl+D"],
        enabled=neurons,
    ),
    Action("delete", "Delete", _delete, "Edit", "trash-can-outline", ["Del", "Backspace"], enabled=_deletable),
    Action("label", "Label", _label, "Edit", "label-outline", ["F2"], enabled=neurons),
    Action(
        "select-all",
        "Select All",
        lambda w: w.session.select(w.sim.neurons, w.sim.links),
        "|Edit",
        keys=[Key.SelectAll],
    ),
    Action("select-neurons", "Select All Neurons", lambda w: w.session.select(w.sim.neurons), "Edit"),
    Action("select-links", "Select All Links", lambda w: w.session.select(w.sim.links), "Edit"),
    Action("select-none", "Select Nothing", lambda w: w.session.select(), "Edit", keys=["Esc"]),
]
