"""Runs training and testing on a thread, and remembers how they went."""

import threading
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from simgui.errors import SimguiError
from simgui.gui.jobs import Job
from simgui.gui.session import Session
from simgui.model import Model
from simgui.simulation import Simulation
from simgui.simulation.spare import spare
from simgui.training import Evaluation, Trainer
from simgui.training.circuit import Circuit
from simgui.training.data import data_of
from simgui.training.evaluation import TRIALS, scored
from simgui.training.network import Network


def edition(model: Model) -> Any:
    """Changes with every edit that could change how the network scores."""
    links, projections = model.links, model.projections
    wiring = links.stamp(*links.fields), projections.stamp(*projections.fields)
    units = (
        model.neurons.stamp("rule", "clamped", "lesioned", "sensor", "name"),
        model.groups.stamp("role", "name", "damage"),
    )
    return wiring, units, model.training.replace(recipe=None), model.run.seed


def later_copy(sim: Simulation) -> Callable[[], Simulation]:
    """Gives a worker the simulation as it now stands. Tracing a large network would hold up the window."""
    model = spare(sim.model)
    return lambda: Simulation(model=model)


class Coach(QObject):
    changed = Signal()
    trainer: Trainer | None
    earlier: list[Any]
    """The curve of the run before."""
    _score: Evaluation | None
    _edition: Any
    _recipe: Any

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._stop = session, threading.Event()
        self.forget()
        session.replaced.connect(self.forget)

    @property
    def busy(self) -> bool:
        return bool(self.doing)

    @property
    def can_continue(self) -> bool:
        return not self.busy and self.trainer is not None and not self.trainer.diverged

    @property
    def score(self) -> Evaluation | None:
        """The last one, unless the network has changed since."""
        return self._score if self._is_current() else None

    @property
    def problem(self) -> str:
        return self._problem if self._is_current() else ""

    def train(self) -> None:
        self.earlier = list(self.trainer.curve.points) if self.trainer else []
        self.trainer = None
        self._prepare()

    def carry_on(self) -> None:
        """Finish a stopped run or, if it is finished or out of date, add another to its curve."""
        assert self.trainer
        if self.trainer.finished or not self._is_current() or self._recipe != self._session.sim.model.training.recipe:
            self._prepare()
        else:
            self._train(self.trainer)

    def test(self) -> None:
        if not self._is_current():
            self.trainer, self.earlier = None, self.trainer.curve.points if self.trainer else self.earlier
        self._note("")
        copy = later_copy(self._session.sim)

        def score(progress: Any) -> Evaluation:
            data = data_of(circuit := Circuit(sim := copy()))
            return scored(Network(circuit, data.scaling), data, sim.seed, TRIALS, progress)

        self._start("Testing", TRIALS, score, self._tested)

    def stop(self) -> None:
        self._stop.set()

    def _is_current(self) -> bool:
        return self._edition == edition(self._session.sim.model)

    def _note(self, problem: str) -> None:
        """What follows is about the network as it now stands."""
        sim = self._session.sim
        sim.engine.program(sim.taps())  # the next step would rearrange the rows, which looks like an edit
        self._edition, self._problem = edition(sim.model), problem

    def _prepare(self) -> None:
        copy, self._recipe = later_copy(self._session.sim), self._session.sim.model.training.recipe

        def ready(trainer: Trainer) -> None:
            trainer.curve = self.trainer.curve if self.trainer else trainer.curve
            if not self._stop.is_set():
                self._train(trainer)

        self._start("Training", 1, lambda _: Trainer(copy()), ready)

    def _train(self, trainer: Trainer) -> None:
        self.trainer, self._problem = trainer, ""
        self._start("Training", trainer.recipe.steps, trainer.run, self._trained)

    def _start(self, doing: str, total: int, work: Callable[[Any], Any], done: Callable[[Any], None]) -> None:
        stop, count = threading.Event(), [0]

        def progress(amount: int) -> bool:
            count[0] = amount
            return stop.is_set()

        def ending(then: Callable[[Any], None]) -> Callable[[Any], None]:
            def end(outcome: Any) -> None:
                if stop is self._stop:  # and so no other simulation has been opened since
                    self.doing = ""
                    try:
                        then(outcome)
                    except SimguiError as error:
                        self.trainer = None
                        self._note(str(error))
                    finally:
                        self.changed.emit()

            return end

        self._stop, self.doing, self.done, self.total, self._score = stop, doing, count, total, None
        Job(self, lambda: work(progress), ending(done), ending(_raise))
        self.changed.emit()

    def _trained(self, _nothing: None) -> None:
        assert self.trainer
        self.trainer.apply(self._session.sim)
        self._note(self.trainer.diverged)
        if not self._problem:
            self.test()

    def _tested(self, score: Evaluation) -> None:
        self._score = score

    def forget(self) -> None:
        self._stop.set()
        self._stop = threading.Event()
        self.doing, self.done, self.total = "", [0], 1
        self.trainer = self._score = self._edition = self._recipe = None
        self.earlier, self._problem = [], ""


def _raise(error: Exception) -> None:
    raise error
