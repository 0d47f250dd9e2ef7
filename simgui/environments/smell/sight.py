"""Eyes: a fan of rays, each of which gives the distance and the colour of the first thing that it meets."""

from typing import Any

import numpy as np

from simgui.engine.records import Records, records
from simgui.environments.smell.bodies import NOWHERE, OF_CREATURES
from simgui.environments.smell.collisions import at_bodies, at_edges, at_walls, direction
from simgui.environments.smell.scene import Scene, SceneArrays
from simgui.model.columns import Floats, Ids
from simgui.model.wiring import SEEN, Sensor
from simgui.model.world import WALL_COLOUR, Eyes
from simgui.rules.kernel_tools import STEP
from simgui.rules.operators import operator


def at_rest(timing: Ids, clock: Ids) -> bool:
    """Whether nothing has moved since the last step. `timing` is the steps in a move, and the first of this run."""
    return timing[0] > 1 and clock[STEP] != timing[1] and (clock[STEP] + 1) % timing[0] > 1


def _cast(creature: int, heading: float, reach: float, scene: SceneArrays) -> tuple[float, float, float, float, float]:
    """The values of `SEEN` for one ray from a creature's centre."""
    bodies, index, walls, worlds = scene
    (_, xs, ys, away), (east, south) = bodies[OF_CREATURES], direction(heading)
    if away[creature] != 0.0:
        return 0.0, 1.0, 0.0, 0.0, 0.0
    x, y = xs[creature], ys[creature]
    contact = at_walls(x, y, 0.0, east, south, walls, at_edges(x, y, east, south, worlds[0], (reach, 0.0, 0.0)))
    contact, table, row = at_bodies(creature, (x, y, 0.0, east, south, False), bodies, index, contact)
    far = contact[0] / reach
    if row != NOWHERE:
        seen = bodies[table][0][row]
        return 1.0 - far, far, seen.red, seen.green, seen.blue
    grey = WALL_COLOUR if far < 1.0 else 0.0
    return 1.0 - far, far, grey, grey, grey


@operator(scratch="found")
def look(rays: Records, heading: Floats, scene: SceneArrays, timing: Ids, clock: Ids, found: Floats) -> None:
    """Begin a row of `found` for each ray with what it sees."""
    if at_rest(timing, clock):
        return
    for r in range(len(rays)):
        ray, row = rays[r], found[r]
        row[0], row[1], row[2], row[3], row[4] = _cast(
            ray.creature, heading[ray.creature] + ray.angle, ray.reach, scene
        )


def sight_sensors(eyes: Eyes, creature: str = "") -> list[Sensor]:
    """For each ray from left to right its nearness and, if the eyes see colour, its red, green and blue."""
    layers: Any = ("nearness", "red", "green", "blue") if eyes.colour else ("nearness",)
    rays = range(1, eyes.rays + 1)
    return [Sensor(creature=creature, senses="sight", channel=ray, sees=sees) for ray in rays for sees in layers]


def ray_records(rays: list[tuple[int, int]], eyes: Any) -> Records:
    """For each pair of a creature's row and the number of one of its rays, from 1. `eyes` is that column."""
    return records(
        creature=np.array([row for row, _ in rays], np.int64),
        angle=np.array([eyes[row].angle(number) for row, number in rays], float),
        reach=np.array([eyes[row].range for row, _ in rays], float),
    )


def seen_by(scene: Scene, creature: int, heading: float, eyes: Eyes | None) -> Floats:
    """A row for each ray from left to right, with the values of `SEEN`."""
    if eyes is None:
        return np.zeros((0, len(SEEN)))
    near = scene.around(creature, eyes.range)
    return np.array([_cast(0, heading + eyes.angle(ray), eyes.range, near) for ray in range(1, eyes.rays + 1)])
