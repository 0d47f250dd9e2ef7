"""Runs a window's evolution in the background, and puts its champions on the canvas."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from simgui.errors import SimguiError
from simgui.experiments.evolution.saving import LINEAGE, SETTINGS
from simgui.experiments.evolution.settings import Lineage
from simgui.gui.evolution.ghosts import GhostOverlay
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.lazy_dock import LazyDock
from simgui.gui.shell.waiting import run_exclusively
from simgui.progress import Cancelled, followed
from simgui.tasks import Progress
lazy from simgui.experiments.evolution import Evolution
lazy from simgui.gui.evolution.panel import EvolutionPanel

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_FOLLOWING_MS = 400


class EvolutionController(QObject):
    changed = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self.dock = LazyDock(window, lambda: EvolutionPanel(window, self))
        self.ghosts = GhostOverlay(window, self.dock)
        self.evolution: Evolution | None = None
        self.busy = self.scoring = False
        self.problem = ""
        self.progress = Progress()
        self.shown: int | None = None
        """The generation that is marked, whose champion was last put on the canvas."""
        self._kept: Lineage | None = None
        """The simulation's generations, as last seen."""
        self._gesture = object()
        """All that one run puts on the canvas undoes as one."""
        self._following = QTimer(self, interval=_FOLLOWING_MS)
        self._following.timeout.connect(self._show_leader)
        window.files.risks.append(lambda: "An evolution is still running." if self.busy else "")
        self.changed.connect(window.registry.refresh)
        self.changed.connect(lambda: self.ghosts.show(self.evolution, self.shown))
        window.session.replaced.connect(self._opened)
        window.session.changed.connect(self._follow_edits)
        window.session.closing.connect(self._abandon)
        self._follow_edits()
        QTimer.singleShot(0, self, self._show_if_saved)

    @property
    def generations(self) -> int:
        return self.evolution.generations if self.evolution else 0

    def start(self) -> None:
        sim = self._window.sim
        if self._finish_typing():
            try:
                begin = partial(Evolution, sim, sim.model[SETTINGS])
                self.evolution, self.shown = run_exclusively(self._window, "Copying the network…", begin), None
            except SimguiError as error:
                self.problem = str(error)
                self.changed.emit()
            else:
                self._breed(self.evolution)

    def resume(self) -> None:
        if self._finish_typing() and self.evolution:
            settings = self._window.sim.model[SETTINGS]
            self.evolution.aim_at(settings.goal, settings.evaluations)
            self._breed(self.evolution)

    def stop(self) -> None:
        """The best so far is then scored on fresh starts, unless that is stopped too."""
        self.progress.cancel()

    def clear(self) -> None:
        self._window.sim.history.apply("Clear generations", LINEAGE.assign(None))

    def play(self, generation: int | None = None) -> None:
        """A generation's champion, or the best network. If it no longer fits this one, it gets a window of its own."""
        window, evolution = self._window, self.evolution
        if not (evolution and evolution.generations):
            return
        self._following.stop()
        with window.session.reporting():
            self.shown = evolution.leader if generation is None else min(max(generation, 0), self.generations - 1)
            try:
                with window.sim.edit(*(("Evolve", self._gesture) if self.busy else ("Play champion", evolution))):
                    evolution.express(window.sim, self.shown)
                    window.sim.reset()
            except SimguiError:
                window = window.showing(evolution.simulation(self.shown))
            window.player.play()
            window.session.say(f"Playing the champion of generation {self.shown + 1:,}")
        self.changed.emit()

    def _finish_typing(self) -> bool:
        panel = self.dock.show()
        self._window.inspector.finish_typing()
        return panel.finish_typing()

    def _breed(self, evolution: Evolution) -> None:
        self.problem, self._gesture = "", object()
        self._following.start()
        self._work(evolution.run, partial(self._score, evolution))

    def _score(self, evolution: Evolution) -> None:
        def conclude() -> None:
            with followed(None):
                evolution.lineage()  # writing out a large network would hold up the window
            evolution.conclude()

        self._following.stop()
        if evolution.generations:
            self.scoring = True
            self._work(conclude, partial(self._keep, evolution))
        else:  # the earlier generations stand
            self.busy = False
            self._take_kept()

    def _work(self, work: Callable[[], None], then: Callable[[], None]) -> None:
        """`then` follows also if it is stopped or fails, since the generations that are done are kept."""

        def to_its_end() -> None:
            with suppress(Cancelled):
                work()

        def ended(error: Exception | None) -> None:
            if progress is self.progress:
                self.problem = self.problem or str(error or "")
                then()
                if error and not isinstance(error, SimguiError):
                    raise error

        self.busy = True
        self.progress = progress = Progress()
        Job(self, to_its_end, ended, ended, progress)
        self.changed.emit()

    def _show_leader(self) -> None:
        evolution, sim = self.evolution, self._window.sim
        if evolution and evolution.generations and (leader := evolution.leader) != self.shown:
            self.shown = leader
            with suppress(SimguiError), self._window.canvas.keeping_all_in_sight(), sim.edit("Evolve", self._gesture):
                evolution.express(sim, leader)
            self.changed.emit()

    def _keep(self, evolution: Evolution) -> None:
        sim, self.shown = self._window.sim, evolution.leader
        try:  # a lab's lock refuses only as the edit ends
            with self._window.canvas.keeping_all_in_sight(), sim.edit("Evolve", self._gesture):
                evolution.express(sim)
        except SimguiError as error:
            self.problem = f"{error}; Play best opens it in a window of its own"
        with sim.edit("Evolve", self._gesture):
            sim.history.apply("", LINEAGE.assign(evolution.lineage()))
        self._kept, self.busy, self.scoring = sim.model[LINEAGE], False, False
        self.changed.emit()

    def _follow_edits(self) -> None:
        """Undo and opening a file bring other generations."""
        if self._window.sim.model[LINEAGE] is not self._kept and not self.busy:
            self.problem = ""
            self._take_kept()

    def _take_kept(self) -> None:
        sim, self.shown = self._window.sim, None
        self._kept, self.evolution = sim.model[LINEAGE], None
        if self._kept:
            self.evolution = Evolution.kept_in(sim)
            self.shown = self._kept.score.generation if self._kept.score else self.generations - 1
        self.changed.emit()

    def _abandon(self) -> None:
        self.stop()
        self._following.stop()
        self.ghosts.show(None, None)
        self.progress, self.problem, self.busy, self.scoring = Progress(), "", False, False

    def _opened(self) -> None:
        self.dock.hide()
        self._take_kept()
        QTimer.singleShot(0, self, self._show_if_saved)  # once the file's plots have their places

    def _show_if_saved(self) -> None:
        if self._window.sim.model[SETTINGS] != SETTINGS.default or self.evolution:
            self.dock.show()
