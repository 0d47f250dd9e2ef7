"""Editors of one line: text, numbers, and numbers with a unit."""

from collections.abc import Callable, Hashable
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QCompleter, QLineEdit

from simgui.gui.drawing import theme
from simgui.gui.forms.numbers import live_text, parse_number, parse_quantity, prefixed

MIXED: Any = object()
"""Shown where the selected things differ."""

Commit = Callable[[Callable[[], Any]], bool]
"""Gets a function that gives the new value or raises. Returns whether the value was taken."""

_HISTORY_KEYS = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo


class TextField(QLineEdit):
    """Commits on Enter or on leaving, and only if it was edited. Escape takes the typing back."""

    def __init__(self, commit: Commit, parse: Callable[[str], Any] = str, text: Callable[[Any], str] = str) -> None:
        super().__init__()
        self._commit, self._parse, self._text = commit, parse, text
        self._value: Any = MIXED
        self.blank = ""
        """What it says while it is empty."""
        self.gesture: Hashable = None
        """While it is set, the changes that it commits undo as one."""
        self.setMaxLength(1_000_000)
        self.setAcceptDrops(False)  # a dropped file is for the window to open
        self.editingFinished.connect(self.finish)

    def display(self, value: Any) -> None:
        self._value = value
        text = "" if value is MIXED or value is None else self._text(value)
        # A running value must not move under the cursor of someone who is about to type.
        if not self.isModified() and text != self.text():
            selected = self.hasSelectedText()
            self.setText(text)
            self.selectAll() if selected else self.setCursorPosition(0 if not self.hasFocus() else len(text))
        self.setPlaceholderText("mixed" if value is MIXED else self.blank)

    def suggest(self, texts: list[str]) -> None:
        """Offer a list to choose from. Anything else can still be typed."""
        completer = QCompleter(texts, self)
        completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.setCompleter(completer)
        completer.activated.connect(self._chosen)
        opener = self.addAction(theme.control_icon("chevron"), QLineEdit.ActionPosition.TrailingPosition)
        opener.setText("Show the choices")
        opener.triggered.connect(lambda: self.setFocus())
        opener.triggered.connect(lambda: completer.complete())

    def _chosen(self, text: str) -> None:
        self.setText(text)
        self.setModified(True)
        self.finish()

    def finish(self) -> None:
        if self.isModified():
            self.setText(text := self.text())  # it is then unmodified, with no typing left to undo
            if not self._commit(lambda: self._parse(text)):
                self.setText(text)
                self.setModified(True)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self.isModified():
            if event.type() == QEvent.Type.KeyPress:
                self.setModified(False)
                self.display(self._value)
                self._commit(lambda: MIXED)
            event.accept()
            return True
        if isinstance(event, QKeyEvent) and not self.isModified() and any(map(event.matches, _HISTORY_KEYS)):
            event.ignore()  # what has been committed is for the window to undo
            return False
        return super().event(event)


class NumberField(TextField):
    def __init__(self, commit: Commit) -> None:
        super().__init__(commit, parse_number, live_text)


class QuantityField(TextField):
    """Shows a value in SI units with a prefix, as -65 mV. A bare number that is typed is in the unit last shown."""

    def __init__(self, commit: Commit, unit: str, *, optional: bool = False) -> None:
        super().__init__(commit, self._read, self._written)
        self.unit, self._optional = unit, optional
        self._shown_in = prefixed(0.0, unit)[1]

    def _read(self, text: str) -> float | None:
        return None if self._optional and not text.strip() else parse_quantity(text, self.unit, self._shown_in)

    def _written(self, value: float) -> str:
        number, unit = prefixed(value, self.unit)
        if not self.isModified():
            self._shown_in = unit
        return f"{live_text(number)} {unit}".strip()
