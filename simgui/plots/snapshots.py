"""The kinds of plot that show how things stand now, and record nothing."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from simgui.editing.groups import Group
from simgui.editing.handles import Rows
from simgui.editing.links import Links
from simgui.editing.neurons import Neurons, rules_of
from simgui.editing.projections import Projection
from simgui.editing.recording import Recording, Trace
from simgui.model.columns import Floats, Ids
from simgui.plots.entries import PlotKind
from simgui.plots.kinds import OfVariable, axis_title, labelled, name_of, names_in, share_caption, value_axis
from simgui.simulation import charts
from simgui.simulation.charts import Axis, Chart, Image, Numbers
from simgui.spec import param

_MOST_BARS, _NAMED = 1000, 40
_MOST_COUNTED = 500_000
_MOST_CELLS = 250
_QUICK_LINKS = 500_000


def _share(shown: int, traces: Sequence[Trace]) -> str:
    return share_caption(shown, sum(trace.total * len(trace.variables) for trace in traces))


class Bars(OfVariable):
    """A bar for each present value."""

    kind, icon = "bars", "chart-bar"

    def chart(self, things: Sequence[Rows], recordings: Sequence[Recording]) -> Chart:
        traces = [Trace(thing, self.variable_for(thing), most=_MOST_BARS) for thing in things]
        series, count, alone = [], 0, len(things) == 1
        for thing, trace in zip(things, traces, strict=True):
            values = trace.now()
            series.append(charts.Bars(count + np.arange(len(values)), values, name_of(thing), signed=alone))
            count += len(values)
        names = [name for trace in traces for name in names_in(things[0].sim, trace, traces)] if count <= _NAMED else []
        names = [] if alone and traces[0].of_group and not things[0].role.hand_placed and count > 4 else names
        across = Axis("" if names else "Index", ticks=names, whole=True)
        graded = all(trace.variables == ["activation"] for trace in traces) and not any(
            rule.spikes for thing in things for rule in rules_of(thing)
        )
        up = value_axis(axis_title(traces), traces, grows=True, includes=(0.0, 1.0) if graded else ())
        return Chart(series, across, up, caption=_share(count, traces))


class Histogram(OfVariable):
    """How the present values are spread."""

    kind, icon = "histogram", "chart-histogram"
    bins: int = param(20, "How many bars share the range.", ge=1, le=1000)

    def chart(self, things: Sequence[Rows], recordings: Sequence[Recording]) -> Chart:
        traces = [Trace(thing, self.variable_for(thing), most=_MOST_COUNTED) for thing in things]
        values = [np.clip(trace.now(), -1e150, 1e150) for trace in traces]
        if not len(pooled := np.concatenate(values)):
            return Chart(hint="There is nothing to count.")
        low, high = pooled.min(), pooled.max()
        margin = max(0.5, abs(high) / 2) if high - low <= 1e-9 * abs(high) + 1e-300 else 0
        low, high = low - margin, high + margin
        width = (high - low) / self.bins
        centres = low + (np.arange(self.bins) + 0.5) * width
        series = [
            charts.Bars(centres, np.histogram(each, self.bins, (low, high))[0], name_of(thing), width=width * 0.94)
            for thing, each in zip(things, values, strict=True)
        ]
        caption = f"mean {pooled.mean():.3g}, SD {pooled.std():.3g}  {_share(len(pooled), traces)}".strip()
        return Chart(series, Axis(axis_title(traces)), Axis("Count", whole=True), caption=caption)


class WeightMatrix(PlotKind, title="Weight Matrix"):
    """A cell for each link, with sources down and targets across. For neurons it shows the links into them."""

    kind, icon, several = "matrix", "grid", False

    @classmethod
    def suits(cls, thing: Rows) -> bool:
        if isinstance(thing, Neurons | Group):  # menus ask often, and the first few links mostly answer
            targets = thing.sim.model.links["target"]
            parts = filter(len, (targets[:1000], targets[1000:]))
            return any(np.isin(part, Neurons.of(thing.sim, thing).ids).any() for part in parts)
        return isinstance(thing, Projection | Links)

    def depends(self, things: Sequence[Rows]) -> Hashable:
        (thing,) = things
        return (thing.links, name_of(thing)) if isinstance(thing, Projection) and not thing.learning else None

    def chart(self, things: Sequence[Rows], recordings: Sequence[Recording]) -> Chart | Callable[[], Chart]:
        (thing,) = things
        if isinstance(thing, Projection):
            wires, weights = thing.links.wires, thing.links.weights.copy()
            ends = (
                Axis(f"From {name_of(thing.source)}", whole=True, inverted=True),
                Axis(f"To {name_of(thing.target)}", whole=True),
            )

            def work() -> Chart:
                return _matrix(wires.sources, wires.targets, weights, wires.shape, *ends)

            return work if len(weights) > _QUICK_LINKS else work()
        links = _links_of(thing)
        (sources, rows), (targets, columns) = (
            np.unique(links.column(end), return_inverse=True) for end in ("source", "target")
        )
        down: list[str]
        across: list[str]
        down, across = (
            labelled(thing.sim, thing.sim.model.names_of("neurons", ids)) if len(ids) <= _MOST_CELLS else []
            for ids in (sources, targets)
        )
        axes = Axis("From", ticks=down, whole=True, inverted=True), Axis("To", ticks=across, whole=True)
        return _matrix(rows, columns, links.column("weight"), (len(sources), len(targets)), *axes)


def _links_of(thing: Rows) -> Rows:
    if not isinstance(thing, Neurons | Group):
        return thing
    links = thing.sim.model.links
    return Links(thing.sim, np.sort(links["id"][np.isin(links["target"], Neurons.of(thing.sim, thing).ids)]))


def _matrix(rows: Ids, columns: Ids, weights: Floats, shape: tuple[int, int], down: Axis, across: Axis) -> Chart:
    """Parallel links add up. Where there are more neurons than cells, a cell shows the mean of its links."""
    height, width = cells = min(shape[0], _MOST_CELLS), min(shape[1], _MOST_CELLS)
    cell = (np.arange(shape[0]) * height // shape[0] * width)[rows] + (np.arange(shape[1]) * width // shape[1])[columns]
    counts, sums = (np.bincount(cell, each, height * width) for each in (None, weights))
    values = np.where(counts > 0, sums if cells == shape else sums / np.maximum(counts, 1), np.nan).reshape(cells)
    extent = -0.5, shape[1] - 0.5, -0.5, shape[0] - 0.5
    image = Image(values, "Weight", extent=extent, signed=True, numbered=True)
    if cells == shape:
        return Chart([image], across, down)

    def table() -> Numbers:
        return Numbers(["source", "target", "weight"], np.column_stack([rows, columns, weights]))

    return Chart([image], across, down, caption="means of blocks", table=table)
