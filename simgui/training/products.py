"""Products of small float32 matrices. BLAS repacks both at every call, which a step through time cannot afford."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from simgui.caching import compiled

_ROWS, _DEPTH = 4, 128
_WIDEST = 64 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 16
"""A tile of `_ROWS` by this many sums must fit in the processor's registers."""


@intrinsic(prefer_literal=True)
def _tile(_typing: Any, width: Any, a: Any, b: Any, c: Any, row: Any, column: Any, first: Any, stop: Any) -> Any:
    """Adds a[:, first:stop] @ b[first:stop] to one tile of c, or sets the tile if `first` is 0."""
    lanes = width.literal_value
    vector, spread = ir.VectorType(ir.FloatType(), lanes), ir.Constant(ir.VectorType(ir.IntType(32), lanes), None)

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        left, right, result = (
            (kind, context.make_array(kind)(context, builder, args[i])) for i, kind in enumerate((a, b, c), 1)
        )
        top, start, first, stop = args[4:]

        def address(matrix: Any, *index: Any) -> Any:
            return cgutils.get_item_pointer(context, builder, *matrix, index)

        def stretch(matrix: Any, index: Any) -> Any:
            return builder.bitcast(address(matrix, index, start), vector.as_pointer())

        # Past the last row it repeats that row, which only writes the same sums again.
        last = builder.sub(builder.extract_value(result[1].shape, 0), top.type(1))
        rows = [builder.add(top, top.type(i)) for i in range(_ROWS)]
        rows = [builder.select(builder.icmp_signed("<", each, last), each, last) for each in rows]
        fresh, zeros = builder.icmp_signed("==", first, first.type(0)), ir.Constant(vector, None)
        sums = [cgutils.alloca_once_value(builder, zeros) for _ in rows]
        with builder.if_then(builder.not_(fresh)):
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
        return context.get_dummy_value()

    return types.void(width, a, b, c, *[types.intp] * 4), generate


def _multiply(a: Any, b: Any, c: Any) -> None:
    """c = a @ b. It checks no shapes."""
    height, width = c.shape
    for first in range(0, len(b), _DEPTH):
        column, stop = 0, min(first + _DEPTH, len(b))
        while column < width:
            left = width - column
            for row in range(0, height, _ROWS):
                if left >= _WIDEST:
                    _tile(_WIDEST, a, b, c, row, column, first, stop)
                elif left >= 8:
                    _tile(8, a, b, c, row, column, first, stop)
                elif left >= 2:
                    _tile(2, a, b, c, row, column, first, stop)
                else:
                    _tile(1, a, b, c, row, column, first, stop)
            column += _WIDEST if left >= _WIDEST else 8 if left >= 8 else min(left, 2)


multiply = compiled(_multiply, "void(f4[:, :], f4[:, ::1], f4[:, ::1])", nogil=True, _nrt=False)
