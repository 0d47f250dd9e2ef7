"""Lowers what is read from ensembles, and how it learns."""

import numpy as np

from simgui.engine.bundles import Bundle
from simgui.engine.context import Context
from simgui.engine.delays import SpikeHistory
from simgui.engine.events import deliver
from simgui.engine.graded import learning
from simgui.engine.inflows import Inflows
from simgui.engine.layout import Layout
from simgui.engine.program import Call
from simgui.model.columns import Column, Floats, Ids
from simgui.model.matrix import Matrix
from simgui.model.network import NOBODY
from simgui.rules.kernel_tools import aligned_copy, dot


def decode(signals: Column, decoders: Floats, kept: float, gain: float, into: Floats) -> None:
    for i in range(len(decoders)):
        into[i] = kept * into[i] + gain * dot(signals, decoders[i])


def route(values: Floats, places: Ids, gain: float, into: Floats) -> None:
    for i in range(len(places)):
        into[places[i]] = gain * values[i]


def decoding(context: Context, rows: slice, decoders: Floats, kept: float, gain: float, into: Floats) -> Call:
    """The call that adds the firing rates of these rows, times the decoders. A spike is a rate of 1 / dt for a step."""
    spiking = context.spiking[rows.start]
    signals = (context.flags if spiking else context.activation)[rows]
    rate = 1 / context.dt if spiking else context.reference_rate(rows)
    return decode, (signals, aligned_copy(decoders.T), kept, gain * rate, into)


def lower_decoded(
    context: Context, layout: Layout, bundles: list[Bundle], history: SpikeHistory, inflows: Inflows
) -> None:
    for bundle in bundles:
        if bundle.decoded and bundle.spikes:
            context.stages[bundle.stage].deliver.append(_delivery(context, bundle, history, *inflows.of(bundle)))
        if bundle.decoded and bundle.rules and bundle.rules[0].on_decoders and bundle.error != NOBODY:
            _lower_learning(context, layout.groups.get(bundle.error, slice(0)), bundle)


def _delivery(context: Context, bundle: Bundle, history: SpikeHistory, into: Floats, gain: float) -> Call:
    """Decoders that learn or are delayed take the spikes one by one, as any link does."""
    wires, age = bundle.wires, context.steps_in(bundle.delay)
    if not (age or bundle.rules) and len(wires.targets):
        reached = slice(int(wires.targets.min()), int(wires.targets.max()) + 1)
        decoders = Matrix(wires, bundle.weights).dense()[:, reached]
        return decoding(context, bundle.sources, decoders, 1.0, gain, into[reached])
    context.listed[bundle.sources] = True
    links = age, bundle.sources.start, wires.starts, wires.targets, bundle.weights
    return deliver, (*history.arguments, *links, gain / context.dt, into)


def _lower_learning(context: Context, rows: slice, bundle: Bundle) -> None:
    if size := context.model.groups.value("role", bundle.error).variables().get("value"):
        error, context.decoded[rows] = context.state("value")[rows][:size], True
    else:
        error, context.watched[rows] = context.activation[rows], True
    wires = bundle.wires
    places, scaled = np.unique(wires.targets).astype(np.int64)[: len(error)], np.zeros(wires.shape[1])
    gain = context.dt * context.reference_rate(bundle.sources) / wires.shape[0]
    calls = [(route, (error, places, gain, scaled)), learning(context, bundle, scaled)]
    context.stages[bundle.stage].learn += calls
