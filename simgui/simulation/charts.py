"""Charts as plain data. Any module can describe one; the window's `ChartView` draws it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from simgui.formats import disk
from simgui.formats.sheets import sheet_text, write_sheet
from simgui.model.columns import Floats
from simgui.wording import prefix_for


class Numbers(NamedTuple):
    """A chart as a table: headings, a row of values for each point, and perhaps a word for each row."""

    names: Sequence[str]
    values: Floats
    labels: Sequence[str] | None = None


@dataclass(frozen=True)
class Axis:
    title: str = ""
    """With its unit, as in "Time (s)"."""
    _: KW_ONLY
    limits: tuple[float, float] | None = None
    """By default it fits the data."""
    includes: tuple[float, ...] = ()
    """Values that it always shows."""
    least: float = 0.0
    """The narrowest range that it fits itself to."""
    grows: bool = False
    """While it follows a run, it keeps all the range that it has had."""
    log: bool = False
    ticks: Sequence[str] = ()
    """The names of the categories at 0, 1, 2 and so on."""
    whole: bool = False
    """It counts things, so only whole numbers are marked."""
    inverted: bool = False
    marked_from: float = -np.inf
    """Lower values get no mark."""

    def prefixed(self, reach: float) -> tuple[str, float]:
        """Its title for values up to `reach`, as "v (mV)" for "v (V)", and what they are to be divided by."""
        if self.log or not (found := re.fullmatch(r"([^()]*)\((\w)\)", self.title)):
            return self.title, 1.0
        symbol, size = prefix_for(found[2], reach)
        return f"{found[1]}({symbol})", size

    def text(self, value: float) -> str:
        if 0 <= (place := round(value) if np.isfinite(value) else -1) < len(self.ticks):
            return self.ticks[place]
        return f"{value:,.0f}" if self.whole else f"{value:.5g}"


@dataclass(eq=False)
class Points:
    """What lines, dots, ticks and bars share. NaN leaves a gap."""

    x: Any
    y: Any
    name: str = ""
    """For the legend, the read-out and the table."""
    _: KW_ONLY
    error: Any = None
    """Error bars: a distance for each point, or two rows with the low and the high ends."""
    colour: int | None = None
    """A place in the theme's palette. By default each series takes the next."""
    faint: bool = False
    """For comparison: thin and pale, and grey unless it has a colour."""
    listed: bool = True
    """Whether the legend names it."""
    entry: str = ""
    """A word for the legend in place of its name. Series with the same word share one entry."""

    def __post_init__(self) -> None:
        self.x, self.y = np.asarray(self.x, float), np.asarray(self.y, float)
        if self.x.ndim != 1 or self.x.shape != self.y.shape:
            raise ValueError(f"x and y should be equally long lists, not {self.x.shape} and {self.y.shape}")
        if self.error is not None:
            error = np.asarray(self.error, float)
            self.error = error if error.ndim == 2 else np.array([self.y - error, self.y + error])


@dataclass(eq=False, kw_only=True)
class Line(Points):
    dashed: bool = False
    marked: bool = False
    """Each point also gets a dot."""


@dataclass(eq=False, kw_only=True)
class Dots(Points):
    mark: Literal["dot", "ring", "cross"] = "dot"


@dataclass(eq=False, kw_only=True)
class Arrows(Points):
    """A short arrow at each point, in the direction of (`dx`, `dy`) in the axes' units."""

    dx: Any
    dy: Any


@dataclass(eq=False, kw_only=True)
class Words(Points):
    """A word centred on each point, at most one unit of x wide, or else `hanging` down from it."""

    words: Sequence[str]
    hanging: bool = False


class Ticks(Points):
    """A short upright stroke for each event, in the row `y`, as in a spike raster. Millions are fine."""


@dataclass(eq=False, kw_only=True)
class Bars(Points):
    width: float = 0.8
    signed: bool = False
    """Red above zero and blue below, instead of one colour."""


