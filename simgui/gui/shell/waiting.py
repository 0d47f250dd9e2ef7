"""Work that the user waits for. If it takes long, the window stays alive behind a progress bar with Cancel."""

import math
import time
from collections.abc import Callable
from typing import ClassVar, Self, cast

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QThread, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QProgressBar, QVBoxLayout, QWidget
from shiboken6 import delete, isValid

from simgui import progress
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.session import Session
from simgui.gui.widgets import having, label, window_of
from simgui.progress import Cancelled
from simgui.simulation import Simulation
from simgui.tasks import Progress

SHOW_DELAY = 0.06
"""Seconds before the bar shows."""
_EVENT_INTERVAL = 0.03
_NOTCHES = 1000
_CONTROL = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier
"""On a Mac, Qt calls the Control key Meta."""


def _keep_active(window: QWidget) -> None:
    """After a dialog that only flashed by, X11 now and then leaves no window with the focus, and all keys dead."""

    def activate() -> None:
        if not QApplication.activeWindow():
            window.activateWindow()

    for delay in (150, 400):
        QTimer.singleShot(delay, window, activate)


def _set_live(window: QWidget, live: bool) -> None:
    window.setUpdatesEnabled(live)
    if layout := window.layout():  # a view that is resized looks at what it shows
        layout.setEnabled(live)
        layout.invalidate()
        layout.activate()


class _Freeze(QObject):
    """Keeps the window behind a dialog from the simulation: no painting, no timers, and no field hands in its text."""

    def __init__(self, spared: QWidget) -> None:
        super().__init__(spared)
        window = window_of(spared)
        family = (each for each in QApplication.topLevelWidgets() if window_of(each) is window and each is not spared)
        self._painters = [each for each in family if each.isVisible() and each.updatesEnabled()]
        self._watched: list[QObject] = [each for each in window.findChildren(QTimer) if each.parent() is not spared]
        self._watched += filter(None, [QApplication.focusWidget()])
        for each in self._watched:
            each.installEventFilter(self)
        for each in self._painters:
            _set_live(each, False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return event.type() in (QEvent.Type.Timer, QEvent.Type.FocusOut)  # a timer that is not heard fires again

    def thaw(self) -> None:
        for each in filter(isValid, self._painters):
            _set_live(each, True)
        delete(self)


class Waiting(QDialog):
    """A `with` block of one or more pieces of work, which share one dialog. Their `progress.report`s fill the bar."""

    answering = Signal()
    """The window is about to catch up with work in place."""
    _active: ClassVar[list[Waiting]] = []

    def __init__(self, parent: QWidget, text: str, *, frozen: Callable[[], bool] = lambda: False) -> None:
        """While `frozen` says so, the window behind neither looks at the simulation nor changes it."""
        super().__init__(parent.window())
        self.setWindowTitle("simgui")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setMinimumWidth(380)
        self._frozen = frozen
        self._freeze: _Freeze | None = None
        self.progress, self._due = Progress(), time.monotonic() + SHOW_DELAY
        self._brief_until = self._due + 0.5
        self._level = QThread.currentThread().loopLevel()
        self.bar = having(QProgressBar(), maximum=0, textVisible=False, maximumHeight=8, accessibleName=text)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.buttons.rejected.connect(self.reject)
        self.buttons.buttons()[0].setProperty("autoDefault", False)
        column = QVBoxLayout(self)
        column.setSpacing(12)
        for part in (label(text, wrap=True), self.bar, self.buttons):
            column.addWidget(part)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        if self.isVisible() and time.monotonic() < self._brief_until:
            _keep_active(cast(QWidget, self.parentWidget()))
        self.hide()
        self._set_frozen(False)
        self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Ctrl+C stops, as in a terminal. Enter does not: it may still be down from starting the work."""
        if event.key() == Qt.Key.Key_Escape or (event.key() == Qt.Key.Key_C and event.modifiers() & _CONTROL):
            self.reject()

    def reject(self) -> None:
        self.progress.cancel()
        self.buttons.setEnabled(False)

    def check(self) -> None:
        """Raises once Cancel has been pressed. Safe on any thread."""
        self.progress()

    def in_place[T](self, work: Callable[[], T]) -> T:
        """For work that must stay on this thread, as painting must. The window answers at each of its reports."""
        self._active.append(self)
        try:
            with progress.followed(self._on_progress):
                return work()
        finally:
            self._active.pop()

    def answer(self) -> None:
        """Show the bar, and handle the events that have come."""
        self._due = math.inf
        try:
            with progress.followed(None):
                self._present()
                if not self._freeze:
                    self.answering.emit()
                QApplication.processEvents()
        finally:
            self._due = time.monotonic() + _EVENT_INTERVAL

    def result_of[T](self, work: Callable[[], T], *, abandon: bool = True) -> T:
        """Run `work` on a thread. Cancel stops it at its next report. Unless told to `abandon` it, wait for that."""

        def look() -> None:
            self._present()
            if task.done or (abandon and self.progress.cancelled):
                loop.quit()

        self.check()
        task = Job(window_of(self), work, failed=lambda _raised_below: None, progress=self.progress, urgent=True).task
        if not task.wait(max(self._due - time.monotonic(), 0)):
            loop, timer = QEventLoop(), QTimer(self, interval=8)
            timer.timeout.connect(look)
            timer.start()
            self._present()
            with progress.followed(None):
                loop.exec()
            timer.stop()
            self._due = time.monotonic() + _EVENT_INTERVAL
        if abandon:
            self.check()
        return task.result()

    def _on_progress(self, share: float | None) -> None:
        # Work that runs an event loop of its own needs no help.
        if time.monotonic() >= self._due and QThread.currentThread().loopLevel() == self._level:
            self.answer()
        self.progress(share)

    def _present(self) -> None:
        self._set_frozen(self._frozen())
        if self.progress.share is not None:
            self.bar.setMaximum(_NOTCHES)
            self.bar.setValue(round(self.progress.share * _NOTCHES))
        self.show()

    def _set_frozen(self, frozen: bool) -> None:
        if frozen and not self._freeze:
            self._freeze = _Freeze(self)
        elif self._freeze and not frozen:
            self._freeze.thaw()
            self._freeze = None


def long_edit[T](parent: QWidget, sim: Simulation, title: str, work: Callable[[], T]) -> T:
    """Give `work`, which must not touch Qt, a thread and the simulation to itself. Its edits undo as one.

    Cancel takes them back, at its next report or else at its end, and raises `Cancelled`.
    """
    with sim.edit(title):
        return run_exclusively(parent, f"{title}…", work)


def run_exclusively[T](parent: QWidget, text: str, work: Callable[[], T]) -> T:
    """Run `work` on a thread while the window keeps away from the simulation. After Cancel, its result is dropped."""
    with Waiting(parent, text, frozen=lambda: True) as waiting:
        result = waiting.result_of(work, abandon=False)
        waiting.check()
        return result


def long_undo(parent: QWidget, session: Session, *, redo: bool = False) -> None:
    """Undo or redo. Cancel waits for its end, and then goes back."""
    history = session.sim.history
    move, back = (history.redo, history.undo) if redo else (history.undo, history.redo)
    position = history.position
    with session.edits_deferred():
        try:
            run_exclusively(parent, "Redoing…" if redo else "Undoing…", move)
        except Cancelled:
            if history.position != position:
                back()
            raise


def off_thread[T](work: Callable[[], T]) -> T:
    """Within `in_place`, do a part that needs no widget on a thread. Elsewhere just do it."""
    return Waiting._active[-1].result_of(work) if Waiting._active else work()
