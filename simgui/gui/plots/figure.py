"""A chart's axes, zoom and read-out. pyqtgraph takes a while to import, so import this only when it is needed."""

import html
import math
import time

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QTransform
from PySide6.QtWidgets import QGraphicsItem

from simgui.gui.drawing import theme
from simgui.gui.plots.frame import Frame, Range, fitted, followed
from simgui.gui.plots.marks import Marks
from simgui.simulation.charts import Axis, Chart, Span

_TEXT = 11
_SHORTEST_TICK, _LONGEST_TICK = 34, 90


class _Ruler(pg.AxisItem):
    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=4)
        self.axis, self._upright = Axis(), side == "left"
        self._look: object = None
        self._blank = False
        self._size = 1.0
        self._longest, self._rows = _LONGEST_TICK, 1
        self._metrics = QFontMetrics(theme.font(_TEXT))
        self.setStyle(tickFont=theme.font(_TEXT), hideOverlappingLabels=False, tickTextOffset=3, tickAlpha=255)
        self.enableAutoSIPrefix(False)

    def follow(self, axis: Axis, *, empty: bool) -> None:
        self.axis, colours = axis, theme.colours()
        self._blank = empty and not (axis.limits or axis.ticks)  # numbers would be made up
        self._retitle(colours)

    def _retitle(self, colours: theme.Colours) -> None:
        axis = self.axis
        title, self._size = axis.prefixed(max(map(abs, self.range)))
        if (look := (title, axis.log, axis.whole, tuple(axis.ticks), colours)) != self._look:
            self._look = look
            self.setPen(colours.outline)
            self.setTextPen(colours.muted)
            self.setLabel(html.escape(title), **{"color": colours.muted.name(), "font-size": f"{_TEXT}px"})

    def setRange(self, mn: float, mx: float) -> None:
        super().setRange(mn, mx)
        if getattr(self, "_look", None):  # pyqtgraph also calls this while it is being made
            self._retitle(theme.colours())

    def paint(self, painter: QPainter, *_: object) -> None:
        """Not by way of a QPicture, which an SVG would scale by its own resolution."""
        painter.setFont(self.style["tickFont"])
        if specs := self.generateDrawSpecs(painter):
            for place, (box, _flags, _text) in enumerate(specs[2]):
                box.translate(0, place % self._rows * self._metrics.lineSpacing())
            self.drawPicture(painter, *specs)

    def fit_width(self, length: float) -> None:
        """In coarse steps, so that the plot does not shiver as the numbers change."""
        [(spacing, values)] = self.tickValues(self.range[0], self.range[1], length)
        widest = max(map(self._metrics.horizontalAdvance, self.tickStrings(values, 1, spacing)), default=0)
        width = max(widest, 24) // 8 * 8 + 16 + 16 * bool(self.axis.title)
        if width != self.fixedWidth:
            self.setWidth(width)

    def fit_height(self, length: float) -> None:
        """Names that do not fit side by side take turns in two rows, if that shows them all."""
        room = length / (abs(self.range[1] - self.range[0]) or 1)
        wide = self._name_width() if self.axis.ticks else 0
        self._rows = 2 if min(_SHORTEST_TICK, wide / 2) <= room < wide else 1
        height = (35 if self.axis.title else 22) + (self._rows - 1) * self._metrics.lineSpacing()
        if height != self.fixedHeight:
            self.setHeight(height)

    def _name_width(self) -> int:
        return min(max(map(self._metrics.horizontalAdvance, self.axis.ticks)), _LONGEST_TICK) + 8

    def tickValues(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, list[float]]]:
        (low, high), axis = sorted((minVal, maxVal)), self.axis
        gap: float = 15 if self._upright and axis.ticks else 20 if self._upright else 56
        if axis.ticks and not self._upright:
            gap, room = self._name_width(), self._rows * size / ((high - low) or 1)
            gap = min(gap, room - 1e-6) if room >= _SHORTEST_TICK else gap  # rather shorten names than skip them
            self._longest, gap = int(gap) - 3, gap / self._rows
        if self._blank or not 0 < (least := (high - low) * gap / max(size, gap)) < math.inf:
            return [(1, [])]
        if axis.log and 0.7 < high - low < 2.5:
            marks = (power + math.log10(n) for power in range(math.floor(low), math.ceil(high)) for n in (1, 2, 5))
            return [(1, [mark for mark in marks if low <= mark <= high])]
        power = 10.0 ** math.floor(math.log10(least))
        step = next(n * power for n in (1, 2, 5, 10) if n * power >= least)
        step = max(step, 1) if axis.whole or axis.ticks or (axis.log and high - low >= 2.5) else step
        values = [
            n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1) if n * step >= axis.marked_from
        ]
        return [(step, [value for value in values if not axis.ticks or 0 <= value < len(axis.ticks)])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.axis.log:
            return [f"{10.0 ** min(value, 300):.3g}" for value in values]
        if self.axis.ticks:
            return [
                self._metrics.elidedText(self.axis.text(v), Qt.TextElideMode.ElideMiddle, self._longest) for v in values
            ]
        values, spacing = [value / self._size for value in values], spacing / self._size
        if 1e-6 < spacing < 1e-3:  # or else 5e-05 would stand beside 0.0001
            return [f"{value:,.6f}".rstrip("0").rstrip(".") for value in values]
        return [f"{value:,.10g}" for value in values]


class _Content(pg.GraphicsWidget):
    """Covers the view box, and paints in its pixels."""

    def __init__(self, figure: Figure) -> None:
        super().__init__(figure.box)
        self._figure = figure
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsToShape)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)

    def paint(self, painter: QPainter, *_: object) -> None:
        figure, colours = self._figure, theme.colours()
        frame = figure.frame()
        if frame.chart.empty:
            painter.setPen(colours.muted)
            painter.setFont(theme.font(12))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(12, 0, -12, 0), flags, frame.chart.hint)
            return
        if not frame.chart.image and not frame.chart.y.ticks:
            headroom = 16 if any(isinstance(series, Span) for series in frame.chart.series) else -1  # for its name
            painter.setPen(QPen(theme.faded(colours.line, 0.7), 1))
            for value in figure.rulers[1].tickValues(*frame.up, frame.height)[0][1]:
                y = round(float(frame.y(10.0 ** min(value, 300) if frame.chart.y.log else value)))
                if y > headroom:
                    painter.drawLine(QLineF(0, y, frame.width, y))
        Marks(painter, frame, exporting=figure.exporting).paint()
        if not figure.exporting and (reading := figure.reading()):
            self._read_out(painter, frame, *reading)

    def _read_out(self, painter: QPainter, frame: Frame, x: float, y: float, text: str) -> None:
        colours = theme.colours()
        painter.setPen(QPen(colours.outline, 1, Qt.PenStyle.DotLine))
        painter.drawLine(QLineF(x, 0, x, frame.height))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colours.text, 1.2))
        painter.drawEllipse(QPointF(x, y), 4, 4)
        painter.setFont(theme.font(_TEXT))
        room = QRectF(0, 0, frame.width - 16, frame.height)
        box = painter.boundingRect(room, Qt.TextFlag.TextWordWrap, text).adjusted(0, 0, 12, 6)
        box.moveLeft(max(1, min(x - box.width() / 2, frame.width - box.width() - 1)))
        box.moveTop(1 if y > box.height() + 8 else frame.height - box.height() - 1)
        painter.setPen(colours.line)
        painter.setBrush(theme.faded(colours.field, 0.94))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(colours.text)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)


