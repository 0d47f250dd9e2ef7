"""Shows the world, and lets the user arrange it and move the creatures."""

import math

import numpy as np
from PySide6.QtCore import QMarginsF, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHideEvent, QMouseEvent, QPainter

from simgui.editing.handles import Rows
from simgui.environments.smell.world import Creature, Creatures, Wall, Walls, WorldObjects
from simgui.gui.canvas.selection import is_selected
from simgui.gui.drawing import theme
from simgui.gui.drawing.camera import Camera
from simgui.gui.drawing.painting import draw_hint
from simgui.gui.gauge import legend
from simgui.gui.gauge.painting import Cloud, Ink
from simgui.gui.shell.panel import Gesture, View
from simgui.gui.shell.session import Session
from simgui.gui.world import readout
from simgui.gui.world.following import Following
from simgui.gui.world.gestures import GRIP, WALL_ENDS, Drag, DragWall, DrawWall, shifted, wall_ends
from simgui.gui.world.heat import Heat
from simgui.gui.world.scenery import Scenery
from simgui.gui.world.signature_dialog import SignatureDialog
from simgui.gui.world.trail import Trails
from simgui.model.columns import Floats
from simgui.model.world import CREATURE_RADIUS

_PADDING = 10
_VERGE = QMarginsF(*[CREATURE_RADIUS] * 4)
"""A creature at the edge stands half outside."""
_SMALLEST_HINTED = 190


