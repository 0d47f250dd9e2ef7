"""Operators: the kernels that make up a step, each declared with what it changes."""

import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from simgui.rules.arrays import Column, Floats

Kernel = Callable[..., None]
"""A plain function over C-contiguous arrays, tuples of them, and numbers, which the engine compiles."""
Arithmetic = Callable[..., Any]
"""A rule's plain function, which is compiled into a kernel."""
Call = tuple[Kernel, tuple[Any, ...]]
"""A kernel with its arguments."""


@dataclass(frozen=True)
class Access:
    """The positions of the arguments that a kernel changes, by the way in which it does. It only reads the others."""

    writes: frozenset[int]
    adds: frozenset[int]
    scratch: frozenset[int]

    @functools.cached_property
    def lasting(self) -> frozenset[int]:
        """Those whose content outlasts a step, and so belongs in a checkpoint."""
        return self.writes | self.adds

    @functools.cached_property
    def changed(self) -> frozenset[int]:
        return self.lasting | self.scratch


def operator[K: Kernel](
    *, writes: str = "", adds: str = "", scratch: str = "", python: bool = False
) -> Callable[[K], K]:
    """Declare what a kernel does to its array arguments. Each parameter lists their names, with spaces between.

    Parameters
    ----------
    writes
        Arrays that it overwrites.
    adds
        Arrays that it only adds to, so that several operators can share them.
    scratch
        Arrays that it changes but that need no checkpoint: each step fills them afresh, or their owner restores them.
    python
        It is not compiled, and the step calls back to it. Given the same state again, it must do the same.

    The engine saves the first two kinds before it runs, so that it can take steps back. In interpreted mode all other
    arguments are read-only, so a wrong declaration raises.
    """

    def declare(kernel: K) -> K:
        names = list(inspect.signature(kernel).parameters)
        vars(kernel)["access"] = Access(
            *(frozenset(map(names.index, each.split())) for each in (writes, adds, scratch))
        )
        vars(kernel)["python"] = python
        return kernel

    return declare


def access_of(call: Call) -> Access:
    """A kernel without a declaration counts as writing to every argument."""
    kernel, arguments = call
    return getattr(kernel, "access", None) or Access(frozenset(range(len(arguments))), frozenset(), frozenset())


def is_python(kernel: Kernel) -> bool:
    return getattr(kernel, "python", False)


def arrays_in(argument: object) -> Iterator[np.ndarray]:
    """The arrays in one argument, which may be a nested tuple."""
    if isinstance(argument, tuple):
        for part in argument:
            yield from arrays_in(part)
    elif isinstance(argument, np.ndarray) and argument.size:
        yield argument


@operator(writes="values")
def fill(values: Floats, value: float) -> None:
    for i in range(len(values)):
        values[i] = value


@operator(writes="into")
def copy(values: Column, into: Column) -> None:
    for i in range(min(len(values), len(into))):
        into[i] = values[i]
