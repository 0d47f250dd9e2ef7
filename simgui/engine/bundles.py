"""Single links and projections, brought into one form: bundles of links that a kernel can treat alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simgui.engine.context import Context
from simgui.engine.layout import Layout
from simgui.engine.records import spans
from simgui.errors import InvalidValue
from simgui.model import Model
from simgui.model.columns import Floats, Ids, distinct
from simgui.model.matrix import Matrix, SparseIndex
from simgui.model.network import NOBODY
from simgui.model.state import port_of
from simgui.rules.variables import Variable

_MOST_DELAYS_APART = 16
"""Single links get a bundle for each delay, which is quickest for a few. With more, each link carries its own."""
_TRANSMISSION = ("synapse", "delay", "synapse_model", "port", "frozen")


@dataclass(frozen=True, eq=False)
class Bundle:
    sources: slice
    targets: slice
    """Stretches of neuron rows, to which the wires' positions are relative."""
    wires: SparseIndex
    weights: Floats
    """The model's own array."""
    spikes: bool
    """Whether it carries spikes, which it does between spiking neurons. Otherwise it carries graded outputs."""
    stage: int
    """The source's for spikes, which are delivered as they happen; otherwise the target's."""
    synapse: float
    delay: float
    """The longest, if the wires give each link its own."""
    model: object = None
    """Its synapse model, or what a feature has put in its place. The type decides how it is lowered."""
    port: str = ""
    frozen: bool = False
    """Whether its synapse model must leave the weights alone."""
    rules: Sequence[Any] = ()
    """The learning rules, all of one kind; empty if it does not learn."""
    which: Ids | None = None
    """Each link's place in `rules`, where there are several."""
    group: int = NOBODY
    """The group whose inlet it feeds, if it is a projection."""
    projection: Matrix | None = None
    link_rows: slice | None = None
    """Where its links are stored: in a projection's matrix, or in these rows of the links' table."""
    given: Floats = field(default_factory=lambda: np.zeros(0))
    """If it learns, the weights as they were last set."""

    def variable(self, context: Context, variable: Variable) -> Floats:
        """The model's own array for a variable of each link."""
        if self.projection is not None:
            return self.projection.variable(variable)
        return context.column(variable.column, "links")[self.link_rows]

    def port_values(self, context: Context) -> Floats:
        """The variable of its targets that it delivers to."""
        rules = distinct(context.model.neurons["rule"][self.target_rows])[0]
        if not rules:
            return np.zeros(0)
        context.ports.add(column := port_of(rules, self.port).column)
        return context.column(column)[self.targets]

    def link_by_link(self) -> Bundle:
        """The same links, as if each had a source of its own and no delay: the far end of its axon."""
        return replace(self, sources=slice(0, len(self.weights)), wires=self.wires.derived(_apart), delay=0.0)

    @property
    def source_rows(self) -> Ids:
        return self.sources.start + np.flatnonzero(np.diff(self.wires.starts))

    @property
    def target_rows(self) -> Any:
        return self.targets if self.group != NOBODY else self.targets.start + self.wires.derived(_reached)


adapters: list[Callable[[Model, Layout, dict[str, Any], Bundle], Bundle]] = []
"""Each may replace the bundle of a projection, given its row, by one that a feature lowers in its own way."""


def _transmission(row: dict[str, Any]) -> dict[str, Any]:
    return {column.removeprefix("synapse_"): row[column] for column in _TRANSMISSION}


def _apart(wires: SparseIndex) -> SparseIndex:
    return SparseIndex(np.arange(len(wires.targets) + 1), wires.targets, wires.shape[1])


def _reached(wires: SparseIndex) -> Ids:
    return np.flatnonzero(np.bincount(wires.targets))


