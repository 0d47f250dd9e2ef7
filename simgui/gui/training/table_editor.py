"""Widgets for a dataset: its cells, and the type and role of each column."""

from collections.abc import Callable
from typing import Any, get_args

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QIdentityProxyModel, Qt, Signal
from PySide6.QtWidgets import QComboBox, QHeaderView, QStyledItemDelegate, QTableView, QWidget

from simgui.gui.forms.table import NumberTable
from simgui.gui.widgets import having
from simgui.model.columns import Floats
from simgui.model.dataset import Column, Role, Type

_Data = Qt.ItemDataRole
_FIELDS = ("name", "type", "role")
_CHOICES = {"type": get_args(Type), "role": get_args(Role)}


class _Words(QIdentityProxyModel):
    """Shows words in place of their codes, and nothing for a missing cell."""

    def __init__(self, table: "DatasetTable") -> None:
        super().__init__(table)
        self._table = table

    def data(self, index: Any, role: int = _Data.DisplayRole) -> Any:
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

    def setData(self, index: Any, value: Any, role: int = _Data.EditRole) -> bool:
        if value.strip() and value != self.data(index, role):
            self._table.typed.emit(index.row(), index.column(), value.strip())
        return True


class DatasetTable(NumberTable):
    """Leaves typing, opening and pasting a whole table to its owner, since they may bring words."""

    typed = Signal(int, int, str)
    column_removed = Signal(int)

    def __init__(self, open_file: Callable[[], None], paste: Callable[[], None]) -> None:
        self._open_file, self._paste = open_file, paste
        self.columns: tuple[Column, ...] = ()
        super().__init__()
        words = _Words(self)
        words.setSourceModel(self.view.model())
        self.view.setModel(words)
        self.buttons["open"].setToolTip("Replace all with a CSV, text or Excel file")

    def display(self, rows: Any, headings: Any = None) -> None:
        row, column = self.view.currentIndex().row(), self.view.currentIndex().column()
        super().display(rows, headings)
        if not self.view.currentIndex().isValid():
            self.view.setCurrentIndex(self.view.model().index(row, column))

    def _opened(self) -> None:
        self._open_file()

    def _pasted_whole(self) -> Any:
        self._paste()

    def _without_column(self) -> Floats | None:
        if len(self.columns) > 1:
            self.column_removed.emit(self.view.currentIndex().column() % len(self.columns))
        return None


class _Columns(QAbstractTableModel):
    chosen = Signal(int, str, str)
    columns: tuple[Column, ...] = ()

    def rowCount(self, _parent: Any = None) -> int:
        return len(self.columns)

    def columnCount(self, _parent: Any = None) -> int:
        return len(_FIELDS)

    def flags(self, index: Any) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Data.DisplayRole) -> Any:
        shown = role == _Data.DisplayRole and orientation == Qt.Orientation.Horizontal
        return ("Column", "Type", "Role")[section] if shown else None

    def data(self, index: Any, role: int = _Data.DisplayRole) -> Any:
        field = _FIELDS[index.column()]
        text = getattr(self.columns[index.row()], field)
        texts = {_Data.DisplayRole: text + " ▾" * (field in _CHOICES), _Data.EditRole: text}
        return (texts | {_Data.ToolTipRole: Column.field(field).description}).get(role)  # type: ignore[call-overload]

    def setData(self, index: Any, value: Any, role: int = _Data.EditRole) -> bool:
        if value.strip() and value != self.data(index, role):
            self.chosen.emit(index.row(), _FIELDS[index.column()], value.strip())
        return True


class _Chooser(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: Any, index: Any) -> QWidget:
        if (field := _FIELDS[index.column()]) not in _CHOICES:
            return super().createEditor(parent, option, index)
        box = having(QComboBox(parent), accessibleName=field.title())
        box.addItems(_CHOICES[field])
        box.activated.connect(self._chosen)
        return box

    def _chosen(self) -> None:
        box: Any = self.sender()
        self.commitData.emit(box)
        self.closeEditor.emit(box)


class ColumnList(QTableView):
    """A row for each column. One click on a type or a role offers the others."""

    def __init__(self) -> None:
        super().__init__()
        having(self, accessibleName="Columns", tabKeyNavigation=False, minimumWidth=250, maximumWidth=280)
        self._columns = _Columns(self)
        self.chosen = self._columns.chosen
        self.setModel(self._columns)
        self.setItemDelegate(_Chooser(self))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(22)
        self.horizontalHeader().setDefaultSectionSize(84)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.clicked.connect(self._offer)

    def display(self, columns: tuple[Column, ...]) -> None:
        if len(columns) == len(self._columns.columns):
            self._columns.columns = columns
            self.viewport().update()
        else:
            self._columns.beginResetModel()
            self._columns.columns = columns
            self._columns.endResetModel()

    def _offer(self, index: Any) -> None:
        if index.column():
            self.edit(index)
            if isinstance(box := self.indexWidget(index), QComboBox):
                box.showPopup()
