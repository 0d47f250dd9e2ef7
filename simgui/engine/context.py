"""What the parts of a step share while it is being lowered."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simgui.engine.program import Call
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids
from simgui.model.table import STATE
from simgui.rules.kernel_tools import aligned


@dataclass
class Stage:
    """The calls of one stage, in the order in which they run."""

    propagate: list[Call] = field(default_factory=list)
    filter: list[Call] = field(default_factory=list)
    update: list[Call] = field(default_factory=list)
    deliver: list[Call] = field(default_factory=list)
    learn: list[Call] = field(default_factory=list)
    emit: list[Call] = field(default_factory=list)
    """Computes the outputs. It also runs at the start of each step, after sensing."""


class Context:
    """Arrays have a place for each row of the neurons' table."""

    def __init__(self, model: Model, clock: Ids, stage_of: Ids, spiking: Column) -> None:
        self.model, self.clock, self.dt = model, clock, model.run.dt
        self.stage_of, self.spiking = stage_of, spiking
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
        self.watched = np.zeros(count, bool)
        """Neurons whose activation something reads during the run. A spiking neuron's is worked out only then."""
        self.flags = np.zeros(count, np.uint8)
        """Which neurons with a busy rule fire in this step."""
        self.listed = np.zeros(count, bool)
        """Neurons whose spikes something reads from the list. Those with a busy rule are listed only then."""
        self.decoded = np.zeros(count, bool)
        """Neurons of ensembles whose value something reads during the run. Others' is decoded only after it."""
        self.may_learn_late = False
        """Whether learning is on, and nothing but their own links reads the weights during the run."""
        self.restart = np.zeros(1)
        """Not 0 during a step that begins a trial, when layers forget."""
        self.scratch = aligned(count)
        self.own_drives: dict[int, Floats] = {}
        """By first row, for blocks that only their role drives. They take turns at `scratch`, which stays cached."""
        self.synapses: dict[float, Column] = {}
        """For each time constant, the neurons that get spikes through it."""
        self.inlets: dict[int, Floats] = {}
        """By group id, for groups whose projections do not go straight to `drive`."""

        self._used: set[str] = set()

        self.sense: list[Call] = []
        self.stages: dict[int, Stage] = defaultdict(Stage)
        self.close: list[Call] = []
        """After the last stage."""
        self.finish: list[Call] = []
        """Once after each run, with the clock at its last step."""
        self.fillers: list[tuple[Callable[[int, int], None], int]] = []
        self.changing: list[Any] = []
        """Arrays outside the tables' live columns that a run changes, and a take-back must restore."""

    def calls(self) -> list[Call]:
        stages = [self.stages[number] for number in sorted(self.stages)]
        calls = self.sense + [call for stage in stages for call in stage.emit]
        for stage in stages:
            calls += stage.propagate + stage.filter + stage.update + stage.deliver
            calls += stage.learn if self.model.preferences.learning else []
            calls += stage.emit if stage is not stages[-1] else []
        return calls + self.close

    def state(self, name: str, seconds: float | None = None) -> Floats:
        """A variable of each neuron; `seconds` tells apart those with different time constants."""
        if seconds is not None:
            name = f"{name}_{seconds:.9g}".replace(".", "_").replace("+", "")
        self._used.add(name)
        return self.model.neurons.state(name)

    def spent(self) -> list[str]:
        """The variables of time constants that nothing has any more."""
        names = (column.removeprefix(STATE) for column in self.model.neurons.state_columns)
        return [name for name in names if re.match(r"[a-z]+_\d", name) and name not in self._used]

    def reference_rate(self, rows: slice) -> float:
        """The firing rate that an activation of 1 stands for in an ensemble."""
        return self.model.neurons["rule"][rows.start].reference_rate

    def steps_in(self, seconds: float) -> int:
        return round(seconds / self.dt)
