"""From values to colours, and the line that explains them."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from simgui.gauge.colouring import Colouring
from simgui.gui.drawing import theme
from simgui.gui.forms.numbers import short_text
from simgui.gui.gauge.painting import Ink, paint_marks
from simgui.gui.plots.colours import palette_colour

HEIGHT = 18
_LEVELS = 41
_COLOURS = 7
"""Of the charts' palette. Its last is red, which here is for the present state."""
_CORNERS = (0, 4, 3, 5)
_EARLY, _MIDDLE, _LATE = map(QColor, ("#6a4fdb", "#16a394", "#c9c21f"))
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class Legend:
    """`shades` has each value's place among `inks`. The first ink is for what is unknown."""

    def __init__(self, colouring: Colouring, neutral: QColor, strength: float = 1.0) -> None:
        """`neutral` is the colour of an activation of 0, and `strength` how far from it the largest gets."""
        self._colouring, values, colours = colouring, colouring.values, theme.colours()
        known = ~np.isnan(values)
        self._any = bool(known.any())
        self._low: float = values[known].min() if self._any else 0.0
        self._high: float = values[known].max() if self._any else 0.0
        if colouring.signed:
            self._low, self._high = min(self._low, 0.0), max(self._high, 0.0)
        if colouring.names is not None:
            inks = [_category(number) for number in range(len(colouring.names))]
        else:
            values = np.rint((values / 2 - self._low / 2) / (self._high / 2 - self._low / 2 or 1) * (_LEVELS - 1))
            if colouring.signed:
                ends = np.array([self._low, self._high]) / (max(-self._low, self._high) or 1)
                levels = np.linspace(ends[0], ends[1], _LEVELS) * strength
                inks = [
                    Ink(theme.mix(neutral, colours.positive if v > 0 else colours.negative, abs(v))) for v in levels
                ]
            else:
                inks = [
                    Ink(theme.mix(_MIDDLE, _LATE if v > 0 else _EARLY, abs(v))) for v in np.linspace(-1, 1, _LEVELS)
                ]
        self.inks = [Ink(colours.outline), *inks]
        self.shades = np.where(known, values + 1, 0).astype(np.int64)

    def paint(self, painter: QPainter, area: QRectF) -> None:
        area, names = QRectF(area), self._colouring.names
        painter.setFont(theme.font(11, bold=True))
        _write(painter, area, self._colouring.title, area.width() * 0.45)
        painter.setFont(theme.font(11))
        if not self._any:
            _write(painter, area, "none")
        elif names is None:
            self._paint_scale(painter, area)
        else:
            self._paint_categories(painter, area, names)

    def _paint_categories(self, painter: QPainter, area: QRectF, names: tuple[str, ...]) -> None:
        for number, name in enumerate(names):
            room = min(painter.fontMetrics().horizontalAdvance(name), 90) + (38 if name != names[-1] else 11)
            if room > area.width():
                _write(painter, area, f"+{len(names) - number}")
                break
            paint_marks(painter, np.array([[area.left() + 4], [area.center().y()]]), self.inks[number + 1], 4)
            area.setLeft(area.left() + 11)
            _write(painter, area, name, 90)

    def _paint_scale(self, painter: QPainter, area: QRectF) -> None:
        low, high = (short_text(end) if self._colouring.signed else f"{end:,.0f}" for end in (self._low, self._high))
        _write(painter, area, low)
        width = min(90, area.width() - painter.fontMetrics().horizontalAdvance(high) - 6)
        bar = QRectF(area.left() - 3, area.center().y() - 4, max(width, 10), 8)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for place, ink in zip(np.linspace(0, 1, _LEVELS), self.inks[1:], strict=True):
            gradient.setColorAt(place, ink.colour)
        painter.setPen(theme.colours().line)
        painter.setBrush(gradient)
        painter.drawRoundedRect(bar, 2, 2)
        area.setLeft(bar.right() + 5)
        _write(painter, area, high)


def _category(number: int) -> Ink:
    return Ink(palette_colour(number % _COLOURS), _CORNERS[number % len(_CORNERS)])


def _write(painter: QPainter, area: QRectF, text: str, most: float = 1000) -> None:
    """At the left of the area, which then starts after it."""
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(most))
    painter.setPen(theme.colours().text)
    painter.drawText(area, _LEFT | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip, text)
    area.setLeft(area.left() + painter.fontMetrics().horizontalAdvance(text) + 8)
