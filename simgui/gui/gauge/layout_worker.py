"""Improves the layout on a worker, a few moves at a time, while the window carries on."""

from PySide6.QtCore import QObject, Signal

from simgui.gauge import Projector, compile_kernels, compiled, is_finished
from simgui.gauge.dots import Layout
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.session import Session

_SECONDS = 0.1


class LayoutWorker(QObject):
    moved = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._projector = session, Projector()
        self.playing = True
        """While stopped, new states still get dots, but the others stand still."""
        self.busy = False
        self._steps_wanted = 0
        self._held: object = None
        session.replaced.connect(self.play)

    def play(self) -> None:
        self.playing, self._steps_wanted = True, 0
        self.moved.emit()

    def stop(self) -> None:
        self.playing = False
        self.moved.emit()

    def step(self) -> None:
        self._steps_wanted += 1
        self.stop()

    def carry_on(self) -> None:
        """Start the next piece of work, if there is one and the last is done."""
        gauge = self._session.sim.gauge
        dots, settings = gauge.dots, gauge.spec
        if self.busy or not (dots.count or settings.on):
            return
        if not compiled():
            self.busy = True
            Job(self, compile_kernels, self._finished)
            return
        states, before = dots.states, dots.layout
        moves = 3 + dots.count // 200 if self.playing else 0  # few enough to be watched
        if stepping := self._steps_wanted:
            moves, self._steps_wanted = self._steps_wanted, 0
            settings = settings.replace(min_error=0, max_iterations=before.iteration + moves)
        elif is_finished(before, dots.count, settings) or (not moves and self._held == (before, len(states), settings)):
            return

        def arrived(layout: Layout) -> None:
            if dots.layout is before:
                dots.layout = layout
                if stepping and layout.iteration == before.iteration:
                    self._session.say("The dots have settled: no move lowers the error.")
                placed_more = len(layout.coordinates) > len(before.coordinates)
                self._held = None if placed_more else (layout, len(states), settings)
            self._finished(None)

        self.busy = True
        Job(self, lambda: self._projector.advance(states, before, settings, moves, _SECONDS), arrived)

    def _finished(self, _result: None) -> None:
        self.busy = False
        self.moved.emit()
