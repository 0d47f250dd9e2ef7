"""Recordings of values and spikes over time."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from simgui.editing.groups import Dimensions, Group, Groups
from simgui.editing.handles import Rows, names_of
from simgui.editing.lineage import RESTART, RETIMED
from simgui.editing.neurons import Neurons, all_spiking
from simgui.editing.projections import Projection, Projections
from simgui.editing.smoothing import lowpass
from simgui.engine import AnyTap, SpikeTap, Tap
from simgui.errors import InvalidValue, suggest
from simgui.model.columns import Column, Floats, Ids, mapped
from simgui.rules.variables import WEIGHT, find_variable
from simgui.spec import Spec, param, trait
from simgui.wording import counted

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


class _Sampling(Spec):
    synapse: float = param(0.0, "Smooths the values with this time constant.", unit="s", ge=0)
    every: int = param(1, "Keeps the steps that this divides.", ge=1, le=10**12)


class Recording:
    """Grows as the simulation runs. Reset empties it. After a rewind it shows what had happened by then.

    After a change of the time step, `times` stay as they were, and `steps` give the nearest of the new steps.
    """

    tap: AnyTap

    def __init__(self, target: Rows, empty: Column) -> None:
        self._sim, self._target = target.sim, target
        self.most_rows: int | None = None
        """If set, it keeps this many of the newest entries, and at times as many again."""
        self.since = target.sim.steps
        """It holds all that came after this step."""
        self._steps, self._entries, self._count = np.zeros(0, np.int64), empty, 0
        self._until, self._branch, self._stale = self.since, target.sim.timeline.branch, False
        self._known = self.since
        self._dt, self._earlier_times = target.sim.dt, np.zeros(0)
        """The length of the steps that it counts in, and the times of the entries from before that was so."""
        self._given_up: dict[int, Any] = {}
        """What it held on other branches, the latest last."""
        self._previous: int | None = None
        """Which of them this branch left."""

    @property
    def steps(self) -> Ids:
        """The step of each entry."""
        return self._so_far()[0]

    @property
    def previous(self) -> Self | None:
        """What it held when an edit in the past last started a branch."""
        self._follow_branches()
        return None if self._previous is None else self._given_up.get(self._previous)

    @property
    def live(self) -> bool:
        """Whether it follows the simulation, and all that it records is still there."""
        return self._branch >= 0 and bool(self._target.table.has(self._target.ids).all())

    @property
    def times(self) -> Floats:
        """In seconds."""
        steps = self.steps
        return np.concatenate([self._earlier_times[: len(steps)], steps[len(self._earlier_times) :] * self._dt])

    @property
    def nbytes(self) -> int:
        return self._steps.nbytes + self._entries.nbytes + sum(each.nbytes for each in self._given_up.values())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._target!r}: {counted(len(self.steps), 'row')}>"

    def between(self, after: int, last: int) -> tuple[Ids, Column]:
        """The steps later than `after` and up to `last`, and their entries."""
        self._follow_branches()
        start, stop = np.searchsorted(self._steps[: self._count], (after, last), "right")
        return self._steps[start:stop], self._entries[start:stop]

    def gaps(self, steps: Ids, every: int) -> Ids:
        """The places among some of its `steps` before which samples are missing. A longer time step left none."""
        earlier = len(self._earlier_times)
        retimed_at = self._steps[earlier - 1] if earlier else -1
        return np.flatnonzero((np.diff(steps) > every) & (steps[:-1] > retimed_at)) + 1

    def clear(self) -> None:
        """Forget what has been recorded, and carry on."""
        self._follow_branches()
        self._keep(0, 0, 0)
        self.since = self._until = self._sim.steps

    def stop(self) -> None:
        """Record no more, and keep what there is."""
        self._follow_branches()
        if self._stale:
            self._end_at(self._sim.steps)
        self._branch = -1
        self._sim.traces[:] = [trace for trace in self._sim.traces if trace is not self]

    def _so_far(self) -> tuple[Ids, Column]:
        """All of it, once it no longer follows the simulation."""
        return self.between(-1, self._sim.steps if self._branch >= 0 else self._until)

    def _follow_branches(self, now: int | None = None) -> None:
        """`now` is the step at which the last edits were made, if steps have run since."""
        timeline = self._sim.timeline
        if self._branch < 0 or self._branch == timeline.branch:
            return
        nearest = max([self._branch, *self._given_up], key=timeline.last_shared)
        if nearest != self._branch:  # undo or redo has returned to it
            self._given_up[self._branch] = self._frozen()
            own = {"_branch": nearest, "_given_up": self._given_up, "most_rows": self.most_rows}
            vars(self).update(vars(self._given_up.pop(nearest)) | own)
        cuts = timeline.lineage.cuts_since(self._branch)
        for cut in cuts:
            if cut == RESTART:  # kept until the next run, in case Reset is undone
                self._stale, self._given_up = True, {}
            elif cut == RETIMED:
                self._stale |= RESTART in cuts  # then the clock no longer tells where this cut was
                self._retime(self._sim.steps if now is None else now)
            elif cut < self._until and not self._stale:
                self._given_up.setdefault(self._branch, self._frozen())
                self._previous = self._branch
                self._end_at(cut)
        self._branch = timeline.branch
        self._bound_given_up()

    def _retime(self, now: int) -> None:
        dt, steps = self._sim.dt, self._steps[: self._count]
        times = np.concatenate([self._earlier_times, steps[len(self._earlier_times) :] * self._dt])
        self._keep(0, self._count, 0)
        self._steps[:] = np.rint(times / dt).clip(1, None if self._stale else now)
        self.since, self._until = min(round(self.since * self._dt / dt), now), now
        self._dt, self._earlier_times, self._given_up, self._previous = dt, times, {}, None

    def _frozen(self) -> Self:
        frozen = copy.copy(self)
        frozen._branch, frozen._given_up = -1, {}
        return frozen

    def _bound_given_up(self) -> None:
        """Besides `previous`, it keeps those that can be returned to, while all together hold no more than it may."""
        previous, returnable = self.previous, self._sim.timeline.given_up
        room = (2 * self.most_rows if self.most_rows else math.inf) - (0 if previous is None else len(previous._steps))
        for branch, held in reversed(list(self._given_up.items())):
            if held is not previous and (branch not in returnable or (room := room - len(held._steps)) < 0):
                del self._given_up[branch]

    def _resume(self, step: int) -> None:
        """Steps have run from this one. Those that only repeat what it holds are passed over."""
        self._follow_branches(step)
        heading_for = step if self._sim.timeline.seeking is None else self._sim.timeline.seeking
        if self._stale or heading_for < self.since:
            self._end_at(step if self.most_rows else heading_for)
        self._stale, self._known, self._until = False, self._until, max(self._until, self._sim.steps)

    def _end_at(self, step: int) -> None:
        self.since, self._until = min(self.since, step), step
        self._keep(0, int(np.searchsorted(self._steps[: self._count], step, "right")), 0)

    def _arrive(self, steps: Ids, entries: Column) -> None:
        first = 0 if steps[0] > self._known else np.searchsorted(steps, self._known, "right")
        if first < len(steps):
            self._receive(steps[first:], entries[first:])

    def _receive(self, steps: Ids, entries: Column) -> None:
        if self.most_rows and len(steps) > self.most_rows:
            self._keep(0, 0, 0)
            self.since = int(steps[-self.most_rows - 1])
            steps, entries = steps[-self.most_rows :], entries[-self.most_rows :]
        if self._count + len(steps) > len(self._steps):
            kept = min(self._count, self.most_rows or self._count)
            if kept < self._count:
                self.since = int(self._steps[self._count - kept - 1])
            self._keep(self._count - kept, self._count, max(kept, len(steps)))
        start, self._count = self._count, self._count + len(steps)
        self._steps[start : self._count], self._entries[start : self._count] = steps, entries

    def _keep(self, start: int, stop: int, room: int) -> None:
        """Into new arrays, so that those handed out earlier stay as they were."""
        steps, entries, self._count = self._steps[start:stop], self._entries[start:stop], stop - start
        self._earlier_times = self._earlier_times[start:stop]
        self._steps = np.empty(self._count + room, np.int64)
        self._entries = np.empty((self._count + room, *entries.shape[1:]), entries.dtype)
        self._steps[: self._count], self._entries[: self._count] = steps, entries


class Spikes(Recording):
    """One entry for each spike, in order of time."""

    def __init__(self, target: Neurons) -> None:
        if not target.spiking.any():
            raise InvalidValue("", "none of these neurons spikes; record their activation instead")
        super().__init__(target, np.zeros(0, np.int64))
        self.tap = SpikeTap(target.ids, self._arrive, self._resume)

    @property
    def neurons(self) -> Ids:
        """The place of each spike's neuron among those recorded."""
        return self._so_far()[1]

    @property
    def counts(self) -> Ids:
        """How many spikes each neuron has fired."""
        return np.bincount(self.neurons, minlength=len(self._target))

    @property
    def names(self) -> list[str]:
        """Those of the recorded neurons."""
        return self._sim.model.names_of("neurons", self._target.ids)

    def __len__(self) -> int:
        return len(self.steps)


