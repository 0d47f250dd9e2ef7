"""Handles: fields of the model as attributes. Reading gives the present value; assigning is an undoable edit."""

import builtins
import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from simgui.editing.state import State
from simgui.errors import InvalidValue, NotFound
from simgui.model.columns import Column, Floats, Ids, mapped, objects, read_only
from simgui.model.edits import Assign, Delete, Update, insertion
from simgui.model.parts import TablePart
from simgui.model.state import after_change, shared_variables
from simgui.model.table import START, Table
from simgui.rules.variables import Variable
from simgui.spec import Spec, changed, split_paths, trait
from simgui.wording import counted

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

type Things = Rows | str | Sequence[Things]
"""A handle, a name, or a list of them."""

_STATE = "state."


class Handle:
    """Fields of `schema`, to read and set."""

    sim: Simulation

    @property
    def schema(self) -> type[Spec]:
        raise NotImplementedError

    def get(self, name: str) -> Any:
        raise NotImplementedError

    def set(self, **changes: Any) -> None:
        """Change several fields as one edit. A dotted name, such as "rule.decay", changes one nested field."""
        raise NotImplementedError

    def require_suited(self, name: str, choice: Any) -> None:
        """Raise InvalidValue if that field cannot hold this declaration. Forms then do not offer it."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("sim", "ids"):
            raise AttributeError(name)
        try:
            self.schema.field(name)
        except InvalidValue as error:
            raise AttributeError(str(error)) from None
        return self.get(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_") or name in ("sim", "ids") or hasattr(type(self), name):
            super().__setattr__(name, value)
        else:
            self.set(**{name: value})

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.schema.model_fields]


class SpecHandle(Handle):
    """A handle on one declaration, its `spec`."""

    spec: Any = None

    @property
    def schema(self) -> type[Spec]:
        return type(self.spec)

    def get(self, name: str) -> Any:
        return getattr(self.spec, name)


class Settings(SpecHandle):
    """One of the model's sets of settings."""

    def __init__(self, sim: Simulation, attribute: str) -> None:
        self.sim, self._attribute = sim, attribute

    @property
    def spec(self) -> Any:
        return getattr(self.sim.model, self._attribute)

    def set(self, **changes: Any) -> None:
        if (spec := self.spec.replace(**changes)) != self.spec:
            self.sim.history.apply(title_of(changes), Assign(self._attribute, spec))

    def __repr__(self) -> str:
        return repr(self.spec)


class _Handles(dict[str, type["Rows"]]):
    def __missing__(self, table: str) -> type[Rows]:
        """A feature's table has plain handles unless it declares its own."""
        plural = type(table.capitalize(), (Rows,), {"table_name": table, "__module__": __name__})
        type(f"OneOf{plural.__name__}", (Single, plural), {"__module__": __name__})
        return plural


