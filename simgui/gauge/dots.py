"""The gauge's settings, the states it has collected, and where their dots lie."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from simgui.errors import InvalidValue
from simgui.gauge.visits import DOT, MAX_VISITS, NO_BRANCH, STEP, WIDTH, Journey, Region
from simgui.model.columns import Column, Floats, Ids
from simgui.model.table import Table
from simgui.spec import Spec, param

MAX_BYTES = 200_000_000
MAX_DOTS = 200_000
Method = Literal["sammon", "triangulation", "pca", "coordinates"]
Colour = Literal["plain", "object", "time", "neuron", "condition"]


class Gauge(Spec):
    """How the network's states are collected and laid out."""

    on: bool = param(False, "Collect a dot for each new state.")
    method: Method = param("sammon", "How states become dots.", titles={"pca": "PCA"})
    across: int = param(1, "Which of the gauged neurons is plotted rightwards, counting from 1.", ge=1, le=10**6)
    up: int = param(2, "Which of the gauged neurons is plotted upwards, counting from 1.", ge=1, le=10**6)
    colour: Colour = param(
        "plain", "What the dots' colours show.", title="Colour by", titles={"object": "Nearest object"}
    )
    colour_neuron: int = param(
        1, "Which of the gauged neurons colours the dots, counting from 1.", title="Neuron", ge=1, le=10**6
    )
    condition: str = param(
        "answer",
        "What colours the dots: the trial's right answer, its period, or another of the task's conditions.",
        max_length=200,
        suggestions=["answer", "period"],
    )
    trajectory: bool = param(False, "Join the latest states in the order in which they occurred.")
    labels: bool = param(True, "Mark dots with their word or picture, where they have one and there is room.")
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
        colours = {name for name, by in (("colour_neuron", "neuron"), ("condition", "condition")) if self.colour != by}
        return axes | colours | (set() if self.method == "sammon" else {"min_error", "max_iterations"})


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
    """Beside its state a dot has a first visit and two tags."""
    return min(MAX_DOTS, (MAX_BYTES - 8 * WIDTH * MAX_VISITS) // (8 * (dimensions + WIDTH + 1)))


class Tags:
    """A word for each dot, as its place among `words`, or -1 for none."""

    def __init__(self, words: Sequence[Hashable] = (), codes: Any = ()) -> None:
        self.words: list[Any] = list(words)
        self.codes: Column = np.array(codes, np.int32)
        self._code_of = {word: code for code, word in enumerate(self.words)}

    def note(self, rows: Ids, keys: Ids, word_of: Callable[[int], Hashable]) -> None:
        """Words are numbered as they first occur, so that it does not matter how a run is cut."""
        codes = {key: self._code(word_of(key)) for key in dict.fromkeys(keys.tolist())}
        self.codes[rows] = [codes[key] for key in keys.tolist()]

    def word(self, row: int) -> Any:
        return self.words[self.codes[row]] if self.codes[row] >= 0 else None

    def _code(self, word: Hashable) -> int:
        if word is not None and word not in self._code_of:
            self._code_of[word] = len(self.words)
            self.words.append(word)
        return self._code_of.get(word, -1)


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
        self.first: Floats = np.zeros((0, WIDTH))
        """Each dot's first visit."""
        self.objects, self.conditions = Tags(), Tags()
        """At that visit: the kind of the nearest object, and a task's conditions as pairs of name and value."""
        self.count = 0
        """How many rows of those are in use."""
        self.revision = 0
        """Changes whenever a first visit is written."""
        self.journey = Journey()
        self.regions: tuple[Region, ...] = ()
        self.layout = Layout()
        self._cramped = False
        self._stamp = 0
        self._deleted: dict[int, Floats] = {}

    @property
    def states(self) -> Floats:
        return self.store[: self.count]

    @property
    def steps(self) -> Ids:
        return self.first[: self.count, STEP].astype(np.int64)

    @property
    def dimensions(self) -> int:
        return self.store.shape[1]

    @property
    def full(self) -> bool:
        return self._cramped or self.count >= capacity(self.dimensions)

    @property
    def nbytes(self) -> int:
        arrays = self.store, self.first, self.objects.codes, self.conditions.codes, self.journey.ring
        return sum(array.nbytes for array in (*arrays, *self._deleted.values()))

    def fill(self, neurons: Ids, states: Floats) -> None:
        """Take over states from a file. Nothing is known yet of when and where they occurred."""
        if len(states) > (most := capacity(states.shape[1])):
            raise InvalidValue("", f"holds {len(states):,} states; the gauge has room for {most:,} of this size")
        self.neurons, self.count = neurons, len(states)
        self.store, self.first = np.array(states, np.float64, order="C"), np.full((self.count, WIDTH), np.nan)
        self.first[:, :DOT], self.first[:, DOT] = (0, NO_BRANCH), np.arange(self.count)
        self.objects, self.conditions = (Tags((), np.full(self.count, -1)) for _ in range(2))

    def append(self, states: Floats, facts: Sequence[dict[str, str]]) -> None:
        """Add states that were not met in a run, each with what is known of it."""
        rows = np.arange(self.count, self.count + len(states))
        self.reserve(len(rows))
        if self.count + len(rows) > len(self.store):
            raise InvalidValue("", f"the gauge has no room for {len(rows):,} more states; clear it first")
        self.store[rows], self.first[rows], self.objects.codes[rows] = states, np.nan, -1
        self.first[rows, :DOT], self.first[rows, DOT] = (0, NO_BRANCH), rows
        self.conditions.note(rows, np.arange(len(rows)), lambda n: tuple(pair for pair in facts[n].items() if pair[1]))
        self.count, self.revision = self.count + len(rows), self.revision + 1

    def facts(self, row: int) -> dict[str, str]:
        """By name, the conditions under which a dot was first seen."""
        return dict(self.conditions.word(row) or ())

    def reserve(self, extra: int) -> None:
        """Make room for more rows, as far as the bound allows."""
        most = capacity(self.dimensions)
        if min(self.count + extra, most) > len(self.store):
            size = min(max(self.count + extra, 2 * self.count), most)
            self.store = _padded(self.states, size)
            self._resize_records(size)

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
        self.neurons, self.store = wanted, store
        self._resize_records(self.count)

    def _resize_records(self, size: int) -> None:
        self.first = _padded(self.first[: self.count], size)
        for tags in (self.objects, self.conditions):
            tags.codes = _padded(tags.codes[: self.count], size)


def _padded(rows: Column, size: int) -> Column:
    padded = np.zeros((size, *rows.shape[1:]), rows.dtype)
    padded[: len(rows)] = rows
    return padded
