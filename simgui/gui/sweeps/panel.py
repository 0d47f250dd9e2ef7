"""The sweep panel: what to vary and measure, how to run, and the results as a chart or a table."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QTableView,
    QTabWidget,
    QToolButton,
    QWidget,
)

from simgui.experiments import Results
from simgui.experiments.saving import SWEEP
from simgui.experiments.tables import cell_text
from simgui.gui.cells import Cells
from simgui.gui.forms.editors import capitalised
from simgui.gui.plots.view import ChartView
from simgui.gui.shell.jobs import Job
from simgui.gui.sweeps.design import Design
from simgui.gui.sweeps.frame import ExperimentPanel
from simgui.gui.widgets import having, in_tab_order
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


class SweepPanel(ExperimentPanel[Design]):
    title = "Sweep"
    tools = ("close-sweep-panel",)

    def __init__(self, window: Window, controller: SweepController) -> None:
        actions = {word: window.registry[f"{word}-sweep"] for word in ("run", "cancel", "continue")}
        tabs = having(QTabWidget(), documentMode=True, accessibleName="Results")
        super().__init__(Design(window.session), actions, tabs)
        self._window, self._controller = window, controller
        self._drawn: tuple[object, ...] = (None,)
        self._drawing = False
        self._remarks: list[str] = []
        self.view, self.table, self._rows = ChartView(window.session), QTableView(), Cells(self)
        self._listed: Results | None = None
        self._numbers = np.zeros(0, np.int64)
        """Those of the runs in the table."""
        self._rows.row_title = lambda row: str(self._numbers[row] + 1)
        self.table.setModel(self._rows)
        having(self.table, accessibleName="A row for each run", toolTip="Double-click a row to open that run")
        self.table.verticalHeader().setDefaultSectionSize(22)
        self.table.horizontalHeader().setResizeContentsPrecision(30)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.tabs = tabs
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.addTab(self.view, "Chart")
        self.tabs.addTab(self.table, "Table")
        self.shown_measure = having(QComboBox(), accessibleName="Measure shown", toolTip="Which measure to chart")
        self.shown_measure.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.save = having(QToolButton(), text="Export…", toolTip="Save the chart as a picture, or the table as CSV")
        tools = QHBoxLayout(corner := QWidget())
        tools.setContentsMargins(0, 0, 4, 0)
        tools.addWidget(self.shown_measure)
        tools.addWidget(self.save)
        self.tabs.setCornerWidget(corner)
        controller.changed.connect(self.catch_up)
        self.shown_measure.activated.connect(self.catch_up)
        self.save.clicked.connect(self.ask_export)
        self.view.point_chosen.connect(self._open_point)
        self.table.doubleClicked.connect(self._open_row)

    def refresh(self) -> None:
        super().refresh()
        results = self.tabs.tabBar(), self.shown_measure, self.save, self.table
        in_tab_order([self.design.last_stop, *self.form.tab_stops, *self.buttons.values(), *results])

    def catch_up(self) -> None:
        controller, results, sweep = self._controller, self._controller.results, self.session.sim.model[SWEEP]
        titles = [] if results is None else list(map(title_of, results.measures))
        if titles != [self.shown_measure.itemText(place) for place in range(self.shown_measure.count())]:
            self.shown_measure.clear()
            self.shown_measure.addItems(titles)
        self.shown_measure.setVisible(len(titles) > 1)
        done = 0 if results is None else len(results)
        hint = "No run has finished yet." if results is not None else _READY if sweep.parameters else _HINT
        if self._listed is not results or len(self._numbers) != done:
            self._list(results)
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
        self.say(self._progress(done), controller.problem or ("" if controller.busy else remarks))
        if controller.busy:
            self.soon.start()

    def _list(self, results: Results | None) -> None:
        self._rows.clear()
        self._listed, self._numbers = results, np.zeros(0, np.int64) if results is None else results.numbers
        if results is not None:
            numbers = self._numbers
            self._rows.show(
                len(numbers), _headings(results), lambda row, at: cell_text(results.row(int(numbers[row]))[at])
            )
            self.table.resizeColumnsToContents()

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
            self.soon.start()

        if results and results.total > _MOST_AT_ONCE:
            if self._drawn[0] is not results:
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
        if results.plan.settings != self.session.sim.model[SWEEP]:
            return "The settings have changed. Press Run for new results."
        return f"{counted(done, 'run')}. Double-click a point to open one."

    def _measure(self) -> str | None:
        results = self._controller.results
        return None if results is None else results.measures[self.shown_measure.currentIndex()]

    def _open_point(self, series: int, point: int) -> None:
        if (results := self._controller.results) and results is self._drawn[0]:
            self._controller.open_run(results.number_at(series, point, self._measure()))

    def _open_row(self, index: QModelIndex) -> None:
        self._controller.open_run(int(self._numbers[index.row()]))

    def ask_export(self) -> None:
        kinds, files = ["Picture (*.png)", "Drawing (*.svg)", "Table (*.csv)"], self._window.files
        tabular, results = self.tabs.currentWidget() is self.table, self._controller.results
        path = files.ask_save(
            "Export Sweep", ";;".join(kinds[::-1] if tabular else kinds), ".csv" if tabular else ".png"
        )
        if path and results and path.suffix.lower() == ".csv":
            files.write_in_background(path, results.save_csv)
        elif path and results:
            files.write(path, self.view.export)