class Trace(Recording):
    """One row for each step. Of many things it can keep some `places`, `most` evenly spread, or the `mean`."""

    def __init__(
        self,
        target: Rows,
        variable: str | None = None,
        *,
        synapse: float = 0.0,
        every: int = 1,
        most: int | None = None,
        mean: bool = False,
        places: Sequence[int] = (),
    ) -> None:
        known, declared = variables_of(target), target.variables()
        if (variable not in (None, *known) and not find_variable(declared, variable or "")) or not known:
            raise InvalidValue(
                "", f"'{variable}' of {target.table.noun}s cannot be recorded; {suggest(variable, known)}"
            )
        self.variables = (
            [variable] if variable else known[:1] if isinstance(target, Neurons | Group) else _usual(target)
        )
        self.declared = find_variable(declared, self.variables[0])
        """The declaration of what it records, with its unit, if that is a state variable."""
        fields = tuple("activation" if name == "rate" else name for name in self.variables)
        columns = (self.declared.column,) if self.declared else fields
        self.of_group = isinstance(target, Group)
        self._whole: Group | None = None
        if isinstance(target, Group) and self.declared and self.declared.size:
            self._whole, target = target, target.neurons[: self.declared.size]
        elif isinstance(target, Group):
            target = target.neurons
        self.total: int = target.size if isinstance(target, Projection) else len(target)
        """How many neurons or links there were to choose from."""
        spread = np.linspace(0, self.total - 1, min(most or self.total, self.total)).round()
        self._places = np.array(places or spread, np.int64)
        weights = self._places if isinstance(target, Projection) else None
        target = target[self._places] if weights is None else target
        self._scale = (
            mapped(target.column("rule"), lambda rule: rule.reference_rate, float)
            if variable == "rate" and not self.declared
            else None
        )
        self.every, self.synapse, self._mean = every, synapse, mean
        self._at_first = 0.0
        """Where smoothing starts from. NaN stands for the first value."""
        super().__init__(target, np.zeros((0, len(columns) * (1 if mean else len(self._places)))))
        self._smoothed = 0, np.zeros(self._entries.shape[1])
        self._stems: list[str] = []
        self.tap: Tap = Tap(
            target.table_name,
            target.ids,
            columns,
            self._arrive,
            1 if synapse else every,
            weights,
            self._resume,
            self.declared,
        )

    @property
    def names(self) -> list[str]:
        """A heading for each column of `values`. Once something is deleted, they stay as they last were."""
        if self._target.table.has(self._target.ids).all():
            self._stems = ["mean"] if self._mean else self._present_stems()
        bare = self.variables in (["activation"], ["weight"], ["value"])
        return [stem if bare else f"{stem}.{name}" for name in self.variables for stem in self._stems]

    @property
    def values(self) -> Floats:
        """Steps by size."""
        return self._so_far()[1]

    def now(self) -> Floats:
        """The present values, as a row of `values` would hold them. A group's `value` is as its handle gives it."""
        if isinstance(self._target, Projection):
            values = self._target.links.values_of(self.declared or WEIGHT)[self._places]
        elif self._whole is not None and self.variables == ["value"]:
            values = self._whole.value[self._places]
        else:
            values = np.concatenate(
                [self._target.table.read_state(column, self._target.ids) for column in self.tap.columns]
            )
        return self._reduced(values[None])[0]

    def sample_every(self, steps: int, synapse: float = 0.0) -> None:
        """From now on. It gets a new `tap`. Smoothing with a `synapse`, in seconds, starts at the next value."""
        self.every, self.synapse, self._at_first = steps, synapse, np.nan
        self._smoothed = self._sim.steps, np.full(self._entries.shape[1], np.nan)
        self.tap = replace(self.tap, every=1 if synapse else steps)

    def _present_stems(self) -> list[str]:
        if self._whole is None:
            return _names(self._target, self._places)
        return [self._whole.name] if self.total == 1 else [f"{self._whole.name}[{place}]" for place in self._places]

    def _reduced(self, values: Floats) -> Floats:
        values = values if self._scale is None else values * self._scale
        if not self._mean:
            return values
        parts = values.reshape(len(values), len(self.variables), -1)
        return parts.mean(axis=2) if parts.size else np.full(parts.shape[:2], np.nan)

    def _retime(self, now: int) -> None:
        self._smoothed = now + self._stale, self._smoothed[1]  # what is stale lies ahead
        super()._retime(now)

    def _end_at(self, step: int) -> None:
        super()._end_at(step)
        if self._smoothed[0] > step:
            first = np.full(self._entries.shape[1], self._at_first)
            self._smoothed = step, self._entries[self._count - 1].copy() if self._count else first

    def _receive(self, steps: Ids, values: Floats) -> None:
        values = self._reduced(values)
        if self.synapse:
            values = lowpass(values, self._sim.dt / self.synapse, self._smoothed[1])
            self._smoothed = int(steps[-1]), values[-1].copy()
            kept = slice(-int(steps[0]) % self.every, None, self.every)
            steps, values = steps[kept], values[kept]
        super()._receive(steps, values)


