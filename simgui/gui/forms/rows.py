"""Which rows a form has, and what each shows, given the things being edited."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pydantic.fields import FieldInfo

from simgui.gui.forms.editors import MIXED
from simgui.model.columns import distinct
from simgui.simulation.handles import Handle, Rows
from simgui.spec import Spec, nested_spec, trait


@dataclass
class Row:
    path: str
    field: FieldInfo
    value: Any
    advanced: bool

    @property
    def title(self) -> str:
        name = self.path.rpartition(".")[2]
        title = self.field.title or (name if len(name) == 1 else name.replace("_", " ").capitalize())
        return f"{title} ({unit})" if (unit := trait(self.field, "unit")) else title


def different_values(handle: Handle, name: str) -> list[Any]:
    """Enough of a field's values to tell whether they agree."""
    if not isinstance(handle, Rows):
        return [handle.get(name)]
    column = handle.column(name)
    return distinct(column)[0] if column.dtype == object else list({column.min().item(), column.max().item()})


def agreed(values: list[Any]) -> Any:
    return values[0] if all(value == values[0] for value in values) else MIXED


def rows_of(handle: Handle) -> list[Row]:
    unused = handle.spec.unused() if hasattr(handle, "spec") else set()
    if isinstance(handle, Rows) and len(handle) > 1:
        unused = {"name"}  # names are unique, so several things cannot be given one
    return list(_rows(handle.schema, lambda name: different_values(handle, name), unused, "", False))


def _rows(
    schema: type[Spec], values_of: Callable[[str], list[Any]], unused: set[str], prefix: str, advanced: bool
) -> Iterator[Row]:
    for name, field in schema.model_fields.items():
        if name in unused or trait(field, "internal"):
            continue
        values, folded = values_of(name), advanced or bool(trait(field, "advanced"))
        if not nested_spec(field):
            yield Row(prefix + name, field, agreed(values), folded)
            continue
        alike = len(set(map(type, values))) == 1
        yield Row(prefix + name, field, values[0] if alike else MIXED, folded)
        if alike and values[0] is not None:
            hidden = set.intersection(*(spec.unused() for spec in values))
            yield from _rows(type(values[0]), _fields_of(values), hidden, f"{prefix}{name}.", folded)


def _fields_of(specs: list[Spec]) -> Callable[[str], list[Any]]:
    return lambda name: [getattr(spec, name) for spec in specs]
