"""What a network is trained on, and how."""

import copy
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PlainValidator

from simgui.errors import InvalidValue
from simgui.model.columns import Floats, Ids
from simgui.model.dataset import Column, Dataset, numbers_classes
from simgui.model.renaming import Renaming
from simgui.spec import Spec, param
from simgui.training_data.rows import NONE_SEEN, Keyed, Keys, Seen, row_keys, same_rows
from simgui.training_data.samples import Samples

MAX_NUMBERS = 10_000_000


class Recipe(Spec):
    """How the weights are moved."""

    steps: int = param(1000, "How many batches to learn from.", ge=1, le=10**9)
    epochs: int = param(
        0, "How many times to go through all the examples, in place of the steps; 0 counts steps.", ge=0, le=10**6
    )
    rate: float = param(0.02, "How far each step moves the weights.", title="Learning rate", gt=0, le=1e30)
    batch: int = param(32, "How many trials or rows make one step.", ge=1, le=100_000)
    patience: int = param(
        0,
        "Stop once the validation loss has not fallen for so many checks, and keep the best weights; 0 never stops.",
        title="Early stopping",
        ge=0,
        le=10**6,
    )
    optimiser: Literal["adam", "gradient descent", "ridge"] = param(
        "adam",
        "Adam sizes each weight's steps by its recent gradients. Ridge regression solves for the outputs alone.",
        advanced=True,
    )
    ridge: float | None = param(
        None,
        "Ridge regression adds this times the squared weights to the mean squared error. Usually validation picks it.",
        title="Ridge penalty",
        ge=0,
        le=1e30,
        none="Usual",
        advanced=True,
    )
    momentum: float | None = param(
        None,
        "The share of each step that carries on into the next. Usually 0.9 for Adam, and else 0.",
        ge=0,
        lt=1,
        none="Usual",
        advanced=True,
    )
    weight_decay: float = param(
        0.0, "Each step shrinks the weights by this times the learning rate.", ge=0, le=1e6, advanced=True
    )
    activity_penalty: float = param(
        0.0, "Adds this times the mean square of the hidden activations to the loss.", ge=0, le=1e6, advanced=True
    )
    loss: Literal["automatic", "cross-entropy", "squared error"] = param(
        "automatic", "Automatic is cross-entropy wherever the outputs are probabilities.", advanced=True
    )
    clip: float = param(1.0, "A longer gradient is cut to this length; 0 never cuts.", ge=0, le=1e30, advanced=True)
    decay: float = param(0.5, "The last share of the steps, over which the rate falls to 0.", ge=0, le=1, advanced=True)
    emphasis: float = param(
        10.0,
        "How many times more the answer counts than all the waiting; 0 counts steps alike.",
        ge=0,
        le=1e6,
        advanced=True,
    )
    sequence: int = param(
        0, "Run trials back to back for this many steps; 0 starts each afresh.", ge=0, le=5000, advanced=True
    )

    def replace(self, **changes: Any) -> Self:
        """Steps that are given overrule the epochs."""
        return super().replace(**({"epochs": 0} if "steps" in changes else {}) | changes)

    def unused(self) -> set[str]:
        of_descent = {"rate", "patience", "momentum", "weight_decay", "activity_penalty", "loss", "clip", "decay"}
        return ({"steps"} if self.epochs else set()) | (of_descent if self.optimiser == "ridge" else {"ridge"})


REFERENCE = Recipe(steps=2000, rate=0.001, batch=16, clip=0, decay=0, emphasis=0, sequence=100)
"""What tutorials commonly do: Adam as it comes, on long runs of trials."""


