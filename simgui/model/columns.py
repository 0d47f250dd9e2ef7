"""Turn values into validated columns, as a declaration's fields demand."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, get_origin

import numpy as np
from numpy.typing import DTypeLike

from simgui.errors import InvalidValue
from simgui.rules.arrays import Column as Column
from simgui.rules.arrays import Floats as Floats
from simgui.rules.arrays import Ids as Ids
from simgui.spec import Spec

Columns = dict[str, Column]

_DTYPES: dict[Any, Any] = {float: np.float64, int: np.int64, bool: np.bool_}
_FEW_RUNS = 8
"""Looking at so many stretches of a column one by one is quicker than sorting them."""


@functools.cache
def dtype_of(schema: type[Spec], name: str) -> Any:
    return _DTYPES.get(schema.field(name).annotation, object)


def no_ids() -> Ids:
    return np.zeros(0, np.int64)


def read_only(array: Column) -> Column:
    """A view that refuses writes."""
    view = array.view()
    view.flags.writeable = False
    return view


def objects(values: Sequence[Any]) -> Column:
    """One row for each value, even where the values are themselves sequences."""
    return np.fromiter(values, object, len(values))


def unique(values: Column) -> Column:
    """Like `np.unique`, whose hashing is many times slower than sorting where most values differ."""
    if values.size < 2:
        return values.flatten()
    values = np.sort(values, axis=None)
    return np.append(values[:1], values[1:][values[1:] != values[:-1]])


def distinct(column: Column) -> tuple[list[Any], Ids]:
    """A column's different values in order of first appearance, and each row's position among them."""
    if len(column) < 2:
        return column.tolist(), np.zeros(len(column), np.int64)
    # Rows mostly share their objects, so compare addresses first and values only once per object.
    addresses = np.frombuffer(np.ascontiguousarray(column).data, np.intp)
    if not len(changes := (addresses[1:] != addresses[:-1]).nonzero()[0]):
        return [column[0]], np.zeros(len(column), np.int64)
    edges = np.concatenate(([0], changes + 1, [len(column)]))
    starts = edges[:-1]
    if len(starts) > _FEW_RUNS:
        inverse = (different := unique(addresses[starts])).searchsorted(addresses[starts])
        np.minimum.at(first := np.full(len(different), len(starts)), inverse, np.arange(len(starts)))
    else:
        first = inverse = np.arange(len(starts))
    positions: dict[Any, int] = {}
    codes = np.empty(len(first), np.int64)
    for index in first.argsort().tolist():
        codes[index] = positions.setdefault(column[starts[first[index]]], len(positions))
    return list(positions), codes[inverse].repeat(edges[1:] - starts)


def mapped(column: Column, function: Callable[[Any], Any], dtype: DTypeLike = object) -> Column:
    """`function` of each row, computed once for each different value."""
    if len(column) < 2:
        return np.fromiter(map(function, column), dtype, len(column))
    values, codes = distinct(column)
    results = np.fromiter(map(function, values), dtype, len(values))
    return results.repeat(len(codes)) if len(values) == 1 else results[codes]


def validated(schema: type[Spec], name: str, values: Any, count: int) -> Column:
    """`count` rows from one value for all or one value each."""
    try:
        return _validated(schema, name, values, count)
    except OverflowError:
        raise InvalidValue(name, "is too large; a whole number should be below 2**63") from None


def _validated(schema: type[Spec], name: str, values: Any, count: int) -> Column:
    dtype = dtype_of(schema, name)
    if not _one_each(schema, name, values):
        column = np.empty(count, dtype)
        column.fill(schema.check(name, values.tolist() if isinstance(values, (np.ndarray, np.generic)) else values))
        return column
    if len(values) != count:
        raise InvalidValue(name, f"needs one value, or {count}, but got {len(values)}")
    if dtype is object:
        values = values.tolist() if isinstance(values, np.ndarray) else list(values)
        checked = {id(value): value for value in values}
        checked = {key: schema.check(name, value) for key, value in checked.items()}
        return objects([checked[id(value)] for value in values])
    if not (isinstance(values, np.ndarray) and values.ndim == 1 and np.can_cast(values.dtype, dtype)):
        return np.array([schema.check(name, value) for value in values], dtype)
    for extreme in (values.min(), values.max()) if count > 1 else values:
        schema.check(name, extreme.item())
    return values.astype(dtype)


def _one_each(schema: type[Spec], name: str, values: Any) -> bool:
    """A sequence gives each row its own value, unless it is one list of numbers for a field that holds a list."""
    if not _is_sequence(values):
        return False
    if dtype_of(schema, name) is not object or get_origin(schema.field(name).annotation) is not tuple:
        return True
    if getattr(values, "dtype", None) == np.dtype(object):
        return True
    return len(values) > 0 and _is_sequence(values[0])


def _is_sequence(value: object) -> bool:
    return isinstance(value, (list, tuple, range)) or getattr(value, "ndim", 0) > 0
