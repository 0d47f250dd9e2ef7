"""Taps copy values out at every step, for recorders, the trail and the gauge. They never change a run."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simgui.engine.program import STEP, Call
from simgui.model import Model
from simgui.model.columns import Floats, Ids


@dataclass(frozen=True, eq=False)
class Tap:
    table: str
    ids: Ids
    columns: tuple[str, ...]
    receive: Callable[[Ids, Floats], None]
    """Gets the step numbers and a row of values for each: column after column, with NaN for what was deleted."""


def gather(values: Floats, rows: Ids, slots: Ids, clock: Ids, buffer: Floats) -> None:
    sample = buffer[clock[STEP] % len(buffer)]
    for i in range(len(rows)):
        sample[slots[i]] = values[rows[i]]


class BoundTap:
    """A tap with a ring of `capacity` samples, which must be drained before it wraps."""

    def __init__(self, tap: Tap, model: Model, clock: Ids, capacity: int) -> None:
        self._tap = tap
        self._buffer = np.full((capacity, len(tap.ids) * len(tap.columns)), np.nan)
        table = model.tables[tap.table]
        slots = np.flatnonzero(table.has(tap.ids))
        rows = table.rows(tap.ids[slots])
        self.calls: list[Call] = [
            (gather, (table[column], rows, slots + index * len(tap.ids), clock, self._buffer))
            for index, column in enumerate(tap.columns)
        ]

    def drain(self, start: int, stop: int) -> None:
        steps = np.arange(start, stop)
        self._tap.receive(steps + 1, self._buffer[steps % len(self._buffer)])
