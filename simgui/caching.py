"""Keeps compiled code on disk: beside the source where that is writable, and else in the user's cache folder.

Numba finds cached code by a function's name, and notices changes to its own file alone. It also writes its index
before the code, so a race or a kill can pair a new index with old code. A name that covers all that shapes the code
rules both out.
"""

import dis
import functools
import hashlib
import inspect
import itertools
import pickle
import warnings
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from enum import EnumType
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numba
import numpy as np

from simgui import progress
from simgui.numba_internals import DUFunc, cache_stem, processor
from simgui.processes import Processes

_POLL_SECONDS = 0.05
_COMPILERS = Processes(idle_seconds=600)


def compiled(function: Any, signature: Any, *facts: Any, decorator: Any = numba.njit, **options: Any) -> Any:
    """Compile now. `facts` is whatever else shapes the code. A cache that cannot be used only costs time."""
    machine = numba.__version__, processor(), numba.config.BOUNDSCHECK
    named = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
    named.__qualname__ = (
        f"{function.__name__}_{digest(function, _source(function), signature, facts, options, machine)}"
    )
    return _through_cache(named, signature, decorator, options)


def _through_cache(named: Any, signature: Any, decorator: Any, options: dict[str, Any]) -> Any:
    with suppress(OSError, RuntimeError):  # the disk is full, no folder is writable, or there is no source file
        entry = _Entry(cache_stem(named))
        if progress.in_background() and not entry.intact():
            _cache_in_another_process(named, signature, decorator, options)
        progress.give_way()
        for attempt in range(2):
            if attempt or not entry.intact():
                entry.discard()
            with suppress(pickle.UnpicklingError, EOFError, ImportError):  # made for a module that has gone
                result = decorator(signature, cache=True, **options)(named)
                entry.seal()
                return result
    return decorator(signature, **options)(named)


def _cache_in_another_process(named: Any, *settings: Any) -> None:
    """Compiling is pure Python that cannot pause, so on a thread it would keep the window from the interpreter.

    Whatever goes wrong, the caller finds nothing in the cache, compiles by itself, and meets any real error there.
    """
    with suppress(Exception):
        future = _COMPILERS.submit(_cache, cloudpickle.dumps((named, *settings)), named.__code__.co_filename)
        try:
            while not wait([future], _POLL_SECONDS).done:
                progress.give_way()
        finally:
            _COMPILERS.release(future)


def _cache(arguments: bytes, file: str) -> None:
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        named, *settings = pickle.loads(arguments)
        named.__code__ = named.__code__.replace(co_filename=file)  # pickling drops it, and it says where the cache is
        _through_cache(named, *settings)


class _Entry:
    """One function's files in the cache, with a checksum: loading damaged machine code would abort the process."""

    def __init__(self, stem: Path) -> None:
        self._stem, self._checksum_file = stem, Path(f"{stem}.sum")

    def intact(self) -> bool:
        with suppress(OSError):
            return self._checksum_file.read_bytes() == self._checksum()
        return False

    def seal(self) -> None:
        with suppress(OSError):
            if not self.intact():
                self._checksum_file.write_bytes(self._checksum())

    def discard(self) -> None:
        for file in self._files():
            file.unlink(missing_ok=True)

    def _files(self) -> list[Path]:
        code = (Path(f"{self._stem}.{number}.nbc") for number in itertools.count(1))
        return [Path(f"{self._stem}.nbi"), *itertools.takewhile(Path.exists, code)]

    def _checksum(self) -> bytes:
        return hashlib.sha256(b"".join(file.read_bytes() for file in self._files())).digest()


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
    return hashlib.sha256(repr(_described(facts, ())).encode()).hexdigest()[:16]


def _described(value: Any, callers: tuple[FunctionType, ...]) -> Any:
    if isinstance(value, tuple | list):
        return [_described(item, callers) for item in value]
    if isinstance(value, dict | set | frozenset):
        return sorted(repr(_described(item, callers)) for item in (value.items() if isinstance(value, dict) else value))
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, _described(value.co_consts, callers)
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, EnumType):
        return repr(value.__members__)
    if isinstance(value, FunctionType):
        if value in callers or is_library(value.__module__):
            return value.__module__, value.__name__
        return _described((value.__code__, value.__defaults__, _used_by(value)), (*callers, value))
    if hasattr(value, "py_func"):  # a compiled function
        return _described((value.py_func, value.targetoptions), callers)
    if isinstance(value, DUFunc):
        return _described(value.__wrapped__, callers)
    if hasattr(value, "__wrapped__"):  # an intrinsic, which may use anything in its file
        return value.__name__, _source(value)
    return value


def _used_by(function: FunctionType) -> list[Any]:
    """What it names, directly or through modules, as in `package.helpers.gain`."""
    names = _names(function.__code__)
    used = list(globals_of(function).values())
    used += [cell.cell_contents for cell in function.__closure__ or ()]
    modules = set()
    for each in used:  # it grows on the way
        if isinstance(each, ModuleType) and each not in modules and not is_library(each.__name__):
            modules.add(each)
            used += [vars(each)[name] for name in names if name in vars(each)]
    return used


def globals_of(function: FunctionType) -> dict[str, Any]:
    """The globals that it loads. An attribute that merely shares a name with one does not count."""
    return {name: function.__globals__[name] for name in _loaded(function.__code__) if name in function.__globals__}


@functools.lru_cache(4096)
def _loaded(code: CodeType) -> list[str]:
    own = [each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"]
    return own + [name for inner in code.co_consts if isinstance(inner, CodeType) for name in _loaded(inner)]


def is_library(module: str | None) -> bool:
    """Numba has its own code for what these offer."""
    return (module or "").partition(".")[0] in ("numpy", "numba", "math", "cmath", "operator", "random")


def _names(code: CodeType) -> list[str]:
    return [
        *code.co_names,
        *(name for inner in code.co_consts if isinstance(inner, CodeType) for name in _names(inner)),
    ]


def _source(function: Callable[..., Any]) -> str:
    """Nothing for a function without a file, such as one from a notebook."""
    with suppress(OSError, TypeError):
        return _file_digest(inspect.getfile(inspect.unwrap(function)))
    return ""


@functools.cache
def _file_digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
