"""What features add to a model: tables, fields of other tables' rows, and sections. Making one registers it.

A model has the parts that were declared before it was made, and `model[part]` gives what it holds of one.
"""

import functools
import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from pydantic import create_model

from simgui.errors import InvalidValue
from simgui.model.table import Table
from simgui.spec import Extension, Spec, param

if TYPE_CHECKING:
    from simgui.model.model import Model


FIELDS = "fields"


class Part[T]:
    """`name` stands for it in files. A part that is `in_world` is saved and opened with the world."""

    known: ClassVar[dict[str, Part[Any]]] = {}
    reserved: ClassVar[set[str]] = {"format", "needs", "network", "cells", "moves"}
    """The core's own headings in files. `Model` adds the names of its attributes, since parts lie beside those."""

    def __init__(self, name: str, *, in_world: bool = False) -> None:
        self.name, self.in_world, self.module = name, in_world, _declaring_module()
        if (taken := Part.known.get(name)) and taken.module != self.module:
            raise InvalidValue("name", f"'{name}' belongs to {taken.module}, so {self.module} needs another")
        if name in Part.reserved:
            raise InvalidValue("name", f"'{name}' belongs to simgui itself, so {self.module} needs another")
        Part.known[name] = self

    @staticmethod
    def is_free(name: str) -> bool:
        return name not in Part.known and name not in Part.reserved

    def add_to(self, model: Model) -> None:
        """Give a new model what it starts with."""

    def complete(self, model: Model) -> None:
        """Add whatever a model must have before it can run, if it lacks that."""

    def is_used(self, model: Model) -> bool:
        """Whether a file of this model holds anything of it."""
        raise NotImplementedError


class TablePart(Part[Table]):
    """A table. Its rows are edited, undone, rewound and saved as neurons are, and its live fields can be recorded.

    Parameters
    ----------
    name, noun
        What it is called, and what one row is, as in "walls" and "wall".
    schema
        Declares the fields of a row.
    limit
        The most rows that it may have.
    always_saved
        Files list it even while it is empty.
    """

    def __init__(
        self,
        name: str,
        noun: str,
        schema: type[Spec],
        limit: int,
        *,
        in_world: bool = False,
        always_saved: bool = False,
    ) -> None:
        super().__init__(name, in_world=in_world)
        self.noun, self.schema, self.limit, self.always_saved = noun, schema, limit, always_saved

    def add_to(self, model: Model) -> None:
        model.add_table(self.name, self.noun, self.schema, self.limit).in_world = self.in_world

    def is_used(self, model: Model) -> bool:
        return len(model[self]) > 0


class Fields(Part[None]):
    """More fields for each row of a table, such as "neurons". They need defaults, and forms list them `after` one."""

    def __init__(self, name: str, table: str, schema: type[Spec], *, after: str = "") -> None:
        super().__init__(name)
        self.table, self.schema, self.after = table, schema, after

    def fault(self, model: Model, row: dict[str, Any]) -> str:
        """What is wrong with a group's or a projection's row, which has its `id` too. Kernels check no bounds."""
        return ""

    def is_used(self, model: Model) -> bool:
        table = model.tables[self.table]
        fields = self.schema.model_fields.items()
        return any(cell != field.default for name, field in fields if name in table.fields for cell in table[name])


class Unread(NamedTuple):
    """A part of a file whose plug-in is missing. It is kept as it was, for saving."""

    name: str
    package: str
    within: str
    """The section that holds it: "network", "world", or empty text for the file itself. Or else `FIELDS`."""
    content: Any
    """For fields, their names, as in neurons.colour. The tables keep their values."""


def declared[P: Part[Any]](kind: type[P], model: Model) -> list[P]:
    """The parts of one kind that a model has, in the order in which they were declared."""
    return [part for name, part in Part.known.items() if isinstance(part, kind) and name in model.parts]


def extensions(table: str, unread: Iterable[Unread]) -> list[Extension]:
    """The fields that have been declared for a table, and stand-ins that keep the values of those that are missing."""
    found = [part for part in Part.known.values() if isinstance(part, Fields) and part.table == table]
    paths = [path.partition(".") for each in unread if each.within == FIELDS for path in each.content]
    missing = tuple(name for owner, _, name in paths if owner == table)
    added = [(part.schema, part.after) for part in sorted(found, key=lambda part: part.name)]
    return [*added, (_stand_ins(missing), "")] if missing else added


@functools.lru_cache(64)
def _stand_ins(names: tuple[str, ...]) -> type[Spec]:
    kept = (name for name in names if re.fullmatch("[a-z][a-z0-9_]*", name) and not hasattr(Spec, name))
    fields: dict[str, Any] = {name: (Any, param(None, "Its plug-in is missing.", internal=True)) for name in kept}
    return create_model("Unread", __base__=Spec, **fields)


def _declaring_module() -> str:
    frame = sys._getframe(1)
    while frame.f_code.co_name == "__init__" and frame.f_back:
        frame = frame.f_back
    return frame.f_globals["__name__"]
