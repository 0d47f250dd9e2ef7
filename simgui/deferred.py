"""Lets the window keep long calculations out of its edits, without a second way of editing.

A caller that is `deferring` gets `NotReady`, has its `work` done on another thread, and then makes the same edit again.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_KEPT = 64
_results: OrderedDict[Hashable, Any] = OrderedDict()
_deferring = ContextVar("deferring", default=False)


class NotReady(Exception):
    def __init__(self, work: Callable[[], Any]) -> None:
        self.work = work


@contextmanager
def deferring() -> Iterator[None]:
    token = _deferring.set(True)
    try:
        yield
    finally:
        _deferring.reset(token)


def calculated[T](key: Hashable, work: Callable[[], T], *, slow: bool) -> T:
    """The result of `work`, which must follow from `key` alone and touch no simulation."""
    if key in _results:
        return _results[key]
    if not (slow and _deferring.get()):
        return work()

    def prepare() -> None:
        _results[key] = work()
        if len(_results) > _KEPT:
            _results.popitem(last=False)

    raise NotReady(prepare)
