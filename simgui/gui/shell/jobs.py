"""Work that would hold up the window runs on a thread, over data of its own."""

import gc
import math
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import colorama  # noqa: F401 (Numba and pyqtgraph both load it, which fails on two threads at once)
from PySide6.QtCore import QObject, QTimer

from simgui.deferred import NotReady, deferring
from simgui.errors import SimguiError
from simgui.progress import Cancelled, giving_way
from simgui.tasks import BackgroundTask, Progress

_YOUNG_OBJECTS = 10_000
_LATE, _LONGEST_PAUSE = 0.025, 0.3
_abandoning = threading.Event()


class _Heartbeat:
    """Lets a worker pause while the window is behind with its events.

    Beside a thread of pure Python, each return from Qt to Python waits 5 ms for the interpreter, and one paint or one
    new form makes hundreds of them.
    """

    def __init__(self) -> None:
        self._due, self._heard = time.monotonic() + _LATE, threading.Event()

    def beat(self) -> None:
        self._due = time.monotonic() + _LATE
        self._heard.set()

    def pause_if_late(self) -> None:
        if _abandoning.is_set():
            raise Cancelled
        if time.monotonic() > self._due:
            self._heard.clear()
            self._due = math.inf  # the window may be waiting for this very worker, so it gets one pause
            self._heard.wait(_LONGEST_PAUSE)


class Job(QObject):
    """A `BackgroundTask` whose end is heard on the GUI thread, as `done(result)`.

    `work` must touch neither Qt nor the live simulation. An exception goes to `failed`, or else is raised there.
    Neither is called once the parent is gone, or if `progress.cancel()` has cut the work short. Unless it is
    `urgent`, as when the user waits for it, it pauses at its reports while the window is behind with its events, and
    leaves compiling to another process.
    """

    _tasks: ClassVar[list[BackgroundTask[Any]]] = []

    def __init__[T](
        self,
        parent: QObject,
        work: Callable[[], T],
        done: Callable[[T], None] = lambda result: None,
        failed: Callable[[Exception], None] | None = None,
        progress: Progress | None = None,
        urgent: bool = False,
    ) -> None:
        super().__init__(parent)
        self._done, self._failed = done, failed
        # PySide crashes if the collector destroys Qt objects on a worker, so the GUI thread collects instead.
        gc.disable()
        self._heartbeat = _Heartbeat()
        work = work if urgent else partial(giving_way, self._heartbeat.pause_if_late, work)
        self.task: BackgroundTask[Any] = BackgroundTask(work, progress)
        self.progress = self.task.progress
        Job._tasks.append(self.task)
        self._timer = QTimer(self, interval=8)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    @classmethod
    def any_running(cls) -> bool:
        return not all(task.done for task in cls._tasks)

    @classmethod
    def wait_for_all(cls) -> None:
        for task in cls._tasks:
            task.wait()
        cls._settle()

    @classmethod
    def abandon_all(cls) -> None:
        """Before exit. Each ends where it would pause: a thread that is cut off inside compiled code would crash."""
        _abandoning.set()
        try:
            cls.wait_for_all()
        finally:
            _abandoning.clear()

    @classmethod
    def _settle(cls) -> None:
        cls._tasks = [task for task in cls._tasks if not task.wait(0)]
        if not cls._tasks:
            gc.enable()
        elif (counts := gc.get_count())[0] > _YOUNG_OBJECTS:
            gc.collect(int(counts[1] >= 3))  # or all that survives would be gone through at once, afterwards

    def _poll(self) -> None:
        self._heartbeat.beat()
        finished = self.task.done
        self._settle()
        if finished:
            self._timer.stop()
            self.deleteLater()
            try:
                result = self.task.result()
            except Cancelled:
                return
            except Exception as error:
                if not self._failed:
                    raise
                self._failed(error)
            else:
                self._done(result)


def edit_when_ready(
    parent: QObject, edit: Callable[[], object], waiting: Callable[[], None], failed: Callable[[SimguiError], None]
) -> None:
    """Make an edit now or, if it needs a long calculation, as soon as a job has done that."""

    def refused(error: Exception) -> None:
        if not isinstance(error, SimguiError):
            raise error
        failed(error)

    try:
        with deferring():
            edit()
    except NotReady as slow:
        waiting()
        Job(parent, slow.work, lambda _: edit_when_ready(parent, edit, waiting, failed), refused)
    except SimguiError as error:
        failed(error)
