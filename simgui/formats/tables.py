"""A table in a file: a readable line for each row or, when there are many, a packed array for each column."""

import functools
import re
from collections.abc import Collection
from typing import Any

import numpy as np

from simgui.errors import InvalidValue, suggest
from simgui.formats.packing import pack, packed_arrays, unpack, unpacked, unpacked_arrays
from simgui.model import Model
from simgui.model.columns import Column, Columns, Ids, distinct, dtype_of, mapped, objects, validated
from simgui.model.edits import Insert
from simgui.model.network import NOBODY
from simgui.model.table import MAX_STATE_COLUMNS, START, Table
from simgui.progress import report
from simgui.rules.variables import STATE
from simgui.spec import Spec, plain, trait

MOST_LINES = 2000
_PACKABLE = ("neurons", "links")
_OF_STATE = (STATE, START + STATE)
_MOST_REPEATED = 50_000_000


def write_table(model: Model, name: str, ids: Ids | None = None, *, packed: bool = False) -> Any:
    """All rows or these, packed if there are many unless told."""
    table = model.tables[name]
    ids = table.ids if ids is None else ids
    places, bulk = table.rows(ids), _bulk(table.schema)
    columns = {column: table[column][places] for column in (*table.fields, *table.extra_columns)}
    starts = table.declared_starts(columns)
    if packed or (len(ids) > MOST_LINES and name in _PACKABLE):
        return _write_columns(model, table, columns, starts)
    rows: list[dict[str, Any]] = [{} for _ in ids]
    for column, values in columns.items() if rows else ():
        if not len(written := _worth_writing(table, columns, starts, column).nonzero()[0]):
            continue
        if column in table.references:
            texts = model.names_of(table.references[column], values[written])
        else:
            texts = (mapped(values[written], plain) if values.dtype == object else values[written]).tolist()
        for row, text in zip(written, texts, strict=True):
            rows[row][column] = packed_arrays(text) if column in bulk else text
    return rows


def read_table(model: Model, name: str, content: Any, ids: Ids | None = None) -> None:
    """Add the rows that `write_table` gave, or that someone typed, with fresh ids or these."""
    table, count = model.tables[name], row_count(name, content)
    table.require_room(count)
    report()
    columns = _read_rows(model, table, content) if isinstance(content, list) else _read_columns(model, name, content)
    try:
        state = {column: columns.pop(column) for column in list(columns) if column.startswith(_OF_STATE)}
        rows = table.new_rows(count, columns)
        rows |= {column: _state(table, column, values, rows) for column, values in state.items()}
        Insert(name, rows | ({} if ids is None else {"id": ids})).apply(model)
    except InvalidValue as error:
        raise error.within(name) from None


def row_count(name: str, content: Any) -> int:
    if not isinstance(content, list | dict) or (isinstance(content, dict) and "count" not in content):
        raise InvalidValue(name, "should be a list in square brackets, with one { … } for each")
    count = len(content) if isinstance(content, list) else content["count"]
    if type(count) is not int or count < 0:
        raise InvalidValue(f"{name}.count", "should be a whole number")
    return count


@functools.cache
def _bulk(schema: type[Spec]) -> list[str]:
    return [name for name, field in schema.model_fields.items() if trait(field, "bulk")]


class _State(Spec):
    value: float = 0.0


def _state(table: Table, column: str, values: Any, rows: Columns) -> Column:
    """Where a row gives no value, a variable is at its declared start."""
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,200}", column):
        raise InvalidValue(column, "is not a known setting")
    table.ensure(column)
    count = len(rows["id"])
    if isinstance(values, list) and len(values) == count:
        starts = rows.get(column, np.zeros(count)).tolist()
        values = [start if value is None else value for value, start in zip(values, starts, strict=True)]
    try:
        return validated(_State, "value", values, count)
    except InvalidValue as error:
        raise InvalidValue(column, error.reason) from None


def _worth_writing(table: Table, columns: Columns, starts: Columns, column: str) -> Column:
    """A start is left out where it equals the present value, and other fields where they have their default."""
    values, name = columns[column], table.fields.get(column)
    if name is None:
        return values != starts.get(column, 0)
    if column != name:
        return values != columns[name]
    field = table.schema.field(name)
    if (name in table.live and not trait(field, "rare")) or name in ("x", "y"):
        return np.ones(len(values), bool)
    if name == "name":
        return values.astype(bool)
    return (
        mapped(values, lambda value: value != field.default, bool)
        if values.dtype == object
        else values != field.default
    )


