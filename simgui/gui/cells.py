"""The model behind every table that is only read."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole


class Cells(QAbstractTableModel):
    """Read-only, and made only as they come into sight."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._rows = 0
        self._headings: list[str] = []
        self._cell: Callable[[int, int], object] = lambda row, column: ""
        self.extras: dict[int, Callable[[int], object]] = {}
        """For other roles than the text, what a row gives."""
        self.row_title: Callable[[int], str | None] = lambda row: None

    def show(self, rows: int, headings: Sequence[str], cell: Callable[[int, int], object]) -> None:
        """The view keeps its place if the shape stays."""
        if (rows, list(headings)) != (self._rows, self._headings):
            self.beginResetModel()
            self._rows, self._headings, self._cell = rows, list(headings), cell
            self.endResetModel()
        elif rows and headings:
            self._cell = cell
            self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, len(headings) - 1))

    def clear(self) -> None:
        self.show(0, [], self._cell)

    def rowCount(self, _parent: object = None) -> int:
        return self._rows

    def columnCount(self, _parent: object = None) -> int:
        return len(self._headings)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        if role == _Role.DisplayRole:
            return self._cell(index.row(), index.column())
        return self.extras[role](index.row()) if role in self.extras else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        if role != _Role.DisplayRole:
            return None
        return self._headings[section] if orientation == Qt.Orientation.Horizontal else self.row_title(section)
