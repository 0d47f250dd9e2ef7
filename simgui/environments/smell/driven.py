"""Copies of a smell world whose first creature an outside agent moves. One compiled run moves them all."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from simgui import rules
from simgui.engine.context import Context
from simgui.engine.layout import Layout
from simgui.engine.program import Program
from simgui.engine.records import Records, records
from simgui.environments.smell.bodies import OF_CREATURES, Bodies
from simgui.environments.smell.parts import CREATURES, OBJECTS
from simgui.environments.smell.placing import random_poses
from simgui.environments.smell.scene import Scene
from simgui.model.columns import Floats, Ids
from simgui.model.table import Table
from simgui.model.wiring import Motor, Sensor
from simgui.rules.base import clip
from simgui.rules.kernel_tools import STEP
from simgui.rules.operators import Call, operator

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

RESULTS = ("reward", "over", "x", "y", "heading", "eaten")
"""What follows the observation in a row of `DrivenWorlds.results`."""
_SITES: Any = ("left whisker", "nose", "right whisker")


@operator(writes="activation")
def _drive(levels: Floats, motors: Ids, clock: Ids, activation: Floats) -> None:
    for m in range(len(motors)):
        activation[motors[m]] = clip(levels[clock[STEP], m], -1.0, 1.0)


@operator(scratch="results")
def _report(
    sensors: Ids,
    activation: Floats,
    own: Any,
    foods: Records,
    bodies: tuple[Bodies, Bodies],
    clock: Ids,
    results: Floats,
) -> None:
    row, count, (heading, reward, eaten), (_, x, y, _) = results[clock[STEP]], len(sensors), own, bodies[OF_CREATURES]
    for s in range(count):
        row[s] = activation[sensors[s]]
    over = len(foods) > 0
    for f in range(len(foods)):
        over &= bodies[foods[f].table][3][foods[f].row] < 0.0
    row[count], row[count + 1] = math.cos(math.radians(heading[0])), math.sin(math.radians(heading[0]))
    row[count + 2], row[count + 3], row[count + 4], row[count + 5] = reward[0], 1.0 * over, x[0], y[0]
    row[count + 6], row[count + 7] = heading[0], 1.0 * eaten[0]


@operator(writes="columns states")
def _exchange(columns: tuple[Ids, ...], states: Ids, storing: int, clock: Ids) -> None:
    state, place = states[clock[STEP]], 0
    for column in columns:
        for i in range(len(column)):
            if storing:
                state[place + i] = column[i]
            else:
                column[i] = state[place + i]
        place += len(column)


class DrivenWorlds:
    """The clock counts the copies, not time. Each takes its turn in the simulation's own columns.

    An observation is each channel at the left whisker, the nose and the right whisker; the bump; and the cosine and
    sine of the heading.
    """

    def __init__(self, sim: Simulation, directions: Any, channels: int, copies: int) -> None:
        self._sim, self._copies = sim, copies
        sensors = [Sensor(site=site, channel=channel + 1) for site in _SITES for channel in range(channels)]
        motors = [Motor(direction=direction) for direction in directions]
        self.motors = sim.add_neurons(len(motors), rules.Linear(), clamped=True, motor=motors)
        self._sensors = sim.add_neurons(len(sensors) + 1, rules.Linear(), sensor=[*sensors, Sensor(senses="bump")])
        self.size = len(self._sensors) + 2
        """How many numbers an observation has."""
        self.levels = np.zeros((copies, len(motors)))
        """What `move` gives each copy's motors."""
        self.results = np.zeros((copies, self.size + len(RESULTS)))
        self._states = np.zeros((copies, 0), np.int64)
        self.lower()

    def __getstate__(self) -> dict[str, Any]:
        """Programs hold the addresses of their arrays, so a copy must lower its own."""
        return {name: value for name, value in vars(self).items() if name not in ("_moving", "_observing", "_starts")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.lower()

    def lower(self) -> None:
        """Follow the simulation as it stands."""
        model, engine = self._sim.model, self._sim.engine
        context = Context(engine, Layout(model))
        model.environment.lower(context)
        clock, creatures, activation = context.clock, model[CREATURES], context.activation
        found = [
            (table, row) for table, each in enumerate((model[OBJECTS], creatures)) for row in each["food"].nonzero()[0]
        ]
        tables, rows = np.array([each for each in found if each != (OF_CREATURES, 0)], np.int64).reshape(-1, 2).T
        own = creatures["heading"], creatures.state("reward"), creatures["eaten"]
        sensors, motors = (model.neurons.rows(each.ids) for each in (self._sensors, self.motors))
        report = sensors, activation, own, records(table=tables, row=rows), Scene.of(engine).bodies, clock, self.results
        observing: list[Call] = [*context.sense, (_report, report)]
        moving: list[Call] = [(_drive, (self.levels, motors, clock, activation)), *Scene.of(engine).refiling()]
        moving += [*context.close, *observing]
        if self._copies > 1:
            columns = tuple(table[name].view(np.int64) for table in self._tables for name in table.changing)
            self._states = states = np.resize(self._states, (self._copies, sum(map(len, columns))))
            load, store = ((_exchange, (columns, states, storing, clock)) for storing in (0, 1))
            moving, observing = [load, *moving, store], [*observing, store]
        self._moving, self._observing = Program(moving, clock), Program(observing, clock)
        self._starts = [(table[name], start) for table in self._tables for name, start in table.starts().items()]

    @property
    def _tables(self) -> list[Table]:
        return [table for table in self._sim.model.tables.values() if table.in_world and table.changing]

    def move(self) -> None:
        self._moving.run(0, self._copies)

    def observe(self, copy: int) -> None:
        """Take the simulation's present state for this copy."""
        self._observing.run(copy, 1)

    def reset(self, copy: int, seed: int | None) -> None:
        """With a seed, the creatures start at random places."""
        model = self._sim.model
        for column, start in self._starts:
            column[:] = start
        model.step = 0
        if seed is not None:
            model.run = model.run.model_copy(update={"seed": seed})
            model[CREATURES]["x"][:], model[CREATURES]["y"][:], model[CREATURES]["heading"][:] = random_poses(model).T
        self.observe(copy)
