"""How a form shows a typed model: the library, a field with a slider for each constant, and the equations."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic.fields import FieldInfo

from simgui.gui.forms.editors import MIXED
from simgui.gui.forms.rows import Row, agreed
from simgui.rules.catalogue import LIBRARY, library
from simgui.rules.typed import TypedModel
from simgui.spec import param, trait

_LIBRARY = param("", "Starts from a well-known model, which you can then edit.", title="Library", mixed="your own")
_MOST_CONSTANTS = 64


def texts_of(model: TypedModel) -> dict[str, str]:
    """By field, what is typed in the notation of equations."""
    return {name: getattr(model, name) for name, field in type(model).model_fields.items() if trait(field, "equations")}


def weight_for(model: Any) -> dict[str, float]:
    """A weight that was a plain number would be a billion times too large as a conductance."""
    weight = model.usual_weight() if hasattr(model, "takes_spikes") else None
    return {"weight": weight} if weight else {}


@dataclass
class _LibraryRow(Row):
    def changes(self, value: str) -> dict[str, object]:
        model = library(value)
        return {self.path.rpartition(".")[0]: model, **weight_for(model)}


def rows_of_equations(row: Row) -> Iterator[Row]:
    """They all stand in place of the first text. The others are for the editor."""
    if row.name != "equations":
        return
    models: Sequence[Any] = row.owners
    prefix, first = row.path.removesuffix(row.name), models[0]
    entries = {name: entry for name, entry in LIBRARY.items() if entry.family is type(first)}
    source = next((name for name, entry in entries.items() if entry.equations == row.value), MIXED)
    options = [(entry.title, name, entry.source) for name, entry in entries.items()]
    yield _LibraryRow(f"{prefix}library", _LIBRARY, source, row.advanced, models, options)
    quantities = [model.quantities for model in models]
    for name, (_, dimension) in list(first.quantities.items())[:_MOST_CONSTANTS]:
        if all(name in each and each[name].dimension == dimension for each in quantities):
            value = agreed([each[name].value for each in quantities])
            yield Row(f"{prefix}constants.{name}", _constant(name, dimension.symbol), value, row.advanced, models)
    yield Row(row.path, row.field, MIXED if row.value is MIXED else first, row.advanced, models, caution=row.caution)


@functools.lru_cache(1024)
def _constant(name: str, unit: str) -> FieldInfo:
    field = param(0.0, "A constant of the equations.", title=name, unit=unit, prefixed=True, slider=True)
    field.annotation = float
    return field