def link_bundles(model: Model, layout: Layout) -> list[Bundle]:
    """Sorts the links' rows, so that each bundle's weights are one stretch of their column."""
    neurons, links = model.neurons, model.links
    sources, targets = neurons.rows(links["source"]), neurons.rows(links["target"])
    (models, model_of), (ports, port_codes) = distinct(links["synapse_model"]), distinct(links["port"])
    to_port = np.array(list(map(bool, ports)), bool)[port_codes]
    to_port |= np.array([bool(each and each.takes_spikes) for each in models], bool)[model_of]
    model_of = 2 * model_of + (np.array(list(map(bool, models)), bool)[model_of] & links["frozen"])
    spikes = layout.spiking[sources] & (layout.spiking[targets] | to_port)
    stages = layout.stage_of[np.where(spikes, sources, targets)]
    rules, which = distinct(links["learning"])
    # A graded rule's parameters may differ from link to link, but each spike-timing rule keeps traces of its own.
    families = [(repr(rule) if rule.on_spikes or rule.averages else rule.kind) if rule else "" for rule in rules]
    family = np.unique(["", *families], return_inverse=True)[1][1:][which] * ~links["frozen"]
    own_delays = len(np.unique(links["delay"][links["delay"] > 0])) > _MOST_DELAYS_APART
    delays = links["delay"] > 0 if own_delays else links["delay"]
    block = _ranks(links["lesioned"], stages, spikes, family, links["synapse"], delays, model_of, port_codes)
    order = links.arrange((block * len(neurons) + sources) * len(neurons) + targets)
    sources, targets, which = sources[order], targets[order], which[order]

    bundles = []
    for span in spans(block[order][: len(order) - np.count_nonzero(links["lesioned"])]):
        first, lowest, own = order[span.start], int(sources[span.start]), targets[span]
        ends = slice(lowest, int(sources[span.stop - 1]) + 1), slice(int(own.min()), int(own.max()) + 1)
        shape = (ends[0].stop - lowest, ends[1].stop - ends[1].start)
        wires = SparseIndex.of_pairs(sources[span] - lowest, own - ends[1].start, shape)
        used = np.flatnonzero(np.bincount(which[span])) if family[first] else np.zeros(0, np.int64)
        bundle = Bundle(
            ends[0],
            ends[1],
            wires,
            links["weight"][span],
            bool(spikes[first]),
            int(stages[first]),
            **_transmission({column: links[column].item(span.start) for column in _TRANSMISSION}),
            rules=[rules[index] for index in used],
            which=np.searchsorted(used, which[span]) if len(used) > 1 else None,
            link_rows=span,
            given=links["start_weight"][span],
        )
        if own_delays and bundle.delay:
            each = links["delay"][span]
            bundle = replace(bundle, wires=wires.with_delays(each), delay=float(each.max()))
        bundles.append(bundle)
    return bundles


def projection_bundles(model: Model, layout: Layout) -> list[Bundle]:
    bundles = []
    for id_ in np.sort(model.projections["id"][~model.projections["lesioned"]]).tolist():
        row = model.projections.record(id_)
        matrix = row["links"]
        if matrix.wires.shape != model.projection_shape(row):
            raise InvalidValue("", "a projection does not fit the groups at its ends")
        sources, targets = (end_rows(model, layout, row, end) for end in ("source", "target"))
        group = row["target_group"]
        received = row["port"] or (layout.spiking[targets].all() and not has_inlet(model, group))
        received = received or (row["synapse_model"] and row["synapse_model"].takes_spikes)
        spikes = bool(layout.spiking[sources].all() and received)
        stage = int(layout.stage_of[(sources if spikes else targets).start])
        if matrix.wires.shape[1] > targets.stop - targets.start:  # a filter's state lives in the target's neurons
            row["synapse"] = 0.0
        learns = row["learning"] and not row["frozen"]
        bundle = Bundle(
            *(sources, targets, matrix.wires, matrix.weights, spikes, stage),
            **_transmission(row),
            rules=[row["learning"]] if learns else [],
            group=group,
            projection=matrix,
            given=matrix.start if learns else matrix.weights,  # which also remembers the weights before they learn
        )
        for adapt in adapters:
            bundle = adapt(model, layout, row, bundle)
        bundles.append(bundle)
    return bundles


def has_inlet(model: Model, group: int) -> bool:
    """Whether projections into a group feed something other than its neurons."""
    return group != NOBODY and model.groups.value("role", group).has_inlet(len(model.members(group)))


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
