"""Keeps a recovery copy of a window's unsaved work, written in the background."""

import time

from PySide6.QtCore import QObject, QTimer, Signal

from simgui.editing.save_snapshot import SaveSnapshot
from simgui.errors import FileError
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.recovery import Origin, RecoveryCopy, recovery_folder
from simgui.gui.shell.session import Session

INTERVAL, _LONGEST = 5.0, 60.0
"""Seconds between copies."""
_REST = 20
"""A large network is copied less often: it rests this many times as long as a copy takes."""


class Autosave(QObject):
    finished = Signal()
    """A copy has been written, or has failed."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self.slot = session, RecoveryCopy()
        self.problem = ""
        """Why the last copy failed."""
        self._kept: object = None
        self._busy = False
        self._timer = QTimer(self, interval=round(INTERVAL * 1000))
        self._timer.timeout.connect(self.now)
        self._timer.start()
        session.replaced.connect(self.start_afresh)
        session.changed.connect(self._drop_if_needless)

    @property
    def up_to_date(self) -> bool:
        """Whether a kill would lose nothing."""
        files = self._session.sim.files
        return not files.modified or self._kept == files.state

    def now(self) -> None:
        self._drop_if_needless()
        if self.up_to_date or self._busy or not self._timer.isActive():
            return
        sim, slot, began = self._session.sim, self.slot, time.monotonic()
        if not slot.claim():
            self._report(f"{recovery_folder()}: cannot be written")
            return
        snapshot, origin, state = SaveSnapshot(sim.model), Origin.of(sim), sim.files.state

        def write(pieces: list[str]) -> None:
            if snapshot.spoilt or slot is not self.slot:
                self._busy = False
            else:
                Job(self, lambda: slot.write(origin, pieces), written, failed)

        def written(_nothing: None) -> None:
            self._busy = False
            if slot is self.slot:
                self._kept, self.problem = state, ""
                self._timer.start(round(1000 * min(max(_REST * (time.monotonic() - began), INTERVAL), _LONGEST)))
                self.finished.emit()

        def failed(error: Exception) -> None:
            self._busy = False
            if slot is self.slot and not snapshot.spoilt:
                self._report(str(error))
                if not isinstance(error, FileError):
                    raise error

        self._busy = True
        Job(self, snapshot.text, write, failed)

    def take_over(self, slot: RecoveryCopy) -> None:
        """The session's simulation has been recovered from this copy, which stays until there is a newer one."""
        self.start_afresh()
        self.slot, self._kept = slot, self._session.sim.files.state

    def start_afresh(self) -> None:
        """The user has saved the work or given it up."""
        self.slot.discard()
        self.slot, self._kept = RecoveryCopy(), None
        self._timer.setInterval(round(INTERVAL * 1000))

    def close(self) -> None:
        self.start_afresh()
        self._timer.stop()

    def _drop_if_needless(self) -> None:
        if self._kept and not self._session.sim.files.modified:
            self.start_afresh()

    def _report(self, problem: str) -> None:
        if problem != self.problem:
            self._session.show_error(f"No recovery copy can be kept, so save your work. {problem}")
        self.problem = problem
        self.finished.emit()
