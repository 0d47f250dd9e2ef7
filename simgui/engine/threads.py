"""How many threads step a large network, and the team that helps the calling thread to do so.

A result never depends on their number: each neuron's sums are made by one thread, in one order.
"""

import functools
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from simgui.model.columns import Ids
from simgui.rules.kernel_tools import aligned
from simgui.spec import Spec, param

MOST = 64
_MOST_UNASKED = 8
"""Beyond this, waiting for each other costs more than further threads gain."""
LINE = 16
"""The numbers that threads signal with lie so far apart, each on cache lines of its own."""
RUN, LANES = 0, LINE
"""Places among the signals. From `LANES` on, each lane has the last ticket that was claimed, and the last done."""
_SHORTEST_SHARED = 0.0005
_LEAST_SHARE, _PAUSE = 0.7, 1.0
"""If the team gets less than this share of its cores, others need them, and it rests for so many seconds."""


class _Threads(Spec):
    threads: int | None = param(None, "How many threads step a large network.", ge=1, le=MOST)


_chosen: int | None = None
_alone = ContextVar("alone", default=False)


def set_threads(threads: int | None) -> None:
    """Step large networks on so many threads. None, which is the default, takes one for each core, up to eight."""
    global _chosen
    _chosen = _Threads.check("threads", threads)


@contextmanager
def one_thread() -> Iterator[None]:
    """Within this block, the calling thread steps its networks alone."""
    token = _alone.set(True)
    try:
        yield
    finally:
        _alone.reset(token)


def thread_count() -> int:
    return 1 if _alone.get() else _chosen or _cores()


@functools.cache
def _cores() -> int:
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, _MOST_UNASKED)


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MOST, "simgui-step")


class Team:
    """The threads of one program. A lane that no helper claims in time is done by the calling thread."""

    def __init__(self, lanes: int) -> None:
        self._lanes = lanes
        self.signals: Ids = aligned(LANES + 2 * LINE * lanes, 0, np.int64)
        self._step_seconds = self._resting_until = 0.0

    def run(self, steps: int, lead: Callable[[], None], serve: Callable[[int, int], None]) -> None:
        """Call `lead` here, and meanwhile `serve(lane, run)` on a thread for each further lane, if that pays."""
        began, worked = time.perf_counter(), time.process_time()
        shared = steps * self._step_seconds >= _SHORTEST_SHARED or (not self._step_seconds and steps > 10)
        shared &= began >= self._resting_until
        for lane in range(1, self._lanes if shared else 0):
            _pool().submit(serve, lane, int(self.signals[RUN]))
        try:
            lead()
        finally:
            self.signals[RUN] += 1
        seconds = time.perf_counter() - began
        self._step_seconds = seconds / max(steps, 1)
        # Clocks of processor time can tick as seldom as every 16 ms.
        if shared and _chosen is None and time.process_time() - worked + 0.016 < _LEAST_SHARE * self._lanes * seconds:
            self._resting_until = began + seconds + _PAUSE
