"""Speeds up a network as it gets its first spiking neuron or ensemble, whose steps are too short to watch singly."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject

from simgui.model.model import Run

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_SHARE_OF_REAL_TIME = 0.5


class Pace(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._session, self._followers = window.session, window.sim.history.followers
        self._follow()
        window.session.replaced.connect(self._follow)
        window.session.changed.connect(self._note)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide and not event.spontaneous():  # a script may go on using the simulation
            self._followers.clear()
        return False

    def _follow(self) -> None:
        self._followers.clear()
        self._followers = self._session.sim.history.followers
        self._followers.append(self._quicken)
        self._note()

    def _note(self) -> None:
        self._timed = self._session.sim.model.period > 1

    def _quicken(self) -> None:
        """A speed that the user has chosen stays."""
        sim = self._session.sim
        if not self._timed and sim.model.period > 1 and sim.speed == Run.field("speed").default:
            sim.speed = max(sim.speed, round(_SHARE_OF_REAL_TIME / sim.dt))
