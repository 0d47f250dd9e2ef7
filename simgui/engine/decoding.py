"""Lowers what is read from ensembles, and how it learns."""

import numpy as np

from simgui.engine.bundles import Bundle
from simgui.engine.context import Context
from simgui.engine.delays import SpikeHistory
from simgui.engine.events import deliver
from simgui.engine.graded import fans_of, learning, propagate
from simgui.engine.inflows import Inflows
from simgui.engine.layout import Layout
from simgui.engine.program import Call
from simgui.model.columns import Floats, Ids
from simgui.model.matrix import Matrix, Wires
from simgui.model.network import NOBODY


def clear(values: Floats) -> None:
    for i in range(len(values)):
        values[i] = 0.0


def route(values: Floats, places: Ids, gain: float, into: Floats) -> None:
    for i in range(len(places)):
        into[places[i]] = gain * values[i]


def decoding(context: Context, history: SpikeHistory, rows: slice, decoders: Floats, into: Floats) -> list[Call]:
    """The calls that set `into` to the firing rates of these rows times the decoders."""
    matrix = Matrix.of_dense(decoders)
    if context.spiking[rows.start]:
        return [(clear, (into,)), _delivery(context, history, 0.0, rows, matrix.wires, matrix.weights, 1.0, into)]
    links = fans_of(matrix.wires), matrix.wires.targets, matrix.weights
    return [(clear, (into,)), (propagate, (*links, context.activation[rows], context.reference_rate(rows), into))]


def lower_decoded(
    context: Context, layout: Layout, bundles: list[Bundle], history: SpikeHistory, inflows: Inflows
) -> None:
    for bundle in bundles:
        if bundle.decoded and bundle.spikes:
            into, gain = inflows.of(bundle)
            links = bundle.sources, bundle.wires, bundle.weights
            context.stages[bundle.stage].deliver.append(_delivery(context, history, bundle.delay, *links, gain, into))
        if (
            bundle.decoded
            and bundle.rules
            and getattr(bundle.rules[0], "on_decoders", False)
            and bundle.error != NOBODY
        ):
            _lower_learning(context, layout.groups.get(bundle.error, slice(0)), bundle)


def _delivery(
    context: Context,
    history: SpikeHistory,
    delay: float,
    rows: slice,
    wires: Wires,
    weights: Floats,
    gain: float,
    into: Floats,
) -> Call:
    """A spike is a rate of 1 / dt for one step."""
    links = context.steps_in(delay), rows.start, wires.starts, wires.targets, weights
    return deliver, (*history.arguments, *links, gain / context.dt, into)


def _lower_learning(context: Context, rows: slice, bundle: Bundle) -> None:
    if size := context.model.groups.value("role", bundle.error).variables().get("value"):
        error = context.state("value")[rows][:size]
    else:
        error, context.watched[rows] = context.activation[rows], True
    wires = bundle.wires
    places, scaled = np.unique(wires.targets).astype(np.int64)[: len(error)], np.zeros(wires.shape[1])
    gain = context.dt * context.reference_rate(bundle.sources) / wires.shape[0]
    calls = [(route, (error, places, gain, scaled)), learning(context, bundle, scaled)]
    context.stages[bundle.stage].learn += calls
