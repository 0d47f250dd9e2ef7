"""The measures of a trained network."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from simgui.editing.handles import Rows
from simgui.errors import InvalidValue
from simgui.measures.base import Measure
from simgui.training_data.parts import TRAINING
from simgui.training_data.scores import PERHAPS_LEARNED, Evaluation
lazy from simgui.training.data import ExampleData, task_group
lazy from simgui.training.evaluation import evaluate
lazy from simgui.training.sample_data import note_learning

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

TRIALS = 2000


class _Score(Measure):
    @classmethod
    def note_selection(cls, sim: Simulation) -> None:
        """The examples that it was chosen on count as learned."""
        if sim.model[TRAINING].has_examples and task_group(sim) is None:
            note_learning(sim, ExampleData(sim.model[TRAINING]))

    def _score(self) -> Evaluation:
        score = evaluate(self.sim, TRIALS, held_out=not self.selecting)
        if score.on.endswith(PERHAPS_LEARNED.removeprefix("rows")):
            raise InvalidValue("", "its file does not say which rows it learned from; press Forget, and train it again")
        return score


class Accuracy(_Score):
    """The share of fresh trials, or of held-out rows, that it answers rightly after the run."""

    kind, title = "accuracy", "Accuracy"
    rank = 10

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        return [""] if task_group(sim) is not None or sim.model[TRAINING].has_examples else []

    def value(self) -> float:
        if (accuracy := self._score().accuracy) is None:
            raise InvalidValue("", "this table's targets are amounts; measure table-error instead")
        return accuracy


class TableError(_Score):
    """The root mean square error on the held-out rows of its table, after the run."""

    kind, title = "table-error", "Error on the table"
    rank, lower_is_better = 20, True

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        return [""] if sim.model[TRAINING].has_examples else []

    def value(self) -> float:
        if (error := self._score().error) is None:
            raise InvalidValue("", "this network learns from a task; measure accuracy instead")
        return error
