"""The page on which the table is typed, pasted, opened or recorded, and its columns get their roles."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QApplication, QInputDialog, QMenu, QToolButton

from simgui import training
from simgui.formats import sheets
from simgui.gui.shell.waiting import Waiting, long_edit
from simgui.gui.training.answers import Answers, BackgroundQuery
from simgui.gui.training.controller import TrainingController
from simgui.gui.training.pages import Page, row_of
from simgui.gui.training.table_changes import with_cells, with_choice, with_values, without_column
from simgui.gui.training.table_editor import DatasetTable
from simgui.gui.widgets import action_button, having, label
from simgui.model.dataset import Column, Dataset
from simgui.progress import Cancelled
from simgui.training.tables import use_dataset, with_roles
from simgui.training_data.parts import TRAINING
from simgui.training_data.settings import Training

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_BLANK = Dataset(
    (Column(name="input 1"), Column(name="input 2"), Column(name="target", role="target")), np.zeros((0, 3))
)


class TablePage(Page):
    def __init__(self, window: Window, controller: TrainingController) -> None:
        super().__init__(window, controller)
        self._window, self._data = window, _BLANK
        self._query = BackgroundQuery[Answers | None](self, self.session, self.catch_up_if_shown)
        self._listed: Answers | None = None
        self.editor = DatasetTable(self._open, partial(self._replace, self._pasted))
        self.used = label(role="muted", wrap=True)
        self.editor.edited.connect(lambda values: self._change(partial(with_values, values)))
        self.editor.typed.connect(lambda *cell: self._change(partial(with_cells, *cell)))
        self.editor.column_removed.connect(lambda place: self._change(partial(without_column, place)))
        self.editor.chosen.connect(lambda *choice: self._change(partial(with_choice, *choice)))
        self.editor.refused.connect(self.session.show_error)
        self.editor.rename_asked.connect(self._rename)
        self.buttons = {"build-network": action_button(window.registry["build-network"])}
        for name, text, tip, run in (
            ("show", "Show Row on Canvas", "Give the current row to the inputs, and run a step", self._show_row),
            ("save", "Save…", "Write the table to a CSV file", self._save),
            ("clear", "Clear", "Remove the whole table", lambda: self.session.sim.training.set(table=None)),
        ):
            self.buttons[name] = self.add_button(text, tip, run)
        more, menu = having(QToolButton(), text="More", objectName="outlined"), QMenu(self)
        window.registry.fill(menu, ("use-iris", "record-smell", "record-smells", "|", "table-as-sequences"))
        more.setMenu(menu)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.buttons["more"] = more
        self.column.addLayout(row_of(*self.buttons.values()))
        self.column.addWidget(self.editor, 1)
        self.column.addWidget(self.used)

    def catch_up(self) -> None:
        settings = self.session.sim.model[TRAINING]
        if changed := self.is_new(settings.table, settings.targets):
            self._show_table(settings)
        found = self._query.answer(Answers.of) if settings.table else None
        if (answers := found if isinstance(found, Answers) else None) is not self._listed or changed:
            self._listed = answers
            self.editor.show_answers(answers, self._data)

    def _show_table(self, settings: Training) -> None:
        data = _BLANK
        if settings.table:
            with suppress(Cancelled), Waiting(self, "Laying out the table…") as waiting:
                data = waiting.result_of(settings.dataset)
        self._data = data
        self.editor.show_dataset(data)
        self.used.setText(str(data) if settings.table else "Type or paste rows, or open a CSV, text or Excel file.")

    def _change(self, change: Callable[[Dataset], Dataset]) -> None:
        sim, data = self.session.sim, self._data
        with self.session.reporting():
            long_edit(self, sim, "Change table", lambda: use_dataset(sim, change(data)))
        self._shown = None
        self.catch_up()

    def _open(self) -> None:
        files = self._window.files
        if path := files.ask_open("Open Table", sheets.FILTER):
            self._replace(lambda: files.wait_for("Reading the table…", partial(sheets.read_dataset, path)))

    def _pasted(self) -> Dataset:
        return sheets.parse_dataset(QApplication.clipboard().text())

    def _replace(self, read: Callable[[], Dataset]) -> None:
        data = with_roles(self.session.sim, read(), ask=self._ask)
        self._change(lambda _: data)

    def _ask(self, data: Dataset, likely: list[int]) -> list[int]:
        places = list(dict.fromkeys([*likely, *range(len(data.columns))]))
        names = [f"{data.columns[place].name} (column {place + 1})" for place in places]
        question = "Which column should the network predict?"
        name, accepted = QInputDialog.getItem(self, "Choose the Target", question, names, editable=False)
        return [places[names.index(name)]] if accepted else []

    def _rename(self, place: int) -> None:
        name, accepted = QInputDialog.getText(self, "Rename Column", "Heading:", text=self._data.columns[place].name)
        if accepted and name.strip():
            self._change(partial(with_choice, place, "name", name.strip()))

    def _show_row(self) -> None:
        row = max(self.editor.view.currentIndex().row(), 0)
        places = np.flatnonzero(self._data.complete == row)
        training.show_row(self.session.sim, int(places[0]) if len(places) else -1)
        self._window.player.step()

    def _save(self) -> None:
        files = self._window.files
        if path := files.ask_save("Save Table", "Table (*.csv)", ".csv"):
            files.write_in_background(path, lambda path: sheets.write_dataset(path, self._data))
