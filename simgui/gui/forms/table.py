"""A table of numbers that can be typed, pasted from a spreadsheet or opened from a CSV file."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QFileDialog,
    QHBoxLayout,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from simgui.errors import InvalidValue, SimguiError
from simgui.formats import sheets
from simgui.gui.cells import Index
from simgui.gui.drawing import theme
from simgui.gui.forms.numbers import live_text, number_text, parse_number
from simgui.gui.shell.waiting import Waiting
from simgui.gui.widgets import having, label
from simgui.model.columns import Floats
from simgui.progress import Cancelled
from simgui.wording import counted

_Role, _Key = Qt.ItemDataRole, QKeySequence.StandardKey
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _Numbers(QAbstractTableModel):
    """Has one more row than its values: the blank one in which a new row is typed."""

    typed = Signal(int, int, str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.values: Floats = np.zeros((0, 1))
        self.headings: Sequence[str] = ()
        self.row_titles: Sequence[str] = ()

    def rowCount(self, _parent: object = None) -> int:
        return len(self.values) + 1

    def columnCount(self, _parent: object = None) -> int:
        return self.values.shape[1]

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        if role == _Role.TextAlignmentRole:
            return _RIGHT
        if role not in (_Role.DisplayRole, _Role.EditRole):
            return None
        text = number_text if role == _Role.EditRole else live_text
        return text(self.values[index.row(), index.column()]) if index.row() < len(self.values) else ""

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        if role != _Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self.headings[section] if section < len(self.headings) else str(section + 1)
        if section >= len(self.values):
            return "+"
        return self.row_titles[section] if section < len(self.row_titles) else str(section + 1)

    def setData(self, index: Index, value: str, role: int = _Role.EditRole) -> bool:
        if value.strip() and value != self.data(index, role):
            self.typed.emit(index.row(), index.column(), value)
        return True


class _Cells(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.itemDelegate().closeEditor.connect(self._typed)

    def _typed(self, _editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter moves down, as in a spreadsheet."""
        below = self.currentIndex().siblingAtRow(self.currentIndex().row() + 1)
        if hint == hint.SubmitModelCache and below.isValid():
            self.setCurrentIndex(below)


def _finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise InvalidValue("", "should hold only finite numbers")
    return values


