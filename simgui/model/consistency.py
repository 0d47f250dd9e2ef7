"""Invariants across tables. They are checked on reading and after each edit, since kernels check no bounds."""

from collections.abc import Iterable, Iterator

import numpy as np

from simgui.errors import InvalidValue
from simgui.model.columns import Ids, distinct, objects, unique
from simgui.model.edits import Batch, Edit, Insert, Update
from simgui.model.limits import require_within_limits
from simgui.model.model import Model
from simgui.model.network import NOBODY
from simgui.model.parts import Fields, declared
from simgui.model.state import port_of
from simgui.rules import Cluster, SynapseModel
from simgui.spec import Missing

_CHECKED_COLUMNS = {"neurons": {"name", "group", "rule"}, "groups": {"role"}, "projections": {"links"}}
"""Besides those that features have added."""


def require_consistent(model: Model) -> None:
    """Raise InvalidValue if any part of `model` breaks an invariant or a limit."""
    _require_rows(model, model.neurons.ids, model.groups.ids, model.projections.ids)
    _require_ports(model)
    require_within_limits(model)


def require_consistent_after(model: Model, edits: list[Edit]) -> None:
    """Raise InvalidValue if `edits`, already applied, broke an invariant. Only what they touched is checked."""
    touched: dict[str, list[Ids]] = {table: [] for table in _CHECKED_COLUMNS}
    for table, ids in _touched_rows(model, edits):
        touched[table].append(ids[model.tables[table].has(ids)])
    if any(touched.values()):
        neurons, groups, projections = (np.concatenate([np.zeros(0, np.int64), *ids]) for ids in touched.values())
        groups = unique(np.append(groups, model.neurons.read("group", neurons)))
        _require_rows(model, neurons, groups[groups != NOBODY], unique(projections))
        if any(isinstance(edit, Update) and "rule" in edit.columns for edit in edits):
            _require_ports(model, neurons)
            _require_synapse_ends(model, neurons)


def demote_invalid_groups(model: Model) -> None:
    """Make a plain group of any hand-placed one whose kind refuses its members' rules, and say so in the notes.

    Version 0.1.0 could save such groups.
    """
    for id_ in model.groups.ids.tolist():
        if (role := model.groups.value("role", id_)).hand_placed:
            try:
                role.require_members(distinct(model.neurons.read("rule", model.members(id_)))[0])
            except InvalidValue as error:
                Update("groups", np.array([id_]), {"role": objects([Cluster()])}).apply(model)
                name = model.groups.value("name", id_)
                model.notes += (f"'{name}' opened as a plain group, since {error}. It was {role!r}.",)


def _touched_rows(model: Model, edits: Iterable[Edit]) -> Iterator[tuple[str, Ids]]:
    for edit in edits:
        if isinstance(edit, Batch):
            yield from _touched_rows(model, edit.edits)
        elif isinstance(edit, Insert) and edit.table in _CHECKED_COLUMNS:
            yield edit.table, edit.rows["id"]
        elif (
            isinstance(edit, Update)
            and edit.table in _CHECKED_COLUMNS
            and edit.columns.keys() & (_CHECKED_COLUMNS[edit.table] | model.tables[edit.table].added)
        ):
            yield edit.table, edit.ids


def _require_rows(model: Model, neurons: Ids, groups: Ids, projections: Ids) -> None:
    if not model.neurons.read("name", neurons[model.neurons.read("group", neurons) == NOBODY]).astype(bool).all():
        raise InvalidValue("neurons", "one has neither a name nor a group")
    for id_ in groups.tolist():
        fault = "" if _fits_role(model, id_) else "does not have the neurons that its kind needs"
        if fault := fault or _fault_of_added(model, "groups", id_):
            raise InvalidValue("groups", f"'{model.groups.value('name', id_)}' {fault}")
    for id_ in projections.tolist():
        if fault := _projection_fault(model, id_) or _fault_of_added(model, "projections", id_):
            raise InvalidValue("projections", f"number {np.searchsorted(model.projections.ids, id_) + 1} {fault}")


