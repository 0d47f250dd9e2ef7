"""What a circuit learns from: a task's trials or a table's rows, in batches."""

from functools import cached_property
from typing import Any

import numpy as np

from simgui.editing.groups import Group
from simgui.editing.network import Neurons
from simgui.errors import NotFound
from simgui.model import Model
from simgui.model.columns import Ids
from simgui.model.dataset import numbers_classes
from simgui.model.rows import NONE_SEEN, Keys, Seen
from simgui.model.scores import HELD_OUT, LEARNED, PERHAPS_LEARNED
from simgui.model.training import MAX_CLASSES, Recipe
from simgui.rules.trials import Moment, Task
from simgui.simulation import Simulation
from simgui.training.circuit import Circuit, Untrainable
from simgui.training.network import Batch

LEARNING, TESTING = range(1, 3)
"""Separate streams of random numbers."""
_FEWEST_TO_SPLIT = 20  # a smaller table is a truth table, every row of which must be learned


def task_group(sim: Simulation) -> Group | None:
    groups = sim.groups
    return next((groups[place] for place, role in enumerate(groups.column("role")) if isinstance(role, Task)), None)


def moment(sim: Simulation, step: int | None = None) -> Moment:
    """The trial, period and condition of the task on the canvas, now or once `step` steps have run."""
    if (group := task_group(sim)) is None:
        raise NotFound("there is no task on the canvas; add one with simgui.build_network")
    return group.role.moment(sim.steps if step is None else step, sim.model.key(group.name))


class TaskData:
    scaling = None
    shares = classifies = True

    def __init__(self, task: Task) -> None:
        self.task, self.answers = task, list(task.answers)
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
        return Batch(inputs, self._one_hot[labels], shares / shares.sum(), scored)

    def choices(self, outputs: Any) -> Any:
        return outputs.argmax(axis=-1)[..., None]


class TableData:
    """The table as inputs and targets. `outputs` and their `labels` settle what could be read in several ways."""

    task = None

    def __init__(self, model: Model, outputs: int | None = None, labels: Any = ()) -> None:
        settings, table = model.training, model.training.table
        self.left_out = table.source.left_out if table and table.source else 0
        if self.left_out and not len(table.values):
            raise Untrainable("every row of the table has a missing value; ignore the columns that have most")
        if table is None or not len(table.values):
            raise Untrainable("there is nothing to learn from; fill the table, or connect a task")
        if table.source and not table.source.having("target"):
            raise Untrainable("the table has no target; give that role to the column that is to be predicted")
        if (split := settings.input_count) < 1:
            raise Untrainable("every column of the table is a target or unused; make one an input")
        self.inputs, self.targets = table.values[:, :split], table.values[:, split:]
        self.input_names, self.output_names = list(table.names[:split]), list(table.names[split:])
        self.answers: list[str] = []
        if table.labels is not None:
            target = table.source and table.source.columns[table.source.having("target")[0]]
            order = {word: place for place, word in enumerate(target.words if target else ())}
            classes = sorted(set(table.labels), key=lambda word: (order.get(word, 0), word))
            if target and outputs == 1 and len(classes) > 2 and all(word.lstrip("-").isdecimal() for word in classes):
                self.targets, self.output_names = np.array(table.labels, float)[:, None], [target.name]
            else:
                self._use_classes(table.labels, classes, outputs, list(labels))
        elif (outputs or not table.source) and self._is_numbered(outputs):
            spelt = [f"{number:.0f}" for number in self.targets[:, 0].tolist()]
            self._use_classes(spelt, sorted(set(spelt), key=float), outputs, list(labels))
        self.shares = bool(((self.targets >= 0) & (self.targets <= 1)).all())
        levels = np.unique(self.targets)
        self.classifies = len(levels) <= 2 and set(levels.tolist()) <= {-1, 0, 1}
        self.exclusive = self.classifies and self.targets.shape[1] > 1 and bool(((self.targets > 0).sum(1) == 1).all())
        self._boundary = 0.0 if levels.tolist() == [-1, 1] else -0.5 if levels[0] == -1 else 0.5
        if self.classifies and not self.answers:
            self.answers = self.output_names if self.exclusive else ["off", "on"]
        self.keys, self.settings = settings.row_keys(), settings
        self.held_out, self.learning = _split(self.keys, settings.seen, settings.held_out)

    def scored_rows(self) -> tuple[Ids, str]:
        """The rows to score on, and what can be said of them."""
        rows = self.held_out if len(self.held_out) else self.learning
        if not len(self.held_out):
            return rows, LEARNED
        return rows, PERHAPS_LEARNED if self.settings.seen.unknown else HELD_OUT

    @cached_property
    def scaling(self) -> tuple[Any, Any]:
        return scaling_of(self.inputs[self.learning])

    def longest(self, recipe: Recipe) -> int:
        return 1

    def batch(self, recipe: Recipe, random: np.random.Generator) -> Batch:
        rows = self.learning
        rows = rows[random.integers(len(rows), size=recipe.batch)] if len(rows) > recipe.batch else rows
        shares = np.full((1, len(rows)), 1 / len(rows), np.float32)
        return Batch(self.inputs[None, rows], self.targets[None, rows], shares, 0)

    def choices(self, outputs: Any) -> Any:
        """For each row, its class, or else whether each output is on."""
        return outputs.argmax(axis=-1)[..., None] if self.exclusive else (outputs > self._boundary).astype(int)

    def _is_numbered(self, outputs: int | None) -> bool:
        """Whether the one target column holds the numbers of classes."""
        if self.targets.shape[1] != 1 or (self.targets % 1).any():
            return False
        if outputs == 1:  # which can tell two classes apart, but not give their numbers
            return len(np.unique(self.targets)) == 2 and numbers_classes(self.targets[:, 0])
        return bool(outputs) or numbers_classes(self.targets[:, 0])

    def _use_classes(self, of_rows: Any, classes: list[str], outputs: int | None, labels: list[str]) -> None:
        if "" in classes:
            raise Untrainable(f"row {of_rows.index('') + 1:,} of the table has no label; give it one")
        if len(classes) > MAX_CLASSES or len(classes) * len(of_rows) > 10**8:
            raise Untrainable(f"the table has {len(classes):,} different labels, which is too many to be classes")
        self.answers = labels if set(classes) <= set(labels) and len(set(labels)) == len(labels) else classes
        numbers = {name: number for number, name in enumerate(self.answers)}
        first = int(outputs == 1 and len(classes) == 2)  # one output can tell two classes apart
        self.targets = np.eye(len(numbers), dtype=np.float32)[[numbers[name] for name in of_rows], first:]
        self.output_names = self.answers[first:]


