"""Where the panels lie, and who gets the room when it is short."""

from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QByteArray, QEvent, QMargins, QObject, QSize, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QScrollArea, QVBoxLayout, QWidget

from simgui.gui.shell.maximising import Maximiser
from simgui.gui.shell.settings import remember_layout, settings
from simgui.gui.widgets import having
from simgui.plots.saving import PLOTS

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_LEFT, _RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
_BOTTOM = Qt.DockWidgetArea.BottomDockWidgetArea
_DOCKS = {  # side and share of the height
    "inspector": (_LEFT, 0.16),
    "notes": (_LEFT, 0.84),
    "world": (_RIGHT, 0.5),
    "gauge": (_RIGHT, 0.5),
}
_COLUMNS = {_LEFT: (0.22, 260, 300), _RIGHT: (0.36, 300, 440)}  # share of the width, least and most
_INSPECTING_SHARE, _SHARE_WITHOUT_NOTES = 0.5, 0.88
_PLOT_WIDTH, _WIDE_WIDTH = 320, 760
_LEAST_STACKED = 560
"""The height in which the world and the gauge can both be read."""
_SPLITTING = Qt.CursorShape.SplitHCursor, Qt.CursorShape.SplitVCursor
_FRAME = QMargins(2, 32, 2, 6)  # the title bar and borders, whose size is not known until the window shows


def _stacked(first: QWidget, second: QWidget) -> bool:
    return first.x() == second.x() and first.y() != second.y() and first.isVisible() and second.isVisible()


