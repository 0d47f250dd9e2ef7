"""The strip above a chart, with its legend and its caption."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen, QResizeEvent

from simgui.gui.drawing import theme
from simgui.gui.drawing.magnifying import Magnifiable
from simgui.gui.plots.colours import brief, heat_colours, picture, scale_of, series_colours
from simgui.simulation.charts import Bars, Chart, Dots, Image, Line, Points

_ROW, _MOST_ROWS = 16, 2
_MARGIN, _SAMPLE, _GAP = 10, 18, 10
_LONGEST_NAME = 150
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Legend(Magnifiable):
    def __init__(self) -> None:
        super().__init__()
        self._chart = Chart()
        self._metrics = QFontMetrics(theme.font(11))
        self.entries: list[tuple[QRectF, str, int | None]] = []
        """The box, the text and the series of each. The last may count those for which there was no room."""
        self._caption = QRectF()
        self.setFixedHeight(0)

    def show_chart(self, chart: Chart) -> None:
        self._chart = chart
        self._arrange()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        with self.painting() as painter:
            self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        colours = series_colours(self._chart)
        painter.fillRect(self.rect(), theme.colours().surface)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font(11))
        for box, text, index in self.entries:
            series = None if index is None else self._chart.series[index]
            if isinstance(series, Image):
                ramp = heat_colours(theme.colours(), series.signed)[np.newaxis, :-1]
                painter.drawImage(QRectF(box.left(), box.top() + 4, 2 * _SAMPLE - 4, 9), picture(ramp))
            elif isinstance(series, Points) and index is not None:
                _sample(painter, QPointF(box.left() + 7, box.center().y()), series, colours[index])
            painter.setPen(theme.colours().text)
            painter.drawText(box, _RIGHT, text)
        painter.setPen(theme.colours().muted)
        caption = self._metrics.elidedText(self._chart.caption, Qt.TextElideMode.ElideRight, int(self._caption.width()))
        painter.drawText(self._caption, _RIGHT, caption)

    def _arrange(self) -> None:
        measure, right = self._metrics.horizontalAdvance, self.width() - _MARGIN
        # Room for a live caption grows in coarse steps, so that the rows do not jump as its digits change.
        caption = measure(self._chart.caption) // 40 * 40 + 40 if self._chart.caption else 0
        named, self.entries = self._named(), []
        x, row = float(_MARGIN), 0
        for done, (index, text, sample) in enumerate(named):
            width = sample + measure(text) + 1
            if x + width > right and row + 1 < _MOST_ROWS and done:
                x, row = _MARGIN, row + 1
            more = f"+{len(named) - done} more"
            reserved = caption + (measure(more) + _GAP) * (done + 1 < len(named))
            if row + 1 == _MOST_ROWS and x + width > right - reserved:
                self.entries.append((QRectF(x, 4 + row * _ROW, measure(more) + 1, _ROW), more, None))
                x += measure(more) + _GAP
                break
            self.entries.append((QRectF(x, 4 + row * _ROW, width, _ROW), text, index))
            x += width + _GAP
        if caption and named and x + caption > right and row + 1 < _MOST_ROWS:
            x, row = _MARGIN, row + 1
        self._caption = QRectF(x, 4 + row * _ROW, right - x, _ROW)
        self.setFixedHeight(round((4 + (row + 1) * _ROW) * self.magnification) if named or caption else 0)

    def _named(self) -> list[tuple[int | None, str, int]]:
        """The series, the text and the room for the sample of each entry. Values of one quantity name it once."""
        named: list[tuple[int | None, str, int]] = []
        for index, series in enumerate(self._chart.series):
            if isinstance(series, Image) and not series.classes:
                named.append((index, "{}, {} to {}".format(series.name, *map(brief, scale_of(series))), 2 * _SAMPLE))
            elif isinstance(series, Points) and series.name and series.listed and not getattr(series, "signed", False):
                told = any(name == series.entry for _, name, _ in named)
                named += [] if told else [(index, series.entry or series.name.replace("->", " → "), _SAMPLE)]
        leads = {name.partition(" = ")[0] for _, name, _ in named}
        if len(named) > 1 and len(leads) == 1 and all(name.count(" = ") == 1 for _, name, _ in named):
            named = [(None, f"{leads.pop()}:", 0), *((i, name.partition(" = ")[2], room) for i, name, room in named)]
        return [(index, self._short(name) if room == _SAMPLE else name, room) for index, name, room in named]

    def _short(self, name: str) -> str:
        return self._metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, _LONGEST_NAME)


def draw_mark(painter: QPainter, centre: QPointF, mark: str, colour: QColor, size: float) -> None:
    """A dot, a ring or a cross, `size` pixels wide."""
    painter.setPen(QPen(colour, size if mark == "dot" else size / 4, c=Qt.PenCapStyle.RoundCap))
    if mark == "dot":
        painter.drawPoint(centre)
    elif mark == "ring":
        painter.setBrush(theme.colours().surface)
        painter.drawEllipse(centre, size / 2, size / 2)
    else:
        for corner in (QPointF(size, size) / 2, QPointF(size, -size) / 2):
            painter.drawLine(centre - corner, centre + corner)


def _sample(painter: QPainter, centre: QPointF, series: Points, colour: QColor) -> None:
    x, y = centre.x(), centre.y()
    if isinstance(series, Line):
        painter.setPen(QPen(colour, 2, Qt.PenStyle.DotLine if series.dashed else Qt.PenStyle.SolidLine))
        painter.drawLine(QLineF(x - 6, y, x + 6, y))
    elif isinstance(series, Dots):
        draw_mark(painter, centre, series.mark, colour, 7)
    else:
        half = 5 if isinstance(series, Bars) else 1.5
        painter.fillRect(QRectF(x - half, y - 5, 2 * half, 10), colour)
