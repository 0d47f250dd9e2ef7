"""The training loop: minibatch gradient descent, with backpropagation through time."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simgui.errors import Diverged
from simgui.model.columns import Floats
from simgui.model.edits import Assign
from simgui.model.scores import MAX_POINTS, Evaluation, Record
from simgui.model.training import Recipe
from simgui.progress import report
from simgui.simulation import Simulation
from simgui.training.circuit import Circuit, Untrainable
from simgui.training.data import LEARNING, data_of, note_learning
from simgui.training.evaluation import TRIALS, scored
from simgui.training.fingerprint import fingerprint
from simgui.training.losses import choose_loss
from simgui.training.network import MAX_VALUES, Batch, Network, State
from simgui.training.optimisers import OPTIMISERS, linear_decay
from simgui.training.recipes import choose_recipe
from simgui.training.writing import write

_DIVERGED_FACTOR, _DIVERGED_STEPS = 10.0, 20
"""A run has diverged once its loss has been so many times the first one for so many steps."""
_RESET_EVERY = 4
"""One trial in so many starts from zeros, and the others from the state in which an earlier trial ended."""


class Curve:
    """The learning curve: mean loss and accuracy over bins of steps. The bins grow, so that it stays small.

    Args:
        before: The record of an earlier run, to add to.
    """

    def __init__(self, before: Record | None = None) -> None:
        before = before or Record()
        self.points: list[Sequence[float]] = before.curve.tolist()
        """Rows of step, loss and accuracy."""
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


class Trainer:
    """A training run in parts that can be paused.

    It copies the network at once. `run` and `evaluate` may then go on another thread, and `apply` makes the edit.

    Args:
        sim: Holds the network, and its task or table.
        recipe: A `Recipe`, "usual" or "reference". None takes the simulation's own, or else the usual one.
        **changes: Fields of the recipe to change, such as `steps=100`.

    Raises:
        Untrainable: The network does not fit its data, or has no gradient.
    """

    def __init__(self, sim: Simulation, recipe: Recipe | str | None = None, **changes: Any) -> None:
        circuit = Circuit(sim)
        self.data, self.seed = data_of(circuit), sim.seed
        self.recipe = choose_recipe(recipe, sim.model, circuit.task).replace(**changes)
        self.network = Network(circuit, self.data.scaling)
        if not self.network.free.any():
            raise Untrainable("every link is frozen or lesioned; let some of them learn")
        if self.network.footprint * self.recipe.batch * self.data.longest(self.recipe) > MAX_VALUES:
            raise Untrainable("a batch would take more than the limit of 1 GB; make it or the trials smaller")
        self.loss = choose_loss(self.recipe.loss, self.network.nodes[-1].probabilities, self.data.shares)
        self.step, self.curve, self.diverged = 0, Curve(), ""
        """`diverged` says what went wrong, if anything did."""
        self._random = np.random.default_rng([sim.seed, LEARNING, sim.model.draws])
        self.network.break_symmetry(self._random)
        self._optimiser = OPTIMISERS[self.recipe.optimiser](self.network.parameters)
        self._state: State = {}
        self._checkpoint = self.network.parameters.copy()
        self._first_loss, self._loss_limit, self._bad_steps = 0.0, 0.0, 0

    @property
    def finished(self) -> bool:
        return self.step >= self.recipe.steps or bool(self.diverged)

    def run(self, progress: Callable[[int], object] = lambda step: None) -> None:
        """Train until finished. `progress` gets the number of each step, and pauses the run by returning true."""
        with np.errstate(all="ignore"):
            while not self.finished:
                self._train_step()
                report(self.step / self.recipe.steps)
                if progress(self.step):
                    break

    def evaluate(self, trials: int = TRIALS, progress: Callable[[int], object] = lambda done: None) -> Evaluation:
        """Score the copy on so many fresh `trials`, or on a table's held-out rows."""
        return scored(self.network, self.data, self.seed, trials, progress)

    def apply(self, sim: Simulation) -> Record:
        """Write the weights and the learning curve to `sim`, as one edit."""
        record = Record(np.array(self.curve.points).reshape(-1, 3), self.curve.steps)
        with sim.edit("Train"):
            write(sim, self.network, "")
            note_learning(sim, self.data)
            sim.history.apply("", Assign("trained", record))
        return record

    def score(self, sim: Simulation, trials: int = TRIALS) -> Evaluation:
        """Straight after `apply`: evaluate, and make the score part of that edit."""
        score = self.evaluate(trials)
        record = (sim.model.trained or Record()).with_score(score, fingerprint(Circuit(sim)))
        sim.history.backdate(sim.history.mark, "", Assign("trained", record))
        return score

    def _train_step(self) -> None:
        recipe, network, data = self.recipe, self.network, self.data
        batch = data.batch(recipe, self._random)
        loss, outputs = network.backpropagate(batch, self.loss, self._state)
        norm = math.sqrt(np.dot(network.gradient, network.gradient))
        if not self.step:
            silent = float(np.vdot((batch.targets**2).sum(axis=2), batch.loss_weights))  # the loss of answering 0
            self._first_loss, self._loss_limit = loss, _DIVERGED_FACTOR * max(loss, silent, 1)
        if not math.isfinite(loss + norm):
            return self._roll_back()
        if loss <= self._first_loss:
            self._checkpoint[:] = network.parameters
        self._bad_steps = self._bad_steps + 1 if loss > self._loss_limit else 0
        right = (data.choices(outputs[batch.scored]) == data.choices(batch.targets[batch.scored])).all(axis=-1)
        self.curve.add(loss, right.sum(), len(right) * data.classifies)
        if data.task and not recipe.sequence:
            self._state = self._carried_state(batch)
        if 0 < recipe.clip < norm:
            network.gradient *= recipe.clip / norm
        self._optimiser.step(network.gradient, recipe.rate * linear_decay(self.step, recipe.steps, recipe.decay))
        self.step += 1
        ended_badly = self._bad_steps >= _DIVERGED_STEPS or (self._bad_steps and self.finished)
        if ended_badly or not np.isfinite(network.parameters).all():
            self._roll_back()
        return None

    def _carried_state(self, batch: Batch) -> State:
        """Where the next batch starts: truncated backpropagation through time, cut between trials.

        A network that has only ever started from zeros fails when trials follow one another with no reset.
        """
        ends = np.argmax(batch.scored, axis=0)
        state = self.network.state_after(ends, np.arange(len(ends)))
        reset = self._random.random(len(ends)) < 1 / _RESET_EVERY
        for activation, cell in state.values():
            activation[reset] = cell[reset] = 0
        return state

    def _roll_back(self) -> None:
        self.network.parameters[:] = self._checkpoint
        self.diverged = (
            f"training diverged at step {self.step:,}, so it keeps the last good weights; lower the learning rate"
        )


