"""The table of marks."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QAbstractItemView, QDialog, QDialogButtonBox, QTableView, QVBoxLayout

from simgui.gui.widgets import having, label, plain_tip
from simgui.labs.marking import Marks
from simgui.simulation import Simulation
from simgui.wording import counted

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_ROW, _WIDEST = Qt.ItemDataRole.UserRole, 240


class MarksDialog(QDialog):
    def __init__(self, window: Window, marks: Marks, show: Callable[[Simulation], None]) -> None:
        super().__init__(window)
        self._window, self.marks, self._show = window, marks, show
        self.setWindowTitle(f"Marks: {marks.lab.title}" if marks.lab.title else "Marks")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.table = having(QTableView(), accessibleName="Marks", wordWrap=False, tabKeyNavigation=False)
        self.table.setModel(self._cells())
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setMaximumSectionSize(_WIDEST)
        self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.table.setSortingEnabled(True)
        self.table.resizeColumnsToContents()
        self.table.doubleClicked.connect(self._open)
        mean, troubled = sum(marks["score"]) / len(marks), sum(map(bool, marks["problem"]))
        summary = f"{counted(len(marks), 'hand-in')}, with a mean of {mean:.3g} out of {marks.out_of:g}. "
        summary += f"A problem is noted for {troubled:,}. " * bool(troubled) + "Double-click a row to open it."
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.open_row = buttons.addButton("Open Hand-In", QDialogButtonBox.ButtonRole.ActionRole)
        self.save = buttons.addButton("Save Spreadsheet…", QDialogButtonBox.ButtonRole.ActionRole)
        self.open_row.clicked.connect(lambda: self._open(self.table.currentIndex()))
        self.save.clicked.connect(self._save)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        for widget in (label(summary, wrap=True), self.table, buttons):
            column.addWidget(widget)
        self.table.selectRow(0)
        self.resize(min(940, window.width() - 40), 480)

    def _cells(self) -> QStandardItemModel:
        cells = QStandardItemModel(self)
        cells.setHorizontalHeaderLabels([each.replace("_", " ").capitalize() for each in self.marks.headings])
        for number, row in enumerate(self.marks.rows):
            items = [QStandardItem() for _ in row]
            for item, value in zip(items, row, strict=True):
                is_text = isinstance(value, str)
                item.setData(" ".join(value[:300].split()) if is_text else value, Qt.ItemDataRole.DisplayRole)
                item.setData(number, _ROW)
                if is_text and value:
                    item.setToolTip(plain_tip(value[:2000]))
            cells.appendRow(items)
        return cells

    def _open(self, index: QModelIndex) -> None:
        """It has no path, so that Save cannot replace what was handed in."""
        files, handin = self._window.files, self.marks.handins[index.data(_ROW) or 0]
        files.attempt(
            "The hand-in could not be opened.",
            lambda: self._show(Simulation.from_document(files.wait_for("Opening the hand-in…", handin.document))),
        )

    def _save(self) -> None:
        files = self._window.files
        name = f"{self._window.sim.files.title}-marks"
        if path := files.ask_save("Save Marks", "Spreadsheet (*.csv)", ".csv", name):
            files.write(path, self.marks.save)
