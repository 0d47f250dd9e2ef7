"""How the creature moves, whether its motors drive it or the user pushes it."""

import math
from typing import Any, NamedTuple

import numpy as np

from simgui.engine.context import Context
from simgui.engine.records import Records, parameters, records
from simgui.engine.smell import wired
from simgui.model import Model
from simgui.model.columns import Floats, Ids
from simgui.model.wiring import COMPASS, Motor
from simgui.model.world import CREATURE_RADIUS, OBJECT_RADIUS, World
from simgui.rules.base import clip

# A decaying activation stays positive for ever, so a compass motor counts as active only above this.
ACTIVE = 0.001
_FORWARD, _LEFT, _RIGHT = range(len(COMPASS), len(COMPASS) + 3)
_WRAP = 1
_CONTACT = CREATURE_RADIUS + OBJECT_RADIUS
_MOST = 1e6


def compass_heading(direction: int) -> float:
    return (90.0 - 45.0 * direction) % 360.0


def moved(x: float, y: float, heading: float, distance: float, objects: Records, world: Any) -> tuple[float, float]:
    """Where a straight move ends: at the first object in the way, at an edge, or after `distance`."""
    # Rounding keeps a move along an axis exactly on it.
    sign = math.copysign(1.0, distance)
    east = sign * math.cos(math.radians(heading))
    south = -sign * math.sin(math.radians(heading))
    east, south = (0.0 if abs(east) < 1e-12 else east), (0.0 if abs(south) < 1e-12 else south)
    free = abs(distance)
    for o in range(len(objects)):
        dx, dy = objects[o].x - x, objects[o].y - y
        ahead, aside = dx * east + dy * south, dx * south - dy * east
        if ahead > 0.0 and abs(aside) < _CONTACT:
            free = clip(ahead - math.sqrt(_CONTACT**2 - aside**2), 0.0, free)
    x, y = x + free * east, y + free * south
    if world.edges == _WRAP:
        return x % world.width, y % world.height
    return clip(x, 0.0, world.width), clip(y, 0.0, world.height)


def command(motors: Records, activation: Floats) -> tuple[int, float, float]:
    """The winning compass motor (or -1), and the total forward and leftward drive."""
    winner, best, forward, left = -1, ACTIVE, 0.0, 0.0
    for m in range(len(motors)):
        motor = motors[m]
        level = activation[motor.row]
        if motor.direction == _FORWARD:
            forward += clip(motor.gain * level, -_MOST, _MOST)
        elif motor.direction >= _LEFT:
            left += clip(motor.gain * level, -_MOST, _MOST) * (1.0 if motor.direction == _LEFT else -1.0)
        elif level > best:
            winner, best = m, level
    return winner, forward, left


def act(
    motors: Records, activation: Floats, held: Ids, x: Floats, y: Floats, heading: Floats, objects: Records, worlds: Any
) -> None:
    if held[0]:
        return
    world = worlds[0]
    winner, forward, left = command(motors, activation)
    if winner >= 0:
        heading[0] = compass_heading(motors[winner].direction)
        stride = world.increment * clip(motors[winner].gain, -_MOST, _MOST)
        x[0], y[0] = moved(x[0], y[0], heading[0], stride, objects, world)
    if left != 0.0:
        heading[0] = (heading[0] + world.turn * left) % 360.0
    if forward != 0.0:
        x[0], y[0] = moved(x[0], y[0], heading[0], world.increment * forward, objects, world)


class Signal(NamedTuple):
    """What the output neurons ask of the creature."""

    direction: str | None
    forward: float
    left: float


class Moving:
    """The world's obstacles and the network's motors as arrays. It stays valid while only the creature moves."""

    def __init__(self, model: Model) -> None:
        self._model = model
        rows, motors = wired(model, "motor")
        self._motors = parameters(Motor, motors, row=rows)
        self._scene = (records(x=model.objects["x"], y=model.objects["y"]), parameters(World, [model.world]))

    def signal(self) -> Signal:
        winner, forward, left = command(self._motors, self._model.neurons["activation"])
        return Signal(COMPASS[self._motors[winner].direction] if winner >= 0 else None, float(forward), float(left))

    def pushed(self, heading: float, distance: float) -> tuple[float, float]:
        creatures, (objects, worlds) = self._model.creatures, self._scene
        x, y = creatures["x"][0], creatures["y"][0]
        close = objects[np.hypot(objects.x - x, objects.y - y) <= distance + _CONTACT]
        return moved(x, y, heading, distance, close, worlds[0])

    @staticmethod
    def key(model: Model) -> Any:
        """Changes whenever this must be built again."""
        return model.neurons.stamp("motor"), model.objects.stamp("x", "y"), model.creatures.stamp(), model.world

    def lower(self, context: Context, held: Ids) -> None:
        if len(self._motors) and self._model.run.acts:
            context.watched[self._motors.row] = True
            pose = (self._model.creatures[column] for column in ("x", "y", "heading"))
            context.close.append((act, (self._motors, context.activation, held, *pose, *self._scene)))
