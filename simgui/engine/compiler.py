"""Compiles kernels with Numba and calls them by address. The only module that handles machine addresses."""

import functools
import itertools
import warnings
from types import CellType, FunctionType
from typing import Any

import numpy as np
from llvmlite import ir
from numba import cfunc, from_dtype, njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from simgui.caching import compiled, digest
from simgui.engine.program import Kernel, Signature
from simgui.rules.kernel_tools import HALT, STEP, by_value, dot, prefetch

# No fastmath: a loop's vector and scalar paths must give the same bits, and divergence must stay detectable.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
# Numba may reuse a helper for a record that begins with the same fields. That is sound, but it warns.
warnings.filterwarnings("ignore", "(?s).*considered a subtype")
_alive: list[Any] = []


def compile_kernel(function: Kernel, signature: Signature) -> int:
    """The address of machine code that takes packed arguments and calls `function`. Cached on disk."""
    names = {**globals(), "_kernel": jit(function), "_unpack": _unpacker(signature)}
    entry = FunctionType(_entry.__code__, names, function.__name__)
    _alive.append(
        code := compiled(entry, types.void(types.CPointer(types.int64)), signature, decorator=cfunc, **_OPTIONS)
    )
    return code.address


def compile_loop() -> int:
    global loop
    loop = compiled(_loop, "void(i8[:, ::1], i8[::1], i8)", nogil=True)
    return 0


loop: Any
_kernel: Any
_unpack: Any


def _entry(words: Any) -> None:
    _kernel(*_unpack(words))  # noqa: F821 (each copy of this function gets its own two globals)


@functools.cache
def jit(function: Any) -> Any:
    """Compile a plain function along with the plain functions it calls."""
    code = function.__code__

    def resolve(value: Any) -> Any:
        if value is by_value:
            return _by_value
        if value is prefetch:
            return _prefetch
        return jit(value) if isinstance(value, FunctionType) else value

    names = {name: resolve(function.__globals__[name]) for name in code.co_names if name in function.__globals__}
    cells = tuple(CellType(resolve(cell.cell_contents)) for cell in function.__closure__ or ())
    copy = FunctionType(code, function.__globals__ | names, closure=cells)
    copy.__qualname__ = (
        f"{function.__name__}_{digest(copy)}"  # code from the cache must not share a symbol with other code
    )
    options = _OPTIONS | ({"fastmath": {"reassoc"}} if function is dot else {})
    return njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)(copy)


def _type_of(signature: Any) -> Any:
    if not isinstance(signature[0], np.dtype):
        return types.Tuple([_type_of(part) for part in signature])
    dtype, ndim = signature
    return types.Array(from_dtype(dtype), ndim, "C") if ndim else from_dtype(dtype)


def _unpacker(signature: Signature) -> Any:
    """The inverse of the program's packing, as machine code."""
    result = _type_of(signature)

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        offsets = itertools.count()

        def word() -> Any:
            return builder.load(builder.gep(args[0], [ir.IntType(64)(next(offsets))]))

        def value(kind: Any) -> Any:
            if isinstance(kind, types.BaseTuple):
                return context.make_tuple(builder, kind, [value(part) for part in kind])
            if not isinstance(kind, types.Array):
                return builder.bitcast(word(), context.get_value_type(kind))
            array = context.make_array(kind)(context, builder)
            data = builder.inttoptr(word(), array.data.type)
            shape = [word() for _ in range(kind.ndim)]
            strides = [context.get_constant(types.intp, context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
            for extent in reversed(shape[1:]):
                strides.insert(0, builder.mul(extent, strides[0]))
            populate_array(array, data, shape, strides, itemsize=strides[-1], meminfo=None)
            return array._getvalue()

        return value(result)

    return intrinsic(lambda _typing, words: (result(words), generate))


@intrinsic
def _by_value(_typing: Any, record: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        copy = cgutils.alloca_once(builder, args[0].type.pointee)
        copy.align = 8
        cgutils.raw_memcpy(builder, copy, args[0], ir.IntType(64)(1), record.size)
        return copy

    return record(record), generate


@intrinsic
def _prefetch(_typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        item = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        address, word = builder.bitcast(item, cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])  # to read, in the nearest cache, as data
        return context.get_dummy_value()

    return types.void(array, index), generate


@intrinsic
def _call(_typing: Any, entry: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        function = ir.FunctionType(ir.VoidType(), [args[1].type]).as_pointer()
        builder.call(builder.inttoptr(args[0], function), [args[1]])
        return context.get_dummy_value()

    return types.void(entry, words), generate


def _loop(table: Any, clock: Any, steps: int) -> None:
    for _ in range(steps):
        for row in range(len(table)):
            _call(table[row, 0], table[row, 1])
        clock[STEP] += 1
        if clock[HALT]:
            return
