"""Forms in a window of their own."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QVBoxLayout, QWidget

from simgui.editing.handles import Handle, SpecHandle
from simgui.gui.forms.editors import TextField, capitalised
from simgui.gui.forms.form import Form
from simgui.gui.shell.jobs import edit_when_ready
from simgui.gui.shell.session import Session
from simgui.gui.widgets import label
from simgui.progress import Cancelled
from simgui.spec import Spec


class Draft(SpecHandle):
    """A declaration that is being filled in, and belongs to no simulation yet."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec

    def set(self, **changes: Any) -> None:
        self.spec = self.spec.replace(**changes)


class FormDialog(QDialog):
    """Edits a handle live or, given `action` and `run`, passes a draft's spec to `run` when its button is pressed."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        title: str,
        handle: Handle,
        action: str = "",
        run: Callable[[Any], object] | None = None,
        intro: str = "",
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.form, self._run = Form(handle, model=session.sim.model), run
        self.form.setMinimumWidth(320)
        self.error = label(role="error", wrap=True)
        button = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(button.Ok | button.Cancel if run else button.Ok)
        self.buttons.button(button.Ok).setText(action or "Done")
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        layout.setContentsMargins(16, 14, 16, 14)
        layout.setSpacing(10)
        if intro:
            layout.addWidget(label(intro, "muted", wrap=True))
        for widget in (self.form, self.error, self.buttons):
            layout.addWidget(widget)
        self.error.hide()
        session.replaced.connect(self.reject)
        session.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        """Typing replaces the first field's text, as after Tab."""
        super().showEvent(event)
        if not event.spontaneous() and (first := next(iter(self.form.editors.values()), None)):
            first.setFocus()
            if isinstance(first, TextField):
                first.selectAll()

    def _follow(self) -> None:
        if self.isVisible():  # once it is closed, what it edited may be gone
            self.form.refresh()

    def accept(self) -> None:
        if self.form.finish_typing() and self.form.isEnabled():
            with suppress(Cancelled):  # the form stays, for another try
                edit_when_ready(
                    self, self._finish, lambda: self._say("Solving…", busy=True), lambda e: self._say(str(e))
                )

    def _finish(self) -> None:
        if self._run:
            self._run(self.form.handle.spec)
        super().accept()

    def _say(self, text: str, *, busy: bool = False) -> None:
        self.form.setDisabled(busy)
        self.error.setText(capitalised(text))
        self.error.show()
