"""Follows the gradient."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from simgui.errors import Diverged, InvalidValue, suggest
from simgui.model.edits import Assign
from simgui.model.scores import MAX_POINTS, Evaluation, Record
from simgui.model.training import REFERENCE, Recipe
from simgui.progress import report
from simgui.simulation import Simulation
from simgui.training.circuit import Circuit, Untrainable
from simgui.training.data import LEARNING, data_of, usual_recipe
from simgui.training.evaluation import TRIALS, scored
from simgui.training.fingerprint import fingerprint
from simgui.training.network import MAX_VALUES, Network
from simgui.training.writing import write

_MOMENTUM, _MEMORY, _EPSILON = 0.9, 0.999, 1e-8
_FAR_WORSE, _PATIENCE = 10.0, 20
"""A run has diverged once its loss has been so many times the first one for so many steps."""


class Curve:
    """Mean loss and accuracy over stretches of steps. The stretches grow, so that it stays small."""

    def __init__(self, before: Record | None = None) -> None:
        before = before or Record()
        self.points: list[Any] = before.curve.tolist()
        """Rows of step, loss and accuracy."""
        self.steps, self._sums, self._count = before.steps, np.zeros(3), 0
        self._stretch = int(self.points[0][0]) if self.points else 1

    def add(self, loss: float, right: int, answers: int) -> None:
        self.steps, self._count = self.steps + 1, self._count + 1
        self._sums += loss, right, answers
        if self._count == self._stretch:
            losses, hits, asked = self._sums.tolist()
            self.points.append((self.steps, losses / self._count, hits / asked if asked else math.nan))
            self._sums, self._count = np.zeros(3), 0
        if len(self.points) == MAX_POINTS:
            pairs = np.array(self.points).reshape(-1, 2, 3)
            self.points = np.column_stack((pairs[:, 1, 0], pairs[:, :, 1:].mean(axis=1))).tolist()
            self._stretch *= 2


class Trainer:
    """Takes its copy at once. `run` and `evaluate` may then go on another thread; `apply` makes the edit."""

    def __init__(self, sim: Simulation, recipe: Recipe | str | None = None, **changes: Any) -> None:
        circuit = Circuit(sim)
        self.data, self.seed = data_of(circuit), sim.seed
        self.recipe = _recipe(recipe or sim.model.training.recipe or "usual", circuit).replace(**changes)
        self.network = Network(circuit, self.data.scaling)
        if not self.network.free.any():
            raise Untrainable("every link is frozen or lesioned; let some of them learn")
        if self.network.footprint * self.recipe.batch * self.data.longest(self.recipe) > MAX_VALUES:
            raise Untrainable("a batch would take more than the limit of 1 GB; make it or the trials smaller")
        self.loss = self.network.loss_for(self.recipe.loss, self.data.shares)
        self.step, self.curve, self.diverged = 0, Curve(), ""
        """`diverged` says what went wrong, if anything did."""
        self._random = np.random.default_rng([sim.seed, LEARNING, sim.model.draws])
        self.network.break_symmetry(self._random)
        self._mean, self._square = np.zeros((2, len(self.network.parameters)), np.float32)
        self._good, self._first_loss, self._worst, self._bad_steps = self.network.parameters.copy(), 0.0, 0.0, 0

    @property
    def finished(self) -> bool:
        return self.step >= self.recipe.steps or bool(self.diverged)

    def run(self, progress: Callable[[int], Any] = lambda step: None) -> None:
        """`progress` hears of each step, and pauses the run by returning something true."""
        with np.errstate(all="ignore"):
            while not self.finished:
                self._advance()
                report(self.step / self.recipe.steps)
                if progress(self.step):
                    break

    def evaluate(self, trials: int = TRIALS, progress: Callable[[int], Any] = lambda done: None) -> Evaluation:
        return scored(self.network, self.data, self.seed, trials, progress)

    def apply(self, sim: Simulation) -> Record:
        """The weights and the curve, as one edit."""
        record = Record(np.array(self.curve.points).reshape(-1, 3), self.curve.steps)
        with sim.edit("Train"):
            write(sim, self.network, "")
            sim.history.apply("", Assign("trained", record))
        return record

    def score(self, sim: Simulation, trials: int = TRIALS) -> Evaluation:
        """Straight after `apply`: evaluate, and make the score part of that edit."""
        score = self.evaluate(trials)
        record = (sim.model.trained or Record()).with_score(score, fingerprint(Circuit(sim)))
        sim.history.backdate(sim.history.mark, "", Assign("trained", record))
        return score

    def _advance(self) -> None:
        recipe, network, data = self.recipe, self.network, self.data
        batch = data.batch(recipe, self._random)
        loss, outputs = network.learn_from(batch, self.loss)
        length = math.sqrt(np.dot(network.gradient, network.gradient))
        if not self.step:
            silent = float(np.vdot((batch.targets**2).sum(axis=2), batch.shares))  # the loss of answering 0
            self._first_loss, self._worst = loss, _FAR_WORSE * max(loss, silent)
        if not math.isfinite(loss + length):
            return self._give_up()
        if loss <= self._first_loss:
            self._good[:] = network.parameters
        self._bad_steps = self._bad_steps + 1 if loss > max(self._worst, _FAR_WORSE) else 0
        right = (data.choices(outputs[batch.scored]) == data.choices(batch.targets[batch.scored])).all(axis=-1)
        self.curve.add(loss, right.sum(), len(right) * data.classifies)
        falling = min(1.0, (recipe.steps - self.step) / (recipe.decay * recipe.steps)) if recipe.decay else 1.0
        self.step += 1
        if 0 < recipe.clip < length:
            network.gradient *= recipe.clip / length
        network.parameters -= recipe.rate * falling * self._direction(network.gradient)
        ended_badly = self._bad_steps >= _PATIENCE or (self._bad_steps and self.finished)
        if ended_badly or not np.isfinite(network.parameters).all():
            self._give_up()
        return None

    def _direction(self, gradient: Any) -> Any:
        if self.recipe.optimiser != "adam":
            return gradient
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._square += (1 - _MEMORY) * (gradient * gradient - self._square)
        typical = np.sqrt(self._square / (1 - _MEMORY**self.step)) + _EPSILON
        return self._mean / ((1 - _MOMENTUM**self.step) * typical)

    def _give_up(self) -> None:
        self.network.parameters[:] = self._good
        self.diverged = (
            f"training diverged at step {self.step:,}, so it keeps the last good weights; lower the learning rate"
        )


@dataclass(frozen=True, eq=False)
class Result(Evaluation):
    """How the trained network scores, and how it got there."""

    steps: int = 0
    seconds: float = 0.0
    curve: Any = None
    """Rows of step, loss and accuracy on the batches."""


def train(
    sim: Simulation,
    recipe: Recipe | str | None = None,
    *,
    trials: int = TRIALS,
    progress: Callable[[int], Any] = lambda step: None,
    **changes: Any,
) -> Result:
    """Train the network as one undoable edit, and score it. `changes` alter the recipe, as in steps=100."""
    trainer, started = Trainer(sim, recipe, **changes), time.perf_counter()
    trainer.run(progress)
    seconds = time.perf_counter() - started
    record = trainer.apply(sim)
    if trainer.diverged:
        raise Diverged(trainer.diverged)
    score = trainer.score(sim, trials)
    return Result(**vars(score), steps=trainer.step, seconds=seconds, curve=record.curve.copy())


def _recipe(recipe: Recipe | str, circuit: Circuit) -> Recipe:
    if isinstance(recipe, Recipe):
        return recipe
    known = {"usual": usual_recipe(circuit.task), "reference": REFERENCE}
    if (word := str(recipe).lower()) not in known:
        raise InvalidValue("recipe", f"'{recipe}' is not known; {suggest(word, known)}")
    return known[word]
