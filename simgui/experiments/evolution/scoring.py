"""Decides where genomes are scored: here while that is quick, and otherwise on all cores or a cluster."""

import time
from collections.abc import Sequence

import numpy as np

from simgui.errors import SimguiError
from simgui.experiments.evolution.evaluator import Batch, Evaluator, Scores
from simgui.experiments.evolution.settings import Settings
from simgui.experiments.workers import Workers
from simgui.model.columns import Floats
from simgui.tasks import BackgroundTask

_WORTH_SENDING, _WORTH_STARTING = 0.02, 5.0
"""In seconds: a generation must outlast a message to the workers, and the rest of the search their start."""


class Scorer:
    """The scores are the same wherever they are taken. Close it to end the workers."""

    def __init__(
        self, evaluator: Evaluator, snapshot: bytes, settings: Settings, workers: int | None, scheduler: str | None
    ) -> None:
        self._evaluator, self._snapshot, self._settings = evaluator, snapshot, settings
        asked = scheduler is not None or workers not in (None, 1)
        self._workers = Workers(snapshot, workers, scheduler) if asked else None
        self._may_start, self._seconds = workers is None, [0.0, 0.0]
        self._starting: BackgroundTask[object] | None = None
        """Processes take seconds to start, in which the search goes on here."""
        self.problem = ""
        """That of the first run that failed."""

    def scores(self, genomes: Floats, seeds: Sequence[int], goal: float | None = None, to_come: float = 0) -> Floats:
        """Genomes by seeds, with NaN after the first that reaches `goal`. So many more such calls are `to_come`."""
        seconds = min(self._seconds[-3:])  # one slow generation may have been compiling
        if not self._workers and self._may_start and seconds > _WORTH_SENDING and seconds * to_come > _WORTH_STARTING:
            self._workers = workers = Workers(self._snapshot)
            warm_ups = [Batch(self._settings, genomes[:1], seeds[:1], None)] * workers.count
            self._starting = BackgroundTask(lambda: list(workers.outcomes(enumerate(warm_ups))))
        began, found = time.perf_counter(), np.full((len(genomes), len(seeds)), np.nan)
        if self._workers and (not self._starting or self._starting.done):
            parts = np.array_split(np.arange(len(genomes)), min(len(genomes), 2 * self._workers.count))
            batches = (Batch(self._settings, genomes[part], seeds, goal) for part in parts)
            outcomes = [outcome for _, outcome in sorted(self._workers.outcomes(enumerate(batches)))]
        else:
            parts, outcomes = [np.arange(len(genomes))], [self._evaluator.scores(genomes, seeds, goal)]
        sign = self._evaluator.fitness.sign
        for part, outcome in zip(parts, outcomes, strict=True):
            if not isinstance(outcome, Scores):
                raise SimguiError(f"a worker failed: {outcome.problem}")
            self.problem = self.problem or outcome.problem
            found[part[: len(outcome.fitnesses)]] = outcome.fitnesses
            if goal is not None and sign * outcome.fitnesses[-1, 0] >= sign * goal:
                break
        self._seconds = [*self._seconds[-2:], time.perf_counter() - began]
        return found

    def close(self) -> None:
        if self._starting:
            self._starting.progress.cancel()
            self._starting.wait()
        if self._workers:
            self._workers.close()
