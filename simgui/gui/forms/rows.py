"""Which rows a form has, and what each shows, given the things being edited."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic.fields import FieldInfo

from simgui.editing.handles import Handle, Rows
from simgui.editing.neurons import rules_of
from simgui.editing.weights import weight_cautions
from simgui.errors import InvalidValue
from simgui.gui.forms.editors import MIXED, PREFIXED_UNITS, Option, capitalised, is_prefixed
from simgui.model import Model
from simgui.model.columns import Column, dtype_of
from simgui.model.network import NOBODY
from simgui.model.state import shared_variables
from simgui.spec import Choice, Missing, Spec, is_optional, nested_spec, param, trait

PRESET = param("", "Fills in a well-known set of the numbers below.", title="Preset", mixed="custom")
_MOST_NAMES, _GLANCE, _MOST_ASKED = 2000, 1000, 20

_FIRST = ("name", "label", "title", "text", "size")


@dataclass
class Row:
    path: str
    field: FieldInfo
    value: Any
    advanced: bool
    owners: Sequence[Any] = ()
    """The declarations that hold it; none for a column of a table."""
    options: list[Option] | None = None
    """What there is to choose from, where that depends on the simulation."""
    caution: str = ""
    choices: Sequence[Any] = ()
    """The different declarations that it holds now, if it holds some."""

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def title(self) -> str:
        title = self.field.title or (self.name if len(self.name) == 1 else self.name.replace("_", " ").capitalize())
        return f"{title} ({unit})" if (unit := trait(self.field, "unit")) and not is_prefixed(self.field) else title

    def changes(self, value: Any) -> dict[str, Any]:
        """What the handle is to set when the row gets this value."""
        if self.field is not PRESET:
            return {self.path: _keeping(self.choices, value) if self.choices and isinstance(value, str) else value}
        prefix = self.path.removesuffix(self.name)
        return {prefix + name: each for name, each in self.owners[0].presets[value].items()}


row_makers: dict[str, Callable[[Row], Iterator[Row]]] = {}
"""By a trait, what gives the rows that stand in place of a field that has it."""


def _keeping(olds: Sequence[Any], kind: str) -> object:
    """Another kind, with what the user had set wherever it means the same there and is allowed."""
    if not all(isinstance(old, Choice) for old in olds):
        return kind
    if (new := olds[0].kinds.get(kind)) is None:  # its plug-in is missing
        return olds[0]
    kept = dict[str, Any]()
    for name, field in new.model_fields.items():
        own = [type(old).model_fields.get(name) for old in olds]
        if all(each and each.description == field.description for each in own):
            value = agreed([getattr(old, name) for old in olds])
            if value is not MIXED and all(each and value != each.default for each in own):
                with suppress(InvalidValue):
                    new(**kept, **{name: value})
                    kept[name] = value
    return {"kind": kind, **kept} if kept else kind


def different_values(handle: Handle, name: str) -> list[Any]:
    """Enough of a field's values to tell whether they agree."""
    if not isinstance(handle, Rows):
        return [handle.get(name)]
    table = handle.table
    if len(handle.ids) > _GLANCE:
        first = different_values(handle.plural(handle.sim, handle.ids[:_GLANCE]), name)
        if len(first) > 1 and not nested_spec(handle.schema.field(name)):  # whose rows depend on all its kinds
            return first
    if dtype_of(handle.schema, name) is object:
        return handle.different(name)
    if name in table.fields and 2 * len(handle.ids) > len(table) and len(whole := _extremes(table[name])) == 1:
        return whole  # picking out the rows would take far longer
    return _extremes(handle.column(name))


def _extremes(column: Column) -> list[Any]:
    return list({column.min().item(), column.max().item()})


def agreed(values: list[Any]) -> Any:
    return values[0] if all(value is values[0] or value == values[0] for value in values) else MIXED


