"""Limits that depend on several things at once. They are checked after edits and on reading, never first in a run."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.model.columns import Column, distinct, unique
from simgui.model.edits import Assign, Edit, Insert, Update
from simgui.model.model import Model
from simgui.model.network import NOBODY

MAX_DELAY_STEPS = 100_000
MAX_IN_TRANSIT = 50_000_000
"""Neurons times the steps of the longest delay."""
MAX_TIME_CONSTANTS = 64
MAX_MAPPED = 20_000_000
"""Sources times targets of a projection that carries a vector."""
MAX_MADE_AHEAD = 50_000_000


def require_within_limits(model: Model, edits: Iterable[Edit] | None = None) -> None:
    """Given the edits that have just been applied, it checks only what they can have changed."""
    changes = None if edits is None else [change for edit in edits for change in _changes(edit)]
    if changes is None or any(map(_bears_on_delays, changes)):
        _require_room_for_delays(model)
    if changes is None or _may_bring_too_many(model, _time_constants(changes)):
        _require_few_time_constants(model)
    if changes is None or any(name == "role" and _made_ahead(values) for name, values in changes):
        _require_room_for_signals(model)


def _changes(edit: Edit) -> Iterable[tuple[str, Any]]:
    if isinstance(edit, Assign):
        return [(edit.attribute, edit.value)]
    return edit.rows.items() if isinstance(edit, Insert) else edit.columns.items() if isinstance(edit, Update) else ()


def _bears_on_delays(change: tuple[str, Any]) -> bool:
    name, values = change
    return name in ("run", "stage") or (name == "delay" and values.any())


def _time_constants(columns: Iterable[tuple[str, Any]]) -> set[Any]:
    found: set[Any] = set()
    for name, values in columns:
        if name == "synapse":
            found.update((name, tau) for tau in unique(values[values > 0]).tolist())
        elif name == "learning":
            found |= _of_learning(values)
    return found


def _may_bring_too_many(model: Model, new: set[Any]) -> bool:
    """Not while even all that it has ever had are few enough, which spares going through the links at each edit."""
    if met := model.time_constants_met:
        met.update(itertools.islice(new, MAX_TIME_CONSTANTS + 1) if len(met) <= MAX_TIME_CONSTANTS else ())
    return bool(new) and not 0 < len(met) <= MAX_TIME_CONSTANTS


def _require_room_for_delays(model: Model) -> None:
    links, projections, neurons = model.links, model.projections, model.neurons
    longest = max(links["delay"].max(initial=0), projections["delay"].max(initial=0))
    if not (steps := round(longest / model.run.dt)):
        return
    # Each stage keeps its own record of the sources that it hears late.
    sources = projections["source_group"][projections["delay"] > 0].tolist()
    heard = int((links["delay"] > 0).sum()) + sum(1 if id_ == NOBODY else len(model.members(id_)) for id_ in sources)
    stages = int(np.count_nonzero(np.bincount(np.concatenate((neurons["stage"], model.groups["stage"])))))
    most = min(MAX_DELAY_STEPS, MAX_IN_TRANSIT // max(len(neurons), min(heard, stages * len(neurons))))
    if steps > most:
        reason = f"{longest:g} s is too long for this network and time step; the limit is {most * model.run.dt:g} s"
        raise InvalidValue("delay", reason)


def _require_few_time_constants(model: Model) -> None:
    """Each costs every neuron a variable or more."""
    tables = model.links, model.projections
    present = _time_constants((name, table[name]) for table in tables for name in ("synapse", "learning"))
    if (count := len(present)) > MAX_TIME_CONSTANTS:
        reason = f"that makes {count:,} different time constants of synapses and learning rules"
        raise InvalidValue("", f"{reason}; the limit is {MAX_TIME_CONSTANTS}, so round them to fewer values")
    model.time_constants_met = model.time_constants_met or present


def _require_room_for_signals(model: Model) -> None:
    if (count := _made_ahead(model.groups["role"])) > MAX_MADE_AHEAD:
        reason = f"the noise stimuli and tasks need {count:,} numbers between them; the limit is {MAX_MADE_AHEAD:,}"
        raise InvalidValue("", f"{reason}, so shorten their periods or trials")


def _made_ahead(roles: Column) -> int:
    return sum(role.made_ahead() for role in roles)


def _of_learning(column: Column) -> set[Any]:
    rules = [rule for rule in distinct(column)[0] if rule]
    traces = {(tau, rule.nearest) for rule in rules if rule.on_spikes for tau in (rule.tau_plus, rule.tau_minus)}
    return traces | {rule.window for rule in rules if rule.averages}
