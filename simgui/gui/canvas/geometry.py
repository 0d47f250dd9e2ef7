"""Where neurons and links lie in the view, and what is under the mouse."""

from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from simgui.gui.camera import Camera
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids

RADIUS = 17.0
DISC_RADIUS = 7.5
MOST_CURVES = 4000
_SMALLEST_DETAIL = 0.3
_LANE = 0.62
_SAME_APPROACH = np.radians(7)
_ARROW_GAP, _ARROW_REACH = 0.55, 1.2
_MARGIN = 90


class Curves:
    """Links in detail: cubic curves in pixels, as complex numbers, that end at the centres of their discs.

    Links that reach a target from one direction, and links with an opposite, bend into lanes of their own.
    """

    def __init__(self, geometry: "Geometry", rows: Ids) -> None:
        self.rows = rows
        neurons, ids, scale = geometry.model.neurons, geometry.model.links["id"][rows], geometry.scale
        sources, targets = geometry.ends(rows)
        opposed = np.isin(targets * len(neurons) + sources, sources * len(neurons) + targets)
        at = geometry.centres[:, 0] + 1j * geometry.centres[:, 1]
        start, end = at[sources], at[targets]
        loop, length, back = sources == targets, np.abs(start - end), np.angle(start - end)
        approach = np.where(loop, 99, np.round(back / _SAME_APPROACH) % round(2 * np.pi / _SAME_APPROACH))
        rank, crowd = _ranks(targets * 100 + approach.astype(np.int64), length, ids)
        bend = (rank + 0.55 * opposed) * np.minimum(_LANE, 2.4 / crowd)
        facing = -0.6 + rank * 2 * np.pi / np.maximum(crowd, 4)
        leave = np.exp(1j * np.where(loop, facing - 0.5, back + np.pi - bend))
        arrive = direct = np.exp(1j * np.where(loop, facing + 0.4, back + bend))
        for column, arrow in (("sensor", 1j), ("motor", -1j)):
            arrive = _clear_of(arrow, arrive, neurons[column][targets].astype(bool))
        first, last = start + leave * RADIUS * scale, end + arrive * (RADIUS + DISC_RADIUS * 0.7) * scale
        handle = np.where(loop, 30 * scale, np.minimum(np.abs(last - first) / 2.6, 60 * scale))
        self.straight = ~loop & (bend == 0) & (np.abs(arrive - direct) < 0.3)
        handle[self.straight] = 0
        self.points = np.column_stack((first, first + leave * handle, last + arrive * handle, last))

    @property
    def discs(self) -> Floats:
        return as_pairs(self.points[:, 3])

    def sampled(self, pieces: int = 12) -> Column:
        t = np.linspace(0, 1, pieces + 1)
        return self.points @ np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])


class Geometry:
    """Valid until the camera, the view's size, a position, an arrow or the rows of a table change."""

    def __init__(self, model: Model, camera: Camera, view: QRectF) -> None:
        self.model, self.scale, self.view = model, camera.scale, view
        neurons = model.neurons
        self.centres = camera.to_view(np.column_stack((neurons["x"], neurons["y"])))
        self.radius = max(RADIUS * camera.scale, 1.5)
        x, y = self.centres.T
        edge = view.adjusted(*(np.array([-1, -1, 1, 1]) * _MARGIN * camera.scale))
        # One bit for each side of the view that a neuron lies beyond: a link whose ends share one is out of sight.
        sides = (x < edge.left(), x > edge.right(), y < edge.top(), y > edge.bottom())
        self._beyond = np.packbits(np.column_stack(sides), axis=1)[:, 0]
        self.visible = np.flatnonzero(self._beyond == 0)

    def ends(self, rows: Ids | slice) -> tuple[Ids, Ids]:
        """The neuron rows at the two ends of these link rows."""
        neurons, links = self.model.neurons, self.model.links
        return neurons.rows(links["source"][rows]), neurons.rows(links["target"][rows])

    def in_sight(self, sources: Ids, targets: Ids) -> Column:
        return self._beyond[sources] & self._beyond[targets] == 0

    @cached_property
    def curves(self) -> Curves:
        """The links that end in sight, where they are few and large enough to tell apart. Others are plain lines."""
        neurons, links = self.model.neurons, self.model.links
        rows = np.zeros(0, np.int64)
        if self.scale >= _SMALLEST_DETAIL:
            rows = np.flatnonzero(np.isin(links["target"], neurons["id"][self.visible]))
            rows = rows if len(rows) <= MOST_CURVES else rows[:0]
        return Curves(self, rows)

    def neuron_at(self, point: QPointF, slack: float = 0) -> tuple[int, float] | None:
        """The id of the neuron there, and how far out the point lies, as a share of its radius."""
        distances = np.hypot(*(self.centres[self.visible] - point.toTuple()).T)
        if not len(distances) or distances.min() > max(self.radius, 4) + slack:
            return None
        return int(self.model.neurons["id"][self.visible[distances.argmin()]]), distances.min() / self.radius

    def disc_at(self, point: QPointF) -> int | None:
        distances = np.hypot(*(self.curves.discs - point.toTuple()).T)
        return self._nearest_link(distances, max(DISC_RADIUS * self.scale, 4))

    def line_at(self, point: QPointF) -> int | None:
        path = self.curves.sampled() - complex(point.x(), point.y())
        start, step = path[:, :-1], np.diff(path)
        along = np.clip(-(start * step.conj()).real / (np.abs(step) ** 2 + 1e-9), 0, 1)
        return self._nearest_link(np.abs(start + along * step).min(axis=1), 4)

    def within(self, area: QRectF) -> tuple[Ids, Ids]:
        """The ids of the neurons, and of the links whose discs, lie in the area."""
        neurons, links = self.model.neurons, self.model.links
        link_rows = self.curves.rows[_inside(self.curves.discs, area)]
        return neurons["id"][_inside(self.centres, area)], links["id"][link_rows]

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


def _inside(points: Floats, area: QRectF) -> Column:
    x, y = points.T
    return (x >= area.left()) & (x <= area.right()) & (y >= area.top()) & (y <= area.bottom())


def _ranks(groups: Ids, lengths: Floats, ids: Ids) -> tuple[Ids, Ids]:
    """Each link's place in its group, shortest and then oldest first, and the size of that group."""
    order = np.lexsort((ids, lengths, groups))
    _, first, group, size = np.unique(groups[order], return_index=True, return_inverse=True, return_counts=True)
    rank, crowd = np.empty_like(order), np.empty_like(order)
    rank[order], crowd[order] = np.arange(len(order)) - first[group], size[group]
    return rank, crowd
