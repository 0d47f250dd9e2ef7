"""Hands runs to processes on this computer, or to a Dask cluster."""

import functools
import hashlib
import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, suppress
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

lazy import loky

from simgui.engine.threads import one_thread
from simgui.errors import SimguiError
from simgui.experiments.rollouts import Outcome
from simgui.experiments.runs import no_room
from simgui.processes import Processes
from simgui.progress import report
from simgui.spec import Spec, param

Work = Callable[[bytes], Outcome]
"""Gets the snapshot. Works with an equal attribute `setup` are done in a row."""
_Batch = list[tuple[int, Work]]

_POLL_SECONDS = 0.05  # between looks at `stopped`
_BATCH_SECONDS, _LARGEST_BATCH = 0.1, 1000
"""Short runs travel in batches, since a message to a worker costs more than they do."""
_CONNECT_SECONDS = 10
_LOOK_SECONDS = 0.5  # between looks at a cluster's health
CRASHED = "its process crashed, perhaps for lack of memory"
_PROCESSES = Processes(idle_seconds=60)


class _Done(NamedTuple):
    outcomes: list[Outcome]
    seconds: float


class _Workers(Spec):
    workers: int = param(1, "How many processes to use.", ge=1, le=1024)


def outcomes(
    works: Iterable[tuple[int, Work]],
    snapshot: bytes = b"",
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    stopped: Callable[[], bool] = lambda: False,
) -> Generator[tuple[int, Outcome]]:
    """Each numbered work's outcome, as it finishes. Closing this ends those under way."""
    with closing(Workers(snapshot, workers, scheduler)) as pool:
        yield from pool.outcomes(works, stopped)


class Workers:
    """Processes or a cluster that hold one snapshot, for as many rounds of works as are wanted. Close it afterwards."""

    def __init__(self, snapshot: bytes, workers: int | None = None, scheduler: str | None = None) -> None:
        self._backend = _Cluster(scheduler, snapshot) if scheduler else _ThisComputer(workers, snapshot)
        self.count = self._backend.count
        """How many works can run at once."""

    def close(self) -> None:
        self._backend.close()

    def outcomes(
        self, works: Iterable[tuple[int, Work]], stopped: Callable[[], bool] = lambda: False
    ) -> Generator[tuple[int, Outcome]]:
        works, running = iter(works), dict[Future[_Done], _Batch]()
        backend, alone, size = self._backend, deque[tuple[int, Work]](), 1
        while not stopped():
            while len(running) < backend.room and (batch := [alone.popleft()] if alone else list(islice(works, size))):
                running[backend.submit([work for _, work in batch])] = batch
            if not running:
                return
            report()
            backend.require_alive()
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                batch, done = running.pop(future), backend.outcome(future)
                if isinstance(done, Outcome):  # the process is lost, so find the run that did it
                    if len(batch) > 1:
                        alone.extend(batch)
                    else:
                        yield batch[0][0], done
                    continue
                size = max(1, min(2 * len(batch), _LARGEST_BATCH, int(len(batch) * _BATCH_SECONDS / done.seconds)))
                for (number, _), outcome in zip(batch, done.outcomes, strict=True):
                    if stopped():
                        return
                    yield number, outcome


def _attempt_all(works: list[Work], snapshot: bytes) -> _Done:
    began = time.perf_counter()
    order = sorted(range(len(works)), key=lambda place: getattr(works[place], "setup", ""))
    found = {place: _attempt(works[place], snapshot) for place in order}
    return _Done([found[place] for place in range(len(works))], max(time.perf_counter() - began, 1e-6))


def _attempt(work: Work, snapshot: bytes) -> Outcome:
    try:
        with one_thread():  # the other cores have runs of their own
            return work(snapshot)
    except SimguiError as error:
        return Outcome(problem=str(error))
    except Exception as error:
        return Outcome(problem=f"{type(error).__name__}: {error}")


def _attempt_stored(works: list[Work], snapshot: Path) -> _Done:
    return _attempt_all(works, _stored(snapshot))


