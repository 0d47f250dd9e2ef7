"""Labs in the window: the student's steps, the lecturer's editor, and marking."""

from typing import TYPE_CHECKING

from simgui.gui.labs.controller import LabController
from simgui.gui.shell.actions import Action

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_MENU = "Experiment/Lab"


def install(window: Window) -> LabController:
    window.menus["Experiment"].insertSeparator(window.menus[_MENU].menuAction())
    return LabController(window)


def actions() -> list[Action]:
    return [
        Action(
            "write-lab",
            "Write Lab…",
            lambda w: _controller(w).edit(),
            _MENU,
            "school-outline",
            enabled=lambda w: not _controller(w).lab.for_student,
            tip="Give this network steps, questions and checks for students",
        ),
        Action(
            "try-lab",
            "Try as a Student",
            lambda w: _controller(w).try_out(),
            _MENU,
            enabled=_is_lecturers,
            tip="Open the student's copy in a new window",
        ),
        Action(
            "export-lab",
            "Export Student's Copy…",
            lambda w: _controller(w).export(),
            _MENU,
            enabled=_is_lecturers,
            tip="Save a copy that holds no answers and no marking seed",
        ),
        Action(
            "mark-folder",
            "Mark a Folder…",
            lambda w: _controller(w).mark(folder=True),
            f"|{_MENU}",
            enabled=_is_lecturers,
            tip="Run this lab's checks on every hand-in in a folder",
        ),
        Action(
            "mark-files",
            "Mark a Zip File…",
            lambda w: _controller(w).mark(folder=False),
            _MENU,
            enabled=_is_lecturers,
            tip="Run this lab's checks on the hand-ins that a learning platform has downloaded, or on one hand-in",
        ),
    ]


def _controller(window: Window) -> LabController:
    return window.features["labs"]


def _is_lecturers(window: Window) -> bool:
    lab = _controller(window).lab
    return bool(lab.steps) and not lab.for_student
