"""Which keys belong to the control that has the focus, and not to the window's shortcuts."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QDialog, QLineEdit, QPlainTextEdit, QWidget

_PRESSING = Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter


def handed_on(old: QWidget | None) -> bool:
    """Qt passes the focus on from a widget that goes away as if Tab had been pressed."""
    return old is not None and not (old.isVisible() and old.isEnabled())


class EscapeFromFields(QObject):
    def __init__(self, window: QWidget, home: QWidget) -> None:
        super().__init__(window)
        self._home = home
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """An Escape that a field has no use for leads home, and does not yet clear the selection."""
        asks = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        typing = asks and isinstance(QApplication.focusWidget(), QLineEdit | QPlainTextEdit)
        if typing and event.key() == Qt.Key.Key_Escape:  # type: ignore[attr-defined]
            self._home.setFocus()
            event.accept()
            return True
        return False


class ButtonKeys(QObject):
    """Space and Enter press the button that has the focus, unless a click left it there: then Space still plays."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._clicked: QObject | None = None
        QApplication.instance().focusChanged.connect(self._moved)  # type: ignore[union-attr]

    def _moved(self, old: QWidget | None, new: QWidget | None) -> None:
        if old and new and old.window() is new.window():
            self._clicked = new if handed_on(old) else None
        if isinstance(new, QAbstractButton | QComboBox) and not isinstance(new.window(), QDialog):
            new.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            self._clicked = watched
        if watched is self._clicked or not isinstance(event, QKeyEvent) or event.key() not in _PRESSING:
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        enters = event.type() == QEvent.Type.KeyPress and event.key() != Qt.Key.Key_Space
        if enters and isinstance(watched, QAbstractButton):
            watched.animateClick()
            return True
        return False