class Examples:
    """A table to learn from: columns of numbers, and perhaps a class for each row. Never changed."""

    def __init__(
        self,
        names: Iterable[object],
        values: ArrayLike,
        labels: Iterable[object] | None = None,
        source: Dataset | None = None,
    ) -> None:
        self.source = source
        """The columns and rows that these numbers were made from, unless they were given as they are."""
        try:
            self.values: Floats = np.array(values, float)
            self.names = tuple(map(str, names))
            self.labels = None if labels is None else tuple(str(label).strip() for label in labels)
        except TypeError, ValueError:
            raise InvalidValue("", "should be rows of numbers, all equally long") from None
        if self.values.ndim != 2 or not (self.names or source) or self.values.shape[1] != len(self.names):
            raise InvalidValue("", "should be rows of numbers, with a heading for each column")
        if self.values.size > MAX_NUMBERS:
            raise InvalidValue("", f"holds more than the limit of {MAX_NUMBERS:,} numbers")
        if not -1e15 < self.values.min(initial=0) <= self.values.max(initial=0) < 1e15:
            raise InvalidValue("", "should hold only numbers between -1e15 and 1e15")
        if self.labels is not None and len(self.labels) != len(self.values):
            raise InvalidValue("", f"has {len(self.values):,} rows but {len(self.labels):,} labels")
        self.values.flags.writeable = False

    @classmethod
    def from_dataset(cls, data: Dataset) -> tuple[Examples, int]:
        """Its complete rows as numbers, and how many of the last columns are targets."""
        inputs, targets = data.having("input"), data.having("target")
        if len(targets) == 1 and data.columns[targets[0]].type == "category":
            texts = data.texts(targets[0])
            return cls(*data.encoded(inputs, MAX_NUMBERS), [texts[row] for row in data.complete.tolist()], data), 1
        count = len(data.encoded(targets, MAX_NUMBERS)[0])
        table = cls(*data.encoded(inputs + targets, MAX_NUMBERS), None, data)
        if np.array_equal(table.values, data.values):  # then one copy serves both
            table.source = Dataset(data.columns, table.values, data.notes)
        return table, max(count, 1)

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + (self.source.values.nbytes if self.source else 0)

    def __str__(self) -> str:
        return str(self.source or f"{len(self.values):,} rows of {', '.join(self.names)}")

    @cached_property
    def classes(self) -> tuple[list[str], Ids]:
        """The labels in order, and each row's place among them, or -1 if it has none."""
        labels = self.labels or ()
        names = sorted({label for label in labels if label})
        places = {name: place for place, name in enumerate(names)}
        return names, np.fromiter((places.get(label, -1) for label in labels), np.int64)

    def subset(self, rows: Ids) -> Examples:
        """Only these rows, which are in rising order. Rows of the source that have missing values stay."""
        if data := self.source:
            kept = np.delete(data.values, np.delete(data.complete, rows), axis=0)
            return Examples.from_dataset(Dataset(data.columns, kept, data.notes))[0].headed(list(self.names))
        return Examples(self.names, self.values[rows], self.labels and [self.labels[row] for row in rows.tolist()])

    def headed(self, names: list[str]) -> Examples:
        """The same rows under other headings."""
        twin = copy.copy(self)
        twin.names, new = tuple(names), dict(zip(self.names, names, strict=True))
        if data := self.source:
            columns = tuple(column.replace(name=new.get(column.name, column.name)) for column in data.columns)
            twin.source = Dataset(columns, data.values, data.notes)
        return twin

    def __eq__(self, other: object) -> bool:
        """Only for tables that share their rows, so that it is quick."""
        return isinstance(other, Examples) and other.values is self.values and other.names == self.names

    def __hash__(self) -> int:
        return hash(self.names)

    @classmethod
    def of(cls, value: object) -> Examples | None:
        if value is None or isinstance(value, Examples):
            return value
        raise InvalidValue("", "should be set with simgui.use_table")


def _earlier(value: object) -> Training | None:
    if value is None or (isinstance(value, Training) and value.earlier is None):
        return value
    raise InvalidValue("", "should be set with simgui.training.keep_scoring")


