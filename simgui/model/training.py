"""What a network is trained on, and how."""

import copy
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import PlainValidator

from simgui.errors import InvalidValue
from simgui.model.columns import Floats, Ids
from simgui.spec import Spec, param

MAX_NUMBERS = 10_000_000
MAX_CLASSES = 1000


class Recipe(Spec):
    """How the weights are moved."""

    steps: int = param(1000, "How many batches to learn from.", ge=1, le=10**9)
    rate: float = param(0.02, "How far each step moves the weights.", title="Learning rate", gt=0, le=1e30)
    batch: int = param(32, "How many trials or rows make one step.", ge=1, le=100_000)
    optimiser: Literal["adam", "gradient descent"] = param(
        "adam", "Adam sizes each weight's steps by its recent gradients.", advanced=True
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


REFERENCE = Recipe(steps=2000, rate=0.001, batch=16, clip=0, decay=0, emphasis=0, sequence=100)
"""What tutorials commonly do: Adam as it comes, on long runs of trials."""


class Examples:
    """A table to learn from: columns of numbers, and perhaps a class for each row. Never changed."""

    def __init__(self, names: Any, values: Any, labels: Any = None) -> None:
        try:
            self.values: Floats = np.array(values, float)
            self.names = tuple(map(str, names))
            self.labels = None if labels is None else tuple(str(label).strip() for label in labels)
        except (TypeError, ValueError):
            raise InvalidValue("", "should be rows of numbers, all equally long") from None
        if self.values.ndim != 2 or not self.names or self.values.shape[1] != len(self.names):
            raise InvalidValue("", "should be rows of numbers, with a heading for each column")
        if self.values.size > MAX_NUMBERS:
            raise InvalidValue("", f"holds more than the limit of {MAX_NUMBERS:,} numbers")
        if not -1e15 < self.values.min(initial=0) <= self.values.max(initial=0) < 1e15:
            raise InvalidValue("", "should hold only numbers between -1e15 and 1e15")
        if self.labels is not None and len(self.labels) != len(self.values):
            raise InvalidValue("", f"has {len(self.values):,} rows but {len(self.labels):,} labels")
        self.values.flags.writeable = False

    @property
    def nbytes(self) -> int:
        return self.values.nbytes

    @cached_property
    def classes(self) -> tuple[list[str], Ids]:
        """The labels in order, and each row's place among them, or -1 if it has none."""
        labels = self.labels or ()
        names = sorted({label for label in labels if label})
        places = {name: place for place, name in enumerate(names)}
        return names, np.fromiter((places.get(label, -1) for label in labels), np.int64)

    def headed(self, names: list[str]) -> "Examples":
        """The same rows under other headings."""
        twin = copy.copy(self)
        twin.names = tuple(names)
        return twin

    def __eq__(self, other: object) -> bool:
        """Only for tables that share their rows, so that it is quick."""
        return isinstance(other, Examples) and other.values is self.values and other.names == self.names

    def __hash__(self) -> int:
        return hash(self.names)

    @classmethod
    def of(cls, value: Any) -> "Examples | None":
        if value is None or isinstance(value, Examples):
            return value
        raise InvalidValue("", "should be set with simgui.use_table")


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
    recipe: Recipe | None = param(None, "None is the usual one for the task or table.")
    table: Annotated[Any, PlainValidator(Examples.of)] = param(None, "The rows to learn from.", internal=True)
