"""Lowers links that carry spikes. They cost nothing until their source fires."""

import functools
import math
from typing import Any

import numpy as np

from simgui.engine.bundles import Bundle
from simgui.engine.context import Context
from simgui.engine.delays import SpikeHistory
from simgui.engine.program import Call, Kernel
from simgui.engine.records import Records, parameters
from simgui.model.columns import Column, Floats, Ids
from simgui.model.matrix import Wires
from simgui.model.network import NOBODY
from simgui.rules.base import bounded
from simgui.rules.kernel_tools import STEP, by_value, flushed, prefetch


def deliver(
    rows: Column,
    counts: Ids,
    clock: Ids,
    age: int,
    first: int,
    starts: Ids,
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
        if source >= len(starts) - 1:
            break
        if source >= 0:
            for i in range(starts[source], starts[source + 1] + 15, 16):
                prefetch(targets, i)
                prefetch(weights, i * each)
                prefetch(weights, (i + 8) * each)
    for f in range(len(fired)):
        source = np.int64(fired[f]) - first
        if source >= len(starts) - 1:
            break
        if source >= 0:
            ends, own = targets[starts[source] : starts[source + 1]], weights[starts[source] * each :]
            for i in range(len(ends)):
                into[ends[i]] += gain * own[i * each]


def fade(traces: Floats, kept: float) -> None:
    for i in range(len(traces)):
        traces[i] = flushed(traces[i] * kept)


def bump(rows: Column, counts: Ids, clock: Ids, traces: Floats, carried: float) -> None:
    slot = clock[STEP] % len(counts)
    fired = rows[slot, : counts[slot]]
    for f in range(len(fired)):
        traces[fired[f]] = carried * traces[fired[f]] + 1.0


@functools.cache
def _spike_learner(change: Any) -> Kernel:
    def learn(
        rows: Column,
        counts: Ids,
        clock: Ids,
        first: int,
        starts: Ids,
        others: Column,
        places: Column,
        weights: Floats,
        traces: Floats,
        rules: Records,
    ) -> None:
        """For the links of each neuron that fired. `places` says where their weights are, unless they are in order."""
        step, p = clock[STEP], by_value(rules[0])
        fired = rows[step % len(counts), : counts[step % len(counts)]]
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
                        weight = weights[where[i]]
                        weights[where[i]] = bounded(weight + change(weight, traces[ends[i]], p), p)
                else:
                    row = weights[starts[own] :]
                    for i in range(len(ends)):
                        row[i] = bounded(row[i] + change(row[i], traces[ends[i]], p), p)

    return learn


def _incoming(wires: Wires) -> tuple[Ids, Column, Column]:
    """The wires by target: starts, sources, and the place of each among the weights."""
    keys = wires.targets.astype(np.uint16) if wires.shape[1] <= 2**16 else wires.targets  # those sort in linear time
    places = np.argsort(keys, kind="stable").astype(np.uint32)
    starts = np.concatenate(([0], np.bincount(wires.targets, minlength=wires.shape[1]).cumsum()))
    return starts, wires.sources[places], places


def lower_events(context: Context, bundles: list[Bundle], history: SpikeHistory) -> None:
    bundles = [bundle for bundle in bundles if bundle.spikes and not bundle.decoded]
    for bundle in bundles:
        context.listed[bundle.sources] = context.listed[bundle.targets] = True
        context.synapses.setdefault(bundle.synapse, np.zeros(len(context.drive), bool))[bundle.target_rows] = True
        wires, into = bundle.wires, context.state("synapse", bundle.synapse)[bundle.targets]
        weights = bundle.weights
        if bundle.group != NOBODY and not bundle.rules and (weights == weights[:1]).all():
            weights = weights[:1]  # an edit of a projection's weights lowers it again
        arguments = (context.steps_in(bundle.delay), bundle.sources.start, wires.starts, wires.targets, weights)
        context.stages[bundle.stage].deliver.append((deliver, (*history.arguments, *arguments, 1.0, into)))
    if context.model.preferences.learning:
        _lower_timing(context, [bundle for bundle in bundles if bundle.rules and bundle.rules[0].on_spikes], history)


def _lower_timing(context: Context, bundles: list[Bundle], history: SpikeHistory) -> None:
    """Weakening comes before the traces rise and strengthening after, so spikes in one step count as source first."""

    def traces(tau: float, nearest: bool) -> Floats:
        return context.state("latest" if nearest else "trace", tau)

    if bundles:  # every neuron keeps traces, and they must not depend on whose spikes are being recorded
        context.listed[:] = True
    weakening: list[Call] = []
    strengthening: list[Call] = []
    for bundle in bundles:
        wires, rule = bundle.wires, bundle.rules[0]
        table, outgoing = parameters(type(rule), [rule]), (wires.starts, wires.targets, wires.targets[:0])
        for calls, change, own, other, links, tau in (
            (weakening, rule.at_source_spike, bundle.sources, bundle.targets, outgoing, rule.tau_minus),
            (
                strengthening,
                rule.at_target_spike,
                bundle.targets,
                bundle.sources,
                wires.derived(_incoming),
                rule.tau_plus,
            ),
        ):
            calls.append(
                (
                    _spike_learner(change),
                    (*history.arguments, own.start, *links, bundle.weights, traces(tau, rule.nearest)[other], table),
                )
            )
        context.changing.append(bundle.weights)
    rules = [bundle.rules[0] for bundle in bundles]
    kinds = sorted({(tau, rule.nearest) for rule in rules for tau in (rule.tau_plus, rule.tau_minus)})
    context.close += [
        *((fade, (traces(tau, nearest), math.exp(-context.dt / tau))) for tau, nearest in kinds),
        *weakening,
        *((bump, (*history.arguments, traces(tau, nearest), float(not nearest))) for tau, nearest in kinds),
        *strengthening,
    ]
