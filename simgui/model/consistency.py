"""Invariants across tables. They are checked on reading and after each edit, since kernels check no bounds."""

from collections.abc import Iterable, Iterator

import numpy as np

from simgui.errors import InvalidValue
from simgui.model.columns import Ids, distinct, no_ids, objects, unique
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
    _require_fitting_ends(model)
    require_within_limits(model)


def require_consistent_after(model: Model, edits: list[Edit]) -> None:
    """Raise InvalidValue if `edits`, already applied, broke an invariant. Only what they touched is checked."""
    touched: dict[str, list[Ids]] = {table: [] for table in _CHECKED_COLUMNS}
    for table, ids in _touched_rows(model, edits):
        touched[table].append(ids[model.tables[table].has(ids)])
    if any(touched.values()):
        neurons, groups, projections = (np.concatenate(ids) if ids else no_ids() for ids in touched.values())
        _require_rows(model, neurons, groups, projections)
        if any(isinstance(edit, Update) and "rule" in edit.columns for edit in edits):
            _require_fitting_ends(model, neurons)


def demote_invalid_groups(model: Model) -> None:
    """Make a plain group of any hand-placed one whose kind refuses its members' rules, and say so in the notes.

    Version 0.1.0 could save such groups.
    """
    for id_ in model.groups.ids.tolist():
        if (role := model.groups.value("role", id_)).hand_placed:
            try:
                role.require_members(model.member_rules(id_))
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
    """The groups of these neurons are checked as well."""
    rows = model.neurons.rows(neurons)
    homes = model.neurons["group"][rows]
    if not model.neurons["name"][rows[homes == NOBODY]].astype(bool).all():
        raise InvalidValue("neurons", "one has neither a name nor a group")
    for id_ in sorted({*groups.tolist(), *homes[homes != NOBODY].tolist()}):
        fault = "" if _fits_role(model, id_) else "does not have the neurons that its kind needs"
        if fault := fault or _fault_of_added(model, "groups", id_):
            raise InvalidValue("groups", f"'{model.groups.value('name', id_)}' {fault}")
    for id_ in sorted(set(projections.tolist())):
        if fault := _projection_fault(model, id_) or _fault_of_added(model, "projections", id_):
            raise InvalidValue("projections", f"number {np.searchsorted(model.projections.ids, id_) + 1} {fault}")


def _require_fitting_ends(model: Model, changed: Ids | None = None) -> None:
    """Each port that links deliver to must be a variable of their targets, and each synapse model must suit its ends.

    Only links with a `changed` neuron at an end are checked. A file's synapse models are not: a run refuses those.
    """
    stamp = max(
        model.links.stamp("port", "synapse_model", "source", "target"),
        model.projections.stamp("port", "synapse_model", "links"),
    )
    for synapse, port, ends in model.cached("synapse ends", stamp, lambda: list(_ends_by_synapse(model))):
        if changed is not None and not any(np.isin(end, changed).any() for end in ends):
            continue
        sources, targets = (model.neurons.different("rule", end) for end in ends)
        if port and (known := [rule for rule in targets if not isinstance(rule, Missing)]):
            try:
                port_of(known, port)
            except InvalidValue as error:
                raise InvalidValue("", f"links deliver to '{port}', but {error.reason}") from None
        if (
            synapse
            and changed is not None
            and not any(isinstance(each, Missing) for each in (synapse, *sources, *targets))
        ):
            try:
                synapse.require_ends(sources, targets, port)
            except InvalidValue as error:
                raise InvalidValue("", f"their links have a synapse that would no longer fit: {error}") from None


def _ends_by_synapse(model: Model) -> Iterator[tuple[SynapseModel | None, str, list[Ids]]]:
    yield from ends_by_synapse(model, model.links.ids)
    table = model.projections
    for id_ in table["id"][table["synapse_model"].astype(bool) | table["port"].astype(bool)].tolist():
        row = table.record(id_)
        yield row["synapse_model"], row["port"], [model.neurons_at(row, end) for end in ("source", "target")]


def ends_by_synapse(model: Model, ids: Ids) -> Iterator[tuple[SynapseModel | None, str, list[Ids]]]:
    """For each synapse model and port among these single links, other than none and the usual: sources and targets."""
    links = model.links
    ids = ids[links.filled("synapse_model", ids) | links.filled("port", ids)]
    (synapses, by), (ports, at) = (distinct(links.read(name, ids)) for name in ("synapse_model", "port"))
    cases = by * len(ports) + at
    for case in unique(cases).tolist():
        ends = [unique(links.read(end, ids[cases == case])) for end in ("source", "target")]
        yield synapses[case // len(ports)], ports[case % len(ports)], ends


def _fits_role(model: Model, group: int) -> bool:
    role, members = model.groups.value("role", group), model.members(group)
    named = model.neurons.filled("name", members)
    if (
        (named != role.hand_placed).any()
        or not (role.hand_placed or len(members))
        or role.fixed_size() not in (None, len(members))
    ):
        return False
    rules = model.member_rules(group)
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
