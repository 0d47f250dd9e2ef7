"""The phase plane, the bifurcation diagram and the firing-rate curve, as kinds of plot."""

import functools
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from simgui.dynamics import planes, responses
from simgui.dynamics.flows import Flow, chosen, flow_of, has_flow, isolated, state_of
from simgui.dynamics.planes import Plane, Range
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neuron, Neurons, rules_of
from simgui.editing.recording import Recording
from simgui.errors import InvalidValue
from simgui.model.columns import Floats
from simgui.plots.entries import PlotKind
from simgui.plots.feeds import Feed
from simgui.plots.kinds import MOST_SAMPLES, USUAL, OverTime, name_of, variable_title
from simgui.simulation.charts import Arrows, Axis, Chart, Dots, Line, Numbers, Points
from simgui.spec import param
from simgui.wording import counted

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

_MARKS: dict[str, Literal["dot", "ring", "cross"]] = {
    "stable": "dot",
    "saddle": "cross",
    "unstable": "ring",
    "neutral": "ring",
}
_PATH, _FIRST, _SECOND, _POINT = 0, 1, 2, 3
"""Places in the palette."""
_FARTHEST = 1e100


def _name(help: str) -> Any:
    return param(USUAL, help, max_length=300)


def _bound(title: str) -> Any:
    return param(None, "An end of the axis.", title=title, none="automatic", ge=-1e12, le=1e12)


def _titled(name: str, unit: str) -> str:
    title = variable_title(name) if name.isidentifier() else name.replace("->", " → ")
    return f"{title} ({unit})" if unit else title


def _picked(word: str, names: Sequence[str]) -> str:
    return word if word in names else names[0]


class OfFlow(PlotKind):
    ranges: ClassVar[dict[str, tuple[str, str]]]
    """By the setting that names a quantity, the two that bound it."""

    @classmethod
    def suits(cls, thing: Rows) -> bool:
        return has_flow(thing)

    def replace(self, **changes: Any) -> Self:
        """Bounds mean nothing for another quantity. The usual one depends on what the other axis shows."""
        changed = [name for name in self.ranges if changes.get(name, getattr(self, name)) != getattr(self, name)]
        stale = (
            ends for name, ends in self.ranges.items() if name in changed or (changed and getattr(self, name) == USUAL)
        )
        return super().replace(**{end: None for ends in stale for end in ends} | changes)

    def bounded(self, name: str, automatic: Callable[[], Range]) -> Range:
        """`automatic` is called for the ends that are not given."""
        low, high = (getattr(self, end) for end in self.ranges[name])
        if low is None or high is None:
            first, last = automatic()
            low = low if low is not None else first if high is None or first < high else high - (last - first)
            high = high if high is not None else last if last > low else low + (last - first)
        if not high - low > 1e-9 * abs(high):
            raise InvalidValue("", "each axis must end above where it begins; change that in the plot's settings")
        return low, high


