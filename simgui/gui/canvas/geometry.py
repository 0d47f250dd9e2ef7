"""Where things lie in the view, and which of them are near a point."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF

from simgui.editing.handles import Rows
from simgui.gui.canvas.boxes import RADIUS, Framed, Outline
from simgui.gui.canvas.scene import Arrow, Scene, along, inside
from simgui.gui.drawing.camera import Camera
from simgui.model.columns import Column, Floats, Ids
from simgui.model.network import NOBODY

DISC_RADIUS = 7.5
MOST_CURVES = 4000
_SMALLEST_DETAIL = 0.3
_LANE = 0.62
_SAME_APPROACH = np.radians(7)
_ARROW_GAP, _ARROW_REACH = 0.55, 1.2
_DISC_GAP, _WIDEST_FAN = 0.56, 1.7
_MARGIN = 90
_MOST_TAGS = 50
_BRUSH = 5
_DENSE_FAN_IN = 8


class Curves:
    """Links in detail: cubic curves in pixels, as complex numbers, that end at the centres of their discs.

    Links that reach a target from one direction, and links with an opposite, bend into lanes of their own.
    At a cell, a link stops at the edge of the box; `ends` has the centres themselves.
    """

    def __init__(self, geometry: Geometry, rows: Ids) -> None:
        self.rows = rows
        neurons, ids, scale = geometry.model.neurons, geometry.model.links["id"][rows], geometry.scale
        sources, targets = geometry.ends(rows)
        opposed = np.isin(targets * len(neurons) + sources, sources * len(neurons) + targets)
        scene = geometry.scene
        start, end = self.ends = [geometry.pixels(each) @ (1, 1j) for each in (sources, targets)]
        self.at_cells = [scene.box_of[each] != NOBODY for each in (sources, targets)]
        loop = (sources == targets) | (self.at_cells[0] & (scene.box_of[sources] == scene.box_of[targets]))
        length, back = np.abs(start - end), np.angle(start - end)
        approach = np.where(loop, 99, np.round(back / _SAME_APPROACH) % round(2 * np.pi / _SAME_APPROACH))
        rank, crowd = _ranks(targets * 100 + approach.astype(np.int64), length, ids)
        bend = (rank + 0.55 * opposed) * np.minimum(_LANE, 2.4 / crowd)
        facing = -0.6 + rank * 2 * np.pi / np.maximum(crowd, 4)
        leave = np.exp(1j * np.where(loop, facing - 0.5, back + np.pi - bend))
        arrive = direct = np.exp(1j * np.where(loop, facing + 0.4, back + bend))
        for column, arrow in (("sensor", 1j), ("motor", -1j)):
            arrive = _clear_of(arrow, arrive, neurons[column][targets].astype(bool) & ~self.at_cells[1])
        arrive = _apart(arrive, np.where(self.at_cells[1] | loop, -1 - np.arange(len(rows)), targets))
        first = start + leave * scene.reach(sources, leave) * scale
        last = end + arrive * (scene.reach(targets, arrive) + DISC_RADIUS * 0.7) * scale
        handle = np.where(loop, 30 * scale, np.minimum(np.abs(last - first) / 2.6, 60 * scale))
        self.straight = ~loop & (bend == 0) & (np.abs(arrive - direct) < 0.45)
        handle[self.straight] = 0
        self.points = np.column_stack((first, first + leave * handle, last + arrive * handle, last))

    @property
    def discs(self) -> Floats:
        return as_pairs(self.points[:, 3])

    def sampled(self, pieces: int = 12) -> Column:
        return along(self.points, pieces)


class Geometry:
    """Valid until the scene, the camera, the view's size, an input or output, or the rows of the links change."""

    def __init__(
        self, scene: Scene, camera: Camera, view: QRectF, neurons: Sequence[int] = (), links: Sequence[int] = ()
    ) -> None:
        """The links from these `neurons`, and these `links`, are drawn even where their group's are folded away."""
        self._unfolded = neurons, links
        self.scene, self.model, self.camera, self.scale, self.view = scene, scene.model, camera, camera.scale, view
        self.radius = max(RADIUS * camera.scale, 1.5)
        self.sight = self.in_scene(view).adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
        seen = inside(scene.free_points, self.sight)
        self.visible, self.centres = scene.free[seen], camera.to_view(scene.free_points[seen])
        """The rows and the pixels of the neurons in sight, apart from cells."""

    def in_scene(self, area: QRectF) -> QRectF:
        return QRectF(*(QPointF(*self.camera.to_scene(corner)) for corner in (area.topLeft(), area.bottomRight())))

    def pixels(self, rows: Ids) -> Floats:
        """The centres of these rows of the neurons."""
        return self.camera.to_view(self.scene.points[rows]) if len(rows) else np.zeros((0, 2))

    def pixels_of(self, things: Rows) -> Floats:
        """The centres of neurons, or of boxes."""
        if things.table is self.model.neurons:
            return self.pixels(things.table.rows(things.ids))
        return self.camera.to_view(things.positions)

    def showing[F: Framed](self, things: list[F]) -> list[F]:
        return [thing for thing in things if thing.rect.intersects(self.sight)]

    @cached_property
    def tags(self) -> dict[Outline, QRectF]:
        """In the scene, the name tag of each outline in sight."""
        outlines = self.showing(self.scene.outlines)
        return {
            each: each.tag_at(self.scale, outlines) if len(outlines) <= _MOST_TAGS else each.tag for each in outlines
        }

    @property
    def arrows(self) -> list[Arrow]:
        return self.scene.arrows if self.model.preferences.show_links else []

    @cached_property
    def arrows_in_sight(self) -> list[Arrow]:
        """A curve stays between its four points."""
        points, sight = np.array([arrow.points for arrow in self.arrows]).reshape(-1, 4), self.sight
        x, y = points.real, points.imag
        beyond = np.array([x < sight.left(), x > sight.right(), y < sight.top(), y > sight.bottom()])
        return [self.arrows[index] for index in np.flatnonzero(~beyond.all(axis=2).any(axis=0))]

    def ends(self, rows: Ids | slice) -> tuple[Ids, Ids]:
        """The neuron rows at the two ends of these link rows."""
        neurons, links = self.model.neurons, self.model.links
        return neurons.rows(links["source"][rows]), neurons.rows(links["target"][rows])

    def in_sight(self, starts: Floats, ends: Floats) -> Column:
        """A line is out of sight if both its ends lie beyond one side of the view."""
        size = self.view.width(), self.view.height()
        beyond = ((starts < 0) & (ends < 0)) | ((starts > size) & (ends > size))
        return ~(beyond[:, 0] | beyond[:, 1])

    @cached_property
    def folded(self) -> Column:
        """For each row of the links, whether it is left out: those within a memory would only hide its pattern."""
        links, folded = self.model.links, np.zeros(len(self.model.links), bool)
        for outline in self.scene.outlines:
            if outline.role.sets_members:
                inner = np.isin(links["source"], outline.members) & np.isin(links["target"], outline.members)
                folded |= inner & (inner.sum() > _DENSE_FAN_IN * len(outline.members))
        if folded.any():
            folded &= ~(np.isin(links["source"], self._unfolded[0]) | np.isin(links["id"], self._unfolded[1]))
        return folded

    @cached_property
    def curves(self) -> Curves:
        """The links that end in sight, where they are few and large enough to tell apart. Others are plain lines."""
        neurons, links = self.model.neurons, self.model.links
        rows = np.zeros(0, np.int64)
        if self.scale >= _SMALLEST_DETAIL and len(links) and self.model.preferences.show_links:
            seen = np.concatenate([self.visible, *(box.rows for box in self.showing(self.scene.boxes))])
            rows = np.flatnonzero(np.isin(links["target"], neurons["id"][seen]) & ~self.folded)
            rows = rows if len(rows) <= MOST_CURVES else rows[:0]
        return Curves(self, rows)

    def neuron_at(self, point: QPointF, slack: float = 0) -> tuple[int, float] | None:
        """The id of the neuron there, and how far out the point lies, as a share of its radius."""
        distances = np.hypot(*(self.centres - point.toTuple()).T)
        if not len(distances) or distances.min() > max(self.radius, 4) + slack:
            return None
        return int(self.model.neurons["id"][self.visible[distances.argmin()]]), distances.min() / self.radius

    def disc_at(self, point: QPointF) -> int | None:
        distances = np.hypot(*(self.curves.discs - point.toTuple()).T)
        return self._nearest_link(distances, max(DISC_RADIUS * self.scale, 4))

    def line_at(self, point: QPointF) -> int | None:
        return self._nearest_link(distances_from_paths(self.curves.sampled() - _complex(point)), 4)

    def arrow_at(self, point: QPointF) -> int | None:
        if not self.arrows:
            return None
        paths = np.array([arrow.samples for arrow in self.arrows])
        distances = distances_from_paths(paths - complex(*self.camera.to_scene(point)))
        return self.arrows[distances.argmin()].id if distances.min() <= max(8, 5 / self.scale) else None

    def within(self, area: QRectF) -> dict[str, ArrayLike]:
        """By table, the ids of what lies in the area: a loose group wholly, a link by its disc, others by centre."""
        scene, region = self.scene, self.in_scene(area)
        middles = as_pairs(np.array([arrow.middle for arrow in self.arrows]))
        return {
            "neurons": self.model.neurons["id"][scene.free[inside(scene.free_points, region)]],
            "groups": [box.id for box in scene.boxes if region.contains(box.rect.center())]
            + [outline.id for outline in scene.outlines if region.contains(outline.rect)],
            "links": self.model.links["id"][self.curves.rows[inside(self.curves.discs, area)]],
            "projections": np.array([arrow.id for arrow in self.arrows])[inside(middles, region)],
            "texts": [note.id for note in scene.notes if region.contains(note.rect.center())],
        }

    def touched(self, start: QPointF, end: QPointF) -> Ids:
        """The ids of the neurons and cells that a brush passes on its way between two pixels."""
        stroke = np.array([_complex(start), _complex(end)])
        swept = self.in_scene(QRectF(start, end).normalized().adjusted(-1, -1, 1, 1))
        parts = [(self.visible, self.radius)] + [
            (box.rows, box.pitch.max() * self.scale / 2) for box in self.scene.boxes if box.grid.intersects(swept)
        ]
        rows = [
            rows[distances_from_paths(stroke - (self.pixels(rows) @ (1, 1j))[:, None]) <= max(reach, _BRUSH)]
            for rows, reach in parts
        ]
        return self.model.neurons["id"][np.concatenate(rows)]

    def _nearest_link(self, distances: Floats, reach: float) -> int | None:
        if not len(distances) or distances.min() > reach:
            return None
        return int(self.model.links["id"][self.curves.rows[distances.argmin()]])


