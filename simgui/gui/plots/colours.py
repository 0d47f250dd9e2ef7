"""The colours of series and heat maps, in the present theme."""

import functools

import numpy as np
from PySide6.QtGui import QColor, QImage

from simgui.gui.drawing import theme
from simgui.model.columns import Column
from simgui.simulation.charts import Chart, Image, Span

# Red and blue come last, since elsewhere they mean positive and negative.
_LIGHT = ("#6a4fdb", "#e07b00", "#0f9b8e", "#c2409a", "#7a8b12", "#8a5a3c", "#2f74e0", "#e0424a")
_DARK = ("#9d8aff", "#f5a03c", "#35c9b9", "#ee77c8", "#b5c842", "#c79a7a", "#4f93ff", "#f25a62")
_LEVELS = 255


def palette_colour(place: int) -> QColor:
    palette = _DARK if theme.colours() is theme.DARK else _LIGHT
    return QColor(palette[place % len(palette)])


def series_colours(chart: Chart) -> list[QColor]:
    result, taken, solid = [], 0, set()
    for series in chart.series:
        place, faint = getattr(series, "colour", None), getattr(series, "faint", False)
        if place is None and not faint and not isinstance(series, Image | Span):
            place, taken = taken, taken + 1
        colour = theme.colours().muted if place is None else palette_colour(place)
        if not getattr(series, "dashed", False):
            solid.add(place)
        elif place in solid:  # it is to be seen on top of its twin
            colour = theme.mix(colour, theme.colours().text, 0.7)
        result.append(theme.faded(colour, 0.14 if isinstance(series, Span) else 0.6 if faint else 1))
    return result


def scale_of(image: Image) -> tuple[float, float]:
    """The values at the two ends of its colours."""
    if image.limits:
        return image.limits
    values = image.values[np.isfinite(image.values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    if image.signed:
        return -(reach := max(-low, high) or 1.0), reach
    return (low, high) if low < high else (min(low, 0.0), max(high, 0.0) or 1.0)


def brief(value: float, digits: int = 3) -> str:
    """A value of a heat map. Counts stay whole."""
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e6 else f"{value:.{digits}g}"


def heat_levels(image: Image) -> Column:
    """Each cell's place in `heat_colours`."""
    low, high = scale_of(image)
    shares = np.clip((image.values - low) / ((high - low) or 1), 0, 1)
    return np.where(np.isnan(shares), _LEVELS, shares * (_LEVELS - 1)).round().astype(np.uint8)


def heat_pixels(image: Image) -> Column:
    if not image.classes:
        return heat_colours(theme.colours(), image.signed)[heat_levels(image)]
    shades = [theme.mix(theme.colours().field, palette_colour(n), 0.28).rgba() for n in range(len(image.classes))]
    return np.array([*shades, 0], np.uint32)[np.nan_to_num(image.values, nan=-1).astype(int)]


@functools.cache
def heat_colours(colours: theme.Colours, signed: bool) -> Column:
    """Pixels from the lowest level to the highest, and then a clear one for a missing value."""
    shares = np.linspace(0, 1, _LEVELS).tolist()
    ramp = [colours.signed(2 * at - 1) if signed else theme.mix(colours.field, colours.accent, at) for at in shares]
    return np.array([*(colour.rgba() for colour in ramp), 0], np.uint32)


def picture(pixels: Column) -> QImage:
    pixels = np.ascontiguousarray(pixels, np.uint32)
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_ARGB32).copy()
