"""What the parts of a step share while it is being lowered."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from simgui.engine.lanes import Fork, Lanes
from simgui.engine.layout import Layout
from simgui.engine.threads import LINE
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids, distinct
from simgui.model.state import timed_name
from simgui.rules.kernel_tools import aligned
from simgui.rules.operators import Call
from simgui.rules.variables import DECLARED, STATE

SPIKES = "spikes"
"""Stands for the list of a step's spikes among the columns that can be `observed`."""
_DISPOSABLE = re.compile(rf"{DECLARED}|{STATE}[a-z]+_\d")
"""The columns of declared variables and of time constants."""


class Host(Protocol):
    """What lasts from one lowering to the next: the engine."""

    model: Model
    held: Ids

    def cached[T](self, name: str, key: Callable[[], object], build: Callable[[], T]) -> T: ...


@dataclass
class Stage:
    """The phases of one stage, in the order in which they run."""

    propagate: list[Call] = field(default_factory=list)
    filter: list[Call] = field(default_factory=list)
    update: list[Call] = field(default_factory=list)
    collect: list[Call] = field(default_factory=list)
    """Lists the spikes, and works out the firing rates that are read."""
    deliver: list[Call] = field(default_factory=list)
    learn: list[Call] = field(default_factory=list)
    emit: list[Call] = field(default_factory=list)
    """Computes the outputs. It also runs at the start of each step, after sensing."""


class Context:
    """Lowering appends calls to its phases. Arrays have a place for each row of the neurons' table."""

    lanes: Lanes
    """Known once the links have been bundled."""

    def __init__(self, engine: Host, layout: Layout) -> None:
        self.engine, self.layout = engine, layout
        self.model = model = engine.model
        self.clock, self.dt = aligned(LINE, 0, np.int64), model.run.dt
        self.stage_of, self.spiking = layout.stage_of, layout.spiking
        count = len(model.neurons)
        self.activation: Floats = model.neurons["activation"]
        self.output, self.drive = np.zeros(count), aligned(count)
        self.lesioned = model.switched_off()
        self.held = model.neurons["clamped"] | self.lesioned
        """Neurons that no rule or role may change."""
        self.sensed = np.zeros(count, bool)
        """Neurons whose activation is set from outside, so that their rule is skipped."""
        self.driven = np.zeros(count, bool)
        """Neurons whose `drive` something adds to."""
        self.observed: dict[str, Column] = defaultdict(lambda: np.zeros(count, bool))
        """By column, the neurons whose value something reads during the run. Costly values are worked out only then."""
        self.weights_observed = False
        self.may_stop = False
        """Whether a tap can end the run, so that any step may be the last."""
        self.sampled = 0
        """How many numbers all taps take at a time."""
        self.flags = np.zeros(count, np.uint8)
        """Which neurons with a busy rule fire in this step."""
        self.restart = np.zeros(1)
        """Not 0 during a step that begins a trial, when layers forget."""
        self.scratch: dict[int, Floats] = defaultdict(lambda: aligned(count))
        """For each lane."""
        self.own_drives: dict[int, Floats] = {}
        """By first row, for blocks that only their role drives. They take turns at `scratch`, which stays cached."""
        self.synapses: dict[float, Column] = {}
        """For each time constant, the neurons that get spikes through it."""
        self.ports: set[str] = set()
        """The columns of the neurons' variables that links change."""
        self.summed: dict[str, Column] = defaultdict(lambda: np.zeros(count, bool))
        """By column, the neurons into whose variable links sum."""
        self.sums: dict[str, Floats] = defaultdict(lambda: aligned(count))
        """By column, where they gather. It becomes the variable once it is complete, so nothing reads a part."""
        self.checked: list[Floats] = []
        """Arrays that must stay finite, besides the state variables."""
        self.inlets: dict[int, Floats] = {}
        """By group id, for groups whose projections do not go straight to `drive`."""

        self.biases: list[tuple[slice, Ids, Floats]] = []
        """For each block whose kernel alone reads its biases: its rows, each one's place in the array, and that."""

        self.sense: list[Call] = []
        """Before the first stage."""
        self.stages: dict[int, Stage] = defaultdict(Stage)
        self.reset: list[Call] = []
        """Once all spikes have been delivered."""
        self.close: list[Call] = []
        """After the last stage."""
        self.finish: list[Call] = []
        """Once after each run, with the clock at its last step."""
        self.fillers: list[tuple[Callable[[int, int], None], int]] = []
        """Each is called with the first step and the count before a chunk of at most so many steps."""
        self.seeded: list[tuple[Column, Callable[[], Column]]] = []
        self.seed_uses = 0
        """How many of the model's went into `seeded`."""
        self._used: set[tuple[str, str]] = set()

    def calls(self) -> list[Call | Fork]:
        """Those of one step, in order."""
        stages = [self.stages[number] for number in sorted(self.stages)]
        phases = [self.sense, *(stage.emit for stage in stages)]
        for stage in stages:
            phases += [stage.propagate, stage.filter, stage.update, stage.collect, stage.deliver]
            phases += [stage.learn] if self.model.preferences.learning else []
            phases += [stage.emit] if stage is not stages[-1] else []
        return [each for phase in (*phases, self.reset, self.close) for each in self.lanes.forked(phase)]

    def column(self, column: str, table: str = "neurons") -> Floats:
        """A live or state column, such as a variable's, which kernels change in place."""
        self._used.add((table, column))
        return self.model.tables[table].ensure(column)

    def state(self, name: str, seconds: float | None = None) -> Floats:
        """One of the engine's own variables of each neuron. `seconds` tells apart those of different time constants."""
        return self.column(STATE + (name if seconds is None else timed_name(name, seconds)))

    def from_seed(self, work: Callable[[], Column], into: Column | None = None) -> Column:
        """An array that follows from the seed, such as keys. A new seed then fills it again, and lowers nothing."""
        before, values = self.model.seed_uses, work()
        self.seed_uses += self.model.seed_uses - before
        if into is not None:
            into[:], values = values, into
        self.seeded.append((values, work))
        return values

    def keys(self, rows: slice | Ids, into: Column | None = None) -> Column:
        """A key for `uniform` and `normal` for each of these neurons."""
        model, ids = self.model, self.model.neurons["id"][rows].copy()
        return self.from_seed(lambda: model.keys(ids), into)

    def unused_columns(self) -> dict[str, list[str]]:
        """By table, the columns of variables and time constants that nothing has any more."""
        links = self.model.links  # a lesioned one is not lowered, but needs its variables once it is healed
        idle = (each for field in links.stateful for each in distinct(links[field][links["lesioned"]])[0] if each)
        used = self._used | {("links", variable.column) for each in idle for variable in each.variables()}
        found = {
            name: [each for each in table.state_columns if _DISPOSABLE.match(each) and (name, each) not in used]
            for name, table in self.model.tables.items()
        }
        return {name: columns for name, columns in found.items() if columns}

    def steps_in(self, seconds: float) -> int:
        return round(seconds / self.dt)
