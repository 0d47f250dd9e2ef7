"""The Edit menu."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from simgui.editing.groups import Groups
from simgui.editing.handles import Rows
from simgui.editing.links import Links
from simgui.editing.neurons import Neurons
from simgui.editing.projections import Projections
from simgui.editing.texts import Texts
from simgui.errors import SimguiError
from simgui.gui.canvas.selection import Placement, all_neurons, everything
from simgui.gui.shell.actions import Action
from simgui.gui.shell.waiting import long_edit, long_undo
from simgui.model.network import NEURON_SPACING
from simgui.wording import counted

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

Key = QKeySequence.StandardKey


def neurons(window: Window) -> Neurons:
    return window.session.selected(Neurons)


def links(window: Window) -> Links:
    return window.session.selected(Links)


def groups(window: Window) -> Groups:
    return window.session.selected(Groups)


def projections(window: Window) -> Projections:
    return window.session.selected(Projections)


def placed(window: Window) -> list[Rows]:
    """The selected neurons, groups and texts."""
    return [handle for handle in map(window.session.selected, (Neurons, Groups, Texts)) if handle]


def _remove(things: list[Rows]) -> None:
    for handle in sorted(things, key=lambda each: not isinstance(each, Groups)):
        handle[handle.table.has(handle.ids)].delete()  # some may have gone with what they belonged to


def _delete(window: Window, title: str = "Delete") -> None:
    long_edit(window, window.sim, title, partial(_remove, window.session.selection))


def _copy(window: Window) -> None:
    if not groups(window) and len(placed(window)) == 1 and neurons(window) and neurons(window).cells.all():
        raise SimguiError("A cell cannot be copied by itself; select its group instead.")
    QApplication.clipboard().setText(long_edit(window, window.sim, "Copy", partial(window.sim.copy, placed(window))))


def _cut(window: Window) -> None:
    _copy(window)
    _delete(window, "Cut")


def _select_added(window: Window, title: str, add: Callable[[], object]) -> None:
    sim, kinds = window.sim, (Neurons, Groups, Texts)
    before = [sim.model.tables[kind.table_name].ids for kind in kinds]
    with window.canvas.keeping_all_in_sight():
        long_edit(window, sim, title, add)
    added, *others = (
        kind(sim, np.setdiff1d(sim.model.tables[kind.table_name].ids, old, assume_unique=True))
        for kind, old in zip(kinds, before, strict=True)
    )
    window.session.select(added[~added.cells], *others)
    window.session.say(f"Added {counted(len(added), 'neuron')}." if added else "")


def _paste(window: Window) -> None:
    canvas, text = window.canvas, QApplication.clipboard().text()
    if not text.lstrip().startswith("format"):
        raise SimguiError("There are no neurons on the clipboard; select some and copy them first.")
    spot = canvas.marked_spot()
    _select_added(window, "Paste", lambda: window.sim.paste(text, at=spot))
    canvas.spot = spot + 30


def _duplicate(window: Window) -> None:
    """Copies of more than a row of neurons go below the originals, with which they would otherwise mingle."""
    duplicate = partial(window.sim.duplicate, placed(window))
    if (height := round(Placement(window.session, window.canvas.picture.scene()).height)) > NEURON_SPACING:
        duplicate = partial(duplicate, shift=(0, height + 1.5 * NEURON_SPACING))
    _select_added(window, "Duplicate", duplicate)


def _history(window: Window, verb: str) -> None:
    title = getattr(window.sim.history, f"{verb}_title")
    for view in window.views:
        view.gesture = None
    long_undo(window, window.session, redo=verb == "redo")
    window.session.say(f"{verb.capitalize()}: {title}")


def _label(window: Window) -> None:
    thing = groups(window) or placed(window)[0]
    if isinstance(thing, Texts):
        window.canvas.text_editor.edit(thing[0])
        return
    window.reveal(window.inspector)
    editor = window.inspector.form_now(thing.table_name).editors.get("label")
    if editor is None:
        raise SimguiError("A cell has no label of its own; label its group instead.")
    editor.setFocus()
    editor.selectAll()  # type: ignore[union-attr]


def _selecting_links(way: str, end: str) -> Action:
    def run(window: Window) -> None:
        sim, chosen = window.sim, all_neurons(window.session)
        arrows = np.isin(sim.projections.column(f"{end}_group"), groups(window).ids)
        arrows |= np.isin(sim.projections.column(f"{end}_neuron"), chosen.ids)
        found = sim.links[np.isin(sim.links.column(end), chosen.ids)], sim.projections[arrows]
        if not any(found):
            raise SimguiError(f"The selection has no links {way}.")
        window.session.select(*found)

    tip = f"The links whose {end} is selected."
    title = f"Select Links {way.title()}"
    return Action(f"select-links-{way}", title, run, "Edit", enabled=lambda w: neurons(w) or groups(w), tip=tip)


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
    Action("cut", "Cut", _cut, "|Edit", "content-cut", [Key.Cut], enabled=placed),
    Action("copy", "Copy", _copy, "Edit", "content-copy", [Key.Copy], enabled=placed),
    Action("paste", "Paste", _paste, "Edit", "content-paste", [Key.Paste]),
    Action("duplicate", "Duplicate", _duplicate, "Edit", "content-duplicate", ["Ctrl+D"], enabled=placed),
    Action(
        "delete",
        "Delete",
        _delete,
        "Edit",
        "trash-can-outline",
        ["Del", "Backspace"],
        enabled=lambda w: w.session.selection,
    ),
    Action("label", "Label", _label, "Edit", "label-outline", ["F2"], "network", enabled=placed),
    Action(
        "select-all",
        "Select All",
        lambda w: w.session.select(*everything(w.sim)),
        "|Edit",
        keys=[Key.SelectAll],
    ),
    Action("select-neurons", "Select All Neurons", lambda w: w.session.select(*everything(w.sim)[:2]), "Edit"),
    Action("select-links", "Select All Links", lambda w: w.session.select(w.sim.links, w.sim.projections), "Edit"),
    _selecting_links("in", "target"),
    _selecting_links("out", "source"),
    Action("select-none", "Select Nothing", lambda w: w.session.select(), "Edit", keys=["Esc"]),
]
