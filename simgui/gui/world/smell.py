"""Shows the smell world, and lets the user arrange it and move the creatures."""

import math

import numpy as np
from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from simgui.editing.handles import Rows
from simgui.environments.smell.parts import CREATURES, OBJECTS, WORLD
from simgui.environments.smell.world import Creatures, Wall, Walls, WorldObjects
from simgui.gui.canvas.selection import is_selected
from simgui.gui.drawing import theme
from simgui.gui.drawing.camera import Camera
from simgui.gui.drawing.painting import draw_hint
from simgui.gui.gauge import legend
from simgui.gui.gauge.painting import Cloud, Ink
from simgui.gui.shell.panel import Gesture
from simgui.gui.world import readout
from simgui.gui.world.gestures import GRIP, Drag, DragWall, DrawWall, wall_ends
from simgui.gui.world.scenery import Scenery
from simgui.gui.world.stage import Frame, Stage
from simgui.model.columns import Floats
from simgui.model.environment import DEFAULT_KIND
from simgui.model.world import CREATURE_RADIUS, LOOKS, SIGNATURES

_VERGE = QMarginsF(*[CREATURE_RADIUS] * 4)
"""A creature at the edge stands half outside."""
_SMALLEST_HINTED = 190


class SmellStage(Stage, kind=DEFAULT_KIND):
    tools = ("add-object as Add", "draw-walls as Walls")

    @property
    def camera(self) -> Camera:
        world = self.session.sim.model[WORLD]
        room = self.room.adjusted(0, 0, 0, -(legend.HEIGHT - 4) * self.view.heat.on)
        return Camera.fitting(QRectF(0, 0, world.width, world.height) + _VERGE, room, largest=math.inf)

    def appearance(self) -> object:
        tables = self.session.sim.model[OBJECTS], self.session.sim.model[CREATURES]
        return [table[column].tobytes() for table in tables for column in table.changing], self.view.creature.signal

    def menu(self) -> list[str]:
        if self.session.selected(Creatures):
            return [
                "edit-signature",
                "edible",
                "add-retina",
                "select-creature-neurons",
                "Plot/Creature as Plot",
                "delete",
            ]
        if self.session.selected(WorldObjects):
            return ["edit-signature", "edible", "delete"]
        if self.session.selected(Walls):
            return ["draw-walls", "delete"]
        objects, creatures = ([f"add-{kind}" for kind in kinds] for kinds in (SIGNATURES, LOOKS))
        return [
            *objects,
            "|",
            *creatures,
            "draw-walls",
            "|",
            "Plot/Creature as Plot the Creature",
            "World/Environment",
            "export-world",
            "world-preferences",
        ]

    def lit_places(self) -> Floats:
        """Where the lit dots' states have occurred, once for each pixel."""
        visits = self.session.sim.gauge.visits(self.session.sim.gauge.lit)
        pixels = np.unique(self.camera.to_view(np.column_stack((visits.x, visits.y))).round() @ (1, 1j))
        return np.stack((pixels.real, pixels.imag))

    # Mouse

    def thing_at(self, point: QPointF) -> Rows | None:
        """A creature or object, or else a wall."""
        world, camera = self.session.sim.world, self.camera
        place = camera.to_scene(point)
        under: list[tuple[Rows, float]] = []
        for things in (world.objects, world.creatures):
            gaps = np.hypot(things.x - place[0], things.y - place[1])
            hit = gaps <= np.maximum(things.radius + 4, 9 / camera.scale)
            under += zip(things[hit], gaps[hit] * camera.scale, strict=True)
        if under:  # of those that lie about equally near, the selected one or else the one on top
            nearest = min(gap for _, gap in under)
            rivals = [thing for thing, gap in reversed(under) if gap <= nearest + GRIP]
            return max(rivals, key=lambda thing: is_selected(self.session, thing))
        starts, ends = wall_ends(world.walls).swapaxes(0, 1)
        spans = ends - starts
        along = (((place - starts) * spans).sum(axis=1) / np.maximum((spans**2).sum(axis=1), 1e-9)).clip(0, 1)
        gaps = np.linalg.norm(starts + along[:, None] * spans - place, axis=1) * camera.scale
        gaps[np.isin(world.walls.ids, self.session.selected(Walls).ids)] -= 2  # at a corner the selected one wins
        return world.walls[gaps.argmin()] if gaps.min(initial=math.inf) <= GRIP - 2 else None

    def begin(self, event: QMouseEvent) -> Gesture | None:
        point = event.position()
        if event.button() != Qt.MouseButton.LeftButton:
            return None
        on_ground = point.x() < self.strip.left()
        if self.view.drawing_walls and on_ground:
            return DrawWall(self.view, point)
        if (thing := self.thing_at(point)) is None:
            if on_ground:
                self.view.walk_wanted.emit(*self.view.inside(self.camera.to_scene(point)))
            return None
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.session.toggle(thing)
            return None
        self.session.select(thing)
        if isinstance(thing, Wall):
            return DragWall(self.view, thing, point)
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.view.edit_signature(thing)
            return None
        return Drag(self.view, thing, point)

    def cursor(self, point: QPointF) -> Qt.CursorShape:
        shapes = Qt.CursorShape
        usual = shapes.ArrowCursor if self.thing_at(point) is None else shapes.OpenHandCursor
        return shapes.CrossCursor if self.view.drawing_walls else usual

    def point_at(self, point: QPointF | None) -> None:
        if point is None:
            self.view.spot = None
        elif (thing := self.thing_at(point)) is None:
            self.view.spot = self.view.inside(self.camera.to_scene(point))
            self.session.select()
        elif not is_selected(self.session, thing):
            self.session.select(thing)

    # Painting

    def draw(self, painter: QPainter, *, exporting: bool) -> None:
        sim, world = self.session.sim, self.session.sim.world
        scenery = Scenery(painter, self.camera, sim, vectors=exporting)
        selected = [] if exporting else [self.session.selected(kind) for kind in (WorldObjects, Creatures)]
        scenery.ground()
        painter.save()
        painter.setClipRect(scenery.area)
        if exporting:
            self.view.heat.complete()
        self.view.heat.paint(painter, scenery.area, vectors=exporting)
        own_ranges = [things[things.range.astype(bool)] for things in selected]
        for things in (world.objects, world.creatures) if world.show_ranges else own_ranges:
            scenery.ranges(things)
        if len(sim.gauge.lit):
            Cloud(self.lit_places(), 4, [Ink(theme.colours().spike)]).paint(
                painter, self.view.size(), vectors=exporting
            )
        if world.show_trail:
            scenery.trails(self.view.trails)
        self.paint_overlays(Frame(painter, self.camera, scenery.area, self.session, exporting))
        painter.restore()
        scenery.walls(world.walls)
        if not exporting:
            scenery.walls(self.session.selected(Walls), selected=True)
            roomy = min(scenery.area.width(), scenery.area.height()) >= _SMALLEST_HINTED
            if not len(world.objects) and not len(world.walls) and len(world.creatures) == 1 and roomy:
                lower_half = scenery.area.adjusted(0, scenery.area.height() / 2, 0, 0)
                draw_hint(painter, lower_half, "Right-click to add something to smell. Click to walk.")
        for things in selected:
            scenery.halos(things)
        scenery.rays(self.view.creature)
        scenery.objects()
        scenery.creatures()
        scenery.food_bars()
        scenery.names(self.view.creature)
        if self.view.ghost and not exporting:
            scenery.ghost(sim.gauge.creature, *self.view.ghost)
        self.view.heat.paint_legend(painter, scenery.area)
        readout.paint_readout(painter, self.strip, self.view.creature)
