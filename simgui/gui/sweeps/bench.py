"""Runs a window's sweep in the background, and opens the panel when it is first wanted."""

import threading
import time
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QObject, QTimer, Signal

from simgui.errors import SimguiError
from simgui.experiments import Results, damage_sweep
from simgui.gui.jobs import Job
from simgui.gui.panel import Panel
from simgui.gui.plots.shelf import Shelf
from simgui.simulation import Simulation
from simgui.simulation.handles import Rows

if TYPE_CHECKING:
    from simgui.gui.window import Window

_HEIGHT = 300
_PRECIOUS = 10
"""Results that took so many seconds are not dropped without asking."""


class Bench(QObject):
    changed = Signal()

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self.shelf = Shelf(window, self._make_panel, _HEIGHT)
        self.results: Results | None = None
        self.problem, self.busy = "", False
        self.settings: Any = None
        """Those from which the results came."""
        self.unsaved_seconds = 0.0
        """What the results have cost since they were last exported."""
        self._stop, self._began = threading.Event(), 0.0
        window.files.risks.append(self._risk)
        self.changed.connect(window.registry.refresh)
        window.session.replaced.connect(self._opened)
        window.installEventFilter(self)
        QTimer.singleShot(0, self, self._show_if_saved)

    @property
    def panel(self) -> Any:
        return self.shelf.panel

    @property
    def interrupted(self) -> bool:
        return self.results is not None and not self.busy and not self.results.complete

    def start(self) -> None:
        sim = self._window.sim
        self.shelf.show()
        self._window.inspector.finish_typing()
        if self.panel.finish_typing():
            try:
                self.results, self.settings = Results(sim, sim.model.sweep), sim.model.sweep
            except SimguiError as error:
                self._finished(self._stop, error)
            else:
                self.unsaved_seconds = 0.0
                self.resume()

    def damage(self, things: Rows) -> None:
        with things.sim.edit("Sweep damage"):
            things.sim.sweep.set(**dict(damage_sweep(things)))
        self.start()

    def resume(self) -> None:
        results, stop = self.results, threading.Event()
        assert results is not None
        self._stop, self.busy, self.problem = stop, True, ""
        self._began = time.monotonic()
        Job(
            self,
            lambda: results.run(stopped=stop.is_set),
            lambda _: self._finished(stop),
            lambda error: self._finished(stop, error),
        )
        self.changed.emit()

    def cancel(self) -> None:
        self._stop.set()

    def open_run(self, number: int) -> None:
        """In a window of its own, so that neither the work nor the results are lost."""
        results, session = self.results, self._window.session
        if results is not None:
            session.say("Opening that run…")
            Job(self, lambda: results.simulation(number), self._open, lambda e: session.said.emit(str(e), True))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide and not event.spontaneous():  # closed, rather than minimised
            self.cancel()
        return False

    def _risk(self) -> str:
        if self.busy:
            return "A sweep is still running."
        return (
            "The sweep's results have not been exported." if self.results and self.unsaved_seconds > _PRECIOUS else ""
        )

    def _open(self, sim: Simulation) -> None:
        from simgui.gui.app import show

        show(sim).asks_before_closing = self._window.asks_before_closing
        self._window.session.say(f"Opened {sim.files.title} in a window of its own")

    def _finished(self, stop: threading.Event, error: Exception | None = None) -> None:
        if stop is self._stop:
            self.unsaved_seconds += (time.monotonic() - self._began) * self.busy
            self.busy, self.problem = False, str(error or "")
            self.changed.emit()

    def _opened(self) -> None:
        self.cancel()
        self._stop, self.results, self.problem, self.busy = threading.Event(), None, "", False
        self.shelf.hide()
        QTimer.singleShot(0, self, self._show_if_saved)  # once the file's plots have their places
        self.changed.emit()

    def _show_if_saved(self) -> None:
        if self._window.sim.model.sweep.parameters:
            self.shelf.show()

    def _make_panel(self) -> Panel:
        from simgui.gui.sweeps.panel import SweepPanel

        return SweepPanel(self._window, self)
