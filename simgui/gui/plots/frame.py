"""Where a chart's numbers fall on the screen, and which of them the cursor points at."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simgui.model.columns import Floats
from simgui.simulation.charts import Arrows, Axis, Bars, Chart, Image, Line, Points, Span, Ticks, Words

Range = tuple[float, float]
_FAR = 1e5
_HUGE = 1e150
_REACH = 14


def scaled(axis: Axis, values: ArrayLike) -> Floats:
    """Along the axis as it is drawn. What a logarithmic axis cannot show becomes NaN."""
    values = np.asarray(values, float)
    return np.log10(np.where(values > 0, values, np.nan)) if axis.log else values


def fitted(chart: Chart, side: int) -> Range:
    """The range of the x (0) or the y axis (1) that shows everything."""
    axis = (chart.x, chart.y)[side]
    parts: list[ArrayLike]
    if axis.limits:
        parts, margin = [axis.limits], 0.0
    elif chart.image:
        parts, margin = [chart.image.edges[2 * side : 2 * side + 2]], 0.0
    else:
        parts, margin = [part for series in chart.series for part in _reaches(series, side)], (0.02, 0.06)[side]
        parts += [(-0.5, len(axis.ticks) - 0.5)] if axis.ticks else []
        parts += [(value, value) for value in axis.includes]
    values = scaled(axis, np.concatenate([np.zeros(0), *map(np.ravel, parts)]))
    if not len(values := values[np.isfinite(values)]):
        return 0.0, 1.0
    low, high = np.clip((values.min(), values.max()), -_HUGE, _HUGE).tolist()
    room = (high - low) * margin if high - low > 1e-9 * abs(high) + 1e-100 else max(abs(high) / 2, 0.5)
    room = max(room, (axis.least - (high - low)) / 2)
    return low - room, high + room


def followed(chart: Chart, side: int, old: Range) -> Range:
    """The range for a live axis that has had `old`. An upright one holds still while the data fit it fairly well."""
    axis, (low, high) = (chart.x, chart.y)[side], fitted(chart, side)
    if axis.limits or chart.image or chart.empty:
        return low, high
    if axis.grows:
        return min(low, old[0]), max(high, old[1])
    slack = (high - low) * 0.04
    fits = old[0] <= low + slack and high - slack <= old[1] and high - low > 0.7 * (old[1] - old[0])
    return old if side and fits else (low, high)


def _reaches(series: object, side: int) -> list[ArrayLike]:
    if isinstance(series, Span):
        return [] if side else [(series.start, series.stop)]
    if not isinstance(series, Points):
        return []
    if side:
        return [series.y, *([] if series.error is None else [series.error]), *([0.0] * isinstance(series, Bars))]
    return [series.x - series.width / 2, series.x + series.width / 2] if isinstance(series, Bars) else [series.x]


@dataclass(frozen=True)
class Frame:
    """A chart within a rectangle of pixels, whose top-left corner is (0, 0)."""

    chart: Chart
    across: Range
    up: Range
    width: float
    height: float

    def x(self, values: ArrayLike) -> Floats:
        return _shares(self.chart.x, self.across, values) * self.width

    def y(self, values: ArrayLike) -> Floats:
        return (1 - _shares(self.chart.y, self.up, values)) * self.height

    def nearest(self, x: float, y: float) -> tuple[int, int] | None:
        """The series and the point at a pixel. Lines and bars answer from any height."""
        best, found = np.inf, None
        for index, series in enumerate(self.chart.series):
            if isinstance(series, Points) and len(series.x) and not isinstance(series, Arrows):
                sideways = np.abs(self.x(series.x) - x)
                distances = np.hypot(sideways, self.y(series.y) - y)
                if isinstance(series, Bars):
                    distances = np.where(
                        sideways <= np.abs(self.x(series.x + series.width / 2) - self.x(series.x)), sideways, np.inf
                    )
                else:
                    distances[(sideways if isinstance(series, Line) else distances) > _REACH] = np.inf
                distances = np.where(np.isnan(distances), np.inf, distances) + _REACH * series.faint
                if distances[point := int(distances.argmin())] < best:
                    best, found = distances[point], (index, point)
        if found is None and (image := self.chart.image):
            (left, right), (first, last) = self.x(image.edges[:2]), self.y(image.edges[2:])
            down, along = (y - first) / (last - first), (x - left) / (right - left)
            if 0 <= down < 1 and 0 <= along < 1:
                rows, columns = image.values.shape
                return self.chart.series.index(image), int(down * rows) * columns + int(along * columns)
        return found

    def reading(self, index: int, point: int) -> tuple[float, float, str]:
        """The pixel of a point, and its numbers in words."""
        series: Any = self.chart.series[index]
        if isinstance(series, Image):
            (xs, ys), (row, column) = series.centres(), divmod(point, series.values.shape[1])
            x, y, value = xs[column], ys[row], series.values[row, column]
            lead = f"{series.name} {'none' if np.isnan(value) else format(value, '.5g')}"
            lead = f"{series.name} {series.classes[int(value)]}" if series.classes and value >= 0 else lead
        else:
            x, y = series.x[point], series.y[point]
            lead = series.words[point] if isinstance(series, Words) else series.name
        across, up = _worded(self.chart.x, self.across, x), _worded(self.chart.y, self.up, y)
        words = [" ".join(each).strip() for each in (across, up)]
        if isinstance(series, Ticks) and self.chart.y.ticks:
            lead = ""
        elif isinstance(series, Line) and series.name and series.listed:
            lead, words = f"{lead} = {up[1]}", words[:1]
        return float(self.x(x)), float(self.y(y)), "  ·  ".join(filter(None, [lead, *words]))


def _worded(axis: Axis, shown: Range, value: float) -> tuple[str, str]:
    """The title and the value, in the unit that the axis shows."""
    title, size = axis.prefixed(max(map(abs, shown)))
    return title, axis.text(value / size)


def _shares(axis: Axis, shown: Range, values: ArrayLike) -> Floats:
    shares = (np.clip(scaled(axis, values), -_HUGE, _HUGE) - shown[0]) / (shown[1] - shown[0])
    return np.clip(1 - shares if axis.inverted else shares, -_FAR, _FAR)