class Rows(Handle):
    """Any number of rows of one table. A field reads as an array, and takes one value for all or one each."""

    table_name: ClassVar[str]
    single: ClassVar[type[Rows]]
    plural: ClassVar[type[Rows]]
    of_table: ClassVar[dict[str, type[Rows]]] = _Handles()
    """By a table's name, the handle on any number of its rows."""

    def __init__(self, sim: Simulation, ids: ArrayLike) -> None:
        self.sim = sim
        self.ids: Ids = np.asarray(ids, np.int64).reshape(-1)

    def __init_subclass__(cls) -> None:
        if "table_name" in vars(cls):
            cls.plural = Rows.of_table[cls.table_name] = cls
        elif hasattr(cls, "plural") and Single in cls.__bases__:
            cls.plural.single = cls

    @property
    def table(self) -> Table:
        return self.sim.model.tables[self.table_name]

    @property
    def schema(self) -> type[Spec]:
        return self.table.schema

    def column(self, name: str) -> Any:
        """A copy of a field's values, always as an array."""
        return self.table.read(name, self.ids)

    def filled(self, name: str) -> Column:
        """Which of them hold something other than None or empty text in that field."""
        return self.table.filled(name, self.ids)

    def different(self, name: str) -> list[Any]:
        """The different values of a field that holds text or declarations."""
        return self.table.different(name, self.ids)

    def get(self, name: str) -> Any:
        return read_only(self.column(name))  # writing into the copy would silently change nothing

    def set(self, **changes: Any) -> None:
        """Change fields as one edit. "rule.decay" changes a nested field, and "state.u" a state variable."""
        variables = {path[len(_STATE) :]: changes.pop(path) for path in list(changes) if path.startswith(_STATE)}
        with self.sim.edit(title_of(changes | variables)):
            if changes:
                self.set_fields(**changes)
            for name, value in variables.items():
                self.state[name] = value

    def set_fields(self, **changes: Any) -> None:
        """The part of `set` that subclasses extend."""
        table, values = self.table, {}
        for name, inner in split_paths(changes).items():
            table.schema.field(name)
            if inner.keys() != {""}:
                values[name] = self._changed_each(name, inner)
            else:
                values[name] = inner[""]
        columns = table.check(values, len(self.ids))
        if self._sets_start():
            columns |= {START + name: columns[name] for name in table.live if name in columns}
        if len(self.ids) and columns:
            before = {field: self.column(field) for field in table.stateful if field in columns}
            self._update(columns, title_of(changes))
            for field, declarations in before.items():
                if restarted := after_change(table, self.ids, field, declarations):
                    self._update(restarted)

    @property
    def state(self) -> State:
        """Their state variables, by name."""
        return State(self)

    def variables(self) -> dict[str, Variable]:
        """By name, the state variables that they all have."""
        return self._declared(self.table.stateful)

    def _declared(self, fields: Iterable[str]) -> dict[str, Variable]:
        each = (shared_variables(self.different(field)) for field in fields)
        return {name: variable for shared in each for name, variable in shared.items()}

    def read_variable(self, variable: Variable) -> Any:
        """A copy of its values. `state` is the usual way to them."""
        return read_only(self.table.read_state(variable.column, self.ids))

    def write_variable(self, variable: Variable, values: Floats) -> None:
        """Set it to one checked number for each of `read_variable`."""
        if variable.column in self.table.fields:
            return self.set(**{variable.column: values})
        passing = self.sim.model.step and not variable.parameter
        columns = (variable.column, START + variable.column)[: 1 if passing else 2]
        return self._update(dict.fromkeys(columns, values))

    def _update(self, columns: dict[str, Column], title: str = "") -> None:
        self.sim.history.apply(title, Update(self.table_name, self.ids, columns))

    def delete(self) -> None:
        """Remove them, and whatever depends on them."""
        if len(self.ids):
            self.sim.history.apply("Delete", Delete(self.table_name, self.ids))

    def unused(self) -> builtins.set[str]:
        """The fields that mean nothing for these rows. Forms hide them."""
        return builtins.set()

    def _require_not_internal(self, changes: dict[str, Any], *more: str) -> None:
        """Arrays that follow from other fields must fit those, since compiled kernels check no bounds."""
        for name in {path.partition(".")[0] for path in changes} & self.table.fields.keys():
            if name in more or trait(self.table.schema.field(name), "bulk"):
                raise InvalidValue(name, "follows from the other settings; change those instead")

    def _changed_each(self, name: str, inner: dict[str, Any]) -> Any:
        """A nested number may also be given as a list or an array, with one for each row."""
        old = self.column(name)
        each = {
            key: value.tolist() if isinstance(value, np.ndarray) else value
            for key, value in inner.items()
            if len(old) and _is_one_each(old, key, value)
        }
        for key, values in each.items():
            if len(values) != len(old):
                raise InvalidValue(
                    f"{name}.{key}", f"should be one value, or {len(old):,} of them, not {len(values):,}"
                )
        if not each:
            return mapped(old, lambda value: changed(name, value, inner))
        rows = ({key: values[row] for key, values in each.items()} for row in range(len(old)))
        return objects([changed(name, value, inner | own) for value, own in zip(old, rows, strict=True)])

    def _sets_start(self) -> bool:
        """Whether what is set now is also what Reset returns to."""
        return self.sim.model.step == 0

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            raise InvalidValue("", f"{self.table_name} go by position here; look a name up with sim[{index!r}]")
        ids = self.ids[index]
        return (self.plural if np.ndim(ids) else self.single)(self.sim, ids)

    def __iter__(self) -> Iterator[Any]:
        return (self.single(self.sim, id_) for id_ in self.ids)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rows) and other.table is self.table and np.array_equal(other.ids, self.ids)

    def __hash__(self) -> int:
        return hash((self.table_name, self.ids.tobytes()))

    def __repr__(self) -> str:
        return f"<{counted(len(self.ids), self.table.noun)}>"

    @classmethod
    def of(cls, sim: Simulation, things: Things) -> Self:
        """The rows that a handle, a name, or a list of them stands for."""
        if isinstance(things, str):
            things = sim[things]
        if isinstance(things, Rows) and cls.table_name == "neurons" != things.table_name:
            things = getattr(things, "neurons", things)  # a group stands for its members
        if isinstance(things, cls.plural):
            if things.sim is not sim:
                raise NotFound(f"{things!r} belongs to another simulation")
            return things  # type: ignore[return-value]
        if isinstance(things, list | tuple):
            return cls(sim, np.concatenate([np.zeros(0, np.int64), *(cls.of(sim, thing).ids for thing in things)]))
        raise InvalidValue("", f"expected {cls.table_name}, not {things!r}")


