"""Presentation mode: the full screen, with large text and lines."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt
from PySide6.QtGui import QFontInfo
from PySide6.QtWidgets import QApplication, QDockWidget

from simgui.gui.drawing import theme

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_MOST, _LEAST = 1.5, 1.25
_USUAL_WIDTH = 1000
"""What the panels need at their usual size."""
_ROOMY_WIDTH = 1200
"""Below this, the inspector and the notes would leave too little for what is shown."""


class Presenter(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self.on = False
        self._state = Qt.WindowState.WindowNoState
        self._geometry = QByteArray()
        self._put_away: list[QDockWidget] = []
        window.installEventFilter(self)

    def toggle(self) -> None:
        window = self._window
        if self.on:
            self.stop()
            return
        window.docking.maximiser.restore()
        self.on, self._state, self._geometry = True, window.windowState(), window.saveGeometry()
        window.setWindowState(self._state | Qt.WindowState.WindowFullScreen)
        width = window.screen().size().width()
        factor = min(max(width / _USUAL_WIDTH, _LEAST), _MOST)
        left = [window.docks[name] for name in ("inspector", "notes")]
        self._put_away = [dock for dock in left if dock.isVisible() and width / factor < _ROOMY_WIDTH]
        for dock in self._put_away:
            dock.hide()
        self._magnify(factor)
        window.session.say(
            f"Double-click a heading to fill the screen with its panel. {window.registry.keys_text('present')} leaves."
        )

    def stop(self) -> None:
        if self.on:
            self.on = False
            self._window.docking.maximiser.restore()
            # The text shrinks first. A window that had to outgrow the screen would no longer know that it fills it.
            self._magnify(1.0)
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            for dock in self._put_away:
                dock.show()
            self._window.docking.arrange()
            self._window.setWindowState(self._state)

    def usual_geometry(self) -> QByteArray:
        """The window's, when it is not presenting. After `stop`, the system takes a moment to put it back."""
        return self._geometry if self.on else self._window.saveGeometry()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The system has its own ways out of the full screen."""
        if event.type() == QEvent.Type.WindowStateChange and self.on and not self._window.isFullScreen():
            self.stop()
        return False

    def _magnify(self, factor: float) -> None:
        window = self._window
        window.session.magnification = factor
        pixels = round(QFontInfo(QApplication.font()).pixelSize() * factor)
        theme.set_text_size(window, pixels if self.on else None)
        window.session.restyled.emit()
        window.docking.arrange()
        window.registry.refresh()
