"""Returns an engine to one moment again and again, at the cost of a few copies."""

from collections.abc import Sequence

from simgui.engine.checkpoint import Checkpoint
from simgui.engine.engine import Engine
from simgui.engine.taps import AnyTap


class Replay:
    """The present moment of an engine's model. It holds until the model is edited.

    Between `restore` and `run`, a caller may write to live columns and to the weights of matrices in place.
    Only what a run changes is restored.
    """

    def __init__(self, engine: Engine, taps: Sequence[AnyTap] = ()) -> None:
        self._engine, self._model = engine, engine.model
        self._lowered = engine.ready(taps)
        self._moment = self._model.step, self._model.transit
        self._start = Checkpoint(self._lowered.changing)
        self._start.save()

    @property
    def follows_seed(self) -> bool:
        """Whether `restore` can change the seed."""
        return not self._lowered.bound_to_seed

    def restore(self, seed: int | None = None) -> None:
        model = self._model
        self._start.restore()
        model.step, model.transit = self._moment
        if seed is not None and seed != model.run.seed:
            model.run = model.run.model_copy(update={"seed": seed})
            self._lowered.follow_seed()

    def run(self, steps: int) -> None:
        self._engine.run_lowered(self._lowered, steps)