class WorldView(View):
    title = "World"
    tools = ("add-object as Add", "draw-walls as Walls")
    more_tools = ("show-ranges", "show-trail", "show-response", "world-preferences")
    menu_wanted = Signal(QPoint)
    walk_wanted = Signal(float, float)
    creature_dragged = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.spot: Floats | None = None
        """Where the next object or creature goes, if the user has pointed somewhere."""
        self.drawing_walls: bool = False
        self.trails = Trails(session.sim)
        self._following = Following(session, self)
        self.heat: Heat = Heat(session, self._following, self)
        self.heat.changed.connect(self.update)
        self.ghost: tuple[float, float, float] | None = None
        """The pose that goes with the dot being pointed at."""
        self._shown: object = None
        session.replaced.connect(self._start_afresh)
        session.advanced.disconnect(self.refresh)
        session.advanced.connect(self._advanced)

    @property
    def creature(self) -> Creature:
        """The one that the read-out follows."""
        return self._following.creature

    @property
    def wiring_name(self) -> str:
        """What new sensors and motors call their creature."""
        return "" if self.creature == self.session.sim.world.creature else self.creature.name

    @property
    def camera(self) -> Camera:
        world = self.session.sim.model.world
        room = QRectF(self.rect()).adjusted(_PADDING, _PADDING, -readout.WIDTH - 2 * _PADDING, -_PADDING)
        room.adjust(0, 0, 0, -(legend.HEIGHT - 4) * self.heat.on)
        return Camera.fitting(QRectF(0, 0, world.width, world.height) + _VERGE, room, largest=math.inf)

    def inside(self, point: Floats) -> Floats:
        world = self.session.sim.model.world
        return np.clip(point.round(), 0, (world.width, world.height))

    def refresh(self) -> None:
        self._shown = None
        self.trails.catch_up()
        super().refresh()

    def _advanced(self) -> None:
        """A world at rest costs a big network no frames."""
        tables = self.session.sim.model.objects, self.session.sim.model.creatures
        now = [table[column].tobytes() for table in tables for column in table.changing], self.creature.signal
        if now != self._shown:
            self.refresh()
            self._shown = now

    def _start_afresh(self) -> None:
        self.spot, self.drawing_walls, self.trails = None, False, Trails(self.session.sim)

    def show_ghost(self, pose: tuple[float, float, float] | None) -> None:
        self.ghost = pose
        self.update()

    def lit_places(self) -> Floats:
        """Where the lit dots' states have occurred, once for each pixel."""
        visits = self.session.sim.gauge.visits(self.session.sim.gauge.lit)
        pixels = np.unique(self.camera.to_view(np.column_stack((visits.x, visits.y))).round() @ (1, 1j))
        return np.stack((pixels.real, pixels.imag))

    def hideEvent(self, event: QHideEvent) -> None:
        if not self.window().isVisible():
            self.heat.cancel()

    # Editing

    def add_object(self, kind: str) -> None:
        self.session.select(self.session.sim.world.add_object(kind, self._take_spot()))

    def add_creature(self, look: str) -> None:
        self.session.select(self.session.sim.world.add_creature(at=self._take_spot(), look=look))

    def shift_selection(self, by: Floats) -> None:
        """As far as the edges allow."""
        session, world = self.session, self.session.sim.world
        with session.sim.edit("Move", session.held_key):
            for things in filter(None, map(session.selected, (WorldObjects, Creatures, Walls))):
                names = WALL_ENDS if isinstance(things, Walls) else ("x", "y")
                points = np.column_stack([things.column(name) for name in names]).reshape(-1, 2)
                moved = shifted(points, by, world).reshape(len(things), -1)
                things.set(**dict(zip(names, moved.T, strict=True)))
        if session.selected(Creatures):
            self.creature_dragged.emit()

    def edit_signature(self, thing: Rows) -> None:
        SignatureDialog(self, self.session, thing).open()

    def draw_walls(self, on: bool) -> None:
        self.drawing_walls = on
        self.session.say("Drag in the world to draw a wall. Click to stop drawing." if on else "")
        self.session.changed.emit()

    def _take_spot(self) -> Floats:
        spot, self.spot, self.drawing_walls = self.spot, None, False
        return self.session.sim.world.roomiest_place() if spot is None else spot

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
        on_ground = point.x() < self.width() - readout.WIDTH - _PADDING
        if self.drawing_walls and on_ground:
            return DrawWall(self, point)
        if (thing := self.thing_at(point)) is None:
            if on_ground:
                self.walk_wanted.emit(*self.inside(self.camera.to_scene(point)))
            return None
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.session.toggle(thing)
            return None
        self.session.select(thing)
        if isinstance(thing, Wall):
            return DragWall(self, thing, point)
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.edit_signature(thing)
            return None
        return Drag(self, thing, point)

    def hover(self, point: QPointF) -> None:
        shapes = Qt.CursorShape
        usual = shapes.ArrowCursor if self.thing_at(point) is None else shapes.OpenHandCursor
        self.setCursor(shapes.CrossCursor if self.drawing_walls else usual)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() != QContextMenuEvent.Reason.Mouse:
            self.spot = None
        elif (thing := self.thing_at(QPointF(event.pos()))) is None:
            self.spot = self.inside(self.camera.to_scene(QPointF(event.pos())))
            self.session.select()
        elif not is_selected(self.session, thing):
            self.session.select(thing)
        self.menu_wanted.emit(event.globalPos())

    # Painting

    def draw(self, painter: QPainter, *, exporting: bool) -> None:
        sim, world = self.session.sim, self.session.sim.world
        scenery = Scenery(painter, self.camera, sim, vectors=exporting)
        selected = [] if exporting else [self.session.selected(kind) for kind in (WorldObjects, Creatures)]
        scenery.ground()
        painter.save()
        painter.setClipRect(scenery.area)
        if exporting:
            self.heat.complete()
        self.heat.paint(painter, scenery.area, vectors=exporting)
        own_ranges = [things[things.range.astype(bool)] for things in selected]
        for things in (world.objects, world.creatures) if world.show_ranges else own_ranges:
            scenery.ranges(things)
        if len(sim.gauge.lit):
            Cloud(self.lit_places(), 4, [Ink(theme.colours().spike)]).paint(painter, self.size(), vectors=exporting)
        if world.show_trail:
            scenery.trails(self.trails)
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
        scenery.objects()
        scenery.creatures()
        scenery.food_bars()
        scenery.names(self.creature)
        if self.ghost and not exporting:
            scenery.ghost(sim.gauge.creature, *self.ghost)
        self.heat.paint_legend(painter, scenery.area)
        strip = QRectF(self.width() - readout.WIDTH - _PADDING, _PADDING, readout.WIDTH, self.height() - 2 * _PADDING)
        readout.paint_readout(painter, strip, self.creature)
