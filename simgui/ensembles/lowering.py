"""Lowers what is read from ensembles, and how it learns."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simgui import rules
from simgui.engine import graded
from simgui.engine.bundles import Bundle, adapters
from simgui.engine.context import SPIKES, Context
from simgui.engine.events import deliver
from simgui.engine.layout import Layout
from simgui.engine.links import LinkContext, transmit
from simgui.model import Model
from simgui.model.columns import Floats, Ids
from simgui.model.matrix import Matrix
from simgui.model.network import NOBODY
from simgui.rules.ensemble_neurons import REFERENCE_RATE
from simgui.rules.ensembles import decoding
from simgui.rules.operators import Call, operator


@dataclass(frozen=True)
class Decoded:
    """The model of a bundle whose weights are decoders. `error` is the id of the group that they learn from."""

    error: int


@adapters.append
def _as_decoded(model: Model, layout: Layout, row: dict[str, Any], bundle: Bundle) -> Bundle:
    source = row["source_group"]
    if not (row["mapped"] and source != NOBODY and isinstance(model.groups.value("role", source), rules.Ensemble)):
        return bundle
    # Decoded spikes wait in a filter, whose state lives in the target's neurons.
    spikes = bool(layout.spiking[bundle.sources.start]) and bundle.wires.shape[1] <= len(layout.spiking[bundle.targets])
    stage = int(layout.stage_of[(bundle.sources if spikes else bundle.targets).start])
    return replace(bundle, model=Decoded(row["error"]), spikes=spikes, stage=stage)


@transmit.register
def _transmit(model: Decoded, bundle: Bundle, links: LinkContext) -> None:
    context = links.context
    if bundle.spikes:
        context.stages[bundle.stage].deliver += context.lanes.placed([_delivery(bundle, links)], bundle.targets)
    graded.lower(context, bundle, links.outputs, links.inflows, REFERENCE_RATE)
    if bundle.rules and isinstance(bundle.rules[0], rules.PES) and model.error != NOBODY:
        _lower_learning(context, bundle, model.error)


@operator(scratch="into")
def route(values: Floats, places: Ids, gain: float, into: Floats) -> None:
    for i in range(len(places)):
        into[places[i]] = gain * values[i]


def _delivery(bundle: Bundle, links: LinkContext) -> Call:
    """Decoders that learn or are delayed take the spikes one by one, as any link does."""
    context, (into, gain) = links.context, links.inflows.of(bundle)
    wires, age = bundle.wires, context.steps_in(bundle.delay)
    if not (age or bundle.rules) and len(wires.targets):
        reached = slice(int(wires.targets.min()), int(wires.targets.max()) + 1)
        decoders = Matrix(wires, bundle.weights).dense()[:, reached]
        return decoding(context.flags[bundle.sources], decoders, 1.0, gain * (1 / context.dt), into[reached])
    context.observed[SPIKES][bundle.sources] = True
    own = age, bundle.sources.start, wires.starts[:-1], wires.starts[1:], wires.targets, bundle.weights
    return deliver, (*links.spikes.arguments, *own, gain / context.dt, into)


def _lower_learning(context: Context, bundle: Bundle, group: int) -> None:
    rows, role = context.layout.groups.get(group, slice(0)), context.model.groups.value("role", group)
    column, size = ("activation", None)
    if isinstance(role, rules.Ensemble):
        column, size = role.variables()[0].column, role.dimensions
    error, context.observed[column][rows] = context.column(column)[rows][:size], True
    wires = bundle.wires
    places, scaled = np.unique(wires.targets).astype(np.int64)[: len(error)], np.zeros(wires.shape[1])
    gain = context.dt * REFERENCE_RATE / wires.shape[0]
    context.stages[bundle.stage].learn += [
        (route, (error, places, gain, scaled)),
        graded.learning(context, bundle, scaled),
    ]
