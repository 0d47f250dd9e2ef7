"""How things move: creatures by their motors or the user's pushes, and objects by themselves."""

import functools
import itertools
from typing import Any, NamedTuple

import numpy as np

from simgui.engine.context import Context, Host
from simgui.engine.records import Records, parameters, records
from simgui.environments.smell.bodies import OF_CREATURES, OF_OBJECTS, creature_rows
from simgui.environments.smell.collisions import at_edges, at_walls, direction, heading_of, travel, within
from simgui.environments.smell.feeding import lower_feeding, lower_metabolism
from simgui.environments.smell.neighbours import BodyIndex, follow
from simgui.environments.smell.parts import CREATURES, OBJECTS, WORLD
from simgui.environments.smell.scene import Scene, SceneArrays, plain
from simgui.environments.smell.sensing import Senses
from simgui.environments.wiring import Outputs
from simgui.model import Model
from simgui.model.columns import Floats, Ids
from simgui.model.wiring import COMPASS, Drive
from simgui.rules.base import clip
from simgui.rules.kernel_tools import STEP
from simgui.rules.operators import operator

# A decaying activation stays positive for ever, so a compass motor counts as active only above this.
ACTIVE = 0.001
_FORWARD, _LEFT, _RIGHT = range(len(COMPASS), len(COMPASS) + 3)
_MOST = 1e6


def compass_heading(direction: int) -> float:
    return 45.0 * ((2 - direction) % 8)


def command(motors: Records, levels: Floats) -> tuple[int, float, float]:
    """The winning compass motor (or -1), and the total forward and leftward drive."""
    winner, best, forward, left = -1, ACTIVE, 0.0, 0.0
    for m in range(len(motors)):
        motor = motors[m]
        level = levels[motor.place]
        if motor.direction == _FORWARD:
            forward += clip(motor.gain * level, -_MOST, _MOST)
        elif motor.direction >= _LEFT:
            left += clip(motor.gain * level, -_MOST, _MOST) * (1.0 if motor.direction == _LEFT else -1.0)
        elif level > best:
            winner, best = m, level
    return winner, forward, left


@operator(writes="states", scratch="index")
def act(
    drivers: Records,
    motors: Records,
    levels: Floats,
    held: Ids,
    states: tuple[Floats, ...],
    index: BodyIndex,
    scene: SceneArrays,
    period: int,
    clock: Ids,
) -> None:
    """These creatures move, one after another."""
    if period > 1 and (clock[STEP] + 1) % period:
        return
    gone = scene[0][OF_CREATURES][3]
    for d in range(len(drivers)):
        driver = drivers[d]
        if held[0] != driver.id + 1 and gone[driver.row] == 0.0:
            _move(driver, motors[driver.first : driver.stop], levels, states, index, scene)


def _move(driver: Any, motors: Records, levels: Floats, states: Any, index: Any, scene: Any) -> None:
    (x, y, heading, bump, bump_side, energy), creature, world = states, driver.row, scene[3][0]
    winner, forward, left = command(motors, levels)
    if driver.starves and energy[creature] <= 0.0:
        winner, forward, left = -1, 0.0, 0.0
    bump[creature], bearing = 0.0, 0.0
    for steering in range(2):
        distance = 0.0
        if not steering and winner >= 0:
            heading[creature] = compass_heading(motors[winner].direction)
            distance = world.increment * clip(motors[winner].gain, -_MOST, _MOST)
        course = heading[creature]
        if steering:
            if left != 0.0:
                heading[creature] = (course + world.turn * left) % 360.0
            course, distance = heading[creature] if driver.turns_first else course, world.increment * forward
        if distance != 0.0:
            new_x, new_y, bumped, towards = travel(creature, course, distance, scene)
            follow(index, creature, x[creature], y[creature], new_x, new_y)
            x[creature], y[creature] = new_x, new_y
            energy[creature] -= driver.effort * abs(distance)
            if bumped:
                bump[creature], bearing = 1.0, towards
    bump_side[creature] = (bearing - heading[creature]) * bump[creature] + 0.0


@operator(writes="heading positions")
def drift(
    movers: Records, heading: Floats, positions: tuple[Floats, ...], scene: SceneArrays, period: int, clock: Ids
) -> None:
    """Objects go straight on, and bounce off walls and edges."""
    if (clock[STEP] + 1) % period:
        return
    bodies, _, walls, worlds = scene
    (things, _, _, gone), (x, y), world = bodies[OF_OBJECTS], positions, worlds[0]
    for m in range(len(movers)):
        o, speed = movers[m].row, movers[m].speed
        if gone[o] == 0.0:
            east, south = direction(heading[o])
            contact = at_walls(x[o], y[o], things[o].radius, east, south, walls, (speed, 0.0, 0.0))
            free, hit_east, hit_south = at_edges(x[o], y[o], east, south, world, contact)
            x[o], y[o] = within(x[o] + free * east, y[o] + free * south, world)
            if free < speed:
                into = east * hit_east + south * hit_south
                heading[o] = heading_of(east - 2.0 * into * hit_east, south - 2.0 * into * hit_south)