def _write_columns(model: Model, table: Table, columns: Columns, starts: Columns) -> dict[str, Any]:
    content: dict[str, Any] = {"count": len(next(iter(columns.values())))}
    for column, values in columns.items():
        if not _worth_writing(table, columns, starts, column).any():
            continue
        if column in table.references:
            places = np.searchsorted(model.tables[table.references[column]].ids, values)
            content[column] = pack(np.where(values == NOBODY, NOBODY, places))
        elif values.dtype == object:
            different, codes = distinct(values)
            content[column] = {"values": [plain(value) for value in different]}
            if len(different) > 1:
                content[column]["codes"] = pack(codes)
        else:
            content[column] = values[0].item() if (values == values[0]).all() else pack(values)
    return content


def _read_columns(model: Model, name: str, content: dict[str, Any]) -> dict[str, Any]:
    table, columns = model.tables[name], {}
    if name not in _PACKABLE:
        raise InvalidValue(name, "should be a list in square brackets, with one { … } for each")
    # One number may stand for a column, so a few bytes could ask for gigabytes.
    if content["count"] * sum(isinstance(value, int | float) for value in content.values()) > _MOST_REPEATED:
        raise InvalidValue(name, f"repeats more than the limit of {_MOST_REPEATED:,} numbers")
    for column, value in content.items():
        field = f"{name}.{column}"
        if column in table.references:
            known, places = model.tables[table.references[column]].ids, unpack(value, field)
            if not table.schema.field(column).is_required() and places.dtype.kind == "i":
                known, places = np.append(NOBODY, known), places + 1
            columns[column] = _pick(known, places, field)
        elif isinstance(value, dict) and isinstance(value.get("values"), list):
            codes = unpack(value["codes"], field) if "codes" in value else np.zeros(content["count"], np.int64)
            different = [table.schema.check(column, item) for item in value["values"]]
            columns[column] = _pick(objects(different), codes, field)
        elif column != "count":
            columns[column] = unpacked(value, field)
    return columns


def _pick(values: Column, positions: Column, field: str) -> Column:
    if positions.dtype.kind != "i" or not np.all((positions >= 0) & (positions < len(values))):
        raise InvalidValue(field, "the packed data points at something that is not in the file")
    return values[positions]


def _read_rows(model: Model, table: Table, rows: list[Any]) -> dict[str, Any]:
    schema = table.schema
    defaults = {name: field.default for name, field in schema.model_fields.items() if not field.is_required()}
    columns: dict[str, list[Any]] = {column: [] for column in table.fields}
    bulk = _bulk(schema)
    nested: dict[str, Any] = {}  # rules repeat from line to line, so each is built once

    def checked(column: str, value: Any) -> Any:
        if column in table.references:
            kind, id_ = model.find(str(value)) or ("", 0)
            if kind != (wanted := table.references[column]):
                noun, names = model.tables[wanted].noun, filter(None, model.tables[wanted]["name"])
                raise InvalidValue(column, f"there is no {noun} '{value}'; {suggest(value, names)}")
            return id_
        if column.startswith(_OF_STATE):
            return value
        if column in bulk:
            return schema.check(column, unpacked_arrays(value, column))
        if not isinstance(value, dict):
            return schema.check(table.fields.get(column, column), value)
        if (key := f"{column}{value}") not in nested:
            nested[key] = schema.check(column, value)
        return nested[key]

    for number, row in enumerate(_named(model, rows, defaults.get("name", "")), 1):
        try:
            if not isinstance(row, dict):
                raise InvalidValue("", "should be in braces, as in { x = 1, y = 2 }")
            values = defaults | {column: checked(column, value) for column, value in row.items()}
            for column, name in table.fields.items():
                if name not in values or (name == "name" and not values[name]):
                    raise InvalidValue(name, "is missing; add it")
                columns[column].append(values.get(column, values[name]))
        except InvalidValue as error:
            raise InvalidValue("", f"{table.noun} {number}: {error}") from None
    states = {column for row in rows for column in row if column.startswith(_OF_STATE)}
    result: dict[str, Any] = {
        column: [row.get(column) for row in rows] for column in sorted(states)[: MAX_STATE_COLUMNS + 1]
    }
    for column, cells in columns.items():
        dtype = dtype_of(schema, table.fields[column])
        result[column] = objects(cells) if dtype is object else np.array(cells, dtype)
    return result


def _named(model: Model, rows: list[Any], default: str) -> list[Any]:
    """Only the first can have a default name, so the others that were typed without one are numbered."""
    if not default:
        return rows
    given = {str(row.get("name")) for row in rows if isinstance(row, dict)}
    names = (name for name in model.free_names(default, 2) if name not in given)
    lacks = (isinstance(row, dict) and "name" not in row for row in rows[1:])
    return rows[:1] + [row | {"name": next(names)} if lack else row for row, lack in zip(rows[1:], lacks, strict=True)]


def require_known(content: dict[str, Any], keys: Collection[str]) -> None:
    for key in content:
        if key not in keys:
            raise InvalidValue(key, f"is not a known setting; {suggest(key, keys)}")
