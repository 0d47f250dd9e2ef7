"""Paints a chart's series from their arrays. The cost follows the pixels, however many points there are."""

import math
from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import primitives
from simgui.gui.plots.colours import brief, heat_pixels, picture, scale_of, series_colours
from simgui.gui.plots.frame import Frame
from simgui.gui.plots.legend import draw_mark
from simgui.model.columns import Floats
from simgui.simulation.charts import Arrows, Bars, Dots, Image, Line, Points, Span, Ticks, Words

_FINE_INK = 12_000
"""Pixels of line that can be drawn wide and smooth within a frame."""
_SHORT_PATH = 200
_MOST_STROKES = 3000
_MOST_EXPORTED_STROKES = 50_000
_LEAST_ROW = 2.0
_FAINTNESS = 0.12
"""How much of the background shows through a usual pixel of a dense raster."""


class Marks:
    def __init__(self, painter: QPainter, frame: Frame, *, exporting: bool) -> None:
        self._painter, self._frame, self._exporting = painter, frame, exporting
        self._ink = _FINE_INK / max(1, sum(isinstance(series, Line) for series in frame.chart.series))

    def paint(self) -> None:
        chart = self._frame.chart
        ways: dict[type, Callable[..., None]] = {
            Span: self._span,
            Image: self._image,
            Bars: self._bars,
            Ticks: self._ticks,
        }
        ways |= {Line: self._line, Dots: self._dots, Arrows: self._arrows, Words: self._words}
        layers = zip(chart.series, series_colours(chart), strict=True)
        for series, colour in sorted(layers, key=lambda layer: (isinstance(layer[0], Points), layer[1].alpha())):
            self._painter.save()
            self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            ways[type(series)](series, colour)
            if isinstance(series, Points) and series.error is not None:
                self._errors(series, theme.colours().text if isinstance(series, Bars) else colour)
            self._painter.restore()

    def _span(self, span: Span, colour: QColor) -> None:
        left, right = self._frame.x((span.start, span.stop))
        self._painter.fillRect(box := QRectF(left, 0, right - left, self._frame.height), colour)
        self._painter.setFont(theme.font(11))
        self._painter.setPen(theme.colours().muted)
        metrics = self._painter.fontMetrics()
        if (length := metrics.horizontalAdvance(span.name)) <= box.width():
            self._painter.drawText(box, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop, span.name)
        elif box.width() >= metrics.ascent():
            self._painter.rotate(-90)
            self._painter.drawText(QPointF(-length - 3, box.center().x() + metrics.xHeight() / 2), span.name)

    def _image(self, image: Image, _colour: QColor) -> None:
        if not image.values.size:
            return
        painter, (rows, columns) = self._painter, image.values.shape
        (left, right), (first, last) = self._frame.x(image.edges[:2]), self._frame.y(image.edges[2:])
        wide, tall = (right - left) / columns, (last - first) / rows
        pixels = heat_pixels(image)
        cells = QTransform(wide, 0, 0, tall, left, first)
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform, False)
        painter.save()
        painter.setTransform(cells, True)
        # SVG viewers blur a picture that they enlarge, so an export holds it enlarged already.
        tall_by, wide_by = (max(1, 1000 // count) if self._exporting else 1 for count in (rows, columns))
        painter.drawImage(QRectF(0, 0, columns, rows), picture(pixels.repeat(tall_by, 0).repeat(wide_by, 1)))
        painter.restore()
        if image.numbered and abs(wide) > 34 and abs(tall) > 13 and image.values.size <= 1000:
            painter.setFont(theme.font(11))
            # What is negligible beside the largest shows as 0.
            decimals = max(0, 2 - math.floor(math.log10(max(map(abs, scale_of(image))) or 1)))
            for row, column in np.argwhere(np.isfinite(image.values)).tolist():
                value = float(image.values[row, column])
                painter.setPen(QColor("black" if QColor(int(pixels[row, column])).lightnessF() > 0.6 else "white"))
                text = brief(round(value, decimals) + 0.0, 2)
                painter.drawText(cells.mapRect(QRectF(column, row, 1, 1)), Qt.AlignmentFlag.AlignCenter, text)

    def _bars(self, bars: Bars, colour: QColor) -> None:
        frame, colours = self._frame, theme.colours()
        left, right, top = frame.x(bars.x - bars.width / 2), frame.x(bars.x + bars.width / 2), frame.y(bars.y)
        floor = frame.height if frame.chart.y.log else float(frame.y(0))
        boxes = np.column_stack([left, np.minimum(top, floor), np.maximum(right - left, 1), np.abs(top - floor)])
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        if sum(isinstance(series, Bars) for series in frame.chart.series) > 1:
            self._painter.setOpacity(0.75)  # they may overlap
        for chosen, signed in ((bars.y >= 0, colours.positive), (bars.y < 0, colours.negative)):
            self._painter.setBrush(signed if bars.signed else colour)
            _draw(self._painter.drawRects, QRectF, boxes[chosen])

    def _line(self, line: Line, colour: QColor) -> None:
        x, y = _thinned(self._frame.x(line.x), self._frame.y(line.y), self._frame.width)
        fine = self._exporting or np.nansum(np.hypot(np.diff(x), np.diff(y))) < self._ink
        pen = QPen(colour, 1.6 if fine and not line.faint else 1, c=Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        if line.dashed:
            pen.setDashPattern([4, 4])
        self._painter.setPen(pen)
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, bool(fine))
        if len(x) > 1 and (self._exporting or line.dashed or len(x) <= _SHORT_PATH):
            self._painter.drawPath(pg.arrayToQPath(x, y, "finite"))
        else:  # Qt is slow to outline one wide path
            _draw(self._painter.drawLines, QLineF, np.column_stack([x[:-1], y[:-1], x[1:], y[1:]]))
        if line.marked or len(x) == 1:
            self._dots(line, colour)

    def _dots(self, dots: Points, colour: QColor) -> None:
        places = np.column_stack([self._frame.x(dots.x), self._frame.y(dots.y)])
        if len(places) > _MOST_STROKES:
            places = np.unique(places.round().view(complex)).view(float).reshape(-1, 2)
        size = 7 if len(places) <= 40 else 4 if len(places) <= _MOST_STROKES else 2
        if (mark := getattr(dots, "mark", "dot")) != "dot":
            for x, y in places[np.isfinite(places).all(axis=1)].tolist():
                draw_mark(self._painter, QPointF(x, y), mark, colour, size)
            return
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, size > 2)
        self._painter.setPen(QPen(colour, size, c=Qt.PenCapStyle.RoundCap if size > 2 else Qt.PenCapStyle.SquareCap))
        _draw(self._painter.drawPoints, QPointF, places)

    def _arrows(self, arrows: Arrows, colour: QColor) -> None:
        frame = self._frame
        across, up = frame.width / (frame.across[1] - frame.across[0]), frame.height / (frame.up[1] - frame.up[0])
        with np.errstate(all="ignore"):
            way = (way := arrows.dx * across - 1j * arrows.dy * up) / np.abs(way)
        half = min(max(min(frame.width, frame.height) / 40, 3.5), 9)
        tip = frame.x(arrows.x) + 1j * frame.y(arrows.y) + half * way
        self._painter.setPen(QPen(colour, 1))
        for back in (2 * half, 0.8 * half * np.exp(0.5j), 0.8 * half * np.exp(-0.5j)):
            _draw(self._painter.drawLines, QLineF, np.column_stack([tip, tip - back * way]).view(float))

    def _words(self, words: Words, _colour: QColor) -> None:
        painter, frame, align = self._painter, self._frame, Qt.AlignmentFlag
        pitch = frame.width / (frame.across[1] - frame.across[0])
        tall = pitch if words.hanging else frame.height / (frame.up[1] - frame.up[0])
        painter.setFont(theme.font(min(max(tall - 1, 5), 11)))
        painter.setPen(theme.colours().text)
        if words.hanging:
            painter.rotate(-90)
        for x, y, word in zip(frame.x(words.x).tolist(), frame.y(words.y).tolist(), words.words, strict=True):
            below = max(frame.height - y - 3, 0)
            box = QRectF(-y - 3 - below, x - 9, below, 18) if words.hanging else QRectF(x - pitch / 2, y - 9, pitch, 18)
            text = painter.fontMetrics().elidedText(word, Qt.TextElideMode.ElideMiddle, int(box.width()))
            painter.drawText(
                box, align.AlignVCenter | (align.AlignRight if words.hanging else align.AlignHCenter), text
            )

    def _ticks(self, ticks: Ticks, colour: QColor) -> None:
        frame = self._frame
        x, y, row = frame.x(ticks.x), frame.y(ticks.y), frame.height / (frame.up[1] - frame.up[0])
        seen = (x >= 0) & (x <= frame.width) & (y >= -row) & (y <= frame.height + row)
        x, y = x[seen], y[seen]
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, self._exporting)
        if len(x) <= (_MOST_EXPORTED_STROKES if self._exporting else _MOST_STROKES):
            half = max(min(row * 0.4, 20), 1)
            width = 0.6 if len(x) > _MOST_STROKES else 2 if len(x) < frame.width / 10 else 1
            self._painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.FlatCap))
            _draw(self._painter.drawLines, QLineF, np.column_stack([x, y - half, x, y + half]))
            return
        # Too many for strokes: a pixel is the stronger the more fall into it.
        pitch = row if row > 1 else _LEAST_ROW
        top = float(frame.y(0)) % pitch - 1.5 * pitch if row > 1 else -pitch
        columns, rows = int(frame.width) + 1, int((frame.height - top) / pitch) + 3
        cells = ((y - top) / pitch).astype(np.intp) * columns + x.astype(np.intp)
        counts = np.bincount(cells, minlength=rows * columns).reshape(rows, columns)
        usual = len(x) / np.count_nonzero(counts)
        alphas = (255 * (1 - _FAINTNESS ** (np.arange(counts.max() + 1) / usual))).astype(np.uint32)
        pixels = (alphas << 24 | colour.rgb() & 0xFFFFFF)[counts]
        self._painter.drawImage(QRectF(0, top, columns, rows * pitch), picture(pixels))

    def _errors(self, series: Points, colour: QColor) -> None:
        x, (low, high) = self._frame.x(series.x), self._frame.y(series.error)
        self._painter.setPen(QPen(colour, 1))
        for ends in ((x, low, x, high), (x - 3, low, x + 3, low), (x - 3, high, x + 3, high)):
            _draw(self._painter.drawLines, QLineF, np.column_stack(ends))


def _draw(method: Callable[..., object], shape: type, rows: Floats) -> None:
    if len(rows := rows[np.isfinite(rows).all(axis=1)]):
        shapes = primitives(shape, rows)
        method(*shapes.drawargs())


def _thinned(x: Floats, y: Floats, width: float) -> tuple[Floats, Floats]:
    """Of a line that runs rightwards, the lowest and the highest point in each column of pixels."""
    if len(x) <= 2 * width or not (x[1:] >= x[:-1]).all():
        return x, y
    first, last = np.searchsorted(x, (0, width))
    x, y = x[max(first - 1, 0) : last + 1], y[max(first - 1, 0) : last + 1]
    if len(x) <= 2 * width:
        return x, y
    starts = np.flatnonzero(np.diff(np.floor(x), prepend=-np.inf))
    ends = np.append(starts[1:], len(x)) - 1
    low, high, falling = np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts), y[starts] > y[ends]
    heights = np.column_stack([np.where(falling, high, low), np.where(falling, low, high)])
    heights[np.isnan(y[ends]), 1] = np.nan
    return np.column_stack([x[starts], x[ends]]).ravel(), heights.ravel()