class PhasePlane(OfFlow, OverTime, title="Phase Plane"):
    """The flow, nullclines and fixed points of a neuron, or of two graded neurons. Click to start there."""

    kind, icon = "phase-plane", "vector-curve"
    ranges: ClassVar = {"across": ("left", "right"), "up": ("bottom", "top")}
    across: str = _name("The variable that runs across.")
    left: float | None = _bound("Left")
    right: float | None = _bound("Right")
    up: str = _name("The variable that runs up.")
    bottom: float | None = _bound("Bottom")
    top: float | None = _bound("Top")
    others: Literal["settled", "held"] = param(
        "settled", "Further variables are where they would settle, or are held at their present values."
    )

    def options(self, things: Sequence[Rows]) -> dict[str, list[str]]:
        names = [USUAL, *_outline(things).variables] if things else [USUAL]
        return {"across": names, "up": names}

    def units(self, things: Sequence[Rows]) -> dict[str, str]:
        flow = _outline(things)
        units = [flow.variables[name].unit for name in self._names(flow)]
        return {end: unit for ends, unit in zip(self.ranges.values(), units, strict=False) for end in ends}

    def feeds(self, things: Sequence[Rows]) -> list[Feed]:
        neurons, flow = chosen(things), _outline(things)
        every = -(-self.span(neurons[0].sim) // MOST_SAMPLES)
        feeds = [Feed(neurons[flow.owners[name]], flow.variables[name].name, every=every) for name in self._names(flow)]
        return feeds + [Feed(neurons[0], "spikes")] * flow.cells[0].resets

    def click(self, things: Sequence[Rows], x: float, y: float) -> None:
        neurons, flow = chosen(things), _outline(things)
        with neurons[0].sim.edit("Start from here"):
            for name, value in zip(self._names(flow), (x, y), strict=False):
                neurons[flow.owners[name]].write_variable(flow.variables[name], np.array([value]))

    def chart(self, things: Sequence[Rows], recordings: Sequence[Recording]) -> Chart | Callable[[], Chart]:
        neurons = chosen(things)
        flow = flow_of(neurons)
        names, state = self._names(flow), dict(zip(flow.variables, state_of(neurons, flow).tolist(), strict=True))
        others = tuple((name, value) for name, value in state.items() if name not in names)
        path = self._path(neurons[0].sim, recordings, [state[name] for name in names])
        work = functools.partial(self._drawn, Plane(flow, names, others), path, _alone(things))
        return work if others else work()

    def _drawn(self, plane: Plane, path: Floats, alone: str) -> Chart:
        flow, names = plane.flow, plane.names
        if self.others == "settled" and planes.can_settle(settled := Plane(flow, names)):
            plane = settled
        ranges = [
            self.bounded(setting, functools.partial(_holding, plane, side, path[side]))
            for side, setting in enumerate(list(self.ranges)[: len(names)])
        ]
        axes = [
            Axis(_titled(name, flow.variables[name].unit), limits=own) for name, own in zip(names, ranges, strict=True)
        ]
        points = planes.fixed_points_in(plane)
        if len(names) == 1:
            series, up = _phase_line(plane, ranges[0])
            if (self.bottom, self.top) != (None, None):
                up = replace(
                    up, limits=self.bounded("up", lambda: planes.widened(np.nan_to_num(series[-1].y), 0.06, 1))
                )
            axes.append(up)
            path = np.array([path[0, -1:], [0.0]])
        else:
            arrows, nullclines = planes.portrait(plane, *ranges)
            series = [Arrows(arrows[0], arrows[1], "flow", faint=True, listed=False, dx=arrows[2], dy=arrows[3])]
            for name, (xs, ys), colour in zip(names, nullclines, (_FIRST, _SECOND), strict=True):
                series.append(Line(xs, ys, f"{name} nullcline", colour=colour))
            series.append(Line(path[0], path[1], "trajectory", colour=_PATH, listed=False))
        series.append(Dots(path[0, -1:], path[1, -1:], "now", colour=_PATH, listed=False))
        for kind in dict.fromkeys(point.kind for point in points):
            own = [[*(point.state[name] for name in names), 0.0][:2] for point in points if point.kind == kind]
            xs, ys = np.transpose(own)
            series.append(Dots(xs, ys, kind, colour=_POINT, mark=_MARKS[kind.partition(" ")[0]]))
        remarks = alone, "other variables held" * bool(plane.held), "no fixed point" * (not points)
        return Chart(series, *axes, caption=", ".join(filter(None, remarks)))

    def _names(self, flow: Flow) -> tuple[str, ...]:
        """Of two neurons, it usually shows the first variable of each."""
        names = list(flow.variables)
        across = _picked(self.across, [name for name in names if name != self.up] or names)
        others = sorted((name for name in names if name != across), key=lambda n: flow.owners[n] == flow.owners[across])
        return (across, _picked(self.up, others)) if others else (across,)

    def _path(self, sim: Simulation, recordings: Sequence[Any], now: list[float]) -> Floats:
        """It ends at the present state, and has a gap wherever a reset or the user has put the state elsewhere."""
        traces, resets = recordings[: len(now)], recordings[len(now) :]
        windows = [self.window(sim, trace) for trace in traces]
        steps = functools.reduce(np.intersect1d, (steps for steps, _ in windows))
        path = np.column_stack([[values[own.searchsorted(steps), 0] for own, values in windows], now])
        set_at = [step for trace in traces for step in sim.timeline.steps_setting("neurons", trace.tap.columns[0])]
        set_at += [step - 1 for spikes in resets for step in self.window(sim, spikes)[0].tolist()]
        jumps = np.setdiff1d(steps.searchsorted([*set_at, sim.steps], "right"), 0)
        return np.insert(path, jumps, np.nan, axis=1)


def _holding(plane: Plane, side: int, path: Floats) -> Range:
    """The natural range of an axis, grown to hold the trajectory."""
    reached = planes.widened(path[np.isfinite(path)].clip(-_FARTHEST, _FARTHEST), 0.03, 0)
    return planes.rounded(*planes.widened([*planes.natural_ranges(plane)[side], *reached], 0, 0))


def _phase_line(plane: Plane, across: Range) -> tuple[list[Points], Axis]:
    """With only one variable, its rate of change runs up."""
    (name,), xs, step = plane.names, np.linspace(*across, 301), plane.flow.step
    rates = plane.rates(xs[None])[0] * (step or 1)
    unit = plane.flow.variables[name].unit
    title = "Change in a step" if step else f"d{name}/dt ({unit or 1}/s)"
    at = slice(10, None, 20)
    arrows = Arrows(xs[at], 0 * xs[at], "flow", faint=True, listed=False, dx=rates[at], dy=0 * xs[at])
    return [arrows, Line(xs, rates, title, colour=_FIRST, listed=False)], Axis(title)


def _outline(things: Sequence[Rows]) -> Flow:
    return isolated(chosen(things))


def _alone(things: Sequence[Rows]) -> str:
    """Says which neuron is shown, if there are more."""
    neurons = chosen(things)
    more = sum(len(Neurons.of(thing.sim, thing)) for thing in things) > len(neurons)
    return f"{name_of(neurons[0])} only" if more else ""


class OverParameter(OfFlow):
    ranges: ClassVar = {"parameter": ("low", "high")}
    parameter: str = _name("What is varied. Usually it is the steady input.")
    low: float | None = _bound("From")
    high: float | None = _bound("To")
    points: int = param(121, "How many values are tried.", title="Values", ge=2, le=1000)
    seconds: float = param(
        1.5, "How long each value runs. The first third is left out.", title="Run for", unit="s", gt=0, le=1e6
    )

    def flows(self, things: Sequence[Rows]) -> list[Flow]:
        return [flow_of(chosen(things), steady=True)]

    def options(self, things: Sequence[Rows]) -> dict[str, list[str]]:
        return {"parameter": [USUAL, *(_outline(things).parameters if things else ())]}

    def units(self, things: Sequence[Rows]) -> dict[str, str]:
        flow = _outline(things)
        return dict.fromkeys(("low", "high"), flow.parameters[self.varied(flow)][1]) if flow.parameters else {}

    def depends(self, things: Sequence[Rows]) -> Hashable:
        return *self.flows(things), *map(name_of, things)

    def varied(self, flow: Flow) -> str:
        if not flow.parameters:
            raise InvalidValue("", "its equations have nothing to vary; give them a constant, or use input")
        return _picked(self.parameter, list(flow.parameters))

    def span(self, flow: Flow, name: str) -> Range:
        return self.bounded("parameter", lambda: responses.usual_range(flow, name))


class Bifurcation(OverParameter, title="Bifurcation Diagram"):
    """The fixed points and oscillations of a neuron, or of two graded neurons, as one parameter varies."""

    kind, icon = "bifurcation", "source-branch"
    variable: str = _name("The variable that runs up.")

    def options(self, things: Sequence[Rows]) -> dict[str, list[str]]:
        return super().options(things) | {"variable": [USUAL, *(_outline(things).variables if things else ())]}

    def chart(self, things: Sequence[Rows], recordings: Sequence[Recording]) -> Chart | Callable[[], Chart]:
        return functools.partial(self._diagram, self.flows(things)[0], _alone(things))

    def _diagram(self, flow: Flow, caption: str) -> Chart:
        name, variable = self.varied(flow), _picked(self.variable, list(flow.variables))
        (present, unit), span = flow.parameters[name], self.span(flow, name)
        at_start = flow.with_value(name, span[0])  # so that a slider on the parameter finds it all in the cache
        values, points, extremes, diverged = responses.branches(
            at_start, name, span, self.points, variable, self.seconds
        )
        series: list[Points] = []
        for word, stable in (("stable", True), ("unstable", False)):
            own = [
                (x, each.state[variable])
                for x, found in zip(values, points, strict=True)
                for each in found
                if each.stable == stable
            ]
            if own:
                xs, ys = np.transpose(own)
                series.append(Dots(xs, ys, word, colour=_POINT if stable else _FIRST, mark=_MARKS[word]))
        if np.isfinite(extremes).any():
            for word, row in zip(("lowest", "highest"), extremes, strict=True):
                series.append(Line(values, row, word, colour=_SECOND, entry="oscillation"))
        return Chart(
            [*series, *_present(present, span, series)],
            Axis(_titled(name, unit), limits=span),
            Axis(_titled(variable, flow.variables[variable].unit)),
            caption="some runs diverge, so oscillations are not shown" if diverged else caption,
            hint="There is no fixed point or oscillation in this range.",
        )


class FiringRateCurve(OverParameter, title="Firing-Rate Curve"):
    """How fast a spiking neuron fires for each steady input: its f-I curve."""

    kind, icon = "firing-rate-curve", "chart-bell-curve-cumulative"

    @classmethod
    def suits(cls, thing: Rows) -> bool:
        return has_flow(thing) and all(rule.spikes for rule in rules_of(thing))

    def flows(self, things: Sequence[Rows]) -> list[Flow]:
        return [flow_of([neuron], steady=True) for neuron in _few(things)]

    def chart(self, things: Sequence[Rows], recordings: Sequence[Recording]) -> Chart | Callable[[], Chart]:
        return functools.partial(self._curves, self.flows(things))

    def _curves(self, flows: list[Flow]) -> Chart:
        name = self.varied(flows[0])
        unit = flows[0].parameters[name][1]
        alike = [flow for flow in flows if flow.parameters.get(name, (0, None))[1] == unit]
        spans = [self.span(flow, name) for flow in alike]
        span = min(low for low, _ in spans), max(high for _, high in spans)
        lines = [
            Line(
                *responses.firing_rates(flow.with_value(name, span[0]), name, span, self.points, self.seconds),
                flow.titles[0],
                listed=len(alike) > 1,
            )
            for flow in alike
        ]
        across, left_out = _titled(name, unit), len(flows) - len(alike)
        names = [across, *(f"{line.name} (Hz)" for line in lines)]
        return Chart(
            lines + (_present(alike[0].parameters[name][0], span, lines) if len(alike) == 1 else []),
            Axis(across, limits=span),
            Axis("Firing rate (Hz)", includes=(0.0,)),
            caption=f"{counted(left_out, 'neuron')} without {name} left out" if left_out else "",
            table=lambda: Numbers(names, np.column_stack([lines[0].x, *(line.y for line in lines)])),
        )


def _few(things: Sequence[Rows]) -> list[Neuron]:
    """Up to eight neurons. The first of a group stands for it."""
    each = (Neurons.of(thing.sim, thing)[: 1 if thing.table_name == "groups" else 8] for thing in things[:8])
    return [neuron for neurons in each for neuron in neurons if has_flow(neuron)][:8]


def _present(value: float, span: Range, series: Sequence[Points]) -> list[Line]:
    """An upright line at the value that the parameter has now."""
    heights = np.concatenate([np.zeros(0), *(each.y[np.isfinite(each.y)] for each in series)])
    if not (len(heights) and span[0] <= value <= span[1]):
        return []
    return [Line([value, value], [heights.min(), heights.max()], "now", faint=True, dashed=True, listed=False)]
