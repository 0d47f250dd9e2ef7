"""Which keys belong to the control that has the focus, and not to the window's shortcuts."""

import itertools
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QKeyCombination, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QDockWidget,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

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


class KeysByFocus(QObject):
    """Gives a panel's keys to that panel alone.

    The menu bar of macOS ignores a shortcut's scope, and would run the first entry with that key wherever the focus is.
    It does leave alone a key that the window claims, so such keys are claimed, and then passed on from here.
    """

    def __init__(self, window: QWidget, actions: Iterable[QAction]) -> None:
        super().__init__(window)
        self._scoped, everywhere = set[str](), set[str]()
        for action in actions:
            scoped = action.shortcutContext() == Qt.ShortcutContext.WidgetShortcut
            (self._scoped if scoped else everywhere).update(_keys_of(action))
        self._scoped -= everywhere
        for holder in (window, *window.findChildren(QDockWidget)):  # a floating dock is a window
            holder.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        focus = QApplication.focusWidget()
        if not (isinstance(event, QKeyEvent) and focus and (keys := _spellings(event))):
            return False
        if event.type() == QEvent.Type.ShortcutOverride and watched is focus.window() and self._scoped & {*keys}:
            focus.installEventFilter(self)
            event.accept()
            return True
        if event.type() == QEvent.Type.KeyPress and watched is focus:
            for key, action in itertools.product(keys, focus.actions()):
                if key in self._scoped and key in _keys_of(action) and action.isEnabled():
                    action.trigger()
                    return True
        return False


def _keys_of(action: QAction) -> list[str]:
    return [key.toString() for key in action.shortcuts()]


def _spellings(event: QKeyEvent) -> list[str]:
    """A key of the keypad, as the arrows are on a Mac, also counts as the plain one."""
    held = event.modifiers(), event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    return [QKeySequence(QKeyCombination(each, Qt.Key(event.key()))).toString() for each in held]
