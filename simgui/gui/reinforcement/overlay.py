"""Keeps the value map up to date, measuring it on a worker, and paints it over the world."""

import time

from PySide6.QtCore import QObject, QPointF, QRectF, Qt, QTimer

from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import draw_centred
from simgui.gui.reinforcement.shapes import shapes, words
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.waiting import off_thread
from simgui.gui.world import Frame, WorldView, overlays
from simgui.reinforcement.maps import SHOWN, ValueMap, ValueSurvey, has_places, has_values, present_values
from simgui.simulation import Simulation
from simgui.tasks import Progress

_SOONEST = 0.1
_REST = 6
"""After a survey it waits so many times as long as that took, which leaves most of the time to the run."""


def _wanted(sim: Simulation) -> bool:
    return any(dict(sim.model[SHOWN]).values()) and has_values(sim.model)


def _paint(frame: Frame, found: ValueMap) -> None:
    model = frame.sim.model
    frame.paint(shapes(model.environment, model, found, model[SHOWN]))


@overlays.append
def _paint_at_once(frame: Frame) -> None:
    """The present state needs no survey, and an export cannot wait for one."""
    if not _wanted(sim := frame.sim):
        return
    if not has_places(sim.environment):
        _write(frame, words(sim.environment, present_values(sim.model), sim.model[SHOWN]))
    elif frame.exporting:
        _paint(frame, off_thread(ValueSurvey(sim.model).run))


def _write(frame: Frame, text: str) -> None:
    """Just above the picture, which may be of any colour."""
    painter, area = frame.painter, frame.area
    painter.setClipping(False)
    painter.setFont(theme.font(11))
    painter.setPen(theme.colours().text)
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()) + 16)
    box = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(-4, 0, 4, 0)
    box.moveCenter(QPointF(area.center().x(), max(area.top() - 10, 7)))
    painter.fillRect(box & area, theme.colours().surface)  # a tall picture leaves no room above it
    draw_centred(painter, box.center().x(), box.center().y(), text)


class ValueOverlay(QObject):
    """It measures only when the panel is painted, so a hidden one costs nothing."""

    def __init__(self, view: WorldView) -> None:
        super().__init__(view)
        self._view, self._session = view, view.session
        self.map: ValueMap | None = None
        self._subject: object = None
        self._measured: object = None
        self._progress: Progress | None = None
        self._pause = _SOONEST
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._measure)
        view.overlays.append(self._paint)

    @property
    def fresh(self) -> bool:
        return self._measured == self._key() and self._progress is None

    def _key(self) -> tuple[object, object]:
        """What a map is of, and what its numbers follow from."""
        sim = self._session.sim
        return (id(sim), sim.environment.kind), (sim.history.position, sim.steps)

    def _paint(self, frame: Frame) -> None:
        if frame.exporting or not (_wanted(frame.sim) and has_places(frame.sim.environment)):
            return
        if self.map is not None and self._subject == self._key()[0]:
            _paint(frame, self.map)
        if self._measured != self._key() and self._progress is None and not self._timer.isActive():
            self._timer.start(round(1000 * self._pause))

    def _measure(self) -> None:
        if not (_wanted(sim := self._session.sim) and has_places(sim.environment)):
            return
        key, began = self._key(), time.thread_time()
        survey, copying = ValueSurvey(sim.model), time.thread_time() - began

        def run() -> tuple[ValueMap, float]:
            began = time.thread_time()
            return survey.run(), time.thread_time() - began

        def arrived(result: tuple[ValueMap | None, float]) -> None:
            self.map, self._subject, self._progress = result[0], key[0], None
            self._pause = min(max(_SOONEST, _REST * (copying + result[1])), 2.0)
            self._view.update()

        self._measured, self._progress = key, Progress()
        # A network that cannot run says why when it is played.
        Job(self, run, arrived, lambda error: arrived((None, 0.0)), progress=self._progress)
