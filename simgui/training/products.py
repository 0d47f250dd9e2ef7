"""Products of small float32 matrices. BLAS repacks both at every call, which a step through time cannot afford."""

import numpy as np

from simgui.caching import compiled
from simgui.numba_internals import multiply_tile, processor, weigh_rows
from simgui.rules.activations import Array
from simgui.rules.kernel_tools import aligned

_DEPTH = 128
_WIDE = 64 if "+avx512f" in processor()[2] else 16
"""A tile of six rows by this many sums must fit in the processor's registers."""
_TOGETHER, _FEW = 16, 2
"""A sparse product takes so many trials as one vector, unless only a few are left."""


def _multiply(a: Array, b: Array, c: Array, adding: bool) -> None:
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


def compressed(weights: Array) -> tuple[np.ndarray, ...]:
    """For `sparse_multiply`: compressed columns, each with a multiple of four entries, and room to work in."""
    columns, rows = np.nonzero(weights.T)
    counts = np.bincount(columns, minlength=weights.shape[1])
    ends, starts = np.repeat(counts.cumsum(), -counts % 4), np.append(0, (counts + -counts % 4).cumsum())
    room = aligned(sum(weights.shape) * _TOGETHER, dtype=np.float32).reshape(-1, _TOGETHER)
    return starts, np.insert(rows.astype(np.uint32), ends, 0), np.insert(weights[rows, columns], ends, 0), room


def _sparse_multiply(a: Array, b: tuple[np.ndarray, ...], c: Array, adding: bool) -> None:
    """c = a @ b, whatever `adding` says."""
    starts, rows, values, across = b
    done, sums = 0, across[a.shape[1] :]
    while len(c) - done > _FEW:
        count = min(len(c) - done, _TOGETHER)
        for trial in range(count):
            for row in range(a.shape[1]):
                across[row, trial] = a[done + trial, row]
        for column in range(c.shape[1]):
            weigh_rows(_TOGETHER, across, rows, values, starts[column], starts[column + 1], sums, column)
        for trial in range(count):
            for column in range(c.shape[1]):
                c[done + trial, column] = sums[column, trial]
        done += count
    for trial in range(done, len(c)):
        own = a[trial]
        for column in range(c.shape[1]):
            places, weights = rows[starts[column] : starts[column + 1]], values[starts[column] :]
            first = second = np.float32(0)
            for quad in range(len(places) // 4):
                i = 4 * quad
                first += own[places[i]] * weights[i] + own[places[i + 1]] * weights[i + 1]
                second += own[places[i + 2]] * weights[i + 2] + own[places[i + 3]] * weights[i + 3]
            c[trial, column] = first + second


sparse_multiply = compiled(
    _sparse_multiply,
    "void(f4[:, ::1], Tuple((i8[::1], u4[::1], f4[::1], f4[:, ::1])), f4[:, ::1], b1)",
    nogil=True,
    _nrt=False,
)
