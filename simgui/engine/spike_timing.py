"""Lowers spike-timing-dependent plasticity. A source's spike counts when it arrives, after the link's delay."""

import functools
import math
from typing import Any

import numpy as np

from simgui.engine.bundles import Bundle
from simgui.engine.context import SPIKES, Context
from simgui.engine.delays import SpikeHistory
from simgui.engine.records import Records, parameters
from simgui.model.columns import Column, Floats, Ids
from simgui.model.matrix import SparseIndex
from simgui.model.state import trace_name
from simgui.rules.arrays import Parameters
from simgui.rules.base import bounded
from simgui.rules.kernel_tools import NEGLIGIBLE, STEP, by_value, flushed, prefetch
from simgui.rules.operators import Call, Kernel, operator
from simgui.rules.variables import Variable

_OF_A_LINK = Variable("trace", column="state_arrival_trace"), Variable("arrival", unit="s", column="state_last_arrival")


@operator(writes="traces")
def fade(traces: Floats, kept: float) -> None:
    for i in range(len(traces)):
        traces[i] = flushed(traces[i] * kept)


@operator(writes="traces")
def bump(rows: Column, counts: Ids, clock: Ids, age: int, traces: Floats, carried: float) -> None:
    slot = (clock[STEP] - age) % len(counts)
    fired = rows[slot, : counts[slot]]
    for f in range(len(fired)):
        traces[fired[f]] = carried * traces[fired[f]] + 1.0


@operator(writes="traces times")
def bump_links(spikes: Any, traces: Floats, times: Floats, dt: float, tau: float, carried: float) -> None:
    """A link with a delay of its own keeps its own trace, as it stood at its last arrival."""
    arrived, count, clock, _ = spikes
    now = (clock[STEP] + 1) * dt
    for i in arrived[0, : count[0]]:
        traces[i] = carried * traces[i] * math.exp((times[i] - now) / tau) + 1.0
        times[i] = now


@operator(scratch="present")
def read_link_traces(spikes: Any, first: int, index: Any, kept: Any, dt: float, tau: float, present: Floats) -> None:
    """Work out the present traces of the links into each neuron that fired."""
    (rows, counts, clock, _), (starts, _, places), (traces, times) = spikes, index, kept
    slot, now = clock[STEP] % len(counts), (clock[STEP] + 1) * dt
    for f in range(counts[slot]):
        own = np.int64(rows[slot, f]) - first
        if 0 <= own < len(starts) - 1:
            for i in places[starts[own] : starts[own + 1]]:
                present[i] = traces[i] * math.exp((times[i] - now) / tau)


@functools.cache
def _learner(change: Any, inhibitory: bool) -> Kernel:
    """`inhibitory` says whether any link was given a negative weight. Only then are the `given` weights fetched."""

    def changed(weight: float, given: Floats, place: int, trace: float, p: Parameters) -> float:
        if not (inhibitory and given[place] < 0.0):
            return bounded(weight, change(weight, trace, p), p.lower, p.upper)
        if p.lower < 0.0:
            return bounded(weight, change(weight, trace, p), p.lower, min(p.upper, -NEGLIGIBLE))
        return -bounded(-weight, change(-weight, trace, p), max(p.lower, NEGLIGIBLE), p.upper)

    @operator(writes="weights")
    def learn(
        spikes: Any, first: int, index: Any, weights: Floats, given: Floats, traces: Floats, rules: Records
    ) -> None:
        """For the links of each neuron that fired. `places` says where their weights are, unless they are in order."""
        (rows, counts, clock, age), (starts, others, places), p = spikes, index, by_value(rules[0])
        slot = (clock[STEP] - age) % len(counts)
        fired = rows[slot, : counts[slot]]
        for f in range(len(fired) if len(places) else 0):  # the others' rows have just been delivered
            own = np.int64(fired[f]) - first
            if 0 <= own < len(starts) - 1:
                for i in range(starts[own], starts[own + 1] + 15, 16):
                    prefetch(others, i)
                    prefetch(places, i)
        for f in range(len(fired)):
            own = np.int64(fired[f]) - first
            if 0 <= own < len(starts) - 1:
                ends = others[starts[own] : starts[own + 1]]
                if len(places):
                    where = places[starts[own] :]
                    for i in range(len(ends)):
                        prefetch(weights, np.int64(where[i]))
                    for i in range(len(ends)):
                        weights[where[i]] = changed(weights[where[i]], given, where[i], traces[ends[i]], p)
                else:
                    row, given_row = weights[starts[own] :], given[starts[own] :]
                    for i in range(len(ends)):
                        row[i] = changed(row[i], given_row, i, traces[ends[i]], p)

    return learn


