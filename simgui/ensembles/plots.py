"""The kinds of plot that show how ensembles compute."""

import dataclasses
import math
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from simgui.editing.handles import Rows
from simgui.editing.smoothing import lowpass, smoothed_further
from simgui.ensembles.groups import Ensemble, VectorGroup
from simgui.ensembles.ideal import Ideal
from simgui.ensembles.projections import VectorProjection
from simgui.plots.entries import PlotKind
from simgui.plots.feeds import Feed
from simgui.plots.kinds import MOST_SAMPLES, name_of, waiting_hint
from simgui.rules.tuning import covering_points
from simgui.simulation.charts import Axis, Chart, Dots, Line
from simgui.simulation.plot_kinds import TimeSeries
from simgui.spec import param

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

_POINTS = 201
_MOST_OUTPUTS = 8
_SETTLING = 0.3
_MOST_IDEAL_SAMPLES = 100_000


def _has_decoders(thing: Rows) -> bool:
    return isinstance(thing, Ensemble) or (isinstance(thing, VectorProjection) and thing.decoded)


def _state_of(thing: Rows) -> Hashable:
    """Changes with its decoders."""
    if isinstance(thing, Ensemble):
        return thing.tuning, thing.role, thing.name
    return _state_of(thing.source), thing.links, name_of(thing), thing.learning and thing.sim.steps


def _numbered(name: str, count: int) -> list[str]:
    return [name] if count == 1 else [f"{name} [{place}]" for place in range(min(count, _MOST_OUTPUTS))]


class Decoded(TimeSeries, title="Decoded Value"):
    """The value that an ensemble or read-out holds, beside the ideal answer."""

    kind, icon = "decoded", "chart-timeline-variant"
    offered: ClassVar[bool] = True
    presets: ClassVar = {}
    smoothing: float = param(0.01, "Smooths the values with this time constant.", unit="s", ge=0, le=1e6)
    ideal: bool = param(True, "Also show what perfect neurons would give, and the RMSE from it.", title="Ideal answer")

    @classmethod
    def suits(cls, thing: Rows) -> bool:
        return isinstance(thing, VectorGroup)

    def unused(self) -> set[str]:
        return {"variable", "mean", "most"}

    def heading(self) -> str:
        return "Decoded"

    def feeds(self, things: Sequence[Rows]) -> list[Feed]:
        origins = [origin for ideal in self._ideals(things).values() for origin in ideal.origins]
        fine = self._every_of_ideal(things[0].sim)
        return [*map(self.feed, things), *(Feed(origin, every=fine) for origin in origins)]

    def every(self, sim: Simulation, samples: int = MOST_SAMPLES) -> int:
        fine = self._every_of_ideal(sim)
        return math.ceil(super().every(sim, samples) / fine) * fine

    def _every_of_ideal(self, sim: Simulation) -> int:
        """Its synapses need finer samples than the lines do, or it would lag behind."""
        return super().every(sim, _MOST_IDEAL_SAMPLES)

    def chart(self, things: Sequence[Any], recordings: Sequence[Any]) -> Chart:
        sim, spare = things[0].sim, iter(recordings[len(things) :])
        (across, unit), lines, errors = self.time_axis(sim), list[Line](), []
        ideals, first = self._ideals(things), 0
        recorded = {thing: [next(spare) for _ in ideal.origins] for thing, ideal in ideals.items()}
        for thing, trace in zip(things, recordings, strict=False):
            steps, values = self.samples(sim, trace)
            names = _numbered(name_of(thing), thing.dimensions)
            lines += [
                Line(steps * unit, values[:, i], name, colour=first + i, marked=len(steps) == 1)
                for i, name in enumerate(names)
            ]
            lines += self.comparison(sim, trace, names, first)
            if thing in ideals:
                origins = recorded[thing]
                if count := min(len(steps), len(wanted := self._ideal_samples(sim, ideals[thing], origins))):
                    times, wanted = steps[-count:] * unit, wanted[-count:]
                    lines += [
                        Line(times, wanted[:, i], f"ideal {name}", dashed=True, colour=first + i, entry="ideal")
                        for i, name in enumerate(names)
                    ]
                    error = np.sqrt(np.nanmean((values[-count:] - wanted) ** 2))
                    errors.append(f"{error:.3g}" + f" ({name_of(thing)})" * (len(things) > 1))
            first += len(names)
        caption = "RMSE " + ", ".join(errors) if errors else ""
        radii = (sign * thing.radius for thing in things if isinstance(thing, Ensemble) for sign in (-1, 1))
        return Chart(lines, across, Axis("Value", includes=(0.0, *radii)), caption=caption, hint=waiting_hint(sim))

    def _ideals(self, things: Sequence[Any]) -> dict[Any, Ideal]:
        return {thing: ideal for thing in things if self.ideal and (ideal := Ideal(thing)).exists}

    def _ideal_samples(self, sim: Simulation, ideal: Ideal, origins: list[Any]) -> Any:
        windows = [self.window(sim, origin, lead=round(_SETTLING / sim.dt)) for origin in origins]
        if not (count := min(len(steps) for steps, _ in windows)):
            return ()
        steps, fine, every = windows[0][0][-count:], origins[0].every, self.every(sim)
        values = ideal.values([each[-count:] for _, each in windows], sim.dt * fine, from_rest=steps[0] <= fine)
        if early := self.early_smoothing(sim, every):  # in two parts, as the decoded value is
            values = lowpass(values, sim.dt * fine / early, values[0] * (steps[0] > fine))
        start = values[0] * (steps[0] > every)
        return smoothed_further(values[steps % every == 0], sim.dt * every, early, self.smoothing, start)


