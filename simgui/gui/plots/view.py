"""One widget for any chart: its picture or its numbers, and their export."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QPainter
from PySide6.QtWidgets import QMenu, QStackedLayout, QTableView, QVBoxLayout, QWidget

from simgui.errors import FileError
from simgui.formats import disk
from simgui.gui.plots.legend import Legend
from simgui.gui.shell.panel import Panel
from simgui.gui.shell.session import Session
from simgui.gui.widgets import having
from simgui.simulation.charts import Chart, Numbers

EXPORTS = {
    ".csv": ("Export Numbers as CSV…", "Table (*.csv)"),
    ".png": ("Export as PNG…", "Picture (*.png)"),
    ".svg": ("Export as SVG…", "Drawing (*.svg)"),
}
_MOST_WIDENED = 30
_LEAST_EXPORT = QSize(720, 400)


class _Sheet(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._numbers = Chart().numbers()

    def show(self, numbers: Numbers) -> None:
        alike = list(numbers.names) == list(self._numbers.names) and numbers.values.shape == self._numbers.values.shape
        if alike:  # so that the selection stays
            self._numbers = numbers
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))
        else:
            self.beginResetModel()
            self._numbers = numbers
            self.endResetModel()

    def rowCount(self, parent: Any = None) -> int:
        return len(self._numbers.values)

    def columnCount(self, parent: Any = None) -> int:
        return len(self._numbers.names)

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        value = self._numbers.values[index.row(), index.column()]
        return f"{value:.7g}".replace("nan", "") if role == Qt.ItemDataRole.DisplayRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        words = self._numbers.names if orientation == Qt.Orientation.Horizontal else self._numbers.labels
        return words[section] if words and section < len(words) else None


class ChartView(Panel):
    title = "Chart"
    point_chosen = Signal(int, int)
    """A double-click: the place of the series in the chart, and of the point in the series."""
    row_chosen = Signal(int)
    """A double-click on a row of the table."""

    def __init__(self, session: Session) -> None:
        from simgui.gui.plots.figure import Figure

        super().__init__(session)
        self.chart = Chart()
        self.legend, self.figure, self.table = Legend(), Figure(), QTableView()
        self._sheet = _Sheet(self)
        self.table.setModel(self._sheet)
        self.table.setFrameShape(QTableView.Shape.NoFrame)
        self.table.verticalHeader().setDefaultSectionSize(22)
        self.table.setAccessibleName("The chart's numbers")
        self._pages = QStackedLayout()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.legend)
        layout.addLayout(self._pages, 1)
        self._pages.addWidget(self.figure)  # only now, or it would show as a window of its own and take the focus
        self._pages.addWidget(self.table)
        self.setMinimumSize(200, 130)
        self.figure.point_chosen.connect(self.point_chosen)
        self.table.doubleClicked.connect(self._choose_row)
        session.restyled.connect(self._show_again)
        session.restyled.connect(self._magnify_parts)
        self._show_again()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._magnify_parts()
        return super().event(event)

    def _magnify_parts(self) -> None:
        for part in (self.legend, self.figure):
            part.magnify(1.0 if self.isWindow() else self.session.magnification)  # an export's twin is a window

    @property
    def shows_table(self) -> bool:
        return self._pages.currentWidget() is self.table

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self.legend.show_chart(chart)
        self.figure.show_chart(chart)
        if self.shows_table:
            self._sheet.show(numbers := chart.numbers())
            self.table.verticalHeader().setVisible(bool(numbers.labels))
            header = self.table.horizontalHeader()
            for column in range(min(header.count(), _MOST_WIDENED)):
                header.resizeSection(column, max(header.sectionSize(column), header.sectionSizeHint(column)))

    def show_table(self, shown: bool) -> None:
        self._pages.setCurrentWidget(self.table if shown else self.figure)
        self._show_again()

    def refresh(self) -> None:
        """A chart changes only through `show_chart`."""

    def sizeHint(self) -> QSize:
        return QSize(360, 190)

    def draw(self, painter: QPainter, *, exporting: bool) -> None:
        self.legend.draw(painter)
        self.figure.draw(painter, QRectF(QPoint(0, self.legend.height()), self.figure.size()))

    def complete(self) -> Chart:
        """The chart, brought up to date for an export."""
        return self.chart

    def export(self, path: disk.PathLike) -> None:
        """Write a CSV, a PNG or an SVG, as the suffix says."""
        if (suffix := Path(path).suffix.lower()) not in EXPORTS:
            raise FileError(f"{path}: a chart's name should end in .csv, .png or .svg")
        if suffix == ".csv":
            self.complete().save_csv(path)
        else:
            super().export(path)

    def usual_figure_size(self) -> QSize:
        return self.size().expandedTo(_LEAST_EXPORT)

    @contextmanager
    def posed(self, size: QSize) -> Iterator[Panel]:
        """A twin, since this one may be small, behind a tab or showing its table."""
        twin = ChartView(self.session)
        try:
            twin.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            twin.setFixedSize(size)
            twin.show_chart(self.complete())
            twin.show()
            twin.layout().activate()  # type: ignore[union-attr]
            twin.figure.zoom_like(self.figure)
            yield twin
        finally:
            twin.hide()
            twin.deleteLater()

    def ask_export(self, suffix: str) -> None:
        owner: Any = self
        while not hasattr(owner, "files"):  # it may stand in a dialog or a floating dock
            owner = owner.parent()
        title, kinds = EXPORTS[suffix]
        path = owner.files.ask_save(title.rstrip("…"), kinds, suffix)
        if not path:
            return

        def write() -> None:
            if path.suffix.lower() == ".csv":
                owner.files.wait_for(f"Exporting “{path.name}”…", functools.partial(self.complete().save_csv, path))
            else:
                self.export(path)

        if owner.files.attempt("The chart could not be exported.", write):
            self.session.say(f"Exported {path.name}")

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = having(QMenu(self), objectName="context-menu")
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(
            "Show Picture" if self.shows_table else "Show Numbers", lambda: self.show_table(not self.shows_table)
        )
        menu.addAction("Fit Everything In", self.figure.fit).setEnabled(self.figure.zoomed)
        menu.addSeparator()
        menu.addAction("Copy Picture", self.copy_picture)
        for suffix, (title, _) in EXPORTS.items():
            menu.addAction(title, functools.partial(self.ask_export, suffix))
        menu.popup(event.globalPos())

    def _show_again(self) -> None:
        self.show_chart(self.chart)

    def _choose_row(self, index: QModelIndex) -> None:
        self.row_chosen.emit(index.row())
