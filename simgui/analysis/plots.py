"""Plots of the statistics of spikes, of rhythms, and of many neurons' activity over time."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from simgui import rules
from simgui.analysis.measures import FINEST_BIN, WINDOW
from simgui.analysis.statistics import Spectrum, Trains, bin_steps, coincidences, strongest_rhythm
from simgui.editing.clock import counts_seconds
from simgui.editing.groups import Group
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons, all_spiking, any_spiking
from simgui.editing.recording import Spikes, Trace
from simgui.model.columns import Floats, Ids
from simgui.plots.feeds import Feed
from simgui.plots.kinds import USUAL, OverTime, Traced, axis_title, name_of, names_in, share_caption, waiting_hint
from simgui.simulation.charts import Axis, Bars, Chart, Image, Line
from simgui.spec import param

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

_MOST_BINS = 1000
_QUICK_SPIKES = 20_000
"""The statistics of more are left to a worker."""
_MOST_SAMPLES = 100_000
_MEAN_OF, _MAP_ROWS, _MAP_COLUMNS, _NAMED_ROWS = 200, 200, 400, 12


def _seconds(default: float, help: str, **traits: Any) -> Any:
    return param(default, help, unit="s", **({"gt": 0} if "ge" not in traits else {}), le=1e9, **traits)


def _span() -> Any:
    return _seconds(10.0, "How far back it looks.", title="Span")


def _start(sim: Simulation, span: int, *recordings: Spikes) -> int:
    """The step after which the recordings hold all the spikes in view."""
    return min(max(sim.steps - span, 0, *(each.since for each in recordings)), sim.steps)


def _trains(sim: Simulation, spikes: Spikes, start: int) -> Trains:
    steps, neurons = spikes.between(start, sim.steps)
    ids = spikes.tap.ids
    able = sim.model.neurons.has(ids)
    able[able] = Neurons(sim, ids[able]).spiking
    kept = able[neurons]
    return Trains(steps[kept] - start - 1, (able.cumsum() - 1)[neurons[kept]], int(able.sum()), sim.steps - start)


def _number(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:.3g}"


class OfSpikes(OverTime):
    seconds: float = _span()

    @classmethod
    def suits(cls, thing: Rows) -> bool:
        return any_spiking(thing)

    def feeds(self, things: Sequence[Rows]) -> list[Feed]:
        return [Feed(thing, "spikes") for thing in things]

    def chart(self, things: Sequence[Rows], recordings: Sequence[Spikes]) -> Chart | Callable[[], Chart]:
        sim = things[0].sim
        start = _start(sim, self.span(sim), *recordings)
        trains = [_trains(sim, each, start) for each in recordings]
        if not any(len(each.steps) for each in trains):
            return Chart(hint="No spikes." if sim.steps > start else waiting_hint(sim))
        work = functools.partial(self.of_trains, sim.dt, list(map(name_of, things)), trains, start)
        return work if sum(len(each.steps) for each in trains) > _QUICK_SPIKES else work()

    def of_trains(self, dt: float, names: list[str], trains: list[Trains], start: int) -> Chart:
        """`start` is the step after which the trains begin."""
        raise NotImplementedError


class Intervals(OfSpikes, title="Interval Histogram"):
    """How the times between a neuron's spikes are spread, with their coefficient of variation (CV)."""

    kind, icon = "intervals", "chart-bell-curve"
    bins: int = param(40, "How many bars share the range, at most.", ge=1, le=_MOST_BINS)

    def of_trains(self, dt: float, names: list[str], trains: list[Trains], start: int) -> Chart:
        intervals, unit = [each.intervals()[0] for each in trains], 1000 * dt
        if not len(pooled := np.concatenate(intervals)):
            return Chart(hint="No neuron has fired twice yet.")
        width = math.ceil(pooled.max() / self.bins)
        bins = math.ceil(pooled.max() / width)
        centres = (np.arange(bins) * width + (width + 1) / 2) * unit
        series = [
            Bars(centres, np.bincount((own - 1) // width, minlength=bins), name, width=0.94 * width * unit)
            for name, own in zip(names, intervals, strict=True)
        ]
        caption = f"mean {pooled.mean() * unit:.3g} ms, CV {', '.join(_number(each.cv()) for each in trains)}"
        return Chart(series, Axis("Interval (ms)", includes=(0,)), Axis("Count", whole=True), caption=caption)


class FanoFactor(OfSpikes, title="Fano Factor"):
    """The variance over the mean of a neuron's spike counts, for windows of many lengths. Poisson spikes give 1."""

    kind, icon = "fano", "sigma"

    def of_trains(self, dt: float, names: list[str], trains: list[Trains], start: int) -> Chart:
        usual = bin_steps(dt, WINDOW)
        windows = np.unique((usual * 2.0 ** np.arange(-6, 12)).round().clip(1).astype(int))
        if not len(windows := windows[windows <= trains[0].length // 5]):
            return Chart(hint="It needs a longer run.")
        series = [
            Line(windows * dt * 1000, [own.fano(window) for window in windows], name, marked=True)
            for name, own in zip(names, trains, strict=True)
        ]
        values = ", ".join(_number(line.y[windows == usual][0]) for line in series if usual in windows)
        axes = Axis("Window (ms)", log=True), Axis("Fano factor", includes=(0, 1))
        return Chart(series, *axes, caption=values and f"{values} in windows of {usual * dt * 1000:g} ms")


class PeriStimulus(OfSpikes, title="Peri-stimulus Histogram"):
    """The firing rate by the time since a repeated stimulus began, on average over the repeats."""

    kind, icon = "psth", "chart-timeline-variant"
    period: float = _seconds(1.0, "The time from one stimulus to the next.")
    onset: float = _seconds(0.0, "When the first stimulus begins.", ge=0)
    bins: int = param(50, "How many bars share a period, at most.", ge=1, le=_MOST_BINS)

    def suggested(self, things: Sequence[Rows]) -> Self:
        """The timing of the first stimulus that repeats."""
        for role in things[0].sim.model.groups["role"]:
            if isinstance(role, rules.Stimulus) and 0 < (period := role.cycle()[0]) <= 1e7:
                return self.replace(period=period, onset=role.cycle()[1], seconds=max(self.seconds, 20 * period))
        return self

    def of_trains(self, dt: float, names: list[str], trains: list[Trains], start: int) -> Chart:
        period, onset = self.period / dt, self.onset / dt
        width = max(math.ceil(period / self.bins - 1e-9), 1)
        bins, first = max(math.ceil(period / width - 1e-9), 1), max(math.ceil(onset - start - 1e-9), 0)
        if first >= trains[0].length:
            return Chart(hint=f"It begins at the onset, {self.onset:g} s.")

        def counted(steps: Ids) -> Ids:
            """Each step belongs to the bin in which its middle lies."""
            places = ((steps[steps >= first] + start + 0.5 - onset) % period // width).astype(int)
            return np.bincount(places.clip(0, bins - 1), minlength=bins)

        # A very long span is measured by its last steps, which visit the bins in the same proportions.
        seen = min(length := trains[0].length - first, 20 * _MOST_SAMPLES)
        exposure = counted(np.arange(trains[0].length - seen, trains[0].length)) * (length / seen) * dt
        times, exposure = (np.arange(bins) + 0.5) * width * dt, np.where(exposure, exposure, np.nan)
        series = [
            Bars(times, counted(own.steps) / exposure / own.size, name, width=width * dt)
            for name, own in zip(names, trains, strict=True)
        ]
        axes = Axis("Time since onset (s)", limits=(0, bins * width * dt)), Axis("Firing rate (Hz)")
        return Chart(series, *axes, caption=f"{length / period:.3g} repeats")


class Correlogram(OfSpikes):
    """The firing rate around a spike of the same neuron or of another. It is flat if they are independent."""

    kind, icon = "correlogram", "chart-bell-curve-cumulative"
    lag: float = _seconds(0.05, "How far it looks before and after a spike.", title="Longest lag")
    bin: float = _seconds(0.001, "The width of a bin.")
    own: bool = param(False, "Pair each neuron's spikes with its own, and not with the others'.", title="Same neuron")

    def of_trains(self, dt: float, names: list[str], trains: list[Trains], start: int) -> Chart:
        first = trains[0]
        width = max(bin_steps(dt, max(self.bin, 2 * self.lag / _MOST_BINS)), first.length // (10 * _MOST_SAMPLES))
        lags, bins = max(round(self.lag / dt / width), 1), first.length // width
        if bins <= lags:
            return Chart(hint="It needs a span, and a run, longer than the longest lag.")
        offsets = np.arange(-lags, lags + 1)

        def line(name: str, pairs: Floats, sources: Trains, targets: int) -> Line:
            """Fewer spikes have room for a long lag."""
            spikes = max(sources.binned(width).sum(), 1) * (1 - abs(offsets) / bins)
            return Line(offsets * width * dt * 1000, pairs / spikes / targets / (width * dt), name)

        if len(trains) == 1 and first.size == 2 and not self.own:
            trains = [
                Trains(first.steps[own], first.neurons[own] * 0, 1, first.length)
                for own in (first.neurons == 0, first.neurons == 1)
            ]
            first, names = trains[0], ["the first", "the second"]
        if len(trains) > 1 and not self.own:
            series = [
                line(name, coincidences(first.binned(width), other.binned(width), lags), first, other.size)
                for name, other in zip(names[1:], trains[1:], strict=True)
            ]
            return self._chart(series, f"{', '.join(names[1:])} around a spike of {names[0]}")
        series, alone = [], self.own or first.size == 1
        for name, each in zip(names, trains, strict=True):
            if (pairs := each.own_pairs(width, lags)) is None:
                return Chart(hint="There are too many pairs of spikes. Shorten the span or the longest lag.")
            if not alone:
                counts = each.binned(width)
                pairs = coincidences(counts, counts, lags) - pairs - counts.sum() * (offsets == 0)
            series.append(line(name, pairs, each, 1 if alone else each.size - 1))
        return self._chart(series, "around its own spikes" if alone else "around the other neurons' spikes")

    def _chart(self, series: list[Line], caption: str) -> Chart:
        return Chart(series, Axis("Lag (ms)"), Axis("Firing rate (Hz)", includes=(0,)), caption=caption)


class PowerSpectrum(Traced, title="Power Spectrum"):
    """The rhythms in a firing rate, or in the mean of any changing value."""

    kind, icon = "spectrum", "sine-wave"
    seconds: float = _span()
    highest: float = param(250.0, "The highest frequency that it shows.", title="Up to", unit="Hz", gt=0, le=1e9)

    def unused(self) -> set[str]:
        return {"smoothing"}

    def suggested(self, things: Sequence[Rows]) -> Self:
        return self

    def span(self, sim: Simulation) -> int:
        """No longer than its samples can cover, or the frequencies that it shows would pass for lower ones."""
        widest = max(int(0.5 / self.highest / sim.dt), 1) if counts_seconds(sim.model) else 1
        return min(super().span(sim), _MOST_SAMPLES * widest)

    def feeds(self, things: Sequence[Rows]) -> list[Feed]:
        every = self.every(things[0].sim, _MOST_SAMPLES)
        return [
            Feed(thing, "spikes")
            if self.variable in (USUAL, "rate") and any_spiking(thing) and not _decodes(thing)
            else Feed(thing, self.variable_for(thing), every=every, most=_MEAN_OF, mean=True)
            for thing in things
        ]

    def chart(self, things: Sequence[Rows], recordings: Sequence[Spikes | Trace]) -> Chart:
        sim, series, peaks = things[0].sim, [], []
        timed = counts_seconds(sim.model)
        unit = 1.0 if timed else sim.dt
        for thing, recording in zip(things, recordings, strict=True):
            if isinstance(recording, Spikes):
                trains = _trains(sim, recording, _start(sim, self.span(sim), recording))
                finest = min(FINEST_BIN, 0.5 / self.highest)
                width = max(bin_steps(sim.dt, finest), trains.length // _MOST_SAMPLES)
                values = trains.binned(width) / (trains.size * width * sim.dt)
            else:
                width, values = recording.every, self.window(sim, recording)[1][:, 0].clip(-1e100, 1e100)
            if len(values) >= 16:
                spectrum = Spectrum.of(values, width * sim.dt)
                shown = spectrum.frequencies <= (self.highest if timed else np.inf)
                series.append(Line(spectrum.frequencies[shown] * unit, spectrum.power[shown] / unit, name_of(thing)))
                peak = strongest_rhythm(values, width * sim.dt, spectrum)
                peaks.append(f"{peak * unit:.3g}{' Hz' * timed}" if peak else "none")
        across = Axis("Frequency (Hz)" if timed else "Cycles per step")
        caption = f"peak: {', '.join(peaks)}" if peaks else ""
        if self.span(sim) < min(super().span(sim), sim.steps):
            caption += f", in the last {self.span(sim) * sim.dt:,.4g} s"
        return Chart(series, across, Axis("Power density", includes=(0,)), caption=caption, hint=waiting_hint(sim))


def _decodes(thing: Rows) -> bool:
    return isinstance(thing, Group) and bool(thing.role.usual_smoothing)


class HeatMap(Traced, title="Heat Map over Time"):
    """A row for each neuron or link, with its value over time as a shade."""

    kind, icon, several = "heat-map", "gradient-horizontal", False

    def heading(self) -> str:
        return "Heat map"

    def feeds(self, things: Sequence[Rows]) -> list[Feed]:
        (thing,) = things
        variable = self.variable_for(thing)
        if variable is None and all_spiking(thing) and not _decodes(thing):
            variable = "rate"
        return [self.feed(thing, variable, _MAP_COLUMNS, most=_MAP_ROWS)]

    def chart(self, things: Sequence[Rows], recordings: Sequence[Trace]) -> Chart:
        sim, (trace,) = things[0].sim, recordings
        (across, unit), (steps, values), every = self.time_axis(sim), self.samples(sim, trace), trace.every
        if not values.size:
            return Chart(hint=waiting_hint(sim))
        # Samples are uneven after a gap or a change of the time step, so each column takes the next one.
        columns = np.arange(steps[0], steps[-1] + 1, every)
        rows, total = values.shape[1], trace.total * len(trace.variables)
        extent = (columns[0] - every) * unit, columns[-1] * unit, -0.5, total - 0.5
        shades = values[steps.searchsorted(columns)].T
        image = Image(shades, axis_title(recordings), extent=extent, signed=bool(shades.min() < 0 < shades.max()))
        names = names_in(sim, trace, recordings) if total <= _NAMED_ROWS else []
        up = Axis("" if names else "Index", limits=extent[2:], ticks=names, whole=True)
        return Chart([image], across, up, caption=share_caption(rows, total))
