"""The editor of a typed neuron or synapse. It checks as the user types, and changes nothing until they apply."""

from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QHBoxLayout,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from simgui.editing.handles import Handle, Rows
from simgui.equations.syntax import Assignment, EquationError, parse_assignments
from simgui.errors import InvalidValue, NotFound, SimguiError
from simgui.gui.equations.code import CodeBox
from simgui.gui.equations.notation import formulas
from simgui.gui.equations.rows import texts_of
from simgui.gui.equations.typeset import Formulas
from simgui.gui.forms import Form
from simgui.gui.forms.editors import capitalised
from simgui.gui.forms.rows import different_values
from simgui.gui.widgets import confirmed, label, message_box, window_of
from simgui.plots.kinds import name_of
from simgui.rules.typed import TypedModel

_LISTS = {
    "constants": ("Constants", "One on each line, as in tau = 10*ms. Each gets a slider."),
    "initial": ("Starting values", "One on each line, as in v = -65*mV. Others start at 0."),
}
_TITLES = {"on_pre": "As a spike arrives", "on_post": "As the target fires"}
_PAUSE_MS = 200


def _all_texts(model: TypedModel) -> dict[str, str]:
    lists = {field: "\n".join(f"{name} = {text}" for name, text in getattr(model, field).items()) for field in _LISTS}
    return texts_of(model) | lists


def _listed(text: str, field: str) -> dict[str, Assignment]:
    found: dict[str, Assignment] = {}
    for each in parse_assignments(text, field):
        if each.op != "=" or each.name in found:
            raise each.place.error(f"'{each.name}' is given twice" if each.op == "=" else "write this as name = value")
        found[each.name] = each
    return found


