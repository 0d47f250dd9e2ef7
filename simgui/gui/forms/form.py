"""A form for whatever a handle stands for. Each change applies at once, as an undoable edit."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QToolButton, QWidget

from simgui.editing.handles import Handle, Rows, title_of
from simgui.errors import InvalidValue, SimguiError
from simgui.gui.forms.editors import (
    MIXED,
    Editor,
    LongText,
    Options,
    TableField,
    TextField,
    WideEditor,
    capitalised,
    editor_for,
    finish_all,
)
from simgui.gui.forms.rows import Row, agreed, different_values, rows_of
from simgui.gui.shell.jobs import edit_when_ready
from simgui.gui.widgets import having, in_tab_order, label
from simgui.model import Model
from simgui.spec import Choice, trait

_INDENT, _TITLE_WIDTH = 10, 92
_LONGEST_BESIDE = 18
_MOST_SPARE_ROWS = 30
"""Hidden editors slow down a change of theme as much as shown ones."""
_TITLE, _WIDE, _CAUTION, _ERROR = _LINES = range(4)
"""The lines of the grid that each field may fill."""


class Form(QWidget):
    """Each editor's objectName is the dotted path of its field."""

    def __init__(self, handle: Handle, *, unfolded: bool = False, model: Model | None = None) -> None:
        """`model` gives names and the time step, where the handle belongs to no simulation."""
        super().__init__()
        self.handle = handle
        self.cautions: dict[str, QLabel] = {}
        self._model = model
        self._rows: dict[str, Row] = {}
        self._latest: dict[str, object] = {}
        self.editors: dict[str, Editor] = {}
        self._built: dict[tuple[str, int, bool], tuple[QLabel, Editor, QLabel]] = {}
        self._shape: list[tuple[str, int, bool]] = []
        self._wide: set[object] = set()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(4)
        self._grid.setColumnStretch(1, 1)
        self._grid.setColumnMinimumWidth(0, _TITLE_WIDTH)
        self.error = label(role="error", wrap=True)
        self.error.setParent(self)
        self._more = having(QToolButton(self), text="More…", checkable=True, checked=unfolded, objectName="more")
        self._more.setToolTip("Show the settings that are needed less often")
        self._more.clicked.connect(self.refresh)
        self._foldable = not unfolded
        self._refused = ""
        self.refresh()

    @property
    def tab_stops(self) -> list[QWidget]:
        return [*(stop for editor in self.editors.values() for stop in _stops(editor)), self._more]

    def line_up_with(self, other: Form) -> None:
        """Begin the editors where those of another form do."""
        titles = (other._built[key][0].sizeHint().width() for key in other._shape if key not in other._wide)
        self._grid.setColumnMinimumWidth(0, max([_TITLE_WIDTH, *titles]))

    def show_handle(self, handle: Handle) -> None:
        """Edit something else. What was being typed goes to the thing it was typed for."""
        if handle != self.handle:
            self.finish_typing()
            for editor in self.editors.values():
                if isinstance(editor, TextField | LongText):
                    editor.setModified(False)
            self.handle = handle
            self._refuse("", "")
        self.refresh()

    def finish_typing(self) -> bool:
        """Commit what is half typed. Returns whether all of it was taken."""
        return finish_all([editor for editor in self.editors.values() if isinstance(editor, TextField | LongText)])

    def refresh(self) -> None:
        if isinstance(self.handle, Rows) and not self.handle.table.has(self.handle.ids).all():
            return  # deleted while a change was waiting
        sim = getattr(self.handle, "sim", None)
        every = rows_of(self.handle, sim.model if sim else self._model or Model())
        rows = [row for row in every if self._more.isChecked() or row.caution or not row.advanced]
        self._rows = {row.path: row for row in rows}
        if (shape := [(row.path, id(row.field), row.options is None) for row in rows]) != self._shape:
            self._shape = shape
            self._arrange(rows)
        self._more.setVisible(self._foldable and any(row.advanced for row in every))
        self._more.setText("Less" if self._more.isChecked() else "More…")
        for row in rows:
            editor = self.editors[row.path]
            if isinstance(editor, Options) and row.options is not None:
                editor.offer(row.options)
            if isinstance(editor, TableField):
                editor.show_value(row.value)
                editor.title_rows(getattr(row.owners[0], "row_titles", ()) if len(row.owners) == 1 else ())
            else:
                editor.display(row.value)
            self.cautions[row.path].setText(row.caution)
            self.cautions[row.path].setVisible(bool(row.caution))

    def refresh_live(self) -> None:
        """Show the values that change as the simulation runs."""
        for name, field in self.handle.schema.model_fields.items():
            if trait(field, "live") and name in self.editors:
                self.editors[name].display(agreed(different_values(self.handle, name)))

    def _arrange(self, rows: list[Row]) -> None:
        """Editors are kept and reused, so that the one in use keeps the focus and is never deleted under its signal."""
        while self._grid.count():
            self._grid.takeAt(0)
        for key, widgets in self._built.items():
            for widget in widgets if key not in self._shape else ():
                widget.hide()
        self.editors, self.cautions, self._wide = {}, {}, set()
        for index, (row, key) in enumerate(zip(rows, self._shape, strict=True)):
            self._built[key] = self._built.pop(key) if key in self._built else self._build(row)
            title, editor, caution = self._built[key]
            line, wide = len(_LINES) * index, isinstance(editor, LongText | TableField | WideEditor) or _is_long(row)
            self._wide |= {key} if wide else set()
            self._grid.addWidget(title, line + _TITLE, 0, 1, 1 + wide)
            self._grid.addWidget(editor, *((line + _WIDE, 0, 1, 2) if wide else (line + _TITLE, 1, 1, 1)))
            self._grid.addWidget(caution, line + _CAUTION, 0, 1, 2)
            title.setVisible(not isinstance(editor, WideEditor))
            editor.show()
            self.editors[row.path], self.cautions[row.path] = editor, caution
        for key in list(self._built)[: -len(rows) - _MOST_SPARE_ROWS]:  # longest unused first
            for widget in self._built.pop(key):
                widget.deleteLater()
        in_tab_order(self.tab_stops)
        self._grid.addWidget(self._more, len(_LINES) * len(rows), 0, Qt.AlignmentFlag.AlignLeft)
        self._refuse("", "")

    def _build(self, row: Row) -> tuple[QLabel, Editor, QLabel]:
        depth = row.path.replace(".constants.", ".").count(".")
        title = label(row.title, "muted" if depth else "")
        title.setIndent(depth * _INDENT)
        editor = editor_for(row.field, lambda value: self._commit(row.path, value), row.options)
        if isinstance(editor, TextField) and trait(row.field, "expression"):
            editor.textEdited.connect(lambda text: self._try(row.path, text))
        if isinstance(editor, TextField) and trait(row.field, "derived"):
            editor.setReadOnly(True)
        editor.setObjectName(row.path)
        editor.setAccessibleName(row.title)
        for widget in (title, editor):
            widget.setToolTip(row.field.description or "")
        return title, editor, label(role="warning", wrap=True)

    def _commit(self, path: str, new_value: Callable[[], Any]) -> bool:
        """A change that needs a long calculation counts as taken, and follows when that is done."""
        handle, row = self.handle, self._rows.get(path)
        self._latest[path] = new_value
        changes: dict[str, Any] = {}

        def edit() -> None:
            if self._latest[path] is not new_value:
                return
            if row and not changes and (value := new_value()) is not MIXED:
                changes.update(row.changes(value))
            sim, gesture = getattr(handle, "sim", None), getattr(self.editors.get(path), "gesture", None)
            if changes:
                with sim.edit(title_of(changes), gesture) if sim and gesture else nullcontext():
                    handle.set(**changes)
            self._refuse("", "")
            self.refresh()

        def waiting() -> None:
            self._refuse("", "")
            if caution := self.cautions.get(path):
                caution.setText("Solving…")
                caution.show()

        def failed(error: SimguiError) -> None:
            if handle == self.handle:
                self.refresh()
                self._refuse(path, _reason(error, path))

        edit_when_ready(self, edit, waiting, failed)
        return self._refused != path

    def _try(self, path: str, text: str) -> None:
        """Say what is wrong with a formula while it is typed, and change nothing."""
        row = self._rows[path]
        try:
            if hasattr(type(self.handle), "check"):
                self.handle.check(**{path: text})
            elif row.owners:
                row.owners[0].replace(**{row.name: text})
            else:
                self.handle.schema.check(path, text)
        except SimguiError as error:
            self._refuse(path, _reason(error, path))
        else:
            self._refuse("", "")

    def _refuse(self, path: str, reason: str) -> None:
        for marked, refused in ((self._refused, False), (path, True)):
            if editor := self.editors.get(marked):
                editor.setProperty("refused", refused)
                editor.style().polish(editor)
        self._refused = path
        self.error.setText(capitalised(reason))
        self.error.setVisible(path in self.editors)
        if path in self.editors:
            self._grid.addWidget(self.error, len(_LINES) * list(self.editors).index(path) + _ERROR, 0, 1, 2)


def _stops(editor: Editor) -> list[QWidget]:
    return [editor.view, *editor.buttons.values()] if isinstance(editor, TableField) else [editor]


def _is_long(row: Row) -> bool:
    if trait(row.field, "expression"):
        return True
    return isinstance(row.value, Choice) and len(row.value.title()) > _LONGEST_BESIDE


def _reason(error: SimguiError, path: str) -> str:
    """Beside its own field, an error need not name it."""
    if isinstance(error, InvalidValue) and error.field in ("", path, path.rpartition(".")[2]):
        return error.reason
    return str(error)
