"""Shows the world, and lets the user move the creature and the objects."""

import math

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter

from simgui.gui import theme
from simgui.gui.camera import Camera
from simgui.gui.painting import draw_hint, draw_lines, pen
from simgui.gui.panel import Gesture, View
from simgui.gui.session import Session
from simgui.gui.sprites import draw_sprite
from simgui.gui.world import readout
from simgui.gui.world.signature_dialog import SignatureDialog
from simgui.gui.world.trail import Trail
from simgui.model.columns import Floats
from simgui.model.world import OBJECT_RADIUS
from simgui.simulation.handles import Rows
from simgui.simulation.world import Creatures, WorldObject, WorldObjects

_OBJECT_SIDE = 40
_CREATURE_SIDE = 50
_PADDING = 10
_TRAIL_SHADES = 6


class _Drag(Gesture):
    def __init__(self, view: "WorldView", thing: Rows, point: QPointF) -> None:
        self.view, self.thing = view, thing
        self.offset = np.array([thing.x, thing.y]) - view.camera.to_scene(point)

    def move(self, point: QPointF) -> None:
        x, y = self.view.inside(self.view.camera.to_scene(point) + self.offset)
        with self.thing.sim.edit("Move", self):
            self.thing.set(x=x, y=y)
        if isinstance(self.thing, Creatures):
            self.view.creature_dragged.emit()


