"""The kinds of plot that follow a run over time."""

import functools
import math
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import AfterValidator, StringConstraints

from simgui.errors import InvalidValue, suggest
from simgui.model.columns import Floats, Ids
from simgui.model.model import Model
from simgui.model.plots import PlotKind
from simgui.rules import Encoder, Piecewise, Role
from simgui.simulation.charts import Axis, Chart, Dots, Line, Numbers, Ticks
from simgui.simulation.clock import counts_seconds
from simgui.simulation.feeds import Feed
from simgui.simulation.groups import Group
from simgui.simulation.network import Links, Neurons
from simgui.simulation.projections import Projection
from simgui.simulation.recording import Spikes, Trace, rules_of, variables_of
from simgui.simulation.smoothing import lowpass
from simgui.spec import param

USUAL = "usual"
_TITLES = {"rate": "Firing rate (Hz)", "heading": "Heading (°)", "x": "x", "y": "y"}
_PLAY = "Press Play to see it fill."
_MOST_SAMPLES = 10_000
_MEAN_SAMPLES, _MEAN_OF = 500, 1000
_NAMED_ROWS = 12
_LEAST_SPAN = 0.2


@functools.cache
def _all_variables() -> list[str]:
    of_roles = (name for role in Role.kinds.values() for name in role().variables())
    of_rows = (name for table in Model().tables.values() for name in table.live)
    return list(dict.fromkeys((USUAL, *of_rows, "rate", *of_roles)))


def _known_variable(word: str) -> str:
    if word != USUAL and word not in _all_variables():
        raise InvalidValue("", f"'{word}' cannot be plotted; {suggest(word, _all_variables())}")
    return word


_Variable = Annotated[str, StringConstraints(to_lower=True, strip_whitespace=True), AfterValidator(_known_variable)]


def waiting_hint(sim: Any) -> str:
    """Why a plot over time has nothing to show."""
    rewound = sim.timeline.end > sim.steps
    return f"Nothing yet at step {sim.steps:,}. Press Play, or move the timeline on." if rewound else _PLAY


def name_of(thing: Any) -> str:
    if isinstance(thing, Projection) or (isinstance(thing, Links) and len(thing.ids) == 1):
        one = thing if isinstance(thing, Projection) else thing[0]
        return " → ".join(labelled(thing.sim, [one.source.name, one.target.name]))
    if len(thing.ids) > 3 or "name" not in thing.table.fields:
        return f"{len(thing.ids):,} {thing.table.noun}{'s' * (len(thing.ids) > 1)}"
    return ", ".join(labelled(thing.sim, thing.sim.model.names_of(thing.table_name, thing.ids)))


def axis_title(traces: Sequence[Trace]) -> str:
    variables = dict.fromkeys(variable for trace in traces for variable in trace.variables)
    if "value" in variables:  # a stimulus's is its activation
        variables.pop("activation", None)
    return ", ".join(_TITLES.get(name, name.replace("_", " ").capitalize()) for name in variables)


def value_axis(title: str, traces: Sequence[Trace], **more: Any) -> Axis:
    """What rests should look at rest, and not have its last tremors magnified."""
    bounded = all(variable in ("activation", "voltage", "value") for trace in traces for variable in trace.variables)
    return Axis(title, least=_LEAST_SPAN * bounded, **more)


def names_in(sim: Any, trace: Trace, among: Sequence[Trace] = ()) -> list[str]:
    """Its columns' names, without what goes without saying: the variable that all share, or the [0] of an only cell."""
    names = trace.names
    if len({variable for each in among for variable in each.variables}) == 1:
        names = [name.removesuffix(f".{trace.variables[0]}") for name in names]
    single = trace.of_group and trace.total == 1
    return labelled(sim, [name.replace("[0]", "") for name in names] if single else names)


