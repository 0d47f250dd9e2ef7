"""What a circuit learns from, in batches: a task's trials, or examples of which some are held out."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from simgui.editing.groups import Group
from simgui.errors import NotFound
from simgui.model.columns import Floats, Ids
from simgui.model.dataset import MAX_CLASSES, numbers_classes
from simgui.rules.activations import Array
from simgui.rules.trials import Moment, Task
from simgui.simulation import Simulation
from simgui.training.network import Batch, Network
from simgui.training.tiers import Untrainable
from simgui.training_data.rows import Keys
from simgui.training_data.scores import HELD_OUT, LEARNED, PERHAPS_LEARNED
from simgui.training_data.settings import Recipe, Training

LEARNING, TESTING, VALIDATING, NOISE = range(1, 5)
"""Separate streams of random numbers."""
_FEWEST_TO_SPLIT = 20  # a smaller table is a truth table, every row of which must be learned
_FEWEST_TO_VALIDATE = 100


def task_group(sim: Simulation) -> Group | None:
    groups = sim.groups
    return next((groups[place] for place, role in enumerate(groups.column("role")) if isinstance(role, Task)), None)


def moment(sim: Simulation, step: int | None = None) -> Moment:
    """The trial, period and condition of the task on the canvas, now or once `step` steps have run."""
    if (group := task_group(sim)) is None:
        raise NotFound("there is no task on the canvas; add one with simgui.build_network")
    return group.role.moment(sim.steps if step is None else step, sim.model.key(group.name))


TINY = 0.05
"""Numbers that vary by less than this are scaled up for learning."""


class Data:
    """A source of batches.

    Attributes:
        noun: What one example is called.
        scaling: A middle and a spread for each input, if they need any.
        shares: Whether all targets lie from 0 to 1.
        classifies: Whether an answer is right or wrong.
        exclusive: Whether the most active output is the answer.
        answers: The classes.
    """

    noun = "trial"
    task: Task | None = None
    timed: ClassVar[bool] = True
    """Whether an example has several steps."""
    streams: ClassVar[bool] = False
    """Whether the network should also cope when one example follows another with no reset."""
    shares = classifies = exclusive = True
    answers: list[str]
    input_names: list[str]
    output_names: list[str]

    @property
    def scaling(self) -> tuple[Floats, Floats] | None:
        return None

    def longest(self, recipe: Recipe) -> int:
        """The most steps that a batch can have."""
        raise NotImplementedError

    def largest_batch(self, recipe: Recipe) -> int:
        """The most steps in all the trials of a batch together."""
        return recipe.batch * self.longest(recipe)

    def batch(self, recipe: Recipe, random: np.random.Generator) -> Batch:
        """The next one to learn from."""
        raise NotImplementedError

    def choices(self, outputs: Array) -> Ids:
        """For each row of outputs, its class, or else whether each output is on."""
        return outputs.argmax(axis=-1)[..., None]

    def marks(self, batch: Batch, outputs: Array) -> tuple[Ids, Ids]:
        """The right choices and the network's, with a row for each scored step."""
        targets, given = batch.targets[batch.scored], self.choices(outputs)[batch.scored]
        right = targets[:, None].astype(int) if targets.ndim == 1 else self.choices(targets)
        if batch.loss_weights.ndim == 3 and not self.exclusive:
            unscored = batch.loss_weights[batch.scored] == 0
            right[unscored] = given[unscored] = -1
        return right, given

    def tally(self, batch: Batch, outputs: Array) -> tuple[int, int]:
        """How many answers were right, and how many were asked for."""
        if not self.classifies:
            return 0, 0
        right, given = self.marks(batch, outputs)
        return int((right == given).all(axis=1).sum()), len(right)


class TaskData(Data):
    streams = True
    task: Task

    def __init__(self, task: Task) -> None:
        self.task, self.input_names = task, list(task.channels)
        self.answers = self.output_names = list(task.answers)
        self._one_hot = np.eye(len(task.answers), dtype=np.float32)

    def longest(self, recipe: Recipe) -> int:
        return recipe.sequence or round(self.task.longest() / self.task.step) + len(self.task.periods())

    def batch(self, recipe: Recipe, random: np.random.Generator) -> Batch:
        task, count, length = self.task, recipe.batch, recipe.sequence
        steps = task.steps(count, random)
        while steps.sum() < count * length + steps.sum(axis=1).max() * bool(length):
            missing = (count * length - steps.sum()) / steps.sum(axis=1).mean()
            steps = np.concatenate([steps, task.steps(max(int(missing), 0) + 2, random)])
        trials = task.trials(len(steps), random, steps)
        answering, waits = trials.periods == len(task.periods()) - 1, steps[:, :-1].sum(axis=1) / steps[:, -1]
        shares = np.where(answering, 1 + recipe.emphasis * waits, trials.periods >= 0).astype(np.float32)
        arrays = [trials.inputs, trials.labels, shares, np.arange(len(shares))[:, None] == trials.lengths - 1]
        if length:
            start = random.integers(trials.lengths[0])  # so that no step of a sequence is always an answer
            cut = (trials.joined(array)[start : start + count * length] for array in arrays)
            arrays = [array.reshape(count, length, *array.shape[1:]).swapaxes(0, 1) for array in cut]
        inputs, labels, shares, scored = arrays
        return Batch(inputs, self._one_hot[labels], shares / shares.sum(), scored, None if length else trials.lengths)


