"""A double-click on a panel's heading gives it the whole window, and another gives the room back."""

from typing import cast

from PySide6.QtCore import QChildEvent, QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget
from shiboken6 import isValid


class Maximiser(QObject):
    restored = Signal()
    changed = Signal()

    def __init__(self, window: QMainWindow, centre_header: QWidget) -> None:
        super().__init__(window)
        self._window, self._centre_header = window, centre_header
        self.part: QWidget | None = None
        """The dock, or the central widget, that has the window to itself."""
        self._sizes: dict[QWidget, QSize] = {}
        self._on_top: list[QWidget] = []
        for watched in (window, centre_header, *self._parts()):
            watched.installEventFilter(self)

    def toggle(self, part: QWidget) -> None:
        if self.part is not None:
            self.restore()
            return
        self._sizes = {each: each.size() for each in self._parts() if each.isVisible() and not each.isWindow()}
        self._on_top = [each for each in self._sizes if not each.visibleRegion().isEmpty()]
        for other in self._sizes:
            other.setVisible(other is part)
        self.part = part
        self.changed.emit()

    def toggle_focused(self) -> None:
        focus = self._window.focusWidget()
        holders = (part for part in self._parts() if focus and part.isAncestorOf(focus))
        self.toggle(next(holders, self._parts()[0]))

    def restore(self) -> None:
        if self.part is None:
            return
        part, self.part = self.part, None
        sizes = {each: size for each, size in self._sizes.items() if isValid(each) and self._is_placed(each)}
        for other in sizes:
            if other is not part:
                other.show()
        docks = [each for each in self._on_top if each in sizes and isinstance(each, QDockWidget)]
        for dock in docks:
            dock.raise_()
        self._window.resizeDocks(docks, [sizes[dock].width() for dock in docks], Qt.Orientation.Horizontal)
        self._window.resizeDocks(docks, [sizes[dock].height() for dock in docks], Qt.Orientation.Vertical)
        self.restored.emit()
        self.changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        # This panel has been closed, or another has been asked for.
        ending = QEvent.Type.HideToParent if watched is self.part else QEvent.Type.ShowToParent
        if isinstance(event, QChildEvent) and event.polished() and isinstance(event.child(), QDockWidget):
            event.child().installEventFilter(self)
        elif isinstance(event, QMouseEvent) and kind == QEvent.Type.MouseButtonDblClick:
            if part := self._headed(watched, event):
                self.toggle(part)
                return True
        elif self.part is not None and isinstance(watched, QDockWidget) and kind == ending:
            QTimer.singleShot(0, self, self.restore)
        return False

    def _headed(self, watched: QObject, click: QMouseEvent) -> QWidget | None:
        """The part whose heading was hit. On a floating dock, Qt's own double-click docks it again."""
        if watched is self._centre_header:
            return self._window.centralWidget()
        if isinstance(watched, QDockWidget) and not watched.isFloating():
            return watched if click.position().y() < watched.widget().y() else None
        return None

    def _is_placed(self, part: QWidget) -> bool:
        nowhere = Qt.DockWidgetArea.NoDockWidgetArea
        return not isinstance(part, QDockWidget) or self._window.dockWidgetArea(part) != nowhere

    def _parts(self) -> list[QWidget]:
        return [cast(QWidget, self._window.centralWidget()), *self._window.findChildren(QDockWidget)]
