"""Recordings of values over time."""

from typing import Any

import numpy as np

from simgui.engine import Tap
from simgui.errors import InvalidValue, suggest
from simgui.model.columns import Floats, Ids
from simgui.simulation.handles import Rows


class Trace:
    """One row for each step since recording began. Reset empties it."""

    def __init__(self, target: Rows, variable: str | None) -> None:
        table = target.table
        if variable not in (None, *table.live) or not table.live:
            raise InvalidValue("", f"'{variable}' of {table.noun}s cannot be recorded; {suggest(variable, table.live)}")
        self._sim, self._target = target.sim, target
        self._parts: list[tuple[Ids, Floats]] = []
        self.tap = Tap(target.table_name, target.ids, (variable,) if variable else tuple(table.live), self._receive)
        stems = _names(target)
        several = len(table.live) > 1
        self.names = [f"{stem}.{column}" if several else stem for column in self.tap.columns for stem in stems]
        """A heading for each column of `values`."""

    @property
    def steps(self) -> Ids:
        return self._joined()[0]

    @property
    def times(self) -> Floats:
        """In seconds."""
        return self.steps * self._sim.dt

    @property
    def values(self) -> Floats:
        """Steps by size."""
        return self._joined()[1]

    def now(self) -> Floats:
        """The present values, as a row of `values` would hold them."""
        return np.concatenate([self._target.column(column) for column in self.tap.columns])

    def clear(self) -> None:
        self._parts = []

    def stop(self) -> None:
        """Record no more, and keep what there is."""
        self._sim.traces[:] = [trace for trace in self._sim.traces if trace is not self]

    def _receive(self, steps: Ids, values: Floats) -> None:
        if self._parts and self._parts[-1][0][-1] >= steps[0]:  # undo or redo has set the clock back
            self.clear()
        self._parts.append((steps, values))

    def _joined(self) -> Any:
        if not self._parts:
            return np.zeros(0, np.int64), np.zeros((0, len(self.names)))
        if len(self._parts) > 1:
            steps, values = zip(*self._parts, strict=True)
            self._parts = [(np.concatenate(steps), np.concatenate(values))]
        return self._parts[0]


def _names(target: Rows) -> list[str]:
    if "name" in target.table.fields:
        return target.column("name").tolist()
    ends = (target.sim.model.neurons.read("name", target.column(end)) for end in ("source", "target"))
    return [f"{source}->{sink}" for source, sink in zip(*ends, strict=True)]
