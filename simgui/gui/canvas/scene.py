"""Where everything lies in the scene, whatever part of it the camera shows."""

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from simgui.gui.canvas.boxes import RADIUS, Box, Note, Outline
from simgui.gui.canvas.image_boxes import box_for
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids, mapped
from simgui.model.network import NOBODY
from simgui.model.table import Table
from simgui.training_data.parts import TRAINING

_LANE = 0.5
_DETOURS = (0, 0.55, -0.55, 0.95, -0.95)
_MOST_AVOIDED = 100
_GAP = 3.0
Edges = tuple[float, float, float, float]
"""The left, top, right and bottom edge of a rectangle."""


def along(points: Column, pieces: int) -> Column:
    """Evenly spaced samples of cubic curves, whose four points are complex numbers on the last axis."""
    return points @ _blend(pieces)


@cache
def _blend(pieces: int) -> Floats:
    t = np.linspace(0, 1, pieces + 1)
    return np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])


@dataclass
class Arrow:
    """A projection's curve, which ends at the tip of its head."""

    id: int
    points: Column
    samples: Column

    @property
    def middle(self) -> complex:
        return self.samples[len(self.samples) // 2]


class Scene:
    """Valid as long as `key` is."""

    def __init__(self, model: Model) -> None:
        self.model, neurons = model, model.neurons
        self.boxes: list[Box] = []
        self.outlines: list[Outline] = []
        for id_ in model.groups.ids.tolist():
            group = model.groups.record(id_)
            if not group["role"].hand_placed:
                self.boxes.append(box_for(model, id_, group))
            elif len(model.members(id_)):
                self.outlines.append(Outline(model, id_, group))
        self._frames = {each.id: each.rect for each in (*self.boxes, *self.outlines)}
        self.notes = [Note(id_, model.texts.record(id_)) for id_ in model.texts.ids.tolist()]
        self.box_of = np.full(len(neurons), NOBODY)
        """For each row of the neurons, its place among the boxes, if it is a cell."""
        for index, box in enumerate(self.boxes):
            self.box_of[box.rows] = index
        self.free = np.flatnonzero(self.box_of == NOBODY)
        """The rows of the neurons that have a place of their own."""
        self.free_points = np.column_stack((neurons["x"][self.free], neurons["y"][self.free]))
        self._edges = np.array([box.rect.getCoords() for box in self.boxes]).reshape(-1, 4)

    @staticmethod
    def key(model: Model) -> object:
        return (
            model.neurons.stamp("x", "y", "group", "label", "motor", "clamped"),
            model[TRAINING].samples,
            model.groups.stamp(*model.groups.fields),
            model.texts.stamp(*model.texts.fields),
            model.projections.stamp(),
        )

    @cached_property
    def points(self) -> Floats:
        """The centre of each row of the neurons."""
        points = np.empty((len(self.box_of), 2))
        points[self.free] = self.free_points
        for box in self.boxes:
            points[box.rows] = box.places()
        return points

    def rects(self) -> list[QRectF]:
        """What groups and texts cover."""
        thumbnails = [rect for outline in self.outlines for rect, _ in outline.patterns]
        return [each.rect for each in (*self.boxes, *self.outlines, *self.notes)] + thumbnails

    def extent(self, neuron_margin: float, margin: float) -> QRectF:
        """Everything, with these margins. It is null if there is nothing."""
        whole = _around(self.free_points, neuron_margin)
        for rect in self.rects():
            whole |= rect.adjusted(-margin, -margin, margin, margin)
        samples = np.array([arrow.samples for arrow in self.arrows]).ravel()
        return whole | _around(np.column_stack((samples.real, samples.imag)), margin)

    def is_vacant(self, area: QRectF) -> bool:
        near = inside(self.free_points, area.adjusted(-RADIUS, -RADIUS, RADIUS, RADIUS))
        return not near.any() and not any(map(area.intersects, self.rects()))

    def reach(self, rows: Ids, directions: Column) -> Floats:
        """How far it is from each neuron's centre to its rim, or for a cell to the edge of its box."""
        reach, cells = np.full(len(rows), RADIUS), self.box_of[rows] != NOBODY
        if cells.any():
            edges = self._edges[self.box_of[rows[cells]]]
            reach[cells] = _to_edge(self.points[rows[cells]] @ (1, 1j), directions[cells], edges)
        return reach

    @cached_property
    def arrows(self) -> list[Arrow]:
        """Projections between the same two things fan out, and each goes round the boxes in its way."""
        table = self.model.projections
        columns = [f"{end}_{kind}" for end in ("source", "target") for kind in ("neuron", "group")]
        rows = zip(table.ids.tolist(), *(table.read(column, table.ids).tolist() for column in columns), strict=True)
        ends = {id_: [self._end(*row[:2]), self._end(*row[2:])] for id_, *row in rows}
        crowds, seen, arrows = Counter(map(frozenset, ends.values())), Counter[frozenset[Edges]](), []
        looped = [(x1 + 15, y1 - 55, x2 - 15, y1) for (x1, y1, x2, _), *other in map(list, crowds) if not other]
        obstacles = np.vstack([self._edges, *looped])
        for id_, (source, target) in ends.items():
            rank = seen[pair := frozenset((source, target))]
            seen[pair] += 1
            if source == target:
                points = _loop(source, rank)
            else:
                lane = (rank - (crowds[pair] - 1) / 2) * min(_LANE, 2.4 / crowds[pair]) * (1 if source < target else -1)
                tries = (_curve(source, target, lane + turn) for turn in _DETOURS)
                few = len(ends) < _MOST_AVOIDED
                points = min(tries, key=lambda curve: _crossings(curve, obstacles)) if few else next(tries)
            arrows.append(Arrow(id_, points, along(points, 32)))
        return arrows

    def way_to(self, arrow: Arrow, group: int) -> tuple[complex, complex]:
        """From the edge of a group to the middle of an arrow."""
        return _way(self._edges_of(group), arrow.middle)

    def modulations(self) -> list[tuple[complex, complex]]:
        """From each modulator to the middle of its projections, and to the groups or neurons that its links reach."""
        model, ways = self.model, []

        def active(table: Table) -> Ids:
            rows = np.flatnonzero(table["modulator"] != NOBODY)
            return rows[mapped(table["learning"][rows], lambda rule: bool(rule and rule.modulated), bool)]

        links, projections = model.links, model.projections
        rows = active(links)
        groups = model.neurons.read("group", targets := links["target"][rows])
        ends = np.column_stack((links["modulator"][rows], np.where(groups == NOBODY, targets, NOBODY), groups))
        for modulator, *target in np.unique(ends, axis=0)[:_MOST_AVOIDED].tolist():
            if (first := self._end(modulator)) != (last := self._end(*target)):
                ways.append(tuple(_curve(first, last, 0.0)[::3]))
        rows = active(projections)[:_MOST_AVOIDED]
        modulators = dict(zip(projections["id"][rows].tolist(), projections["modulator"][rows].tolist(), strict=True))
        modulated = (arrow for arrow in self.arrows if arrow.id in modulators)
        return ways + [_way(self._end(modulators[arrow.id]), arrow.middle) for arrow in modulated]

    def _edges_of(self, group: int) -> Edges:
        return cast(Edges, self._frames.get(group, QRectF(0, 0, 1, 1)).getCoords())

    def _end(self, neuron: int, group: int = NOBODY) -> Edges:
        """Those of a group or, if there is none, of a neuron or the box that holds it."""
        if group != NOBODY:
            return self._edges_of(group)
        (row,) = self.model.neurons.rows(np.array([neuron]))
        if self.box_of[row] != NOBODY:
            return self._edges_of(self.boxes[self.box_of[row]].id)
        x, y = (self.model.neurons[axis][row] for axis in "xy")
        return x - RADIUS, y - RADIUS, x + RADIUS, y + RADIUS


def _crossings(points: Column, obstacles: Floats) -> int:
    samples, (left, top, right, bottom) = along(points, 16)[3:-3, None], obstacles.T
    x, y = samples.real, samples.imag
    return int(((x > left - 12) & (x < right + 12) & (y > top - 16) & (y < bottom + 16)).sum())


def inside(points: Floats, area: QRectF) -> Column:
    x, y = points.T
    return (x >= area.left()) & (x <= area.right()) & (y >= area.top()) & (y <= area.bottom())


def _around(points: Floats, margin: float) -> QRectF:
    if not len(points):
        return QRectF()
    return QRectF(QPointF(*points.min(axis=0) - margin), QPointF(*points.max(axis=0) + margin))


def _to_edge(starts: Column | complex, directions: Column | complex, edges: Floats | Edges) -> Floats:
    left, top, right, bottom = np.asarray(edges).T
    x, y = directions.real, directions.imag
    across = np.where(x > 0, right - starts.real, starts.real - left) / np.maximum(np.abs(x), 1e-9)
    down = np.where(y > 0, bottom - starts.imag, starts.imag - top) / np.maximum(np.abs(y), 1e-9)
    return np.minimum(across, down)


def _centre(edges: Edges) -> complex:
    return complex(edges[0] + edges[2], edges[1] + edges[3]) / 2


def _way(edges: Edges, point: complex) -> tuple[complex, complex]:
    return _exit(edges, np.exp(1j * np.angle(point - _centre(edges)))), point


def _exit(edges: Edges, direction: complex) -> complex:
    return _centre(edges) + direction * (float(_to_edge(_centre(edges), direction, edges)) + _GAP)


@lru_cache(maxsize=10_000)  # most ends stay where they were from one scene to the next
def _curve(source: Edges, target: Edges, bend: float) -> Column:
    heading = np.angle(_centre(target) - _centre(source))
    leave, arrive = np.exp(1j * (heading - bend)), -np.exp(1j * (heading + bend))
    first, last = _exit(source, leave), _exit(target, arrive)
    handle = abs(last - first) / 3
    return np.array([first, first + leave * handle, last + arrive * handle, last])


def _loop(edges: Edges, rank: int) -> Column:
    """Above the box, each further one round the last."""
    middle, half = complex(_centre(edges).real, edges[1] - _GAP), min(20 + 16 * rank, (edges[2] - edges[0]) / 2)
    rise = -1j * (58 + 34 * rank)
    return middle + np.array([-half, -half * 1.9 + rise, half * 1.9 + rise, half])
