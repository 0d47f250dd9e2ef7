"""A typed model's equations within a form, with the way to their editor."""

from typing import Any, cast

from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QPushButton, QVBoxLayout

from simgui.editing.handles import Rows
from simgui.gui.equations.editor import EquationEditor
from simgui.gui.equations.notation import formulas
from simgui.gui.equations.typeset import Formulas
from simgui.gui.forms import Form
from simgui.gui.forms.editors import MIXED, Commit, WideEditor
from simgui.gui.widgets import having

_MOST_SHOWN = 4


class Summary(WideEditor):
    def __init__(self, commit: Commit) -> None:
        super().__init__()
        self.formulas = Formulas(13)
        self.button = having(QPushButton("Edit Equations…"), autoDefault=False)
        self.button.clicked.connect(self.open_editor)
        self.setFocusProxy(self.button)
        self._shown: object = None
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 2, 0, 4)
        column.addWidget(self.formulas)
        column.addWidget(self.button)

    def display(self, value: Any) -> None:
        form = cast(Form, self.parent())
        self.button.setVisible(not isinstance(form.handle, Rows))  # the inspector offers it where it is always in sight
        if (system := value if value is MIXED else value.system) is not self._shown:
            self._shown = system
            self.formulas.show_formulas([] if value is MIXED else formulas(value, brief=True)[:_MOST_SHOWN])

    def open_editor(self) -> None:
        form = cast(Form, self.parent())
        form.finish_typing()
        EquationEditor.showing(form, self.objectName().rpartition(".")[0])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.open_editor()
