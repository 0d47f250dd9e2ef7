"""The sweep panel: what to vary and measure, how to run, and the results as a chart or a table."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt, QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QProgressBar,
    QScrollArea,
    QTableView,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from simgui.experiments import Results
from simgui.experiments.tables import cell_text
from simgui.gui.forms.editors import capitalised
from simgui.gui.forms.form import Form
from simgui.gui.plots.view import ChartView
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.panel import Panel
from simgui.gui.sweeps.design import Design
from simgui.gui.widgets import having, in_tab_order, label
from simgui.measures import title_of
from simgui.simulation.charts import Chart
from simgui.wording import counted

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window
    from simgui.gui.sweeps.controller import SweepController

_MOST_AT_ONCE = 20_000
_HINT = "Choose what to vary and what to measure, then press Run."
_READY = "Press Run, and the results appear here."


def _headings(results: Results) -> list[str]:
    titles = [*(each.title for each in results.plan.parameters), "Seed", *map(title_of, results.measures)]
    return [*titles, "Problem"] if results.problems else titles


_NARROW, _BROAD, _CHART = 320, 540, 420


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.results: Any = None
        self.numbers: Any = ()
        self._headings: list[str] = []

    def show(self, results: Results | None) -> None:
        self.beginResetModel()
        self.results, self.numbers = results, () if results is None else results.numbers
        self._headings = [] if results is None else _headings(results)
        self.endResetModel()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.numbers)

    def columnCount(self, parent: Any = None) -> int:
        return len(self._headings)

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        return cell_text(self.results.row(int(self.numbers[index.row()]))[index.column()])

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        across = orientation == Qt.Orientation.Horizontal
        return self._headings[section] if across else str(self.numbers[section] + 1)


class SweepPanel(Panel):
    title = "Sweep"
    tools = ("close-sweep-panel",)

    def __init__(self, window: Window, controller: SweepController) -> None:
        super().__init__(window.session)
        self._window, self._controller = window, controller
        self._drawn: Any = None
        self._drawing = False
        self._remarks: list[str] = []
        self.design, self.form = Design(window.session), Form(window.sim.sweep)
        self.status = label(wrap=True)
        self.bar = having(QProgressBar(), accessibleName="Progress", textVisible=False, maximumHeight=6)
        self.view, self.table, self._rows = ChartView(window.session), QTableView(), _Rows(self)
        self.table.setModel(self._rows)
        having(self.table, accessibleName="A row for each run", toolTip="Double-click a row to open that run")
        self.table.verticalHeader().setDefaultSectionSize(22)
        self.table.horizontalHeader().setResizeContentsPrecision(30)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.tabs = having(QTabWidget(), documentMode=True, accessibleName="Results")
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.addTab(self.view, "Chart")
        self.tabs.addTab(self.table, "Table")
        self.shown_measure = having(QComboBox(), accessibleName="Measure shown", toolTip="Which measure to chart")
        self.shown_measure.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.save = having(QToolButton(), text="Export…", toolTip="Save the chart as a picture, or the table as CSV")
        self.buttons = {word: self._button(word) for word in ("run", "cancel", "continue")}
        self._lay_out()
        self.setFocusProxy(self.design.vary)
        self._soon = QTimer(self, singleShot=True, interval=200)
        self._soon.timeout.connect(self.catch_up)
        self.session.advanced.disconnect(self.refresh)
        controller.changed.connect(self.catch_up)
        self.shown_measure.activated.connect(self.catch_up)
        self.save.clicked.connect(self.ask_export)
        self.view.point_chosen.connect(self._open_point)
        self.table.doubleClicked.connect(self._open_row)

    def sizeHint(self) -> QSize:
        return QSize(900, 270)

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint() - QSize(self._settings.minimumWidth() - _NARROW, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow window the settings share one column, and leave the rest to the chart."""
        roomy, ways = self.width() >= _BROAD + _CHART, QBoxLayout.Direction
        self._columns.setDirection(ways.LeftToRight if roomy else ways.TopToBottom)
        self._settings.setFixedWidth(_BROAD if roomy else _NARROW)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():  # a window may be restored in the middle of a long edit
            self.refresh()

    def refresh(self) -> None:
        if self.isVisible():
            self.design.refresh()
            self.form.show_handle(self.session.sim.sweep)
            results = self.tabs.tabBar(), self.shown_measure, self.save, self.table
            in_tab_order([self.design.last_stop, *self.form.tab_stops, *self.buttons.values(), *results])
            self.catch_up()

    def finish_typing(self) -> bool:
        """Once all is accepted, the field lets go of the keys, or the next one would replace its text."""
        accepted = self.design.finish_typing() and self.form.finish_typing()
        if accepted and isinstance(field := self.focusWidget(), QLineEdit) and field.hasFocus():
            self.tabs.setFocus()
        return accepted

    def catch_up(self) -> None:
        controller, results, sweep = self._controller, self._controller.results, self.session.sim.model.sweep
        titles = [] if results is None else list(map(title_of, results.measures))
        if titles != [self.shown_measure.itemText(place) for place in range(self.shown_measure.count())]:
            self.shown_measure.clear()
            self.shown_measure.addItems(titles)
        self.shown_measure.setVisible(len(titles) > 1)
        done = 0 if results is None else len(results)
        hint = "No run has finished yet." if results is not None else _READY if sweep.parameters else _HINT
        if self._rows.results is not results or self._rows.rowCount() != done:
            self._rows.show(results)
            self.table.resizeColumnsToContents()
        if self._drawn != (state := (results, done, self._measure(), hint)) and not self._drawing:
            self._draw(results, hint)
            self._drawn = state
        self.save.setEnabled(bool(done))
        self.bar.setRange(0, 1 if results is None else results.total)
        self.bar.setValue(done)
        self.bar.setVisible(controller.busy or controller.interrupted)
        self.buttons["continue"].setVisible(controller.interrupted)
        self.buttons["cancel"].setVisible(not controller.interrupted)
        remarks = ". ".join(capitalised(remark).removesuffix(".") for remark in self._remarks)
        warning = controller.problem or ("" if controller.busy else remarks)
        self.status.setText(f"{capitalised(warning)[:300]}." if warning else self._progress(done))
        self.status.setObjectName("warning" if warning else "muted")
        self.status.style().polish(self.status)
        if controller.busy:
            self._soon.start()

    def _draw(self, results: Results | None, hint: str) -> None:
        measure = self._measure()

        def work() -> tuple[Chart, list[str]]:
            return (results.chart(measure), results.remarks) if results else (Chart(hint=hint), [])

        def show(found: tuple[Chart, list[str]]) -> None:
            chart, self._remarks = found
            self.view.show_chart(chart)

        def arrived(found: tuple[Chart, list[str]]) -> None:
            self._drawing = False
            show(found)
            self._soon.start()

        if results and results.total > _MOST_AT_ONCE:
            if not self._drawn or self._drawn[0] is not results:
                show((Chart(hint="Working…"), []))
            self._drawing = True
            Job(self, work, arrived)
        else:
            show(work())

    def _progress(self, done: int) -> str:
        controller, results = self._controller, self._controller.results
        if results is None:
            return ""
        if controller.busy:
            return f"{done:,} of {counted(results.total, 'run')}" if done else "Getting ready…"
        if not results.complete:
            return f"Stopped after {done:,} of {counted(results.total, 'run')}."
        if results.plan.settings != self.session.sim.model.sweep:
            return "The settings have changed. Press Run for new results."
        return f"{counted(done, 'run')}. Double-click a point to open one."

    def _measure(self) -> str | None:
        results = self._controller.results
        return None if results is None else results.measures[self.shown_measure.currentIndex()]

    def _open_point(self, series: int, point: int) -> None:
        if (results := self._controller.results) and results is self._drawn[0]:
            self._controller.open_run(results.number_at(series, point, self._measure()))

    def _open_row(self, index: QModelIndex) -> None:
        self._controller.open_run(int(self._rows.numbers[index.row()]))

    def ask_export(self) -> None:
        kinds, files = ["Picture (*.png)", "Drawing (*.svg)", "Table (*.csv)"], self._window.files
        tabular, results = self.tabs.currentWidget() is self.table, self._controller.results
        path = files.ask_save(
            "Export Sweep", ";;".join(kinds[::-1] if tabular else kinds), ".csv" if tabular else ".png"
        )
        if not (path and results):
            return

        def table(path: Path) -> None:
            files.wait_for(f"Exporting “{path.name}”…", lambda: results.save_csv(path))

        files.write(path, table if path.suffix.lower() == ".csv" else self.view.export)

    def _button(self, word: str) -> QToolButton:
        action = self._window.registry[f"{word}-sweep"]
        action.setIconText(word.capitalize())
        button = having(QToolButton(), objectName="primary" if word == "run" else "outlined")
        button.setDefaultAction(action)
        return button

    def _lay_out(self) -> None:
        corner, row = QWidget(), QHBoxLayout()
        tools = QHBoxLayout(corner)
        tools.setContentsMargins(0, 0, 4, 0)
        tools.addWidget(self.shown_measure)
        tools.addWidget(self.save)
        self.tabs.setCornerWidget(corner)
        for button in self.buttons.values():
            row.addWidget(button)
        row.addWidget(self.bar, 1)
        row.addStretch()
        left, layout = QVBoxLayout(), QHBoxLayout(self)
        self._columns = QBoxLayout(QBoxLayout.Direction.TopToBottom)
        for part in (self.design, self.form):
            self._columns.addWidget(part, alignment=Qt.AlignmentFlag.AlignTop)
        self.design.setMinimumWidth(_NARROW - 20)
        self._settings = _scrolling(self._columns, _NARROW)
        left.addWidget(self._settings, 1)
        left.addWidget(having(self.status, maximumWidth=310))
        left.addLayout(row)
        layout.setContentsMargins(10, 6, 0, 6)
        layout.addLayout(left)
        layout.addWidget(self.tabs, 1)


def _scrolling(content: QBoxLayout, width: int) -> QScrollArea:
    holder, area = QWidget(), QScrollArea(widgetResizable=True)
    column = QVBoxLayout(holder)
    column.setContentsMargins(0, 0, 6, 0)
    column.addLayout(content)
    column.addStretch()
    area.setWidget(holder)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFixedWidth(width)
    return area
