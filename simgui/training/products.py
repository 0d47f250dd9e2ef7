"""Products of small float32 matrices. BLAS repacks both at every call, which a step through time cannot afford."""

from typing import Any

from simgui.caching import compiled
from simgui.numba_internals import multiply_tile, processor

_DEPTH = 128
_WIDE = 64 if "+avx512f" in processor()[2] else 16
"""A tile of six rows by this many sums must fit in the processor's registers."""


def _multiply(a: Any, b: Any, c: Any, adding: bool) -> None:
    """c = a @ b, or c += a @ b. It checks no shapes."""
    height, width = c.shape
    for first in range(0, len(b), _DEPTH):
        column, stop, keep = 0, min(first + _DEPTH, len(b)), adding or first > 0
        while column < width:
            left, row = width - column, 0
            while row < height:
                below = height - row
                if left >= _WIDE and (below <= 4 or below == 8):
                    row += multiply_tile(4, _WIDE, a, b, c, row, column, first, stop, keep)
                elif left >= _WIDE:
                    row += multiply_tile(6, _WIDE, a, b, c, row, column, first, stop, keep)
                elif left >= 8 and below > 4:
                    row += multiply_tile(8, 8, a, b, c, row, column, first, stop, keep)
                elif left >= 8:
                    row += multiply_tile(4, 8, a, b, c, row, column, first, stop, keep)
                elif left >= 2:
                    row += multiply_tile(8, 2, a, b, c, row, column, first, stop, keep)
                else:
                    row += multiply_tile(8, 1, a, b, c, row, column, first, stop, keep)
            column += _WIDE if left >= _WIDE else 8 if left >= 8 else min(left, 2)


multiply = compiled(_multiply, "void(f4[:, :], f4[:, ::1], f4[:, ::1], b1)", nogil=True, _nrt=False)
