"""One editor for each type of field. Each shows a value and reports only what the user changed."""

from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QCompleter, QLineEdit

from simgui.gui.forms.numbers import number_text, parse_number, parse_numbers
from simgui.spec import Choice, is_optional, nested_spec, trait

MIXED: Any = object()
"""Shown where the selected things differ."""

Commit = Callable[[Callable[[], Any]], bool]
"""Gets a function that gives the new value or raises. Returns whether the value was taken."""


class TextField(QLineEdit):
    """Commits on Enter or on leaving, and only if it was edited. Escape takes the typing back."""

    def __init__(self, commit: Commit, parse: Callable[[str], Any] = str, text: Callable[[Any], str] = str) -> None:
        super().__init__()
        self._commit, self._parse, self._text = commit, parse, text
        self._value: Any = MIXED
        self.setMaxLength(1_000_000)
        self.setAcceptDrops(False)  # a dropped file is for the window to open
        self.editingFinished.connect(self.finish)

    def display(self, value: Any) -> None:
        self._value = value
        text = "" if value is MIXED else self._text(value)
        # A running value must not move under the cursor of someone who is about to type.
        if not self.isModified() and text != self.text():
            selected = self.hasSelectedText()
            self.setText(text)
            self.selectAll() if selected else self.setCursorPosition(0 if not self.hasFocus() else len(text))
        self.setPlaceholderText("mixed" if value is MIXED else "")

    def finish(self) -> None:
        if self.isModified():
            text = self.text()
            self.setModified(False)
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
        return super().event(event)


class NumberField(TextField):
    def __init__(self, commit: Commit) -> None:
        super().__init__(commit, parse_number, number_text)


class Tick(QCheckBox):
    def __init__(self, commit: Commit, ticked: Any = True, unticked: Any = False) -> None:
        super().__init__()
        self.clicked.connect(lambda checked: commit(lambda: ticked if checked else unticked))

    def display(self, value: Any) -> None:
        state = Qt.CheckState
        self.setCheckState(state.PartiallyChecked if value is MIXED else state.Checked if value else state.Unchecked)

    def nextCheckState(self) -> None:
        self.setCheckState(
            Qt.CheckState.Unchecked if self.checkState() == Qt.CheckState.Checked else Qt.CheckState.Checked
        )

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and event.text() == " ":
            event.accept()  # here Space ticks, and does not play
            return True
        return super().event(event)


class Options(QComboBox):
    def __init__(self, commit: Commit, options: list[tuple[str, Any, str]], key: Callable[[Any], Any]) -> None:
        super().__init__()
        self._keys, self._key = [value for _, value, _ in options], key
        self.setPlaceholderText("mixed")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setMaxVisibleItems(24)
        self._shown = -1
        for index, (title, _, tip) in enumerate(options):
            self.addItem(title)
            self.setItemData(index, tip, Qt.ItemDataRole.ToolTipRole)
        # Choosing a rule again must not put its parameters back to their defaults.
        self.activated.connect(lambda index: index == self._shown or commit(lambda: self._keys[index]))

    def display(self, value: Any) -> None:
        key = value if value is MIXED else self._key(value)
        self._shown = self._keys.index(key) if key in self._keys else -1
        self.setCurrentIndex(self._shown)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a form must not change it


Editor = TextField | Tick | Options


def editor_for(field: FieldInfo, commit: Commit) -> Editor:
    kind, spec = field.annotation, nested_spec(field)
    if spec and issubclass(spec, Choice):
        options = [(member.title(), tag, member.__doc__ or "") for tag, member in spec.kinds.items()]
        none = [("None", None, "")] if is_optional(field) else []
        return Options(commit, [*none, *options], lambda value: value and value.kind)
    if spec:
        return Tick(commit, {}, None)
    if kind is bool:
        return Tick(commit)
    if get_origin(kind) is Literal:
        return Options(commit, [(word[0].upper() + word[1:], word, "") for word in get_args(kind)], str)
    if kind in (int, float):
        return NumberField(commit)
    if get_origin(kind) is tuple:
        return TextField(commit, parse_numbers, lambda values: "  ".join(map(number_text, values)))
    editor = TextField(commit)
    if suggestions := trait(field, "suggestions"):
        completer = QCompleter(suggestions, editor)
        completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        completer.activated.connect(lambda _text: editor.setModified(True))
        editor.setCompleter(completer)
    return editor
