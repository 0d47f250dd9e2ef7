"""The kinds of plot that follow a run over time."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from simgui.editing.groups import Group
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons, any_spiking, rules_of
from simgui.editing.recording import Spikes, Trace, variables_of
from simgui.plots.feeds import Feed
from simgui.plots.kinds import (
    MOST_SAMPLES,
    USUAL,
    OverTime,
    Traced,
    axis_title,
    labelled,
    name_of,
    names_in,
    share_caption,
    value_axis,
    variable_title,
    waiting_hint,
)
from simgui.rules import Encoder, VectorRole
from simgui.simulation.charts import Axis, Chart, Dots, Line, Numbers, Ticks
from simgui.spec import param

_MEAN_SAMPLES, _MEAN_OF = 500, 1000
_NAMED_ROWS = 12
_MOST_FURTHER = 7


class TimeSeries(Traced, title="Time Series"):
    """How values change as the simulation runs."""

    kind = "time-series"
    presets: ClassVar = {"voltage": {"variable": "voltage"}, "firing rate": {"variable": "rate"}}
    also: str = param("", "Further variables to show, with commas between, such as h, n.", max_length=200, none="none")
    mean: bool = param(False, "One line for the mean of each thing's neurons or links, of up to 1,000 of them.")
    most: int = param(8, "Of more neurons or links, so many are shown, evenly spread.", title="Lines", ge=1, le=100)

    def unused(self) -> set[str]:
        return {"most"} if self.mean else set()

    def suggested(self, things: Sequence[Rows]) -> Self:
        crowd = self.variable == "rate" and any(len(thing) > self.most for thing in things)
        return super().suggested(things).replace(**{"mean": True} if crowd else {})

    def heading(self) -> str:
        if self.further:
            return ", ".join(map(variable_title, [self.variable] * (self.variable != USUAL) + self.further))
        return {USUAL: "Time series", "rate": "Firing rate"}.get(self.variable, variable_title(self.variable))

    def feeds(self, things: Sequence[Rows]) -> list[Feed]:
        samples, most = (_MEAN_SAMPLES, _MEAN_OF) if self.mean else (MOST_SAMPLES, self.most)
        return [self.feed(thing, name, samples, most=most, mean=self.mean) for thing, name in self._shown(things)]

    @property
    def further(self) -> list[str]:
        return list(dict.fromkeys(self.also.replace(",", " ").split()))[:_MOST_FURTHER]

    def _shown(self, things: Sequence[Rows]) -> list[tuple[Any, str | None]]:
        further = ((thing, name) for name in self.further for thing in things if name in variables_of(thing))
        return [*((thing, self.variable_for(thing)) for thing in things), *further]

    def chart(self, things: Sequence[Any], recordings: Sequence[Trace]) -> Chart:
        sim, lines, earlier, shown = things[0].sim, list[Line](), [], 0
        across, unit = self.time_axis(sim)
        for (thing, _), trace in zip(self._shown(things), recordings, strict=False):
            steps, values = self.samples(sim, trace)
            times = steps * unit
            if len(gaps := trace.gaps(steps, trace.every)):
                times, values = np.insert(times, gaps, times[gaps] - unit), np.insert(values, gaps, np.nan, axis=0)
            names = names_in(sim, trace, recordings)
            if self.further and len(things) == trace.total == 1:
                names = trace.variables
            elif self.mean:
                names = [name.replace("mean", name_of(thing) + " (mean)" * (trace.total > 1), 1) for name in names]
            earlier += self.comparison(sim, trace, names, len(lines))
            lines += [Line(times, ys, name, marked=len(ys) == 1) for name, ys in zip(names, values.T, strict=True)]
            shown += trace.total if self.mean else min(trace.total, self.most)
        caption = share_caption(shown, sum(trace.total for trace in recordings))
        if lacking := [name for name in self.further if not any(name in variables_of(thing) for thing in things)]:
            caption = f"there is no {lacking[0]} to show"
        charged = (thing for thing in things if self.variable_for(thing) == "voltage")
        thresholds = {
            rule.threshold
            for thing in charged
            for rule in rules_of(thing)
            if isinstance(getattr(rule, "threshold", None), float)
        }
        up = value_axis(axis_title(recordings), recordings, includes=tuple(thresholds))
        return Chart(lines + earlier, across, up, caption=caption, hint=waiting_hint(sim))


class Raster(OverTime, title="Spike Raster"):
    """A stroke for each spike, in a row for each neuron."""

    kind, icon = "raster", "barcode"

    @classmethod
    def suits(cls, thing: Rows) -> bool:
        return any_spiking(thing)

    def feeds(self, things: Sequence[Rows]) -> list[Feed]:
        return [Feed(thing, "spikes") for thing in things]

    def chart(self, things: Sequence[Any], recordings: Sequence[Spikes]) -> Chart:
        sim, series, rows, spikes = things[0].sim, [], [], []
        across, unit = self.time_axis(sim)
        size, longest = 0, min(sim.steps, self.span(sim))
        for thing, recording in zip(things, recordings, strict=True):
            steps, neurons = self.window(sim, recording)
            ids, order = recording.tap.ids, getattr(thing, "order", None)
            order = np.flatnonzero(sim.model.neurons.has(ids)) if order is None else np.asarray(order)
            row_of = np.full(len(ids), np.nan)
            row_of[order] = size + np.arange(len(order))
            series.append(Ticks(steps * unit, row_of[neurons], name_of(thing)))
            rows.append(ids[order])
            spikes.append((steps, neurons))
            size += len(order)
            longest = min(longest, sim.steps - recording.since)
        ids = np.concatenate(rows)
        named = size <= _NAMED_ROWS and not (len(things) == 1 and Neurons(sim, ids).cells.all())
        names = labelled(sim, sim.model.names_of("neurons", ids)) if named else ()
        for ticks in series:
            ticks.listed = not names and len(series) > 1
        count = sum(len(steps) for steps, _ in spikes)
        rate = f"{count:,} spike{'s' * (count != 1)}, {count / size / (max(longest, 1) * sim.dt):.4g} Hz"
        if size == 1 and count and isinstance(rule := Neurons(sim, ids)[0].rule, Encoder):
            steps = np.concatenate([steps for steps, _ in spikes])
            steps = steps[steps > sim.steps - longest]
            (value,) = rule.estimate(steps * sim.dt, np.zeros_like(steps), 1, max(longest, 1) * sim.dt, sim.dt)
            rate += f", decodes to {round(value, 10):.4g}"

        def table() -> Numbers:
            parts = [np.column_stack([steps, steps * sim.dt, neurons]) for steps, neurons in spikes]
            labels = [ticks.name for ticks in series for _ in range(len(ticks.x))]
            return Numbers(["step", "time", "neuron"], np.concatenate(parts), labels)

        return Chart(
            series,
            across,
            Axis("" if names else "Neuron", limits=(-0.5, size - 0.5), whole=True, ticks=names),
            caption=rate + " on average" * (size > 1) if count else "",
            hint="No spikes." if longest > 0 else waiting_hint(sim),
            table=table,
        )


class XY(Traced, title="XY"):
    """One value against another, with the path they have taken."""

    kind, icon = "xy", "chart-scatter-plot"
    across: int = param(1, "Which of the values runs across, counting from 1.", ge=1, le=100)
    up: int = param(2, "Which of the values runs up, counting from 1.", ge=1, le=100)

    def heading(self) -> str:
        return "XY"

    def feeds(self, things: Sequence[Rows]) -> list[Feed]:
        return [self.feed(thing, self.variable_for(thing), most=100) for thing in things]

    def chart(self, things: Sequence[Any], recordings: Sequence[Trace]) -> Chart:
        columns = [
            (trace, place, name) for trace in recordings for place, name in enumerate(names_in(things[0].sim, trace))
        ]
        if len(columns) < 2:
            return Chart(hint="It needs two values. Select another thing and choose Add Selection to Plot.")
        if max(self.across, self.up) > len(columns):
            return Chart(hint=f"It has {len(columns)} values. Lower Across or Up in its settings.")
        (first, i, x_name), (second, j, y_name) = columns[self.across - 1], columns[self.up - 1]
        (x_steps, xs), (y_steps, ys) = (self.samples(things[0].sim, trace) for trace in (first, second))
        _, at_x, at_y = np.intersect1d(x_steps, y_steps, return_indices=True)
        x, y, steps = xs[at_x, i], ys[at_y, j], x_steps[at_x]
        # The network never travelled to where the user has put it.
        columns_set = {trace.tap.columns[0] for trace in (first, second) if trace.tap.table == "neurons"}
        set_at = [step for name in columns_set for step in things[0].sim.timeline.steps_setting("neurons", name)]
        jumps = np.setdiff1d(steps.searchsorted(set_at, "right"), (0, len(steps)))
        path = Line(np.insert(x, jumps, np.nan), np.insert(y, jumps, np.nan), y_name, listed=False)
        place = first is second and first.variables[:2] == ["x", "y"] and (i, j) == (0, 1)
        owner = things[recordings.index(first)]
        vector = isinstance(owner, Group) and isinstance(owner.role, VectorRole)
        return Chart(
            [path, Dots(x[-1:], y[-1:], "now", colour=1, listed=False)],
            value_axis(x_name, [first], grows=True),
            value_axis(y_name, [second], grows=True, inverted=place),  # the world's y runs southwards
            hint=waiting_hint(things[0].sim),
            square=place or (first is second and vector),
            table=lambda: Numbers(["step", x_name, y_name], np.column_stack([steps, x, y])),
        )
