"""Returns an engine to one moment again and again, at the cost of a few copies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simgui.engine.checkpoint import Checkpoint
from simgui.engine.context import Context
from simgui.engine.engine import Engine
from simgui.engine.program import STOPPED
from simgui.engine.taps import AnyTap, BoundTap
from simgui.model.columns import Floats, Ids
from simgui.rules.kernel_tools import HALT
from simgui.rules.operators import operator

Place = tuple[Floats, Ids | slice, Ids | slice]
"""An array, where in it to write, and which of the values go there."""


@operator(scratch="clock")
def stop_after(episodes: Floats, last: float, clock: Ids) -> None:
    if episodes[0] >= last:
        clock[HALT] |= STOPPED


@dataclass(frozen=True)
class _EpisodeEnd:
    """In the place of a tap, it stops the run once so many episodes have ended."""

    episodes: float

    def announce(self, context: Context) -> None:
        context.may_stop = True

    def bind(self, context: Context, *_: object) -> BoundTap:
        return _Stop(context, self.episodes)


class _Stop(BoundTap):
    def __init__(self, context: Context, episodes: float) -> None:
        self.calls = [(stop_after, (context.model.episode["episodes"], episodes, context.clock))]

    def drain(self, first: int, last: int) -> None:
        pass


class Replay:
    """The present moment of an engine's model. It holds until the model is edited.

    Between `restore` and `run`, a caller may write to live columns and to the weights of matrices in place.
    Only what a run changes is restored.
    """

    def __init__(self, engine: Engine, taps: Sequence[AnyTap] = (), episodes: int = 0) -> None:
        self._engine, self._model = engine, engine.model
        self._last_episode = self._model.episode["episodes"][0] + episodes if episodes else np.inf
        stops: list[Any] = [_EpisodeEnd(self._last_episode)] if episodes else []
        self._lowered = engine.ready([*taps, *stops])
        self.work = self._lowered.work
        self._moment = self._model.step, self._model.transit
        self._start = Checkpoint(self._lowered.changing)
        self._start.save()

    @property
    def follows_seed(self) -> bool:
        """Whether `restore` can change the seed."""
        return not self._lowered.bound_to_seed

    @property
    def by_chance(self) -> bool:
        """Whether the seed may bear on a run."""
        return self._lowered.by_chance

    @property
    def ended(self) -> bool:
        """Whether its `episodes` are over."""
        return self._model.episode["episodes"][0] >= self._last_episode

    def biases(self, ids: Ids) -> list[Place]:
        """Where to write the biases of these neurons, which the model does not see. Empty unless each has its own."""
        rows, places = self._model.neurons.rows(ids), list[Any]()
        for block, which, biases in self._lowered.biases:
            inside = np.flatnonzero((block.start <= rows) & (rows < block.stop))
            own = which[rows[inside] - block.start]
            if len(own) and (np.bincount(which)[own] == 1).all():
                places.append((np.asarray(biases), own, inside))
        return places if sum(len(place[1]) for place in places) == len(ids) else []

    def restore(self, seed: int | None = None) -> None:
        model = self._model
        self._start.restore()
        model.step, model.transit = self._moment
        if seed is not None and seed != model.run.seed:
            model.run = model.run.model_copy(update={"seed": seed})
            self._lowered.follow_seed()

    def run(self, steps: int) -> None:
        self._engine.run_lowered(self._lowered, steps)
