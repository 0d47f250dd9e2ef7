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
MAX_MADE_AHEAD = 50_000_000


def require_within_limits(model: Model) -> None:
    _require_room_for_delays(model)
    _require_few_time_constants(model)
    _require_room_for_signals(model)


def longest_delay(model: Model) -> float:
    """In seconds."""
    return max(table["delay"].max(initial=0) for table in (model.links, model.projections))


class Limits:
    """Checks a model after edits, and goes through its tables only where they may have come near a limit.

    For that it keeps the extremes of all that the model has ever held, which undo and rewind cannot exceed.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._longest_delay, self._last_stage = 0.0, 0
        self._time_constants: set[Any] = set()
        """It stops growing once they are more than a model may have at once."""
        self._note([(name, table[name]) for table in model.tables.values() if len(table) for name in table.fields])

    def require_after(self, edits: Iterable[Edit]) -> None:
        changes = [change for edit in edits for change in _changes(edit)]
        brings_time_constants = self._note(changes)
        if self._longest_delay and any(name in ("run", "stage", "delay") for name, _ in changes):
            model, count = self._model, len(self._model.neurons)
            heard = len(model.links) + len(model.projections) * count
            if round(self._longest_delay / model.run.dt) > _most_steps(count, heard, self._last_stage + 1):
                _require_room_for_delays(model)
        if brings_time_constants and len(self._time_constants) > MAX_TIME_CONSTANTS:
            _require_few_time_constants(self._model)
        if any(name == "role" and _made_ahead(values) for name, values in changes):
            _require_room_for_signals(self._model)

    def _note(self, changes: list[tuple[str, Any]]) -> bool:
        """Returns whether they hold any time constant."""
        for name, values in changes:
            if name == "delay" and np.count_nonzero(values):
                self._longest_delay = values.max(initial=self._longest_delay)
            elif name == "stage" and np.count_nonzero(values):
                self._last_stage = values.max(initial=self._last_stage)
        found = _time_constants(changes)
        if len(self._time_constants) <= MAX_TIME_CONSTANTS:
            self._time_constants.update(itertools.islice(found, MAX_TIME_CONSTANTS + 1))
        return bool(found)


def _changes(edit: Edit) -> Iterable[tuple[str, Any]]:
    if isinstance(edit, Assign):
        return [(edit.attribute, edit.value)]
    return edit.rows.items() if isinstance(edit, Insert) else edit.columns.items() if isinstance(edit, Update) else ()


def _time_constants(columns: Iterable[tuple[str, Any]]) -> set[Any]:
    found: set[Any] = set()
    for name, values in columns:
        if name == "synapse" and np.count_nonzero(values):
            found.update((name, tau) for tau in unique(values[values > 0]).tolist())
        elif name == "learning" and np.count_nonzero(values):
            found |= _of_learning(values)
    return found


def _most_steps(neurons: int, heard: int, stages: int) -> int:
    """The longest delay there is room for. Each stage keeps its own record of the sources that it hears late."""
    return min(MAX_DELAY_STEPS, MAX_IN_TRANSIT // max(1, neurons, min(heard, stages * neurons)))


def _require_room_for_delays(model: Model) -> None:
    links, projections, neurons = model.links, model.projections, model.neurons
    if not (steps := round((longest := longest_delay(model)) / model.run.dt)):
        return
    sources = projections["source_group"][projections["delay"] > 0].tolist()
    heard = int((links["delay"] > 0).sum()) + sum(1 if id_ == NOBODY else len(model.members(id_)) for id_ in sources)
    stages = int(np.count_nonzero(np.bincount(np.concatenate((neurons["stage"], model.groups["stage"])))))
    if steps > (most := _most_steps(len(neurons), heard, stages)):
        reason = f"{longest:g} s is too long for this network and time step; the limit is {most * model.run.dt:g} s"
        raise InvalidValue("delay", reason)


def _require_few_time_constants(model: Model) -> None:
    """Each costs every neuron a variable or more."""
    tables = model.links, model.projections
    present = _time_constants((name, table[name]) for table in tables for name in ("synapse", "learning"))
    if (count := len(present)) > MAX_TIME_CONSTANTS:
        reason = f"that makes {count:,} different time constants of synapses and learning rules"
        raise InvalidValue("", f"{reason}; the limit is {MAX_TIME_CONSTANTS}, so round them to fewer values")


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