class TuningCurves(PlotKind, title="Tuning Curves"):
    """How fast each of an ensemble's neurons fires for each value."""

    kind, icon, several = "tuning", "chart-bell-curve-cumulative", False
    offered: ClassVar[bool] = True
    most: int = param(50, "Of more neurons, so many are shown, evenly spread.", title="Lines", ge=1, le=500)

    @classmethod
    def suits(cls, thing: Rows) -> bool:
        return isinstance(thing, Ensemble)

    def depends(self, things: Sequence[Rows]) -> Hashable:
        return _state_of(things[0])

    def chart(self, things: Sequence[Any], recordings: Sequence[Any]) -> Chart:
        ensemble, tuning = things[0], things[0].tuning
        size, along = len(ensemble), np.linspace(-1, 1, _POINTS)[:, None]
        shown = np.sort(ensemble.order[np.linspace(0, size - 1, min(size, self.most)).round().astype(int)])
        slopes = tuning.encoders if ensemble.dimensions == 1 else tuning.gain[:, None]
        part = dataclasses.replace(tuning, encoders=slopes[shown], bias=tuning.bias[shown])
        rates = ensemble.role.solver(part).rates(along)
        lines = [
            Line(along[:, 0] * ensemble.radius, curve, f"neuron {neuron}", listed=False)
            for neuron, curve in zip(shown, rates.T, strict=True)
        ]
        across = Axis("Value" if ensemble.dimensions == 1 else "Value along each neuron's encoder")
        caption = f"{len(shown):,} of {size:,} neurons" if len(shown) < size else ""
        return Chart(lines, across, Axis("Firing rate (Hz)"), caption=caption)


class Decoders(PlotKind, title="Decoders"):
    """The weight that a connection gives each neuron's firing rate. Select two to compare them."""

    kind, icon = "decoders", "chart-scatter-plot-hexbin"
    offered: ClassVar[bool] = True
    suits = staticmethod(_has_decoders)

    def depends(self, things: Sequence[Rows]) -> Hashable:
        return tuple(map(_state_of, things))

    def chart(self, things: Sequence[Any], recordings: Sequence[Any]) -> Chart:
        decoders = [thing.decoders for thing in things]
        longest = max(map(len, decoders))
        dots = [
            Dots(np.arange(longest), np.append(column, np.full(longest - len(column), np.nan)), name)
            for thing, own in zip(things, decoders, strict=True)
            for name, column in zip(_numbered(name_of(thing), own.shape[1]), own.T, strict=False)
        ]
        alike = len(things) > 1 and all(np.array_equal(own, decoders[0]) for own in decoders)
        return Chart(dots, Axis("Neuron", whole=True), Axis("Decoder (per Hz)"), caption="Identical" * alike)


class FunctionFit(PlotKind, title="Target and Decoded Function"):
    """The function that a connection should compute, what its decoders give from steady rates, and the error."""

    kind, icon, several = "fit", "function-variant", False
    offered: ClassVar[bool] = True
    suits = staticmethod(_has_decoders)

    def heading(self) -> str:
        return "Function"

    def depends(self, things: Sequence[Rows]) -> Hashable:
        return _state_of(things[0])

    def chart(self, things: Sequence[Any], recordings: Sequence[Any]) -> Chart:
        thing = things[0]
        ensemble = thing if isinstance(thing, Ensemble) else thing.source
        points = covering_points(1, ensemble.dimensions) * ensemble.radius
        decoded, target = ensemble.rates(points) @ thing.decoders, _target(thing, points)
        names = _numbered("", decoded.shape[1])
        if target is None:
            shape = Line if ensemble.dimensions == 1 else Dots
            lines = [shape(points[:, 0], decoded[:, i], f"decoded{name}") for i, name in enumerate(names)]
            return Chart(lines, Axis("x" if ensemble.dimensions == 1 else "x[0]"), Axis("Value"))
        caption = f"RMSE {np.sqrt(np.mean((decoded - target) ** 2)):.3g}"
        if ensemble.dimensions > 1:
            ends = [target.min(), target.max()]
            dots = [Dots(target[:, i], decoded[:, i], f"decoded{name}") for i, name in enumerate(names)]
            exact = Line(ends, ends, "exact", dashed=True, faint=True)
            return Chart([*dots, exact], Axis("Target"), Axis("Decoded"), caption=caption)
        curves = (("decoded", decoded), ("target", target), ("error", decoded - target))
        series = [
            Line(points[:, 0], values[:, i], word + name, dashed=word == "target")
            for i, name in enumerate(names)
            for word, values in curves
        ]
        return Chart(series, Axis("x"), Axis("Value"), caption=caption)


def _target(thing: Any, points: Any) -> Any:
    """None for a connection that learns, and for a Python function that a file could not keep."""
    if isinstance(thing, Ensemble):
        return points
    mapping = thing.mapping()
    if thing.learning or mapping.function is None:
        return None
    return mapping.unchecked(points, mapping.function) @ mapping.transform().T