class NumberTable(QWidget):
    edited = Signal(object)
    """The user has changed the numbers, to this array."""
    refused = Signal(str)

    def __init__(self, *, fixed_columns: bool = False, blank: str = "") -> None:
        """`blank` says what an empty table means."""
        super().__init__()
        self._blank = blank
        self._fixed_columns, self._numbers, self._size = fixed_columns, _Numbers(self), label(role="muted")
        self.notes = label(role="muted", wrap=True)
        """What the last file or paste held besides the numbers."""
        self.notes.hide()
        self._numbers.typed.connect(self._typed)
        self.view = having(_Cells(), accessibleName="Numbers", tabKeyNavigation=False, minimumHeight=110)
        self.view.setModel(self._numbers)
        self.view.horizontalHeader().setDefaultSectionSize(62)
        self.view.horizontalHeader().setDefaultAlignment(_RIGHT)
        self.view.verticalHeader().setDefaultSectionSize(22)
        self.view.installEventFilter(self)
        self.setFocusProxy(self.view)
        self.buttons: dict[str, QToolButton] = {}
        self._icons: dict[str, str] = {}
        tools = QHBoxLayout()
        tools.setSpacing(0)
        for name, icon, tip, change in (
            ("paste", "content-paste", "Replace all with cells copied from a spreadsheet", self._pasted_whole),
            ("open", "folder-open-outline", "Replace all with a CSV file", self._opened),
            ("add-column", "table-column-plus-after", "Add a column", lambda: np.pad(self.values, ((0, 0), (0, 1)))),
            ("remove-column", "table-column-remove", "Remove the current column", self._without_column),
            ("remove-rows", "table-row-remove", "Remove the selected rows", self._without_rows),
        ):
            button = self.buttons[name] = having(QToolButton(self), toolTip=tip, accessibleName=tip)
            button.clicked.connect(lambda _checked=False, change=change: self._change(change))
            button.setHidden(fixed_columns and name.endswith("column"))
            self._icons[name] = icon
            tools.addWidget(button)
        tools.addStretch()
        tools.addWidget(self._size)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.view)
        layout.addLayout(tools)
        layout.addWidget(self.notes)
        self._restyle()

    @property
    def values(self) -> Floats:
        return self._numbers.values

    def display(self, rows: ArrayLike, headings: Sequence[str] | None = None) -> None:
        """An array is shown without a copy, and never written to."""
        values, numbers = np.asarray(rows, float), self._numbers
        values = values if values.ndim == 2 else values.reshape(-1, 1)
        headings = numbers.headings if headings is None else list(headings)
        added = len(values) - len(self.values)
        if added >= 0 and values.shape[1] == self.values.shape[1] and headings == numbers.headings:
            if added:  # a reset would take the focus from whoever is typing a new row
                numbers.beginInsertRows(QModelIndex(), len(self.values) + 1, len(values))
            numbers.values = values
            if added:
                numbers.endInsertRows()
            self.view.viewport().update()
            self.view.verticalHeader().viewport().update()
        else:
            current = self.view.currentIndex()
            row, column = current.row(), current.column()
            numbers.beginResetModel()
            numbers.values, numbers.headings = values, headings
            numbers.endResetModel()
            self.view.setCurrentIndex(numbers.index(row, column))
        self._size.setText(f"{len(values):,} by {values.shape[1]:,}" if len(values) else self._blank or "empty")

    def title_rows(self, titles: Sequence[str]) -> None:
        if titles != self._numbers.row_titles:
            self._numbers.row_titles = titles
            self._numbers.headerDataChanged.emit(Qt.Orientation.Vertical, 0, len(self.values))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._restyle()

    def eventFilter(self, _view: QObject, event: QEvent) -> bool:
        """Here these keys are the table's, and not the window's."""
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        erases = event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
        ours = erases or event.matches(_Key.Paste) or event.matches(_Key.Copy)
        if event.type() == QEvent.Type.ShortcutOverride:
            if claimed := ours or event.matches(_Key.SelectAll) or event.text() == ".":
                event.accept()
            return claimed
        if event.matches(_Key.Copy):
            QApplication.clipboard().setText(self._text_of(*self._selected()))
        elif ours:
            self._change(self._without_rows if erases else self._pasted_here)
        return ours

    def _restyle(self) -> None:
        for name, button in self.buttons.items():
            button.setIcon(theme.icon(self._icons[name]))

    def _change(self, new_values: Callable[[], Floats | None]) -> None:
        try:
            if (values := new_values()) is None:
                return
            if self._fixed_columns and values.shape[1] != (width := self.values.shape[1]):
                raise InvalidValue("", f"should have {counted(width, 'column')}, not {values.shape[1]:,}")
        except Cancelled:
            pass
        except SimguiError as error:
            self.refused.emit(str(error))
        else:
            self.display(values)
            self.edited.emit(self.values)

    def _typed(self, row: int, column: int, text: str) -> None:
        self._change(lambda: self._overlaid(row, column, np.array([[parse_number(text)]])))

    def _overlaid(self, row: int, column: int, block: Floats) -> Floats:
        _finite(block)
        bottom, right = row + len(block), column + block.shape[1]
        room = [(0, max(end, 0)) for end in np.subtract((bottom, right), self.values.shape)]
        with Waiting(self, "Changing the table…") as waiting:  # merely to copy the largest takes a while
            values = waiting.result_of(partial(np.pad, self.values, room))
        values[row:bottom, column:right] = block
        return values

    def _text_of(self, rows: list[int], columns: list[int]) -> str:
        return sheets.number_lines(self.values[np.ix_(rows, columns)]).replace(",", "\t")

    def _pasted_here(self) -> Floats | None:
        current, block = self.view.currentIndex(), self._noted(sheets.parse_sheet(QApplication.clipboard().text()))
        return self._overlaid(max(current.row(), 0), max(current.column(), 0), block)

    def _pasted_whole(self) -> Floats | None:
        return self._noted(sheets.parse_sheet(QApplication.clipboard().text()))

    def _opened(self) -> Floats | None:
        path, _ = QFileDialog.getOpenFileName(self, "Open Table", "", f"{sheets.FILTER};;All files (*)")
        if not path:
            return None
        return self._noted(sheets.read_sheet(path))

    def _noted(self, sheet: sheets.Sheet) -> Floats:
        self.notes.setText(" ".join(sheet.notes))
        self.notes.setVisible(bool(sheet.notes))
        return sheet.values

    def _selected(self) -> tuple[list[int], list[int]]:
        ranges = list(self.view.selectionModel().selection())  # type: ignore[call-overload]
        rows = {row for each in ranges for row in range(each.top(), min(each.bottom() + 1, len(self.values)))}
        return sorted(rows), sorted({column for each in ranges for column in range(each.left(), each.right() + 1)})

    def _without_rows(self) -> Floats | None:
        return np.delete(self.values, rows, 0) if (rows := self._selected()[0]) else None

    def _without_column(self) -> Floats | None:
        return np.delete(self.values, self.view.currentIndex().column(), 1) if self.values.shape[1] > 1 else None
