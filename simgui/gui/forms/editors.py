"""One editor for each type of field. Each shows a value and reports only what the user changed."""

from collections.abc import Callable, Sequence
from functools import partial
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QPlainTextEdit,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from simgui.errors import InvalidValue
from simgui.gui.forms.fields import MIXED, Commit, QuantityField, TextField
from simgui.gui.forms.numbers import live_text, number_text, parse_numbers, parse_quantity
from simgui.gui.forms.slider import SliderField
from simgui.gui.forms.table import NumberTable
from simgui.model.columns import Floats
from simgui.spec import is_optional, nested_spec, trait

Option = tuple[str, Any, str]
"""A title, the value it stands for, and a tip."""

_MOST_LISTED = 1000
_LARGE_UNITS = ("C", "M", "s", "m")
PREFIXED_UNITS = ("V", "A", "S", "F")


class LongText(QPlainTextEdit):
    """Several lines. Commits on leaving, and only if it was edited."""

    def __init__(self, commit: Commit) -> None:
        super().__init__(tabChangesFocus=True)
        self._commit = commit
        self.setFixedHeight(96)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def display(self, value: Any) -> None:
        text = "" if value is MIXED else value
        if not self.isModified() and text != self.toPlainText():
            self.setPlainText(text)
        self.setPlaceholderText("mixed" if value is MIXED else "")

    def isModified(self) -> bool:
        return self.document().isModified()

    def setModified(self, modified: bool) -> None:
        self.document().setModified(modified)

    def finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.setModified(not self._commit(self.toPlainText))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.finish()


class TableField(NumberTable):
    def __init__(self, commit: Commit, blank: str) -> None:
        super().__init__(blank=blank)
        self._commit = commit
        self._value: Any = None
        self.view.setFixedHeight(136)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.edited.connect(self._offer)
        self.refused.connect(self._explain)

    def show_value(self, value: Any) -> None:
        if value is not self._value:
            self._value = value
            self.display(() if value is MIXED else value)

    def _offer(self, values: Floats) -> None:
        if not self._commit(values.tolist):
            self.display(() if self._value is MIXED else self._value)

    def _explain(self, reason: str) -> None:
        def refuse() -> None:
            raise InvalidValue("", reason)

        self._commit(refuse)


class Tick(QCheckBox):
    def __init__(self, commit: Commit, ticked: object = True, unticked: object = False) -> None:
        super().__init__()
        self.clicked.connect(lambda checked: commit(lambda: ticked if checked else unticked))

    def display(self, value: object) -> None:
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
    def __init__(self, commit: Commit, options: list[Option], mixed: str = "mixed") -> None:
        super().__init__()
        self._options: list[Option] = []
        self.setPlaceholderText(mixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setMinimumWidth(80)  # beside a long title in a narrow inspector
        self.setMaxVisibleItems(24)
        self._shown = -1
        self.offer(options)
        # Choosing a rule again must not put its parameters back to their defaults.
        self.activated.connect(lambda index: index == self._shown or commit(lambda: self._options[index][1]))

    def offer(self, options: list[Option]) -> None:
        if options != self._options:
            self._options = options
            self.clear()
            for index, (title, _, tip) in enumerate(options):
                self.addItem(title)
                self.setItemData(index, tip, Qt.ItemDataRole.ToolTipRole)

    def display(self, value: object) -> None:
        key, keys = getattr(value, "kind", value), [key for _, key, _ in self._options]
        self._shown = keys.index(key) if key in keys else -1
        self.setCurrentIndex(self._shown)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long title off in the middle of a letter."""
        if self.currentIndex() < 0:
            super().paintEvent(event)
            return
        option, box = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        room = self.style().subControlRect(box, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        option.currentText = self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideRight, room)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a form must not change it


class WideEditor(QWidget):
    """One that a feature brings. It takes the whole width of the form, and needs no title."""

    def display(self, value: Any) -> None:
        raise NotImplementedError


Editor = TextField | LongText | TableField | Tick | Options | WideEditor
editor_makers: dict[str, Callable[[Commit], WideEditor]] = {}
"""By a trait, what edits the fields that have it."""


def finish_all(fields: Sequence[TextField | LongText]) -> bool:
    """Commit what is half typed. Returns whether all of it was taken."""
    for field in fields:
        field.finish()
    return not any(field.isModified() for field in fields)


def is_prefixed(field: FieldInfo) -> bool:
    """Whether its editor shows the unit, with a prefix that suits the value."""
    return bool(trait(field, "prefixed")) or trait(field, "unit") in PREFIXED_UNITS


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _bare(kind: Any) -> Any:
    """A type without its annotations, and without the None that it may also be."""
    arguments = get_args(kind)
    if get_origin(kind) is Annotated or NoneType in arguments:
        return _bare(next(each for each in arguments if each is not NoneType))
    return kind


def _listed(values: tuple[float, ...]) -> str:
    return "  ".join(map(number_text, values)) if len(values) <= _MOST_LISTED else f"{len(values):,} numbers"


def editor_for(field: FieldInfo, commit: Commit, options: list[Option] | None = None) -> Editor:
    kind, optional, none = _bare(field.annotation), is_optional(field), trait(field, "none") or "None"
    if options is not None:
        return Options(commit, options, trait(field, "mixed") or "mixed")
    for name, make in editor_makers.items():
        if trait(field, name):
            return make(commit)
    unit = trait(field, "unit") or ""
    if trait(field, "slider"):
        return SliderField(commit, unit)
    if kind is float and is_prefixed(field):
        quantity = QuantityField(commit, unit, optional=optional)
        quantity.blank = none.lower() if optional else ""
        return quantity
    if nested_spec(field):
        return Tick(commit, {}, None)
    if kind is bool:
        return Tick(commit)
    if get_origin(kind) is Literal:
        titles = trait(field, "titles") or {}
        words: list[Option] = [(titles.get(word) or capitalised(str(word)), word, "") for word in get_args(kind)]
        return Options(commit, [(none, None, ""), *words] if optional else words)
    if trait(field, "multiline"):
        return LongText(commit)
    parse: Callable[[str], Any] = str
    text: Callable[[Any], str] = str
    if kind in (int, float):
        parse = partial(parse_quantity, unit=unit, bare=unit)
        text = partial(live_text, negligible=0) if unit in _LARGE_UNITS else live_text  # there a millionth counts
    elif get_origin(kind) is tuple:
        if get_origin(_bare(get_args(kind)[0])) is tuple:
            return TableField(commit, trait(field, "none") or "")
        parse, text = parse_numbers, _listed
    editor = TextField(commit, lambda typed: None if optional and not typed.strip() else parse(typed), text)
    editor.blank = none.lower() if optional or trait(field, "none") else ""
    if suggestions := trait(field, "suggestions"):
        editor.suggest(suggestions)
    return editor