@dataclass(eq=False)
class Image:
    """A heat map. `values[row, column]` is centred on x = column and y = row, unless `extent` says otherwise."""

    values: Any
    name: str = "Value"
    _: KW_ONLY
    extent: tuple[float, float, float, float] | None = None
    """The outer edges: first x, last x, first y, last y."""
    signed: bool = False
    """From blue through 0 to red, instead of from pale to strong."""
    limits: tuple[float, float] | None = None
    numbered: bool = False
    """Cells show their values where there is room."""
    classes: Sequence[str] = ()
    """The values are places among these names, and each takes a pale shade of that colour of the palette."""

    def __post_init__(self) -> None:
        self.values = np.atleast_2d(np.asarray(self.values, float))

    @property
    def edges(self) -> tuple[float, float, float, float]:
        rows, columns = self.values.shape
        return self.extent or (-0.5, columns - 0.5, -0.5, rows - 0.5)

    def centres(self) -> tuple[Floats, Floats]:
        """The x of each column and the y of each row."""
        (left, right, first, last), (rows, columns) = self.edges, self.values.shape
        return (
            left + (np.arange(columns) + 0.5) * (right - left) / columns,
            first + (np.arange(rows) + 0.5) * (last - first) / rows,
        )


@dataclass(eq=False)
class Span:
    """A shaded stretch of the x axis, such as a phase of a trial."""

    start: float
    stop: float
    name: str = ""
    colour: int | None = None


Series = Points | Image | Span


@dataclass(frozen=True, eq=False)
class Chart:
    series: Sequence[Series] = ()
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    _: KW_ONLY
    caption: str = ""
    """One line above it, such as a live error."""
    hint: str = ""
    """What to do next, shown while it has no data."""
    square: bool = False
    """A unit is equally long on both axes."""
    table: Callable[[], Numbers] | None = None
    """Its numbers, if they are not simply those of its series."""

    @property
    def points(self) -> list[Points]:
        return [series for series in self.series if isinstance(series, Points)]

    @property
    def image(self) -> Image | None:
        return next((series for series in self.series if isinstance(series, Image) and series.values.size), None)

    @property
    def empty(self) -> bool:
        return self.image is None and not any(len(series.x) for series in self.points)

    def numbers(self) -> Numbers:
        """Series over the same x get a column each. Otherwise each point has a row, labelled with its series."""
        if self.table:
            return self.table()
        if self.image:
            return self._grid(self.image)
        across, up, points = self.x.title or "x", self.y.title or "y", self.points
        if not points:
            return Numbers([across, up], np.zeros((0, 2)))
        if all(np.array_equal(series.x, points[0].x) for series in points):
            names, columns = [across], [points[0].x]
            for series in points:
                name, ends = series.name or up, [] if series.error is None else list(series.error)
                names += [name, f"{name} low", f"{name} high"][: 1 + len(ends)]
                columns += [series.y, *ends]
            labels = [self.x.text(x) for x in points[0].x] if self.x.ticks else None
            return Numbers(names, np.column_stack(columns), labels)
        names = [across, up, "low", "high"][: 4 if any(series.error is not None for series in points) else 2]
        rows = [np.column_stack([s.x, s.y, *((s.y, s.y) if s.error is None else s.error)]) for s in points]
        labels = [f"{s.name} {self.x.text(x) if self.x.ticks else ''}".strip() for s in points for x in s.x]
        return Numbers(names, np.concatenate(rows)[:, : len(names)], labels)

    def csv(self) -> str:
        return sheet_text(*self.numbers())

    def save_csv(self, path: disk.PathLike) -> None:
        write_sheet(path, *self.numbers())

    def _grid(self, image: Image) -> Numbers:
        xs, ys = image.centres()
        names = [self.y.title or "y", *(f"{self.x.title or 'x'} {self.x.text(x)}" for x in xs)]
        labels = [self.y.text(y) for y in ys] if self.y.ticks else None
        return Numbers(names, np.column_stack([ys, image.values]), labels)