def labelled(sim: Any, names: Sequence[str]) -> list[str]:
    """Neurons and groups go by their labels, as on the canvas, as long as those tell them apart."""
    tables, found = sim.model.tables, (sim.model.names.get(name, ("", 0)) for name in names)
    labels = [tables[table].value("label", id_) if table in ("neurons", "groups") else "" for table, id_ in found]
    words = [" ".join(label.split())[:40] or name for label, name in zip(labels, names, strict=True)]
    return words if len(set(words)) == len(words) else list(names)


class OfVariable(PlotKind):
    variable: _Variable = param(USUAL, "What is plotted. A thing that lacks it shows its usual one.")

    @classmethod
    def suits(cls, thing: Any) -> bool:
        return bool(variables_of(thing))

    def options(self, things: Sequence[Any]) -> dict[str, list[str]]:
        return {"variable": [USUAL, *dict.fromkeys(name for thing in things for name in variables_of(thing))]}

    def variable_for(self, thing: Any) -> str | None:
        return self.variable if self.variable in variables_of(thing) else None


class OverTime(PlotKind):
    seconds: float = param(1.0, "How far back it shows.", title="Span", unit="s", gt=0, le=1e9)

    def suggested(self, things: Sequence[Any]) -> Self:
        """Long enough for all the steps of a piecewise stimulus."""
        ends = [role.times[-1] for role in things[0].sim.model.groups["role"] if isinstance(role, Piecewise)]
        return self.replace(seconds=max(self.seconds, math.ceil(1.1 * min(max(ends, default=0), 1e8))))

    def span(self, sim: Any) -> int:
        return max(1, round(self.seconds / sim.dt))

    def window(self, sim: Any, recording: Any, lead: int = 0) -> tuple[Ids, Any]:
        return recording.between(sim.steps - self.span(sim) - lead, sim.steps)

    def time_axis(self, sim: Any) -> tuple[Axis, float]:
        """The axis, and the length of a step on it. A network that knows nothing of seconds counts steps."""
        timed = counts_seconds(sim.model)
        span, unit = self.span(sim), sim.dt if timed else 1.0
        # At first it widens in jumps, so that the opening steps are not squeezed into a corner.
        last = max(sim.steps, min(span, 100 * 2 ** math.ceil(math.log2(max(sim.steps, 100) / 100))))
        limits = max(0, last - span) * unit, last * unit
        return Axis("Time (s)" if timed else "Step", limits=limits, whole=not timed), unit


class Traced(OverTime, OfVariable):
    smoothing: float = param(0.0, "Smooths the values with this time constant.", unit="s", ge=0, le=1e6)

    def suggested(self, things: Sequence[Any]) -> Self:
        """A value decoded from spikes is unreadable until it is smoothed."""
        decoded = self.variable == USUAL and any(isinstance(thing, Group) and thing.role.tuned for thing in things)
        return super().suggested(things).replace(**{"smoothing": 0.01} if decoded else {})

    def every(self, sim: Any, samples: int = _MOST_SAMPLES) -> int:
        return math.ceil(self.span(sim) / samples)

    def samples(self, sim: Any, trace: Trace) -> tuple[Ids, Floats]:
        """The steps in view and their smoothed values."""
        steps, values = self.window(sim, trace, lead=round(12 * self.smoothing / sim.dt))
        if self.smoothing and len(steps):
            start = 0.0 if steps[0] <= trace.tap.every else values[0]
            values = lowpass(values, sim.dt * trace.tap.every / self.smoothing, start)
        first = np.searchsorted(steps, sim.steps - self.span(sim), "right")
        if first == len(steps) and trace.live and (sim.timeline.end > sim.steps or trace.previous is not None):
            # It has been rewound to before its first sample.
            return np.array([sim.steps]), trace.now()[None]
        return steps[first:], values[first:]

    def comparison(self, sim: Any, trace: Trace, names: Sequence[str], colour: int) -> list[Line]:
        """Faint lines for how the run went before it branched. Their colours count from `colour`."""
        if trace.previous is None:
            return []
        (steps, values), unit = self.samples(sim, trace.previous), self.time_axis(sim)[1]
        return [
            Line(steps * unit, column, f"{name} (before)", colour=colour + place, faint=True, entry="before")
            for place, (name, column) in enumerate(zip(names, values.T, strict=False))
            if len(steps)
        ]


