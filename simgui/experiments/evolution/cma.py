"""The covariance matrix adaptation evolution strategy (Hansen 2016), started afresh whenever it is stuck."""

import functools
import math
from contextlib import AbstractContextManager

import numpy as np
lazy import cmaes
lazy from threadpoolctl import ThreadpoolController

from simgui.model.columns import Floats

_MOST_CORRELATED = 150
"""With more genes, a full covariance matrix would cost more than the runs."""


@functools.cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def _one_thread() -> AbstractContextManager[object]:
    """On such small matrices, BLAS threads only spin on the cores that the runs need."""
    return _libraries().limit(limits=1, user_api="blas")


class CmaSearch:
    """`ask` gives a generation's genomes, and `tell` takes their merits, of which higher is better."""

    def __init__(self, start: Floats, spread: float, population: int, seed: int) -> None:
        self._start, self._spread, self._population = start, spread, population
        self._random = np.random.default_rng(seed)
        self._patience = 30 + math.ceil(10 * len(start) / population)
        self._first = True
        self._begin()

    @staticmethod
    def usual_population(genes: int) -> int:
        return 2 * (4 + int(3 * math.log(genes)))

    def ask(self) -> Floats:
        with _one_thread():
            self._asked = np.array([self._strategy.ask() for _ in range(self._population)])
        if self._first:
            self._asked[0], self._first = self._start, False
        return self._asked

    def tell(self, merits: Floats) -> None:
        ranks = np.argsort(np.argsort(-merits, kind="stable"))
        self._record.append(np.sort(merits)[[-1, len(merits) // 2]])
        with _one_thread():
            self._strategy.tell(list(zip(self._asked, ranks.tolist(), strict=True)))
            if self._is_stuck() or (len(self._record) % 10 == 0 and self._strategy.should_stop()):
                self._begin()

    def _is_stuck(self) -> bool:
        """Neither the best nor the middle network has got better for a long while. Medians see through noise."""
        if len(self._record) < 2 * self._patience or len(self._record) % 10:
            return False
        earlier, later = np.split(np.array(self._record[-2 * self._patience :]), 2)
        return bool((np.median(later, axis=0) <= np.median(earlier, axis=0)).all())

    def _begin(self) -> None:
        kind = cmaes.CMA if len(self._start) <= _MOST_CORRELATED else cmaes.SepCMA
        seed = int(self._random.integers(2**32))
        self._strategy = kind(self._start, self._spread, seed=seed, population_size=self._population)
        self._record: list[Floats] = []