def variables_of(target: Rows) -> list[str]:
    """What can be recorded as a trace. The first is the usual one."""
    declared = target.variables()
    if isinstance(target, Neurons | Group):
        usual = [name for name, variable in declared.items() if variable.size] + ["activation"]
        usual += ["voltage"] * bool(find_variable(declared, "voltage")) + ["rate"] * all_spiking(target)
    else:
        fields = target.table.schema.model_fields
        live = [name for name in target.table.live if not trait(fields[name], "internal")]
        usual = ["weight"] if isinstance(target, Projection) else live
    return list(dict.fromkeys([*usual, *declared]))


def _usual(target: Rows) -> list[str]:
    """What a link or another row records unless told."""
    fields, known = target.table.schema.model_fields, variables_of(target)
    return [name for name in known if name in fields and not trait(fields[name], "rare")] or known[:1]


def recording_of(sim: Simulation, target: Any, variable: str | None, synapse: float, every: int) -> Recording:
    target = sim[target] if isinstance(target, str) else target
    target, places = (target.group, target.places) if isinstance(target, Dimensions) else (target, ())
    if places and variable not in (None, variables_of(target)[0]):
        raise InvalidValue("", f"a dimension has only a value; for '{variable}' record {target.name}.neurons")
    first = target[0] if isinstance(target, list | tuple) and target else target
    first = sim[first] if isinstance(first, str) else first
    rows = (first.plural if isinstance(first, Rows) and not isinstance(first, Groups) else Neurons).of(sim, target)
    if isinstance(rows, Projections) and len(rows) == 1:
        rows = rows[0]
    if variable == "spikes" and isinstance(rows, Neurons):
        return Spikes(rows)
    if isinstance(first, Group) and first.neurons == rows:
        rows = first
    trace = Trace(rows, variable, places=places, **dict(_Sampling(synapse=synapse or 0.0, every=every)))
    _ = trace.names  # learned now, so that they outlast a deletion
    return trace


def _names(target: Rows, places: Ids) -> list[str]:
    if isinstance(target, Projection):
        stem = names_of(target)[0]
        wires = target.links.wires
        sources, held = np.searchsorted(wires.starts, places, "right") - 1, len(wires.targets)
        pairs = zip(sources.tolist(), places.tolist(), strict=True)
        return [f"{stem}[{i},{wires.targets[place]}]" if place < held else stem for i, place in pairs]
    return names_of(target)
