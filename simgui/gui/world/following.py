"""Which creature the read-out, the keys and a click in the world are for."""

from PySide6.QtCore import QObject

from simgui.environments.smell.world import Creature, Creatures
from simgui.gui.shell.session import Session


class Following(QObject):
    """The creature that was selected last, or else the first."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._chosen: Creature | None = None
        session.changed.connect(self._notice_selection)

    @property
    def creature(self) -> Creature:
        chosen, sim = self._chosen, self._session.sim
        if chosen is None or chosen.sim is not sim or not chosen.table.has(chosen.ids).all():
            return sim.world.creature
        return chosen

    def _notice_selection(self) -> None:
        if len(selected := self._session.selected(Creatures)) == 1:
            self._chosen = selected[0]
