"""The training loop: minibatch gradient descent, with backpropagation through time."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simgui.errors import Diverged
from simgui.model.columns import Floats
from simgui.progress import report
from simgui.simulation import Simulation
from simgui.training.circuit import Circuit
from simgui.training.curves import Curve, Monitor
from simgui.training.data import LEARNING, TINY, ExampleData
from simgui.training.evaluation import TRIALS, scored
from simgui.training.fingerprint import fingerprint
from simgui.training.losses import SQUARED_ERROR, choose_loss
from simgui.training.network import MAX_VALUES, Batch, Network, State
from simgui.training.nodes import HiddenState
from simgui.training.optimisers import OPTIMISERS, linear_decay
from simgui.training.recipes import choose_recipe, require_nonlinearity
from simgui.training.ridge import RidgeRegression
from simgui.training.sample_data import data_of, earlier_data, note_learning
from simgui.training.tiers import Untrainable
from simgui.training.writing import write
from simgui.training_data.parts import TRAINED
from simgui.training_data.scores import Evaluation, Record
from simgui.training_data.settings import Recipe

_DIVERGED_FACTOR, _DIVERGED_STEPS = 10.0, 20
"""A run has diverged once its loss has been so many times the first one for so many steps."""
_RESET_EVERY = 4
"""One trial in so many starts from zeros, and the others from the state in which an earlier trial ended."""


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
        if self.recipe.epochs:
            if not isinstance(self.data, ExampleData):
                raise Untrainable("a task makes fresh trials for ever, so it has no epochs; give a number of steps")
            steps = self.recipe.epochs * self.data.steps_in_epoch(self.recipe)
            self.recipe = self.recipe.replace(steps=steps, epochs=self.recipe.epochs)
        self.network, self.earlier = Network(circuit, self.data.scaling), earlier_data(circuit, self.data)
        if self.network.stateful and not self.data.timed:
            looping = next((node.tier for node in self.network.nodes if node.stateful), circuit.tiers[0])
            raise Untrainable(
                f"{circuit.name(looping.ids[0])} has a memory, but {self.data.noun}s are learned in no order; "
                "use them as sequences, or take the loop away"
            )
        if circuit.task and len(self.network.nodes) > 1:
            require_nonlinearity(circuit.task, [node.linear for node in self.network.nodes[:-1]])
        if not self.network.free.any():
            raise Untrainable("every link is frozen or lesioned; let some of them learn")
        if self.network.footprint * self.data.largest_batch(self.recipe) > MAX_VALUES:
            raise Untrainable("a batch would take more than the limit of 1 GB; make it or the trials smaller")
        self.loss = choose_loss(self.recipe.loss, self.network.nodes[-1].probabilities, self.data.shares)
        self.step, self.curve, self.diverged = 0, Curve(), ""
        """`diverged` says what went wrong, if anything did."""
        self._random = np.random.default_rng([sim.seed, LEARNING, sim.model.draws])
        self.network.prepare(self._random)
        self._regression = RidgeRegression(self.network) if self.recipe.optimiser == "ridge" else None
        if not self._regression:
            self._optimiser = OPTIMISERS[self.recipe.optimiser](self.network.parameters, self.recipe.momentum)
        self._monitor = Monitor(self.network, self.loss, self.recipe, self.data, self.earlier, self.seed)
        self.network.amplify_tiny_outputs(TINY)
        self._state: State = {}
        self._checkpoint = self.network.parameters.copy()
        self._first_loss, self._loss_limit, self._bad_steps = 0.0, 0.0, 0

    @property
    def finished(self) -> bool:
        return self.step >= self.recipe.steps or bool(self.diverged) or self.stopped_early

    @property
    def stopped_early(self) -> bool:
        """Whether the validation loss stopped falling before the steps were done."""
        return self._monitor.exhausted and self.step < self.recipe.steps

    def run(self, progress: Callable[[int], object] = lambda step: None) -> None:
        """Train until finished. `progress` gets the number of each step, and pauses the run by returning true."""
        with np.errstate(all="ignore"):
            while not self.finished:
                if self._regression:
                    self._ridge_step(self._regression)
                else:
                    self._train_step()
                report(self.step / self.recipe.steps)
                if progress(self.step):
                    break

    def evaluate(self, trials: int = TRIALS, progress: Callable[[int], object] = lambda done: None) -> Evaluation:
        """Score the copy on so many fresh `trials`, or on a table's held-out rows."""
        return scored(self.network, self.data, self.seed, trials, progress, self.earlier)

    def apply(self, sim: Simulation) -> Record:
        """Write the weights and the learning curve to `sim`, as one edit."""
        record = self.curve.record()
        with sim.edit("Train"):
            write(sim, self.network, "")
            note_learning(sim, self.data)
            sim.history.apply("", TRAINED.assign(record))
        return record

    def score(self, sim: Simulation, trials: int = TRIALS) -> Evaluation:
        """Straight after `apply`: evaluate, and make the score part of that edit."""
        score = self.evaluate(trials)
        record = (sim.model[TRAINED] or Record()).with_score(score, fingerprint(Circuit(sim)))
        sim.history.backdate(sim.history.mark, "", TRAINED.assign(record))
        return score

    def _train_step(self) -> None:
        recipe, network, data = self.recipe, self.network, self.data
        batch = data.batch(recipe, self._random)
        loss, outputs = network.backpropagate(
            batch, self.loss, self._state_for(batch), recipe.activity_penalty, self._random
        )
        norm = math.sqrt(np.dot(network.gradient, network.gradient))
        if not self.step:
            silent = batch.loss(SQUARED_ERROR, np.zeros_like(outputs))[0]
            self._first_loss, self._loss_limit = loss, _DIVERGED_FACTOR * max(loss, silent, 1)
        if not math.isfinite(loss + norm):
            return self._roll_back()
        if loss <= self._first_loss:
            self._checkpoint[:] = network.parameters
        self._bad_steps = self._bad_steps + 1 if loss > self._loss_limit else 0
        self.curve.add(loss, *data.tally(batch, outputs))
        self._carry_state(batch)
        if 0 < recipe.clip < norm:
            network.gradient *= recipe.clip / norm
        rate = recipe.rate * linear_decay(self.step, recipe.steps, recipe.decay)
        if recipe.weight_decay:  # apart from the gradient, as in AdamW
            network.parameters *= 1 - min(rate * recipe.weight_decay, 1) * network.decaying
        self._optimiser.step(network.gradient, rate)
        network.keep_signs()
        self.step += 1
        ended_badly = self._bad_steps >= _DIVERGED_STEPS or (self._bad_steps and self.finished)
        if ended_badly or not np.isfinite(network.parameters).all():
            return self._roll_back()
        return self._monitor.after(self.step, self.curve)

    def _ridge_step(self, regression: RidgeRegression) -> None:
        """Each step only adds a batch to the sums, and the last solves for the weights."""
        network, batch = self.network, self.data.batch(self.recipe, self._random)
        regression.add(batch, self._state_for(batch), self._random)
        self._carry_state(batch)
        self.step += 1
        if not self.finished:
            return
        outputs = regression.solve(self.recipe.ridge, self._monitor.validating, self._random)
        network.keep_signs()
        self.curve.add(batch.loss(self.loss, outputs)[0], *self.data.tally(batch, outputs))
        self._monitor.after(self.step, self.curve)

    def _state_for(self, batch: Batch) -> State:
        """The last batch may have had a trial more or less."""
        trials = np.arange(batch.inputs.shape[1])
        return {
            place: HiddenState(*(part.take(trials, axis=0, mode="wrap") for part in state))
            for place, state in self._state.items()
        }

    def _carry_state(self, batch: Batch) -> None:
        """Where the next batch starts: truncated backpropagation through time, cut between trials.

        A network that has only ever started from zeros fails when trials follow one another with no reset.
        """
        if not self.data.streams or batch.lengths is None:
            return
        self._state = self.network.state_after(batch.lengths - 1, np.arange(len(batch.lengths)))
        reset = self._random.random(len(batch.lengths)) < 1 / _RESET_EVERY
        for activation, cell in self._state.values():
            activation[reset] = cell[reset] = 0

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
        validation: The same on the validation examples, if there are any.
        earlier_curve: The same on the set that `keep_scoring` kept.
        stopped_early: Whether the recipe's `patience` ran out.
    """

    steps: int = 0
    seconds: float = 0.0
    curve: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    validation: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    earlier_curve: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    stopped_early: bool = False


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
    curves = {"curve": record.curve, "validation": record.validation, "earlier_curve": record.earlier}
    facts: dict[str, Any] = vars(score) | {name: curve.copy() for name, curve in curves.items()}
    return Result(**facts, steps=trainer.step, seconds=seconds, stopped_early=trainer.stopped_early)
