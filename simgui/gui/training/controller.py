"""Runs training and testing on a thread, and keeps how they went in the simulation."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from simgui.errors import SimguiError
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.session import Session
from simgui.gui.shell.waiting import long_edit, run_exclusively
from simgui.model import Model
from simgui.model.copies import deep_copy
from simgui.progress import Cancelled, followed
from simgui.simulation import Simulation
from simgui.tasks import Progress
from simgui.training import Evaluation, Trainer
from simgui.training.circuit import Circuit
from simgui.training.curves import Curve
from simgui.training.evaluation import TRIALS, scored
from simgui.training.fingerprint import fingerprint
from simgui.training.network import Network
from simgui.training.sample_data import data_of, earlier_data
from simgui.training_data.parts import TRAINED, TRAINING
from simgui.training_data.scores import Record
from simgui.training_data.settings import Recipe

_NO_RECORD = Record()
_READYING = "Getting the network ready…"


def edition(model: Model) -> object:
    """Changes with every edit that could change how the network scores."""
    links, projections = model.links, model.projections
    wiring = links.stamp(*links.fields), projections.stamp(*projections.fields)
    units = (
        model.neurons.stamp("rule", "clamped", "lesioned", "sensor", "name"),
        model.groups.stamp("role", "name", "damage"),
    )
    return wiring, units, model[TRAINING].replace(recipe=None), model.run.seed


def later_copy(sim: Simulation) -> Callable[[], Simulation]:
    """Gives a worker the simulation as it now stands. Tracing a large network would hold up the window."""
    model = deep_copy(sim.model)
    return lambda: Simulation(model=model)


class TrainingController(QObject):
    changed = Signal()
    trainer: Trainer | None
    known: tuple[object, str]
    """An edition of the network, and its fingerprint."""
    _runs: list[Any]
    """The curves of the last two runs here, even if they have been undone or forgotten."""
    _edition: object
    _recipe: Recipe | None

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._session, self._progress = session, Progress()
        self.forget()
        session.replaced.connect(self.forget)

    @property
    def busy(self) -> bool:
        return bool(self.doing)

    @property
    def can_continue(self) -> bool:
        return not self.busy and self.record.steps > 0 and not (self.trainer and self.trainer.diverged and self.problem)

    @property
    def record(self) -> Record:
        return self._session.sim.model[TRAINED] or _NO_RECORD

    @property
    def curves(self) -> tuple[Any, Any]:
        """That of the training which is going on or in force, and that of the run before it."""
        if self.doing == "Training":
            return list(self.trainer.curve.points) if self.trainer else [], self._runs[0]
        return self.record.curve, self._runs[0] if self.record.curve is self._runs[1] else []

    @property
    def checks(self) -> tuple[Any, Any]:
        """The curves on the validation examples, and on the set that is still scored."""
        source = (self.trainer.curve if self.trainer else _NO_RECORD) if self.doing == "Training" else self.record
        return list(source.validation), list(source.earlier)

    @property
    def ending(self) -> str:
        """Why the last run ended before its time, if it did."""
        if not (self.trainer and self._is_current()):
            return ""
        if self.trainer.stopped_early:
            return f"Stopped early at step {self.trainer.step:,}, with the best weights. "
        return f"Stopped at step {self.trainer.step:,}. " if self.stopped else ""

    @property
    def stopped(self) -> bool:
        """Whether a run is waiting to be finished."""
        return self.trainer is not None and not self.trainer.finished and self._is_current()

    @property
    def score(self) -> Evaluation | None:
        """The last one, unless the network has changed since."""
        current = self.known == (edition(self._session.sim.model), self.record.fingerprint)
        return self.record.score if current and not self.busy else None

    @property
    def problem(self) -> str:
        return self._problem if self._is_current() else ""

    def train(self) -> None:
        self._runs[0] = self.record.curve if self.record.steps else self._runs[1]
        self._prepare(Curve())

    def carry_on(self) -> None:
        """Finish a stopped run or, if it is finished or out of date, add another to its curve."""
        if self.trainer and self.stopped and self._recipe == self._session.sim.model[TRAINING].recipe:
            self._train(self.trainer)
        else:
            self._prepare(Curve(self.record))

    def test(self, title: str = "Test") -> None:
        """Without a title, the score becomes part of the last edit."""
        if not self._is_current():
            self.trainer = None
        self._note("")
        live, record, asked = self._session.sim, self.record, self._edition
        copy, mark = self._copy(), live.history.mark

        def score(progress: Callable[[int], bool]) -> Record:
            data = data_of(circuit := Circuit(sim := copy()))
            found = scored(
                Network(circuit, data.scaling), data, sim.seed, TRIALS, progress, earlier_data(circuit, data)
            )
            return record.with_score(found, fingerprint(circuit))

        def keep(new: Record) -> None:
            self.known = asked, new.fingerprint
            news = (new.fingerprint, str(new.score)) != (record.fingerprint, str(record.score))
            if news and self.record is record:  # or the training has been undone meanwhile
                live.history.backdate(mark, title, TRAINED.assign(new))

        self._start("Testing", TRIALS, score, keep)

    def stop(self) -> None:
        self._progress.cancel()

    def _is_current(self) -> bool:
        return self._edition == edition(self._session.sim.model)

    def _note(self, problem: str) -> None:
        """What follows is about the network as it now stands."""
        sim = self._session.sim
        # The next step would rearrange the rows, which looks like an edit.
        run_exclusively(self._window, _READYING, lambda: sim.engine.program(sim.taps()))
        self._edition, self._problem = edition(sim.model), problem

    def _copy(self) -> Callable[[], Simulation]:
        return run_exclusively(self._window, _READYING, partial(later_copy, self._session.sim))

    def _prepare(self, curve: Curve) -> None:
        self.trainer = None
        copy, self._recipe = self._copy(), self._session.sim.model[TRAINING].recipe

        def ready(trainer: Trainer) -> None:
            trainer.curve = curve
            if not self._progress.cancelled:
                self._train(trainer)

        self._start("Training", 1, lambda _: Trainer(copy()), ready)

    def _train(self, trainer: Trainer) -> None:
        self.trainer, self._problem = trainer, ""
        self._start("Training", trainer.recipe.steps, trainer.run, self._trained)

    def _start[T](
        self, doing: str, total: int, work: Callable[[Callable[[int], bool]], T], done: Callable[[T], None]
    ) -> None:
        progress, count = Progress(), [0]

        def note(amount: int) -> bool:
            count[0] = amount
            return progress.cancelled

        def to_its_end() -> T:
            """Training that is stopped keeps what it has learned, so it ends by itself."""
            with followed(None):
                return work(note)

        def ending[R](then: Callable[[R], None]) -> Callable[[R], None]:
            def end(outcome: R) -> None:
                if progress is self._progress:  # and so no other simulation has been opened since
                    self.doing = ""
                    try:
                        then(outcome)
                    except SimguiError as error:
                        self.trainer = None
                        with suppress(Cancelled):
                            self._note(str(error))
                    except Cancelled:
                        self.trainer = None
                    finally:
                        self.changed.emit()

            return end

        self._progress, self.doing, self.done, self.total = progress, doing, count, total
        Job(self, to_its_end, ending(done), ending(_raise), progress)
        self.changed.emit()

    def _trained(self, _nothing: None) -> None:
        assert self.trainer
        sim = self._session.sim
        self._runs[1] = long_edit(self._window, sim, "Train", partial(self.trainer.apply, sim)).curve
        self._note(self.trainer.diverged)
        if not self._problem:
            self.test("")

    def forget(self) -> None:
        self._progress.cancel()
        self._progress = Progress()
        self.doing, self.done, self.total = "", [0], 1
        self.trainer = self._edition = self._recipe = None
        self._runs, self._problem, self.known = [[], []], "", (None, "")


def _raise(error: Exception) -> None:
    raise error
