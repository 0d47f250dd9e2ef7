"""One step of a simulation as a list of kernel calls.

A kernel is a plain function over C-contiguous arrays and numbers. It is compiled once for each
signature, so rebuilding the list after an edit compiles nothing. Compiled kernels check no bounds:
every index they get is derived from the model's tables, never taken from a user or a file.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from simgui.model.columns import Ids

Kernel = Callable[..., None]
Call = tuple[Kernel, tuple[Any, ...]]
Signature = tuple[tuple[np.dtype[Any], int], ...]
Variant = tuple[Kernel, Signature]

STEP, HALT = 0, 1
"""The slots of a clock: the steps done so far, and a flag by which a kernel ends the run after this step."""

_addresses: dict[Variant, int] = {}


def _loop(table: Ids, clock: Ids) -> None:
    """Stands for the compiled loop among the variants."""


_LOOP: Variant = (_loop, ())


def compile_variants(variants: Iterable[Variant]) -> None:
    """Safe on any thread: it touches no simulation."""
    from simgui.engine import compiler  # Numba takes half a second to import

    for variant in variants:
        if variant not in _addresses:
            _addresses[variant] = compiler.compile_loop() if variant == _LOOP else compiler.compile_kernel(*variant)


class Program:
    """Holds the calls, and with them the arrays that the compiled code points into."""

    def __init__(self, calls: Sequence[Call], clock: Ids) -> None:
        self.clock = clock
        self._calls = calls
        self._variants = [(kernel, _signature(args)) for kernel, args in calls]
        self._words = [_pack(args) for _, args in calls]
        self._table: Ids | None = None

    def uncompiled(self) -> list[Variant]:
        return [variant for variant in dict.fromkeys([_LOOP, *self._variants]) if variant not in _addresses]

    def run(self, steps: int) -> None:
        from simgui.engine import compiler

        if self._table is None:
            compile_variants(self.uncompiled())
            pairs = zip(self._variants, self._words, strict=True)
            self._table = np.array([(_addresses[variant], words.ctypes.data) for variant, words in pairs], np.int64)
        compiler.loop(self._table.reshape(-1, 2), self.clock, steps)

    def interpret(self, steps: int) -> None:
        """Run the same kernels as plain Python: bounds-checked, and open to a debugger."""
        with np.errstate(all="ignore"):
            for _ in range(steps):
                for kernel, args in self._calls:
                    kernel(*args)
                self.clock[STEP] += 1
                if self.clock[HALT]:
                    return


def _signature(args: tuple[Any, ...]) -> Signature:
    return tuple((array.dtype, array.ndim) for array in map(np.asanyarray, args))


def _pack(args: tuple[Any, ...]) -> Ids:
    """Lay arguments out as 64-bit words: an array's address and shape, an int's or float's bits."""
    words: list[int] = []
    for arg in args:
        if isinstance(arg, np.ndarray):
            assert arg.flags.c_contiguous
            words += [arg.ctypes.data, *arg.shape]
        else:
            words.append(np.array(arg).view(np.int64).item())
    return np.array(words, np.int64)