class ExampleData(Data):
    """A fixed set of examples, each of which is a row unless a subclass says otherwise.

    Attributes:
        held_out: The numbers of the examples that are kept for testing.
        learning: All the others, which are `fitting` and `validating` together.
        fitting: Those that the weights are fitted to.
        validating: Those that show overfitting and end the training early.
        lengths: The steps in each example.
    """

    timed: ClassVar[bool] = False
    noun, left_out = "row", 0
    inputs: Array
    targets: Array

    def __init__(self, settings: Training) -> None:
        self.settings, self.keys = settings, settings.row_keys()
        self.held_out, self.learning = _held_out(self.keys, settings)
        self.validating, self.fitting = _validating(self.keys, self.learning, settings)
        self.lengths = np.ones(len(self.keys), np.int64)
        self._epoch: Iterator[Ids] = iter(())

    def longest(self, recipe: Recipe) -> int:
        return int(self.lengths.max())

    def scored_rows(self) -> tuple[Ids, str]:
        """The examples to score on, and what can be said of them."""
        rows = self.held_out if len(self.held_out) else self.learning
        on = LEARNED if not len(self.held_out) else PERHAPS_LEARNED if self.settings.seen.unknown else HELD_OUT
        return rows, on.replace("row", self.noun)

    @cached_property
    def scaling(self) -> tuple[Floats, Floats] | None:
        return scaling_of(self.inputs[self.learning])

    @property
    def target_scaling(self) -> tuple[Floats, Floats]:
        """A middle and a spread for each output."""
        if self.shares:
            return np.zeros(len(self.output_names)), np.ones(len(self.output_names))
        return scaling_of(self._scored_targets(), apart=self.targets is not self.inputs)

    def largest_batch(self, recipe: Recipe) -> int:
        return min(recipe.batch, len(self.fitting)) * self.longest(recipe)

    def steps_in_epoch(self, recipe: Recipe) -> int:
        return math.ceil(len(self.fitting) / recipe.batch)

    def batch(self, recipe: Recipe, random: np.random.Generator) -> Batch:
        if (rows := next(self._epoch, None)) is None:
            self._epoch = iter(self._shuffled(self.steps_in_epoch(recipe), random))
            rows = next(self._epoch)
        return self.take(rows)

    def take(self, rows: Ids) -> Batch:
        """Those examples as one batch."""
        shares = np.full((1, len(rows)), 1 / len(rows), np.float32)
        return Batch(self.inputs[None, rows], self.targets[None, rows], shares, 0)

    def parts(self, rows: Ids, network: Network) -> list[Ids]:
        """The examples in parts that the network can score at once."""
        return np.array_split(rows, math.ceil(len(rows) / network.trials_at_once(self.longest(Recipe()))))

    def choices(self, outputs: Array) -> Ids:
        return super().choices(outputs) if self.exclusive else (outputs > self._boundary).astype(int)

    def _scored_targets(self) -> Array:
        return self.targets

    def _shuffled(self, batches: int, random: np.random.Generator) -> list[Ids]:
        """One epoch: each example once."""
        return np.array_split(random.permutation(self.fitting), batches) if batches > 1 else [self.fitting]

    def _use_classes(self, places: Ids, classes: Sequence[str], outputs: int | None, labels: Sequence[str]) -> None:
        """The outputs' `labels` give the order, and may name classes that these examples lack."""
        if len(classes) > MAX_CLASSES or len(classes) * len(places) > 10**8:
            raise Untrainable(f"there are {len(classes):,} different labels, which is too many to be classes")
        self.answers = list(labels if set(classes) <= set(labels) and len(set(labels)) == len(labels) else classes)
        first = int(outputs == 1 and len(classes) == 2)  # one output can tell two classes apart
        numbers = np.array([self.answers.index(name) for name in classes])
        self.targets = np.eye(len(self.answers), dtype=np.float32)[numbers[places], first:]
        self.output_names = self.answers[first:]

    def _use_numbered(self, numbers: Array, outputs: int | None, labels: Sequence[str]) -> None:
        levels, places = np.unique(numbers, return_inverse=True)
        self._use_classes(places, [f"{level + 0:.0f}" for level in levels.tolist()], outputs, labels)

    def _use_inputs_as_targets(self) -> None:
        self.targets, self.output_names = self.inputs, self.input_names
        self.shares = bool(self.inputs.min() >= 0 and self.inputs.max() <= 1)
        self.classifies = self.exclusive = False
        self.answers = []

    def _judge_targets(self, targets: Array) -> None:
        """Works out what kind of answer the scored rows of targets call for. They may hold NaN."""
        low, high = float(np.nanmin(targets)), float(np.nanmax(targets))
        self.shares = low >= 0 and high <= 1 and not 0 < high < TINY
        self.classifies = {low, high} <= {-1, 0, 1} and not ((targets > low) & (targets < high)).any()
        self.exclusive = self.classifies and targets.shape[1] > 1 and bool(((targets > 0).sum(1) == 1).all())
        self.exclusive = self.exclusive and not np.isnan(targets).any()
        self._boundary = 0.0 if (low, high) == (-1, 1) else -0.5 if low == -1 else 0.5
        if self.classifies and not self.answers:
            self.answers = self.output_names if self.exclusive else ["off", "on"]


