"""The timeline under the transport bar. Dragging it goes to any moment that can still be reached."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolBar, QWidget

from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import pen
from simgui.gui.shell.actions import Actions
from simgui.gui.shell.player import Player
from simgui.gui.shell.session import Session
from simgui.gui.widgets import label
from simgui.wording import counted

_MARGIN, _KNOB = 9, 6
_KEY_SHARE = 0.05
_TOUCHING = 6


class Track(QWidget):
    """A slider for steps, which can be too many for Qt's own."""

    def __init__(self, session: Session, player: Player) -> None:
        super().__init__()
        self._session, self._player = session, player
        self._wanted = 0
        self._soon = QTimer(self, singleShot=True)  # moves that pile up during a jump count as one
        self._soon.timeout.connect(lambda: player.rewind(self._wanted))
        self._marks: tuple[object, list[int]] = (None, [])
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(20)
        self.setAccessibleName("Timeline")
        self.setToolTip("Drag back to any moment. Play repeats what happened, unless you edit first.\nMarks are edits.")

    def pixel(self, step: float) -> QPointF:
        timeline = self._session.sim.timeline
        share = (step - timeline.start) / max(timeline.end - timeline.start, 1)
        return QPointF(_MARGIN + share * (self.width() - 2 * _MARGIN), self.height() / 2)

    def stretches(self) -> list[tuple[float, float]]:
        """Where each run of edits begins and ends, in pixels. A walk, with its push at every move, is one."""
        steps = np.array(self._edited_steps())
        if not len(steps):
            return []
        timeline = self._session.sim.timeline
        near = max(self._session.sim.model.period, _TOUCHING * (timeline.end - timeline.start) / self.width())
        breaks = np.diff(steps) > near
        firsts, lasts = steps[np.append(True, breaks)].tolist(), steps[np.append(breaks, True)].tolist()
        return [(self.pixel(first).x(), self.pixel(last).x()) for first, last in zip(firsts, lasts, strict=True)]

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, sim = theme.colours(), self._session.sim
        left, right = (QPointF(x, self.height() / 2) for x in (_MARGIN, self.width() - _MARGIN))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(theme.faded(colours.outline, 0.5), 3))
            painter.drawLine(left, right)
            if sim.timeline.end > sim.timeline.start or self.hasFocus():
                painter.setPen(pen(colours.accent, 3))
                painter.drawLine(left, now := self.pixel(sim.steps))
                for start, end in self.stretches():
                    painter.fillRect(QRectF(start - 0.75, now.y() - 6, 1.5, 12), colours.warning)
                    painter.fillRect(QRectF(start, now.y() - 6, end - start, 1.5), colours.warning)
                painter.setPen(pen(colours.text if self.hasFocus() else colours.surface, 1.5))
                painter.setBrush(colours.accent)
                painter.drawEllipse(now, _KNOB, _KNOB)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        timeline, share = self._session.sim.timeline, (event.position().x() - _MARGIN) / (self.width() - 2 * _MARGIN)
        self._soon.start()
        self._wanted = timeline.start + round(share * (timeline.end - timeline.start))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        sim, key = self._session.sim, Qt.Key
        span = sim.timeline.end - sim.timeline.start
        leap = max(1, round(span * _KEY_SHARE))
        moves = {key.Key_Left: -1, key.Key_Right: 1, key.Key_PageUp: -leap, key.Key_PageDown: leap}
        if move := (moves | {key.Key_Home: -span, key.Key_End: span}).get(key(event.key())):
            self._player.rewind(sim.steps + move)
        else:
            super().keyPressEvent(event)

    def _edited_steps(self) -> list[int]:
        sim = self._session.sim
        if self._marks[0] != (key := (sim, sim.history.position, sim.timeline.start)):
            self._marks = key, sim.timeline.edited_steps
        return self._marks[1]


class TimelineBar(QToolBar):
    def __init__(self, session: Session, player: Player, actions: Actions) -> None:
        super().__init__("Timeline", movable=False, iconSize=QSize(16, 16))
        self.setObjectName("timeline")
        self.setStyleSheet("QToolBar { padding: 0; spacing: 4px; } QToolButton { padding: 1px 3px; }")
        self.setContentsMargins(8, 0, 8, 0)
        self.setFixedHeight(26)
        self.toggleViewAction().setVisible(False)
        self._session, self._actions = session, actions
        self.track, self.first, self.last = Track(session, player), label(role="muted"), label(role="muted")
        self.last.setMinimumWidth(110)
        self.last.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        actions.fill(self, ("step-back",))
        for widget in (self.first, self.track, self.last):
            self.addWidget(widget)
        actions.fill(self, ("go-to-end",))
        for signal in (session.changed, session.advanced, session.restyled):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        sim, timeline = self._session.sim, self._session.sim.timeline
        self.first.setText(f"{timeline.start:,}")
        self.last.setText(counted(timeline.end, "step"))
        self._actions["step-back"].setEnabled(sim.steps > timeline.start)
        self._actions["go-to-end"].setEnabled(sim.steps < timeline.end)
        self.track.update()
