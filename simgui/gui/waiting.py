"""Work that the user waits for. If it takes long, the window stays alive behind a progress bar with Cancel."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import ClassVar, TypeVar

from PySide6.QtCore import QEventLoop, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QProgressBar, QVBoxLayout, QWidget

from simgui.gui.jobs import Job
from simgui.gui.widgets import having, label

T = TypeVar("T")
PATIENCE = 0.08
"""Seconds before the bar shows."""
_BREATH = 0.03


class Cancelled(Exception):
    """The user pressed Cancel."""


class Waiting(QDialog):
    """A `with` block of one or more pieces of work, which share one dialog."""

    shown = Signal()
    _cancelling = Signal()
    _in_place: ClassVar[list["Waiting"]] = []

    def __init__(self, parent: QWidget, text: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("simgui")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setMinimumWidth(380)
        self._cancelled, self._due = threading.Event(), 0.0
        bar = having(QProgressBar(), maximum=0, textVisible=False, accessibleName=text)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.setSpacing(12)
        for part in (label(text, wrap=True), bar, self.buttons):
            column.addWidget(part)

    def __enter__(self) -> "Waiting":
        return self

    def __exit__(self, *_error: object) -> None:
        self.hide()
        self.deleteLater()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.shown.emit()

    def reject(self) -> None:
        self._cancelled.set()
        self.buttons.setEnabled(False)
        self._cancelling.emit()

    def check(self) -> None:
        """Raises once Cancel has been pressed. Safe on any thread."""
        if self._cancelled.is_set():
            raise Cancelled

    def checking(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self.check()
            yield item

    def in_place(self, work: Callable[[], object]) -> None:
        """For work that must stay on this thread, as painting must. It keeps the window alive by calling `breathe`."""
        self._due = time.monotonic() + PATIENCE
        self._in_place.append(self)
        try:
            work()
        finally:
            self._in_place.pop()

    def result_of(self, work: Callable[[], T], *, checks: bool = False) -> T:
        """Run `work` on a thread. Cancel abandons it or, if it `checks` for itself, waits to see how it ends."""
        finished, loop = threading.Event(), QEventLoop()
        results: list[T] = []
        errors: list[Exception] = []

        def attempt() -> None:
            try:
                results.append(work())
            except Exception as error:
                errors.append(error)
            finished.set()

        self.check()
        Job(self.parent() or self, attempt, lambda _: loop.quit())
        if not finished.wait(0 if self.isVisible() else PATIENCE):
            self.show()
        if not checks:
            self._cancelling.connect(loop.quit)
        while not finished.is_set():
            loop.exec()
            if not checks:
                self.check()
        if errors:
            raise errors.pop()
        return results.pop()


def aside(work: Callable[[], T]) -> T:
    """Within `in_place`, do a part that needs no widget on a thread. Elsewhere just do it."""
    return Waiting._in_place[-1].result_of(work) if Waiting._in_place else work()


def breathe() -> None:
    """Within `in_place`, show the bar once it is due and let the window answer. Elsewhere do nothing."""
    for waiting in Waiting._in_place[-1:]:
        if time.monotonic() >= waiting._due:
            waiting.show()
            QApplication.processEvents()
            waiting._due = time.monotonic() + _BREATH
            waiting.check()