class WorldView(View):
    title = "World"
    tools = ("add-object", "show-ranges", "show-trail", "world-preferences")
    menu_wanted = Signal(QPoint)
    walk_wanted = Signal(float, float)
    creature_dragged = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.spot: Floats | None = None
        """Where the next object goes, if the user has pointed somewhere."""
        self.trail = Trail(session.sim)
        session.replaced.connect(self._start_afresh)

    @property
    def camera(self) -> Camera:
        world = self.session.sim.model.world
        room = QRectF(self.rect()).adjusted(_PADDING, _PADDING, -readout.WIDTH - 2 * _PADDING, -_PADDING)
        return Camera.fitting(QRectF(0, 0, world.width, world.height), room, largest=math.inf)

    def inside(self, point: Floats) -> Floats:
        world = self.session.sim.model.world
        return np.clip(point.round(), 0, (world.width, world.height))

    def refresh(self) -> None:
        self.trail.catch_up()
        super().refresh()

    def _start_afresh(self) -> None:
        self.spot, self.trail = None, Trail(self.session.sim)

    # Editing

    def add_object(self, kind: str) -> None:
        spot, self.spot = self.spot, None
        self.session.select(self.session.sim.world.add_object(kind, self._roomiest_place() if spot is None else spot))

    def edit_signature(self, thing: WorldObject) -> None:
        SignatureDialog(self, self.session, thing).open()

    def _roomiest_place(self) -> Floats:
        model = self.session.sim.model
        shares = np.linspace(0.15, 0.85, 15)
        places = np.stack(np.meshgrid(shares * model.world.width, shares * model.world.height), -1).reshape(-1, 2)
        taken = np.concatenate([np.column_stack((each["x"], each["y"])) for each in (model.objects, model.creatures)])
        return places[np.linalg.norm(places[:, None] - taken, axis=2).min(axis=1).argmax()].round()

    # Mouse

    def thing_at(self, point: QPointF) -> Rows | None:
        sim, camera = self.session.sim, self.camera
        x, y = camera.to_scene(point)
        found, nearest = None, max(OBJECT_RADIUS + 3, 9 / camera.scale)
        for kind in (WorldObjects, Creatures):
            table = sim.model.tables[kind.table_name]
            distances = np.hypot(table["x"] - x, table["y"] - y)
            if distances.min(initial=math.inf) <= nearest:
                found, nearest = kind.single(sim, table["id"][distances.argmin()]), distances.min()
        return found

    def begin(self, event: QMouseEvent) -> Gesture | None:
        if event.button() != Qt.MouseButton.LeftButton:
            return None
        point, thing = event.position(), self.thing_at(event.position())
        if thing is None:
            if point.x() < self.width() - readout.WIDTH - _PADDING:
                self.walk_wanted.emit(*self.inside(self.camera.to_scene(point)))
            return None
        self.session.select(thing)
        if isinstance(thing, WorldObject) and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.edit_signature(thing)
            return None
        return _Drag(self, thing, point)

    def hover(self, point: QPointF) -> None:
        self.setCursor(Qt.CursorShape.ArrowCursor if self.thing_at(point) is None else Qt.CursorShape.OpenHandCursor)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (thing := self.thing_at(QPointF(event.pos()))) is None:
            self.spot = self.inside(self.camera.to_scene(QPointF(event.pos())))
            self.session.select()
        else:
            self.session.select(thing)
        self.menu_wanted.emit(event.globalPos())

    # Painting

    def draw(self, painter: QPainter, *, exporting: bool) -> None:
        sim, camera, colours = self.session.sim, self.camera, theme.colours()
        world, objects = sim.model.world, sim.model.objects
        ground = QRectF(camera.pixel(0, 0), camera.pixel(world.width, world.height))
        painter.setPen(
            pen(colours.outline, 1, Qt.PenStyle.DotLine) if world.edges == "wrap" else pen(colours.line, 1.5)
        )
        painter.setBrush(colours.ground)
        painter.drawRoundedRect(ground, 6, 6)
        painter.save()
        painter.setClipRect(ground)
        if world.show_ranges:
            self._draw_ranges(painter, camera)
        if world.show_trail:
            self._draw_trail(painter, camera)
        painter.restore()
        if not exporting:
            self._draw_selection(painter, camera)
            if not len(objects):
                lower_half = ground.adjusted(0, ground.height() / 2, 0, 0)
                draw_hint(painter, lower_half, "Right-click to add something to smell. Click to walk.")
        for kind, x, y in zip(objects["kind"], objects["x"].tolist(), objects["y"].tolist(), strict=True):
            painter.save()
            painter.translate(camera.pixel(x, y))
            draw_sprite(painter, kind, max(_OBJECT_SIDE * camera.scale, 14), vectors=exporting)
            painter.restore()
        self._draw_creature(painter, camera, vectors=exporting)

        strip = QRectF(self.width() - readout.WIDTH - _PADDING, _PADDING, readout.WIDTH, self.height() - 2 * _PADDING)
        strongest = max((abs(value) for signature in set(objects["signature"]) for value in signature), default=1)
        creature = sim.world.creature
        readout.paint_readout(painter, strip, creature.smell(), max(strongest, 1), creature.signal)

    def _draw_ranges(self, painter: QPainter, camera: Camera) -> None:
        model, colour = self.session.sim.model, theme.colours().dot
        painter.setPen(pen(theme.faded(colour, 0.3)))
        painter.setBrush(theme.faded(colour, 0.07))
        for x, y in zip(model.objects["x"][:200], model.objects["y"][:200], strict=True):
            for reach in (model.world.far, model.world.near):
                painter.drawEllipse(camera.pixel(x, y), reach * camera.scale, reach * camera.scale)

    def _draw_trail(self, painter: QPainter, camera: Camera) -> None:
        world, colours = self.session.sim.model.world, theme.colours()
        starts, ends = map(
            camera.to_view, self.trail.segments(min(8 * world.increment, world.width / 2, world.height / 2))
        )
        for shade, part in enumerate(np.array_split(np.arange(len(starts)), _TRAIL_SHADES), 1):
            painter.setPen(pen(theme.mix(colours.ground, colours.accent, 0.2 + 0.7 * shade / _TRAIL_SHADES), 2))
            draw_lines(painter, starts[part], ends[part])

    def _draw_selection(self, painter: QPainter, camera: Camera) -> None:
        accent, radius = theme.colours().accent, max(25 * camera.scale, 11)
        painter.setPen(pen(accent, 1.5))
        painter.setBrush(theme.faded(accent, 0.15))
        for kind in (WorldObjects, Creatures):
            things = self.session.selected(kind)
            for x, y in zip(things.x, things.y, strict=True):
                painter.drawEllipse(camera.pixel(x, y), radius, radius)

    def _draw_creature(self, painter: QPainter, camera: Camera, *, vectors: bool) -> None:
        for creature in Creatures(self.session.sim, self.session.sim.model.creatures.ids):
            painter.save()
            painter.translate(camera.pixel(creature.x, creature.y))
            painter.rotate(-creature.heading)
            angle, reach = math.radians(creature.whisker_angle), creature.whisker_length * camera.scale
            for side in (-1, 1):
                tip = QPointF(reach * math.cos(angle), side * reach * math.sin(angle))
                painter.setPen(pen(theme.colours().muted, 1))
                painter.drawLine(QPointF(11 * camera.scale, 0), tip)
                painter.setPen(pen(theme.colours().dot, 3.5))
                painter.drawPoint(tip)
            draw_sprite(painter, "creature", max(_CREATURE_SIDE * camera.scale, 18), vectors=vectors)
            painter.restore()
