"""Pushes a creature on the user's behalf: one push for a key, or a walk to a click."""

from contextlib import ExitStack

from PySide6.QtCore import QObject, QTimer

from simgui.environments.smell.parts import CREATURES
from simgui.gui.shell.player import Player
from simgui.gui.shell.session import Session
from simgui.gui.world.following import Following

_PUSHES_PER_SECOND = 40


class Walker(QObject):
    """A push steps the network only while it is stopped; a running network steps itself."""

    def __init__(self, session: Session, player: Player) -> None:
        super().__init__(player)
        self._session, self._player = session, player
        self._following = Following(session, self)
        self._walking = session.sim.world.creature
        self.goal: tuple[float, float] | None = None
        self._holding = ExitStack()
        self._gesture = object()
        self._position = 0
        self._timer = QTimer(self, interval=1000 // _PUSHES_PER_SECOND)
        self._timer.timeout.connect(self._advance)
        session.replaced.connect(self.stop)
        session.interrupted.connect(self.stop)

    def push(self, direction: str) -> None:
        self.stop()
        sim, key, creature = self._session.sim, self._session.held_key, self._following.creature

        def push() -> None:
            with sim.edit("Push", key):
                creature.push(direction, step=not self._player.running)

        self._player.when_ready(push) if self._steps() else push()

    def dragged(self) -> None:
        """Let a stopped network smell the place that the creature has been dragged to."""
        self.stop()
        if self._steps() and self._player.ready():
            sim = self._session.sim
            with self._following.creature.held():
                self._player.when_ready(lambda: sim.run(sim.model.period))

    def walk_to(self, x: float, y: float) -> None:
        self.stop()
        self.goal, self._gesture, self._position = (x, y), object(), self._session.sim.history.position
        self._walking = self._following.creature
        self._holding.enter_context(self._walking.held())
        self._timer.start()

    def stop(self) -> None:
        self.goal = None
        self._holding.close()
        self._timer.stop()

    def _steps(self) -> bool:
        return self._session.sim.model.run.senses and not self._player.running

    def _advance(self) -> None:
        sim, further = self._session.sim, False
        if self._steps() and not self._player.ready():
            return
        undone = sim.history.position < self._position
        with self._session.reporting(), sim.edit("Walk", self._gesture):
            if self.goal and not undone and sim.model[CREATURES].has(self._walking.ids).all():
                further = self._walking.push_towards(*self.goal, step=not self._player.running)
        self._position = sim.history.position
        if not further:
            self.stop()
        self._session.advanced.emit()
