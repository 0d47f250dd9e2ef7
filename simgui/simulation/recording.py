"""Recordings of values and spikes over time."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from simgui.engine import AnyTap, SpikeTap, Tap
from simgui.errors import InvalidValue, suggest
from simgui.model.columns import Floats, Ids, mapped
from simgui.model.table import STATE
from simgui.simulation.groups import Group, Groups
from simgui.simulation.handles import Rows
from simgui.simulation.network import Neurons
from simgui.simulation.projections import Projection, Projections
from simgui.spec import Spec, param

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


class _Sampling(Spec):
    synapse: float = param(0.0, "Smooths the values with this time constant.", unit="s", ge=0)
    every: int = param(1, "Keeps the steps that this divides.", ge=1, le=10**12)


class Recording:
    """Grows as the simulation runs. Reset empties it."""

    tap: AnyTap

    def __init__(self, target: Rows, empty: Any) -> None:
        self._sim, self._target = target.sim, target
        self._empty = (np.zeros(0, np.int64), empty)
        self._parts: list[tuple[Ids, Any]] = []

    @property
    def steps(self) -> Ids:
        return self._joined()[0]

    @property
    def times(self) -> Floats:
        """In seconds."""
        return self.steps * self._sim.dt

    def clear(self) -> None:
        """Forget what has been recorded, and carry on."""
        self._parts = []

    def stop(self) -> None:
        """Record no more, and keep what there is."""
        self._sim.traces[:] = [trace for trace in self._sim.traces if trace is not self]

    def _receive(self, steps: Ids, values: Any) -> None:
        if self._parts and self._parts[-1][0][-1] >= steps[0]:  # undo or redo has set the clock back
            self.clear()
        self._parts.append((steps, values))

    def _joined(self) -> Any:
        if len(self._parts) > 1:
            steps, values = zip(*self._parts, strict=True)
            self._parts = [(np.concatenate(steps), np.concatenate(values))]
        return self._parts[0] if self._parts else self._empty


class Spikes(Recording):
    """One entry for each spike, in order of time."""

    def __init__(self, target: Neurons) -> None:
        if not target.spiking.any():
            raise InvalidValue("", "none of these neurons spikes; record their activation instead")
        super().__init__(target, np.zeros(0, np.int64))
        self.tap = SpikeTap(target.ids, self._receive)

    @property
    def neurons(self) -> Ids:
        """The place of each spike's neuron among those recorded."""
        return self._joined()[1]

    @property
    def counts(self) -> Ids:
        return np.bincount(self.neurons, minlength=len(self._target))

    @property
    def names(self) -> list[str]:
        return self._sim.model.names_of("neurons", self._target.ids)

    def __len__(self) -> int:
        return len(self.steps)


class Trace(Recording):
    """One row for each step."""

    def __init__(self, target: Rows, variable: str | None, sampling: _Sampling) -> None:
        known = variables_of(target)
        if variable not in (None, *known) or not known:
            raise InvalidValue(
                "", f"'{variable}' of {target.table.noun}s cannot be recorded; {suggest(variable, known)}"
            )
        self._variables = [variable] if variable else known[:1] if isinstance(target, Neurons | Group) else known
        columns = tuple("activation" if name == "rate" else name for name in self._variables)
        if isinstance(target, Group) and (size := target.role.variables().get(self._variables[0])):
            self._stems = [target.name] if size == 1 else [f"{target.name}[{place}]" for place in range(size)]
            target, columns = target.neurons[:size], (STATE + self._variables[0],)
            target.table.state(self._variables[0])
        else:
            target = target.neurons if isinstance(target, Group) else target
            self._stems = _names(target)
        self._scale = (
            mapped(target.column("rule"), lambda rule: rule.reference_rate, float) if variable == "rate" else 1.0
        )
        self._synapse, self._smoothed = sampling.synapse, (0, np.zeros(len(self._stems) * len(self._variables)))
        super().__init__(target, np.zeros((0, len(self._smoothed[1]))))
        places = np.arange(len(self._stems)) if isinstance(target, Projection) else None
        self.tap: Tap = Tap(target.table_name, target.ids, columns, self._receive, sampling.every, places)

    @property
    def names(self) -> list[str]:
        """A heading for each column of `values`."""
        bare = self._variables in (["activation"], ["weight"], ["value"])
        return [stem if bare else f"{stem}.{name}" for name in self._variables for stem in self._stems]

    @property
    def values(self) -> Floats:
        """Steps by size."""
        return self._joined()[1]

    def now(self) -> Floats:
        """The present values, as a row of `values` would hold them before smoothing."""
        if isinstance(self._target, Projection):
            return self._target.weight
        return np.concatenate([self._target.column(column) for column in self.tap.columns]) * self._scale

    def _receive(self, steps: Ids, values: Floats) -> None:
        values *= self._scale
        if self._synapse:
            last, state = self._smoothed
            values = lowpass(values, self._sim.dt * self.tap.every / self._synapse, state * (last < steps[0]))
            self._smoothed = int(steps[-1]), values[-1].copy()
        super()._receive(steps, values)


def lowpass(values: Floats, fading: float, state: Floats) -> Floats:
    """Each row moves the result towards it, from `state`, the result before the first. `fading` is dt over tau."""
    from scipy.signal import lfilter

    kept = math.exp(-fading)
    return lfilter([1 - kept], [1, -kept], values, axis=0, zi=kept * state[None])[0]


def variables_of(target: Rows) -> list[str]:
    """What can be recorded as a trace. The first is the usual one."""
    if isinstance(target, Group):
        return [*target.role.variables(), *variables_of(target.neurons)]
    if isinstance(target, Neurons):
        return ["activation", "voltage", "rate"] if len(target) and target.spiking.all() else ["activation"]
    return ["weight"] if isinstance(target, Projection) else target.table.live


def recording_of(sim: "Simulation", target: Any, variable: str | None, synapse: float, every: int) -> Recording:
    first = target[0] if isinstance(target, list | tuple) and target else target
    first = sim[first] if isinstance(first, str) else first
    rows = (first.plural if isinstance(first, Rows) and not isinstance(first, Groups) else Neurons).of(sim, target)
    if isinstance(rows, Projections) and len(rows) == 1:
        rows = rows[0]
    if variable == "spikes" and isinstance(rows, Neurons):
        return Spikes(rows)
    if isinstance(first, Group) and first.neurons == rows:
        rows = first
    return Trace(rows, variable, _Sampling(synapse=synapse or 0.0, every=every))


def _names(target: Rows) -> list[str]:
    model = target.sim.model
    if isinstance(target, Projection):
        stem = f"{target.source.name}->{target.target.name}"
        return [f"{stem}[{i},{j}]" for i, j in zip(*target.pairs, strict=True)]
    if "name" in target.table.fields:
        return model.names_of(target.table_name, target.ids)
    if "source" not in target.table.fields:
        return [f"{target.table.noun}{place + 1}" for place in np.searchsorted(target.table.ids, target.ids)]
    ends = (model.names_of("neurons", target.column(end)) for end in ("source", "target"))
    return [f"{source}->{sink}" for source, sink in zip(*ends, strict=True)]
