"""What a press in the gauge becomes: a free-hand loop round dots, or a click."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import pen
from simgui.gui.shell.panel import Gesture
from simgui.model.columns import Floats, Ids

if TYPE_CHECKING:
    from simgui.gui.gauge.view import GaugePanel


class Lasso(Gesture):
    def __init__(self, view: GaugePanel, point: QPointF, *, adding: bool) -> None:
        self._view, self._loop, self._adding = view, [point], adding

    def move(self, point: QPointF) -> None:
        self._view.point_at(None)
        self._loop.append(point)

    def drop(self, point: QPointF) -> None:
        self._light(enclosed(self._view.pixels(), np.array([(each.x(), each.y()) for each in self._loop])))

    def click(self) -> None:
        view, point = self._view, self._loop[0]
        if view.idle:
            view.session.sim.gauge.on = True
        elif (name := view.region_at(point)) is not None:
            self._light(view.session.sim.gauge.regions[name])
        elif (row := view.dot_at(point)) is None or self._adding:
            self._light(np.array([] if row is None else [row], np.int64))
        else:
            view.go_to(row)

    def paint(self, painter: QPainter) -> None:
        painter.setPen(pen(theme.colours().accent, 1.2, Qt.PenStyle.DashLine))
        painter.setBrush(theme.faded(theme.colours().accent, 0.1))
        painter.drawPolygon(QPolygonF(self._loop), Qt.FillRule.WindingFill)

    def _light(self, rows: Ids) -> None:
        gauge = self._view.session.sim.gauge
        rows = rows[rows < gauge.datapoints]
        gauge.lit = np.union1d(gauge.lit, rows) if self._adding else rows


def enclosed(pixels: Floats, loop: Floats) -> Ids:
    """The dots that the loop winds round. Sorted by height, each edge meets only those beside it."""
    order = pixels[1].argsort()
    (x, y), turns = pixels[:, order], np.zeros(len(order), np.int64)
    for (x1, y1), (x2, y2) in zip(loop.tolist(), np.roll(loop, -1, axis=0).tolist(), strict=True):
        if y1 != y2:
            beside = slice(*y.searchsorted(sorted((y1, y2))))
            turns[beside] += (x[beside] < x1 + (y[beside] - y1) * (x2 - x1) / (y2 - y1)) * (1 if y2 > y1 else -1)
    return order[turns != 0]