def by_target(wires: SparseIndex) -> tuple[Ids, Column, Column]:
    """The links by target: starts, sources, and the place of each among the weights."""
    keys = wires.targets.astype(np.uint16) if wires.shape[1] <= 2**16 else wires.targets  # those sort in linear time
    places = np.argsort(keys, kind="stable").astype(np.uint32)
    starts = np.concatenate(([0], np.bincount(wires.targets, minlength=wires.shape[1]).cumsum()))
    return starts, wires.sources[places], places


def lower(context: Context, bundles: list[Bundle], history: SpikeHistory) -> None:
    """Depression comes before the traces rise and potentiation after, so spikes in one step count as source first."""
    bundles = [bundle for bundle in bundles if bundle.spikes and bundle.rules and bundle.rules[0].on_spikes]
    traces: dict[tuple[float, bool, int], Floats] = {}

    def trace(tau: float, nearest: bool, age: int) -> Floats:
        return traces.setdefault((tau, nearest, age), context.state(trace_name(tau, nearest, age * context.dt)))

    if not bundles or not context.model.preferences.learning:
        return
    context.observed[SPIKES][:] = True  # every neuron keeps traces, which must not depend on what is being recorded
    depression: list[Call] = []
    potentiation: list[Call] = []
    for bundle in bundles:
        (arriving, axons), rule = history.arriving(bundle), bundle.rules[0]
        wires = axons.wires
        settings, weights = parameters(type(rule), [rule], dt=context.dt), (bundle.weights, bundle.given)
        # A single link's weight is edited in place, so its sign cannot be known beforehand.
        inhibitory = bundle.projection is None or bool((bundle.given < 0).any())
        trace(rule.tau_plus, rule.nearest, 0)  # the one that users see
        of_targets = trace(rule.tau_minus, rule.nearest, 0)[bundle.targets]
        outgoing = arriving, axons.sources.start, (wires.starts, wires.targets, wires.targets[:0])
        incoming = (*history.arguments, 0), bundle.targets.start, wires.derived(by_target)
        if axons is bundle:
            of_sources = trace(rule.tau_plus, rule.nearest, context.steps_in(bundle.delay))[bundle.sources]
        else:
            kept, of_sources = (
                tuple(bundle.variable(context, each) for each in _OF_A_LINK),
                np.zeros(len(bundle.weights)),
            )
            potentiation += [
                (bump_links, (arriving, *kept, context.dt, rule.tau_plus, float(not rule.nearest))),
                (read_link_traces, (*incoming, kept, context.dt, rule.tau_plus, of_sources)),
            ]
        depression.append((_learner(rule.at_source_spike, inhibitory), (*outgoing, *weights, of_targets, settings)))
        potentiation.append((_learner(rule.at_target_spike, inhibitory), (*incoming, *weights, of_sources, settings)))
    context.close += [
        *((fade, (values, math.exp(-context.dt / tau))) for (tau, _, _), values in traces.items()),
        *depression,
        *(
            (bump, (*history.arguments, age, values, float(not nearest)))
            for (_, nearest, age), values in traces.items()
        ),
        *potentiation,
    ]
