"""Declarations as record arrays, so that kernels read their fields by name."""

import itertools
from collections.abc import Sequence
from typing import Any, Literal, get_args, get_origin

import numpy as np

from simgui.model.columns import Column, Ids
from simgui.spec import Spec

Records = Any


def records(**columns: Any) -> Records:
    arrays = [np.asarray(column) for column in columns.values()]
    result = np.empty(
        len(arrays[0]), [(name, array.dtype, array.shape[1:]) for name, array in zip(columns, arrays, strict=True)]
    )
    for name, array in zip(columns, arrays, strict=True):
        result[name] = array
    return result.view(np.recarray)


def parameters(schema: type[Spec], specs: Sequence[Any], **extra: Any) -> Records:
    """One record for each spec, with the numeric fields of `schema`. A choice of words becomes its position."""
    columns: dict[str, Column] = {}
    for name, field in schema.model_fields.items():
        if get_origin(field.annotation) is Literal:
            words = get_args(field.annotation)
            columns[name] = np.array([words.index(getattr(spec, name)) for spec in specs], np.int64)
        elif field.annotation in (float, int, bool):
            dtype = np.float64 if field.annotation is float else np.int64
            columns[name] = np.array([getattr(spec, name) for spec in specs], dtype)
    return records(**columns, **extra)


def spans(key: Ids) -> list[slice]:
    """The stretches over which `key` stays the same."""
    edges = [0, *(np.flatnonzero(key[1:] != key[:-1]) + 1).tolist(), len(key)]
    return [slice(*pair) for pair in itertools.pairwise(edges)] if len(key) else []
