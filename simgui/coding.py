"""How well an encoder's spikes give its input back."""

import functools
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from simgui.editing.handles import Rows
from simgui.editing.neurons import rules_of
from simgui.editing.recording import Recording
from simgui.errors import InvalidValue
from simgui.model.columns import Floats
from simgui.plots.entries import PlotKind
from simgui.plots.kinds import name_of
from simgui.rules import Encoder
from simgui.simulation.charts import Axis, Chart, Line
from simgui.simulation.simulation import Simulation
from simgui.spec import param

_MOST_STEPS = 50_000_000


def coding_curve(rule: Encoder, dt: float = 0.001, seconds: float = 1.0, points: int = 101) -> tuple[Floats, Floats]:
    """Values from v_min to v_max, and what is estimated for each from the spikes of an encoder that was given it.

    `dt` is the time step and `seconds` how long spikes are counted. Both arrays have `points` values.
    """
    if not isinstance(rule, Encoder):
        raise InvalidValue("rule", "should be an encoder, such as RegularEncoder()")
    trial, sim = CodingCurve(seconds=seconds, points=points), Simulation(dt=dt)
    if (steps := max(sim.steps_in(trial.seconds), 1)) * trial.points > _MOST_STEPS:
        limit = _MOST_STEPS // trial.points * sim.dt
        raise InvalidValue("seconds", f"should be at most {limit:g} for {trial.points:,} points at this time step")
    actual = np.linspace(rule.v_min, rule.v_max, trial.points)
    cells = sim.add_population("cells", trial.points, rule.replace(bias=0.0))
    sim.connect(sim.add_stimulus("values", actual), cells)
    spikes = sim.record(cells, "spikes")
    sim.timeline.run(steps)  # with no caution, since the curve is there to show what the time step does
    return actual, rule.estimate(spikes.times, spikes.neurons, trial.points, sim.time, sim.dt)


class CodingCurve(PlotKind, title="Estimated Against Actual"):
    """How well an encoder's spikes give back each value in its range."""

    kind, icon = "coding", "chart-timeline-variant"
    seconds: float = param(
        10.0, "How long spikes are counted for each value.", title="Count for", unit="s", gt=0, le=1e6
    )
    points: int = param(101, "How many values are tried.", title="Values", ge=2, le=10_000)

    @classmethod
    def suits(cls, thing: Rows) -> bool:
        return any(isinstance(rule, Encoder) for rule in rules_of(thing))

    def depends(self, things: Sequence[Rows]) -> Hashable:
        return things[0].sim.dt, *((name_of(thing), rule) for thing in things for rule in _encoders(thing))

    def chart(self, things: Sequence[Rows], recordings: Sequence[Recording]) -> Chart | Callable[[], Chart]:
        named = [(name_of(thing), rule) for thing in things for rule in _encoders(thing)]
        if len(things) < len(named):
            named = [(f"{name}: {rule.title()}", rule) for name, rule in named]
        return functools.partial(self._tried, named, things[0].sim.dt)

    def _tried(self, encoders: list[tuple[str, Encoder]], dt: float) -> Chart:
        lines = [Line(*coding_curve(rule, dt, self.seconds, self.points), name) for name, rule in encoders]
        error = np.sqrt(np.nanmean(np.concatenate([line.y - line.x for line in lines]) ** 2))
        actual = np.unique([line.x for line in lines])
        return Chart(
            [*lines, Line(actual, actual, "perfect", faint=True, dashed=True)],
            Axis("Actual value"),
            Axis("Estimated value"),
            caption=f"RMSE {round(error, 10):.3g}",
        )


def _encoders(thing: Rows) -> list[Encoder]:
    """The different encoders among its neurons, whatever value each holds just now. A few are enough."""
    encoders = [rule for rule in rules_of(thing) if isinstance(rule, Encoder)][:100]
    return list(dict.fromkeys(rule.replace(bias=0.0) for rule in encoders))[:8]
