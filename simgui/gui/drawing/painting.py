"""Painting many things at once from arrays. One call per thing would cost more than the pixels do."""

import functools
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPolygonF
lazy from pyqtgraph.Qt.internals import PrimitiveArray

from simgui.gui.drawing import theme
from simgui.model.columns import Floats, Ids
from simgui.progress import report

Stamp = Callable[[QPainter, int, theme.Colours], None]
"""Paints the variant with that number, within a circle of radius 1 around the origin."""

FEW_STAMPS = 150


def pen(colour: QColor, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(colour, width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def primitives(kind: type, values: Floats) -> PrimitiveArray:
    """A Qt shape of that kind for each row, without a Python object for each."""
    array = PrimitiveArray(kind, values.shape[1])
    array.resize(len(values))
    array.ndarray()[:] = values
    return array


def draw_lines(painter: QPainter, starts: Floats, ends: Floats) -> None:
    values = np.hstack((starts, ends))
    if len(values) > FEW_STAMPS:
        array = primitives(QLineF, values)
        painter.drawLines(*array.drawargs())
    elif len(values):
        painter.drawLines([QLineF(*row) for row in values.tolist()])


def draw_stamps(
    painter: QPainter,
    stamp: Stamp,
    count: int,
    centres: Floats,
    variants: Ids,
    radius: float,
    *,
    vectors: bool,
    few: int = FEW_STAMPS,
) -> None:
    """Paint one of a stamp's `count` variants at each centre. More than a `few` are copied from a sheet of sprites."""
    if vectors or len(centres) <= few or radius > 40:
        for (x, y), variant in zip(centres.tolist(), variants.tolist(), strict=True):
            _place(painter, stamp, variant, x, y, radius, theme.colours())
            if vectors:  # an export, and not a paint event
                report()
        return
    ratio = painter.device().devicePixelRatioF()
    sheet = _sheet(stamp, count, round(radius * ratio * 4) / 4, theme.colours())
    side = sheet.height()
    fragments = np.empty((len(centres), 10))
    fragments[:] = (0, 0, 0, 0, side, side, 1 / ratio, 1 / ratio, 0, 1)
    fragments[:, :2] = np.round(centres * ratio) / ratio  # on whole pixels a sprite is a plain copy
    fragments[:, 2] = variants * side
    array = primitives(QPainter.PixmapFragment, fragments)
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform, False)
    painter.drawPixmapFragments(*array.drawargs(), sheet)  # type: ignore[call-arg]
    painter.restore()


def draw_arrow(painter: QPainter, start: QPointF, end: QPointF, colour: QColor, width: float) -> None:
    along = (end - start) * (3.2 * width / max(QLineF(start, end).length(), 1e-9))
    across = QPointF(-along.y(), along.x()) * 0.65
    painter.setPen(pen(colour, width))
    painter.drawLine(start, end - along)
    painter.setPen(pen(colour, width / 2))
    painter.setBrush(colour)
    painter.drawPolygon(QPolygonF([end, end - along + across, end - along - across]))


def draw_centred(painter: QPainter, x: float, y: float, text: str) -> None:
    painter.drawText(QRectF(x - 300, y - 100, 600, 200), Qt.AlignmentFlag.AlignCenter, text)


def draw_hint(painter: QPainter, area: QRectF, text: str) -> None:
    """What an empty panel says to do next."""
    painter.setPen(theme.colours().muted)
    painter.setFont(theme.font(13))
    painter.drawText(area.adjusted(20, 0, -20, 0), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)


def _place(
    painter: QPainter, stamp: Stamp, variant: int, x: float, y: float, radius: float, colours: theme.Colours
) -> None:
    painter.save()
    painter.translate(x, y)
    painter.scale(radius, radius)
    stamp(painter, variant, colours)
    painter.restore()


@functools.lru_cache(maxsize=32)
def _sheet(stamp: Stamp, count: int, radius: float, colours: theme.Colours) -> QPixmap:
    side = 2 * int(radius + 2)
    sheet = QPixmap(side * count, side)
    sheet.fill(Qt.GlobalColor.transparent)
    with QPainter(sheet) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for variant in range(count):
            _place(painter, stamp, variant, (variant + 0.5) * side, side / 2, radius, colours)
    return sheet
