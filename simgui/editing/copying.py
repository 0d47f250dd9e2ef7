"""Copies neurons, groups and texts, with whatever lies between them, from one model into another."""

import copy as copies
from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from simgui.editing.levels import as_point
from simgui.editing.neurons import Neurons
from simgui.editing.texts import Texts
from simgui.errors import InvalidValue
from simgui.formats import native
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids, mapped, no_ids, objects, unique
from simgui.model.edits import Insert
from simgui.model.network import NOBODY
from simgui.model.parts import declared
from simgui.model.sections import Section
from simgui.model.table import START
from simgui.rules.variables import DECLARED
from simgui.spec import trait

if TYPE_CHECKING:
    from simgui.editing.handles import Things
    from simgui.simulation.simulation import Simulation


def copy(sim: Simulation, things: Things) -> str:
    fragment = Model()
    for edit in _copy_of(sim.model, _ids_of(sim, things), fragment, np.zeros(2)):
        edit.apply(fragment)
    for section in declared(Section, fragment):
        section.copied(sim.model, fragment)
    return native.network_text(fragment, with_world=False)


def paste(sim: Simulation, text: str, at: ArrayLike | None) -> Neurons:
    if not isinstance(text, str):
        raise InvalidValue("text", f"should be what copy gave, not {text!r}")
    fragment = native.parse(text).model
    placed = (
        (fragment.neurons, fragment.neurons["name"].astype(bool)),
        (fragment.groups, mapped(fragment.groups["role"], lambda role: not role.hand_placed, bool)),
        (fragment.texts, slice(None)),
    )
    places = np.array([np.concatenate([table[axis][rows] for table, rows in placed]) for axis in "xy"])
    shift = (0, 0) if at is None or not places.size else as_point(at) - places.min(axis=1)
    with sim.edit("Paste"):
        for section in declared(Section, sim.model):
            sim.history.apply("", *section.pasted(fragment, sim.model))
        return _add(sim, "Paste", fragment, {"neurons": fragment.neurons.ids, "texts": fragment.texts.ids}, shift)


def duplicate(sim: Simulation, things: Things, shift: ArrayLike) -> Neurons:
    return _add(sim, "Duplicate", sim.model, _ids_of(sim, things), shift)


def _ids_of(sim: Simulation, things: Things) -> dict[str, Ids]:
    things = things if isinstance(things, list | tuple) else [things]
    return {
        "neurons": Neurons.of(sim, [thing for thing in things if not isinstance(thing, Texts)]).ids,
        "texts": Texts.of(sim, [thing for thing in things if isinstance(thing, Texts)]).ids,
    }


def _add(sim: Simulation, title: str, source: Model, ids: dict[str, Ids], shift: ArrayLike) -> Neurons:
    edits = _copy_of(source, ids, sim.model, as_point(shift))
    sim.history.apply(title, *edits)
    return Neurons(sim, next(edit.rows["id"] for edit in edits if edit.table == "neurons"))


def _copy_of(source: Model, asked: dict[str, Ids], target: Model, shift: Floats) -> list[Insert]:
    """A group comes along if all its neurons do, and another row if all that it depends on does."""
    neurons = unique(asked["neurons"])
    owners = source.neurons.read("group", neurons)
    groups, counts = np.unique(owners[owners != NOBODY], return_counts=True)
    groups = groups[counts == [len(source.members(id_)) for id_ in groups.tolist()]]
    whole = np.isin(owners, groups) | source.neurons.read("name", neurons).astype(bool)
    chosen = {"groups": groups, "neurons": neurons[whole], "texts": np.unique(asked["texts"])}
    chosen, renumbered = defaultdict(no_ids, chosen), defaultdict[str, Ids](no_ids)
    taken, edits = set(target.names), []
    given = set(chosen)
    for name, table in source.tables.items():
        if table.in_world or name not in target.tables or not (name in given or table.references):
            continue
        if name not in given:
            inside = [
                np.isin(table[column], np.append(chosen[referred], NOBODY))
                for column, referred in table.references.items()
                if not trait(table.schema.field(column), "weak")
            ]
            chosen[name] = np.sort(table["id"][np.all(inside, axis=0)])
        ids, into = chosen[name], target.tables[name]
        fields = {column: field for column, field in table.schema.model_fields.items() if column in into.fields}
        rows = {column: table.read(column, ids) for column in fields}
        for column, field in fields.items():
            if referred := table.references.get(column):
                rows[column] = replaced(rows[column], chosen[referred], renumbered[referred])
            elif trait(field, "bulk"):  # learning changes these in place
                rows[column] = mapped(rows[column], copies.deepcopy)
        if "name" in rows:
            rows["name"] = _free(rows["name"], taken)
        if "x" in rows:
            moves = rows["name"].astype(bool) if "name" in rows else True  # a cell has no place of its own
            rows |= into.check({"x": rows["x"] + moves * shift[0], "y": rows["y"] + moves * shift[1]}, len(ids))
        renumbered[name] = rows["id"] = into.fresh_ids(len(ids))
        variables = [column for column in table.state_columns if column.startswith(DECLARED)]
        rows |= {column: table.read(column, ids) for column in variables}
        edits.append(
            Insert(
                name,
                into.default_rows(len(ids), rows)
                | rows
                | {START + column: rows[column] for column in (*table.live, *variables)},
            )
        )
    return edits


def replaced(ids: Ids, old: Ids, new: Ids) -> Ids:
    """Each old id by its new one, and any other by NOBODY."""
    successors = np.full(max(ids.max(initial=0), old.max(initial=0)) + 2, NOBODY)  # the last is for NOBODY itself
    successors[old] = new
    return successors[ids]


def _free(names: Column, taken: set[str]) -> Column:
    """The names, with each one that is taken replaced by its stem and the next free number."""
    clashes, counters = {name for name in names if name in taken}, dict[str, int]()
    taken.update(filter(None, names))

    def fresh(name: str) -> str:
        stem = name.rstrip("0123456789")[:190]
        number = counters.get(stem, 1)
        while f"{stem}{(number := number + 1)}" in taken:
            pass
        counters[stem] = number
        taken.add(f"{stem}{number}")
        return f"{stem}{number}"

    return objects([fresh(name) if name in clashes else name for name in names])