def _require_ports(model: Model, changed: Ids | None = None) -> None:
    """Each port that links deliver to must be one of their targets' variables. Only `changed` neurons are checked."""
    for port, targets in model.cached("ports", _ports_stamp(model), lambda: _targets_by_port(model)):
        rules = distinct(
            model.neurons.read("rule", targets if changed is None else targets[np.isin(targets, changed)])
        )[0]
        if rules := [rule for rule in rules if not isinstance(rule, Missing)]:
            try:
                port_of(rules, port)
            except InvalidValue as error:
                raise InvalidValue("", f"links deliver to '{port}', but {error.reason}") from None


def _ports_stamp(model: Model) -> int:
    return max(model.links.stamp("port", "target"), model.projections.stamp("port", "links"))


def _targets_by_port(model: Model) -> list[tuple[str, Ids]]:
    links, found = model.links, []
    ports, codes = distinct(links["port"])
    found += [(port, unique(links["target"][codes == code])) for code, port in enumerate(ports) if port]
    for id_ in model.projections["id"][model.projections["port"].astype(bool)].tolist():
        row = model.projections.record(id_)
        found.append((row["port"], model.neurons_at(row, "target")))
    return found


def _require_synapse_ends(model: Model, changed: Ids) -> None:
    """Each synapse model with a `changed` neuron at one of its ends must still suit both."""
    stamp = max(
        _ports_stamp(model), model.links.stamp("synapse_model", "source"), model.projections.stamp("synapse_model")
    )
    for synapse, port, ends in model.cached("synapse ends", stamp, lambda: list(_ends_by_synapse(model))):
        if any(np.isin(end, changed).any() for end in ends):
            sources, targets = (distinct(model.neurons.read("rule", end))[0] for end in ends)
            if not any(isinstance(each, Missing) for each in (synapse, *sources, *targets)):
                try:
                    synapse.require_ends(sources, targets, port)
                except InvalidValue as error:
                    raise InvalidValue("", f"their links have a synapse that would no longer fit: {error}") from None


def _ends_by_synapse(model: Model) -> Iterator[tuple[SynapseModel, str, list[Ids]]]:
    links, projections = model.links, model.projections
    synapses, codes = distinct(links["synapse_model"])
    for code, synapse in enumerate(synapses):
        for port in set(links["port"][codes == code]) if synapse else ():
            alike = (codes == code) & (links["port"] == port)
            yield synapse, port, [unique(links[end][alike]) for end in ("source", "target")]
    for row in map(projections.record, projections["id"][projections["synapse_model"].astype(bool)].tolist()):
        yield row["synapse_model"], row["port"], [model.neurons_at(row, end) for end in ("source", "target")]


def _fits_role(model: Model, group: int) -> bool:
    role, members = model.groups.value("role", group), model.members(group)
    named = model.neurons.filled("name", members)
    if (
        (named != role.hand_placed).any()
        or not (role.hand_placed or len(members))
        or role.fixed_size() not in (None, len(members))
    ):
        return False
    rules = distinct(model.neurons.read("rule", members))[0]
    role.require_size(len(members))
    role.require_members(rules)
    return not (rule := role.member_rule()) or rules == [rule]


def _fault_of_added(model: Model, table: str, id_: int) -> str:
    row = model.tables[table].record(id_) | {"id": id_}
    return next(filter(None, (each.fault(model, row) for each in declared(Fields, model) if each.table == table)), "")


def _projection_fault(model: Model, projection: int) -> str:
    """What is wrong with it, or empty text."""
    row = model.projections.record(projection)
    for end in ("source", "target"):
        group, neuron = row[f"{end}_group"], row[f"{end}_neuron"]
        if (group == NOBODY) == (neuron == NOBODY) or (
            group != NOBODY and model.groups.value("role", group).hand_placed
        ):
            return f"needs one group or one neuron as its {end}"
    shape = model.projection_shape(row)
    if row["target_group"] != NOBODY and isinstance(model.groups.value("role", row["target_group"]), Missing):
        return ""  # only its plug-in knows what it takes, and nothing runs without that
    if row["links"].wires.shape != shape:
        return "does not fit the groups at its ends"
    if (delays := row["links"].wires.delays) is not None and delays.max(initial=0) > row["delay"]:
        return "has links whose own delays do not fit its delay, which should be the longest"
    return ""
