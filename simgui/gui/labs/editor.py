"""The window in which a lecturer writes a lab. Each change applies at once, and the main window shows it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from simgui.gui.drawing import theme
from simgui.gui.forms.editors import LongText, Options, TextField
from simgui.gui.labs.pages import GeneralPage, StepPage
from simgui.gui.widgets import having, tool_button
from simgui.labs.lab import LAB, MAX_STEPS, Lab, Step, set_lab

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


class LabEditor(QDialog):
    """Not modal, so that things can be selected on the canvas for pointers, checks and locks."""

    turned = Signal(int)

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self.setWindowTitle("Write Lab")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.addActions([window.registry[id_] for id_ in ("undo", "redo", "save")])
        self.page = 0
        self.pages = having(Options(self._choose, []), accessibleName="Step")
        self.add = tool_button("Add Step", "Add a step after this one", self._add)
        self.tools = {
            "arrow-up": tool_button("", "Move the step up", lambda: self._move(-1), ""),
            "arrow-down": tool_button("", "Move the step down", lambda: self._move(1), ""),
            "trash-can-outline": tool_button("", "Remove the step", self._remove, ""),
        }
        self.general, self.step = GeneralPage(window), StepPage(window)
        self.try_out = tool_button("Try as a Student", "Open the student's copy", window.registry["try-lab"].trigger)
        self.export = tool_button("Export…", "Save the student's copy", window.registry["export-lab"].trigger)
        self.close_button = tool_button("Done", "Close this window; the locks then hold", self.accept, "primary")
        self._lay_out()
        self._session.changed.connect(self.refresh)
        self._session.restyled.connect(self.refresh)
        self.refresh()
        self.resize(400, min(660, window.height() - 90))
        self.move(window.geometry().right() - self.width() - 8, window.geometry().top() + 56)

    @property
    def lab(self) -> Lab:
        return self._session.sim.model[LAB]

    def turn_to(self, page: int) -> None:
        self.finish_typing()
        self.page = page
        self.refresh()
        self.turned.emit(self.page)

    def refresh(self) -> None:
        if not self.isEnabled():
            return
        if not (lab := self.lab).steps:  # its making was undone
            self.reject()
            return
        self.page = page = min(max(self.page, 0), len(lab.steps))
        titles = ["Introduction and locks", *map(lab.heading, range(len(lab.steps)))]
        self.pages.offer([(title, number, "") for number, title in enumerate(titles)])
        self.pages.display(page)
        self.add.setEnabled(len(lab.steps) < MAX_STEPS)
        for (icon, tool), enabled in zip(self.tools.items(), (page > 1, 0 < page < len(lab.steps), page), strict=True):
            tool.setIcon(theme.icon(icon))
            tool.setEnabled(bool(enabled))
        self.step.show_step(page - 1) if page else self.general.refresh()
        self.general.setVisible(not page)
        self.step.setVisible(bool(page))

    def finish_typing(self) -> None:
        fields: list[TextField | LongText] = [*self.findChildren(TextField), *self.findChildren(LongText)]
        for field in fields:
            if field.isVisible():
                field.finish()
            field.setModified(False)

    def done(self, result: int) -> None:
        if self.isEnabled():
            self.finish_typing()
            self.setEnabled(False)
            super().done(result)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter and Escape belong to the fields."""

    def _lay_out(self) -> None:
        content, scroll = QWidget(), having(QScrollArea(), widgetResizable=True)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        column, top, bottom, whole = QVBoxLayout(content), QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        column.setContentsMargins(4, 0, 4, 0)
        column.addWidget(self.general)
        column.addWidget(self.step)
        column.addStretch()
        scroll.setWidget(content)
        top.addWidget(self.pages, 1)
        for widget in (self.add, *self.tools.values()):
            top.addWidget(widget)
        bottom.addStretch()
        for widget in (self.try_out, self.export, self.close_button):
            bottom.addWidget(widget)
        whole.addLayout(top)
        whole.addWidget(scroll, 1)
        whole.addLayout(bottom)

    def _choose(self, page: Callable[[], int]) -> bool:
        self.turn_to(page())
        return True

    def _add(self) -> None:
        self.finish_typing()
        steps = list(self.lab.steps)
        if not self.page and steps[-1] == Step(key=steps[-1].key):  # a new lab's blank step comes first
            place = len(steps) - 1
        else:
            steps.insert(place := self.page or len(steps), Step())
        self._keep(steps, place + 1)
        self.step.form.editors["title"].setFocus()

    def _move(self, by: int) -> None:
        self.finish_typing()
        steps = list(self.lab.steps)
        steps.insert(self.page - 1 + by, steps.pop(self.page - 1))
        self._keep(steps, self.page + by)

    def _remove(self) -> None:
        self.finish_typing()
        steps = list(self.lab.steps)
        del steps[self.page - 1]
        self._keep(steps, self.page)

    def _keep(self, steps: list[Step], page: int) -> None:
        set_lab(self._session.sim, self.lab.replace(steps=steps))
        self.turn_to(page)
