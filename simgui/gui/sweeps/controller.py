"""Runs a window's sweep in the background, and opens the panel when it is first wanted."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from simgui.editing.handles import Rows
from simgui.errors import SimguiError
from simgui.experiments import Results, damage_sweep
from simgui.experiments.plans import Findings
from simgui.experiments.saving import RESULTS, SWEEP
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.lazy_dock import LazyDock
from simgui.gui.shell.waiting import run_exclusively
from simgui.progress import Cancelled, followed
from simgui.simulation import Simulation
from simgui.tasks import Progress
lazy from simgui.gui.sweeps.panel import SweepPanel

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


class SweepController(QObject):
    changed = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self.dock = LazyDock(window, lambda: SweepPanel(window, self))
        self.results: Results | None = None
        self.problem, self.busy = "", False
        self._kept: Findings | None = None
        """The simulation's results, as last seen."""
        self._progress = Progress()
        window.files.risks.append(lambda: "A sweep is still running." if self.busy else "")
        self.changed.connect(window.registry.refresh)
        window.session.replaced.connect(self._opened)
        window.session.changed.connect(self._follow)
        window.session.closing.connect(self.cancel)
        self._follow()
        QTimer.singleShot(0, self, self._show_if_saved)

    @property
    def panel(self) -> SweepPanel | None:
        return self.dock.panel

    @property
    def interrupted(self) -> bool:
        return self.results is not None and not self.busy and not self.results.complete

    def start(self) -> None:
        sim = self._window.sim
        panel = self.dock.show()
        self._window.inspector.finish_typing()
        if panel.finish_typing():
            try:
                self.results = run_exclusively(
                    self._window, "Copying the network…", lambda: Results(sim, sim.model[SWEEP])
                )
            except SimguiError as error:
                self._failed(self._progress, error)
            else:
                self.resume()

    def damage(self, things: Rows) -> None:
        with things.sim.edit("Sweep damage"):
            things.sim.sweep.set(**dict(damage_sweep(things)))
        self.start()

    def resume(self) -> None:
        results, progress = self.results, Progress()
        assert results is not None
        self._progress, self.busy, self.problem = progress, True, ""

        def work() -> Findings | None:
            with suppress(Cancelled):  # the runs that are done are kept
                results.run()
            with followed(None):
                return results.findings()

        finished = partial(self._finished, progress, self._window.sim.history.mark)
        Job(self, work, finished, partial(self._failed, progress), progress)
        self.changed.emit()

    def cancel(self) -> None:
        self._progress.cancel()

    def clear(self) -> None:
        self._window.sim.history.apply("Clear results", RESULTS.assign(None))

    def open_run(self, number: int) -> None:
        """In a window of its own, so that neither the work nor the results are lost."""
        results, session = self.results, self._window.session
        if results is not None:
            session.say("Opening that run…")
            Job(self, lambda: results.simulation(number), self._open, session.show_error)

    def _follow(self) -> None:
        """Undo and opening a file bring other results."""
        sim = self._window.sim
        if sim.model[RESULTS] is not self._kept and not self.busy:
            self._kept, self.results, self.problem = sim.model[RESULTS], Results.kept_in(sim), ""
            self.changed.emit()

    def _open(self, sim: Simulation) -> None:
        window, asks, start = self._window.showing(sim), self._window.asks_before_closing, sim.history.position

        def follow() -> None:
            """Only to have played it loses nothing, since the sweep can make it again."""
            window.asks_before_closing = asks and (window.sim is not sim or sim.history.position != start)

        window.session.changed.connect(follow)
        self._window.session.say(f"Opened {sim.files.title} in a window of its own")

    def _finished(self, progress: Progress, mark: int, found: Findings | None) -> None:
        if progress is self._progress:
            self.busy = False
            if found:
                self._kept = found
                self._window.sim.history.backdate(mark, "Sweep results", RESULTS.assign(found))
            elif self._window.sim.model[RESULTS]:  # cancelled before its first run, so the earlier ones stand
                self._kept = None
                self._follow()
            self.changed.emit()

    def _failed(self, progress: Progress, error: Exception) -> None:
        if progress is self._progress:
            self.busy, self.problem = False, str(error)
            self.changed.emit()

    def _opened(self) -> None:
        self._progress, self.problem, self.busy = Progress(), "", False
        self.results = self._kept = None
        self.dock.hide()
        QTimer.singleShot(0, self, self._show_if_saved)  # once the file's plots have their places
        self.changed.emit()

    def _show_if_saved(self) -> None:
        if self._window.sim.model[SWEEP].parameters or self.results:
            self.dock.show()