def rows_of(handle: Handle, model: Model) -> list[Row]:
    owners = [handle.spec] if hasattr(handle, "spec") else []
    unused = {name for each in (handle, *owners) if hasattr(type(each), "unused") for name in each.unused()}
    if isinstance(handle, Rows) and len(handle.ids) > 1:
        unused.add("name")  # names are unique, so several things cannot be given one
    rows = list(_rows(model, handle.schema, lambda name: different_values(handle, name), owners, unused, "", False))
    sample = handle
    if isinstance(handle, Rows):
        sample = handle.plural(handle.sim, handle.ids[:: len(handle.ids) // _MOST_ASKED + 1])
    for row in rows:
        if row.options and row.choices and row.path == row.name:
            row.options = [option for option in row.options if _suits(sample, row, option[1])]
    if isinstance(handle, Rows):
        unit = weight_unit(handle)
        for row in rows if "synapse_model" in handle.table.fields else ():
            if row.path in ("weight", "distribution"):
                row.caution = next(
                    (text for _, text in weight_cautions(model, handle.table_name, handle.ids[:_GLANCE])), row.caution
                )
        for row in rows if unit else ():
            if row.field.annotation is float and row.path.partition(".")[0] in ("weight", "distribution"):
                row.field = _in_unit(row.field, unit)
    return rows


def weight_unit(links: Rows) -> str:
    """The unit that their synapse model or port gives all their weights, if it is one that takes a prefix."""
    if "synapse_model" not in links.table.fields or not len(links.ids):
        return ""
    model, port = (agreed(different_values(links, name)) for name in ("synapse_model", "port"))
    if MIXED in (model, port):
        return ""
    units = [each.unit for each in (model.variables() if model else ()) if each.column == "weight"]
    units += (
        [each.unit for each in shared_variables(rules_of(links[0].target)).values() if each.name == port]
        if port
        else []
    )
    return next((unit for unit in units if unit in PREFIXED_UNITS), "")


@functools.lru_cache(256)
def _in_unit(field: FieldInfo, unit: str) -> FieldInfo:
    measured = param(0.0, field.description or "", title=field.title, unit=unit)
    measured.annotation = float
    return measured


def _suits(things: Handle, row: Row, kind: str | None) -> bool:
    """Whether choosing that kind can be taken."""
    if kind is None or any(getattr(choice, "kind", None) == kind for choice in row.choices):
        return True
    try:
        things.require_suited(row.name, nested_spec(row.field).kinds[kind].model_construct())  # type: ignore[union-attr]
    except InvalidValue:
        return False
    return True


def _rows(
    model: Model,
    schema: type[Spec],
    values_of: Callable[[str], list[Any]],
    owners: Sequence[Spec],
    unused: set[str],
    prefix: str,
    advanced: bool,
) -> Iterator[Row]:
    cautions = {name: text for owner in owners[:20] for name, text in _cautions(owner, model).items()}
    offers = [owner.offers_in(model) for owner in owners[:20]]
    if presets := getattr(schema, "presets", None):
        fitting = (name for name, set_ in presets.items() if all(agreed(values_of(k)) == v for k, v in set_.items()))
        names = [(capitalised(name), name, "") for name in presets]
        yield Row(f"{prefix}preset", PRESET, next(fitting, MIXED), advanced, owners, names)
    for name, field in sorted(schema.model_fields.items(), key=lambda item: item[0] not in _FIRST):
        if name in unused or trait(field, "internal"):
            continue
        values, folded = values_of(name), advanced or bool(trait(field, "advanced"))
        nested, alike = nested_spec(field), len(set(map(type, values))) == 1
        value = agreed(values) if not nested else values[0] if alike else MIXED
        offered = {own: title for offer in offers for own, title in offer.get(name, {}).items()}
        options = [(title, own, "") for own, title in offered.items()] or _options(model, field, values)
        if not ((nested or trait(field, "names")) and options and len(options) == 1):
            caution, choices = cautions.get(name, ""), values if nested else ()
            row = Row(prefix + name, field, value, folded, owners, options, caution, choices)
            yield from next((make(row) for word, make in row_makers.items() if trait(field, word)), [row])
        if nested and alike and value is not None:
            hidden = set.intersection(*(spec.unused() for spec in values))
            yield from _rows(model, type(value), _fields_of(values), values, hidden, f"{prefix}{name}.", folded)


def _cautions(spec: Spec, model: Model) -> dict[str, str]:
    return spec.cautions(model.run.dt) | spec.misfits(model)


def _options(model: Model, field: FieldInfo, values: list[Any]) -> list[Option] | None:
    nothing = trait(field, "none") or "None"
    if referred := trait(field, "refers"):
        table, by_id = model.tables[referred], field.annotation is int
        named = table["name"].astype(bool)
        pairs = sorted(zip(table["id"][named][:_MOST_NAMES].tolist(), table["name"][named], strict=False))
        none = [] if field.is_required() else [(nothing, NOBODY if by_id else field.default, "")]
        return [*none, *((name, id_ if by_id else name, "") for id_, name in pairs)]
    if named_in := trait(field, "names"):  # "" stands for the first
        first, *others = model.names_of(named_in, model.tables[named_in].ids[:_MOST_NAMES])
        return [(first, first if first in values else "", ""), *((name, name, "") for name in others)]
    family = nested_spec(field)
    if not (family and issubclass(family, Choice)):
        return None
    # A thing cannot be exchanged for one that goes by another noun.
    nouns = {getattr(value, "noun", None) for value in values if value is not None}
    members = [kind for kind in family.kinds.values() if issubclass(kind, family)]
    kinds = [kind for kind in members if nouns <= {getattr(kind, "noun", None)}]
    kinds += {type(value) for value in values if isinstance(value, Missing)}
    none = [(nothing, None, "")] if is_optional(field) else []
    return [*none, *((kind.title(), kind.kind, kind.__doc__ or "") for kind in kinds)]


def _fields_of(specs: list[Spec]) -> Callable[[str], list[Any]]:
    return lambda name: [getattr(spec, name) for spec in specs]
