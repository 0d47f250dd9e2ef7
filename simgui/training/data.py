"""What a circuit learns from: a task's trials or a table's rows, in batches."""

from functools import cached_property
from typing import Any

import numpy as np

from simgui.errors import NotFound
from simgui.model import Model
from simgui.model.training import MAX_CLASSES, Recipe
from simgui.rules.trials import Moment, Task
from simgui.simulation import Simulation
from simgui.simulation.groups import Group
from simgui.simulation.network import Neurons
from simgui.training.circuit import Circuit, Untrainable
from simgui.training.network import Batch

LEARNING, TESTING, SPLITTING = range(1, 4)
"""Separate streams of random numbers."""
_MOST_NUMBERED_CLASSES = 10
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
        if table is None or not len(table.values):
            raise Untrainable("there is nothing to learn from; fill the table, or connect a task")
        split = len(table.names) - (settings.targets if table.labels is None else 0)
        if split < 1:
            raise Untrainable("every column of the table is a target; add one for the inputs")
        self.inputs, self.targets = table.values[:, :split], table.values[:, split:]
        self.input_names, self.output_names = list(table.names[:split]), list(table.names[split:])
        self.answers: list[str] = []
        if table.labels is not None:
            self._use_classes(table.labels, sorted(set(table.labels)), outputs, list(labels))
        elif self._is_numbered(outputs):
            spelt = [f"{number:.0f}" for number in self.targets[:, 0].tolist()]
            self._use_classes(spelt, sorted(set(spelt), key=float), outputs, list(labels))
        self.shares = bool(((self.targets >= 0) & (self.targets <= 1)).all())
        levels = np.unique(self.targets)
        self.classifies = len(levels) <= 2 and set(levels.tolist()) <= {-1, 0, 1}
        self.exclusive = self.classifies and self.targets.shape[1] > 1 and bool(((self.targets > 0).sum(1) == 1).all())
        self._boundary = 0.0 if levels.tolist() == [-1, 1] else -0.5 if levels[0] == -1 else 0.5
        if self.classifies and not self.answers:
            self.answers = self.output_names if self.exclusive else ["off", "on"]
        order = np.random.default_rng([model.run.seed, SPLITTING]).permutation(len(self.inputs))
        share = 0.2 * (len(order) >= _FEWEST_TO_SPLIT) if settings.held_out is None else settings.held_out
        self.held_out, self.learning = np.split(order, [int(share * len(order) + 1e-9)])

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
        count = len(np.unique(self.targets))
        return outputs > 1 if outputs else 2 < count <= min(_MOST_NUMBERED_CLASSES, len(self.targets) / 3)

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


def scaling_of(columns: Any) -> tuple[Any, Any]:
    """A middle and a spread for each column, which are 0 and 1 unless its numbers are far from those."""
    middle, spread = columns.mean(axis=0), columns.std(axis=0)
    reach = np.abs(columns).max(axis=0)
    odd = (reach > 3) | ((reach > 0) & (np.abs(columns).max() < 0.05))
    return np.where(odd, middle, 0), np.where(odd & (spread > 1e-9 * reach), spread, 1)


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
