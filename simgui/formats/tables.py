"""A table in a file: a readable line for each row or, when there are many, a packed array for each column."""

from typing import Any

import numpy as np

from simgui.errors import InvalidValue, suggest
from simgui.formats.packing import pack, unpack
from simgui.model import Model
from simgui.model.columns import Column, Columns, distinct, dtype_of, mapped, objects
from simgui.model.edits import insertion
from simgui.model.table import Table
from simgui.spec import plain

MOST_LINES = 2000


def write_table(model: Model, name: str, *, may_pack: bool = True) -> Any:
    table = model.tables[name]
    ids = table.ids
    columns = {column: table.read(column, ids) for column in table.fields}
    if may_pack and len(ids) > MOST_LINES:
        return _write_columns(model, table, columns)
    rows: list[dict[str, Any]] = [{} for _ in ids]
    for column, values in columns.items():
        if column in table.references:
            values = model.tables[table.references[column]].read("name", values)
        texts = mapped(values, plain) if values.dtype == object else values.tolist()
        for row in np.flatnonzero(_worth_writing(table, columns, column)):
            rows[row][column] = texts[row]
    return rows


def read_table(model: Model, name: str, content: Any) -> None:
    """Add the rows that `write_table` gave, or that someone typed."""
    table = model.tables[name]
    if not isinstance(content, list | dict) or (isinstance(content, dict) and "count" not in content):
        raise InvalidValue(name, "should be a list in square brackets, with one { … } for each")
    count = len(content) if isinstance(content, list) else content["count"]
    if type(count) is not int or count < 0:
        raise InvalidValue(f"{name}.count", "should be a whole number")
    table.require_room(count)
    columns = _read_rows(model, table, content) if isinstance(content, list) else _read_columns(model, name, content)
    try:
        insertion(model, name, count, columns).apply(model)
    except InvalidValue as error:
        raise error.within(name) from None


def _worth_writing(table: Table, columns: Columns, column: str) -> Column:
    """A start is left out where it equals the present value, and other fields where they have their default."""
    values, name = columns[column], table.fields[column]
    if column != name:
        return values != columns[name]
    if name in table.live or name in ("name", "x", "y"):
        return np.ones(len(values), bool)
    default = table.schema.field(name).default
    return mapped(values, lambda value: value != default, bool) if values.dtype == object else values != default


def _write_columns(model: Model, table: Table, columns: Columns) -> dict[str, Any]:
    content: dict[str, Any] = {"count": len(table)}
    for column, values in columns.items():
        if column in table.references:
            content[column] = pack(np.searchsorted(model.tables[table.references[column]].ids, values))
        elif not _worth_writing(table, columns, column).any():
            continue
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
    for column, value in content.items():
        field = f"{name}.{column}"
        if column in table.references:
            columns[column] = _pick(model.tables[table.references[column]].ids, unpack(value, field), field)
        elif isinstance(value, dict) and isinstance(value.get("values"), list):
            codes = unpack(value["codes"], field) if "codes" in value else np.zeros(content["count"], np.int64)
            different = [table.schema.check(column, item) for item in value["values"]]
            columns[column] = _pick(objects(different), codes, field)
        elif column != "count":
            columns[column] = unpack(value, field) if isinstance(value, str) else value
    return columns


def _pick(values: Column, positions: Column, field: str) -> Column:
    if positions.dtype.kind != "i" or not np.all((positions >= 0) & (positions < len(values))):
        raise InvalidValue(field, "the packed data points at something that is not in the file")
    return values[positions]


def _read_rows(model: Model, table: Table, rows: list[Any]) -> dict[str, Any]:
    schema = table.schema
    defaults = {name: field.default for name, field in schema.model_fields.items() if not field.is_required()}
    columns: dict[str, list[Any]] = {column: [] for column in table.fields}
    nested: dict[str, Any] = {}  # rules repeat from line to line, so each is built once

    def checked(column: str, value: Any) -> Any:
        if column in table.references:
            kind, id_ = model.names.get(str(value), ("", 0))
            if kind != table.references[column]:
                raise InvalidValue(column, f"there is no neuron '{value}'; {suggest(value, model.neurons['name'])}")
            return id_
        if not isinstance(value, dict):
            return schema.check(table.fields.get(column, column), value)
        if (key := f"{column}{value}") not in nested:
            nested[key] = schema.check(column, value)
        return nested[key]

    for number, row in enumerate(rows, 1):
        try:
            if not isinstance(row, dict):
                raise InvalidValue("", "should be in braces, as in { x = 1, y = 2 }")
            values = defaults | {column: checked(column, value) for column, value in row.items()}
            for column, name in table.fields.items():
                if name not in values:
                    raise InvalidValue(name, "is missing; add it")
                columns[column].append(values.get(column, values[name]))
        except InvalidValue as error:
            raise InvalidValue("", f"{table.noun} {number}: {error}") from None
    return {
        column: objects(values)
        if (dtype := dtype_of(schema, table.fields[column])) is object
        else np.array(values, dtype)
        for column, values in columns.items()
    }
