"""Rings that hold the last few steps' spikes and outputs. Between runs their content lives in the model's transit."""

from typing import Any

import numpy as np

from simgui.engine.bundles import Bundle
from simgui.engine.context import Context
from simgui.model.columns import Column, Floats, Ids, unique
from simgui.model.delay_buffer import DelayBuffer
from simgui.model.matrix import SparseIndex
from simgui.rules.kernel_tools import STEP
from simgui.rules.operators import operator

Arriving = tuple[Column, Ids, Ids, int]
"""A ring of spikes with its counts, the clock, and the age in steps at which they arrive."""


@operator(scratch="counts")
def forget_oldest(counts: Ids, clock: Ids) -> None:
    counts[clock[STEP] % len(counts)] = 0


@operator(scratch="ring")
def remember(output: Floats, rows: Ids, first: int, clock: Ids, ring: Floats) -> None:
    now = ring[clock[STEP] % len(ring)][first:]
    for i in range(len(rows)):
        now[i] = output[rows[i]]


@operator(scratch="output")
def recall(ring: Floats, rows: Ids, first: int, age: int, clock: Ids, output: Floats) -> None:
    then = ring[(clock[STEP] - age) % len(ring)][first:]
    for i in range(len(rows)):
        output[rows[i]] = then[i]


@operator(scratch="output")
def recall_each(ring: Floats, columns: Ids, ages: Ids, clock: Ids, output: Floats) -> None:
    now = clock[STEP] % len(ring)
    for i in range(len(output)):
        output[i] = ring[now - ages[i] + (len(ring) if ages[i] > now else 0), columns[i]]


@operator(scratch="arrived count")
def list_arrivals(
    spikes: tuple[Column, Ids, Ids], first: int, index: tuple[Ids, Ids, Column, Column], arrived: Column, count: Ids
) -> None:
    """List the links at whose far end a spike arrives in this step. `index` is what `_by_delay` gives."""
    (rows, counts, clock), (ages, starts, link_ages, places), found = spikes, index, 0
    for age in ages:
        slot = (clock[STEP] - age) % len(counts)
        for f in range(counts[slot]):
            source = np.int64(rows[slot, f]) - first
            if 0 <= source < len(starts) - 1:
                low, span = starts[source], starts[source + 1] - starts[source]
                while span > 1:
                    half = span >> 1
                    low, span = low + (half if link_ages[low + half - 1] < age else 0), span - half
                while low < starts[source + 1] and link_ages[low] == age:
                    arrived[0, found] = places[low]
                    found, low = found + 1, low + 1
    count[0] = found


def _ages(wires: SparseIndex, dt: float) -> Ids:
    return np.rint(np.asarray(wires.delays) / dt).astype(np.int64)


def _by_delay(wires: SparseIndex, dt: float) -> tuple[Ids, Ids, Column, Column]:
    """The delays in steps that occur; and with each source's links ordered by delay: starts, delays and places."""
    ages = _ages(wires, dt)
    places = np.argsort(wires.sources * (ages.max(initial=0) + 1) + ages, kind="stable")
    return np.flatnonzero(np.bincount(ages)), wires.starts, ages[places].astype(np.int32), places.astype(np.uint32)


def _depth(context: Context, bundles: list[Bundle]) -> int:
    return context.steps_in(max((bundle.delay for bundle in bundles), default=0.0)) + 1


