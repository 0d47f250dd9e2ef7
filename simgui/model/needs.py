"""The kinds in a model that do not come with simgui, and stand-ins for those whose plug-in is missing."""

import functools
import types
from collections.abc import Iterable, Iterator
from typing import Any

from simgui.errors import InvalidValue, SimguiError
from simgui.model.columns import Column, distinct
from simgui.model.model import Model
from simgui.model.parts import FIELDS, Fields, Part, declared
from simgui.model.sections import Section
from simgui.rules import RateRule, SpikingRule
from simgui.spec import Choice, Missing, Spec, nested_fields, param

PART = Part.__name__


class Need(Spec):
    """One kind or part from a plug-in, with as much as it takes to show a network without it."""

    family: str = param(..., "The name of the class that its stand-in derives from.", max_length=200)
    kind: str = param(..., "The word for it in files.", max_length=200)
    package: str = param(..., "What declares it.", max_length=200)
    flags: tuple[str, ...] = param((), "The family's flags that it has the other way.", max_length=50)
    fields: tuple[str, ...] = param((), "Those that it adds to tables, as in neurons.colour.", max_length=200)

    @classmethod
    def of(cls, member: Any) -> Need:
        family = next(base for base in _bases() if issubclass(member, base))
        package = member.package if issubclass(member, Missing) else member.__module__.partition(".")[0]
        flags = [name for name in _flags(family) if getattr(member, name) != getattr(family, name)]
        return cls(family=family.__name__, kind=member.kind, package=package, flags=tuple(flags))


def needs_of(model: Model) -> list[Need]:
    kinds = {type(spec) for spec in _choices(model)}
    foreign = (kind for kind in kinds if issubclass(kind, Missing) or kind.__module__.partition(".")[0] != "simgui")
    return sorted([*map(Need.of, foreign), *_needed_parts(model)], key=repr)


def _needed_parts(model: Model) -> Iterator[Need]:
    for part in declared(Part, model):
        if (package := part.module.partition(".")[0]) != "simgui" and part.is_used(model):
            columns = (
                tuple(f"{part.table}.{name}" for name in part.schema.model_fields) if isinstance(part, Fields) else ()
            )
            yield Need(family=PART, kind=part.name, package=package, fields=columns)
    for each in model.unread:
        yield Need(
            family=PART, kind=each.name, package=each.package, fields=() if each.within != FIELDS else each.content
        )


def stand_ins_for(needs: Iterable[Need]) -> dict[tuple[type, str], type]:
    """By family and kind. A file only names a plug-in; nothing is imported for it."""
    families = {family.__name__: family for family in _bases()}
    wanted = [(families[need.family], need) for need in needs if need.family in families]
    return {
        (family.family(), need.kind): _stand_in(family, need)
        for family, need in wanted
        if need.kind not in family.kinds
    }


def missing_in(model: Model, *, to_run: bool = False) -> list[str]:
    """A sentence for each kind whose plug-in is missing. `to_run` leaves out those that a run can do without."""
    found: Iterator[Any] = _in_tables(model) if to_run else _choices(model)
    kinds = {_absence(f"The kind '{spec.kind}'", spec.package) for spec in found if issubclass(type(spec), Missing)}
    return sorted(kinds | {_absence(f"'{each.name}'", each.package) for each in model.unread if not to_run})


def require_plugins(model: Model) -> None:
    if Missing.__subclasses__() and (missing := missing_in(model, to_run=True)):
        raise SimguiError(f"{' '.join(missing)} Until then the network cannot run.")


def _bases() -> list[type[Choice]]:
    """Neurons are drawn from the settings that all spiking, or all graded, rules have."""
    return [SpikingRule, RateRule, *Choice.__subclasses__()]


def _absence(what: str, package: str) -> str:
    if package == "__main__":
        return f"{what} was declared in a script; declare it again before you open the file."
    return f"{what} needs the plug-in '{package}'; install that, and open the file again."


def _flags(family: type[Choice]) -> list[str]:
    return sorted(name for name in family.__class_vars__ if isinstance(getattr(family, name, None), bool))


@functools.lru_cache(256)
def _stand_in(family: type[Choice], need: Need) -> type:
    if unknown := set(need.flags) - {*_flags(family)}:
        raise InvalidValue("needs", f"'{min(unknown)}' is not known; update simgui")
    names = {"kind": need.kind, "package": need.package, "__module__": __name__, "__doc__": "Its plug-in is missing."}
    flags = {name: not getattr(family, name) for name in need.flags}
    title = {"title": f"{need.kind} (missing)"}
    return types.new_class("StandIn", (Missing, family), title, lambda body: body.update(names | flags))


def _in_tables(model: Model) -> Iterator[Spec]:
    for name, table in model.tables.items():
        for column in nested_fields(table.schema) if len(table) else ():
            look = functools.partial(_in_column, table[column])
            yield from model.cached(f"choices in {name}.{column}", table.stamp(column), look)


def _in_column(column: Column) -> list[Spec]:
    return [choice for spec in distinct(column)[0] for choice in _within(spec)]


def _choices(model: Model) -> Iterator[Spec]:
    yield from _in_tables(model)
    for spec in (model.preferences, *(each for section in declared(Section, model) for each in section.specs(model))):
        yield from _within(spec)


def _within(spec: object) -> Iterator[Spec]:
    if isinstance(spec, Choice):
        yield spec
    for name in nested_fields(type(spec)) if isinstance(spec, Spec) else ():
        yield from _within(getattr(spec, name))
