"""Many things of one declaration, stored by column so that the engine and the canvas work on them in place."""

import copy
import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from simgui.errors import InvalidValue, NotFound
from simgui.model.columns import Column, Columns, Ids, distinct, dtype_of, mapped, validated
from simgui.model.lookup import Lookup
from simgui.rules.kernel_tools import aligned
from simgui.rules.variables import STATE
from simgui.spec import Extension, Spec, extended, trait

START = "start_"
MAX_STATE_COLUMNS = 600
_LEAST_ROOM, _LONG = 256, 10_000
_stamps = itertools.count(1)
Contents = dict[str, tuple[int, Column]]
"""A copy of each column, with its version."""


def _truths(column: Column) -> Column:
    """Names are all different, and other columns mostly hold one object, which then need be asked only once."""
    return mapped(column, bool, bool) if len(column) and column[0] is column[-1] else column.astype(bool)


class Table:
    """Rows with stable ids. Their order means nothing, and the engine arranges it to suit its loops.

    Each live field has a twin column, `start_<field>`, with the value that Reset returns to.
    State columns, `state_<name>`, hold state variables. They appear when first needed, filled with 0, and so do their
    twins.
    """

    def __init__(self, noun: str, schema: type[Spec], limit: int, extensions: Iterable[Extension] = ()) -> None:
        self._declarations: tuple[type[Spec], *tuple[Extension, ...]] = schema, *extensions
        schema = extended(*self._declarations)
        self.noun, self.schema, self.limit = noun, schema, limit
        self.added = {name for more, _ in self._declarations[1:] for name in more.model_fields}
        """The fields that features have added."""
        self.in_world = False
        """Whether it is saved and opened with the world, rather than with the network."""
        self.live, self.references, self.fields, self._defaults, empty = _layout(schema)
        self.stateful, self._not_structural = _traits(schema)
        """The fields whose declarations give each row its variables."""
        self._data = dict(empty)
        self._lookups: defaultdict[str, Lookup] = defaultdict(Lookup)
        self._count = self._next_id = 0
        self._row_of = np.empty(0, np.int64)
        self._ids: Ids | None = None
        self._derived: dict[tuple[str, object], tuple[int, Any]] = {}
        self._stamps = dict.fromkeys(self._data, next(_stamps))
        self._versions = dict(self._stamps)
        """Like stamps, but they return with the values that they stood for."""
        self.structure = self._stamps["id"]
        """Changes with the rows, and with every field that is neither live nor cosmetic."""
        self.edition = next(_stamps)
        """Grows with any stamp, and when a variable comes or goes. A copy has the same until either is changed."""

    def __getstate__(self) -> dict[str, Any]:
        # An extended schema has no name by which to find it.
        return vars(self) | {"schema": None, "_ids": None, "_derived": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy may live in another process, where the old stamps mean nothing."""
        vars(self).update(state, _stamps=dict.fromkeys(state["_stamps"], next(_stamps)))
        self._versions, self.structure = dict(self._stamps), self._stamps["id"]
        self.schema = extended(*self._declarations)

    def __deepcopy__(self, memo: dict[int, Any]) -> Table:
        """Cells never change, but for a projection's links, so the two share them."""
        shared = (cells for name, cells in self._data.items() if cells.dtype == object and name != "links")
        memo |= {id(cells): cells.copy() for cells in shared}
        twin = Table.__new__(Table)
        twin.__setstate__(copy.deepcopy(self.__getstate__(), memo))
        return twin

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, column: str) -> Column:
        """The column itself, in row order. It stays valid until `stamp()` changes."""
        return self._data[column][: self._count]

    @property
    def ids(self) -> Ids:
        """All ids, oldest first."""
        if self._ids is None:
            self._ids = np.flatnonzero(self._row_of >= 0)
            self._ids.flags.writeable = False
        return self._ids

    @property
    def state_columns(self) -> list[str]:
        return [column for column in self.extra_columns if column.startswith(STATE)] if self.state_count else []

    @property
    def extra_columns(self) -> list[str]:
        """The state columns and their twins."""
        return sorted(self._data.keys() - self.fields.keys() - {"id"})

    @property
    def state_count(self) -> int:
        return len(self._data) - len(self.fields) - 1

    @property
    def changing(self) -> list[str]:
        """The columns that a run changes."""
        return self.live + self.state_columns

    def state(self, name: str) -> Column:
        """The column `state_<name>`."""
        return self.ensure(STATE + name)

    def ensure(self, column: str) -> Column:
        """A column, which is made first if it is a state column or its twin and not there yet."""
        if column not in self._data:
            if self.state_count >= MAX_STATE_COLUMNS:
                limit = f"a {self.noun} can have {MAX_STATE_COLUMNS} variables at most"
                raise InvalidValue("", f"{limit}; use fewer different time constants")
            self._data[column] = aligned(len(self._data["id"]))
            self._touch(column)
        return self[column]

    def read_state(self, column: str, ids: Ids) -> Column:
        """As `read`, with zeros for a column that is not there yet."""
        return self.read(column, ids) if column in self._data else np.zeros(len(self.rows(ids)))

    def starts(self, leaving_out: str = "") -> Columns:
        """A copy of what Reset returns each changing column to, in row order."""
        twins = {column: START + column for column in self.changing if column != leaving_out}
        return {own: self[twin].copy() if twin in self._data else np.zeros(len(self)) for own, twin in twins.items()}

    def drop_states(self, columns: list[str]) -> None:
        for column in {*columns, *(START + own for own in columns)} & self._data.keys():
            del self._data[column], self._stamps[column], self._versions[column]
        self.edition += next(_stamps)

    def stamp(self, *columns: str) -> int:
        """A number that changes when rows come, go or move, and when an edit writes one of `columns`."""
        latest = self._stamps["id"]
        for column in columns:  # several times quicker than a generator
            latest = max(latest, self._stamps[column])
        return latest

    def has(self, ids: Ids) -> Column:
        if len(ids) < 2:
            return np.array([0 <= id_ < self._next_id and self._row_of.item(id_) >= 0 for id_ in ids.tolist()], bool)
        known = (ids >= 0) & (ids < self._next_id)
        return known & (self._row_of.take(ids, mode="clip") >= 0) if self._next_id else known

    def rows(self, ids: Ids) -> Ids:
        if len(ids) < 2:
            return np.array([self._row(ids.item())]) if len(ids) else ids.astype(np.int64)
        with suppress(IndexError):
            either = (rows := self._row_of.take(ids)) | ids
            if either[either.argmin()] >= 0:  # several times quicker than min, for a few
                return rows
        raise NotFound(f"that {self.noun} has been deleted")

    def read(self, column: str, ids: Ids) -> Column:
        return self._data[column].take(self.rows(ids))

    def value(self, column: str, id_: int) -> Any:
        return self._data[column].item(self._row(id_))

    def filled(self, column: str, ids: Ids) -> Column:
        """Which of these rows hold something other than None or empty text. Menus ask often about large selections."""
        if self._are_few(ids):
            return self.read(column, ids).astype(bool)
        return self._derived_from(column, _truths)[self.rows(ids)]

    def different(self, column: str, ids: Ids | None = None) -> list[Any]:
        """The different objects in a column, or in these rows of it. Forms ask often about large selections."""
        if ids is not None and self._are_few(ids):
            return distinct(self.read(column, ids))[0]
        values, codes = self._derived_from(column, distinct)
        if ids is None or len(values) == 1 or np.array_equal(ids, self.ids):
            return values.copy()
        return [values[code] for code in np.flatnonzero(np.bincount(codes[self.rows(ids)])).tolist()]

    def _are_few(self, ids: Ids) -> bool:
        """Whether to look at these rows themselves, rather than at what is known of a whole column."""
        return len(ids) < max(_LEAST_ROOM, self._count // 16)

    def _derived_from[T](self, column: str, work: Callable[[Column], T]) -> T:
        if self._derived.get((column, work), (0,))[0] != (stamp := self.stamp(column)):
            self._derived[column, work] = stamp, work(self[column])
        return self._derived[column, work][1]

    def referring(self, column: str, referred: Ids) -> Ids:
        """The ids of the rows that hold one of `referred` in that column, in no order."""
        if len(referred) != 1:
            return self["id"][np.isin(self[column], referred)]
        return self._lookups[column].ids_with(referred.item(), self[column], self["id"], self._row_of[: self._next_id])

    def record(self, id_: int) -> dict[str, Any]:
        """One row's fields as plain values."""
        row = self._row(id_)
        return {name: self._data[name].item(row) for name in self.schema.__pydantic_fields__}

    def check(self, values: Mapping[str, Any], count: int) -> Columns:
        """Validated columns for `count` rows."""
        return {name: validated(self.schema, self.fields.get(name, name), values[name], count) for name in values}

    def new_rows(self, count: int, values: Mapping[str, Any]) -> Columns:
        """Complete, validated rows with fresh ids, ready to insert."""
        self.require_room(count)
        rows = self.default_rows(count, values) | self.check(values, count)
        for column, name in self.fields.items():
            if name not in rows:
                raise InvalidValue(name, "is missing; add it")
            rows.setdefault(column, rows[name])
        return self.declared_starts(rows) | rows | {"id": self.fresh_ids(count)}

    def has_default(self, field: str) -> bool:
        return field in self._defaults

    def default_rows(self, count: int, given: Container[str]) -> Columns:
        """The fields that have defaults, but for those `given`."""
        wanted = {name: default for name, default in self._defaults.items() if name not in given}
        if count > _LEAST_ROOM:  # as views, which take no memory but longer to make
            return {name: np.broadcast_to(default, count) for name, default in wanted.items()}
        return {name: default.repeat(count) for name, default in wanted.items()}

    def declared_starts(self, rows: Columns) -> Columns:
        """The state columns of these rows' declared variables, and their twins, at their starting values."""
        found = Columns()
        for declarations, codes in (distinct(rows[name]) for name in self.stateful if np.count_nonzero(rows[name])):
            starts: Columns = {}
            for code, declaration in enumerate(declarations):
                for variable in declaration.variables() if declaration else ():
                    if variable.column.startswith(STATE):
                        starts.setdefault(variable.column, np.zeros(len(declarations)))[code] = variable.start
            found |= {prefix + column: values[codes] for column, values in starts.items() for prefix in ("", START)}
        return found

    def fresh_ids(self, count: int) -> Ids:
        self.require_room(count)
        return np.arange(self._next_id, self._next_id + count)

    def require_room(self, count: int) -> None:
        if self._count + count > self.limit:
            raise InvalidValue("", f"that makes {self._count + count:,} {self.noun}s; the limit is {self.limit:,}")

    def insert(self, rows: Columns) -> None:
        ids, end = rows["id"], self._count + len(rows["id"])
        for column in rows.keys() - self._data.keys():
            self.ensure(column)
        if self._lookups and (ids < self._next_id).any():
            self._lookups.clear()
        self._next_id = max(self._next_id, int(ids[ids.argmax()]) + 1 if len(ids) else 0)
        self._row_of = _with_room(self._row_of, self._next_id, -1)
        self._row_of[ids] = np.arange(self._count, end)
        if end > len(self._data["id"]):
            self._data = {column: _with_room(data, end, 0) for column, data in self._data.items()}
        for column, data in self._data.items():
            data[self._count : end] = rows.get(column, 0)
        self._count = end
        self._touch("id")

    def delete(self, ids: Ids) -> Columns:
        """Remove rows and return them. The last rows fill the holes, so the cost follows what is deleted."""
        rows, end = self.rows(ids), self._count - len(ids)
        removed = {column: data[rows] for column, data in self._data.items()}
        self._row_of[ids] = -1
        holes = rows[rows < end]
        movers = end + np.flatnonzero(self._row_of[self["id"][end:]] >= 0)
        for data in self._data.values():
            data[holes] = data[movers]
        self._row_of[self._data["id"][holes]] = holes
        self._count = end
        self._touch("id")
        return removed

    def write(self, ids: Ids, columns: Columns) -> Columns:
        """Overwrite values in place and return the old ones."""
        rows = self.rows(ids)
        for column in columns.keys() - self._data.keys():  # undo may bring back a variable that was dropped
            self.ensure(column)
        old = {column: self._data[column][rows] for column in columns}
        for column, values in columns.items():
            self._data[column][rows] = values
            self._touch(column)
        return old

    def arrange(self, key: Ids) -> Ids:
        """Sort the rows by `key`, then by id. Returns each new row's old position."""
        rise, ids = np.diff(key), self["id"]
        if np.all((rise > 0) | ((rise == 0) & (ids[1:] > ids[:-1]))):
            return np.arange(self._count)
        by_id = self._row_of[self.ids]
        order = by_id[np.argsort(key[by_id], kind="stable")]
        for column in self._data:
            self[column][:] = self[column][order]
        self._row_of[self["id"]] = np.arange(self._count)
        self._touch("id")
        return order

    def contents(self, earlier: Contents) -> Contents:
        """It shares with `earlier` what has not changed since."""
        if not self._count:
            return {}
        changing, result = set(self.changing), {}
        same_rows = earlier.get("id", (0,))[0] == self._versions["id"]
        for column, data in self._data.items():
            version, values = self._versions[column], data[: self._count]
            old = earlier.get(column) if same_rows else None
            same = old and old[0] == version and (column not in changing or _same_bits(old[1], values))
            result[column] = old if old and same else (version, values.copy() if column in changing else _kept(values))
        return result

    def restore(self, contents: Contents) -> None:
        """In place where the rows are the same, so that the engine need not be lowered again."""
        version, ids = contents.get("id", (0, np.zeros(0, np.int64)))
        if moved := version != self._versions["id"] and (len(ids) or self._count):
            self._row_of[:], self._count = -1, len(ids)
            self._row_of[ids] = np.arange(len(ids))
            self._data = {column: _with_room(data, len(ids), 0) for column, data in self._data.items()}
            self._lookups.clear()
            self._touch("id")
        for column in contents.keys() - self._data.keys():
            self.ensure(column)
        changing = set(self.changing)
        for column in self._data:
            version, values = contents.get(column, (self._versions[column], 0))
            if moved or column in changing or column not in contents or version != self._versions[column]:
                self[column][:] = values
            if version != self._versions[column]:
                self._touch(column)
                self._versions[column] = version

    def _row(self, id_: int) -> int:
        if not (0 <= id_ < self._next_id and (row := self._row_of.item(id_)) >= 0):
            raise NotFound(f"that {self.noun} has been deleted")
        return row

    def _touch(self, column: str) -> None:
        self._stamps[column] = self._versions[column] = stamp = next(_stamps)
        self.edition += stamp
        if column == "id" or (column in self.fields and column not in self._not_structural):
            self.structure = stamp
        self._lookups.pop(column, None)
        if column == "id":
            self._ids = None


@functools.cache
def _layout(schema: type[Spec]) -> tuple[list[str], dict[str, str], dict[str, str], Columns, Columns]:
    """The live fields, the table that each reference is to, each column's field, the defaults, and empty columns."""
    declared = schema.model_fields
    live = [name for name, field in declared.items() if trait(field, "live")]
    references = {name: trait(field, "refers") for name, field in declared.items() if trait(field, "refers")}
    fields = {name: name for name in declared} | {START + name: name for name in live}
    optional = [name for name, field in declared.items() if not field.is_required()]
    defaults = {name: np.fromiter([declared[name].default], dtype_of(schema, name)) for name in optional}
    empty = {column: np.empty(0, dtype_of(schema, name)) for column, name in fields.items()}
    return live, references, fields, defaults, empty | {"id": np.empty(0, np.int64)}


@functools.cache
def _traits(schema: type[Spec]) -> tuple[tuple[str, ...], frozenset[str]]:
    """The fields that declare variables, and the columns that the engine reads in place or not at all."""
    fields = schema.model_fields.items()
    free = [name for name, field in fields if trait(field, "live") or trait(field, "cosmetic")]
    stateful = tuple(name for name, field in fields if trait(field, "stateful"))
    return stateful, frozenset((*free, *(START + name for name in free)))


def _kept(values: Column) -> Column:
    """A copy, to be read only. Of a long column that has one value throughout, it holds just that."""
    if len(values) > _LONG:
        bits = np.frombuffer(values.tobytes(), f"u{values.itemsize}")
        if (bits == bits[0]).all():
            return np.broadcast_to(values[:1].copy(), len(values))
    return values.copy()


def _same_bits(first: Column, second: Column) -> bool:
    """What a run changes mostly differs at once."""
    return first[:64].tobytes() == second[:64].tobytes() and (len(first) <= 64 or np.array_equal(first, second))


def _with_room(array: Column, size: int, fill: int) -> Column:
    """Grow by half at least, so that adding rows one at a time stays linear."""
    if size <= len(array):
        return array
    room = max(size, len(array) * 3 // 2, _LEAST_ROOM)
    grown = aligned(room, None) if array.dtype == float else np.empty(room, array.dtype)
    grown[len(array) :] = fill
    grown[: len(array)] = array
    return grown
