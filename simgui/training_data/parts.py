"""What training adds to a model, and how the record of learned rows goes along with the weights."""

from typing import Any

from simgui.editing.timeline import Timeline, companions
from simgui.model import Model
from simgui.model.edits import Edit
from simgui.model.sections import Section
from simgui.training_data.rows import NONE_SEEN, Seen
from simgui.training_data.saving import read_training, write_training
from simgui.training_data.saving_scores import read_record, write_record
from simgui.training_data.scores import Record
from simgui.training_data.settings import Training


class _Settings(Section[Training]):
    def copied(self, source: Model, fragment: Model) -> None:
        """The examples stay behind, so their sketch goes along."""
        if len(fragment.links) or len(fragment.projections):
            self.set(fragment, self.default.replace(seen=self.default.recognising(source[self].seen, source[self])))

    def pasted(self, fragment: Model, target: Model) -> list[Edit]:
        return _recalling(target, fragment[self].seen)


class _Scores(Section[Record | None]):
    def read(self, model: Model, content: dict[str, Any]) -> None:
        self.set(model, read_record(content, model[TRAINING].seen))


TRAINING = _Settings("training", Training(), write_training, read_training, in_jobs=True)
TRAINED = _Scores("trained", None, write_record, is_result=True)


def _recalling(model: Model, seen: Seen) -> list[Edit]:
    """Weights that come from elsewhere bring the record of the rows that they have learned from."""
    training = model[TRAINING]
    if (both := training.seen | seen) is training.seen:
        return []
    return [TRAINING.assign(training.replace(seen=training.recognising(both, TRAINING.default)))]


@companions.append
class _Unlearned:
    """Forget and Undo shorten the record of learned rows, but a rewind can bring back the weights."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._seen = timeline, NONE_SEEN
        self._rows, self._until = NONE_SEEN, 0
        """Before that step, the weights knew those rows."""

    def follow_edits(self) -> None:
        model = self._timeline.sim.model
        before, self._seen = self._seen, model[TRAINING].seen
        if self._timeline.has_past and (self._seen | before) is not self._seen:
            self._rows, self._until = self._rows | before, max(self._until, model.step)

    def rewinding(self, step: int) -> None:
        if step < self._until:
            self._timeline.sim.history.apply("", *_recalling(self._timeline.sim.model, self._rows))

    def forget(self) -> None:
        self._rows, self._until = NONE_SEEN, 0
