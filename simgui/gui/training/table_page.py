"""The page on which the table is typed, pasted, opened or recorded, and its columns get their roles."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtWidgets import QApplication, QInputDialog, QMenu, QToolButton

from simgui import training
from simgui.formats import sheets
from simgui.formats.numerals import is_missing
from simgui.gui.forms.numbers import parse_number
from simgui.gui.shell.waiting import Waiting, long_edit
from simgui.gui.training.answers import Answers, BackgroundQuery
from simgui.gui.training.controller import TrainingController
from simgui.gui.training.pages import Page, row_of
from simgui.gui.training.table_editor import DatasetTable
from simgui.gui.widgets import action_button, having, label
from simgui.model.columns import Floats
from simgui.model.dataset import Column, Dataset
from simgui.progress import Cancelled
from simgui.training.roles import with_targets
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
        self.editor.edited.connect(lambda values: self._change(partial(_with_values, values)))
        self.editor.typed.connect(lambda *cell: self._change(partial(_with_cell, *cell)))
        self.editor.column_removed.connect(lambda place: self._change(partial(_without_column, place)))
        self.editor.chosen.connect(lambda *choice: self._change(partial(_with_choice, *choice)))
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
            self._change(partial(_with_choice, place, "name", name.strip()))

    def _show_row(self) -> None:
        row = max(self.editor.view.currentIndex().row(), 0)
        places = np.flatnonzero(self._data.complete == row)
        training.show_row(self.session.sim, int(places[0]) if len(places) else -1)
        self._window.player.step()

    def _save(self) -> None:
        files = self._window.files
        if path := files.ask_save("Save Table", "Table (*.csv)", ".csv"):
            files.write_in_background(path, lambda path: sheets.write_dataset(path, self._data))


def _with_choice(place: int, field: str, choice: Any, data: Dataset) -> Dataset:
    if field == "name":
        return data.with_column(place, data.columns[place].replace(name=choice))
    if field == "type":
        return data.with_type(place, choice)
    lone_target = choice == "target" and not data.having("target")
    return with_targets(data, [place]) if lone_target else data.with_role(place, choice)


def _with_cell(row: int, place: int, text: str, data: Dataset) -> Dataset:
    """The other cells of a new row are missing until they are typed."""
    column, cell = data.columns[place], np.nan
    values = np.pad(data.values, ((0, int(row == len(data.values))), (0, 0)), constant_values=np.nan)
    if not is_missing(text) and column.type == "number":
        cell = parse_number(text)
    elif not is_missing(text):
        column = column.replace(words=list(dict.fromkeys([*column.words, text])))
        cell = column.words.index(text)
    values[row, place] = cell
    return Dataset(data.with_column(place, column).columns, values, data.notes)


def _with_values(values: Floats, data: Dataset) -> Dataset:
    """New blank columns are inputs, and go before the last targets."""
    columns, width = list(data.columns), len(data.columns)
    added, end = values.shape[1] - width, width
    while end and columns[end - 1].role == "target" and not values[:, width:].any():
        end -= 1
    columns[end:end] = [Column(name=f"input {end + number + 1}") for number in range(added)]
    order = [*range(end), *range(width, width + added), *range(end, width)]
    return Dataset(tuple(columns), values[:, order], data.notes)


def _without_column(place: int, data: Dataset) -> Dataset:
    return Dataset(data.columns[:place] + data.columns[place + 1 :], np.delete(data.values, place, 1), data.notes)
