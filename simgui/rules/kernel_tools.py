"""Plain functions for kernels to call, and arrays that suit them."""

import ctypes
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from simgui.rules.arrays import Column, Floats, Key

STEP, HALT, LAST, TICKET = 0, 1, 2, 3
"""The slots of a clock: the steps done so far, flags by which a kernel ends the run after this step, what the first
slot will hold during the run's last step, and the signal for which helping threads wait."""

NEGLIGIBLE = 1e-100
"""Decay never reaches 0 by itself, and arithmetic on the tiniest floats is many times slower."""

FLUSH_PERIOD = 64
"""Neurons' variables are `flushed` once in so many steps, since doing so in each takes a quarter of the time."""

LARGEST_EXPONENT = 600.0
"""It leaves room to multiply the result."""

WORD = 64
_BITS = np.uint64(1) << np.arange(WORD, dtype=np.uint64)

_GOLDEN, _MIX_1, _MIX_2 = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_11, _27, _30, _31, _255 = (np.uint64(number) for number in (11, 27, 30, 31, 255))


def address_of(array: np.ndarray) -> int:
    """Where its first item is. Lowering asks for hundreds, and `array.ctypes` takes several times as long."""
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(array))
    except TypeError, ValueError:  # it is empty, read-only or strided
        return array.ctypes.data


def aligned(size: int, fill: int | None = 0, dtype: DTypeLike = float) -> Column:
    """It starts on a cache line, so that no vector load or store straddles two. A `fill` of None leaves it unset."""
    padded = np.empty(size + 64, dtype)
    if fill is not None:
        padded.fill(fill)
    return padded[-address_of(padded) % 64 // padded.itemsize :][:size]


def aligned_copy(values: Column) -> Floats:
    copy = aligned(values.size).reshape(values.shape)
    copy[:] = values
    return copy


def by_value(record: Any) -> Any:
    """Compiled, this copies a record, so that a loop may keep its fields in registers."""
    return record


def dot(first: Column, second: Column) -> float:
    """Compiled, this may add in any fixed order, which lets it run as vector code."""
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


def total(values: Column) -> float:
    """Like `dot`, for a sum."""
    so_far = 0.0
    for i in range(len(values)):
        so_far += values[i]
    return so_far


def largest(values: Column) -> Any:
    """Compiled, this runs as vector code, and may pass over a NaN."""
    so_far = values[0]
    for i in range(len(values)):
        so_far = values[i] if values[i] > so_far else so_far
    return so_far


def prefetch(array: Any, index: Any) -> None:
    """Compiled, this starts to bring an item into the cache. The index may lie outside the array."""


def vector_loop(body: Callable[..., Any], count: int, arguments: tuple[Any, ...]) -> Any:
    """Calls `body(i, *arguments)` for each `i` below `count`, and returns all the bits that any call returns.

    No call may touch what another changes. Compiled, it is vector code that starts at once, without first checking
    whether the arrays overlap.
    """
    bits = 0
    for i in range(count):
        bits |= int(body(i, *arguments) or 0)
    return np.uint64(bits)


def bit_if(condition: bool, place: Any) -> Any:
    """The bit at a place below `WORD`, or else none. Looking it up makes quicker vector code than shifting does."""
    return _BITS[place] * np.uint64(condition)


def lowest_bit(bits: Any) -> int:
    """The place of the lowest bit that is set, of which there must be one."""
    return (int(bits) & -int(bits)).bit_length() - 1


def row_of(columns: tuple[Column, ...], index: int) -> Any:
    """Item `index` of each array in a tuple, as a tuple. Compiled, it is one load for each."""
    return tuple(column[index] for column in columns)


def set_row(columns: Any, index: int, values: Any) -> None:
    """The inverse of `row_of`."""
    for column, value in zip(columns, values, strict=True):
        column[index] = value


def exp(x: float) -> float:
    """Compiled, this runs as vector code. It stays finite, however large `x` is."""
    return np.exp(np.clip(x, -LARGEST_EXPONENT, LARGEST_EXPONENT))


def expm1(x: float) -> float:
    """As `exp`, less 1, and accurate near 0."""
    return np.expm1(np.clip(x, -LARGEST_EXPONENT, LARGEST_EXPONENT))


def log(x: float) -> float:
    """Compiled, this runs as vector code. It stays finite, for `x` is first brought between 1e-300 and 1e300."""
    return np.log(np.clip(x, 1e-300, 1e300))


def fma(a: float, b: float, c: float) -> float:
    """Compiled, this is one instruction where the processor has it."""
    return a * b + c


def select(condition: bool, chosen: float, otherwise: float) -> float:
    """Compiled, this does not branch."""
    return np.float64(chosen if condition else otherwise)  # which, unlike a float, can be divided by 0


def flushed(x: float) -> float:
    return (x + NEGLIGIBLE) - NEGLIGIBLE


def scrambled(bits: Any) -> Any:
    """The finaliser of SplitMix64."""
    bits = (bits ^ (bits >> _30)) * _MIX_1
    bits = (bits ^ (bits >> _27)) * _MIX_2
    return bits ^ (bits >> _31)


def uniform(key: Key, step: int) -> float:
    """A draw from [0, 1) that depends on nothing but an object's key and the step."""
    return np.int64(scrambled(key + np.uint64(step) * _GOLDEN) >> _11) * 2.0**-53


def _bell(x: float) -> float:
    return math.exp(-0.5 * x * x)


def _layer_widths() -> Floats:
    """Of 256 layers of equal area under the bell, from the bottom. The lowest includes the tail."""
    area = _TAIL * _bell(_TAIL) + math.sqrt(math.pi / 2) * math.erfc(_TAIL / math.sqrt(2))
    widths = [area / _bell(_TAIL), _TAIL]
    while len(widths) < 256:
        widths.append(math.sqrt(-2 * math.log(area / widths[-1] + _bell(widths[-1]))))
    return np.array([*widths, 0.0])


_TAIL = 3.6541528853610088
_WIDTHS = _layer_widths()
_HEIGHTS = np.exp(-0.5 * _WIDTHS**2)


def normal(key: Key, step: int) -> float:
    """Like `uniform`, by the ziggurat method (Marsaglia and Tsang, 2000). 98 draws in 100 end at the first test."""
    bits = scrambled(key + np.uint64(step) * _GOLDEN)
    while True:
        layer = np.int64(bits & _255)
        x = (np.int64(bits >> _11) * 2.0**-52 - 1.0) * _WIDTHS[layer]
        if abs(x) < _WIDTHS[layer + 1]:
            return x
        if layer == 0:
            return math.copysign(_TAIL + _beyond_tail(bits), x)
        if _HEIGHTS[layer] + uniform(bits, 1) * (_HEIGHTS[layer + 1] - _HEIGHTS[layer]) < _bell(x):
            return x
        bits = scrambled(bits - _GOLDEN)


def _beyond_tail(key: Key) -> float:
    draws = 0
    while True:
        draws += 2
        excess = -math.log(1.0 - uniform(key, draws - 1)) / _TAIL
        if uniform(key, draws) < _bell(excess):
            return excess
