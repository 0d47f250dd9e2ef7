"""Taps copy values out during a run, for recordings and views. They never change it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from simgui.engine.context import SPIKES, Context
from simgui.engine.delays import SpikeHistory
from simgui.engine.program import FULL
from simgui.engine.spiking import Spiking
from simgui.model.columns import Column, Floats, Ids
from simgui.rules.kernel_tools import HALT, STEP
from simgui.rules.operators import Call, operator
from simgui.rules.variables import WEIGHT, Variable

_SAMPLES, _SAMPLES_OF_ALL = 250_000, 1_000_000
_FEWEST, _MOST = 500, 50_000
_SPIKES = 100_000


@dataclass(frozen=True, eq=False)
class Tap:
    """Samples columns of some rows. For a projection it samples one variable of the links at `places` instead."""

    table: str
    ids: Ids
    columns: tuple[str, ...]
    receive: Callable[[Ids, Floats], None]
    """Gets the step numbers and a row of values for each: column after column, with NaN for what was deleted."""
    every: int = 1
    """It samples the steps that this divides."""
    places: Ids | None = None
    resume: Callable[[int], None] | None = None
    """Hears the step from which each stretch of a run started, before it is received. The clock can be set back."""
    variable: Variable | None = None
    """Of a projection's links, if not their weight."""

    def announce(self, context: Context) -> None:
        """Say what it will read, before anything is lowered."""
        context.sampled += len(self.columns) * len(self.ids if self.places is None else self.places)
        context.weights_observed |= self.table in ("links", "projections")
        # It asks for the activations of spiking neurons by itself, and only in the steps that it samples.
        for column in set(self.columns) - {"activation"} if self.table == "neurons" else ():
            context.observed[column][_present_rows(context, self.ids)] = True

    def bind(self, context: Context, spiking: Spiking, history: SpikeHistory) -> BoundTap:
        return _Samples(self, context, spiking)


@dataclass(frozen=True, eq=False)
class SpikeTap:
    ids: Ids
    receive: Callable[[Ids, Ids], None]
    """Gets the step of each spike, and the position of its neuron among `ids`."""
    resume: Callable[[int], None] | None = None

    def announce(self, context: Context) -> None:
        context.observed[SPIKES][_present_rows(context, self.ids)] = True

    def bind(self, context: Context, spiking: Spiking, history: SpikeHistory) -> BoundTap:
        return _Spikes(self, context, history)


AnyTap = Tap | SpikeTap


def _present_rows(context: Context, ids: Ids) -> Ids:
    neurons = context.model.neurons
    return neurons.rows(ids[neurons.has(ids)])


class BoundTap:
    calls: list[Call]
    capacity = 2**62
    """How many steps may run before it must be drained."""

    def drain(self, start: int, stop: int) -> None:
        raise NotImplementedError

    def discard(self) -> None:
        """Forget the steps that are being taken back."""


@operator(scratch="buffer")
def gather(values: Floats, rows: Ids, slots: Ids, every: int, clock: Ids, buffer: Floats) -> None:
    number, late = divmod(clock[STEP] + 1, every)
    if not late:
        sample = buffer[number % len(buffer)]
        for i in range(len(rows)):
            sample[slots[i]] = values[rows[i]]


@operator(scratch="clock used buffer")
def gather_spikes(rows: Column, counts: Ids, clock: Ids, slot_of: Ids, used: Ids, buffer: Ids) -> None:
    slot = clock[STEP] % len(counts)
    fired = rows[slot, : counts[slot]]
    for f in range(len(fired)):
        if slot_of[fired[f]] >= 0:
            buffer[0, used[0]], buffer[1, used[0]] = clock[STEP] + 1, slot_of[fired[f]]
            used[0] += 1
    if used[0] >= _SPIKES:
        clock[HALT] |= FULL


class _Samples(BoundTap):
    def __init__(self, tap: Tap, context: Context, spiking: Spiking) -> None:
        self._tap, self.calls = tap, []
        table = context.model.tables[tap.table]
        sources: list[Any]
        if tap.places is None:
            size, slots = len(tap.ids), np.flatnonzero(table.has(tap.ids))
            rows, sources = table.rows(tap.ids[slots]), [context.column(column, tap.table) for column in tap.columns]
        else:
            sources = [
                matrix.variable(tap.variable or WEIGHT) for matrix in table.read("links", tap.ids[table.has(tap.ids)])
            ]
            sources = sources or [np.zeros(0)]
            size, slots = len(tap.places), np.flatnonzero((tap.places >= 0) & (tap.places < len(sources[0])))
            rows = tap.places[slots]
        width = size * len(sources)
        # Many taps share one allowance, down to the number of samples that is worth a visit from Python.
        samples = min(_SAMPLES // (width + 1), max(_SAMPLES_OF_ALL // (context.sampled + 1), _FEWEST), _MOST)
        self._buffer = np.full((max(1, samples), width), np.nan)
        self.capacity = len(self._buffer) * tap.every
        if tap.table == "neurons" and "activation" in tap.columns:
            self.calls += spiking.reading(rows[~context.observed["activation"][rows]], tap.every)
        for index, values in enumerate(sources):
            self.calls.append((gather, (values, rows, slots + index * size, tap.every, context.clock, self._buffer)))

    def drain(self, start: int, stop: int) -> None:
        every = self._tap.every
        if self._tap.resume:
            self._tap.resume(start)
        if len(numbers := np.arange(start // every + 1, stop // every + 1)):
            self._tap.receive(numbers * every, self._buffer[numbers % len(self._buffer)])


class _Spikes(BoundTap):
    def __init__(self, tap: SpikeTap, context: Context, history: SpikeHistory) -> None:
        self._tap, neurons = tap, context.model.neurons
        slots, slot_of = np.flatnonzero(neurons.has(tap.ids)), np.full(len(neurons), -1)
        slot_of[neurons.rows(tap.ids[slots])] = slots
        self._used, self._buffer = np.zeros(1, np.int64), np.zeros((2, _SPIKES + len(slots)), np.int64)
        self.calls = [(gather_spikes, (*history.arguments, slot_of, self._used, self._buffer))]

    def drain(self, start: int, stop: int) -> None:
        steps, neurons = self._buffer[:, : self._used[0]].copy()
        self.discard()
        if self._tap.resume:
            self._tap.resume(start)
        if len(steps):
            self._tap.receive(steps, neurons)

    def discard(self) -> None:
        self._used[0] = 0
