"""What kinds of plot share: the choice of a variable, a span of time, and the naming of lines and axes."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, StringConstraints

from simgui.editing.clock import counts_seconds
from simgui.editing.groups import Group
from simgui.editing.handles import Rows
from simgui.editing.links import Links
from simgui.editing.projections import Projection
from simgui.editing.recording import Recording, Trace, variables_of
from simgui.editing.smoothing import smoothed_further
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids
from simgui.model.state import variable_names
from simgui.plots.entries import PlotKind
from simgui.plots.feeds import Feed
from simgui.rules import Piecewise
from simgui.simulation.charts import Axis, Line
from simgui.spec import param

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

USUAL = "usual"
_TITLES = {"rate": "Firing rate (Hz)", "heading": "Heading (°)", "x": "x", "y": "y"}
_PLAY = "Press Play to see it fill."
MOST_SAMPLES = 10_000
_LEAST_SPAN, _LEAST_VOLTS = 0.2, 0.002


_COMMON = (USUAL, "activation", "voltage", "rate", "weight", "value", "input", "energy", "heading", "eaten")
"""These count in any letter case. Other names are those of state variables, where it matters."""
_Variable = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=64),
    AfterValidator(lambda word: word.lower() if word.lower() in _COMMON else word),
]


def variable_title(name: str) -> str:
    """A symbol such as u or gNa stays as it is written."""
    word = name == "row" or (name.islower() and len(name.partition("_")[0]) > 3)
    return name.replace("_", " ").capitalize() if word else name


def waiting_hint(sim: Simulation) -> str:
    """Why a plot over time has nothing to show."""
    rewound = sim.timeline.end > sim.steps
    return f"Nothing yet at step {sim.steps:,}. Press Play, or move the timeline on." if rewound else _PLAY


def share_caption(shown: int, total: int) -> str:
    """Empty if all are shown."""
    return f"{shown:,} of {total:,}" if shown < total else ""


def name_of(thing: Rows) -> str:
    if isinstance(thing, Projection) or (isinstance(thing, Links) and len(thing.ids) == 1):
        one = thing if isinstance(thing, Projection) else thing[0]
        return " → ".join(labelled(thing.sim, [one.source.name, one.target.name]))
    if thing.table.limit == 1:
        return thing.table.noun
    if len(thing.ids) > 3 or "name" not in thing.table.fields:
        return f"{len(thing.ids):,} {thing.table.noun}{'s' * (len(thing.ids) > 1)}"
    return ", ".join(labelled(thing.sim, thing.sim.model.names_of(thing.table_name, thing.ids)))


def axis_title(traces: Sequence[Trace]) -> str:
    variables = dict.fromkeys(variable for trace in traces for variable in trace.variables)
    if "value" in variables:  # a stimulus's is its activation
        variables.pop("activation", None)
    units = {trace.variables[0]: trace.declared.unit for trace in traces if trace.declared and trace.declared.unit}
    if len(units) == len(variables) > 1 and len(shared := set(units.values())) == 1:
        return f"{', '.join(map(variable_title, variables))} ({shared.pop()})"
    titles = {name: f"{variable_title(name)} ({unit})" for name, unit in units.items()} | _TITLES
    return ", ".join(titles.get(name) or variable_title(name) for name in variables)


def value_axis(title: str, traces: Sequence[Trace], **more: Any) -> Axis:
    """What rests should look at rest, and not have its last tremors magnified."""
    bounded = all(variable in ("activation", "voltage", "value") for trace in traces for variable in trace.variables)
    volts = all(trace.declared and trace.declared.unit == "V" for trace in traces)
    return Axis(title, least=_LEAST_VOLTS if volts else _LEAST_SPAN * bounded, **more)


def names_in(sim: Simulation, trace: Trace, among: Sequence[Trace] = ()) -> list[str]:
    """Its columns' names, without what goes without saying: the variable that all share, or the [0] of an only cell."""
    names = trace.names
    if len({variable for each in among for variable in each.variables}) == 1:
        names = [name.removesuffix(f".{trace.variables[0]}") for name in names]
    single = trace.of_group and trace.total == 1
    return labelled(sim, [name.replace("[0]", "") for name in names] if single else names)


def labelled(sim: Simulation, names: Sequence[str]) -> list[str]:
    """Neurons and groups go by their labels, as on the canvas, as long as those tell them apart."""
    tables, found = sim.model.tables, (sim.model.names.get(name, ("", 0)) for name in names)
    labels = [tables[table].value("label", id_) if table in ("neurons", "groups") else "" for table, id_ in found]
    words = [" ".join(label.split())[:40] or name for label, name in zip(labels, names, strict=True)]
    return words if len(set(words)) == len(words) else list(names)


