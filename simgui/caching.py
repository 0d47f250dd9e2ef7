"""Keeps compiled code on disk: beside the source where that is writable, and else in the user's cache folder.

Numba finds cached code by a function's name, and notices changes to its own file alone. It also writes its index
before the code, so a race or a kill can pair a new index with old code. A name that covers all that shapes the code
rules both out.
"""

import functools
import hashlib
import inspect
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target

_CONSTANT = int | float | tuple | np.generic | np.ndarray


def compiled(function: Any, signature: Any, *facts: Any, decorator: Any = numba.njit, **options: Any) -> Any:
    """Compile now. `facts` is whatever else shapes the code. A cache that cannot be used only costs time."""
    machine = numba.__version__, cpu_target.target_context.codegen().magic_tuple(), numba.config.BOUNDSCHECK
    named = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
    named.__qualname__ = (
        f"{function.__name__}_{digest(function, _source(function), signature, facts, options, machine)}"
    )
    for _ in range(2):
        try:
            return decorator(signature, cache=True, **options)(named)
        except (pickle.UnpicklingError, EOFError, ImportError):  # cut short, or made for a module that has gone
            with suppress(OSError):
                FunctionCache(named).flush()
        except (OSError, RuntimeError):  # the disk is full, or no folder is writable
            break
    return decorator(signature, **options)(named)


def on_demand(function: Any, **options: Any) -> Callable[..., Any]:
    """Compiles for each kind of arguments as it first comes."""
    variants: dict[Any, Any] = {}

    def call(*args: Any) -> Any:
        kinds = tuple((a.dtype, a.ndim, a.flags.num) if isinstance(a, np.ndarray) else type(a) for a in args)
        if kinds not in variants:  # `typeof` is too slow for every call
            variants[kinds] = compiled(function, tuple(map(numba.typeof, args)), **options)
        return variants[kinds](*args)

    return call


def digest(*facts: Any) -> str:
    """The same in every process. A function counts with its code, and all the functions and constants it uses."""
    return hashlib.sha256(repr(_described(facts)).encode()).hexdigest()[:16]


def _described(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_described(item) for item in value]
    if isinstance(value, dict | set | frozenset):
        return sorted(map(digest, value.items() if isinstance(value, dict) else value))
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, _described(value.co_consts)
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, FunctionType):
        return _described((value.__code__, value.__defaults__, _used_by(value)))
    if hasattr(value, "py_func"):  # a compiled function
        return _described((value.py_func, value.targetoptions))
    if hasattr(value, "__wrapped__"):  # an intrinsic, which may use anything in its file
        return value.__name__, _source(value)
    return value


def _used_by(function: FunctionType) -> list[Any]:
    names = _names(function.__code__)
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    members = [vars(module).get(name) for module in used if isinstance(module, ModuleType) for name in names]
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    return [*used, *cells, *(member for member in members if isinstance(member, _CONSTANT))]


def _names(code: CodeType) -> list[str]:
    return [
        *code.co_names,
        *(name for inner in code.co_consts if isinstance(inner, CodeType) for name in _names(inner)),
    ]


def _source(function: Callable[..., Any]) -> str:
    return _file_digest(inspect.getfile(inspect.unwrap(function)))


@functools.cache
def _file_digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
