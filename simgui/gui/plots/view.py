"""One widget for any chart: its picture or its numbers, and their export."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QModelIndex, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QPainter
from PySide6.QtWidgets import QStackedLayout, QTableView, QVBoxLayout

from simgui.errors import FileError
from simgui.formats import disk
from simgui.gui.cells import Cells
from simgui.gui.plots.legend import Legend
from simgui.gui.shell.panel import Panel
from simgui.gui.shell.session import Session
from simgui.gui.shell.waiting import Waiting, off_thread
from simgui.gui.widgets import context_menu, window_of
from simgui.simulation.charts import Chart
lazy from simgui.gui.plots.figure import Figure

EXPORTS = {
    ".csv": ("Export Numbers as CSV…", "Table (*.csv)"),
    ".png": ("Export as PNG…", "Picture (*.png)"),
    ".svg": ("Export as SVG…", "Drawing (*.svg)"),
}
_MOST_WIDENED = 30
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEAST_EXPORT = QSize(720, 400)


class ChartView(Panel):
    title = "Chart"
    point_chosen = Signal(int, int)
    """A double-click: the place of the series in the chart, and of the point in the series."""
    row_chosen = Signal(int)
    """A double-click on a row of the table."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chart = Chart()
        self.legend, self.figure, self.table = Legend(), Figure(), QTableView()
        self._cells = Cells(self)
        self._cells.extras[Qt.ItemDataRole.TextAlignmentRole] = lambda row: _RIGHT
        self.table.setModel(self._cells)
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
            numbers = chart.numbers()
            values, self._cells.row_title = numbers.values, dict(enumerate(numbers.labels or ())).get
            self._cells.show(len(values), numbers.names, lambda *cell: f"{values[cell]:.7g}".replace("nan", ""))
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
            off_thread(partial(self.complete().save_csv, path))
        else:
            super().export(path)

    def usual_figure_size(self) -> QSize:
        return self.size().expandedTo(_LEAST_EXPORT)

    @contextmanager
    def laid_out(self, size: QSize) -> Iterator[Panel]:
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
        def write(path: Path) -> None:
            with Waiting(self, f"Exporting “{path.name}”…", frozen=lambda: True) as waiting:
                waiting.in_place(partial(self.export, path))

        files, (title, kinds) = window_of(self).files, EXPORTS[suffix]
        if path := files.ask_save(title.rstrip("…"), kinds, suffix):
            files.write(path, write)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = context_menu(self)
        menu.addAction(
            "Show Picture" if self.shows_table else "Show Numbers", lambda: self.show_table(not self.shows_table)
        )
        menu.addAction("Fit Everything In", self.figure.fit).setEnabled(self.figure.zoomed)
        menu.addSeparator()
        menu.addAction("Copy Picture", self.copy_picture)
        for suffix, (title, _) in EXPORTS.items():
            menu.addAction(title, partial(self.ask_export, suffix))
        menu.popup(event.globalPos())

    def _show_again(self) -> None:
        self.show_chart(self.chart)

    def _choose_row(self, index: QModelIndex) -> None:
        self.row_chosen.emit(index.row())
