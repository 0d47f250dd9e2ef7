"""The page on which the table is typed, pasted, opened or recorded."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QInputDialog, QSizePolicy, QToolButton, QVBoxLayout

from simgui import training
from simgui.formats.sheets import write_sheet
from simgui.gui.forms.table import NumberTable
from simgui.gui.training.coach import Coach
from simgui.gui.training.pages import Page, button
from simgui.gui.waiting import Waiting, long_edit
from simgui.gui.widgets import having
from simgui.model.training import Examples
from simgui.progress import Cancelled

if TYPE_CHECKING:
    from simgui.gui.window import Window

_BLANK = Examples(("input 1", "input 2", "target"), np.zeros((0, 3)))
_MOST_CLASSES_SHOWN = 100
_TARGET = "→ "


def _marks(table: Examples) -> Any:
    classes, places = table.classes
    return places[:, None] == np.arange(len(classes))


def _with_marks(table: Examples) -> tuple[list[str], Any]:
    if len(classes := table.classes[0]) > _MOST_CLASSES_SHOWN:
        return [], table.values
    return classes, np.hstack((table.values, _marks(table)))


class TablePage(Page):
    """Labels show as a column for each class, with a 1 in the rows that belong to it."""

    def __init__(self, window: "Window", coach: Coach) -> None:
        super().__init__(window, coach)
        self._window, self.editor = window, NumberTable()
        self._shown: Any = None
        self._sheet: Any = None
        self._classes: list[str] = []
        self.editor.edited.connect(self._edited)
        self.editor.refused.connect(lambda reason: self.session.said.emit(reason, True))
        self.editor.view.horizontalHeader().setDefaultSectionSize(80)
        self.editor.view.horizontalHeader().setToolTip("Arrows mark the targets. Double-click to rename a column")
        self.editor.view.horizontalHeader().sectionDoubleClicked.connect(self._rename)
        self.buttons = {id_: button(window, id_) for id_ in ("build-network", "record-smell", "record-smells")}
        for name, text, tip, run in (
            ("show", "Show Row on Canvas", "Give the current row to the inputs, and run a step", self._show_row),
            ("save", "Save as CSV…", "Write the table to a file", self._save),
            ("clear", "Clear Table", "Remove the whole table", lambda: self.session.sim.training.set(table=None)),
        ):
            self.buttons[name] = having(QToolButton(), text=text, toolTip=tip, objectName="outlined")
            self.buttons[name].clicked.connect(lambda _checked=False, run=run: self._reporting(run))
        row, tools = QHBoxLayout(), QVBoxLayout()
        tools.setSpacing(3)
        for each in self.buttons.values():
            each.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            tools.addWidget(each)
        tools.addStretch()
        row.addWidget(self.editor, 1)
        row.addLayout(tools)
        self.column.addLayout(row)

    @property
    def _table(self) -> Examples:
        return self.session.sim.model.training.table or _BLANK

    def catch_up(self) -> None:
        table, targets = self._table, self.session.sim.model.training.targets
        if self._shown == (table, targets):
            return
        self._shown, self._classes, values = (table, targets), [], table.values
        if table.labels is not None:
            with suppress(Cancelled), Waiting(self, "Laying out the table…") as waiting:
                self._classes, values = waiting.result_of(partial(_with_marks, table))
        names = [*table.names, *self._classes]
        split = len(table.names) - (targets if table.labels is None else 0)
        self.editor.display(values, [_TARGET * (column >= split) + name for column, name in enumerate(names)])

    def _reporting(self, run: Any) -> None:
        with self.session.reporting():
            run()

    def _edited(self, values: Any) -> None:
        sim, sheet = self.session.sim, self.editor.sheet
        change = partial(self._store, values, self.editor.view.currentIndex().column())
        if sheet is not self._sheet:
            self._sheet, change = sheet, partial(training.use_table, sim, sheet)
        with self.session.reporting():
            long_edit(self, sim, "Change table", change)
        self._shown = None
        self.catch_up()

    def _store(self, values: Any, current: int) -> None:
        settings, old = self.session.sim.training, self._table
        names, width = [*old.names, *self._classes], len(old.names)
        same_rows = len(values) == len(old.values)
        if values.shape[1] == len(names) and self._classes:
            marks = values[:, width:] - 0.5 * (_marks(old) if same_rows else 0)  # a new 1 beats the old one
            places, words = np.where(marks.max(axis=1) > 0, marks.argmax(axis=1), -1), [*self._classes, ""]
            labels = (words[place] for place in places)
            settings.table = Examples(old.names, values[:, :width], labels)
            return
        targets = len(self._classes) or settings.targets
        if values.shape[1] < len(names):
            column = current % len(names)
            targets -= targets > 1 and column >= len(names) - targets
            del names[column]
        elif added := values.shape[1] - len(names):
            fresh = [f"input {len(names) - targets + number + 1}" for number in range(added)]
            names[-targets:-targets] = fresh
            if not values[:, -added:].any():  # new blank columns are inputs, so the targets stay last
                values = np.insert(values[:, :-added], [-targets] * added, 0, axis=1)
        kept = old.labels if same_rows and not self._classes else None
        settings.set(table=Examples(names, values, kept), targets=targets)

    def _rename(self, column: int) -> None:
        table = self._table
        names = [*table.names, *self._classes]
        name, accepted = QInputDialog.getText(self, "Rename Column", "Heading:", text=names[column])
        if accepted and (name := name.strip()):
            old, names[column] = names[column], name
            renamed = old if column >= len(table.names) else None
            labels = table.labels and [name if label == renamed else label for label in table.labels]
            self.session.sim.training.table = Examples(names[: len(table.names)], table.values, labels)

    def _show_row(self) -> None:
        training.show_row(self.session.sim, max(self.editor.view.currentIndex().row(), 0))
        self._window.player.step()

    def _save(self) -> None:
        table, files = self._table, self._window.files
        if path := files.ask_save("Save Table", "Table (*.csv)", ".csv"):
            write = partial(write_sheet, path, table.names, table.values, table.labels)
            files.write(path, lambda _: files.wait_for(f"Saving “{path.name}”…", write))
