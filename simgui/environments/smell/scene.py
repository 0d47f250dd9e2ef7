"""All that creatures can meet, as kernels see it."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from simgui.engine.context import Host
from simgui.engine.records import Records, parameters, records
from simgui.environments.smell.bodies import OF_CREATURES, Bodies, bodies_key, bodies_of
from simgui.environments.smell.neighbours import BodyIndex, WallIndex, body_index, refile, wall_index
from simgui.environments.smell.parts import WALLS, WORLD
from simgui.model import Model
from simgui.model.world import WALL_RADIUS, World
from simgui.rules.operators import Call

SceneArrays = tuple[tuple[Bodies, Bodies], BodyIndex, WallIndex, Records]
"""The bodies, their index, the walls with theirs, and the world's settings."""


class Scene:
    """It stays valid while things only move or are eaten."""

    def __init__(self, model: Model) -> None:
        self._world, self.bodies = model[WORLD], bodies_of(model)
        x, y, far_x, far_y = (model[WALLS].read(column, model[WALLS].ids) for column in ("x1", "y1", "x2", "y2"))
        length, angle = np.hypot(far_x - x, far_y - y), np.arctan2(far_y - y, far_x - x)
        self._walls = records(x=x, y=y, east=np.cos(angle), south=np.sin(angle), length=length)
        self.index, self._settings = body_index(model[WORLD], self.bodies), parameters(World, [model[WORLD]])
        self.arrays: SceneArrays = self.bodies, self.index, wall_index(model[WORLD], self._walls), self._settings

    @staticmethod
    def key(model: Model) -> object:
        return model[WALLS].structure, bodies_key(model)

    @staticmethod
    def of(engine: Host) -> Scene:
        """That of the engine's model as it stands."""
        return engine.cached("scene", lambda: Scene.key(engine.model), lambda: Scene(engine.model))

    def refiling(self) -> list[Call]:
        """What brings the index up to date. Anything may have been moved between two steps."""
        return [(refile, (self.bodies, self.index))] if self.index[1].shape[1] > 1 else []

    def around(self, creature: int, reach: float) -> Any:
        """As `arrays`, for uncompiled code: only what is within reach of a creature, which is then in row 0."""
        _, xs, ys, _ = self.bodies[OF_CREATURES]
        x, y, walls, near = xs[creature], ys[creature], self._walls, []
        for table, body in enumerate(self.bodies):
            rows = np.flatnonzero(np.hypot(body[1] - x, body[2] - y) <= reach + body[0].radius)
            rows = np.array([creature, *rows[rows != creature]]) if table == OF_CREATURES else rows
            near.append(tuple(part[rows] for part in body))
        close = walls[np.hypot(walls.x - x, walls.y - y) <= reach + walls.length + WALL_RADIUS]
        index, walled = body_index(self._world, near, one_cell=True), wall_index(self._world, close, one_cell=True)  # type: ignore[arg-type]
        return plain((tuple(near), index, walled, self._settings))


def plain(arrays: Any) -> Any:
    """Nested arrays as lists. Uncompiled code reads these many times faster, and above all their records."""
    if isinstance(arrays, tuple):
        return tuple(map(plain, arrays))
    if names := arrays.dtype.names:
        return [SimpleNamespace(**dict(zip(names, each, strict=True))) for each in arrays.tolist()]
    return arrays.tolist()
