"""One step of a simulation as a list of kernel calls.

A kernel is a plain function over C-contiguous arrays and numbers. It is compiled once for each
signature, so rebuilding the list after an edit compiles nothing. Compiled kernels check no bounds:
every index they get is derived from the model's tables, never taken from a user or a file.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from simgui.engine.lanes import Fork, flattened
from simgui.engine.threads import Team
from simgui.model.columns import Ids
from simgui.rules.kernel_tools import HALT, LAST, STEP, address_of
from simgui.rules.operators import Call, Kernel, access_of, is_python
lazy from simgui.engine import compiler  # Numba takes half a second to import

Signature = tuple[Any, ...]
"""For each argument a dtype and a number of dimensions, or for a tuple of arrays a signature of its own."""
Variant = tuple[Kernel, Signature]

DIVERGED, FULL, STOPPED = 1, 2, 4
"""Why a kernel has halted the run."""

_addresses: dict[Variant, int] = {}


def _loop(table: Ids, clock: Ids) -> None:
    """Stands for the compiled loop among the variants."""


_LOOP: Variant = (_loop, ())


def compile_variants(variants: Iterable[Variant]) -> None:
    """Safe on any thread: it touches no simulation."""
    for variant in variants:
        if variant not in _addresses:
            _addresses[variant] = compiler.compile_loop() if variant == _LOOP else compiler.compile_kernel(*variant)


class Program:
    """Holds the calls, and with them the arrays that the compiled code points into."""

    def __init__(self, calls: Sequence[Call | Fork], clock: Ids, finish: Sequence[Call] = ()) -> None:
        self.clock, self.ticks = clock, clock.data
        """The clock, and a view of it that Python reads and writes several times faster."""
        self._finish = Program(finish, clock) if finish else None
        self._calls = flattened(calls)
        self._variants: list[Variant] = []
        words: list[int] = []
        offsets = []
        for kernel, args in self._calls:
            offsets.append(len(words))
            self._variants.append((kernel, _packed(args, words)))
        self._words, self._offsets = np.array(words, np.int64), np.array(offsets, np.int64)
        self.calls_back = any(is_python(kernel) for kernel, _ in self._calls)
        """Whether a part of the step is Python, which can raise in the middle of it. Such a step takes one thread."""
        self._forks = _bounds_of_forks(self._calls if self.calls_back else calls)
        self._team = Team(self._forks.shape[1] - 1)
        self._table: Ids | None = None

    def uncompiled(self) -> list[Variant]:
        own = [each for each in (_LOOP, *self._variants) if not (each in _addresses or is_python(each[0]))]
        return [*dict.fromkeys(own)] + (self._finish.uncompiled() if self._finish else [])

    def finish(self, step: int, interpreted: bool) -> None:
        """Make the calls that follow a run, as a part of its last step."""
        if self._finish:
            self._finish.run(step - 1, 1, interpreted)

    def run(self, first: int, steps: int, interpreted: bool = False) -> None:
        """Make so many steps from step `first`, or fewer if a kernel halts the run."""
        self.ticks[STEP], self.ticks[HALT], self.ticks[LAST] = first, 0, first + steps - 1
        if interpreted:
            return self._interpret(steps)

        if self._table is None:
            compile_variants(self.uncompiled())
            entries = [_addresses.get(each, 0) for each in self._variants]
            self._table = np.array([entries, address_of(self._words) + 8 * self._offsets], np.int64).T.copy()
        if self.calls_back:
            return self._run_pieces(self._pieces, steps)
        shared = self._table, self._forks, self._team.signals, self.clock
        if not len(self._forks):
            return compiler.loop(*shared, steps)
        return self._team.run(steps, partial(compiler.loop, *shared, steps), partial(compiler.serve, *shared))

    @cached_property
    def _pieces(self) -> list[Callable[[], None]]:
        """One step: each stretch of compiled calls as one, and the Python calls between them."""
        assert self._table is not None
        pieces = list[Callable[[], None]]()
        for python, stretch in itertools.groupby(range(len(self._calls)), lambda row: is_python(self._calls[row][0])):
            rows = list(stretch)
            if python:
                pieces += [partial(self._calls[row][0], *self._calls[row][1]) for row in rows]
            else:
                pieces.append(partial(compiler.make_calls, self._table[rows]))
        return pieces

    @cached_property
    def _guarded_calls(self) -> list[Call]:
        """With each array read-only, unless its kernel is declared to change it."""

        def guarded(call: Call) -> Call:
            changed = access_of(call).changed
            return call[0], tuple(each if place in changed else _read_only(each) for place, each in enumerate(call[1]))

        return list(map(guarded, self._calls))

    def _interpret(self, steps: int) -> None:
        """Run the same kernels as plain Python: bounds-checked, and open to a debugger."""
        with np.errstate(all="ignore"):
            self._run_pieces([partial(kernel, *args) for kernel, args in self._guarded_calls], steps)

    def _run_pieces(self, pieces: list[Callable[[], None]], steps: int) -> None:
        clock = self.ticks
        for _ in range(steps):
            for piece in pieces:
                piece()
            clock[STEP] += 1
            if clock[HALT]:
                return


def _bounds_of_forks(calls: Sequence[Call | Fork]) -> Ids:
    """A row for each fork: where each lane's calls begin among all the calls, and where the last lane's end."""
    bounds, place = [], 0
    for each in calls:
        if isinstance(each, Fork):
            bounds.append(np.cumsum([place, *map(len, each.lanes)]))
        place = bounds[-1][-1] if isinstance(each, Fork) else place + 1
    return np.array(bounds, np.int64) if bounds else np.zeros((0, 2), np.int64)


def _read_only(argument: object) -> Any:
    if isinstance(argument, np.ndarray):
        argument = argument.view()
        argument.flags.writeable = False
    return tuple(map(_read_only, argument)) if isinstance(argument, tuple) else argument


def _packed(args: tuple[Any, ...], words: list[int]) -> Signature:
    """Lay arguments out as 64-bit words: an array's address and shape, an int's or float's bits."""
    signature: list[Any] = []
    for arg in args:
        if isinstance(arg, tuple):
            signature.append(_packed(arg, words))
            continue
        array = np.asarray(arg)  # a record array is slow to give its attributes
        assert array.flags.c_contiguous
        words += [address_of(array), *array.shape] if array.ndim else [array.view(np.int64).item()]
        signature.append((array.dtype, array.ndim))
    return tuple(signature)
