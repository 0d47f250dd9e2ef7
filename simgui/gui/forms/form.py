"""A form for whatever a handle stands for. Each change applies at once, as an undoable edit."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QToolButton, QWidget

from simgui.errors import InvalidValue, SimguiError
from simgui.gui.forms.editors import MIXED, Editor, TextField, editor_for
from simgui.gui.forms.rows import Row, agreed, different_values, rows_of
from simgui.gui.widgets import having, label
from simgui.simulation.handles import Handle
from simgui.spec import trait

_INDENT = 10


class Form(QWidget):
    """Each editor's objectName is the dotted path of its field."""

    def __init__(self, handle: Handle, *, unfolded: bool = False) -> None:
        super().__init__()
        self.handle = handle
        self.editors: dict[str, Editor] = {}
        self._built: dict[tuple[str, int], tuple[QWidget, Editor]] = {}
        self._shape: list[tuple[str, int]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(4)
        self._grid.setColumnStretch(1, 1)
        self._grid.setColumnMinimumWidth(0, 92)
        self.error = label(role="error", wrap=True)
        self.error.setParent(self)
        self._more = having(QToolButton(self), text="More…", checkable=True, checked=unfolded, objectName="more")
        self._more.setToolTip("Show the settings that are needed less often")
        self._more.clicked.connect(self.refresh)
        self._foldable = not unfolded
        self._refused = ""
        self.refresh()

    def show_handle(self, handle: Handle) -> None:
        """Edit something else. What was being typed goes to the thing it was typed for."""
        if handle != self.handle:
            self.finish_typing()
            for editor in self.editors.values():
                if isinstance(editor, TextField):
                    editor.setModified(False)
            self.handle = handle
            self._refuse("", "")
        self.refresh()

    def finish_typing(self) -> bool:
        """Commit what is half typed. Returns whether all of it was taken."""
        fields = [editor for editor in self.editors.values() if isinstance(editor, TextField)]
        for field in fields:
            field.finish()
        return not any(field.isModified() for field in fields)

    def refresh(self) -> None:
        every = rows_of(self.handle)
        rows = [row for row in every if self._more.isChecked() or not row.advanced]
        if (shape := [(row.path, id(row.field)) for row in rows]) != self._shape:
            self._shape = shape
            self._arrange(rows)
        self._more.setVisible(self._foldable and any(row.advanced for row in every))
        self._more.setText("Less" if self._more.isChecked() else "More…")
        for row in rows:
            self.editors[row.path].display(row.value)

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
        self.editors = {}
        previous: QWidget | None = None
        for index, (row, key) in enumerate(zip(rows, self._shape, strict=True)):
            if key not in self._built:
                self._built[key] = self._build(row)
            for column, widget in enumerate(self._built[key]):
                self._grid.addWidget(widget, 2 * index, column)
                widget.show()
            editor = self.editors[row.path] = self._built[key][1]
            if previous:
                QWidget.setTabOrder(previous, editor)
            previous = editor
        self._grid.addWidget(self._more, 2 * len(rows), 0, Qt.AlignmentFlag.AlignLeft)
        self._refuse("", "")

    def _build(self, row: Row) -> tuple[QWidget, Editor]:
        depth = row.path.count(".")
        title = label(row.title, "muted" if depth else "")
        title.setIndent(depth * _INDENT)
        editor = editor_for(row.field, lambda value: self._commit(row.path, value))
        editor.setObjectName(row.path)
        editor.setAccessibleName(row.title)
        for widget in (title, editor):
            widget.setToolTip(row.field.description or "")
        return title, editor

    def _commit(self, path: str, new_value: Callable[[], Any]) -> bool:
        try:
            if (value := new_value()) is not MIXED:
                self.handle.set(**{path: value})
        except SimguiError as error:
            own = isinstance(error, InvalidValue) and error.field in ("", path)
            self._refuse(path, error.reason if isinstance(error, InvalidValue) and own else str(error))
            return False
        self._refuse("", "")
        self.refresh()
        return True

    def _refuse(self, path: str, reason: str) -> None:
        for marked, refused in ((self._refused, False), (path, True)):
            if editor := self.editors.get(marked):
                editor.setProperty("refused", refused)
                editor.style().polish(editor)
        self._refused = path
        self.error.setText(reason[:1].upper() + reason[1:])
        self.error.setVisible(path in self.editors)
        if path in self.editors:
            self._grid.addWidget(self.error, 2 * list(self.editors).index(path) + 1, 0, 1, 2)
