"""Where the panels lie, and who gets the room when it is short."""

from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QEvent, QMargins, QObject, QSize, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QScrollArea, QVBoxLayout, QWidget

from simgui.gui.shell.settings import remember_layout, settings
from simgui.gui.widgets import having

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_LEFT, _RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
_BOTTOM = Qt.DockWidgetArea.BottomDockWidgetArea
_DOCKS = {  # side, width and share of the height
    "inspector": (_LEFT, 280, 0.16),
    "notes": (_LEFT, 280, 0.84),
    "world": (_RIGHT, 440, 0.5),
    "gauge": (_RIGHT, 440, 0.5),
}
_INSPECTING_SHARE, _SHARE_WITHOUT_NOTES = 0.66, 0.88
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
        self._put_away: set[str] = set()
        self._wired = 0, False
        self._unused_world: list[int] = []
        self._world_share = 0.0
        """Of the height that it shares with the gauge, as the user has left it."""
        for name, (area, _, _) in _DOCKS.items():
            self.add(name, area)
        centre = QWidget()
        column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(window.canvas.header(window.registry))
        column.addWidget(window.canvas, 1)
        window.setCentralWidget(centre)
        window.resize(window.screen().availableSize().shrunkBy(_FRAME).boundedTo(QSize(1500, 900)))
        self.reset()
        if settings().contains("layout"):
            window.restoreGeometry(settings().value("geometry"))
            window.restoreState(settings().value("layout"))
            self._world_share = 0.0
        (self._scroll,) = window.inspector.findChildren(QScrollArea, options=Qt.FindChildOption.FindDirectChildrenOnly)
        self._form = cast(QWidget, self._scroll.widget())
        self._form.installEventFilter(self)
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._make_room_to_inspect)
        self._even = QTimer(self, singleShot=True)
        self._even.timeout.connect(self._restore_world_share)
        window.installEventFilter(self)
        window.session.replaced.connect(self._opened)
        window.session.changed.connect(self._follow)
        self._opened()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The user has dragged a separator, or the inspector's form has grown or shrunk."""
        if watched is not self._form:
            if event.type() == QEvent.Type.MouseButtonRelease:
                self._world_share = 0.0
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
        window, docks = self._window, [self.docks[name] for name in _DOCKS]
        for dock, (area, _, _) in zip(docks, _DOCKS.values(), strict=True):
            dock.setFloating(False)
            window.addDockWidget(area, dock)
            dock.show()
        window.resizeDocks(docks, [width for _, width, _ in _DOCKS.values()], Qt.Orientation.Horizontal)
        heights = [round(window.height() * share) for _, _, share in _DOCKS.values()]
        window.resizeDocks(docks, heights, Qt.Orientation.Vertical)
        self._put_away, self._idle_share, self._world_share = set(), _DOCKS["inspector"][2], _DOCKS["world"][2]

    def remember(self) -> None:
        self._bring_back(*self._put_away)
        self._make_room_to_inspect()  # by now nothing is selected
        remember_layout(self._window.saveGeometry(), self._window.saveState())

    def make_room(self) -> None:
        """Put away the world and the gauge if they are idle. Each returns as soon as it is used."""
        self._unused_world = self._world_rows()
        for name in ("world", "gauge"):
            if not self._used(name) and not self.docks[name].isHidden():
                self._put_away.add(name)
                self.docks[name].hide()

    def bottom_width(self) -> int:
        """What is left for the docks below the canvas."""
        tall = self._window.corner(Qt.Corner.BottomRightCorner) == _RIGHT
        return self._window.width() - _DOCKS["inspector"][1] - _DOCKS["world"][1] * tall

    def _opened(self) -> None:
        window, model = self._window, self._window.sim.model
        self._bring_back(*self._put_away)
        if model.plots or len(model.groups):
            self.make_room()
        # A world and a gauge that are both in use need the whole height between them.
        tall = bool(model.plots) and self._used("world") and self._used("gauge")
        window.setCorner(Qt.Corner.BottomLeftCorner, _LEFT)
        window.setCorner(Qt.Corner.BottomRightCorner, _RIGHT if tall else _BOTTOM)
        self._even.start()

    def _follow(self) -> None:
        self._bring_back(*(name for name in self._put_away if self._used(name) or not self.docks[name].isHidden()))
        if bool(self._window.session.selection) != self._inspecting:
            self._inspecting = not self._inspecting
            self._soon.start()

    def _used(self, name: str) -> bool:
        sim, model = self._window.sim, self._window.sim.model
        if name == "gauge":
            return sim.gauge.on or model.dots.count > 0
        if self._wired[0] != (stamp := model.neurons.stamp("sensor", "motor")):
            self._wired = stamp, any(model.neurons["sensor"]) or any(model.neurons["motor"])
        return self._wired[1] or not len(model.neurons) or self._world_rows() != self._unused_world

    def _world_rows(self) -> list[int]:
        model = self._window.sim.model
        return [len(table) for table in (model.objects, model.walls, model.creatures)]

    def _bring_back(self, *names: str) -> None:
        for name in names:
            self._put_away.discard(name)
            self.docks[name].show()

    def _restore_world_share(self) -> None:
        """Qt lets it drift as plots come and go."""
        pair = world, gauge = [self.docks["world"], self.docks["gauge"]]
        if _stacked(world, gauge):
            total = world.height() + gauge.height()
            self._world_share = self._world_share or world.height() / total
            height = round(total * self._world_share)
            self._window.resizeDocks(pair, [height, total - height], Qt.Orientation.Vertical)

    def _make_room_to_inspect(self) -> None:
        """While something is selected, the inspector borrows the height that it needs from the notes."""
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
