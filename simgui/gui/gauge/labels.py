"""Paints the words and pictures of dots, and marks those that are fixed points."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter

from simgui.gauge.dots import Dots
from simgui.gauge.labels import FIXED_POINT, PICTURE, WORD, pixels_of
from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import pen
from simgui.gui.gauge.painting import Ink
from simgui.gui.plots.colours import heat_colours, picture
from simgui.gui.plots.legend import draw_mark
from simgui.model.columns import Floats, Ids

_MARKS = {"stable": "dot", "saddle": "cross", "unstable": "ring"}
_MOST_TRIED, _MOST_MARKED = 300, 2000
_SIDE, _WIDEST, _MARK, _KEY_TOP = 20, 90, 10, 54


class Labels:
    """Earlier dots come first, and a label that finds no room is left out."""

    def __init__(self, dots: Dots, shown: bool) -> None:
        tags, codes = dots.conditions, dots.conditions.codes[: dots.count]

        def having(*names: str) -> Ids:
            marked = [any(name in names for name, _ in facts) for facts in tags.words]
            return np.flatnonzero(np.array([*marked, False])[codes])

        self._fixed = {row: dots.facts(row)[FIXED_POINT] for row in having(FIXED_POINT)[:_MOST_MARKED].tolist()}
        rows = having(WORD, PICTURE) if shown else np.zeros(0, np.int64)
        self._facts = {row: dots.facts(row) for row in rows[:: len(rows) // _MOST_TRIED + 1].tolist()}
        self._images: dict[int, QImage] = {}

    def paint(self, painter: QPainter, pixels: Floats, size: QSize, inks: Sequence[Ink], shades: Ids) -> None:
        painter.setFont(theme.font(11))
        taken: list[QRectF] = []
        for row, facts in self._facts.items():
            if row >= pixels.shape[1]:
                break
            at = QPointF(*pixels[:, row])
            if WORD in facts:
                taken += _write(painter, facts[WORD], at, size, taken)
            elif not any(map((box := QRectF(-_SIDE / 2, -_SIDE / 2, _SIDE, _SIDE).translated(at)).intersects, taken)):
                painter.drawImage(box, self._image(row))
                painter.setPen(pen(inks[shades[row]].colour, 1.5))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(box)
                taken.append(box.adjusted(-2, -2, 2, 2))
        self._paint_fixed_points(painter, pixels)

    def _image(self, row: int) -> QImage:
        if row not in self._images:
            levels = pixels_of(self._facts[row][PICTURE])
            ramp = heat_colours(theme.colours(), False)[:-1]
            shades = ramp[np.rint((np.zeros((1, 1)) if levels is None else levels) * (len(ramp) - 1)).astype(int)]
            self._images[row] = picture(shades.repeat(5, 0).repeat(5, 1))  # or it would be blurred
        return self._images[row]

    def _paint_fixed_points(self, painter: QPainter, pixels: Floats) -> None:
        colours, left = theme.colours(), 18.0
        for row, kind in reversed(self._fixed.items()):
            if row < pixels.shape[1]:
                draw_mark(painter, QPointF(*pixels[:, row]), "dot", colours.surface, _MARK + 4)
                draw_mark(painter, QPointF(*pixels[:, row]), _MARKS.get(kind, "ring"), colours.text, _MARK)
        for kind, mark in _MARKS.items():
            if count := list(self._fixed.values()).count(kind):
                draw_mark(painter, QPointF(left, _KEY_TOP), mark, colours.text, 8)
                painter.setPen(colours.text)
                painter.drawText(QPointF(left + 8, _KEY_TOP + 4), text := f"{count:,} {kind}")
                left += painter.fontMetrics().horizontalAdvance(text) + 24


def _write(painter: QPainter, word: str, at: QPointF, size: QSize, taken: list[QRectF]) -> list[QRectF]:
    """Beside its dot, at the first free place. Returns the room that it took."""
    text = painter.fontMetrics().elidedText(word if word.strip() else "␣", Qt.TextElideMode.ElideRight, _WIDEST)
    width = painter.fontMetrics().horizontalAdvance(text) + 2
    room = QRectF(0, _KEY_TOP - 8, size.width(), size.height())
    for down in (-6, -18, 6, -30, 18):
        for right in (6, -6 - width):
            box = QRectF(at.x() + right, at.y() + down, width, 12)
            if room.contains(box) and not any(map(box.intersects, taken)):
                painter.setPen(theme.colours().text)
                flags = Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter | flags, text)
                return [box]
    return []
