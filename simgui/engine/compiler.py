"""Compiles kernels with Numba and calls them by address. The only module that handles machine addresses."""

import functools
import warnings
from types import CellType, FunctionType, ModuleType
from typing import Any

from numba import cfunc, njit, types

from simgui import numba_internals, progress
from simgui.caching import compiled, digest, globals_of, is_library
from simgui.engine import stepping
from simgui.engine.mistakes import explain
from simgui.numba_internals import NumbaError
from simgui.rules import kernel_tools
from simgui.rules.kernel_tools import dot
from simgui.rules.operators import Kernel

_INTRINSICS = {
    getattr(kernel_tools, name): getattr(numba_internals, name)
    for name in (
        "by_value",
        "prefetch",
        "vector_loop",
        "lowest_bit",
        "row_of",
        "set_row",
        "exp",
        "expm1",
        "log",
        "fma",
        "select",
    )
}
_INTRINSICS[progress.checkpoint] = njit(lambda: True)
# No fastmath: a loop's vector and scalar paths must give the same bits, and divergence must stay detectable.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_REORDERED = {dot: {"reassoc"}, kernel_tools.total: {"reassoc"}, kernel_tools.largest: {"reassoc", "nnan", "nsz"}}
# Numba may reuse a helper for a record that begins with the same fields. That is sound, but it warns.
warnings.filterwarnings("ignore", "(?s).*considered a subtype")
_alive: list[Any] = []


def compile_kernel(function: Kernel, signature: tuple[Any, ...]) -> int:
    """The address of machine code that takes packed arguments and calls `function`. Cached on disk."""
    names = {**globals(), "_kernel": jit(function), "_unpack": numba_internals.unpacker(signature)}
    entry = FunctionType(_entry.__code__, names, function.__name__)
    try:
        code = compiled(entry, types.void(types.CPointer(types.int64)), signature, decorator=cfunc, **_OPTIONS)
    except NumbaError as error:
        raise explain(function, str(error)) or error from None
    except KeyError as error:  # how Numba says that a record lacks a field
        raise explain(function, f"Field {error} is not in the Record") or error from None
    _alive.append(code)
    return code.address


def compile_loop() -> int:
    global loop, serve, make_calls
    shared = "i8[:, ::1], i8[:, ::1], i8[::1], i8[::1]"
    loop = compiled(resolved(stepping.loop), f"void({shared}, i8)", nogil=True, **_OPTIONS)
    serve = compiled(resolved(stepping.serve), f"void({shared}, i8, i8)", nogil=True, **_OPTIONS)
    make_calls = compiled(resolved(stepping.make_calls), "void(i8[:, ::1])", nogil=True, **_OPTIONS)
    return 0


loop: Any
serve: Any
make_calls: Any
_kernel: Any
_unpack: Any


def _entry(words: Any) -> None:
    _kernel(*_unpack(words))  # noqa: F821 (each copy of this function gets its own two globals)


def resolved(function: Any) -> Any:
    """A copy in which the plain functions that it calls are compiled ones."""
    code = function.__code__

    def resolve(value: Any, outer: tuple[ModuleType, ...] = ()) -> Any:
        if isinstance(value, ModuleType) and not is_library(value.__name__) and value not in outer:
            # As in helpers.gain(x). Under the same name, pickling would take the copy for the original.
            module = ModuleType(f"{value.__name__}_resolved")
            used = (name for name in code.co_names if name in vars(value))
            vars(module).update({name: resolve(vars(value)[name], (*outer, value)) for name in used})
            return module
        return (_INTRINSICS.get(value) or jit(value)) if isinstance(value, FunctionType) else value

    names = {name: resolve(value) for name, value in globals_of(function).items()}
    cells = tuple(CellType(resolve(cell.cell_contents)) for cell in function.__closure__ or ())
    return FunctionType(code, function.__globals__ | names, closure=cells)


@functools.cache
def jit(function: Any) -> Any:
    """Compile a plain function along with the plain functions it calls."""
    copy = resolved(function)
    copy.__qualname__ = (
        f"{function.__name__}_{digest(copy)}"  # code from the cache must not share a symbol with other code
    )
    options = _OPTIONS | ({"fastmath": _REORDERED[function]} if function in _REORDERED else {})
    return njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)(copy)
