"""Paints projections as thick arrows, in the scene's coordinates. Colour, head and badge all tell the sign."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF

from simgui.gui.canvas.geometry import as_pairs
from simgui.gui.canvas.group_painter import paint_pill
from simgui.gui.canvas.link_painter import diamond
from simgui.gui.canvas.scene import Arrow
from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import draw_lines, pen
from simgui.model.columns import Floats

_WIDTH, _HEAD = 4.5, 14.0
_MOST_WEIGHED = 4000


def sign_of(weights: Floats) -> str:
    """Judged by an even sample, since it is asked at every frame."""
    sample = weights[:: len(weights) // _MOST_WEIGHED + 1]
    return ("0", "+", "\N{MINUS SIGN}", "±")[(sample.max() > 0) + 2 * (sample.min() < 0)] if len(weights) else ""


def paint_arrow(
    painter: QPainter, arrow: Arrow, sign: str, badge: str, *, selected: bool, frozen: bool, learns: bool
) -> None:
    colours, inhibits = theme.colours(), sign == "\N{MINUS SIGN}"
    colour = _colour(sign)
    first, second, third, tip = arrow.points
    heading = np.exp(1j * np.angle(tip - arrow.samples[-3]))
    neck = tip - heading * (_WIDTH if inhibits else _HEAD)
    path = QPainterPath(_point(first))
    path.cubicTo(_point(second), _point(third + (neck - tip) / 2), _point(neck))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if selected:
        painter.strokePath(path, pen(theme.faded(colours.accent, 0.4), _WIDTH + 10))
    style = Qt.PenStyle.DotLine if sign == "×" else Qt.PenStyle.DashLine if learns else Qt.PenStyle.SolidLine
    painter.strokePath(path, pen(theme.mix(colours.surface, colour, 0.7), _WIDTH, style))
    side = heading * 1j * 8
    if inhibits:
        painter.setPen(pen(colour, _WIDTH))
        painter.drawLine(_point(neck + side * 1.2), _point(neck - side * 1.2))
    else:
        painter.setPen(pen(colour, 1.5))
        painter.setBrush(colour)
        painter.drawPolygon(QPolygonF([_point(tip), _point(neck + side), _point(neck - side)]))
    if badge:
        middle = _point(arrow.middle)
        painter.setPen(pen(colours.text, 2) if frozen else pen(colours.surface, 1.5))
        painter.setBrush(colour)
        painter.drawPolygon(diamond(11.5).translated(middle)) if learns else painter.drawEllipse(middle, 8.5, 8.5)
        paint_pill(painter, middle, badge, theme.faded(colour, 0), colours.surface, 12)


def paint_thin(painter: QPainter, arrows: list[Arrow], signs: list[str], selected: set[int]) -> None:
    """Many small ones as hairlines, which Qt paints far faster."""
    paths = np.array([arrow.samples[::4] for arrow in arrows])
    styles = np.where([arrow.id in selected for arrow in arrows], "selected", signs)
    for style in np.unique(styles).tolist():
        painter.setPen(pen(theme.colours().accent if style == "selected" else _colour(style), 0))
        own = paths[styles == style]
        draw_lines(painter, as_pairs(own[:, :-1].ravel()), as_pairs(own[:, 1:].ravel()))


def paint_teaching(painter: QPainter, way: tuple[complex, complex]) -> None:
    """From an error or a modulator to what learns from it."""
    painter.setPen(pen(theme.colours().warning, 2, Qt.PenStyle.DashLine))
    painter.drawLine(*map(_point, way))


def _colour(sign: str) -> QColor:
    colours = theme.colours()
    return {"+": colours.positive, "\N{MINUS SIGN}": colours.negative}.get(sign, colours.outline)


def _point(place: complex) -> QPointF:
    return QPointF(place.real, place.imag)
