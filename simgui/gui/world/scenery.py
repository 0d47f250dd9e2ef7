"""Paints the world and what is in it."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPolygonF

from simgui.environments.smell.creatures import Bodies, Creature, Walls
from simgui.environments.smell.parts import WORLD
from simgui.environments.smell.sensing import Senses, placement
from simgui.gui.drawing import theme
from simgui.gui.drawing.camera import Camera
from simgui.gui.drawing.painting import draw_centred, draw_lines, pen
from simgui.gui.drawing.sprites import draw_sprite
from simgui.gui.world.gestures import wall_ends
from simgui.gui.world.trail import Trails, segments
from simgui.model.wiring import Probe
from simgui.model.world import CREATURE_RADIUS, LOOKS, OBJECT_RADIUS, WALL_RADIUS
from simgui.simulation import Simulation

_OBJECT_SIDE = 40 / OBJECT_RADIUS
_CREATURE_SIDE = 50 / CREATURE_RADIUS
"""The side of a drawing, in radii."""
_TRAIL_SHADES = 6
_MOST_RANGES, _MOST_SIGHTED = 200, 4
_MOST_NAMES, _WIDEST_NAME = 20, 90
_BODY = ("look", "x", "y", "heading", "radius", "whisker_angle", "whisker_length")
_WHISKERS = (Probe(site="left whisker"), Probe(site="right whisker"))


class Scenery:
    """One frame's painter."""

    def __init__(self, painter: QPainter, camera: Camera, sim: Simulation, *, vectors: bool) -> None:
        self._painter, self._camera, self._sim, self._vectors = painter, camera, sim, vectors
        self._colours, self._scale, self._world = theme.colours(), camera.scale, sim.model[WORLD]
        self.area = QRectF(camera.pixel(0, 0), camera.pixel(self._world.width, self._world.height))

    def ground(self) -> None:
        colours, wraps = self._colours, self._world.edges == "wrap"
        self._painter.setPen(pen(colours.outline, 1, Qt.PenStyle.DotLine) if wraps else pen(colours.line, 1.5))
        self._painter.setBrush(colours.ground)
        self._painter.drawRoundedRect(self.area, 6, 6)

    def ranges(self, things: Bodies) -> None:
        """The outer circle is where a smell ends. It is in full within the inner one, or between the inner two."""
        things = things[things.present][:_MOST_RANGES]
        self._painter.setPen(pen(theme.faded(self._colours.dot, 0.3)))
        for x, y, own, signature in _rows(things, "x", "y", "range", "signature"):
            reach, peak = own or self._world, own.peak if own else 0
            radii = {min(max(radius, 0), reach.far) for radius in (reach.far, peak + reach.near, peak - reach.near)}
            for radius in radii - {0} if any(signature) else ():
                hollow = radius == peak - reach.near and reach.near
                self._painter.setBrush(theme.faded(self._colours.dot, 0 if hollow else 0.07))
                self._circle(x, y, radius * self._scale)

    def trails(self, trails: Trails) -> None:
        world, colours = self._world, self._colours
        longest = min(8 * world.increment, world.width / 2, world.height / 2)
        inks = colours.accent, colours.warning, colours.dot, colours.muted
        for number, creature in enumerate(trails.creatures):
            self._painter.setPen(pen(theme.mix(colours.ground, colours.muted, 0.5), 1.2))
            draw_lines(self._painter, *map(self._camera.to_view, segments(trails.previous(creature), longest)))
            starts, ends = map(self._camera.to_view, segments(trails.points(creature), longest))
            for shade, part in enumerate(np.array_split(np.arange(len(starts)), _TRAIL_SHADES), 1):
                ink = theme.mix(colours.ground, inks[number % len(inks)], 0.2 + 0.7 * shade / _TRAIL_SHADES)
                self._painter.setPen(pen(ink, 2))
                draw_lines(self._painter, starts[part], ends[part])

    def walls(self, walls: Walls, *, selected: bool = False) -> None:
        starts, ends = (self._camera.to_view(wall_ends(walls)[:, end]) for end in range(2))
        colour = self._colours.accent if selected else self._colours.muted
        self._painter.setPen(pen(colour, max(2 * WALL_RADIUS * self._scale, 3)))
        draw_lines(self._painter, starts, ends)
        self._painter.setPen(pen(colour, 1.5))
        self._painter.setBrush(self._colours.field)
        for x, y in np.concatenate((starts, ends)).tolist() if selected else ():
            self._painter.drawEllipse(QPointF(x, y), 4.5, 4.5)

    def halos(self, things: Bodies) -> None:
        self._painter.setPen(pen(self._colours.accent, 1.5))
        self._painter.setBrush(theme.faded(self._colours.accent, 0.15))
        for x, y, radius in _rows(things, "x", "y", "radius"):
            self._circle(x, y, max((1.3 * radius + 9) * self._scale, 11))

    def rays(self, followed: Creature) -> None:
        """Each ends in a dot of the colour that it sees. In a crowd, only the followed creature's are drawn."""
        creatures, painter = self._sim.world.creatures, self._painter
        sighted = creatures[creatures.eyes.astype(bool) & creatures.present]
        painter.save()
        painter.setClipRect(self.area.adjusted(-4, -4, 4, 4))
        for creature in sighted if len(sighted) <= _MOST_SIGHTED else sighted[sighted.ids == followed.ids[0]]:
            eyes, centre, heading = creature.eyes, self._camera.pixel(creature.x, creature.y), creature.heading
            for ray, (nearness, distance, *colour) in enumerate(creature.sight().tolist(), 1):
                angle = math.radians(heading + eyes.angle(ray))
                end = centre + QPointF(math.cos(angle), -math.sin(angle)) * distance * eyes.range * self._scale
                painter.setPen(pen(theme.faded(self._colours.dot, 0.6 if nearness else 0.25)))
                painter.drawLine(centre, end)
                if nearness:
                    painter.setPen(pen(self._colours.text))
                    painter.setBrush(QColor.fromRgbF(*colour))
                    painter.drawEllipse(end, 3, 3)
        painter.restore()

    def objects(self) -> None:
        things = self._sim.world.objects
        rows = _rows(things, "x", "y", "kind", "radius", "speed", "heading")
        for (x, y, kind, radius, speed, heading), present in zip(rows, things.present.tolist(), strict=True):
            with self._at(x, y, present):
                draw_sprite(self._painter, kind, side := self._object_side(radius), vectors=self._vectors)
                if speed:
                    self._chevron(side / 2 + 3, heading)

    def food_bars(self) -> None:
        """What is left of each. They go on top, since whoever eats would hide them."""
        things = self._sim.world.objects
        food = things[things.food.astype(bool) & things.present]
        for (x, y, radius, whole), bites in zip(_rows(food, "x", "y", "radius", "food"), food.bites_taken, strict=True):
            side = self._object_side(radius)
            start, length = self._camera.pixel(x, y) + QPointF(-0.3 * side, side / 2 + 2), QPointF(0.6 * side, 0)
            for colour, part in ((self._colours.line, 1.0), (self._colours.dot, max(1 - bites / whole.bites, 0.0))):
                self._painter.setPen(pen(colour, 3))
                self._painter.drawLine(start, start + length * float(part))

    def creatures(self) -> None:
        creatures, custom = self._sim.world.creatures, defaultdict(list)
        sensors = Senses.of(self._sim.engine).inputs
        for role, row in zip(sensors.roles, sensors.owners.tolist(), strict=True):
            if role.site == "custom" and "site" not in role.unused():
                custom[row].append(role)
        states = zip(creatures.present.tolist(), creatures.bumped.tolist(), creatures.bump_side.tolist(), strict=True)
        for row, (values, (present, bumped, bump_side)) in enumerate(
            zip(_rows(creatures, *_BODY), states, strict=True)
        ):
            body = dict(zip(_BODY, values, strict=True))
            side = self._creature_side(body["radius"])
            with self._at(body["x"], body["y"], present):
                self._painter.rotate(-body["heading"])
                self._sensors(body, [*_WHISKERS, *custom[row]])
                upright = 0 if body["look"] in LOOKS else body["heading"]  # objects are not drawn from above
                self._painter.rotate(upright)
                draw_sprite(self._painter, body["look"], side, vectors=self._vectors)
                self._painter.rotate(-upright)
                if bumped:
                    self._spark(body["radius"] * self._scale, bump_side)

    def name_tags(self, followed: Creature) -> dict[str, QRectF]:
        """Below each creature or else above it. The followed one chooses first, and in a crowd some go without."""
        creatures, tags = self._sim.world.creatures, dict[str, QRectF]()
        if not 1 < len(creatures) <= _MOST_NAMES:
            return tags
        metrics, area = QFontMetricsF(theme.font(10, bold=True)), self.area
        rows = sorted(_rows(creatures, "name", "x", "y", "radius"), key=lambda row: row[0] != followed.name)
        for name, x, y, radius in rows:
            tag = QRectF(0, 0, min(metrics.horizontalAdvance(name), _WIDEST_NAME) + 6, metrics.height())
            tag.moveCenter(self._camera.pixel(x, y))
            gap = (self._creature_side(radius) + tag.height()) / 2
            tag.translate(max(area.left() - tag.left(), 0) + min(area.right() - tag.right(), 0), 0)
            places = filter(area.contains, (tag.translated(0, by) for by in (gap, -gap)))
            if free := [place for place in places if not any(map(place.intersects, tags.values()))]:
                tags[name] = free[0]
        return tags

    def names(self, followed: Creature) -> None:
        painter, colours = self._painter, self._colours
        for name, tag in self.name_tags(followed).items():
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.faded(colours.ground, 0.75))
            painter.drawRoundedRect(tag, 4, 4)
            painter.setFont(theme.font(10, bold=name == followed.name))
            painter.setPen(colours.text if name == followed.name else colours.muted)
            text = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _WIDEST_NAME)
            draw_centred(painter, tag.center().x(), tag.center().y(), text)

    def ghost(self, creature: Creature, x: float, y: float, heading: float) -> None:
        side = self._creature_side(creature.radius)
        self._painter.setPen(pen(self._colours.text, 1.2, Qt.PenStyle.DashLine))
        self._painter.setBrush(theme.faded(self._colours.field, 0.6))
        self._circle(x, y, 0.55 * side)
        with self._at(x, y, True):
            self._painter.setOpacity(0.6)
            self._painter.rotate(-heading if creature.look in LOOKS else 0)
            draw_sprite(self._painter, creature.look, side, vectors=self._vectors)

    def _creature_side(self, radius: float) -> float:
        return max(_CREATURE_SIDE * radius * self._scale, 18)

    def _object_side(self, radius: float) -> float:
        return max(_OBJECT_SIDE * radius * self._scale, 14)

    def _sensors(self, body: dict[str, Any], probes: list[Probe]) -> None:
        for angle, reach in {placement(probe, body) for probe in probes}:
            tip = QPointF(math.cos(math.radians(angle)), -math.sin(math.radians(angle))) * reach * self._scale
            self._painter.setPen(pen(self._colours.muted, 1))
            self._painter.drawLine(QPointF(0.9 * body["radius"] * self._scale * (abs(angle) <= 90), 0), tip)
            self._painter.setPen(pen(self._colours.dot, 4))
            self._painter.drawPoint(tip)

    def _spark(self, radius: float, side: float) -> None:
        angles, reaches = np.linspace(0, 2 * np.pi, 14, endpoint=False), np.tile((7, 3.2), 7)
        star = reaches * np.exp(1j * angles) + (radius + 3) * np.exp(-1j * math.radians(side))
        self._painter.setPen(pen(self._colours.field, 1))
        self._painter.setBrush(self._colours.warning)
        self._painter.drawPolygon(QPolygonF([QPointF(corner.real, corner.imag) for corner in star.tolist()]))

    def _chevron(self, distance: float, heading: float) -> None:
        self._painter.rotate(-heading)
        self._painter.setPen(pen(self._colours.muted, 1.5))
        self._painter.drawPolyline([QPointF(distance, -4), QPointF(distance + 4, 0), QPointF(distance, 4)])

    def _circle(self, x: float, y: float, radius: float) -> None:
        self._painter.drawEllipse(self._camera.pixel(x, y), radius, radius)

    @contextmanager
    def _at(self, x: float, y: float, present: bool) -> Iterator[None]:
        """What has been eaten leaves a ghost, which can still be selected."""
        self._painter.save()
        self._painter.translate(self._camera.pixel(x, y))
        self._painter.setOpacity(1 if present else 0.18)
        yield
        self._painter.restore()


def _rows(things: Bodies, *columns: str) -> Iterator[tuple[Any, ...]]:
    return zip(*(things.column(name).tolist() for name in columns), strict=True)
