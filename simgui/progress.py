"""Lets long work say how far along it is, and be stopped there, without knowing who waits for it."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Listener = Callable[[float | None], None]
_MOMENT = 0.025
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_pause: ContextVar[Callable[[], None] | None] = ContextVar("pause", default=None)


class Cancelled(BaseException):
    """The user has stopped the work. As with KeyboardInterrupt, `except Exception` lets it pass."""


def report(share: float | None = None) -> None:
    """`share` runs from 0 to 1, if it is known. Call it only where `Cancelled` may be raised."""
    give_way()
    if hear := _listener.get():
        hear(share)


def give_way() -> None:
    """A place where background work may pause, if more urgent work needs the interpreter.

    It raises `Cancelled` only once the work has been abandoned, so that nobody will look at its data again.
    """
    if pause := _pause.get():
        pause()


def in_background() -> bool:
    """Whether this thread is to `give_way`."""
    return _pause.get() is not None


def giving_way[T](pause: Callable[[], None], work: Callable[[], T]) -> T:
    """Do `work`, and call `pause` at each of its reports and wherever else it can `give_way`."""
    token = _pause.set(pause)
    try:
        return work()
    finally:
        _pause.reset(token)


def listener() -> Listener | None:
    """Who hears the reports of this thread, so that another listener can pass them on."""
    return _listener.get()


def checkpoint() -> bool:
    """A report for use in any expression. In compiled code it does nothing."""
    report()
    return True


def through[T](items: Sequence[T]) -> Iterator[T]:
    """The items, with a report before each."""
    for done, item in enumerate(items):
        report(done / len(items))
        yield item


def sizes(most: int, first: int = 1) -> Iterator[int]:
    """Amounts of work without end, of up to `most`. They take a moment each, or are all `most` if nobody listens."""
    size = first if _listener.get() else most
    while True:
        began = time.perf_counter()
        yield size
        size = min(most, 1 + int(size * min(4, _MOMENT / max(time.perf_counter() - began, 1e-6))))


def pieces(count: int, first: int = 1) -> Iterator[int]:
    """Amounts that add up to `count` and take a moment each, with a report between them. One, if nobody listens."""
    done = 0
    for size in sizes(count, first):
        if done + size >= count:
            break
        yield size
        done += size
        report(done / count)
    yield count - done


def part(start: float, end: float) -> AbstractContextManager[None]:
    """A block that is this stretch of the whole work. Reports inside it run from 0 to 1."""
    report(start)
    whole = _listener.get()
    return followed(whole and (lambda share: whole(None if share is None else start + share * (end - start))))


@contextmanager
def followed(listener: Listener | None) -> Iterator[None]:
    """A block whose reports, on this thread, go to the listener."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
