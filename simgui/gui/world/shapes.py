"""Paints the shapes that environments describe themselves with."""

from collections.abc import Iterable, Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPolygonF

from simgui.environments.pictures import Arrow, Box, Disc, Image, Line, Point, Polygon, Shape, Sprite, Text
from simgui.gui.drawing import theme
from simgui.gui.drawing.camera import Camera
from simgui.gui.drawing.painting import draw_arrow, draw_centred, pen
from simgui.gui.drawing.sprites import draw_sprite

_SMALLEST_TEXT, _LARGEST_TEXT = 7, 40


def paint_shapes(painter: QPainter, camera: Camera, shapes: Iterable[Shape], *, vectors: bool) -> None:
    scale, pixel = camera.scale, camera.pixel

    def polygon(points: Sequence[Point]) -> QPolygonF:
        return QPolygonF([pixel(x, y) for x, y in points])

    painter.save()
    for shape in shapes:
        colour = getattr(theme.colours(), shape.colour)
        painter.setOpacity(shape.opacity)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        match shape:
            case Box(x, y, width, height, rounding):
                area = QRectF(pixel(x, y), pixel(x + width, y + height))
                painter.drawRoundedRect(area, rounding * scale, rounding * scale)
            case Disc(x, y, radius):
                painter.drawEllipse(pixel(x, y), radius * scale, radius * scale)
            case Polygon(points):
                painter.drawPolygon(polygon(points))
            case Line(points, width):
                painter.setPen(pen(colour, max(width * scale, 1)))
                painter.drawPolyline(polygon(points))
            case Arrow(start, end, width):
                draw_arrow(painter, pixel(*start), pixel(*end), colour, max(width * scale, 1))
            case Text(x, y, text, size) if size * scale >= _SMALLEST_TEXT:
                painter.setPen(colour)
                painter.setFont(theme.font(min(size * scale, _LARGEST_TEXT)))
                draw_centred(painter, pixel(x, y).x(), pixel(x, y).y(), text)
            case Sprite(x, y, kind, size, heading):
                painter.save()
                painter.translate(pixel(x, y))
                painter.rotate(-heading)
                draw_sprite(painter, kind, size * scale, vectors=vectors)
                painter.restore()
            case Image(pixels):
                data, (rows, columns) = np.ascontiguousarray(pixels, np.uint8), pixels.shape[:2]
                image = QImage(data.data, columns, rows, 3 * columns, QImage.Format.Format_RGB888)
                painter.drawImage(QRectF(pixel(0, 0), pixel(columns, rows)), image)
    painter.restore()
