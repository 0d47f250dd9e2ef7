"""The network's outputs for the examples, worked out in the background, and put into words."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QTableView

from simgui import training
from simgui.errors import SimguiError
from simgui.gui.cells import Cells
from simgui.gui.forms.numbers import short_text
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.session import Session
from simgui.gui.training.controller import edition, later_copy
from simgui.gui.widgets import having
from simgui.model.columns import Floats
from simgui.simulation import Simulation
from simgui.training.circuit import Circuit
from simgui.training.data import ExampleData
from simgui.training.sample_data import data_of
from simgui.training_data.samples import Singles

_MOST_WRITTEN = 6


class BackgroundQuery[T](QObject):
    """Puts one question at a time to a copy of the network, on a thread, and calls `heard` after each answer."""

    def __init__(self, parent: QObject, session: Session, heard: Callable[[], object]) -> None:
        super().__init__(parent)
        self._session, self._heard, self._asking = session, heard, False
        self._question: object = None
        self._found: T | SimguiError | None = None

    def answer(self, work: Callable[[Simulation], T], *details: object) -> T | SimguiError | None:
        """What `work` gives or raises for the network as it stands and these `details`. None until that is known."""
        sim = self._session.sim
        if (question := (id(sim), edition(sim.model), details)) == self._question:
            return self._found
        if not self._asking:
            copy, self._asking = later_copy(sim), True

            def attempt() -> T | SimguiError:
                try:
                    return work(copy())
                except SimguiError as error:
                    return error

            def answered(found: T | SimguiError) -> None:
                self._question, self._found, self._asking = question, found, False
                self._heard()

            Job(self, attempt, answered)
        return None


@dataclass(eq=False)
class Answers:
    """`outputs` has a row for each row of the data's inputs."""

    data: ExampleData
    outputs: Floats

    @classmethod
    def of(cls, sim: Simulation) -> Answers | None:
        if not isinstance(data := data_of(Circuit(sim)), ExampleData):
            return None
        outputs = training.predict(sim)
        return cls(data, np.concatenate(outputs) if data.timed else outputs)

    @cached_property
    def uses(self) -> list[str]:
        """What each example is used for."""
        uses = np.full(len(self.data.keys), "training", object)
        uses[self.data.validating], uses[self.data.held_out] = "validation", "held out"
        return uses.tolist()

    def output(self, row: int, *, scored: bool = True) -> str:
        """The class or the amounts. Where it is right or wrong, a tick or a cross follows."""
        data, given = self.data, self.outputs[row]
        text = amounts_text(given)
        if not data.classifies:
            return text
        chosen = data.choices(given)
        if len(chosen) == 1 and data.answers != ["off", "on"]:
            text = data.answers[chosen[0]]
        return f"{text} {'✓' if np.array_equal(chosen, data.choices(data.targets[row])) else '✗'}" if scored else text


def amounts_text(values: Floats | Singles) -> str:
    return ", ".join(map(short_text, values[:_MOST_WRITTEN].tolist())) + ", …" * (len(values) > _MOST_WRITTEN)


def table_of(cells: Cells, name: str) -> QTableView:
    view = having(QTableView(), accessibleName=name, tabKeyNavigation=False, wordWrap=False)
    view.setModel(cells)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(22)
    view.horizontalHeader().setDefaultSectionSize(66)
    view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    return view
