"""Single links and projections, brought into one form: bundles of links that a kernel can treat alike."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simgui.engine.layout import Layout
from simgui.engine.records import spans
from simgui.errors import InvalidValue
from simgui.model import Model
from simgui.model.columns import Floats, Ids, distinct
from simgui.model.matrix import Wires
from simgui.model.network import NOBODY


@dataclass(frozen=True, eq=False)
class Bundle:
    sources: slice
    targets: slice
    """Stretches of neuron rows, to which the wires' positions are relative."""
    wires: Wires
    weights: Floats
    """The model's own array."""
    spikes: bool
    """Whether it carries spikes, which it does between spiking neurons. Otherwise it carries graded outputs."""
    stage: int
    """The source's for spikes, which are delivered as they happen; otherwise the target's."""
    synapse: float
    delay: float
    rules: list[Any]
    """The learning rules, all of one kind; empty if it does not learn."""
    which: Ids | None = None
    """Each link's place in `rules`, where there are several."""
    group: int = NOBODY
    """The group whose inlet it feeds, if it is a projection."""
    decoded: bool = False
    """Its weights are an ensemble's decoders, which read firing rates in hertz and give a graded signal."""
    error: int = NOBODY
    """The group from whose value the decoders learn."""

    @property
    def source_rows(self) -> Ids:
        return self.sources.start + np.flatnonzero(np.diff(self.wires.starts))

    @property
    def target_rows(self) -> Any:
        return self.targets if self.group != NOBODY else self.targets.start + self.wires.derived(_reached)


def _reached(wires: Wires) -> Ids:
    return np.flatnonzero(np.bincount(wires.targets))


def link_bundles(model: Model, layout: Layout) -> list[Bundle]:
    """Sorts the links' rows, so that each bundle's weights are one stretch of their column."""
    neurons, links = model.neurons, model.links
    sources, targets = neurons.rows(links["source"]), neurons.rows(links["target"])
    spikes = layout.spiking[sources] & layout.spiking[targets]
    stages = layout.stage_of[np.where(spikes, sources, targets)]
    rules, which = distinct(links["learning"])
    # A graded rule's parameters may differ from link to link, but each spike-timing rule keeps traces of its own.
    families = [(repr(rule) if rule.on_spikes or rule.averages else rule.kind) if rule else "" for rule in rules]
    family = np.unique(["", *families], return_inverse=True)[1][1:][which] * ~links["frozen"]
    block = _ranks(links["lesioned"], stages, spikes, family, links["synapse"], links["delay"])
    order = links.arrange((block * len(neurons) + sources) * len(neurons) + targets)
    sources, targets, which = sources[order], targets[order], which[order]

    bundles = []
    for span in spans(block[order][: len(order) - np.count_nonzero(links["lesioned"])]):
        first, lowest, own = order[span.start], int(sources[span.start]), targets[span]
        ends = slice(lowest, int(sources[span.stop - 1]) + 1), slice(int(own.min()), int(own.max()) + 1)
        shape = (ends[0].stop - lowest, ends[1].stop - ends[1].start)
        wires = Wires.of_pairs(sources[span] - lowest, own - ends[1].start, shape)
        used = np.flatnonzero(np.bincount(which[span])) if family[first] else np.zeros(0, np.int64)
        timing = float(links["synapse"][span.start]), float(links["delay"][span.start])
        learning = [rules[index] for index in used], np.searchsorted(used, which[span]) if len(used) > 1 else None
        bundles.append(
            Bundle(*ends, wires, links["weight"][span], bool(spikes[first]), int(stages[first]), *timing, *learning)
        )
    return bundles


def projection_bundles(model: Model, layout: Layout) -> list[Bundle]:
    bundles = []
    for id_ in np.sort(model.projections["id"][~model.projections["lesioned"]]).tolist():
        row = model.projections.record(id_)
        matrix = row["links"]
        if matrix.wires.shape != model.projection_shape(row):
            raise InvalidValue("", "a projection does not fit the groups at its ends")
        sources, targets = (end_rows(model, layout, row, end) for end in ("source", "target"))
        group, source = row["target_group"], row["source_group"]
        decoded = row["mapped"] and source != NOBODY and model.groups.value("role", source).tuned
        room = matrix.wires.shape[1] <= targets.stop - targets.start  # a filter's state lives in the target's neurons
        received = room if decoded else layout.spiking[targets].all() and not has_inlet(model, group)
        spikes = bool(layout.spiking[sources].all() and received)
        stage = int(layout.stage_of[(sources if spikes else targets).start])
        rules = [row["learning"]] if row["learning"] and not row["frozen"] else []
        if rules:
            matrix.start  # noqa: B018 (remembers the weights before they learn)
        links = (sources, targets, matrix.wires, matrix.weights, spikes, stage, row["synapse"] * room, row["delay"])
        bundles.append(Bundle(*links, rules, None, group, decoded, row["error"]))
    return bundles


def has_inlet(model: Model, group: int) -> bool:
    """Whether projections into a group feed something other than its neurons."""
    if group == NOBODY:
        return False
    role, size = model.groups.value("role", group), len(model.members(group))
    return role.tuned or role.inlets(size) != size


def end_rows(model: Model, layout: Layout, projection: dict[str, Any], end: str) -> slice:
    if (group := projection[f"{end}_group"]) != NOBODY:
        return layout.groups[group]
    row = int(model.neurons.rows(np.array([projection[f"{end}_neuron"]]))[0])
    return slice(row, row + 1)


def _ranks(*columns: Any) -> Ids:
    """A number for each row that orders the rows by these columns, and is equal only where all of them are."""
    ranks = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        if len(column) and column.min() != column.max():
            values, codes = np.unique(column, return_inverse=True)
            ranks = np.unique(ranks * len(values) + codes, return_inverse=True)[1] if ranks.any() else codes
    return ranks