class OfVariable(PlotKind):
    variable: _Variable = param(USUAL, "What is plotted. A thing that lacks it shows its usual one.")

    @classmethod
    def suits(cls, thing: Rows) -> bool:
        return bool(variables_of(thing))

    def options(self, things: Sequence[Rows]) -> dict[str, list[str]]:
        return {"variable": [USUAL, *dict.fromkeys(name for thing in things for name in variables_of(thing))]}

    def strays(self, model: Model) -> dict[str, list[str]]:
        known = [] if self.variable in _COMMON else [*_COMMON, *variable_names(model)]
        return {"variable": known} if known and self.variable not in known else {}

    def variable_for(self, thing: Rows) -> str | None:
        return self.variable if self.variable in variables_of(thing) or self.variable in thing.state else None


class OverTime(PlotKind):
    seconds: float = param(1.0, "How far back it shows.", title="Span", unit="s", gt=0, le=1e9)

    def suggested(self, things: Sequence[Rows]) -> Self:
        """Long enough for all the steps of a piecewise stimulus."""
        ends = [role.times[-1] for role in things[0].sim.model.groups["role"] if isinstance(role, Piecewise)]
        return self.replace(seconds=max(self.seconds, math.ceil(1.1 * min(max(ends, default=0), 1e8))))

    def span(self, sim: Simulation) -> int:
        return max(1, round(self.seconds / sim.dt))

    def window(self, sim: Simulation, recording: Recording, lead: int = 0) -> tuple[Ids, Column]:
        return recording.between(sim.steps - self.span(sim) - lead, sim.steps)

    def time_axis(self, sim: Simulation) -> tuple[Axis, float]:
        """The axis, and the length of a step on it. A network that knows nothing of seconds counts steps."""
        timed = counts_seconds(sim.model)
        span, unit = self.span(sim), sim.dt if timed else 1.0
        # At first it widens in jumps, so that the opening steps are not squeezed into a corner.
        last = max(sim.steps, min(span, 100 * 2 ** math.ceil(math.log2(max(sim.steps, 100) / 100))))
        limits = max(0, last - span) * unit, last * unit
        return Axis("Time (s)" if timed else "Step", limits=limits, whole=not timed), unit


class Traced(OverTime, OfVariable):
    smoothing: float = param(0.0, "Smooths the values with this time constant.", unit="s", ge=0, le=1e6)

    def suggested(self, things: Sequence[Rows]) -> Self:
        """A value decoded from spikes is unreadable until it is smoothed."""
        smoothing = self.variable == USUAL and max(
            (thing.role.usual_smoothing for thing in things if isinstance(thing, Group)), default=0
        )
        return super().suggested(things).replace(**{"smoothing": smoothing} if smoothing else {})

    def every(self, sim: Simulation, samples: int = MOST_SAMPLES) -> int:
        return math.ceil(self.span(sim) / samples)

    def feed(self, thing: Rows, variable: str | None = None, samples: int = MOST_SAMPLES, **more: Any) -> Feed:
        """A recording with up to so many `samples` in view."""
        every = self.every(thing.sim, samples)
        return Feed(thing, variable, every=every, synapse=self.early_smoothing(thing.sim, every), **more)

    def early_smoothing(self, sim: Simulation, every: int) -> float:
        """The seconds of smoothing that must come before steps are skipped, or their noise would stay.

        The rest waits until it is drawn, so that a new setting reaches the past too.
        """
        return min(self.smoothing, 2 * every * sim.dt) if every > 1 else 0.0

    def samples(self, sim: Simulation, trace: Trace) -> tuple[Ids, Floats]:
        """The steps in view and their smoothed values."""
        steps, values = self.window(sim, trace, lead=round(12 * self.smoothing / sim.dt))
        if len(steps):
            start = 0.0 if steps[0] <= trace.every else values[0]
            values = smoothed_further(values, sim.dt * trace.every, trace.synapse, self.smoothing, start)
        first = np.searchsorted(steps, sim.steps - self.span(sim), "right")
        if first == len(steps) and trace.live and (sim.timeline.end > sim.steps or trace.previous is not None):
            # It has been rewound to before its first sample.
            return np.array([sim.steps]), trace.now()[None]
        return steps[first:], values[first:]

    def comparison(self, sim: Simulation, trace: Trace, names: Sequence[str], colour: int) -> list[Line]:
        """Faint lines for how the run went before it branched. Their colours count from `colour`."""
        if trace.previous is None:
            return []
        (steps, values), unit = self.samples(sim, trace.previous), self.time_axis(sim)[1]
        return [
            Line(steps * unit, column, f"{name} (before)", colour=colour + place, faint=True, entry="before")
            for place, (name, column) in enumerate(zip(names, values.T, strict=False))
            if len(steps)
        ]