@dataclass(frozen=True, eq=False)
class Result(Evaluation):
    """How the trained network scores, and how it got there.

    Attributes:
        steps: How many batches it learned from.
        seconds: How long that took, without the scoring.
        curve: Points x 3: the step, and the mean loss and accuracy on the batches since the point before.
    """

    steps: int = 0
    seconds: float = 0.0
    curve: Floats = field(default_factory=lambda: np.zeros((0, 3)))


def train(
    sim: Simulation,
    recipe: Recipe | str | None = None,
    *,
    trials: int = TRIALS,
    progress: Callable[[int], object] = lambda step: None,
    **changes: Any,
) -> Result:
    """Train the network as one undoable edit, and score it.

    Args:
        sim: Holds the network, and its task or table.
        recipe: A `Recipe`, "usual" or "reference". None takes the simulation's own, or else the usual one.
        trials: How many fresh trials of a task to score.
        progress: Gets the number of each step, and ends the training by returning true.
        **changes: Fields of the recipe to change, such as `steps=100`.

    Raises:
        Untrainable: The network does not fit its data, or has no gradient.
        Diverged: The loss exploded. The network has the last good weights.
    """
    trainer, started = Trainer(sim, recipe, **changes), time.perf_counter()
    trainer.run(progress)
    seconds = time.perf_counter() - started
    record = trainer.apply(sim)
    if trainer.diverged:
        raise Diverged(trainer.diverged)
    score = trainer.score(sim, trials)
    return Result(**vars(score), steps=trainer.step, seconds=seconds, curve=record.curve.copy())
