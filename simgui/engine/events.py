"""Lowers links that carry spikes. They cost nothing until their source fires."""

import functools
from collections.abc import Callable

import numpy as np

from simgui.engine.bundles import Bundle
from simgui.engine.context import SPIKES, Context
from simgui.engine.delays import Arriving, SpikeHistory
from simgui.engine.records import Records, parameters
from simgui.model.columns import Column, Floats, Ids, distinct
from simgui.model.matrix import SparseIndex
from simgui.model.network import NOBODY
from simgui.rules import SynapseModel
from simgui.rules.kernel_tools import STEP, by_value, prefetch, row_of, set_row
from simgui.rules.operators import Arithmetic, Call, Kernel, operator
from simgui.rules.variables import Variable

LAST_SPIKE = Variable("last_spike", unit="s", column="state_last_spike")


@operator(adds="into")
def deliver(
    rows: Column,
    counts: Ids,
    clock: Ids,
    age: int,
    first: int,
    starts: Ids,
    stops: Ids,
    targets: Column,
    weights: Floats,
    gain: float,
    into: Floats,
) -> None:
    slot = (clock[STEP] - age) % len(counts)
    fired = rows[slot, : counts[slot]]
    each = 1 if len(weights) > 1 else 0  # one weight may stand for all
    low, span = 0, len(fired)
    while span > 1 and first:  # they are in order, so bisect to this bundle's first
        half = span >> 1
        low, span = low + (half if fired[low + half] < first else 0), span - half
    fired = fired[low:]
    for f in range(len(fired)):  # the rows are far apart in memory, so ask for all of them before waiting for any
        source = np.int64(fired[f]) - first
        if source >= len(starts):
            break
        if source >= 0:
            for i in range(starts[source], stops[source] + 15, 16):
                prefetch(targets, i)
                prefetch(weights, i * each)
                prefetch(weights, (i + 8) * each)
    for f in range(len(fired)):
        source = np.int64(fired[f]) - first
        if source >= len(starts):
            break
        if source >= 0:
            ends, own = targets[starts[source] : stops[source]], weights[starts[source] * each :]
            for i in range(len(ends)):
                into[ends[i]] += gain * own[i * each]


@functools.cache
def _synapse_kernel(on_spike: Arithmetic) -> Kernel:
    @operator(writes="variables last_spike", adds="into")
    def transmit(
        spikes: Arriving,
        index: tuple[int, Ids, Ids, Column],
        weights: Floats,
        variables: tuple[Floats, ...],
        last_spike: Floats,
        rules: Records,
        into: Floats,
    ) -> None:
        (rows, counts, clock, age), (first, starts, stops, targets), p = spikes, index, by_value(rules[0])
        slot, now = (clock[STEP] - age) % len(counts), (clock[STEP] + 1) * p.dt
        for f in range(counts[slot]):
            source = np.int64(rows[slot, f]) - first
            if 0 <= source < len(starts):
                for i in range(starts[source], stops[source]):
                    state, amount = on_spike(row_of(variables, i), weights[i], now - last_spike[i], p)
                    set_row(variables, i, state)
                    last_spike[i] = now
                    into[targets[i]] += amount

    return transmit


def destination(context: Context, bundle: Bundle) -> Floats:
    """The array of its targets to which a bundle's spikes add: their port, or the current of its time constant."""
    context.observed[SPIKES][bundle.sources] = context.observed[SPIKES][bundle.targets] = True
    if bundle.port:
        return bundle.port_values(context)
    context.synapses.setdefault(bundle.synapse, np.zeros(len(context.drive), bool))[bundle.target_rows] = True
    return context.state("synapse", bundle.synapse)[bundle.targets]


def lower_delivery(context: Context, bundle: Bundle, history: SpikeHistory) -> None:
    """Each spike adds the link's weight."""
    wires, weights = bundle.wires, bundle.weights
    if bundle.group != NOBODY and not bundle.rules and (weights == weights[:1]).all():
        weights = weights[:1]  # an edit of a projection's weights lowers it again
    into = destination(context, bundle)
    arriving, bundle = history.arriving(bundle)
    spikes = *arriving, bundle.sources.start
    context.stages[bundle.stage].deliver += by_lane(
        context, bundle, lambda starts, stops: [(deliver, (*spikes, starts, stops, wires.targets, weights, 1.0, into))]
    )


def by_lane(context: Context, bundle: Bundle, call: Callable[[Ids, Ids], list[Call]]) -> list[Call]:
    """Calls for each lane of the targets, given where each source's links into that lane start and stop."""
    wires, parts = bundle.wires, context.lanes.parts(bundle.targets)
    if len(parts) == 1 or not wires.derived(_in_order):
        return context.lanes.placed(call(wires.starts[:-1], wires.starts[1:]), bundle.targets)
    return [
        placed
        for part, lane in parts
        for placed in context.lanes.in_lane(
            call(*(wires.derived(_first_from, end) for end in (part.start, part.stop))), lane
        )
    ]


def _in_order(wires: SparseIndex) -> bool:
    """Whether each source's targets rise."""
    return bool(np.isin(np.flatnonzero(wires.targets[1:] < wires.targets[:-1]) + 1, wires.starts).all())


def _first_from(wires: SparseIndex, target: int) -> Ids:
    """For each source, the place of its first link to this target or a later one."""
    earlier = np.flatnonzero(wires.targets < target)
    return wires.starts[:-1] + np.diff(np.searchsorted(earlier, wires.starts))


def lower_synapse_model(context: Context, bundle: Bundle, model: SynapseModel, history: SpikeHistory) -> None:
    """Each spike updates the link's variables, and adds what the model makes of them."""
    rules = context.model.neurons["rule"]
    model.require_ends(distinct(rules[bundle.source_rows])[0], distinct(rules[bundle.target_rows])[0], bundle.port)
    state = tuple(bundle.variable(context, each) for each in model.variables()), bundle.variable(context, LAST_SPIKE)
    settings = parameters(type(model), [model], dt=context.dt)
    kernel, own = _synapse_kernel(model.on_spike), (bundle.weights, *state, settings, destination(context, bundle))
    spikes, bundle = history.arriving(bundle)
    context.stages[bundle.stage].deliver += by_lane(
        context, bundle, lambda *reach: [(kernel, (spikes, (bundle.sources.start, *reach, bundle.wires.targets), *own))]
    )
