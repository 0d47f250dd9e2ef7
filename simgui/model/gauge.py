"""The gauge's settings, the states it has collected, and where their dots lie."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from simgui.errors import InvalidValue
from simgui.model.columns import Column, Floats, Ids
from simgui.model.table import Table
from simgui.spec import Spec, param

MAX_BYTES = 200_000_000
MAX_DOTS = 200_000
Method = Literal["sammon", "triangulation", "pca", "coordinates"]


class Gauge(Spec):
    """How the network's states are collected and laid out."""

    on: bool = param(False, "Collect a dot for each new state.")
    method: Method = param("sammon", "How states become dots.")
    across: int = param(1, "Which of the gauged neurons is plotted rightwards, counting from 1.", ge=1, le=10**6)
    up: int = param(2, "Which of the gauged neurons is plotted upwards, counting from 1.", ge=1, le=10**6)
    tolerance: float = param(0.05, "A state within this distance of a known one adds no dot.", ge=0, le=1e100)
    min_error: float = param(0.0, "The dots rest once the error is this low.", title="Minimum error", ge=0)
    max_iterations: int = param(
        500, "The dots rest after this many moves without a new state.", title="Maximum iterations", ge=1, le=10**9
    )
    interval: int = param(
        1, "Look at the network this often. Once anything spikes, 1 means every 20 ms.", ge=1, le=10**9, advanced=True
    )

    def unused(self) -> set[str]:
        axes = set() if self.method == "coordinates" else {"across", "up"}
        return axes | (set() if self.method == "sammon" else {"min_error", "max_iterations"})


@dataclass(frozen=True, eq=False)
class Layout:
    """Places for the first so many states."""

    coordinates: Floats = field(default_factory=lambda: np.zeros((0, 2)))
    stress: float = 0.0
    iteration: int = 0
    """The moves made since the last new state."""
    settings: Gauge = field(default_factory=Gauge)
    settled: bool = False
    """Whether, with these settings, nothing is left to improve."""


def capacity(dimensions: int) -> int:
    return min(MAX_DOTS, MAX_BYTES // (8 * max(dimensions, 1)))


class Dots:
    """Distinct states, oldest first. Rows are only ever appended, so a view of them is safe to give to a worker."""

    def __init__(self, chosen: Ids | None = None, headings: tuple[str, ...] = ()) -> None:
        self.chosen = chosen
        """The neurons to gauge, or None for all."""
        self.headings = headings
        """The columns' names, if the states are patterns that belong to no neurons."""
        self.neurons: Ids = np.zeros(0, np.int64)
        """The neuron of each column."""
        self.store: Floats = np.zeros((0, len(headings)))
        self.first_seen: Ids = np.zeros(0, np.int64)
        self.count = 0
        """How many rows of `store` and `first_seen` are in use."""
        self.layout = Layout()
        self._cramped = False
        self._stamp = 0
        self._deleted: dict[int, Floats] = {}

    @property
    def states(self) -> Floats:
        return self.store[: self.count]

    @property
    def steps(self) -> Ids:
        return self.first_seen[: self.count]

    @property
    def dimensions(self) -> int:
        return self.store.shape[1]

    @property
    def full(self) -> bool:
        return self._cramped or self.count >= capacity(self.dimensions)

    @property
    def nbytes(self) -> int:
        return self.store.nbytes + sum(column.nbytes for column in self._deleted.values())

    def fill(self, neurons: Ids, states: Floats, steps: Ids) -> None:
        """Take over states from a file."""
        if len(states) > (most := capacity(states.shape[1])):
            raise InvalidValue("", f"holds {len(states):,} states; the gauge has room for {most:,} of this size")
        self.neurons, self.count = neurons, len(states)
        self.store, self.first_seen = np.array(states, np.float64, order="C"), np.array(steps, np.int64)

    def reserve(self, extra: int) -> None:
        """Make room for more rows, as far as the bound allows."""
        most = capacity(self.dimensions)
        if min(self.count + extra, most) > len(self.store):
            size = min(max(self.count + extra, 2 * self.count), most)
            self.store, self.first_seen = _padded(self.states, size), _padded(self.steps, size)

    def follow(self, table: Table) -> None:
        """Keep a column for each gauged neuron. A new neuron counts as silent in the states before it."""
        if self.headings or self._stamp == table.stamp():
            return
        self._stamp = table.stamp()
        wanted = table.ids if self.chosen is None else self.chosen[table.has(self.chosen)]
        self._cramped = self.count > capacity(len(wanted))
        if self._cramped:
            wanted = wanted[np.isin(wanted, self.neurons)]
        if not np.array_equal(wanted, self.neurons):
            self._change_columns(wanted)

    def _change_columns(self, wanted: Ids) -> None:
        store = np.zeros((self.count, len(wanted)))
        if self.count:
            kept, known = np.isin(self.neurons, wanted), np.isin(wanted, self.neurons)
            store[:, known] = self.states[:, kept]
            # A deleted neuron's column is set aside, so that Undo brings it back.
            for column in np.flatnonzero(~known):
                store[:, column] = _padded(self._deleted.pop(wanted[column], np.zeros(0)), self.count)
            self._deleted |= {self.neurons[column]: self.states[:, column].copy() for column in np.flatnonzero(~kept)}
            while self._deleted and len(self._deleted) * self.count * 8 > MAX_BYTES:
                del self._deleted[next(iter(self._deleted))]
            self.layout = Layout(self.layout.coordinates, self.layout.stress, 0, self.layout.settings)
        self.neurons, self.store, self.first_seen = wanted, store, self.steps


def _padded(rows: Column, size: int) -> Column:
    padded = np.zeros((size, *rows.shape[1:]), rows.dtype)
    padded[: len(rows)] = rows
    return padded
