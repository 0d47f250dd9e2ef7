"""What the readers of Simbrain 2 and 3 gather, before everything has its name and place in one model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simgui.errors import FileError
from simgui.model import Model
from simgui.model.columns import Floats, Ids, objects
from simgui.model.edits import insertion
from simgui.model.world import World
from simgui.rules import Cluster, LearningRule, Linear, NeuronRule, Role, SynapseModel
from simgui.simbrain.markup import Budget
from simgui.simbrain.report import BEYOND_BOUNDS, Report

MAX_LINKS = 5_000_000
MAX_STAGE = 1000
SCALE = 1.5
"""Our neurons are this much larger than Simbrain's."""
Fields = dict[str, Any]


@dataclass(eq=False)
class Named:
    """Something with Simbrain's `id` within a `component`. It gets its unique `name` on assembly."""

    id: str
    component: str
    name: str = field(default="", init=False)


@dataclass(eq=False)
class Body(Named):
    """A creature."""

    fields: Fields
    speeds: tuple[float, float]
    """How far it goes and turns for an activation of 1."""


@dataclass(eq=False)
class Source(Named):
    """A table or generator, which becomes a stimulus."""

    role: Role
    plays: bool = False
    """It is a table that moves on by a row at each step."""
    meant_for: list[Unit] = field(default_factory=list)
    """The group that it belongs to without being connected."""


class Cell(NamedTuple):
    """One column of a table or generator, counted from 0."""

    source: Source
    column: int


class Reading(NamedTuple):
    """A creature's sensor, with the value that it had when it was saved."""

    body: Body | None
    probe: Fields
    saved: float = 0.0


class Action(NamedTuple):
    """What a neuron's activation, times `gain`, makes a creature do."""

    body: Body | None
    direction: str
    gain: float = 1.0


@dataclass(eq=False)
class Unit(Named):
    """A neuron."""

    index: int
    x: float
    y: float
    label: str = ""
    activation: float = 0.0
    """For a spiking neuron, its voltage."""
    state: dict[str, float] = field(default_factory=dict)
    clamped: bool = False
    rule: NeuronRule = field(default_factory=Linear)
    stage: int = 0
    polarity: int = 0
    """1 if learning keeps its outgoing weights at or above 0, -1 if at or below, and otherwise 0."""
    responds: bool = False
    """Spikes reach it through their links' spike responders."""
    sums: str = ""
    """How its links' signals are put together, if they do not simply add up. See `typed_links`."""
    inputs: list[Reading | Cell | Unit] = field(default_factory=list)
    overwritten: bool = False
    """Its inputs set its activation, instead of joining its net input."""
    actions: list[Action] = field(default_factory=list)


@dataclass(eq=False)
class Layer(Named):
    """A group of neurons."""

    label: str
    units: list[Unit]
    role: Role = field(default_factory=Cluster)


class Style(NamedTuple):
    """What links have besides their ends and weight. Times are in steps."""

    learning: LearningRule | None = None
    frozen: bool = False
    delay: float | Floats = 0.0
    model: SynapseModel | None = None
    response: float = 0.0
    """What is left of its response to spikes."""
    height: float = 1.0
    """Multiplies the weight."""


class TrainingSet(NamedTuple):
    """`rows` is examples by columns: the inputs, and then the targets."""

    inputs: Layer
    outputs: Layer
    rows: Floats


class Plot(NamedTuple):
    """A plot of neurons, or of links given by their index in the draft."""

    kind: str
    label: str
    units: list[Unit]
    links: list[int]


class Draft:
    """All that one import has read so far, and its report."""

    def __init__(self, budget: Budget) -> None:
        self.budget, self.report = budget, Report()
        self.units: list[Unit] = []
        self.layers: list[Layer] = []
        self.sources: list[Source] = []
        self.link_batches: list[tuple[Ids, Ids, Floats, Style]] = []
        self.link_count = 0
        self.texts: list[tuple[str, Fields]] = []
        """Each with its component."""
        self.increments: Counter[float] = Counter()
        self.dt: float | None = None
        """In seconds, once anything depends on the time."""
        self.latency = 0
        self.world: World | None = None
        self.bodies: list[Body] = []
        self.objects: list[Fields] = []
        self.walls: list[Fields] = []
        self.smell_noise = 0.0
        self.plots: list[Plot] = []
        self.training: TrainingSet | None = None
        self.notes: list[str] = []
        self._components: Counter[str] = Counter()

    def component(self, name: str) -> str:
        """Simbrain lets two components share a name, and here they must differ."""
        self._components[name] += 1
        return name if self._components[name] == 1 else f"{name} ({self._components[name]})"

    def add_unit(self, id_: str, component: str, x: float, y: float) -> Unit:
        """Add a neuron at (x, y), in Simbrain's pixels."""
        self.units.append(Unit(id_ or f"Neuron_{len(self.units) + 1}", component, len(self.units), x, y))
        return self.units[-1]

    def add_source(self, name: str, role: Role) -> Source:
        """Add a table or generator that plays as the stimulus `role`."""
        self.sources.append(Source(name, "table", role))
        return self.sources[-1]

    def add_links(
        self, sources: ArrayLike, targets: ArrayLike, weights: Sequence[float] | Floats, style: Style
    ) -> None:
        """Add links of one style. `sources` and `targets` are indices of units, one for each weight."""
        self.link_count += len(weights)
        if self.link_count > MAX_LINKS:
            raise FileError(f"holds more than the limit of {MAX_LINKS:,} links for a Simbrain file")
        ends, strengths = (np.asarray(sources, np.int64), np.asarray(targets, np.int64)), np.asarray(weights, float)
        if style.learning and not style.frozen:
            bounded = strengths.clip(*style.learning.limits())
            for link in np.flatnonzero(bounded != strengths).tolist():
                self.report.add(BEYOND_BOUNDS, " → ".join(self.units[end[link]].id for end in ends))
            strengths = bounded
        self.link_batches.append((*ends, strengths, style))

    def set_stage(self, units: list[Unit], stage: int) -> None:
        """Have `units` update together in this stage, counted from 0."""
        if stage > MAX_STAGE:
            self.report.add(f"Whatever updates after the first {MAX_STAGE:,} groups or priorities updates together")
        for unit in units:
            unit.stage = min(stage, MAX_STAGE)


def insert_rows(model: Model, table: str, rows: list[Fields]) -> Ids:
    """Returns their ids. A field that only some of them have takes its default in the others."""
    if not rows:
        return np.zeros(0, np.int64)
    schema, names = model.tables[table].schema, dict.fromkeys(name for row in rows for name in row)
    defaults = {name: schema.field(name).default for name in names}
    columns = {name: objects([row.get(name, default) for row in rows]) for name, default in defaults.items()}
    (edit := insertion(model, table, len(rows), columns)).apply(model)
    return edit.rows["id"]
