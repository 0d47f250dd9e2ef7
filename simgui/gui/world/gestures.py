"""Dragging things and drawing walls."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF

from simgui.editing.handles import Rows
from simgui.environments.smell.world import Creatures, Wall, World
from simgui.gui.shell.panel import Gesture
from simgui.model.columns import Floats

if TYPE_CHECKING:
    from simgui.gui.world.view import WorldView

WALL_ENDS = ("x1", "y1", "x2", "y2")
GRIP = 8
"""Within this many pixels a wall or its end is caught."""


def wall_ends(walls: Rows) -> Floats:
    """By wall, end and axis."""
    return np.column_stack([walls.column(name) for name in WALL_ENDS]).reshape(-1, 2, 2)


def shifted(points: Floats, by: Floats, world: World) -> Floats:
    """All alike, and only as far as the edges allow."""
    return points + by.clip(-points.min(axis=0).clip(0), ((world.width, world.height) - points.max(axis=0)).clip(0))


class Drag(Gesture):
    def __init__(self, view: WorldView, thing: Rows, point: QPointF) -> None:
        self.view, self.thing = view, thing
        self.offset = np.array([thing.x, thing.y]) - view.camera.to_scene(point)

    def move(self, point: QPointF) -> None:
        x, y = self.view.inside(self.view.camera.to_scene(point) + self.offset)
        with self.thing.sim.edit("Move", self):
            self.thing.set(x=x, y=y)
        if isinstance(self.thing, Creatures):
            self.view.creature_dragged.emit()


class DragWall(Gesture):
    """Moves the end that was caught, or else the whole wall."""

    def __init__(self, view: WorldView, wall: Wall, point: QPointF) -> None:
        self.view, self.wall = view, wall
        self.ends, self.origin = wall_ends(wall)[0], view.camera.to_scene(point)
        gaps = np.linalg.norm(self.ends - self.origin, axis=1) * view.camera.scale
        self.end = int(gaps.argmin()) if gaps.min() <= GRIP else None

    def move(self, point: QPointF) -> None:
        ends = self.ends.copy()
        if self.end is None:
            ends = shifted(ends, (self.view.camera.to_scene(point) - self.origin).round(), self.wall.sim.world)
        else:
            ends[self.end] = _snapped(self.view, point, self.wall, ends[1 - self.end])
        with self.wall.sim.edit("Move wall", self):
            self.wall.set(**dict(zip(WALL_ENDS, ends.ravel(), strict=True)))


class DrawWall(Gesture):
    def __init__(self, view: WorldView, point: QPointF) -> None:
        self.view, self.start = view, _snapped(view, point)
        self.wall: Wall | None = None

    def move(self, point: QPointF) -> None:
        session = self.view.session
        x, y = _snapped(self.view, point, self.wall, self.start)
        with session.sim.edit("Add wall", self):
            if self.wall is None:
                self.wall = session.sim.world.add_wall(self.start, (x, y))
                session.select(self.wall)
            self.wall.set(x2=x, y2=y)

    def click(self) -> None:
        self.view.draw_walls(False)


def _snapped(view: WorldView, point: QPointF, wall: Wall | None = None, other_end: Floats | None = None) -> Floats:
    """Close to another wall's end the point joins it, and a wall that is nearly level or upright becomes so."""
    place, walls, reach = (
        view.inside(view.camera.to_scene(point)),
        view.session.sim.world.walls,
        GRIP / view.camera.scale,
    )
    ends = wall_ends(walls if wall is None else walls[walls.ids != wall.ids[0]]).reshape(-1, 2)
    if (gaps := np.linalg.norm(ends - place, axis=1)).min(initial=np.inf) <= reach:
        return ends[gaps.argmin()]
    if other_end is not None and (offsets := np.abs(place - other_end)).min() <= reach:
        place[offsets.argmin()] = other_end[offsets.argmin()]
    return place