def _split(keys: Keys, seen: Seen, share: float | None) -> tuple[Ids, Ids]:
    """The rows to hold out, and those to learn from. Equal rows stay together, and no seed has a say."""
    distinct = np.unique(keys)
    share = 0.2 * (len(distinct) >= _FEWEST_TO_SPLIT) if share is None else share
    held = np.isin(keys, np.setdiff1d(distinct, seen.keys, assume_unique=True)[: int(share * len(distinct) + 1e-9)])
    return np.flatnonzero(held), np.flatnonzero(~held)


def scaling_of(columns: Any) -> tuple[Any, Any]:
    """A middle and a spread for each column, which are 0 and 1 unless its numbers are far from those."""
    middle, spread = columns.mean(axis=0), columns.std(axis=0)
    reach = np.abs(columns).max(axis=0)
    odd = (reach > 3) | ((reach > 0) & (np.abs(columns).max() < 0.05))
    return np.where(odd, middle, 0), np.where(odd & (spread > 1e-9 * reach), spread, 1)


def note_learning(sim: Simulation, data: TaskData | TableData) -> None:
    """From now on, the rows that it has learned from are never held out."""
    if isinstance(data, TableData):
        now = sim.model.training
        then = data.settings.replace(seen=(now.seen | data.settings.seen).including(data.keys[data.learning]))
        sim.training.seen = then.replace(table=now.table, targets=now.targets).seen  # it may have been edited since


def note_forgetting(sim: Simulation, circuit: Circuit) -> None:
    """Frozen links and other networks on the canvas keep what they have learned."""
    if len(circuit.links) >= sim.link_count and not (circuit.links["frozen"] | circuit.links["dead"]).any():
        sim.training.seen = NONE_SEEN


def data_of(circuit: Circuit) -> TaskData | TableData:
    inputs, outputs = len(circuit.inputs), len(circuit.outputs)
    data: TaskData | TableData
    if circuit.task:
        data, wanted = TaskData(circuit.task), f"the task has {len(circuit.task.answers)} answers"
        needed = len(data.answers)
    else:
        data = TableData(circuit.sim.model, outputs, Neurons(circuit.sim, circuit.outputs).column("label"))
        needed = data.targets.shape[1]
        named = ", ".join(name[:20] for name in data.output_names[:8]) + ", …" * (needed > 8)
        wanted = f"the table has {needed:,} to predict ({named})"
        if len(data.input_names) != inputs:
            columns = f"{len(data.input_names):,} in the table and {inputs:,} in the network"
            raise Untrainable(f"the inputs number {columns}; make them equal, or name the inputs")
    if needed != outputs:
        remedy = "" if circuit.task else ", or build a network that fits"
        raise Untrainable(f"{wanted}, but the outputs number {outputs:,}; make them equal{remedy}")
    if outputs == 1 and getattr(circuit.tiers[-1].layer, "probabilities", "") == "together":
        raise Untrainable("a softmax of one unit is always 1; use a dense sigmoid layer")
    return data
