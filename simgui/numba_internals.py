"""The one home of Numba's private API. It may change with any release, so `pyproject.toml` caps the version."""

import itertools
import math
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.errors import NumbaError as NumbaError
from numba.core.errors import TypingError
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array
from numba.np.ufunc.dufunc import DUFunc as DUFunc

WRONG_STATE = "the state that it returns should be"


def processor() -> tuple[str, str, str]:
    """The platform, processor and features that code is compiled for."""
    return cpu_target.target_context.codegen().magic_tuple()


def cache_stem(function: FunctionType) -> Path:
    """Numba keeps its index as `<stem>.nbi`, and its code as `<stem>.1.nbc` and so on.

    Raises RuntimeError if the function has no source file, or no folder is writable.
    """
    cache = FunctionCache(function)
    return Path(cache.cache_path, cache._impl.filename_base)


def _type_of(signature: Any) -> Any:
    if not (signature and isinstance(signature[0], np.dtype)):
        return types.Tuple([_type_of(part) for part in signature])
    dtype, ndim = signature
    return types.Array(from_dtype(dtype), ndim, "C") if ndim else from_dtype(dtype)


def unpacker(signature: tuple[Any, ...]) -> Any:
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
def by_value(_typing: Any, record: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        copy = cgutils.alloca_once(builder, args[0].type.pointee)
        copy.align = 8
        cgutils.raw_memcpy(builder, copy, args[0], ir.IntType(64)(1), record.size)
        return copy

    return record(record), generate


@intrinsic
def prefetch(_typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        item = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        address, word = builder.bitcast(item, cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])  # to read, in the nearest cache, as data
        return context.get_dummy_value()

    return types.void(array, index), generate


class _Distinct(ir.MDValue):
    """Metadata that LLVM does not merge with any other."""

    def __init__(self, module: Any) -> None:
        super().__init__(module, [], str(len(module.metadata)))

    def descr(self, text: list[str]) -> None:
        text.append("distinct ")
        super().descr(text)


@intrinsic
def vector_loop(typing: Any, body: Any, count: Any, arguments: Any) -> Any:
    signature = body.get_call_type(typing, (types.uintp, *arguments), {})

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        module, bits = builder.module, cgutils.alloca_once_value(builder, args[1].type(0))
        accesses, hints = _Distinct(module), _Distinct(module)
        with cgutils.for_range(builder, args[1]) as loop:
            calling = builder.block
            result = context.get_function(body, signature)(
                builder, [loop.index, *cgutils.unpack_tuple(builder, args[2])]
            )
            for call in (each for each in calling.instructions if isinstance(each, ir.CallInstr)):
                call.set_metadata("llvm.access.group", accesses)
            if signature.return_type == types.uint64:
                builder.store(builder.or_(builder.load(bits), result), bits)
            last = builder.block
        # Loops here are short or wait for memory, so unrolling them would only slow down their start.
        given = ["llvm.loop.parallel_accesses", accesses], ["llvm.loop.interleave.count", ir.IntType(32)(1)]
        hints.operands = hints, *map(module.add_metadata, (*given, ["llvm.loop.unroll.disable"]))
        last.terminator.set_metadata("llvm.loop", hints)
        return builder.load(bits)

    return types.uint64(body, types.intp, arguments), generate


@intrinsic
def lowest_bit(_typing: Any, bits: Any) -> Any:
    return types.intp(types.uint64), lambda _context, builder, _signature, args: builder.cttz(args[0], cgutils.true_bit)


def _fma(builder: Any, *args: Any) -> Any:
    real = ir.DoubleType()
    function = builder.module.declare_intrinsic("llvm.fmuladd", [real], ir.FunctionType(real, [real] * 3))
    return builder.call(function, [real(arg) if isinstance(arg, float) else arg for arg in args])


def _series() -> list[float]:
    """Ten coefficients for (exp(r) - 1) / r, as near to it as they can be while r is within half of ln 2."""
    taylor = np.polynomial.Polynomial([1 / math.factorial(n) for n in range(1, 17)])
    economised = taylor.convert(domain=[-0.35, 0.35], kind=np.polynomial.Chebyshev).truncate(10)
    return [1.0, *economised.convert(kind=np.polynomial.Polynomial).coef[1:].tolist()]


def _clipped(builder: Any, x: Any, lowest: float, highest: float) -> Any:
    """A NaN passes."""
    for side, limit in ((">", x.type(highest)), ("<", x.type(lowest))):
        x = builder.select(builder.fcmp_ordered(side, x, limit), limit, x)
    return x


def _polynomial(builder: Any, terms: list[Any], x: Any) -> Any:
    """By Estrin's scheme, whose products do not wait for one another. The constant term comes first."""
    while len(terms) > 1:
        pairs = [_fma(builder, high, x, low) for low, high in zip(terms[::2], terms[1::2], strict=False)]
        terms, x = pairs + terms[2 * len(pairs) :], builder.fmul(x, x)
    return terms[0]


def _exponential(builder: Any, x: Any, less: float) -> Any:
    """exp(x) - less, as 2**k * (1 + r * series(r)) with r = x - k ln 2. The C library takes one value at a time."""
    real, whole, rounder = ir.DoubleType(), ir.IntType(64), 1.5 * 2.0**52 + 1023
    x = _clipped(builder, x, -600.0, 600.0)  # as `LARGEST_EXPONENT`
    shifted = _fma(builder, x, 1 / math.log(2), rounder)
    k = builder.fsub(shifted, real(rounder))
    r = _fma(builder, k, -math.log(2), x)
    series = _polynomial(builder, _series(), r)
    scale = builder.bitcast(builder.shl(builder.bitcast(shifted, whole), whole(52)), real)
    return _fma(builder, builder.fmul(scale, r), series, builder.fsub(scale, real(less)))


@intrinsic
def exp(_typing: Any, x: Any) -> Any:
    return types.float64(types.float64), lambda _context, builder, _signature, args: _exponential(builder, args[0], 0.0)


@intrinsic
def expm1(_typing: Any, x: Any) -> Any:
    return types.float64(types.float64), lambda _context, builder, _signature, args: _exponential(builder, args[0], 1.0)


def _logarithm(builder: Any, x: Any) -> Any:
    """k ln 2 + 2 atanh(s), where x = 2**k * m with m near 1, and s = (m - 1) / (m + 1)."""
    real, whole = ir.DoubleType(), ir.IntType(64)
    x = _clipped(builder, x, 1e-300, 1e300)  # as in `kernel_tools.log`
    exponent = builder.lshr(builder.bitcast(builder.fmul(x, real(math.sqrt(2))), whole), whole(52))
    inverse = builder.bitcast(builder.shl(builder.sub(whole(2046), exponent), whole(52)), real)
    m = builder.fmul(x, inverse)
    # Few processors have vector code to convert a whole number, so its bits go into those of 2**52.
    k = builder.fsub(builder.bitcast(builder.or_(exponent, whole(1075 << 52)), real), real(2.0**52 + 1023))
    s = builder.fdiv(builder.fsub(m, real(1)), builder.fadd(m, real(1)))
    series = _polynomial(builder, [2 / (2 * n + 1) for n in range(10)], builder.fmul(s, s))
    return _fma(builder, k, math.log(2), builder.fmul(s, series))


@intrinsic
def log(_typing: Any, x: Any) -> Any:
    return types.float64(types.float64), lambda _context, builder, _signature, args: _logarithm(builder, args[0])


@intrinsic
def fma(_typing: Any, a: Any, b: Any, c: Any) -> Any:
    return types.float64(*[types.float64] * 3), lambda _context, builder, _signature, args: _fma(builder, *args)


@intrinsic
def select(_typing: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    signature = types.float64(types.boolean, types.float64, types.float64)
    return signature, lambda _context, builder, _signature, args: builder.select(*args)


@intrinsic
def call_address(_typing: Any, entry: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        function = ir.FunctionType(ir.VoidType(), [args[1].type]).as_pointer()
        builder.call(builder.inttoptr(args[0], function), [args[1]])
        return context.get_dummy_value()

    return types.void(entry, words), generate


def _atomic(operation: Any) -> Any:
    """`operation(builder, address, value)` on one item of an int64 array, ordered with respect to other threads."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        return operation(builder, builder.gep(data, [args[1]]), *args[2:])

    return generate


@intrinsic
def atomic_load(_typing: Any, array: Any, index: Any) -> Any:
    return types.int64(array, types.intp), _atomic(lambda builder, item: builder.load_atomic(item, "acquire", 8))


@intrinsic
def atomic_store(_typing: Any, array: Any, index: Any, value: Any) -> Any:
    def store(builder: Any, item: Any, new: Any) -> Any:
        builder.store_atomic(new, item, "release", 8)
        return new

    return types.int64(array, types.intp, types.int64), _atomic(store)


@intrinsic
def atomic_maximum(_typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Raises the item to `value`, and returns what it was."""
    raising = _atomic(lambda builder, item, new: builder.atomic_rmw("max", item, new, "acq_rel"))
    return types.int64(array, types.intp, types.int64), raising


@intrinsic
def row_of(_typing: Any, columns: Any, index: Any) -> Any:
    result = types.Tuple([column.dtype for column in columns])

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        items = _items(context, builder, columns, index, *args)
        return context.make_tuple(builder, result, [builder.load(item) for item in items])

    return result(columns, index), generate


@intrinsic
def set_row(_typing: Any, columns: Any, index: Any, values: Any) -> Any:
    if not isinstance(values, types.BaseTuple) or len(values) != len(columns):
        raise TypingError(f"{WRONG_STATE} a tuple of {len(columns)}, one for each variable")

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        for place, item in enumerate(_items(context, builder, columns, index, *args[:2])):
            value = builder.extract_value(args[2], place)
            builder.store(context.cast(builder, value, values[place], columns[place].dtype), item)
        return context.get_dummy_value()

    return types.void(columns, index, values), generate


def _items(context: Any, builder: Any, kinds: Any, index_kind: Any, columns: Any, index: Any) -> list[Any]:
    """The address of one item in each array of a tuple."""
    index = context.cast(builder, index, index_kind, types.intp)
    arrays = (
        context.make_array(kind)(context, builder, builder.extract_value(columns, at)) for at, kind in enumerate(kinds)
    )
    return [builder.gep(array.data, [index]) for array in arrays]


@intrinsic(prefer_literal=True)
def multiply_tile(
    _typing: Any,
    height: Any,
    width: Any,
    a: Any,
    b: Any,
    c: Any,
    row: Any,
    column: Any,
    first: Any,
    stop: Any,
    keep: Any,
) -> Any:
    """Sets one tile of c to a[:, first:stop] @ b[first:stop], or adds to it if it is to `keep`. Returns `height`."""
    lanes, count = width.literal_value, height.literal_value
    vector, spread = ir.VectorType(ir.FloatType(), lanes), ir.Constant(ir.VectorType(ir.IntType(32), lanes), None)

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        left, right, result = (
            (kind, context.make_array(kind)(context, builder, args[i])) for i, kind in enumerate((a, b, c), 2)
        )
        top, start, first, stop, adding = args[5:]

        def address(matrix: Any, *index: Any) -> Any:
            return cgutils.get_item_pointer(context, builder, *matrix, index)

        def stretch(matrix: Any, index: Any) -> Any:
            return builder.bitcast(address(matrix, index, start), vector.as_pointer())

        # Past the last row it repeats that row, which only writes the same sums again.
        last = builder.sub(builder.extract_value(result[1].shape, 0), top.type(1))
        rows = [builder.add(top, top.type(i)) for i in range(count)]
        rows = [builder.select(builder.icmp_signed("<", each, last), each, last) for each in rows]
        zeros = ir.Constant(vector, None)
        sums = [cgutils.alloca_once_value(builder, zeros) for _ in rows]
        with builder.if_then(adding):
            for index, total in zip(rows, sums, strict=True):
                builder.store(builder.load(stretch(result, index), align=4), total)
        with cgutils.for_range(builder, stop, first) as loop:
            weights = builder.load(stretch(right, loop.index), align=4)
            for index, total in zip(rows, sums, strict=True):
                factor = builder.insert_element(
                    zeros, builder.load(address(left, index, loop.index)), ir.IntType(32)(0)
                )
                term = builder.fmul(builder.shuffle_vector(factor, zeros, spread), weights, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        for index, total in zip(rows, sums, strict=True):
            builder.store(builder.load(total), stretch(result, index), align=4)
        return top.type(count)

    return types.intp(height, width, a, b, c, *[types.intp] * 4, types.boolean), generate


@intrinsic(prefer_literal=True)
def weigh_rows(
    _typing: Any, width: Any, matrix: Any, rows: Any, weights: Any, first: Any, stop: Any, sums: Any, row: Any
) -> Any:
    """sums[row] = weights[first:stop] @ matrix[rows[first:stop]], in float32, for a multiple of four rows."""
    lanes = width.literal_value
    vector, spread = ir.VectorType(ir.FloatType(), lanes), ir.Constant(ir.VectorType(ir.IntType(32), lanes), None)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        table, places, factors, result = (
            context.make_array(signature.args[i])(context, builder, args[i]).data for i in (1, 2, 3, 6)
        )
        table, result = (builder.bitcast(each, vector.as_pointer()) for each in (table, result))
        zeros, whole = ir.Constant(vector, None), args[4].type
        totals = [cgutils.alloca_once_value(builder, zeros) for _ in range(4)]  # so that no sum waits for the last
        with cgutils.for_range_slice(builder, args[4], args[5], whole(4)) as (start, _):
            for offset, total in enumerate(totals):
                entry = [builder.add(start, whole(offset))]
                place = builder.zext(builder.load(builder.gep(places, entry)), whole)
                factor = builder.insert_element(zeros, builder.load(builder.gep(factors, entry)), ir.IntType(32)(0))
                values = builder.load(builder.gep(table, [place]), align=4)
                term = builder.fmul(builder.shuffle_vector(factor, zeros, spread), values, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        a, b, c, d = map(builder.load, totals)
        builder.store(builder.fadd(builder.fadd(a, b), builder.fadd(c, d)), builder.gep(result, [args[7]]), align=4)
        return context.get_dummy_value()

    return types.void(width, matrix, rows, weights, types.intp, types.intp, sums, types.intp), generate
