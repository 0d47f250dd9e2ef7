"""What all parts of one window share: the simulation, the selection, and word of their changes."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QObject, Signal

from simgui.editing.handles import Rows
from simgui.errors import SimguiError
from simgui.gui.drawing.figure_style import FigureStyle
from simgui.model.columns import Ids, unique
from simgui.progress import Cancelled
from simgui.simulation import Simulation

CANCELLED = "Cancelled. Nothing has changed."


class Session(QObject):
    replaced = Signal()
    """Another simulation has been opened. `changed` follows."""
    closing = Signal()
    """The window is about to let go of the simulation."""
    changed = Signal()
    """An edit, an undo or a new selection."""
    advanced = Signal()
    """Steps have run. At most once a frame."""
    interrupted = Signal()
    """What moves on the user's behalf, such as a walk to a click, is to stop."""
    restyled = Signal()
    """The theme has changed."""
    commanded = Signal()
    """The user has chosen an action, which is about to run."""
    said = Signal(str, bool)
    """A message for the status bar, and whether it is an error."""

    def __init__(self, sim: Simulation, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.sim = sim
        self.magnification = 1.0
        """How many times their usual size text and lines are, as in a presentation. `restyled` tells of a change."""
        self.figure_style = FigureStyle()
        self.held_key: Hashable = None
        """Stands for the key that is down, so that its repeats undo as one."""
        self._selection: dict[type[Rows], Ids] = {}
        self._stamps: dict[type[Rows], int] = {}
        """Of each table, when its selected rows were last found to exist."""
        sim.history.listeners.append(self._edited)

    @classmethod
    @contextmanager
    def temporary(cls, sim: Simulation) -> Iterator[Session]:
        """One for views that are never shown. It leaves the simulation's watchers as they were."""
        watchers, session = list(sim.watchers), cls(sim)
        try:
            yield session
        finally:
            session.close()
            sim.watchers[:] = watchers

    def open(self, sim: Simulation) -> None:
        self.close()
        self.sim, self._selection = sim, {}
        sim.history.listeners.append(self._edited)
        self.replaced.emit()
        self.changed.emit()

    def close(self) -> None:
        """Let go of the simulation, which a script may go on using."""
        self.closing.emit()
        self.sim.watchers.clear()
        if self._edited in self.sim.history.listeners:
            self.sim.history.listeners.remove(self._edited)

    def selected[R: Rows](self, kind: type[R]) -> R:
        return kind(self.sim, self._selection.get(kind, ()))

    @property
    def selection(self) -> list[Rows]:
        """A handle for each kind of thing that is selected."""
        return [kind(self.sim, ids) for kind, ids in self._selection.items()]

    def select(self, *things: Rows) -> None:
        self._stamps = {}
        kinds = dict.fromkeys(thing.plural for thing in things if len(thing.ids))
        self._selection = {
            kind: unique(np.concatenate([thing.ids for thing in things if thing.plural is kind])) for kind in kinds
        }
        self.changed.emit()

    def toggle(self, thing: Rows) -> None:
        others = [handle for handle in self.selection if handle.plural is not thing.plural]
        self.select(
            *others, thing.plural(self.sim, np.setxor1d(self.selected(thing.plural).ids, unique(thing.ids), True))
        )

    def say(self, message: str) -> None:
        self.said.emit(message, False)

    def show_error(self, error: Exception | str) -> None:
        self.said.emit(str(error), True)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show a user's mistake, or that they have cancelled, in the status bar instead of raising it."""
        try:
            yield
        except Cancelled:
            self.say(CANCELLED)
        except SimguiError as error:
            self.show_error(error)

    @contextmanager
    def edits_deferred(self) -> Iterator[None]:
        """Hear of edits only at the end, as when another thread makes them."""
        listeners = self.sim.history.listeners
        listeners.remove(self._edited)
        try:
            yield
        finally:
            listeners.append(self._edited)
            self._edited()

    def _edited(self) -> None:
        for kind, ids in list(self._selection.items()):
            table = self.sim.model.tables[kind.table_name]
            if self._stamps.get(kind) != table.stamp() and not (there := table.has(ids)).all():
                self._selection[kind] = ids[there]
            self._stamps[kind] = table.stamp()
        self._selection = {kind: ids for kind, ids in self._selection.items() if len(ids)}
        self.changed.emit()