class TableData(ExampleData):
    """The table as inputs and targets. `outputs` and their `labels` settle what could be read in several ways."""

    def __init__(self, settings: Training, outputs: int | None = None, labels: Sequence[str] = ()) -> None:
        table = settings.table
        self.left_out = table.source.left_out if table and table.source else 0
        if self.left_out and not len(table.values):
            raise Untrainable("every row of the table has a missing value; ignore the columns that have most")
        if table is None or not len(table.values):
            raise Untrainable("there is nothing to learn from; fill the table, or connect a task")
        if table.source and not table.source.having("target") and not settings.autoencoder:
            raise Untrainable("the table has no target; give that role to the column that is to be predicted")
        if (split := settings.input_count) < 1:
            raise Untrainable("every column of the table is a target or unused; make one an input")
        super().__init__(settings)
        self.inputs, self.targets = table.values[:, :split], table.values[:, split:]
        self.input_names, self.output_names = list(table.names[:split]), list(table.names[split:])
        self.answers = []
        if settings.autoencoder:
            self._use_inputs_as_targets()
            return
        if table.labels is not None:
            if "" in table.labels:
                raise Untrainable(f"row {table.labels.index('') + 1:,} of the table has no label; give it one")
            target = table.source and table.source.columns[table.source.having("target")[0]]
            order = {word: place for place, word in enumerate(target.words if target else ())}
            classes = sorted(set(table.labels), key=lambda word: (order.get(word, 0), word))
            if target and outputs == 1 and len(classes) > 2 and all(word.lstrip("-").isdecimal() for word in classes):
                self.targets, self.output_names = np.array(table.labels, float)[:, None], [target.name]
            else:
                places = {word: place for place, word in enumerate(classes)}
                self._use_classes(np.array([places[word] for word in table.labels]), classes, outputs, labels)
        elif (outputs or not table.source) and is_numbered(self.targets, outputs):
            self._use_numbered(self.targets[:, 0], outputs, labels)
        self._judge_targets(self.targets)


def is_numbered(targets: Array, outputs: int | None) -> bool:
    """Whether the one target column holds the numbers of classes."""
    if targets.shape[1] != 1 or (targets % 1).any():
        return False
    cells = targets[:, 0].astype(float)
    if outputs == 1:  # which can tell two classes apart, but not give their numbers
        return len(np.unique(targets)) == 2 and numbers_classes(cells)
    return bool(outputs) or numbers_classes(cells)


def _held_out(keys: Keys, settings: Training) -> tuple[Ids, Ids]:
    """The examples to hold out, and the rest. Equal ones stay together, and no seed has a say."""
    distinct, share = np.unique(keys), settings.held_out
    share = 0.2 * (len(distinct) >= _FEWEST_TO_SPLIT) if share is None else share
    unseen = np.setdiff1d(distinct, settings.seen.keys, assume_unique=True)
    held = np.isin(keys, unseen[: int(share * len(distinct) + 1e-9)])
    return np.flatnonzero(held), np.flatnonzero(~held)


def _validating(keys: Keys, rows: Ids, settings: Training) -> tuple[Ids, Ids]:
    """Those of `rows` to validate on, and the rest. They come from the other end of the keys than the held-out."""
    distinct, share = np.unique(keys[rows])[::-1], settings.validation
    if share is None:
        share = 0.1 * (len(distinct) >= _FEWEST_TO_VALIDATE and settings.held_out != 0)
    kept = np.isin(keys[rows], distinct[: int(share * len(distinct) + 1e-9)])
    return rows[kept], rows[~kept]


def scaling_of(columns: Array, *, apart: bool = False) -> tuple[Floats, Floats]:
    """A middle and a spread for each column, which are 0 and 1 unless its numbers are far from those.

    One that hardly varies beside others, such as a rare pixel, is left alone unless the columns count `apart`.
    """
    middle, spread = columns.mean(axis=0, dtype=float), columns.std(axis=0, dtype=float)
    reach, widest = np.abs(columns).max(axis=0), spread if apart else spread.max()
    odd = (reach > 3) | ((reach > 0) & ((reach.max() < TINY) | ((widest > 0) & (widest < TINY))))
    return np.where(odd, middle, 0), np.where(odd & (spread > 1e-9 * reach), spread, 1)
