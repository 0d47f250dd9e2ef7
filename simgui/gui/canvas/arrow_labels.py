"""The words on projections, such as formulas. Each lies level, as near its arrow as there is room."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from simgui.gui.canvas.boxes import RADIUS
from simgui.gui.canvas.group_painter import paint_pill, pill_width
from simgui.gui.canvas.scene import Arrow, Scene
from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import pen
from simgui.model.columns import Column, Floats

LABEL_FONT = 12
_RIM = 4
_GAPS = np.array([10, 24, 42, 62, 86, 112])
_SIDES = np.exp(1j * np.pi / 4 * np.array([-2, 0, 2, 4, -1, -3, 1, 3]))
_LIVE_LINE = 28
_PER_PIXEL = 6
"""How much covered area a label accepts in order to be a pixel nearer."""
_MOST_AVOIDED = 60


@dataclass
class ArrowLabel:
    text: str
    centre: complex
    anchor: complex
    """The middle of its arrow."""
    remote: bool
    size: int

    @property
    def rect(self) -> QRectF:
        width, height = pill_width(self.text, self.size), self.size + 2 * _RIM
        return QRectF(self.centre.real - width / 2, self.centre.imag - height / 2, width, height)


def place_labels(scene: Scene, arrows: Sequence[Arrow], texts: Sequence[str], size: int) -> list[ArrowLabel]:
    """In the scene's coordinates."""
    frames = [box.rect.adjusted(-3, -6, 3, _LIVE_LINE * box.role.sets_members + 3) for box in scene.boxes]
    solid = [np.reshape([rect.getCoords() for rect in (*frames, *(note.rect for note in scene.notes))], (-1, 4))]
    solid.append(_around(scene.free_points[: 10 * _MOST_AVOIDED] @ (1, 1j), RADIUS, RADIUS))
    solid += [_around(arrow.samples[::2], 4, 4) for arrow in arrows[:_MOST_AVOIDED]]
    solid.append(_around(np.array([arrow.middle for arrow in arrows]), 9, 9))
    taken, labels = np.vstack(solid), list[ArrowLabel]()
    for arrow, text in zip(arrows, texts, strict=True):
        if not text:
            continue
        half, half_height = pill_width(text, size) / 2, size / 2 + _RIM
        reach = np.round(_SIDES.real) * half + 1j * np.round(_SIDES.imag) * half_height
        centres = (arrow.middle + reach + _GAPS[:, None] * _SIDES).ravel()
        gaps, places = np.repeat(_GAPS, len(_SIDES)), _around(centres, half, half_height)
        best = np.argmin(_covered(places, taken) + _PER_PIXEL * gaps) if len(labels) < _MOST_AVOIDED else 0
        labels.append(ArrowLabel(text, centres[best], arrow.middle, gaps[best] > _GAPS[0], size))
        taken = np.vstack((taken, places[best]))
    return labels


def paint_labels(painter: QPainter, labels: Sequence[ArrowLabel]) -> None:
    colours = theme.colours()
    painter.setPen(pen(colours.muted, 1, Qt.PenStyle.DotLine))
    for each in labels:
        if each.remote:
            start = each.anchor + 10 * np.exp(1j * np.angle(each.centre - each.anchor))
            painter.drawLine(QPointF(start.real, start.imag), QPointF(each.centre.real, each.centre.imag))
    for each in labels:
        paint_pill(
            painter, QPointF(each.centre.real, each.centre.imag), each.text, colours.hover, colours.text, each.size
        )


def _around(centres: Column, across: float, down: float) -> Floats:
    """The left, top, right and bottom edge of a rectangle round each."""
    return np.column_stack((centres.real - across, centres.imag - down, centres.real + across, centres.imag + down))


def _covered(places: Floats, taken: Floats) -> Floats:
    sides = np.minimum(places[:, None, 2:], taken[:, 2:]) - np.maximum(places[:, None, :2], taken[:, :2])
    return np.maximum(sides, 0).prod(axis=2).sum(axis=1)
