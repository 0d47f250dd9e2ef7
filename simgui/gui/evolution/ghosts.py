"""Draws a generation's ghosts in the world, while the evolution panel is open."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from simgui.environments.pictures import Shape
from simgui.errors import SimguiError
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.lazy_dock import LazyDock
from simgui.gui.world.stage import Frame
from simgui.tasks import Progress
lazy from simgui.experiments.evolution import Evolution
lazy from simgui.experiments.evolution.ghosts import Ghosts

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


class GhostOverlay(QObject):
    """One job at a time runs the networks again. Generations that pass meanwhile are skipped."""

    def __init__(self, window: Window, dock: LazyDock) -> None:
        super().__init__(window)
        self._window, self._dock = window, dock
        self.on = True
        self.shapes: list[Shape] = []
        self._evolution: Evolution | None = None
        self._wanted: int | None = None
        self._drawn: int | None = None
        self._ghosts: Ghosts | None = None
        self._progress: Progress | None = None
        """That of the job under way."""
        window.world.overlays.append(self._paint)

    def toggle(self) -> None:
        self.on = not self.on
        self.refresh()

    def show(self, evolution: Evolution | None, generation: int | None) -> None:
        if evolution is not self._evolution:
            if self._progress:
                self._progress.cancel()
            self._evolution, self.shapes = evolution, []
            self._progress = self._ghosts = self._drawn = None
        self._wanted = generation
        self.refresh()

    def refresh(self) -> None:
        self._window.world.update()
        evolution, generation, known = self._evolution, self._wanted, self._ghosts
        if not (evolution and self._visible) or generation is None or generation == self._drawn or self._progress:
            return

        def work() -> tuple[Ghosts | None, list[Shape]]:
            try:
                return (ghosts := known or Ghosts(evolution)), ghosts.shapes(generation)
            except SimguiError:  # whatever else uses a damaged evolution says so
                return None, []

        def arrived(found: tuple[Ghosts | None, list[Shape]]) -> None:
            if progress is self._progress:
                (self._ghosts, self.shapes), self._drawn, self._progress = found, generation, None
                self.refresh()

        self._progress = progress = Progress()
        Job(self, work, arrived, progress=progress)

    @property
    def _visible(self) -> bool:
        return self.on and self._dock.shown

    def _paint(self, frame: Frame) -> None:
        if self._visible and self._ghosts and self._ghosts.kind == frame.sim.environment.kind:
            frame.paint(self.shapes)
