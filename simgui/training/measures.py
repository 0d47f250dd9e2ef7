"""The measures of a trained network."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from simgui.editing.handles import Rows
from simgui.errors import InvalidValue
from simgui.measures.base import Measure
from simgui.training_data.parts import TRAINING
from simgui.training_data.scores import PERHAPS_LEARNED, Evaluation
lazy from simgui.training.data import task_group
lazy from simgui.training.evaluation import evaluate

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

TRIALS = 2000


class Accuracy(Measure):
    """The share of fresh trials, or of held-out rows, that it answers rightly after the run."""

    kind, title = "accuracy", "Accuracy"
    rank = 10

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        return [""] if task_group(sim) is not None or sim.model[TRAINING].has_examples else []

    def value(self) -> float:
        if (accuracy := _unseen_score(self.sim).accuracy) is None:
            raise InvalidValue("", "this table's targets are amounts; measure table-error instead")
        return accuracy


class TableError(Measure):
    """The root mean square error on the held-out rows of its table, after the run."""

    kind, title = "table-error", "Error on the table"
    rank, lower_is_better = 20, True

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        return [""] if sim.model[TRAINING].has_examples else []

    def value(self) -> float:
        if (error := _unseen_score(self.sim).error) is None:
            raise InvalidValue("", "this network learns from a task; measure accuracy instead")
        return error


def _unseen_score(sim: Simulation) -> Evaluation:
    if (score := evaluate(sim, TRIALS)).on.endswith(PERHAPS_LEARNED.removeprefix("rows")):
        raise InvalidValue("", "its file does not say which rows it learned from; press Forget, and train it again")
    return score