def as_pairs(points: Column) -> Floats:
    return np.column_stack((points.real, points.imag))


def _clear_of(arrow: complex, directions: Column, has_arrow: Column) -> Column:
    """Squeezes the directions near an arrow aside, in their order, so that no disc lies on it."""
    off = np.angle(directions / arrow)
    aside = np.copysign(_ARROW_GAP + np.abs(off) * (1 - _ARROW_GAP / _ARROW_REACH), off)
    return np.where(has_arrow & (np.abs(off) < _ARROW_REACH), arrow * np.exp(1j * aside), directions)


def _apart(directions: Column, targets: Ids) -> Column:
    """Fans out the directions that crowd one side of a target, in their order, so that no disc hides another."""
    angles = np.angle(directions)
    order = np.lexsort((angles, targets))
    _, first, size = np.unique(targets[order], return_index=True, return_counts=True)
    following = np.arange(1, len(order) + 1)
    following[first + size - 1] = first
    wanted = np.repeat(np.minimum(_DISC_GAP, _WIDEST_FAN / np.maximum(size - 1, 1)), size)
    turned, round_ = angles[order], 2 * np.pi * (following <= np.arange(len(order)))
    for _ in range(12):
        push = np.maximum(wanted - (turned[following] + round_ - turned), 0) / 2
        turned -= push
        turned[following] += push
    angles[order] = turned
    return np.exp(1j * angles)


def _complex(point: QPointF) -> complex:
    return complex(point.x(), point.y())


def distances_from_paths(paths: Column) -> Floats:
    """How near each row of points, joined by straight lines, comes to the origin."""
    start, step = paths[:, :-1], np.diff(paths)
    share = np.clip(-(start * step.conj()).real / (np.abs(step) ** 2 + 1e-9), 0, 1)
    return np.abs(start + share * step).min(axis=1)


def _ranks(groups: Ids, lengths: Floats, ids: Ids) -> tuple[Ids, Ids]:
    """Each link's place in its group, shortest and then oldest first, and the size of that group."""
    order = np.lexsort((ids, lengths, groups))
    _, first, group, size = np.unique(groups[order], return_index=True, return_inverse=True, return_counts=True)
    rank, crowd = np.empty_like(order), np.empty_like(order)
    rank[order], crowd[order] = np.arange(len(order)) - first[group], size[group]
    return rank, crowd
