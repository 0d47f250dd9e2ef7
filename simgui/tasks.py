"""The one kind of background work: a function on a thread, with progress and a way to cancel it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from simgui.progress import Cancelled, followed


class Progress:
    """What some work has reported. It is the listener of `progress.followed`, and safe on any thread."""

    def __init__(self) -> None:
        self.share: float | None = None
        """From 0 to 1, once that is known."""
        self.cancelled = False

    def cancel(self) -> None:
        """The work stops at its next `progress.report`, which raises `Cancelled`."""
        self.cancelled = True

    def __call__(self, share: float | None = None) -> None:
        if share is not None:
            self.share = share
        if self.cancelled:
            raise Cancelled


class BackgroundTask[T]:
    """Starts `work` at once. Several pieces of work that the user sees as one can share their `progress`."""

    def __init__(self, work: Callable[[], T], progress: Progress | None = None) -> None:
        self.progress = progress or Progress()
        self._outcome: Future[T] = Future()
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def done(self) -> bool:
        return self._outcome.done()

    def wait(self, seconds: float | None = None) -> bool:
        """For so long at most. Returns whether it is done."""
        if finished := bool(wait([self._outcome], seconds).done):
            self._thread.join()
        return finished

    def result(self) -> T:
        """Waits for what `work` returns, or raises what it raised."""
        return self._outcome.result()

    def _run(self, work: Callable[[], T]) -> None:
        try:
            with followed(self.progress):
                self._outcome.set_result(work())
        except BaseException as error:
            self._outcome.set_exception(error)
