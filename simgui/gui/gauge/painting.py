"""Paints any number of dots quickly."""

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from simgui.model.columns import Floats

MOST_DISCS = 600
"""More dots than this are shown on screen as one image."""
_OPACITY = 0.8


def dot_radius(count: int) -> float:
    return float(np.clip(9 / max(count, 1) ** 0.22, 1.0, 4.5))


def paint_discs(painter: QPainter, pixels: Floats, colour: QColor) -> None:
    radius, fill = dot_radius(pixels.shape[1]), QColor(colour)
    fill.setAlphaF(_OPACITY)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    for x, y in pixels.T.tolist():
        painter.drawEllipse(QPointF(x, y), radius, radius)


def cloud_image(pixels: Floats, size: QSize, ratio: float, colour: QColor) -> QImage:
    """Count the dots on each pixel and stamp a disc over the counts, so the cost hardly follows their number."""
    width, height = max(1, round(size.width() * ratio)), max(1, round(size.height() * ratio))
    radius = dot_radius(pixels.shape[1]) * ratio
    x, y = (pixels * ratio).astype(np.intp)
    cells = np.clip(y, 0, height - 1) * width + np.clip(x, 0, width - 1)
    cells, counts = np.unique(cells, return_counts=True)
    reach = int(radius + 0.5)
    margin = reach * (width + 1)
    cover = np.zeros(width * height + 2 * margin, np.float32)
    for dy, dx in np.ndindex(2 * reach + 1, 2 * reach + 1):
        if (share := min(1, radius + 0.5 - np.hypot(dx - reach, dy - reach))) > 0:
            cover[cells + dy * width + dx] += share * counts
    cover = cover[margin : margin + width * height]
    # The more dots, the fainter each, so that crowded regions still show their shape.
    cover *= -min(1.6, 0.8 * len(cells) / pixels.shape[1])
    alpha = (255 - 255 * np.exp(cover)).astype(np.uint8)
    image = QImage(alpha.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable([level << 24 | colour.rgb() & 0xFFFFFF for level in range(256)])
    image = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    return image


def paint_current(painter: QPainter, centre: QPointF, colour: QColor, background: QColor) -> None:
    """Larger and ringed, so that its colour is not the only cue."""
    halo = QColor(colour)
    halo.setAlphaF(0.18)
    painter.setPen(QPen(colour, 1))
    painter.setBrush(halo)
    painter.drawEllipse(centre, 10, 10)
    painter.setPen(QPen(background, 1.5))
    painter.setBrush(colour)
    painter.drawEllipse(centre, 5.5, 5.5)