class TimeSeries(Traced, title="Time Series"):
    """How values change as the simulation runs."""

    kind = "time-series"
    presets: ClassVar = {"voltage": {"variable": "voltage"}, "firing rate": {"variable": "rate"}}
    mean: bool = param(False, "One line for the mean of each thing's neurons or links, of up to 1,000 of them.")
    most: int = param(8, "Of more neurons or links, so many are shown, evenly spread.", title="Lines", ge=1, le=100)

    def unused(self) -> set[str]:
        return {"most"} if self.mean else set()

    def suggested(self, things: Sequence[Any]) -> Self:
        crowd = self.variable == "rate" and any(len(thing) > self.most for thing in things)
        return super().suggested(things).replace(**{"mean": True} if crowd else {})

    def heading(self) -> str:
        return {USUAL: "Time series", "rate": "Firing rate"}.get(self.variable, self.variable.capitalize())

    def feeds(self, things: Sequence[Any]) -> list[Feed]:
        every = self.every(things[0].sim, _MEAN_SAMPLES if self.mean else _MOST_SAMPLES)
        most = _MEAN_OF if self.mean else self.most
        return [Feed(thing, self.variable_for(thing), every=every, most=most, mean=self.mean) for thing in things]

    def chart(self, things: Sequence[Any], recordings: Sequence[Trace]) -> Chart:
        sim, lines, earlier, shown = things[0].sim, list[Line](), [], 0
        across, unit = self.time_axis(sim)
        for thing, trace in zip(things, recordings, strict=False):
            steps, values = self.samples(sim, trace)
            times = steps * unit
            if len(gaps := trace.gaps(steps, trace.tap.every)):
                times, values = np.insert(times, gaps, times[gaps] - unit), np.insert(values, gaps, np.nan, axis=0)
            names = names_in(sim, trace, recordings)
            if self.mean:
                names = [name.replace("mean", name_of(thing) + " (mean)" * (trace.total > 1), 1) for name in names]
            earlier += self.comparison(sim, trace, names, len(lines))
            lines += [Line(times, ys, name, marked=len(ys) == 1) for name, ys in zip(names, values.T, strict=True)]
            shown += trace.total if self.mean else min(trace.total, self.most)
        total = sum(trace.total for trace in recordings)
        caption = f"{shown:,} of {total:,}" if shown < total else ""
        charged = (thing for thing in things if self.variable_for(thing) == "voltage")
        thresholds = {rule.threshold for thing in charged for rule in rules_of(thing) if hasattr(rule, "threshold")}
        up = value_axis(axis_title(recordings), recordings, includes=tuple(thresholds))
        return Chart(lines + earlier, across, up, caption=caption, hint=waiting_hint(sim))


class Raster(OverTime, title="Spike Raster"):
    """A stroke for each spike, in a row for each neuron."""

    kind, icon = "raster", "barcode"

    @classmethod
    def suits(cls, thing: Any) -> bool:
        return any(rule.spikes for rule in rules_of(thing))

    def feeds(self, things: Sequence[Any]) -> list[Feed]:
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

    def feeds(self, things: Sequence[Any]) -> list[Feed]:
        return [Feed(thing, self.variable_for(thing), every=self.every(thing.sim), most=100) for thing in things]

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
        vector = isinstance(owner, Group) and owner.role.represents
        return Chart(
            [path, Dots(x[-1:], y[-1:], "now", colour=1, listed=False)],
            value_axis(x_name, [first], grows=True),
            value_axis(y_name, [second], grows=True, inverted=place),  # the world's y runs southwards
            hint=waiting_hint(things[0].sim),
            square=place or (first is second and vector),
            table=lambda: Numbers(["step", x_name, y_name], np.column_stack([steps, x, y])),
        )
