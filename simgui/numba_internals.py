"""The one home of Numba's private API. It may change with any release, so `pyproject.toml` caps the version."""

from pathlib import Path
from types import FunctionType

from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.np.ufunc.dufunc import DUFunc as DUFunc


def processor() -> tuple[str, str, str]:
    """The platform, processor and features that code is compiled for."""
    return cpu_target.target_context.codegen().magic_tuple()


def cache_stem(function: FunctionType) -> Path:
    """Numba keeps its index as `<stem>.nbi`, and its code as `<stem>.1.nbc` and so on.

    Raises RuntimeError if the function has no source file, or no folder is writable.
    """
    cache = FunctionCache(function)
    return Path(cache.cache_path, cache._impl.filename_base)
