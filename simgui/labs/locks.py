"""Locks compare what is locked at two moments: before and after an edit, or in the lab and in a hand-in.

What a run changes is left out, so a locked neuron can still be activated, and a locked link can learn.
"""

import hashlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from simgui.editing import paths
from simgui.editing.handles import Rows
from simgui.errors import InvalidValue, SimguiError
from simgui.labs.lab import LAB, Locks
from simgui.model import Model
from simgui.model.columns import Column, Ids, distinct, mapped
from simgui.model.groups import end_of
from simgui.model.network import NOBODY
from simgui.model.parts import declared
from simgui.model.sections import Section
from simgui.model.table import START, Table
from simgui.rules.variables import Variable
from simgui.spec import plain, trait
from simgui.training_data.parts import TRAINING
from simgui.training_data.settings import Training

if TYPE_CHECKING:
    from simgui.simulation import Simulation

Digests = dict[str, str]
"""By the name of each locked part. One that is not there has an empty digest."""


def digests(sim: Simulation, locks: Locks, training: Training | None = None) -> Digests:
    """`training` stands in for the simulation's own."""
    model = sim.model
    parts = {f"'{path}'": _thing(sim, path) for path in locks.things}
    if locks.world:
        sections = [each for each in declared(Section, model) if each.in_world and each.bears_on_run]
        settings = [
            {name: value for name, value in model[each] if name not in model.settings[each.name]} for each in sections
        ]
        tables = [name for name, table in model.tables.items() if table.in_world]
        parts["the world"] = [settings, *(_rows(model, name, model.tables[name].ids) for name in tables)]
    if locks.time_step:
        parts["the time step"] = model.run.dt
    if locks.table:
        training = training or model[TRAINING]
        table = training.table
        parts["the training table"] = [
            training.targets,
            training.held_out,
            table and (table.labels, _hash(table.values)),
            training.samples and _hash(training.samples.keys),
        ]
    return {
        name: "" if part is None else hashlib.sha256(repr(part).encode()).hexdigest() for name, part in parts.items()
    }


def changed(before: Digests, after: Digests) -> list[str]:
    return [name for name, digest in before.items() if after.get(name, digest) != digest]


class Guard:
    """While it is `on`, an edit of `sim` that would change a locked part is refused."""

    def __init__(self, sim: Simulation) -> None:
        self._sim, self.on = sim, True
        self._remember()
        sim.history.followers.append(self._refuse_changes)
        sim.history.listeners.append(self._remember)

    def close(self) -> None:
        self._sim.history.followers.remove(self._refuse_changes)
        self._sim.history.listeners.remove(self._remember)

    def _remember(self) -> None:
        self._lab, self._names = self._sim.model[LAB], set(self._sim.model.names)
        self._digests = digests(self._sim, self._lab.locks)

    def _refuse_changes(self) -> None:
        if not self.on:
            return
        if names := changed(self._digests, digests(self._sim, self._lab.locks)):
            raise InvalidValue("", f"{names[0]} is locked in this lab")
        if self._sim.model[LAB] != self._lab and (gone := self._names - self._sim.model.names.keys()):
            raise InvalidValue("", f"the steps go by the name '{min(gone)}'; to change it, open Write Lab first")


def _thing(sim: Simulation, path: str) -> object:
    try:
        found = sim.model.find(path)  # as a path, a cell of an ensemble would be a dimension
        things = Rows.of_table[found[0]](sim, found[1]) if found else paths.resolve(sim, path)[0]
    except SimguiError:
        return None
    if not isinstance(things, Rows):
        return None
    model = sim.model
    members = [model.members(id_) for id_ in things.ids.tolist()] if things.table_name == "groups" else []
    return [_rows(model, things.table_name, things.ids), *(_rows(model, "neurons", ids) for ids in members)]


def _rows(model: Model, name: str, ids: Ids) -> list[object]:
    table, found = model.tables[name], list[object]()
    for column, field in table.schema.model_fields.items():
        values = table.read(column, ids)
        if referred := table.references.get(column):
            found.append(model.names_of(referred, values[values != NOBODY]))
        elif not any(trait(field, each) for each in ("live", "cosmetic", "bulk")):
            found.append([plain(value) for value in values] if values.dtype == object else _hash(values))
    if name == "objects":
        found += [_hash(table.read(START + column, ids)) for column in table.live]
    if name in ("objects", "episode"):
        starts = {column: table.read_state(START + column, ids) for column in table.state_columns}
        found.append({column: _hash(values) for column, values in starts.items() if values.any()})
    found += [_hash(table.read_state(START + each.column, ids)) for each in _parameters(table, table.stateful, ids)]
    if name == "links":
        learns = table.read("learning", ids).astype(bool) | _is_taught(model, table.read("target", ids))
        found.append(_hash(np.where(learns, table.read(START + "weight", ids), table.read("weight", ids))))
    if name == "projections":
        for id_ in ids.tolist():
            if model.has_derived_links(row := table.record(id_)):
                continue
            kind, end = end_of(row, "target")
            learns = row["learning"] or _is_taught(model, model.members(end) if kind == "groups" else [end]).any()
            found.append(_hash(row["links"].start if learns else row["links"].weights))
            parameters = _parameters(table, model.links.stateful, np.array([id_]))
            found += [_hash(row["links"].values_of(each)) for each in parameters]
    return found


def _parameters(table: Table, fields: Iterable[str], ids: Ids) -> list[Variable]:
    declarations = (own for field in fields for own in distinct(table.read(field, ids))[0] if own)
    return list({each.column: each for own in declarations for each in own.variables() if each.parameter}.values())


def _is_taught(model: Model, neurons: ArrayLike) -> Column:
    """Whether each lies in a group that changes the weights into it."""
    teachers = model.groups["id"][mapped(model.groups["role"], lambda role: role.teaches, bool)]
    return np.isin(model.neurons.read("group", np.asarray(neurons)), teachers)


def _hash(values: ArrayLike) -> str:
    return hashlib.sha256((np.asarray(values, float) + 0.0).tobytes()).hexdigest()
