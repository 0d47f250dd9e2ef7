"""Compiles the gauge's kernels when they are first needed. Numba takes half a second to import."""

import functools
from collections.abc import Callable
from typing import Any

lazy from simgui import caching


class Kernel:
    """A plain function, compiled on its first call. It checks no bounds and lets other threads run."""

    def __init__(self, signature: str, function: Callable[..., Any]) -> None:
        self.signature, self.function = signature, function
        self.code: Callable[..., Any] | None = None
        _kernels.append(self)

    def compile(self) -> Callable[..., Any]:
        if self.code is None:
            fast = {"contract", "nsz", "reassoc"}
            self.code = caching.compiled(self.function, self.signature, nogil=True, error_model="numpy", fastmath=fast)
        return self.code

    def __call__(self, *args: Any) -> Any:
        return self.compile()(*args)


_kernels: list[Kernel] = []


def kernel(signature: str) -> Callable[[Callable[..., Any]], Kernel]:
    return functools.partial(Kernel, signature)


def compiled() -> bool:
    return all(each.code for each in _kernels)


def compile_kernels() -> None:
    """Safe on any thread: it touches no simulation."""
    for each in _kernels:
        each.compile()