class Docking(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self.docks: dict[str, QDockWidget] = {}
        self._inspecting = False
        self._idle_share = 0.0
        """The inspector's share of its column while nothing is selected, as the user has left it."""
        self._form_height = 0
        self._put_away: dict[str, object] = {}
        """The idle state of each panel that has been hidden to make room."""
        self._world_share = 0.0
        """Of the height that it shares with the gauge, as the user has left it."""
        self._dragged = False
        """Whether the user has chosen the columns' widths, which otherwise follow the window's."""
        self._tabbed = False
        for name, (area, _) in _DOCKS.items():
            self.add(name, area)
        centre = QWidget()
        column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(header := window.canvas.header(window.registry))
        column.addWidget(window.canvas, 1)
        window.setCentralWidget(centre)
        self.maximiser = Maximiser(window, header)
        window.resize(window.screen().availableSize().shrunkBy(_FRAME).boundedTo(QSize(1500, 900)))
        self.reset()
        if settings().contains("layout"):
            window.restoreGeometry(settings().value("geometry"))
            window.restoreState(settings().value("layout"))
            self._world_share, self._dragged = 0.0, True
        (self._scroll,) = window.inspector.findChildren(QScrollArea, options=Qt.FindChildOption.FindDirectChildrenOnly)
        self._form = cast(QWidget, self._scroll.widget())
        self._form.installEventFilter(self)
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._make_room_to_inspect)
        self._even = QTimer(self, singleShot=True)
        self._even.timeout.connect(self._restore_world_share)
        self._settling = QTimer(self, singleShot=True)
        self._settling.timeout.connect(self.arrange)
        self.maximiser.restored.connect(self._settling.start)
        self.maximiser.restored.connect(self._soon.start)
        window.installEventFilter(self)
        window.session.replaced.connect(self._opened)
        window.session.changed.connect(self._follow)
        self._opened()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The window has been resized, a separator dragged, or the inspector's form has grown or shrunk."""
        if watched is not self._form:
            if event.type() == QEvent.Type.Resize:
                self._settling.start()
            elif event.type() == QEvent.Type.MouseButtonRelease and self._window.cursor().shape() in _SPLITTING:
                self._world_share, self._dragged = 0.0, True
                self._even.start()
                inspector, notes = self.docks["inspector"], self.docks["notes"]
                if not self._inspecting and _stacked(inspector, notes):
                    self._idle_share = inspector.height() / (inspector.height() + notes.height())
        elif event.type() == QEvent.Type.LayoutRequest and self._form.sizeHint().height() != self._form_height:
            self._form_height = self._form.sizeHint().height()
            self._soon.start()
        return False

    def add(self, name: str, area: Qt.DockWidgetArea) -> QDockWidget:
        window, panel = self._window, self._window.panels[name]
        dock = self.docks[name] = having(QDockWidget(panel.title, window), objectName=f"{name}-dock")
        dock.setTitleBarWidget(panel.header(window.registry))
        dock.setWidget(panel)
        window.addDockWidget(area, dock)
        return dock

    def reset(self) -> None:
        self.maximiser.restore()
        window, docks = self._window, [self.docks[name] for name in _DOCKS]
        for dock, (area, _) in zip(docks, _DOCKS.values(), strict=True):
            dock.setFloating(False)
            window.addDockWidget(area, dock)
            dock.show()
        heights = [round(window.height() * share) for _, share in _DOCKS.values()]
        window.resizeDocks(docks, heights, Qt.Orientation.Vertical)
        self._put_away, self._idle_share, self._world_share = {}, _DOCKS["inspector"][1], _DOCKS["world"][1]
        self._dragged = self._tabbed = False
        self.arrange()

    def remember(self, geometry: QByteArray) -> None:
        self.maximiser.restore()
        self._bring_back(*self._put_away)
        self._tab_world_and_gauge(False)
        self._make_room_to_inspect()  # by now nothing is selected
        remember_layout(geometry, self._window.saveState())

    def arrange(self, coming: QDockWidget | None = None) -> None:
        """Share the room out between the columns and what lies below the canvas, or is `coming` there."""
        window = self._window
        if self.maximiser.part is not None:
            return
        wide = [dock for dock in self.docks.values() if self._lies(dock, _BOTTOM, hidden=dock is coming)]
        least = max((dock.minimumSizeHint().width() for dock in wide), default=0)
        beside = self._beside_left()
        both = all(self._lies(self.docks[name], _RIGHT) for name in ("world", "gauge"))
        # A world and a gauge that are both in use need the whole height between them, or else become tabs.
        tall = both and beside - self._width(_RIGHT) >= (max(least, _WIDE_WIDTH) if wide else _PLOT_WIDTH)
        tall &= bool(wide or window.sim.model[PLOTS])
        window.setCorner(Qt.Corner.BottomLeftCorner, _LEFT if least < beside else _BOTTOM)
        window.setCorner(Qt.Corner.BottomRightCorner, _RIGHT if tall else _BOTTOM)
        self._tab_world_and_gauge(both and bool(wide) and not tall and window.height() / 2 < _LEAST_STACKED)
        if not self._dragged:
            placed = {
                self.docks[name]: area for name, (area, _) in _DOCKS.items() if self._lies(self.docks[name], area)
            }
            window.resizeDocks(list(placed), [self._width(area) for area in placed.values()], Qt.Orientation.Horizontal)

    def make_room(self) -> None:
        """Put away the panels that are idle. Each returns as soon as it is used."""
        self.maximiser.restore()
        for name in _DOCKS:
            if (state := self._window.panels[name].idle_state()) is not None and not self.docks[name].isHidden():
                self._put_away[name] = state
                self.docks[name].hide()
        self.arrange()

    def bottom_width(self) -> int:
        """What is left for the docks below the canvas."""
        tall = self._window.corner(Qt.Corner.BottomRightCorner) == _RIGHT
        return self._beside_left() - self._width(_RIGHT) * tall

    def _beside_left(self) -> int:
        taken = any(self._lies(dock, _LEFT) for dock in self.docks.values())
        return self._window.width() - self._width(_LEFT) * taken

    def _width(self, column: Qt.DockWidgetArea) -> int:
        share, least, most = _COLUMNS[column]
        scale = self._window.session.magnification
        return round(min(max(share * self._window.width(), least * scale), most * scale))

    def _lies(self, dock: QDockWidget, area: Qt.DockWidgetArea, *, hidden: bool = False) -> bool:
        return self._window.dockWidgetArea(dock) == area and not dock.isFloating() and (hidden or not dock.isHidden())

    def _tab_world_and_gauge(self, tabbed: bool) -> None:
        window, world, gauge = self._window, self.docks["world"], self.docks["gauge"]
        if tabbed and not self._tabbed:
            window.tabifyDockWidget(world, gauge)
            world.raise_()
        elif self._tabbed and not tabbed and self._lies(gauge, _RIGHT, hidden=True):
            window.addDockWidget(_RIGHT, gauge)
            self._even.start()
        self._tabbed = tabbed

    def _opened(self) -> None:
        model = self._window.sim.model
        self.maximiser.restore()
        self._bring_back(*self._put_away)
        if model[PLOTS] or len(model.groups):
            self.make_room()
        self.arrange()
        self._even.start()

    def _follow(self) -> None:
        if self.maximiser.part is None:
            for name, state in list(self._put_away.items()):
                if self._window.panels[name].idle_state() != state or not self.docks[name].isHidden():
                    self._bring_back(name)
        if bool(self._window.session.selection) != self._inspecting:
            self._inspecting = not self._inspecting
            self._soon.start()

    def _bring_back(self, *names: str) -> None:
        for name in names:
            del self._put_away[name]
            self.docks[name].show()
            self._settling.start()

    def _restore_world_share(self) -> None:
        """Qt lets it drift as plots come and go."""
        pair = world, gauge = [self.docks["world"], self.docks["gauge"]]
        if _stacked(world, gauge):
            total = world.height() + gauge.height()
            self._world_share = self._world_share or world.height() / total
            height = round(total * self._world_share)
            self._window.resizeDocks(pair, [height, total - height], Qt.Orientation.Vertical)

    def _make_room_to_inspect(self) -> None:
        """While something is selected, the inspector grows. Notes that say anything keep half of the column."""
        pair = inspector, notes = [self.docks["inspector"], self.docks["notes"]]
        if not _stacked(inspector, notes):
            return
        height, total = inspector.height(), inspector.height() + notes.height()
        if self._window.session.selection:
            share = _INSPECTING_SHARE if self._window.sim.notes else _SHARE_WITHOUT_NOTES
            needed = height - self._scroll.height() + self._form.heightForWidth(self._form.width())
            height = max(height, min(needed, round(total * share)))
        else:
            height = round(total * self._idle_share)
        if height != inspector.height():
            self._window.resizeDocks(pair, [height, total - height], Qt.Orientation.Vertical)