class Signal(NamedTuple):
    """What the output neurons ask of a creature."""

    direction: str | None
    forward: float
    left: float


class Motion:
    """The world's obstacles and the network's motors as arrays. It stays valid while things only move or are eaten.

    Creatures are given by their rows, which stand oldest first once this is built.
    """

    def __init__(self, model: Model, scene: Scene) -> None:
        self._model, self._scene = model, scene
        rows = creature_rows(model)
        self._outputs = outputs = Outputs(
            model, lambda role: None if role.direction == "action" else rows.get(role.creature)
        )
        self._rows, owners = outputs.rows, outputs.owners[outputs.role_of]
        self._roles = parameters(Drive, outputs.roles, place=np.arange(len(outputs.roles)))
        self._wires = {creature: np.flatnonzero(owners == creature) for creature in set(outputs.owners.tolist())}

    @functools.cached_property
    def _plain_roles(self) -> list[Any]:
        return plain(self._roles)

    @staticmethod
    def of(engine: Host) -> Motion:
        """That of the engine's model as it stands."""
        model = engine.model

        def key() -> object:
            return model.neurons.stamp("motor"), Scene.key(model)

        return engine.cached("motion", key, lambda: Motion(model, Scene.of(engine)))

    def signal(self, creature: int) -> Signal:
        """`command` runs uncompiled here, so the motors of a role go in as one: the strongest, or their sum."""
        outputs, wires = self._outputs, self._wires.get(creature, slice(0))
        roles, levels = outputs.role_of[wires], self._model.neurons["activation"][self._rows[outputs.places[wires]]]
        highest = np.full(len(self._roles), -np.inf)
        np.maximum.at(highest, roles, levels)
        motors = [self._plain_roles[role] for role in dict.fromkeys(roles[levels == highest[roles]].tolist())]
        sums = np.bincount(roles, levels, len(highest))
        winner, forward, left = command(motors, np.where(self._roles.direction < _FORWARD, highest, sums))
        return Signal(COMPASS[motors[winner].direction] if winner >= 0 else None, float(forward), float(left))

    def pushed(self, creature: int, heading: float, distance: float) -> tuple[float, float, bool, float]:
        """As `travel`, without compiling."""
        reach = distance + self._scene.bodies[OF_CREATURES][0].radius[creature]
        return travel(0, heading, distance, self._scene.around(creature, reach))

    def lower(self, context: Context, senses: Senses) -> None:
        """The engine's `held` is 1 more than the id of a creature whose motors rest."""
        model, objects = self._model, self._model[OBJECTS]
        drivers, moving = self._moves(context) if self._wires and model.run.acts else (records(row=[]), ())
        surveys, afterwards = senses.late_readings(context)
        # One call moves many creatures, but a late sensor reads just before its own creature's turn.
        starts = sorted({0, *surveys})
        bounds = [*drivers["row"].searchsorted(starts).tolist(), len(drivers)]
        for row, (first, stop) in zip(starts, itertools.pairwise(bounds), strict=True):
            some = drivers[first:stop]
            context.close += [*surveys.get(row, ()), *[(act, (some, *moving))] * bool(len(some))]
        context.close += afterwards
        if len(rows := np.flatnonzero(objects["speed"])):
            movers = records(row=rows, speed=objects["speed"][rows])
            pose = objects["heading"], (objects["x"], objects["y"])
            context.close.append((drift, (movers, *pose, self._scene.arrays, model.period, context.clock)))
        lower_feeding(context, self._scene)
        lower_metabolism(context)

    def _moves(self, context: Context) -> tuple[Records, tuple[Any, ...]]:
        """A record for each creature that has motors, and the other arguments of `act`."""
        model, creatures, outputs = self._model, self._model[CREATURES], self._outputs
        levels, places = outputs.levels(context)
        rows = sorted(self._wires)
        wires, stops = (
            np.concatenate([self._wires[row] for row in rows]),
            np.cumsum([len(self._wires[row]) for row in rows]),
        )
        motors = self._roles[outputs.role_of[wires]]
        motors.place = places[outputs.places[wires]]
        drivers = records(
            row=rows,
            first=np.append(0, stops[:-1]),
            stop=stops,
            id=creatures["id"][rows],
            turns_first=creatures["turns_first"][rows] * 1,
            effort=[own.effort / model[WORLD].increment if own else 0.0 for own in creatures["metabolism"][rows]],
            starves=[int(bool(own and own.starves)) for own in creatures["metabolism"][rows]],
        )
        pose = creatures["x"], creatures["y"], creatures["heading"]
        states = *pose, creatures.state("bump"), creatures.state("bump_side"), creatures["energy"]
        scene = self._scene.index, self._scene.arrays
        return drivers, (motors, levels, context.engine.held, states, *scene, model.period, context.clock)
