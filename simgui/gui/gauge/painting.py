"""Paints any number of dots quickly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from simgui.gui.drawing import theme
from simgui.model.columns import Floats, Ids
from simgui.progress import report

MOST_DISCS = 600
"""More dots than this are shown on screen as one image."""
_OPACITY = 0.8


class Ink(NamedTuple):
    colour: QColor
    corners: int = 0
    """Of the mark; 0 makes it round."""


def dot_radius(count: int) -> float:
    return float(np.clip(9 / max(count, 1) ** 0.22, 1.0, 4.5))


def paint_marks(painter: QPainter, pixels: Floats, ink: Ink, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.faded(ink.colour, _OPACITY))
    angles = np.linspace(0, 2 * np.pi, ink.corners, endpoint=False)
    shape = QPolygonF([QPointF(np.sin(angle), -np.cos(angle)) * radius * 1.3 for angle in angles])
    for x, y in pixels.T.tolist():
        if ink.corners:
            painter.drawPolygon(shape.translated(x, y))
        else:
            painter.drawEllipse(QPointF(x, y), radius, radius)


class Cloud:
    """Some dots, to be painted again and again. `shades` has each one's place among `inks`."""

    def __init__(self, pixels: Floats, radius: float, inks: Sequence[Ink], shades: Ids | None = None) -> None:
        self._pixels, self._radius, self._inks = pixels, radius, inks
        self._shades = np.zeros(pixels.shape[1], np.int64) if shades is None else shades
        self._image: QImage | None = None

    def paint(self, painter: QPainter, size: QSize, *, vectors: bool) -> None:
        if vectors or len(self._shades) <= MOST_DISCS:
            for shade in np.unique(self._shades).tolist():
                pixels = self._pixels[:, self._shades == shade]
                for start in range(0, pixels.shape[1], MOST_DISCS):
                    paint_marks(painter, pixels[:, start : start + MOST_DISCS], self._inks[shade], self._radius)
                    if vectors:  # an export, and not a paint event
                        report()
            return
        ratio = painter.device().devicePixelRatioF()
        if self._image is None or self._image.devicePixelRatio() != ratio:
            self._image = self._rendered(size, ratio)
        painter.drawImage(0, 0, self._image)

    def _rendered(self, size: QSize, ratio: float) -> QImage:
        """Count the dots on each pixel and stamp a disc over the counts, so the cost hardly follows their number."""
        width, height = max(1, round(size.width() * ratio)), max(1, round(size.height() * ratio))
        radius = self._radius * ratio
        x, y = (self._pixels * ratio).astype(np.intp)
        cell_of = np.clip(y, 0, height - 1) * width + np.clip(x, 0, width - 1)
        cells, counts = np.unique(cell_of, return_counts=True)
        reach = int(radius + 0.5)
        margin = reach * (width + 1)
        cover = np.zeros(width * height + 2 * margin, np.float32)
        paint = np.zeros(len(cover), np.uint32)
        paint[cell_of] = np.array([ink.colour.rgb() & 0xFFFFFF for ink in self._inks], np.uint32)[self._shades]
        colours = paint[cells]
        offsets = [(np.hypot(dx - reach, dy - reach), dy * width + dx) for dy, dx in np.ndindex((2 * reach + 1,) * 2)]
        for distance, offset in sorted(offsets, reverse=True):  # so that a pixel takes the colour of the nearest dot
            if (share := min(1, radius + 0.5 - distance)) > 0:
                cover[cells + offset] += share * counts
                paint[cells + offset] = colours
        cover, paint = cover[margin:][: width * height], paint[margin:][: width * height]
        # The more dots, the fainter each, so that crowded regions still show their shape.
        cover *= -min(1.6, 0.8 * len(cells) / len(cell_of))
        paint |= (255 - 255 * np.exp(cover)).astype(np.uint32) << 24
        image = QImage(paint.data, width, height, 4 * width, QImage.Format.Format_ARGB32)
        image = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(ratio)
        return image


def paint_current(painter: QPainter, centre: QPointF, colour: QColor, background: QColor) -> None:
    """Larger and ringed, so that its colour is not the only cue."""
    painter.setPen(QPen(colour, 1))
    painter.setBrush(theme.faded(colour, 0.18))
    painter.drawEllipse(centre, 10, 10)
    painter.setPen(QPen(background, 1.5))
    painter.setBrush(colour)
    painter.drawEllipse(centre, 5.5, 5.5)