class EquationEditor(QDialog):
    """It stays with the things that it was opened for, whatever is selected afterwards."""

    def __init__(self, form: Form, field: str) -> None:
        super().__init__(form.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.handle: Handle = form.handle
        self.field, self._form = field, form
        self._window = window_of(form)
        model = self._model()
        self.setWindowTitle("Equations" + (f" of {name_of(self.handle)}" if isinstance(self.handle, Rows) else ""))
        self._loaded = dict.fromkeys(_all_texts(model), "")
        """What each box held when it last agreed with the model."""
        self.boxes = {name: CodeBox(*(4, 8) if name in (*_LISTS, "equations") else ()) for name in self._loaded}
        self.error, self.formulas = label(role="error", wrap=True), Formulas(16)
        button = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(button.Ok | button.Apply | button.Cancel)
        self.apply_button = self.buttons.button(button.Apply)
        self._lay_out(type(model))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self.check)
        for box in self.boxes.values():
            box.textChanged.connect(self._pause.start)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self._discard)
        self.apply_button.clicked.connect(self.apply)
        keys = QShortcut(QKeySequence("Ctrl+Return"), self)
        keys.activated.connect(self.apply)
        self.apply_button.setToolTip(f"Use them now ({keys.key().toString(QKeySequence.SequenceFormat.NativeText)})")
        session = self._window.session
        session.changed.connect(self._follow)
        session.closing.connect(self._discard)
        (risks := self._window.files.risks).append(self._risk)
        self.finished.connect(lambda: risks.remove(self._risk), Qt.ConnectionType.SingleShotConnection)
        session.restyled.connect(self._restyle)
        self._follow()
        self.check()

    @classmethod
    def showing(cls, form: Form, field: str) -> None:
        opened = (each for each in form.window().findChildren(cls) if each.isVisible())
        editor = next((each for each in opened if (each.handle, each.field) == (form.handle, field)), None)
        editor = editor or cls(form, field)
        editor.show()
        editor.raise_()
        editor.activateWindow()
        editor.boxes["equations"].setFocus()

    @property
    def edited(self) -> bool:
        return any(box.toPlainText() != self._loaded[name] for name, box in self.boxes.items())

    def check(self) -> bool:
        """Typeset what has been typed, or else show what is wrong with it."""
        self._pause.stop()
        try:
            model = self._model().replace(**self._values())
            if isinstance(self.handle, Rows):
                self.handle.require_suited(self.field, model)
        except SimguiError as error:
            self._refuse(error)
            return False
        self._refuse(None)
        self.formulas.show_formulas(formulas(model))
        return True

    def apply(self) -> bool:
        """One edit. The kernels then compile in the background."""
        if not self.check():
            return False
        values, sim = self._values(), getattr(self.handle, "sim", None)
        # What was not touched may differ from one neuron to the next, as long as their equations do not.
        alike = len({each.equations for each in different_values(self.handle, self.field)}) == 1
        touched = (name for name, box in self.boxes.items() if not alike or box.toPlainText() != self._loaded[name])
        changes = {f"{self.field}.{name}": values[name] for name in touched}
        loaded, self._loaded = self._loaded, {name: box.toPlainText() for name, box in self.boxes.items()}
        try:
            if sim is None:
                self.handle.set(**changes)
                self._form.refresh()
            elif changes:
                with sim.edit("Change equations"):
                    self.handle.set(**changes)
                self._window.player.ready()
        except SimguiError as error:
            self._loaded = loaded
            self._refuse(error)
            return False
        return True

    def accept(self) -> None:
        if not self.edited or self.apply():
            super().accept()

    def reject(self) -> None:
        """Escape or the close button must not throw typed equations away unasked, as Cancel does."""
        question = "Discard what you have typed?", "It has not been applied."
        if not self.edited or confirmed(message_box(self, *question), "Discard"):
            self._discard()

    def _risk(self) -> str:
        return "Equations have been typed, but not applied." if self.edited else ""

    def _discard(self) -> None:
        super().reject()

    def _model(self) -> TypedModel:
        gone = isinstance(self.handle, Rows) and not self.handle.table.has(self.handle.ids).all()
        models: list[Any] = [None] if gone else different_values(self.handle, self.field)
        if not all(isinstance(model, TypedModel) for model in models):
            raise NotFound("what these equations belonged to is gone, or has none now; Undo brings it back")
        return models[0]

    def _values(self) -> dict[str, Any]:
        values: dict[str, Any] = {name: box.toPlainText() for name, box in self.boxes.items()}
        for field in _LISTS:
            values[field] = {name: str(each.expression.place) for name, each in _listed(values[field], field).items()}
        return values

    def _follow(self) -> None:
        """Boxes that the user has not touched follow sliders and Undo."""
        try:
            texts = _all_texts(self._model())
        except NotFound:
            texts = {}
        for name, text in texts.items():
            if (box := self.boxes[name]).toPlainText() == self._loaded[name] and not self._says(name, text):
                box.setPlainText(text)
                self._loaded[name] = box.toPlainText()
        self._pause.start()

    def _says(self, field: str, text: str) -> bool:
        """Whether a box as it was loaded holds this, if perhaps with comments of the user's that a list cannot keep."""
        if field not in _LISTS:
            return self._loaded[field] == text
        own, other = (
            {name: str(each.expression.place) for name, each in _listed(it, field).items()}
            for it in (self._loaded[field], text)
        )
        return own == other

    def _refuse(self, error: SimguiError | None) -> None:
        for box in self.boxes.values():
            box.setExtraSelections([])
        self.formulas.setEnabled(error is None)
        self.error.setVisible(error is not None)
        if error is None:
            return
        parts = error.field.split(".") if isinstance(error, InvalidValue) else []
        field = next((part for part in parts if part in self.boxes), "equations")
        box, problem = self.boxes[field], error.reason if isinstance(error, InvalidValue) else str(error)
        text, start, length = box.toPlainText(), 0, 0
        if field in _LISTS and parts[-1] != field and (entry := _listed(text, field).get(parts[-1])):
            place = entry.expression.place if isinstance(error, EquationError) else entry.place
            text, start, length = str(place), place.start, place.end - place.start
            problem = f"'{entry.name}' {problem}"
        if isinstance(error, EquationError):
            start += sum(map(len, text.split("\n")[: error.line - 1])) + error.line + error.column - 2
            problem, length = error.problem, error.length
        if length:
            box.mark(start, length)
            problem = f"line {box.toPlainText().count('\n', 0, start) + 1}: {problem}"
        self.error.setText(capitalised(problem))
        self._grid.addWidget(self.error, self._error_rows[field], 0, 1, 3)

    def _restyle(self) -> None:
        for box in self.boxes.values():
            box.highlighter.rehighlight()

    def _lay_out(self, kind: type[TypedModel]) -> None:
        """Each box has a row of the grid below it for an error."""
        grid = self._grid = QGridLayout()
        grid.setSpacing(6)
        grid.setColumnStretch(1, 1)
        self._error_rows: dict[str, int] = {}
        lists, row = QGridLayout(), 0
        for name, box in self.boxes.items():
            title, tip = _LISTS.get(name) or (_TITLES.get(name, capitalised(name)), kind.field(name).description or "")
            box.setAccessibleName(title)
            box.setToolTip(tip)
            box.setPlaceholderText(tip if name in _LISTS else tip.partition(". ")[0])
            if name in _LISTS:
                lists.addWidget(label(title), 0, column := list(_LISTS).index(name))
                lists.addWidget(box, 1, column)
                box.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
            elif name == "equations":
                box.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
                grid.addWidget(box, row, 0, 1, 3)
                grid.setRowStretch(row, 1)
            else:
                grid.addWidget(label(title), row, 0)
                grid.addWidget(box, row, 1, 1, 2)
            self._error_rows[name] = row + 1
            row += 2 * (name not in _LISTS)
        grid.addLayout(lists, row, 0, 1, 3)
        grid.addWidget(self.error, 1, 0, 1, 3)
        page, scroll = QWidget(), QScrollArea(widgetResizable=True)
        column_of_formulas = QVBoxLayout(page)
        column_of_formulas.addWidget(self.formulas)
        column_of_formulas.addStretch()
        scroll.setWidget(page)
        sides, whole = QHBoxLayout(), QVBoxLayout(self)
        sides.addLayout(grid, 3)
        sides.addWidget(scroll, 2)
        whole.addLayout(sides, 1)
        whole.addWidget(self.buttons)
        self.resize(960, 580)
