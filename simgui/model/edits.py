"""The only ways a model changes. An edit applies whole or not at all, and returns its inverse."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from simgui.errors import InvalidValue
from simgui.model.columns import Columns, Ids, unique
from simgui.model.model import Model
from simgui.model.network import NOBODY
from simgui.model.renaming import follow_names
from simgui.spec import trait


class Edit(Protocol):
    def apply(self, model: Model) -> Edit: ...

    @property
    def nbytes(self) -> int:
        """Roughly the memory it holds, so that history can be bounded."""


@dataclass(frozen=True)
class Insert:
    """Add complete rows, as `Table.new_rows` or a deletion gave them."""

    table: str
    rows: Columns

    def apply(self, model: Model) -> Edit:
        _require_references(model, self.table, self.rows)
        _rename(model, self.table, self.rows["id"], (), self.rows.get("name", ()))
        model.tables[self.table].insert(self.rows)
        return Delete(self.table, self.rows["id"])

    @property
    def nbytes(self) -> int:
        return _nbytes(self.rows)


@dataclass(frozen=True)
class Delete:
    """Remove rows, and with them the rows of other tables that refer to them, unless they do so weakly."""

    table: str
    ids: Ids

    def apply(self, model: Model) -> Edit:
        rows = model.tables[self.table].delete(unique(self.ids))
        _rename(model, self.table, rows["id"], rows.get("name", ()), ())
        inverses: list[Edit] = [Insert(self.table, rows)]
        for name, table in model.tables.items():
            for column, referred in table.references.items():
                if referred == self.table and len(table) and len(ids := table.referring(column, self.ids)):
                    weak = trait(table.schema.field(column), "weak")
                    edit = Update(name, ids, {column: np.full(len(ids), NOBODY)}) if weak else Delete(name, ids)
                    inverses.append(edit.apply(model))
        return Batch([inverses[0], *reversed(inverses[1:])])  # what was done last to the rest is undone first

    @property
    def nbytes(self) -> int:
        return self.ids.nbytes


@dataclass(frozen=True)
class Update:
    """Overwrite some columns of some rows, with values from `Table.check`."""

    table: str
    ids: Ids
    columns: Columns

    def apply(self, model: Model) -> Edit:
        table = model.tables[self.table]
        _require_references(model, self.table, self.columns)
        lost = {}
        if "name" in self.columns:
            old, new = table.read("name", self.ids), self.columns["name"]
            _rename(model, self.table, self.ids, old, new)
            lost = follow_names(model, dict(zip(old, new, strict=True)))
        inverse = Update(self.table, self.ids, table.write(self.ids, self.columns))
        return Batch([inverse, *(Assign(*each) for each in lost.items())]) if lost else inverse

    @property
    def nbytes(self) -> int:
        return self.ids.nbytes + _nbytes(self.columns)


@dataclass(frozen=True)
class Assign:
    """Replace one of the model's attributes that is not a table."""

    attribute: str
    value: Any

    def apply(self, model: Model) -> Edit:
        inverse = Assign(self.attribute, getattr(model, self.attribute))
        setattr(model, self.attribute, self.value)
        return inverse

    @property
    def nbytes(self) -> int:
        return getattr(self.value, "nbytes", 0)


@dataclass(frozen=True)
class Batch:
    edits: Sequence[Edit]

    def apply(self, model: Model) -> Edit:
        inverses: list[Edit] = []
        try:
            for edit in self.edits:
                inverses.append(edit.apply(model))
        except BaseException:
            Batch(inverses[::-1]).apply(model)
            raise
        return Batch(inverses[::-1])

    @property
    def nbytes(self) -> int:
        return sum(edit.nbytes for edit in self.edits)


def insertion(model: Model, table: str, count: int, values: Mapping[str, Any]) -> Insert:
    """The edit that adds `count` rows. Each value is for all of them, or an array with one for each."""
    return Insert(table, model.tables[table].new_rows(count, values))


def _nbytes(columns: Columns) -> int:
    total = 0
    for column in columns.values():
        total += column.nbytes
        if column.dtype.hasobject and len(column) and hasattr(column[0], "nbytes"):
            total += sum(getattr(value, "nbytes", 0) for value in column)
    return total


def _require_references(model: Model, table: str, columns: Columns) -> None:
    for column, referred in model.tables[table].references.items():
        if (ids := columns.get(column)) is not None:
            model.tables[referred].rows(ids[ids != NOBODY] if model.tables[table].has_default(column) else ids)


def _rename(model: Model, table: str, ids: Ids, old: Iterable[str], new: Iterable[str]) -> None:
    old, named = [name for name in old if name], [pair for pair in zip(new, ids.tolist(), strict=False) if pair[0]]
    freed, seen = set(old), set()
    if len(freed) < len(old):
        raise InvalidValue("name", "the same one is listed twice; list each once")
    for name, _ in named:
        if name in seen or (name in model.names and name not in freed):
            raise InvalidValue("name", f"'{name}' is taken; choose another")
        seen.add(name)
    for name in freed:
        del model.names[name]
    model.names.update((name, (table, id_)) for name, id_ in named)
