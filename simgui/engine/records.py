"""Declarations as record arrays, so that kernels read their fields by name."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any, Literal, get_args, get_origin

import numpy as np

from simgui.errors import InvalidValue
from simgui.model.columns import Floats, Ids
from simgui.rules import RateRule, SpikingRule
from simgui.spec import Spec

Records = Any


def records(**columns: Any) -> Records:
    arrays = [np.asarray(column) for column in columns.values()]
    fields = tuple((name, array.dtype, array.shape[1:]) for name, array in zip(columns, arrays, strict=True))
    result = np.empty(len(arrays[0]), _record_type(fields))
    for name, array in zip(columns, arrays, strict=True):
        result[name] = array
    return result.view(np.recarray)


@functools.lru_cache(1024)
def _record_type(fields: tuple[Any, ...]) -> np.dtype:
    """Shared, since a dtype takes long to make, to hash and to compare with an equal one."""
    return np.dtype((np.record, list(fields)))


def parameters(schema: type[Spec], specs: Sequence[Any], **extra: Any) -> Records:
    """One record for each spec, with the numeric fields of `schema`. A choice of words becomes its position."""
    columns = {}
    for name, dtype, read in _numeric(schema):
        try:
            columns[name] = np.array([read(getattr(spec, name)) for spec in specs], dtype)
        except OverflowError:
            raise InvalidValue(name, "is too large; a whole number should be below 2**63") from None
    columns |= {name: np.full(len(specs), own) if np.isscalar(own) else own for name, own in extra.items()}
    return records(**columns)


def constants(rules: Sequence[RateRule | SpikingRule], dt: float) -> dict[str, Floats]:
    """`dt` and each of the rules' own constants, as further columns for `parameters`."""
    each = [rule.constants(dt) | {"dt": dt} for rule in rules]
    return {name: np.array([own[name] for own in each], float) for name in each[0]}


@functools.cache
def _numeric(schema: type[Spec]) -> list[tuple[str, Any, Callable[[Any], Any]]]:
    """Each field that kernels can read, with its dtype and what makes a number of its value."""
    fields: list[tuple[str, Any, Callable[[Any], Any]]] = []
    for name, field in schema.model_fields.items():
        kind: Any = field.annotation
        if get_origin(kind) is Literal:
            fields.append((name, np.int64, get_args(kind).index))
        elif kind in (float, int, bool):
            fields.append((name, np.float64 if kind is float else np.int64, kind))
    return fields


def spans(key: Ids) -> list[slice]:
    """The stretches over which `key` stays the same."""
    edges = [0, *((key[1:] != key[:-1]).nonzero()[0] + 1).tolist(), len(key)]
    return [slice(*pair) for pair in itertools.pairwise(edges)] if len(key) else []