class SpikeHistory:
    """`rows[slot, :counts[slot]]` fired in the step that has that slot, in the order of their rows."""

    def __init__(self, context: Context, bundles: list[Bundle]) -> None:
        self._neurons, width = context.model.neurons, int(context.spiking.sum())
        depth = _depth(context, [bundle for bundle in bundles if bundle.spikes])
        self.rows, self.counts = np.zeros((depth, width), np.uint32), np.zeros(depth, np.int64)
        self._context, self._spiking = context, context.spiking
        self._arrivals: dict[Bundle, tuple[Column, Ids]] = {}
        self.arguments = (self.rows, self.counts, context.clock)
        if width:
            context.sense.append((forget_oldest, (self.counts, context.clock)))

    def arriving(self, bundle: Bundle) -> tuple[Arriving, Bundle]:
        """The spikes that reach a bundle's synapses, as (rows, counts, clock, age), and the bundle that they index.

        Links with a delay each come as `Bundle.link_by_link`, so that kernels need know only one delay.
        """
        context = self._context
        if bundle.wires.delays is None:
            return (*self.arguments, context.steps_in(bundle.delay)), bundle
        if bundle not in self._arrivals:
            listed = self._arrivals[bundle] = np.zeros((1, len(bundle.weights)), np.uint32), np.zeros(1, np.int64)
            index = bundle.wires.derived(_by_delay, context.dt)
            context.stages[bundle.stage].deliver.append(
                (list_arrivals, (self.arguments, bundle.sources.start, index, *listed))
            )
        return (*self._arrivals[bundle], context.clock, 0), bundle.link_by_link()

    def load(self, transit: DelayBuffer, step: int) -> None:
        known = self._neurons.has(transit.spike_neurons) & (transit.spike_ages < len(self.counts))
        ages, rows = transit.spike_ages[known], self._neurons.rows(transit.spike_neurons[known])
        keys = (step - ages) % len(self.counts) * len(self._spiking) + rows
        slots, fired = np.divmod(unique(keys[self._spiking[rows]]), max(len(self._spiking), 1))
        self.rows[slots, np.arange(len(slots)) - np.searchsorted(slots, slots)] = fired
        self.counts[:] = np.bincount(slots, minlength=len(self.counts))

    def content(self, step: int) -> dict[str, Any]:
        ages = np.arange(1, len(self.counts))
        counts = self.counts[(step - ages) % len(self.counts)]
        ages = np.repeat(ages, counts)
        places = np.arange(len(ages)) - np.repeat(counts.cumsum() - counts, counts)
        return {
            "spike_ages": ages,
            "spike_neurons": self._neurons["id"][self.rows[(step - ages) % len(self.counts), places]],
        }


class OutputHistory:
    """The outputs that delayed graded links read, recorded as each stage sees them."""

    def __init__(self, context: Context, bundles: list[Bundle]) -> None:
        self._context = context
        delayed = [bundle for bundle in bundles if not bundle.spikes and context.steps_in(bundle.delay)]
        self._rows = {
            stage: unique(np.concatenate([bundle.source_rows for bundle in delayed if bundle.stage == stage]))
            for stage in sorted({bundle.stage for bundle in delayed})
        }
        sizes = [len(rows) for rows in self._rows.values()]
        self._first = dict(zip(self._rows, np.cumsum([0, *sizes]).tolist(), strict=False))
        self._stages = np.repeat(np.array(list(self._rows), np.int64), sizes)
        self._ids = context.model.neurons["id"][np.concatenate([np.zeros(0, np.int64), *self._rows.values()])]
        self.ring = np.zeros((_depth(context, delayed), sum(sizes)))
        self._scratch = np.zeros(len(context.output) if delayed else 0)
        for stage, rows in self._rows.items():
            call = (remember, (context.output, rows, self._first[stage], context.clock, self.ring))
            context.stages[stage].propagate.append(call)

    def seen_by(self, bundle: Bundle) -> tuple[Floats, Bundle]:
        """Its sources' outputs for the call that is added next, and the bundle that they belong to.

        Links with a delay each come as `Bundle.link_by_link`.
        """
        context, stage, wires = self._context, bundle.stage, bundle.wires
        if not (age := context.steps_in(bundle.delay)):
            return context.output[bundle.sources], bundle
        rows, first, calls = self._rows[stage], self._first[stage], context.stages[stage].propagate
        if wires.delays is None:
            calls.append((recall, (self.ring, rows, first, age, context.clock, self._scratch)))
            return self._scratch[bundle.sources], bundle
        columns = first + rows.searchsorted(wires.sources.astype(np.int64) + bundle.sources.start)
        each = np.zeros(len(columns))
        calls.append((recall_each, (self.ring, columns, _ages(wires, context.dt), context.clock, each)))
        return each, bundle.link_by_link()

    def load(self, transit: DelayBuffer, step: int) -> None:
        self.ring[:] = 0
        keys = (transit.stages << 40) + transit.neurons, (self._stages << 40) + self._ids
        _, theirs, ours = np.intersect1d(*keys, return_indices=True)
        ages = np.arange(1, min(len(self.ring), len(transit.outputs) + 1))
        self.ring[np.ix_((step - ages) % len(self.ring), ours)] = transit.outputs[np.ix_(ages - 1, theirs)]

    def content(self, step: int) -> dict[str, Any]:
        outputs = self.ring[(step - np.arange(1, len(self.ring))) % len(self.ring)]
        return {"stages": self._stages, "neurons": self._ids, "outputs": outputs}
