"""The dock of one plot."""

import time
from collections.abc import Callable, Hashable

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QContextMenuEvent, QResizeEvent
from PySide6.QtWidgets import QDockWidget, QHBoxLayout, QSizePolicy, QToolButton, QWidget

from simgui.errors import SimguiError
from simgui.gui.drawing import theme
from simgui.gui.plots.view import ChartView
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.session import Session
from simgui.gui.shell.waiting import off_thread
from simgui.gui.widgets import having, label, plain_tip
from simgui.plots.handles import Plot
from simgui.simulation.charts import Chart

_LONGEST_TAB = 40
_LEAST_REST = 0.012
_REST_PER_WORK = 2
"""After a redraw a plot rests this many times as long, and more in company, so that plots never crowd out the run."""
_BUTTONS = {
    "plot-include": ("plus", "Add the selection to this plot"),
    "plot-settings": ("tune-variant", "Settings of this plot"),
    "plot-more": ("dots-horizontal", "Export, numbers and more"),
    "plot-close": ("close", "Close this plot"),
}


class PlotView(ChartView):
    """Keeps up with its plot."""

    title = "Plot"
    menu_wanted = Signal(QPoint)

    def __init__(self, session: Session, plot: Plot) -> None:
        super().__init__(session)
        self.plot = plot
        self.working = False
        """Whether a worker is making its chart."""
        self._shown: Hashable = None
        self._on_show = False
        self._rest = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._rest.timeout.connect(self.refresh)
        self.figure.clicked.connect(self._click)

    def refresh(self) -> None:
        if self._rest.isActive() or self.working or not self._on_show or not self._is_open():
            return
        start = time.thread_time()
        if (state := self.plot.depends()) != self._shown:
            self._shown = state
            if isinstance(draft := self._draft(), Chart):
                self.show_chart(draft)
            else:
                self.working = True
                if self.chart.empty:
                    self.show_chart(Chart(hint="Working…"))
                Job(self, draft, self._finished, self._failed)
            work = time.thread_time() - start + self.figure.paint_seconds
            self._rest.start(
                round(1000 * max(_LEAST_REST, _REST_PER_WORK * work * min(len(self.session.sim.plots), 3)))
            )

    def complete(self) -> Chart:
        if (state := self.plot.depends()) != self._shown or self.working:
            draft = self.plot.draft()
            self.show_chart(draft if isinstance(draft, Chart) else off_thread(draft))
            if not self.working:  # or else the worker's older chart will take this one's place
                self._shown = state
        return self.chart

    def set_on_show(self, shown: bool) -> None:
        """Behind another tab it draws nothing, though its plot goes on recording."""
        self._on_show = shown
        self._rest.start(0)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_wanted.emit(event.globalPos())

    def _click(self, x: float, y: float) -> None:
        if not self.chart.empty:
            with self.session.reporting():
                self.plot.click(x, y)

    def _is_open(self) -> bool:
        return self.plot.sim is self.session.sim and self.plot in self.session.sim.plots

    def _draft(self) -> Chart | Callable[[], Chart]:
        try:
            return self.plot.draft()
        except SimguiError as error:
            return Chart(hint=str(error))

    def _finished(self, chart: Chart) -> None:
        self.working = False
        self.show_chart(chart)
        self.refresh()

    def _failed(self, error: Exception) -> None:
        self._finished(Chart(hint=str(error)))
        if not isinstance(error, SimguiError):
            raise error


class _Header(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("header")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.name, self._title = label(role="heading"), ""
        self.name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.buttons = {
            id_: having(QToolButton(), objectName=id_, toolTip=tip, accessibleName=tip, iconSize=QSize(16, 16))
            for id_, (_, tip) in _BUTTONS.items()
        }
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 1, 4, 2)
        layout.setSpacing(0)
        layout.addWidget(self.name, 1)
        for button in self.buttons.values():
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            layout.addWidget(button)
        self.restyle()

    def restyle(self) -> None:
        for id_, (icon, _) in _BUTTONS.items():
            self.buttons[id_].setIcon(theme.icon(icon))

    def show_title(self, title: str) -> None:
        self._title = title
        self.layout().activate()  # type: ignore[union-attr]
        self.name.setText(self.name.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, self.name.width()))
        self.name.setToolTip(plain_tip(title))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_title(self._title)


def _tab_title(plot: Plot) -> str:
    """As short as tells it from the others: its kind, then what it shows, and then a number."""
    short = {each: each.label or each.spec.heading() for each in plot.sim.plots}
    if len(alike := [each for each in short if short[each] == short[plot]]) == 1:
        return short[plot]
    title = plot.title[:_LONGEST_TAB]
    twins = [each for each in alike if each.title[:_LONGEST_TAB] == title]
    return f"{title} ({twins.index(plot) + 1})" if twins[0] is not plot else title


class PlotDock(QDockWidget):
    touched = Signal()
    """The user has turned to this plot."""
    wanted = Signal(str)
    """The id of an action to run on it."""
    menu_wanted = Signal(QPoint)

    def __init__(self, session: Session, plot: Plot, parent: QWidget) -> None:
        super().__init__(parent)
        self.plot, self._session = plot, session
        self.view, self.header = PlotView(session, plot), _Header()
        self.setObjectName(f"plot-{plot.entry.id}")
        self.setTitleBarWidget(self.header)
        self.setWidget(self.view)
        for button in self.header.buttons.values():
            button.clicked.connect(self._pressed)
        for part in (self.header, self.view.legend, self.view.figure.viewport(), self.view.table.viewport()):
            part.installEventFilter(self)
        self.view.menu_wanted.connect(self._want_menu)
        self.visibilityChanged.connect(self.view.set_on_show)
        session.restyled.connect(self.header.restyle)

    def follow(self) -> None:
        title = self.plot.title
        self.header.show_title(title)
        self.header.buttons["plot-include"].setEnabled(self.plot.accepts(*self._session.selection))
        self.view.setAccessibleName(title)
        self.view.figure_title = title
        self.setWindowTitle(_tab_title(self.plot).replace("&", "&&"))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            self.touched.emit()
        return False

    def closeEvent(self, event: QCloseEvent) -> None:
        """The system can close a floating dock."""
        if event.spontaneous():
            self.touched.emit()
            self.wanted.emit("plot-close")

    def _pressed(self) -> None:
        button = self.header.buttons[self.sender().objectName()]
        if button.objectName() == "plot-more":
            self._want_menu(button.mapToGlobal(button.rect().bottomLeft()))
        else:
            self.touched.emit()
            self.wanted.emit(button.objectName())

    def _want_menu(self, position: QPoint) -> None:
        self.touched.emit()
        self.menu_wanted.emit(position)