@functools.lru_cache(1)
def _stored(snapshot: Path) -> bytes:
    return snapshot.read_bytes()


class _ThisComputer:
    def __init__(self, workers: int | None, snapshot: bytes) -> None:
        self.room = self.count = loky.cpu_count() if workers is None else _Workers.check("workers", workers)
        self._busy = set[Future[_Done]]()
        try:  # sending a large network with each run would hold up the window
            self._folder = TemporaryDirectory(prefix="simgui-", ignore_cleanup_errors=True)
            self._snapshot = Path(self._folder.name, "network")
            self._snapshot.write_bytes(snapshot)
        except OSError as error:
            raise no_room(error) from None

    def submit(self, works: list[Work]) -> Future[_Done]:
        future = _PROCESSES.submit(_attempt_stored, works, self._snapshot)
        self._busy.add(future)
        return future

    def require_alive(self) -> None:
        """A process that dies is replaced, so there is always one."""

    def outcome(self, future: Future[_Done]) -> _Done | Outcome:
        self._busy.remove(future)
        _PROCESSES.release(future)
        if error := future.exception():
            return Outcome(problem=CRASHED if isinstance(error, loky.BrokenProcessPool) else str(error))
        return future.result()

    def close(self) -> None:
        while self._busy:
            _PROCESSES.release(self._busy.pop())
        self._folder.cleanup()


class _Cluster:
    def __init__(self, address: str, snapshot: bytes) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise SimguiError("a cluster needs Dask; install it with: pip install distributed") from None
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SimguiError(f"no Dask scheduler answers at {address}: {error}") from None
        self._address, self._looked, self._last_worker_seen = address, -math.inf, time.monotonic()
        self.count = max(1, sum(self._client.nthreads().values()))
        self.room = max(1000, 2 * self.count)
        self._executor = self._client.get_executor(pure=False)
        # Sent once, as a task rather than as scattered data, which would be lost with a worker.
        self._snapshot = self._client.submit(bytes, snapshot)

    def submit(self, works: list[Work]) -> Future[_Done]:
        try:
            return self._executor.submit(_attempt_if_alike, _build(), works, self._snapshot)
        except Exception as error:
            raise self._failure(error) from None

    def require_alive(self) -> None:
        """Dask itself would wait for ever."""
        if (now := time.monotonic()) - self._looked < _LOOK_SECONDS:
            return
        self._looked = now
        if self._worker_count():
            self._last_worker_seen = now
        elif now - self._last_worker_seen > _CONNECT_SECONDS:
            raise SimguiError(
                f"the Dask cluster at {self._address} has no workers; start some with: dask worker {self._address}"
            )

    def outcome(self, future: Future[_Done]) -> _Done | Outcome:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            return Outcome(problem=CRASHED)
        except SimguiError:
            raise
        except Exception as error:
            raise self._failure(error) from None

    def close(self) -> None:
        with suppress(Exception):  # with its scheduler gone, Dask raises plain exceptions
            self._executor.shutdown(wait=False)
        self._client.close()

    def _worker_count(self) -> int:
        with suppress(OSError):
            if self._client.status == "running":
                return len(self._client.nthreads())
        raise SimguiError(f"the Dask scheduler at {self._address} has gone; the runs that are done are kept")

    def _failure(self, error: Exception) -> SimguiError:
        self._worker_count()
        return SimguiError(f"the cluster failed; do its workers have this version of simgui? {error!r}")


@functools.cache
def _build() -> str:
    """The version, and a digest of the source, since clones of different days share a version number."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix)
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    return f"{version('simgui')} ({hashlib.sha256(source.encode()).hexdigest()[:8]})"


def _attempt_if_alike(build: str, works: list[Work], snapshot: bytes) -> _Done:
    """Every run checks, since workers may join at any time."""
    if build != _build():
        raise SimguiError(
            f"a Dask worker has another version of simgui: {_build()}, and not {build}; install the same on all"
        )
    return _attempt_all(works, snapshot)
