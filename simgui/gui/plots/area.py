"""Keeps a dock below the canvas for each plot of the simulation, and shares that room with wide panels."""

import itertools
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtWidgets import QDockWidget

from simgui.gui.forms import FormDialog
from simgui.gui.plots.dock import PlotDock
from simgui.gui.plots.steps import settings_of
from simgui.gui.shell.jobs import Job
from simgui.plots.handles import Plot

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

MENU = (
    *("plot-settings", "plot-include", "|", "plot-numbers", "plot-zoom-out", "|"),
    *("plot-export-csv", "plot-export-png", "plot-export-svg", "|", "plot-close"),
)
_BOTTOM = Qt.DockWidgetArea.BottomDockWidgetArea
_READABLE_WIDTH = 320
_HEIGHT_SHARE, _GENEROUS_SHARE = 0.31, 0.48
_SETTLED_MS = 1500


class PlotArea(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self.docks: dict[Plot, PlotDock] = {}
        self.current: PlotDock | None = None
        """The one that the menu's commands act on: the newest, or the last one clicked."""
        self._dialogs: dict[Plot, FormDialog] = {}
        window.session.changed.connect(self._follow)
        window.registry["reset-layout"].triggered.connect(self.tidy)
        self._sim = window.sim
        self._capacity = self._fitting()
        window.installEventFilter(self)
        self._idle = QTimer(self, interval=_SETTLED_MS)
        self._idle.timeout.connect(self._load_charts)
        self._idle.start()
        self._follow()

    def _load_charts(self) -> None:
        """Together with a first dock, importing pyqtgraph would hold the window for too long. A run would stutter."""
        if not (self._window.player.running or Job.any_running()):
            self._idle.stop()
            import_module("simgui.gui.plots.figure")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self._capacity != self._fitting():
            self._capacity = self._fitting()
            QTimer.singleShot(0, self, lambda: self._arrange([dock for tabs in self._columns() for dock in tabs]))
        return False

    def edit_settings(self, plot: Plot) -> None:
        if plot not in self._dialogs:
            dialog = FormDialog(self._window, self._window.session, "Plot Settings", settings_of(plot))
            self._dialogs[plot] = dialog
            dialog.finished.connect(lambda: self._dialogs.pop(plot, None))
        self._dialogs[plot].show()
        self._dialogs[plot].raise_()

    def tidy(self) -> None:
        """Put all of them back below the canvas."""
        self._arrange(list(self.docks.values()))

    def admit(self, wide: QDockWidget, height: int) -> None:
        """A wide panel leaves no room beside it, so everything below the canvas becomes tabs."""
        window = self._window
        if self._is_below(wide):
            tabs = [*self._wide(), *(dock for column in self._columns() for dock in column), wide]
            for earlier, later in itertools.pairwise(tabs):
                window.tabifyDockWidget(earlier, later)
            wide.show()  # only now, or the window would grow to hold them side by side
            window.resizeDocks([wide], [self._width()], Qt.Orientation.Horizontal)
            window.resizeDocks(
                [wide],
                [max([height, *(tab.height() for tab in self._wide() if tab is not wide)])],
                Qt.Orientation.Vertical,
            )

    def _is_below(self, dock: QDockWidget) -> bool:
        return self._window.dockWidgetArea(dock) == _BOTTOM and not dock.isFloating()

    def _wide(self) -> list[QDockWidget]:
        return [dock for dock in self._window.docks.values() if self._is_below(dock) and not dock.isHidden()]

    def _arrange(self, docks: list[PlotDock]) -> None:
        for dock in docks:
            dock.setFloating(False)
            self._window.removeDockWidget(dock)
        for dock in self.docks.values():
            if dock in docks:
                self._place(dock)
        QTimer.singleShot(0, self, lambda: self._settle([] if self._wide() else list(self.docks)[::-1], True))

    def _follow(self) -> None:
        plots, first = list(self._window.sim.plots), not self.docks
        opened, self._sim = self._sim is not self._window.sim, self._window.sim
        gone, new = [plot for plot in self.docks if plot not in plots], [p for p in plots if p not in self.docks]
        for plot in gone:
            self._remove(plot)
        first |= not self.docks
        if first and new:
            self._window.docking.make_room()
        for plot in new:
            self._add(plot)
        for dock in self.docks.values():
            dock.follow()
        if self.docks and (gone or new):
            self._share_room(height=first)
            # Docks take their places, and become tabs, only once the window has laid itself out again.
            QTimer.singleShot(0, self, lambda: self._settle(new[::-1], first, opened=opened))

    def _settle(self, raised: list[Plot], first: bool, *, opened: bool = False) -> None:
        self._share_room(height=first)
        for plot in raised:
            if plot in self.docks:
                self.docks[plot].raise_()
        if opened:  # a file's notes start with the panel's buttons, such as Train
            for dock in self._wide():
                dock.raise_()

    def _add(self, plot: Plot) -> None:
        dock = self.docks[plot] = self.current = PlotDock(self._window.session, plot, self._window)
        dock.touched.connect(self._touched)
        dock.wanted.connect(self._run)
        dock.menu_wanted.connect(self._pop_up)
        self._place(dock)

    def _remove(self, plot: Plot) -> None:
        dock = self.docks.pop(plot)
        if dialog := self._dialogs.get(plot):
            dialog.reject()
        if self.current is dock:
            self.current = next(reversed(self.docks.values()), None)
        self._window.removeDockWidget(dock)
        dock.deleteLater()

    def _columns(self) -> list[list[PlotDock]]:
        """The docks below the canvas, with those that are tabs of one another together."""
        window, columns = self._window, list[list[PlotDock]]()
        for dock in self.docks.values():
            if self._is_below(dock):
                tabs = window.tabifiedDockWidgets(dock)
                if column := next((column for column in columns if column[0] in tabs), None):
                    column.append(dock)
                else:
                    columns.append([dock])
        return columns

    def _place(self, dock: PlotDock) -> None:
        """Beside the others while they all stay readable, and then as a tab."""
        window, columns = self._window, self._columns()
        window.addDockWidget(_BOTTOM, dock, Qt.Orientation.Horizontal)
        if wide := self._wide():
            window.tabifyDockWidget(wide[-1], dock)
        elif len(columns) >= self._fitting():
            window.tabifyDockWidget(min(columns, key=len)[-1], dock)
        dock.show()

    def _fitting(self) -> int:
        return max(1, self._width() // _READABLE_WIDTH)

    def _width(self) -> int:
        return self._window.docking.bottom_width()

    def _share_room(self, *, height: bool) -> None:
        if (columns := self._columns()) and not self._wide():
            docks = [dock for column in columns for dock in column]
            self._window.resizeDocks(docks, [self._width() // len(columns)] * len(docks), Qt.Orientation.Horizontal)
            if height:
                sizes = [round(self._window.height() * self._height_share())] * len(docks)
                self._window.resizeDocks(docks, sizes, Qt.Orientation.Vertical)

    def _height_share(self) -> float:
        """A lone neuron or two need little of the canvas, and their phase planes need height."""
        model, docks = self._window.sim.model, self._window.docks
        alone = docks["world"].isHidden() and docks["gauge"].isHidden() and not len(model.groups)
        return _GENEROUS_SHARE if alone and len(model.neurons) <= 2 else _HEIGHT_SHARE

    def _touched(self) -> None:
        self.current = next(dock for dock in self.docks.values() if dock is self.sender())
        self._window.registry.refresh()

    def _run(self, id_: str) -> None:
        self._window.registry[id_].trigger()

    def _pop_up(self, position: QPoint) -> None:
        self._window.menus.pop_up(MENU, position)