class Single(Rows):
    """Exactly one row, whose fields read as plain values."""

    def get(self, name: str) -> Any:
        return self.table.value(name, self.ids[0]) if name in self.table.fields else self.column(name).tolist()[0]

    def read_variable(self, variable: Variable) -> Any:
        return super().read_variable(variable).item()

    def __repr__(self) -> str:
        if not self.table.has(self.ids).all():
            return f"<deleted {self.table.noun}>"
        return f"<{self.table.noun} {names_of(self)[0]}>"


def _is_one_each(specs: Column, path: str, value: Any) -> bool:
    """A list for a field that holds a list itself is the same for all."""
    if not (value.ndim == 1 if isinstance(value, np.ndarray) else isinstance(value, list | tuple | range)):
        return False
    present = functools.reduce(lambda owner, name: getattr(owner, name, None), path.split("."), specs[0])
    if isinstance(present, tuple) or not path:
        return False
    return isinstance(present, int | float) or len(specs) == len(value) > 1


def title_of(changes: dict[str, Any]) -> str:
    return "Change " + ", ".join(name.rpartition(".")[2].replace("_", " ") for name in changes)


def names_of(things: Rows) -> list[str]:
    """What joins two things goes by them, as in a->b, and what else has no name by its number, as in object3."""
    model, table = things.sim.model, things.table
    if "name" in table.fields:
        return model.names_of(things.table_name, things.ids)
    if "source_group" in table.fields:
        return [f"{each.source.name}->{each.target.name}" for each in things]
    if table.limit == 1:
        return [table.noun]
    if "source" not in table.fields:
        return [f"{table.noun}{place + 1}" for place in np.searchsorted(table.ids, things.ids)]
    ends = (model.names_of("neurons", things.column(end)) for end in ("source", "target"))
    return [f"{source}->{target}" for source, target in zip(*ends, strict=True)]


def add_row(sim: Simulation, table: TablePart, **fields: object) -> Any:
    """Add a row to a feature's table, as an edit. Returns the handle on it."""
    title = f"Add {sim.model[table].noun}"
    sim.history.apply(title, edit := insertion(sim.model, table.name, 1, fields))
    return Rows.of_table[table.name].single(sim, edit.rows["id"])
