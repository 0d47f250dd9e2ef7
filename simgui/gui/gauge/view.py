"""The gauge panel: readouts above, dots in the middle, and a line of news below."""

import time
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QImage, QPainter, QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from simgui.gauge import SAMMON_LIMIT, compile_kernels, compiled
from simgui.gui import theme
from simgui.gui.actions import Actions
from simgui.gui.gauge import commands
from simgui.gui.gauge.dance import Dance
from simgui.gui.gauge.motion import Motion
from simgui.gui.gauge.painting import MOST_DISCS, cloud_image, dot_radius, paint_current, paint_discs
from simgui.gui.painting import draw_hint, pen
from simgui.gui.panel import View
from simgui.gui.session import Session
from simgui.model.columns import Floats

_TOP, _BOTTOM, _SIDE, _CLEARANCE = 44, 22, 12, 14
_FRAME_MS = 16
_REACH = 9


class GaugePanel(View):
    title = "Gauge"
    tools = commands.TOOLS

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.dance, self.motion = Dance(session, self), Motion()
        self._pointer: QPointF | None = None
        self._menu = QMenu(self)
        self._fitted: tuple[Any, Any, Floats] = (None, None, np.zeros((2, 0)))
        self._cloud: tuple[Any, Any, QImage] = (None, None, QImage())
        self._last_tick = 0.0
        self._timer = QTimer(self, singleShot=True, interval=_FRAME_MS)
        self._timer.timeout.connect(self._tick)
        self.dance.moved.connect(self.refresh)

    def header(self, actions: Actions) -> QWidget:
        actions.fill(self._menu, commands.CONTEXT_MENU)
        return super().header(actions)

    def refresh(self) -> None:
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def _tick(self) -> None:
        now = time.monotonic()
        self.dance.carry_on()
        self.motion.aim(self.session.sim.gauge.dots.layout.coordinates)
        self.motion.glide(min(now - self._last_tick, 0.05))
        self._last_tick = now
        self.update()
        if self.motion.moving:
            self.refresh()

    @property
    def plot_area(self) -> QRectF:
        """Where dots may lie: clear of all text."""
        area = QRectF(self.rect()).adjusted(0, _TOP, 0, -_BOTTOM)
        return area.adjusted(_CLEARANCE + 4, _CLEARANCE, -_CLEARANCE - 4, -_CLEARANCE + 2)

    def pixels(self) -> Floats:
        """A row of x and a row of y for the dots as they are drawn."""
        if self._fitted[0] is not self.motion.shown or self._fitted[1] != self.size():
            area = self.plot_area
            fitted = self.motion.pixels(area.left(), area.top(), area.width(), area.height())
            self._fitted = self.motion.shown, self.size(), fitted
        return self._fitted[2]

    def readouts(self) -> dict[str, str]:
        gauge = self.session.sim.gauge
        layout = gauge.dots.layout
        about = "≈ " if len(layout.coordinates) > SAMMON_LIMIT else ""
        error = f"{layout.stress:.4f}" if layout.stress < 100 else f"{layout.stress:.3g}"
        return {
            "Dimensions": f"{gauge.dimensions:,}",
            "Datapoints": f"{gauge.datapoints:,}",
            "Error": about + error if len(layout.coordinates) else "–",
            "Iteration": f"{layout.iteration:,}",
        }

    def method_text(self) -> str:
        gauge = self.session.sim.gauge
        if gauge.method == "coordinates":
            names = gauge.names
            across, up = (names[axis - 1] if axis <= len(names) else "nothing" for axis in (gauge.across, gauge.up))
            return f"→ {across}    ↑ {up}"
        if gauge.method == "sammon" and gauge.datapoints > SAMMON_LIMIT:
            return f"Triangulation past {SAMMON_LIMIT:,}"
        stopped = gauge.method == "sammon" and not self.dance.playing
        return commands.METHODS[gauge.method][0] + (", stopped" if stopped else "")

    def news(self) -> str:
        gauge = self.session.sim.gauge
        if (row := self._pointed_at()) is not None:
            step = gauge.steps[row]
            return f"State {row + 1:,}, " + (f"first seen at step {step:,}" if step else "from a file")
        if gauge.dots.headings:
            return "Opened patterns: clear to collect again"
        if gauge.full:
            return "Full: clear to collect more"
        if not gauge.on:
            return "Off"
        return "" if gauge.dots.chosen is None else "Chosen neurons only"

    def draw(self, painter: QPainter, *, exporting: bool) -> None:
        gauge = self.session.sim.gauge
        if exporting:
            self._complete()
        self._draw_readouts(painter)
        self._draw_footer(painter, "" if exporting else self.news())
        if gauge.datapoints:
            self._draw_dots(painter, exporting=exporting)
        elif not exporting:
            draw_hint(painter, self.plot_area, self._hint())

    def _complete(self) -> None:
        """Give every state its dot. What is on screen is exported as it lies."""
        gauge = self.session.sim.gauge
        compile_kernels()
        if not self.isVisible() or len(gauge.dots.layout.coordinates) < gauge.datapoints:
            gauge.project()
        self.motion.aim(gauge.dots.layout.coordinates)
        self.motion.glide(np.inf)

    def _hint(self) -> str:
        gauge = self.session.sim.gauge
        if not gauge.dimensions:
            return "Add neurons, and each state they\npass through becomes a dot here."
        if not gauge.on:
            return "Switch the gauge on to see\nthe network's states as dots."
        return "Run the network or move the creature.\nEach new state becomes a dot."

    def _draw_readouts(self, painter: QPainter) -> None:
        colours, width = theme.colours(), (self.width() - _SIDE) / 4
        size = min(1.0, width / 66)
        for column, (name, value) in enumerate(self.readouts().items()):
            left = _SIDE + column * width
            painter.setPen(colours.muted)
            painter.setFont(theme.font(10.5 * size))
            painter.drawText(QPointF(left, 17), name)
            painter.setPen(colours.text)
            painter.setFont(theme.font(14 * size, bold=True))
            painter.drawText(QPointF(left, 35), value)
        painter.setPen(pen(colours.line))
        painter.drawLine(QPointF(_SIDE, _TOP - 0.5), QPointF(self.width() - _SIDE, _TOP - 0.5))

    def _draw_footer(self, painter: QPainter, news: str) -> None:
        colours, area = theme.colours(), QRectF(_SIDE, self.height() - _BOTTOM, self.width() - 2 * _SIDE, _BOTTOM - 3)
        painter.setFont(theme.font(11))
        metrics, align, elide = painter.fontMetrics(), Qt.AlignmentFlag, Qt.TextElideMode.ElideRight
        news = metrics.elidedText(news, elide, int(area.width()))
        method = metrics.elidedText(self.method_text(), elide, int(area.width()) - metrics.horizontalAdvance(news) - 12)
        painter.setPen(colours.muted)
        painter.drawText(area, align.AlignLeft | align.AlignVCenter, method)
        painter.setPen(colours.warning if self.session.sim.gauge.full else colours.muted)
        painter.drawText(area, align.AlignRight | align.AlignVCenter, news)

    def _draw_dots(self, painter: QPainter, *, exporting: bool) -> None:
        colours, pixels = theme.colours(), self.pixels()
        count = pixels.shape[1]
        if exporting or count <= MOST_DISCS:
            paint_discs(painter, pixels, colours.dot)
        else:
            look = colours, self.devicePixelRatioF()
            if self._cloud[0] is not pixels or self._cloud[1] != look:
                self._cloud = pixels, look, cloud_image(pixels, self.size(), look[1], colours.dot)
            painter.drawImage(0, 0, self._cloud[2])
        if count and compiled() and (current := self.session.sim.gauge.current) is not None:
            # A brand-new state waits a frame or two for its place; the newest dot stands in until then.
            paint_current(painter, QPointF(*pixels[:, min(current, count - 1)]), colours.positive, colours.surface)
        if not exporting and (row := self._pointed_at()) is not None:
            painter.setPen(pen(colours.text, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(*pixels[:, row]), dot_radius(count) + 3, dot_radius(count) + 3)

    def _pointed_at(self) -> int | None:
        x, y = self.pixels()[:, : self.session.sim.gauge.datapoints]
        if self._pointer is None or not len(x):
            return None
        squares = (x - self._pointer.x()) ** 2 + (y - self._pointer.y()) ** 2
        return int(squares.argmin()) if squares.min() <= _REACH**2 else None

    def hover(self, point: QPointF) -> None:
        self._pointer = point
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._menu.popup(event.globalPos())
