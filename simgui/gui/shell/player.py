"""Runs the simulation from a timer, a few milliseconds at a time, so that the window stays live without locks."""

import math
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from simgui import gauge
from simgui.editing.smoothing import compiled_smooth
from simgui.engine.program import Variant, compile_variants
from simgui.errors import SimguiError
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.session import Session
from simgui.gui.shell.waiting import run_exclusively
from simgui.model import Model
from simgui.progress import Cancelled

FRAME = 0.016
_LEAST_BUDGET = 0.010
_MOST_BUDGET = 0.016
_LONGEST_JUMP = 0.05
_LARGE = 300_000
"""Neurons and links. From here on, lowering after an edit may take long enough to need a bar."""


def _compile(variants: list[Variant], gauging: bool) -> None:
    compile_variants(variants)
    compiled_smooth()
    if gauging:
        gauge.compile_kernels()


def _editions(model: Model) -> list[int]:
    return [table.edition for table in model.tables.values()]


class Player(QObject):
    toggled = Signal()

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self.remaining: float = 0
        """Steps still to run: infinite while playing."""
        self.rate = 0.0
        """The steps per second that it achieves."""
        self._paced = True
        self._advance: Callable[[int], bool | None] = self._run
        self._owed = 0.0
        self._batch = 1
        self._goal: int | None = None
        self._tick_start = self._tick_end = 0.0
        self._compiling = False
        self._waiting: list[Callable[[], object]] = []
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer, interval=round(FRAME * 1000))
        self._timer.timeout.connect(self._tick)
        self._onward = QTimer(self, singleShot=True, interval=round(FRAME * 1000))
        self._onward.timeout.connect(lambda: self.when_ready(self._approach))
        self._lowered: list[int] = []
        session.replaced.connect(self._forget)
        # The engine gets ready while the user is still looking round.
        early = QTimer(self, singleShot=True, interval=200)
        early.timeout.connect(self.ready)
        early.start()

    @property
    def running(self) -> bool:
        return self.remaining > 0

    def play(self) -> None:
        self._start(math.inf, paced=True)

    def run(self, steps: int) -> None:
        """Run that many steps flat out, unless stopped."""
        self._start(steps, paced=False)

    def pursue(self, advance: Callable[[int], bool]) -> None:
        """Run flat out through `advance`, which makes up to so many steps and returns whether it has finished."""
        self._start(math.inf, paced=False)
        self._advance = advance

    def stop(self) -> None:
        self.remaining, self._goal = 0, None
        self._timer.stop()
        self.toggled.emit()

    def step(self) -> None:
        self.stop()
        self.when_ready(lambda: self._session.sim.step())

    def rewind(self, step: int) -> None:
        """Stop, and go to the nearest step that can be reached. A long way takes several frames."""
        self.stop()
        self._goal = step
        self.when_ready(self._approach)

    def when_ready(self, work: Callable[[], object]) -> None:
        """Do something that runs steps: at once, or as soon as its kernels have been compiled."""
        self._waiting.append(work)
        self._do_waiting()

    def ready(self) -> bool:
        """Whether a step would run without compiling. If not, compilation starts in the background."""
        try:
            return self._lower() and self._compiled_or_begun()
        except SimguiError as error:
            self._failed(error)
            return False

    def _compiled_or_begun(self) -> bool:
        sim = self._session.sim
        if not self._compiling:
            variants = sim.engine.program(sim.taps()).uncompiled()
            gauging = (sim.gauge.on or sim.gauge.datapoints > 0) and not gauge.compiled()
            if variants or gauging:
                self._compiling = True
                Job(self, partial(_compile, variants, gauging), self._compiled, self._failed)
        return not self._compiling

    @property
    def preparing(self) -> bool:
        return self._compiling and (self.running or bool(self._waiting))

    def _lower(self) -> bool:
        """Bring a large network's program up to its edits. Returns False if the user would rather not wait."""
        sim = self._session.sim
        if self._lowered != _editions(sim.model) and len(sim.model.neurons) + sim.link_count > _LARGE:
            try:
                run_exclusively(self._window, "Preparing the engine…", partial(sim.engine.program, sim.taps()))
            except Cancelled:
                self._forget()
                return False
        self._lowered = _editions(sim.model)
        return True

    def _compiled(self, _result: object) -> None:
        self._compiling = False
        self._do_waiting()

    def _failed(self, error: Exception) -> None:
        self._compiling = False
        self._forget()
        if not isinstance(error, SimguiError):
            raise error
        self._session.show_error(error)

    def _do_waiting(self) -> None:
        while self._waiting and self.ready():
            with self._session.reporting():
                self._waiting.pop(0)()
        self._session.advanced.emit()

    def _approach(self) -> None:
        sim, wanted, self._goal = self._session.sim, self._goal, None
        if wanted is None:
            return
        goal = min(max(wanted, sim.timeline.start), sim.timeline.end)
        sim.timeline.rewind(goal, _LONGEST_JUMP)
        if sim.steps != goal:
            self._goal = goal
            self._onward.start()

    def _forget(self) -> None:
        self._waiting.clear()
        self.stop()

    def _start(self, steps: float, *, paced: bool) -> None:
        self.remaining, self._paced, self._owed, self._batch, self._goal = steps, paced, 1.0, 1, None
        self._advance = self._run
        self._tick_start = self._tick_end = time.perf_counter()
        self._timer.start()
        self.ready()
        self.toggled.emit()

    def _tick(self) -> None:
        sim, now = self._session.sim, time.perf_counter()
        elapsed, self._tick_start = now - self._tick_start, now
        if not self.ready():
            return
        speed = sim.speed if self._paced else math.inf
        # Steps that did not fit into a frame are dropped, not owed: slowing down must take effect at once.
        self._owed = min(self._owed + speed * elapsed, 1 + speed * 4 * FRAME, self.remaining, 1e12)
        # Where painting is slow, run for as long as it takes, so that it never gets most of the time.
        deadline = now + min(max(now - self._tick_end, _LEAST_BUDGET), _MOST_BUDGET)
        before, finished = sim.steps, False
        try:
            with self._session.reporting():
                self._run_until(deadline)
                finished = True
        finally:
            done = sim.steps - before
            self.remaining -= done
            self.rate += (done / max(elapsed, 1e-6) - self.rate) * min(1, elapsed * 3)
            if not finished or self.remaining <= 0:
                self.stop()
        if done:
            self._session.advanced.emit()
        self._tick_end = time.perf_counter()

    def _run(self, steps: int) -> None:
        self._session.sim.run(steps)

    def _run_until(self, deadline: float) -> None:
        while self._owed >= 1 and (start := time.perf_counter()) < deadline:
            steps = int(min(self._batch, self._owed))
            if self._advance(steps):
                self.remaining = 0
                return
            self._owed -= steps
            fitting = int(steps * _LEAST_BUDGET / 3 / (time.perf_counter() - start))
            self._batch = max(1, min(fitting, steps * 4))
