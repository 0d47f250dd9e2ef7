"""The links into a group, as a role's kernels walk them: member by member."""

from typing import Any

import numpy as np

from simgui.engine.context import Context
from simgui.engine.records import records
from simgui.model.columns import Column, Floats, Ids
from simgui.model.network import NOBODY


def afferents(context: Context, rows: slice) -> list[tuple[Any, ...]]:
    """The single links into these rows of a hand-placed group, and then each projection into one of them."""
    model = context.model
    neurons, links = model.neurons, model.links

    def gather(sources: Ids, targets: Ids, weights: Floats, frozen: Column) -> tuple[Any, ...]:
        places = np.flatnonzero((targets >= rows.start) & (targets < rows.stop))
        places = places[np.argsort(targets[places], kind="stable")]
        sources = sources[places]
        context.observed["activation"][sources] = context.observed["activation"][rows] = True
        member = np.where((sources >= rows.start) & (sources < rows.stop), sources - rows.start, NOBODY)
        found = records(
            source=sources.astype(np.uint64), place=places.astype(np.uint64), member=member, frozen=frozen[places]
        )
        starts = np.searchsorted(targets[places], np.arange(rows.start, rows.stop + 1))
        return starts, found, weights, context.output

    reached = np.where(links["lesioned"], NOBODY, neurons.rows(links["target"]))
    result = [gather(neurons.rows(links["source"]), reached, links["weight"], links["frozen"])]
    projections = model.projections
    inward = np.isin(projections["target_neuron"], neurons["id"][rows]) & ~projections["lesioned"]
    for id_ in np.sort(projections["id"][inward]).tolist():
        row = projections.record(id_)
        matrix, count = row["links"], len(row["links"].weights)
        matrix.start  # noqa: B018 (remembers the weights before they learn)
        ends = np.array([row["source_neuron"]]) if row["source_group"] == NOBODY else model.members(row["source_group"])
        sources = neurons.rows(ends)[matrix.wires.sources]
        targets = neurons.rows(np.full(count, row["target_neuron"]))
        fixed = row["frozen"] or model.has_derived_links(row)
        result.append(gather(sources, targets, matrix.weights, np.full(count, fixed)))
    return result