class Training(Spec):
    """Which part of the network learns, from what, and how."""

    outputs: str = param(
        "", "A layer, or neurons with commas between. Empty takes the network's far end.", none="automatic"
    )
    inputs: str = param(
        "", "A group, or neurons with commas between. Empty takes its near end.", advanced=True, none="automatic"
    )
    targets: int = param(1, "How many of the last columns are to be predicted.", title="Target columns", ge=1, le=10**5)
    held_out: float | None = param(
        None,
        "The share of the rows kept for testing. Usually a fifth, but none of under 20.",
        ge=0,
        le=0.9,
        none="Usual",
    )
    validation: float | None = param(
        None,
        "The share of the other rows that shows overfitting and stops training early. Usually a tenth of 100 or more.",
        ge=0,
        le=0.9,
        none="Usual",
    )
    autoencoder: bool = param(False, "Make the inputs the targets.", title="Inputs are the targets", advanced=True)
    recipe: Recipe | None = param(None, "None is the usual one for the task or table.")
    table: Annotated[Any, PlainValidator(Examples.of)] = param(None, "The rows to learn from.", internal=True)
    samples: Annotated[Any, PlainValidator(Samples.of)] = param(
        None, "Or else the trials, pictures or text to learn from.", internal=True
    )
    earlier: Annotated[Any, PlainValidator(_earlier)] = param(None, "Examples that are still scored.", internal=True)
    seen: Annotated[Any, PlainValidator(Seen.of)] = param(NONE_SEEN, "The rows it has learned from.", internal=True)

    @property
    def input_count(self) -> int:
        """How many of the table's columns of numbers are inputs."""
        table = self.table
        has_targets = table.labels is None and not (table.source and not table.source.having("target"))
        return max(len(table.names) - self.targets * has_targets, 0)

    @property
    def has_examples(self) -> bool:
        return bool(self.table or self.samples)

    def examples(self) -> dict[str, Any]:
        """The fields that hold what it learns from."""
        return {"table": self.table, "targets": self.targets, "samples": self.samples}

    def input_rows(self) -> Keyed | None:
        """A row of numbers for each example, and its key."""
        if self.samples:
            return None if (rows := self.samples.outlines()) is None else (rows, self.samples.keys)
        return (self.table.values[:, : self.input_count], self.row_keys()) if self.table else None

    def row_keys(self) -> Keys:
        """Examples with the same inputs have the same key, wherever they stand and whatever their targets."""
        return self.samples.keys if self.samples else row_keys(self.table.values[:, : self.input_count])

    def dataset(self) -> Dataset:
        """The table, with the type and role of each column."""
        table = self.table
        if table.source:
            return table.source
        count = self.input_count
        columns = tuple(
            Column(name=name, role="input" if n < count else "target") for n, name in enumerate(table.names)
        )
        if table.labels is not None:
            words, places = table.classes
            classes = Column(name="label", type="category", role="target", words=words)
            return Dataset((*columns, classes), np.column_stack((table.values, np.where(places < 0, np.nan, places))))
        data = Dataset(columns, table.values)
        numbered = self.targets == 1 and numbers_classes(table.values[:, -1])
        return data.with_type(len(columns) - 1, "category") if numbered else data

    def replace(self, **changes: Any) -> Self:
        """A row that has been learned from still counts as such once it is edited."""
        for given, replaced in (("samples", "table"), ("table", "samples")):
            if changes.get(given) is not None:
                changes[replaced] = None
        new = super().replace(**changes)
        if new.examples() == self.examples():
            return new
        if new.table and new.table == self.table and new.table.source and new.table.labels is None:
            new = Spec.replace(new, table=Examples(new.table.names, new.table.values))  # the count overrules the roles
        if not len((seen := new.seen).keys):
            return new
        if self.table and new.table and self._lines_up_with(new):
            rows = self._places()[np.isin(self.row_keys(), seen.keys)]
            seen = seen.including(new.row_keys()[np.isin(new._places(), rows)])
        before, after = self.input_rows(), new.input_rows()
        if (self.samples or new.samples) and before and after and same_rows(before[0], after[0]):
            seen = seen.including(
                after[1][np.isin(range(len(after[1])), np.flatnonzero(np.isin(before[1], seen.keys)))]
            )
        return Spec.replace(new, seen=new.recognising(seen, self))

    def renamed(self, path: Renaming) -> Self:
        """A table's headings may say which neuron each column feeds."""
        if (table := self.table) and not path.new.keys().isdisjoint(table.names):
            table = table.headed([path.new.get(name, name) for name in table.names])
        return self.replace(inputs=path(self.inputs), outputs=path(self.outputs), table=table)

    def recognising(self, seen: Seen, source: Training) -> Seen:
        """`seen`, with those of its own examples that repeat something learned, from `source` or before it."""
        seen = seen.with_trace(source.samples.trace if source.samples else None)
        if self.samples:
            seen = seen.including(self.samples.overlapping(seen.keys))
        if self.has_examples and seen.traces:
            seen = seen.including_steps(self.row_keys(), self.samples.trace if self.samples else None)
        return seen.including_copies(source.input_rows(), self.input_rows())

    def _lines_up_with(self, other: Training) -> bool:
        """Whether both tables hold the same cases in the same order."""
        before, after = self.dataset(), other.dataset()
        if self.table == other.table or before.values is after.values:
            return True
        return same_rows(*(data.values[:, data.having("input")] for data in (before, after)))

    def _places(self) -> Ids:
        """Where each row of numbers stands in the dataset."""
        return self.table.source.complete if self.table.source else np.arange(len(self.table.values))
