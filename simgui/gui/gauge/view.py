"""The gauge panel: readouts above, dots in the middle, and a line of news below."""

import time
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QShowEvent

from simgui.gauge import SAMMON_LIMIT, compile_kernels, compiled
from simgui.gauge.dots import Dots
from simgui.gauge.labels import FIXED_POINT, WORD
from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import draw_hint, pen
from simgui.gui.gauge import commands, legend
from simgui.gui.gauge.asking import lit_region
from simgui.gui.gauge.lasso import Lasso
from simgui.gui.gauge.layout_worker import LayoutWorker
from simgui.gui.gauge.motion import Motion
from simgui.gui.gauge.painting import dot_radius
from simgui.gui.gauge.picture import Picture
from simgui.gui.shell.panel import Gesture, View
from simgui.gui.shell.session import Session
from simgui.model.columns import Floats
from simgui.simulation import Simulation

_TOP, _BOTTOM, _SIDE, _CLEARANCE = 44, 22, 12, 14
_FRAME_MS = 16
_REACH = 9
_MOST_LOOKED_AT = 10_000


class GaugePanel(View):
    title = "Gauge"
    tools, more_tools = commands.TOOLS, commands.MORE_TOOLS
    pointed_changed = Signal()
    going = Signal(int)
    renaming = Signal()
    menu_wanted = Signal(QPoint)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.layout_worker: LayoutWorker = LayoutWorker(session, self)
        self.motion = Motion()
        self.picture = Picture(session)
        self._pointed: tuple[Dots, int] | None = None
        self.about: dict[str, Any] = {}
        """What is known of the dot that is pointed at."""
        self._fitted: tuple[Floats | None, QRectF | None, Floats] = (None, None, np.zeros((2, 0)))
        self._last_tick = 0.0
        self._timer = QTimer(self, singleShot=True, interval=_FRAME_MS)
        self._timer.timeout.connect(self._tick)
        self.layout_worker.moved.connect(self.refresh)
        session.changed.connect(lambda: self.point_at(self.pointed, again=True))

    @classmethod
    def in_use(cls, sim: Simulation) -> bool:
        return sim.gauge.on

    def idle_state(self) -> object:
        return self.idle or None

    def refresh(self) -> None:
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def _tick(self) -> None:
        now = time.monotonic()
        self.layout_worker.carry_on()
        self.motion.aim(self.session.sim.gauge.dots.layout.coordinates)
        self.motion.glide(min(now - self._last_tick, 0.05))
        self._last_tick = now
        self.update()
        if self.motion.moving:
            self.refresh()

    @property
    def plot_area(self) -> QRectF:
        """Where dots may lie: clear of all text."""
        area = QRectF(self.rect()).adjusted(
            0, _TOP, 0, -_BOTTOM - legend.HEIGHT * (self.session.sim.gauge.colour != "plain")
        )
        return area.adjusted(_CLEARANCE + 4, _CLEARANCE, -_CLEARANCE - 4, -_CLEARANCE + 2)

    def pixels(self) -> Floats:
        """A row of x and a row of y for the dots as they are drawn."""
        area = self.plot_area
        if self._fitted[0] is not self.motion.shown or self._fitted[1] != area:
            fitted = self.motion.pixels(area.left(), area.top(), area.width(), area.height())
            self._fitted = self.motion.shown, area, fitted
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
        stopped = gauge.method == "sammon" and not self.layout_worker.playing
        return commands.METHODS[gauge.method][0] + (", stopped" if stopped else "")

    def news(self) -> str:
        gauge = self.session.sim.gauge
        if (row := self.pointed) is not None:
            about, facts = self.about, gauge.dots.facts(row)
            if kind := facts.get(FIXED_POINT):
                return f"{kind.capitalize()}, eigenvalue {facts.get('eigenvalue')}, output {facts.get('output')}"
            when = (
                f"step {about['step']:,}" + ("" if about["reachable"] else " of an earlier run")
                if about
                else facts.get("example", "" if facts else "from a file")
            )
            near = f"near {about['object']}" if about.get("object") else ""
            words = map(facts.get, (WORD, "period", "answer"))
            return ", ".join(filter(None, (f"State {row + 1:,}", when, near, *words)))
        if len(gauge.lit):
            return f"{len(gauge.lit):,} lit up" + ("" if lit_region(gauge) else "; right-click to name them")
        if gauge.dots.headings:
            return "Opened patterns: clear to collect again"
        if gauge.full:
            return "Full: clear to collect more"
        if not gauge.on:
            return "Off"
        return "" if gauge.dots.chosen is None else "Chosen neurons only"

    def draw(self, painter: QPainter, *, exporting: bool) -> None:
        gauge = self.session.sim.gauge
        if exporting and gauge.datapoints:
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

    @property
    def idle(self) -> bool:
        """Off and empty, when a click anywhere switches it on."""
        return not (self.session.sim.gauge.on or self.session.sim.gauge.datapoints)

    def _hint(self) -> str:
        gauge = self.session.sim.gauge
        if not gauge.dimensions:
            return "Add neurons, and each state they\npass through becomes a dot here."
        if not gauge.on:
            return "Click to switch the gauge on, and see\nthe network's states as dots."
        smells = any(gauge.sim.model.neurons["sensor"][:_MOST_LOOKED_AT])
        return f"Run the network{' or move the creature' * smells}.\nEach new state becomes a dot."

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
        pixels, row = self.pixels(), self.pointed
        self.picture.paint(painter, pixels, self.size(), vectors=exporting)
        if key := self.picture.legend():
            top = self.height() - _BOTTOM - legend.HEIGHT + 2
            key.paint(painter, QRectF(_SIDE, top, self.width() - 2 * _SIDE, legend.HEIGHT))
        if not exporting and row is not None and row < (count := pixels.shape[1]):
            painter.setPen(pen(theme.colours().text, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(*pixels[:, row]), dot_radius(count) + 3, dot_radius(count) + 3)

    # Asking

    @property
    def pointed(self) -> int | None:
        """The dot that canvas and world are showing."""
        return self._pointed[1] if self._pointed and self._pointed[0] is self.session.sim.gauge.dots else None

    def point_at(self, row: int | None, *, again: bool = False) -> None:
        gauge = self.session.sim.gauge
        pointed = None if row is None else (gauge.dots, row)
        if pointed != self._pointed or (again and pointed):
            self._pointed, self.about = pointed, {} if row is None else gauge.about(row)
            self.pointed_changed.emit()
            self.update()

    def point_on(self, by: int) -> None:
        """Through the dots in the order in which they appeared, starting from the red one."""
        gauge = self.session.sim.gauge
        if gauge.datapoints:
            start = (gauge.current if compiled() else None) if self.pointed is None else self.pointed
            self.point_at(0 if start is None else (start + by) % gauge.datapoints)

    def go_to(self, row: int | None) -> None:
        if row is not None:
            self.point_at(None)
            self.going.emit(row)

    def toggle_light(self) -> None:
        if self.pointed is not None:
            self.session.sim.gauge.lit = np.setxor1d(self.session.sim.gauge.lit, [self.pointed])

    def dot_at(self, point: QPointF) -> int | None:
        x, y = self.pixels()[:, : self.session.sim.gauge.datapoints]
        squares = (x - point.x()) ** 2 + (y - point.y()) ** 2
        return int(squares.argmin()) if squares.min(initial=np.inf) <= _REACH**2 else None

    def region_at(self, point: QPointF) -> str | None:
        tags = self.picture.name_tags(self.pixels(), self.size())
        return next((name for name, tag in tags.items() if tag.contains(point)), None)

    # Mouse and keys

    def begin(self, event: QMouseEvent) -> Gesture | None:
        adding = event.modifiers() & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier)
        left = event.button() == Qt.MouseButton.LeftButton
        return Lasso(self, event.position(), adding=bool(adding)) if left else None

    def hover(self, point: QPointF) -> None:
        named = self.region_at(point) is not None
        self.point_at(None if named else self.dot_at(point))
        clickable = named or self.pointed is not None
        self.setCursor(Qt.CursorShape.PointingHandCursor if clickable or self.idle else Qt.CursorShape.CrossCursor)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.region_at(event.position()) is not None:
            self.renaming.emit()

    def event(self, event: QEvent) -> bool:
        """Escape lets go of the dots before it does anything else."""
        escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if escape and event.type() == QEvent.Type.ShortcutOverride and not self.gesture:
            gauge = self.session.sim.gauge
            if self.pointed is not None or len(gauge.lit):
                self.point_at(None)
                gauge.lit = None
                event.accept()
                return True
        return super().event(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.point_at(None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.MenuBarFocusReason):
            self.point_at(None)

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (name := self.region_at(QPointF(event.pos()))) is not None:
            self.session.sim.gauge.lit = name
        self.menu_wanted.emit(event.globalPos())
