"""Plain functions for kernels to call."""

import math
from typing import Any

import numpy as np

STEP, HALT = 0, 1
"""The slots of a clock: the steps done so far, and flags by which a kernel ends the run after this step."""

_NEGLIGIBLE = 1e-100
_GOLDEN, _MIX_1, _MIX_2 = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_11, _27, _30, _31 = (np.uint64(shift) for shift in (11, 27, 30, 31))


def by_value(record: Any) -> Any:
    """Compiled, this copies a record, so that a loop may keep its fields in registers."""
    return record


def dot(first: Any, second: Any) -> float:
    """Compiled, this may add in any fixed order, which lets it run as vector code."""
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


def prefetch(array: Any, index: int) -> None:
    """Compiled, this starts to bring an item into the cache. The index may lie outside the array."""


def flushed(x: float) -> float:
    """Decay never reaches 0 by itself, and arithmetic on the tiniest floats is many times slower."""
    return (x + _NEGLIGIBLE) - _NEGLIGIBLE


def scrambled(bits: Any) -> Any:
    """The finaliser of SplitMix64."""
    bits = (bits ^ (bits >> _30)) * _MIX_1
    bits = (bits ^ (bits >> _27)) * _MIX_2
    return bits ^ (bits >> _31)


def uniform(key: Any, step: int) -> float:
    """A draw from [0, 1) that depends on nothing but an object's key and the step."""
    return np.int64(scrambled(key + np.uint64(step) * _GOLDEN) >> _11) * 2.0**-53


def normal(key: Any, step: int) -> float:
    return math.sqrt(-2.0 * math.log(1.0 - uniform(key, step))) * math.cos(2.0 * math.pi * uniform(~key, step))
