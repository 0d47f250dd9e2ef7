"""Holds lesioned neurons at 0, whatever their rule, role or sensor would make of them."""

import numpy as np

from simgui.engine.context import Context
from simgui.model.columns import Floats, Ids
from simgui.rules.operators import Call, operator


@operator(writes="values")
def silence(rows: Ids, values: Floats) -> None:
    for i in range(len(rows)):
        values[rows[i]] = 0.0


@operator(writes="into")
def move(sources: Ids, values: Floats, targets: Ids, into: Floats) -> None:
    for i in range(len(sources)):
        into[targets[i]] = values[sources[i]]


def lower_lesions(context: Context) -> list[Call]:
    """Returns what must end each step: a clamped neuron gets its value back, so that healing it loses nothing."""
    if not len(rows := np.flatnonzero(context.lesioned)):
        return []
    clamped = rows[context.model.neurons["clamped"][rows]]
    places, kept = np.arange(len(clamped)), np.zeros(len(clamped))
    context.sense += [(move, (clamped, context.activation, places, kept)), (silence, (rows, context.activation))]
    for number, stage in context.stages.items():
        if len(own := rows[context.stage_of[rows] == number]):
            stage.update.append((silence, (own, context.activation)))
            stage.emit.append((silence, (own, context.output)))
    return [(move, (places, kept, clamped, context.activation))]
