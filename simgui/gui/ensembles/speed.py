"""Speeds up a network as it gets its first spiking neuron or ensemble, whose steps are too short to watch singly."""

from contextlib import suppress

from PySide6.QtCore import QObject

from simgui.gui.shell.session import Session
from simgui.model.model import Run

_SHARE_OF_REAL_TIME = 0.5


class AutoSpeed(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._follow()
        session.replaced.connect(self._follow)
        session.changed.connect(self._note)
        session.closing.connect(self._let_go)

    def _follow(self) -> None:
        self._session.sim.history.followers.append(self._quicken)
        self._note()

    def _let_go(self) -> None:
        with suppress(ValueError):  # a window may be closed twice
            self._session.sim.history.followers.remove(self._quicken)

    def _note(self) -> None:
        self._timed = self._session.sim.model.period > 1

    def _quicken(self) -> None:
        """A speed that the user has chosen stays."""
        sim = self._session.sim
        if not self._timed and sim.model.period > 1 and sim.speed == Run.field("speed").default:
            sim.speed = max(sim.speed, round(_SHARE_OF_REAL_TIME / sim.dt))
