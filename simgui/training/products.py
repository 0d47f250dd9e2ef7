"""Products of small float32 matrices. BLAS repacks both at every call, which a step through time cannot afford."""

from typing import Any

from simgui.caching import compiled
from simgui.numba_internals import TILE_ROWS, multiply_tile, processor

_DEPTH = 128
_WIDEST = 64 if "+avx512f" in processor()[2] else 16
"""A tile of `TILE_ROWS` by this many sums must fit in the processor's registers."""


def _multiply(a: Any, b: Any, c: Any) -> None:
    """c = a @ b. It checks no shapes."""
    height, width = c.shape
    for first in range(0, len(b), _DEPTH):
        column, stop = 0, min(first + _DEPTH, len(b))
        while column < width:
            left = width - column
            for row in range(0, height, TILE_ROWS):
                if left >= _WIDEST:
                    multiply_tile(_WIDEST, a, b, c, row, column, first, stop)
                elif left >= 8:
                    multiply_tile(8, a, b, c, row, column, first, stop)
                elif left >= 2:
                    multiply_tile(2, a, b, c, row, column, first, stop)
                else:
                    multiply_tile(1, a, b, c, row, column, first, stop)
            column += _WIDEST if left >= _WIDEST else 8 if left >= 8 else min(left, 2)


multiply = compiled(_multiply, "void(f4[:, :], f4[:, ::1], f4[:, ::1])", nogil=True, _nrt=False)
