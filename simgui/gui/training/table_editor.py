"""A dataset's cells, under headings that show and change the type and role of each column."""

from collections.abc import Callable, Sequence
from typing import cast, get_args

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QIdentityProxyModel, QPoint, Qt, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QApplication, QHBoxLayout, QMenu, QVBoxLayout

from simgui.formats import sheets
from simgui.gui.cells import Cells, Index
from simgui.gui.forms.table import NumberTable
from simgui.gui.training.answers import Answers, table_of
from simgui.model.columns import Floats
from simgui.model.dataset import Column, Dataset, Role, Type

_Data = Qt.ItemDataRole
_CHOICES = {"role": get_args(Role), "type": get_args(Type)}


class _Words(QIdentityProxyModel):
    """Shows words in place of their codes, and nothing for a missing cell."""

    def __init__(self, table: DatasetTable) -> None:
        super().__init__(table)
        self._table = table

    def data(self, index: Index, role: int = _Data.DisplayRole) -> object:
        values, columns, row, place = self._table.values, self._table.columns, index.row(), index.column()
        if row < len(values) and place < len(columns):
            cell, column = values[row, place], columns[place]
            if role == _Data.ForegroundRole and column.role in ("label", "ignored"):
                return self._table.palette().placeholderText()
            if role in (_Data.DisplayRole, _Data.EditRole) and np.isnan(cell):
                return "?"
            if role in (_Data.DisplayRole, _Data.EditRole) and 0 <= cell < len(column.words):
                return column.words[int(cell)]
        return super().data(index, role)

    def setData(self, index: Index, value: str, role: int = _Data.EditRole) -> bool:
        if value.strip() and value != self.data(index, role):
            self._table.typed.emit(index.row(), index.column(), [[value.strip()]])
        return True


class DatasetTable(NumberTable):
    """Leaves typing, opening and pasting to its owner, since they may bring words."""

    typed = Signal(int, int, object)
    """Rows of text, with the row and column of the first cell."""
    chosen = Signal(int, str, str)
    column_removed = Signal(int)
    rename_asked = Signal(int)

    def __init__(self, open_file: Callable[[], None], paste: Callable[[], None]) -> None:
        self._open_file, self._paste = open_file, paste
        self.columns: tuple[Column, ...] = ()
        super().__init__()
        words = _Words(self)
        words.setSourceModel(self.view.model())
        self.view.setModel(words)
        self.buttons["open"].setToolTip("Replace all with a CSV, text or Excel file")
        self.menu, header = QMenu(self), self.view.horizontalHeader()
        header.setToolTip("Click to change a column's role, type or name")
        header.sectionClicked.connect(self._offer)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._offer_current)
        self.outputs = Cells(self)
        self._beside = table_of(self.outputs, "Outputs")
        self._lay_out_outputs()
        self._fit_columns()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and hasattr(self, "_beside"):
            self._fit_columns()

    def show_answers(self, answers: Answers | None, data: Dataset) -> None:
        """The network's output for each complete row, in columns that stay in sight."""
        places = np.full(len(data.values) + 1, -1)
        places[data.complete] = np.arange(len(data.complete))

        def cell(row: int, column: int) -> str:
            if answers is None or (place := int(places[row])) < 0:
                return ""
            return answers.uses[place] if column else answers.output(place)

        self.outputs.show(len(places), ["Output\nof the network", "Used for\n"], cell)
        self._beside.setVisible(len(data.values) > 0)
        if answers and not self.view.currentIndex().isValid() and (targets := data.having("target")):
            self.view.scrollTo(self.view.model().index(max(self.view.rowAt(0), 0), targets[0]))

    def _fit_columns(self) -> None:
        """To their headings, which grow in a presentation."""
        advance = self.fontMetrics().horizontalAdvance
        own, output = advance("category, target ▾") + 14, advance("of the network") + 14
        self.view.horizontalHeader().setDefaultSectionSize(own)
        self._beside.horizontalHeader().setDefaultSectionSize(output)
        self._beside.setFixedWidth(2 * output + 4)

    def _lay_out_outputs(self) -> None:
        """Both tables scroll as one, so both have a bar below."""
        beside, row, column = self._beside, QHBoxLayout(), cast(QVBoxLayout, self.layout())
        beside.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for view, other in ((self.view, beside), (beside, self.view)):
            view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
            view.verticalScrollBar().valueChanged.connect(other.verticalScrollBar().setValue)
            column.removeWidget(view)
            row.addWidget(view)
        column.insertLayout(0, row)

    def show_dataset(self, data: Dataset) -> None:
        self.columns = data.columns
        headings = [f"{'→ ' * (each.role == 'target')}{each.name}\n{each.type}, {each.role} ▾" for each in data.columns]
        self.display(data.values, headings)

    def display(self, rows: ArrayLike, headings: Sequence[str] | None = None) -> None:
        row, column = self.view.currentIndex().row(), self.view.currentIndex().column()
        super().display(rows, headings)
        if not self.view.currentIndex().isValid():
            self.view.setCurrentIndex(self.view.model().index(row, column))

    def _opened(self) -> None:
        self._open_file()

    def _text_of(self, rows: list[int], columns: list[int]) -> str:
        chosen = Dataset(tuple(self.columns[place] for place in columns), self.values[np.ix_(rows, columns)])
        return "".join(sheets.dataset_lines(chosen, "\t"))

    def _pasted_here(self) -> None:
        """What has several columns takes the place of an empty table."""
        current = self.view.currentIndex()
        numbers = self.columns[max(current.column(), 0)].type == "number"
        rows = sheets.parse_cells(QApplication.clipboard().text(), numbers=numbers)
        if not len(self.values) and current.column() <= 0 and any(len(row) > 1 for row in rows):
            self._paste()
        elif rows:
            self.typed.emit(max(current.row(), 0), max(current.column(), 0), rows)

    def _pasted_whole(self) -> None:
        self._paste()

    def _without_column(self) -> Floats | None:
        if len(self.columns) > 1:
            self.column_removed.emit(self.view.currentIndex().column() % len(self.columns))
        return None

    def _offer(self, place: int) -> None:
        self.menu.clear()
        for field, choices in _CHOICES.items():
            self.menu.addAction(field.title()).setEnabled(False)
            group = QActionGroup(self.menu)
            for choice in choices:
                action = group.addAction(self.menu.addAction(choice.title()))
                action.setCheckable(True)
                action.setChecked(getattr(self.columns[place], field) == choice)
                action.triggered.connect(lambda _=False, each=(place, field, choice): self.chosen.emit(*each))
            self.menu.addSeparator()
        self.menu.addAction("Rename…", lambda: self.rename_asked.emit(place))
        header = self.view.horizontalHeader()
        self.menu.popup(header.mapToGlobal(QPoint(header.sectionViewportPosition(place), header.height())))

    def _offer_current(self) -> None:
        self._offer(max(self.view.currentIndex().column(), 0))
