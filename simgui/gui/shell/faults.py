"""What happens after an unexpected exception: the run pauses, the work is kept, and one report shows."""

import platform
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from types import TracebackType
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout
from shiboken6 import isValid

from simgui.errors import SimguiError
from simgui.gui.widgets import having, label
from simgui.progress import Cancelled

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_LIBRARIES = ("simgui", "PySide6-Essentials", "numpy", "numba")
_MOST_FAULTS = 10


class Report(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.setWindowTitle("Something went wrong")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text = having(QPlainTextEdit(), readOnly=True, tabChangesFocus=True, accessibleName="Report")
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        versions = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
        self.text.setPlainText(f"{versions}\nPython {platform.python_version()} on {platform.platform()}\n")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.copy = buttons.addButton("Copy Report", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.setToolTip("Put the report on the clipboard. Nothing is sent anywhere.")
        self.copy.clicked.connect(self._copy)
        advice = "Any run is paused, and your work is still there. To be safe, save it under a new name."
        column = QVBoxLayout(self)
        column.addWidget(label("This is a fault in simgui, not something you did.", "heading"))
        for part in (label(advice, wrap=True), self.text, buttons):
            column.addWidget(part)
        self.resize(720, 420)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.text.toPlainText())
        self.copy.setText("Copied")


class _Catcher:
    def __init__(self, windows: Sequence[Window]) -> None:
        self._windows = windows
        self._known: set[object] = set()
        self._pending: list[BaseException] = []
        self._report: Report | None = None

    def catch(self, _kind: type[BaseException], error: BaseException, _trace: TracebackType | None) -> None:
        """It may be called in the middle of painting, so all else happens later."""
        if not self._pending:
            QTimer.singleShot(0, self._respond)
        self._pending.append(error)

    def _respond(self) -> None:
        windows = [window for window in self._windows if window.isVisible()]
        if not all(window.updatesEnabled() for window in windows):  # long work has the simulation to itself
            QTimer.singleShot(50, self._respond)
            return
        known = len(self._known)
        try:
            for window in windows:
                window.halt()
            for error in list(self._pending):
                self._tell(error, max(windows, key=lambda each: each.isActiveWindow())) if windows else _print(error)
            for window in windows if len(self._known) > known else ():  # the fault may lie in the copying itself
                window.files.autosave.now()
        except Exception as error:  # raising would call us again, for ever
            _print(error)
        self._pending.clear()

    def _tell(self, error: BaseException, window: Window) -> None:
        if isinstance(error, SimguiError | Cancelled):
            with window.session.reporting():
                raise error
            return
        place = type(error), *((frame.f_code, line) for frame, line in [*traceback.walk_tb(error.__traceback__)][-1:])
        if place in self._known or len(self._known) >= _MOST_FAULTS:
            window.session.show_error(f"A fault has occurred again: {type(error).__name__}: {error}"[:200])
            return
        self._known.add(place)
        _print(error)
        if self._report is None or not isValid(self._report) or self._report.isHidden():
            self._report = Report(window)
            self._report.setModal(QApplication.activeModalWidget() is not None)  # or that one would block it
        self._report.text.appendPlainText("".join(traceback.format_exception(error)))
        self._report.show()


def _print(error: BaseException) -> None:
    with suppress(OSError, AttributeError):  # there may be no terminal
        traceback.print_exception(error)


@contextmanager
def reporting_faults(windows: Sequence[Window]) -> Iterator[None]:
    """Qt hands Python's hook whatever escapes from a slot, a timer, an event or a job."""
    usual, sys.excepthook = sys.excepthook, _Catcher(windows).catch
    try:
        yield
    finally:
        sys.excepthook = usual
