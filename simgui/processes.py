"""Worker processes. Unlike the standard library's, loky's do not run the user's script again."""

import atexit
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

lazy import loky

from simgui.errors import Caution

_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"), "1")


class Processes:
    """Runs each call in a process of its own, which then rests for `idle_seconds` in case another call comes.

    Each process is a pool of one, since a process that dies takes its whole pool with it.
    """

    def __init__(self, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        self._idle: list[loky.ProcessPoolExecutor] = []
        self._busy: dict[Future[Any], loky.ProcessPoolExecutor] = {}
        atexit.register(self._idle.clear)  # loky complains if they last until Python has begun to take itself apart

    def submit[T](self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Start a call, and `release` it later. If its process dies, the future raises `loky.BrokenProcessPool`."""
        try:
            pool = self._idle.pop()
        except IndexError:
            pool = loky.ProcessPoolExecutor(
                1, timeout=self._idle_seconds, env=_ONE_THREAD, initializer=_initialise, initargs=(os.getpid(),)
            )
        try:
            future = pool.submit(function, *arguments)
        except loky.BrokenProcessPool:  # it was killed while it rested
            return self.submit(function, *arguments)
        with suppress(loky.BrokenProcessPool):
            pool.submit(int)  # loky watches a process that it has just restarted only from the next call on
        self._busy[future] = pool
        return future

    def release(self, future: Future[Any]) -> None:
        """Let the process rest if its call has succeeded, and else end it, whatever it is doing."""
        pool = self._busy.pop(future)
        if future.done() and not future.exception():
            self._idle.append(pool)
        else:
            pool.shutdown(kill_workers=True)


def _initialise(parent: int) -> None:
    """A worker leaves Ctrl+C to its parent, and does not outlive one that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    warnings.simplefilter("ignore", Caution)  # they go back with the outcome
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.stderr is None:  # as from the Start menu of Windows; loky cannot work without one
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    if os.name == "posix":  # elsewhere the parent's number never changes, and the idle limit ends it
        threading.Thread(target=watch, daemon=True).start()