class Figure(pg.GraphicsView):
    """The wheel zooms and a drag pans. Double-clicking fits everything in again."""

    point_chosen = Signal(int, int)
    clicked = Signal(float, float)
    """A click within the axes, with its values along linear ones."""

    _magnification = 1.0

    def __init__(self) -> None:
        super().__init__(background=None)
        self.chart = Chart()
        self.exporting = self.zoomed = False
        self.paint_seconds = 0.0
        """What the last painting cost."""
        self._cursor: QPointF | None = None
        self._pressed_at = QPointF()
        self._colours: theme.Colours | None = None
        self._ranges: list[Range] = [(0, 1), (0, 1)]
        self.box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.rulers = _Ruler("bottom"), _Ruler("left")
        self._grid = pg.GraphicsLayout()
        self._grid.setContentsMargins(2, 7, 16, 2)
        self._grid.setSpacing(0)
        for item, row, column in ((self.rulers[1], 0, 0), (self.box, 0, 1), (self.rulers[0], 1, 1)):
            self._grid.addItem(item, row, column)
        for ruler in self.rulers:
            ruler.linkToView(self.box)
        self._content = _Content(self)
        self.setCentralItem(self._grid)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.box.sigResized.connect(self._resized)
        self.box.sigRangeChangedManually.connect(self._moved)

    def show_chart(self, chart: Chart) -> None:
        same = (self.chart.x.title, self.chart.y.title, self.chart.y.log) == (chart.x.title, chart.y.title, chart.y.log)
        steady, self.chart = same and not self.chart.empty, chart
        self.zoomed &= steady
        if self._colours is not theme.colours():
            self._colours = theme.colours()
            self.setBackground(self._colours.surface)
        for ruler, axis in zip(self.rulers, (chart.x, chart.y), strict=True):
            ruler.follow(axis, empty=chart.empty)
            ruler.update()
        self.box.invertX(chart.x.inverted)
        self.box.invertY(chart.y.inverted)
        self._ranges = [followed(chart, side, self._ranges[side]) if steady else fitted(chart, side) for side in (0, 1)]
        self._place()

    def fit(self) -> None:
        self.zoomed, self._ranges = False, [fitted(self.chart, side) for side in (0, 1)]
        self._place()

    def zoom_like(self, other: Figure) -> None:
        if other.zoomed:
            self.box.setRange(other.box.viewRect(), padding=0)
            self._moved()
        else:
            self._ranges = other._ranges
            self._place()

    def frame(self) -> Frame:
        across, up = self.box.viewRange()
        return Frame(self.chart, tuple(across), tuple(up), max(self.box.width(), 1), max(self.box.height(), 1))

    def pixel(self, x: float, y: float) -> QPointF:
        frame = self.frame()
        return self.box.mapToScene(QPointF(float(frame.x(x)), float(frame.y(y))))

    def reading(self) -> tuple[float, float, str] | None:
        """The point under the cursor: its place within the axes, and its numbers."""
        return self.frame().reading(*found) if (found := self._pointed_at()) else None

    def draw(self, painter: QPainter, target: QRectF) -> None:
        for _ in range(2):  # the axes' sizes and their ticks follow from one another
            self._grid.layout.activate()
            self._place()
        self.exporting = True
        try:
            self.scene().render(painter, target, QRectF(self.viewport().rect()))
        finally:
            self.exporting = False

    def magnify(self, factor: float) -> None:
        self._magnification = factor
        self.resizeEvent(None)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._magnification != 1 and not self.closed:
            self.setRange(QRectF(QPointF(), self.size() / self._magnification), padding=0, disableAutoPixel=False)
            self.setTransform(QTransform.fromScale(self._magnification, self._magnification))

    def paintEvent(self, event: QPaintEvent) -> None:
        start = time.thread_time()
        super().paintEvent(event)
        self.paint_seconds = time.thread_time() - start

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._cursor = None if event.buttons() else event.position() / self._magnification
        self._content.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed_at = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        still = (
            event.button() == Qt.MouseButton.LeftButton and (event.position() - self._pressed_at).manhattanLength() < 5
        )
        if still and self.box.rect().contains(self.box.mapFromScene(at := event.position() / self._magnification)):
            self.clicked.emit(*self.box.mapSceneToView(at).toTuple())

    def leaveEvent(self, event: QEvent) -> None:
        self._cursor = None
        self._content.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._cursor = event.position() / self._magnification
        if found := self._pointed_at():
            self.point_chosen.emit(*found)
        self.fit()

    def _pointed_at(self) -> tuple[int, int] | None:
        if self._cursor is None or not self.box.rect().contains(at := self.box.mapFromScene(self._cursor)):
            return None
        return self.frame().nearest(at.x(), at.y())

    def _place(self) -> None:
        if not self.zoomed:
            across, up = self._ranges
            if self.chart.square:
                sizes = max(self.box.width(), 1), max(self.box.height(), 1)
                unit = max((high - low) / size for (low, high), size in zip(self._ranges, sizes, strict=True))
                across, up = (
                    ((low + high - unit * size) / 2, (low + high + unit * size) / 2)
                    for (low, high), size in zip(self._ranges, sizes, strict=True)
                )
            self.box.setRange(xRange=across, yRange=up, padding=0)
        self.rulers[0].fit_height(self.box.width())
        self.rulers[1].fit_width(self.box.height())
        self._content.update()

    def _resized(self) -> None:
        self._content.setGeometry(self.box.rect())
        self._place()

    def _moved(self) -> None:
        self.zoomed = True
        self._place()
