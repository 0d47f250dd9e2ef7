"""Work that would hold up the window runs on a thread, over data of its own."""

import gc
import sys
import threading
from collections.abc import Callable
from typing import Any, ClassVar

import colorama  # noqa: F401 (Numba and pyqtgraph both load it, which fails on two threads at once)
from PySide6.QtCore import QObject, QTimer

from simgui.errors import SimguiError
from simgui.simulation.patience import NotReady, impatiently

_YOUNG_OBJECTS = 10_000


class Job(QObject):
    """Runs `work`, which must touch neither Qt nor the live simulation, then `done(result)` on the GUI thread.

    An exception goes to `failed`, or else is raised there. Once the parent is gone, neither is called.
    """

    _threads: ClassVar[list[threading.Thread]] = []
    _usual_interval = sys.getswitchinterval()

    def __init__(
        self,
        parent: QObject,
        work: Callable[[], Any],
        done: Callable[[Any], None],
        failed: Callable[[Exception], None] | None = None,
    ) -> None:
        super().__init__(parent)
        self._done, self._failed = done, failed
        self._outcome: list[tuple[Any, BaseException | None]] = []
        # The collector must not destroy Qt objects on a worker, so it rests, and the GUI thread collects instead.
        # A short switch interval lets the GUI thread have the interpreter back promptly.
        gc.disable()
        sys.setswitchinterval(0.0002)
        self._thread = threading.Thread(target=_attempt, args=(work, self._outcome), daemon=True)
        Job._threads.append(self._thread)
        self._thread.start()
        self._timer = QTimer(self, interval=8)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    @classmethod
    def any_running(cls) -> bool:
        return any(thread.is_alive() for thread in cls._threads)

    @classmethod
    def wait_for_all(cls) -> None:
        """Before exit: a thread that is cut off inside compiled code would crash the process."""
        for thread in cls._threads:
            thread.join()
        cls._settle()

    @classmethod
    def _settle(cls) -> None:
        cls._threads = [thread for thread in cls._threads if thread.is_alive()]
        if not cls._threads:
            sys.setswitchinterval(cls._usual_interval)
            gc.enable()
        elif (counts := gc.get_count())[0] > _YOUNG_OBJECTS:
            gc.collect(int(counts[1] >= 3))  # or all that survives would be gone through at once, afterwards

    def _poll(self) -> None:
        finished = not self._thread.is_alive()
        self._settle()
        if finished:
            self._timer.stop()
            self.deleteLater()
            result, error = self._outcome.pop()
            if error is None:
                self._done(result)
            elif self._failed and isinstance(error, Exception):
                self._failed(error)
            else:
                raise error


def patiently(
    parent: QObject, edit: Callable[[], object], waiting: Callable[[], None], failed: Callable[[SimguiError], None]
) -> None:
    """Make an edit now or, if it needs a long calculation, as soon as a job has done that."""

    def refused(error: Exception) -> None:
        if not isinstance(error, SimguiError):
            raise error
        failed(error)

    try:
        with impatiently():
            edit()
    except NotReady as slow:
        waiting()
        Job(parent, slow.work, lambda _: patiently(parent, edit, waiting, failed), refused)
    except SimguiError as error:
        failed(error)


def _attempt(work: Callable[[], Any], outcome: list[tuple[Any, BaseException | None]]) -> None:
    try:
        outcome.append((work(), None))
    except BaseException as error:
        outcome.append((None, error))
