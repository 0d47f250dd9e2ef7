"""Keeps a neuron's response map up to date, measuring it on a worker, and paints it."""

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, QTimer, Signal
from PySide6.QtGui import QImage, QPainter

from simgui.editing.neurons import Neurons
from simgui.gauge.colouring import Colouring
from simgui.gauge.responses import ResponseMap
from simgui.gui.drawing import theme
from simgui.gui.gauge.legend import HEIGHT, Legend
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.session import Session
from simgui.gui.shell.waiting import off_thread
from simgui.gui.world.following import Following
from simgui.tasks import Progress

_CALM_MS = 150
_STRENGTH = 0.65


class ResponseOverlay(QObject):
    """It follows each edit. What a run changes, such as the heading and learned weights, counts once it pauses."""

    changed = Signal()

    def __init__(self, session: Session, following: Following, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._following = session, following
        self.map: ResponseMap | None = None
        self._wanted = self._edited = False
        self._selected: Neurons | None = None
        self._measured: tuple[object, ...] = ()
        self._legend: tuple[ResponseMap, theme.Colours, Legend] | None = None
        self._progress = Progress()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._measure)
        session.replaced.connect(self._start_afresh)
        session.changed.connect(self._notice_edit)
        session.advanced.connect(self._notice_steps)
        self._notice_edit()

    @property
    def on(self) -> bool:
        return self._wanted or self._session.sim.gauge.mapped is not None

    @property
    def fresh(self) -> bool:
        return self.map is not None and self._measured == self._key()

    def switch(self, on: bool) -> None:
        self._wanted, self._selected = on, None
        self._session.sim.gauge.mapped = None

    def cancel(self) -> None:
        self._timer.stop()
        self._edited = False
        self._progress.cancel()

    def complete(self) -> None:
        """For an export, which needs the map now."""
        gauge = self._session.sim.gauge
        if gauge.mapped is not None and not self.fresh:
            key, survey = self._key(), gauge.survey(gauge.mapped, self._following.creature)
            self.map, self._measured = off_thread(survey.run), key

    def paint(self, painter: QPainter, area: QRectF, *, vectors: bool) -> None:
        if self.map is None:
            return
        legend, (rows, columns) = self._legend_of(self.map), self.map.values.shape
        painter.save()
        if vectors:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            width, height = area.width() / columns, area.height() / rows
            for (row, column), shade in np.ndenumerate(legend.shades.reshape(rows, columns)):
                cell = QRectF(area.left() + column * width, area.top() + row * height, width, height)
                painter.fillRect(cell, legend.inks[shade].colour)
        else:
            pixels = np.array([ink.colour.rgb() for ink in legend.inks], np.uint32)[legend.shades]
            painter.drawImage(area, QImage(pixels.data, columns, rows, QImage.Format.Format_RGB32))
        painter.restore()

    def paint_legend(self, painter: QPainter, area: QRectF) -> None:
        line = QRectF(area.left(), area.bottom() + 3, area.width(), HEIGHT)
        if self.map is not None:
            self._legend_of(self.map).paint(painter, line)
        elif self.on:
            painter.setFont(theme.font(11))
            painter.setPen(theme.colours().muted)
            waiting = self._session.sim.gauge.mapped is not None
            painter.drawText(
                line.bottomLeft() - QPointF(0, 5), "Measuring…" if waiting else "Select one neuron to see its response."
            )

    def _legend_of(self, found: ResponseMap) -> Legend:
        colours = theme.colours()
        if not self._legend or self._legend[:2] != (found, colours):
            self._legend = (
                found,
                colours,
                Legend(Colouring(found.name, found.values.ravel(), signed=True), colours.ground, _STRENGTH),
            )
        return self._legend[2]

    def _key(self) -> tuple[object, ...]:
        sim = self._session.sim
        return sim.gauge.mapped, self._following.creature, sim.history.position, sim.steps

    def _start_afresh(self) -> None:
        self._wanted = False
        self.cancel()

    def _notice_edit(self) -> None:
        gauge, selected = self._session.sim.gauge, self._session.selected(Neurons)
        newly, self._selected = selected != self._selected, selected
        if self.on and newly and len(selected) == 1:
            self._wanted, gauge.mapped = True, selected
        if self.map is not None and self._measured[0] != gauge.mapped:
            self.map = None
        if gauge.mapped is None:
            self.cancel()
        elif not self.fresh:
            self._edited = True
            self._timer.start(_CALM_MS)

    def _notice_steps(self) -> None:
        if self._session.sim.gauge.mapped is not None and not self._edited:
            self._timer.start(max(_CALM_MS, round(min(2000 / self._session.sim.speed, 5000))))

    def _measure(self) -> None:
        gauge, key, self._edited = self._session.sim.gauge, self._key(), False
        if gauge.mapped is None or self.fresh:
            return
        self._progress.cancel()
        progress = self._progress = Progress()
        survey = gauge.survey(gauge.mapped, self._following.creature)

        def arrived(found: ResponseMap) -> None:
            if not progress.cancelled and key[0] == self._key()[0]:
                self.map, self._measured = found, key
                self.changed.emit()

        Job(self, survey.run, arrived, progress=progress)
