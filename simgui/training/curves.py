"""Learning curves, and the checks on other examples that show overfitting and stop training early."""

import math
from collections.abc import Sequence

import numpy as np

from simgui.training.data import NOISE, VALIDATING, Data, ExampleData
from simgui.training.losses import Loss
from simgui.training.network import Batch, Network
from simgui.training.tiers import Untrainable
from simgui.training_data.scores import MAX_POINTS, Record
from simgui.training_data.settings import Recipe

Points = list[Sequence[float]]
"""Rows of step, loss and accuracy."""
_CHECKS = 50
_FEWEST_CHECKED, _CHECKED_SHARE, _CHEAP_VALUES = 64, 0.1, 2_000_000
"""A check takes a tenth as many examples as were learned since the last, or more if they come cheap."""


class Curve:
    """The learning curve: mean loss and accuracy over bins of steps. The bins grow, so that it stays small.

    Args:
        before: The record of an earlier run, to add to.

    Attributes:
        points: On the batches that it learned from.
        validation: On the validation examples.
        earlier: On the set that `keep_scoring` kept.
    """

    def __init__(self, before: Record | None = None) -> None:
        before = before or Record()
        self.points: Points = before.curve.tolist()
        self.validation: Points = before.validation.tolist()
        self.earlier: Points = before.earlier.tolist()
        self.steps, self._sums, self._count = before.steps, np.zeros(3), 0
        self._bin_size = int(self.points[0][0]) if self.points else 1

    def add(self, loss: float, right: int, answers: int) -> None:
        """Count one step, whose batch asked for so many `answers` and got so many `right`."""
        self.steps, self._count = self.steps + 1, self._count + 1
        self._sums += loss, right, answers
        if self._count == self._bin_size:
            losses, hits, asked = self._sums.tolist()
            self.points.append((self.steps, losses / self._count, hits / asked if asked else math.nan))
            self._sums, self._count = np.zeros(3), 0
        if len(self.points) == MAX_POINTS:
            pairs = np.array(self.points).reshape(-1, 2, 3)
            self.points = np.column_stack((pairs[:, 1, 0], pairs[:, :, 1:].mean(axis=1))).tolist()
            self._bin_size *= 2

    def add_check(self, points: Points, loss: float, accuracy: float) -> None:
        """Add to `validation` or `earlier`."""
        points.append((self.steps, loss, accuracy))
        if len(points) == MAX_POINTS:
            del points[::2]

    def record(self) -> Record:
        curve, validation, earlier = (
            np.array(each).reshape(-1, 3) for each in (self.points, self.validation, self.earlier)
        )
        return Record(curve, self.steps, validation=validation, earlier=earlier)


class Monitor:
    """Checks the network about 50 times in a run. With `patience`, the run ends on the weights that did best.

    Attributes:
        validating: The batches that it checks.
        exhausted: Whether the patience has run out.
    """

    def __init__(
        self, network: Network, loss: Loss, recipe: Recipe, data: Data, earlier: ExampleData | None, seed: int
    ) -> None:
        self._network, self._loss, self._recipe, self._data, self._earlier = network, loss, recipe, data, earlier
        self._interval = math.ceil(recipe.steps / _CHECKS)
        random = np.random.default_rng([seed, VALIDATING])
        cheap = _CHEAP_VALUES // (network.footprint * data.longest(recipe))
        most = max(_FEWEST_CHECKED, cheap, int(_CHECKED_SHARE * self._interval * recipe.batch))

        def batches(examples: ExampleData, rows: np.ndarray) -> list[Batch]:
            some = np.sort(np.random.default_rng(0).permutation(rows)[:most])
            return [examples.take(part) for part in examples.parts(some, network)] if len(rows) else []

        if isinstance(data, ExampleData):
            self.validating = batches(data, data.validating)
        else:  # a task's trials are always fresh, so it cannot overfit
            count = math.ceil(most / recipe.batch) if recipe.patience else 0
            self.validating = [data.batch(recipe, random) for _ in range(count)]
        self._kept = batches(earlier, earlier.scored_rows()[0]) if earlier else []
        if recipe.patience and not self.validating:
            raise Untrainable(f"early stopping needs validation {data.noun}s; set their share, or the patience to 0")
        self._best, self._lowest, self._waited, self.exhausted = network.parameters.copy(), math.inf, 0, False

    def after(self, step: int, curve: Curve) -> None:
        """Called once so many steps of the run are done."""
        last = step == self._recipe.steps
        if step % self._interval and step > 1 and not last:
            return
        if self._earlier:
            curve.add_check(curve.earlier, *self._check(self._earlier, self._kept))
        if not self.validating:
            return
        loss, accuracy = self._check(self._data, self.validating)
        curve.add_check(curve.validation, loss, accuracy)
        if patience := self._recipe.patience:
            self._waited += 1
            if loss < self._lowest:
                self._best[:], self._lowest, self._waited = self._network.parameters, loss, 0
            self.exhausted = self._waited >= patience
            if self.exhausted or last:
                self._network.parameters[:] = self._best

    def _check(self, data: Data, batches: list[Batch]) -> tuple[float, float]:
        sums, noise = np.zeros(4), np.random.default_rng(NOISE)
        for batch in batches:
            outputs, trials = self._network.forward(batch.inputs, noise=noise), batch.inputs.shape[1]
            sums += trials * batch.loss(self._loss, outputs)[0], trials, *data.tally(batch, outputs)
        loss, trials, right, asked = sums.tolist()
        return loss / trials, right / asked if asked else math.nan
