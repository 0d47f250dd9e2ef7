"""From states to a layout, by any of the gauge's methods."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from simgui.errors import InvalidValue
from simgui.gauge.descent import Descent
from simgui.gauge.dots import Gauge, Layout
from simgui.gauge.geometry import aligned, distinct, normalised, principal_components, spread
from simgui.gauge.triangulation import triangulate
from simgui.model.columns import Floats
from simgui.progress import report

SAMMON_LIMIT = 5000
"""Sammon's method moves this many dots at most. Later ones are triangulated."""
_STRESS_SAMPLE = 2000
_LARGEST = 1e300
_OUTGROWN = 1e4


@dataclass(frozen=True, eq=False)
class Projection:
    coordinates: Floats
    """An x and a y for each point."""
    stress: float
    """How far the distances between the dots are from those between the points; 0 is exact."""


def sammon(points: ArrayLike) -> Projection:
    """Lay points, one per row, on a plane so that their distances are kept as well as possible.

    Equal points share a place and count once in the stress. Past 5,000 distinct points, a sample of
    that size is laid out, the rest are triangulated, and the stress is an estimate.
    """
    states = as_states(points)
    first, dot_of = distinct(normalised(states)[0])
    order = np.random.default_rng(0).permutation(len(first)) if len(first) > SAMMON_LIMIT else np.arange(len(first))
    layout = Projector().finish(states[first[order]], Layout(), Gauge(max_iterations=2000))
    return Projection(layout.coordinates[order.argsort()[dot_of]], layout.stress)


def as_states(points: ArrayLike) -> Floats:
    try:
        if np.iscomplexobj(points):
            raise TypeError
        states = np.asarray(points, float)
    except TypeError, ValueError, OverflowError:
        raise InvalidValue("points", "should be rows of real numbers, all of the same length") from None
    if states.shape == (0,):
        return states.reshape(0, 0)
    if states.ndim != 2:
        raise InvalidValue("points", f"should be a table with a row for each point, not of shape {states.shape}")
    if not np.isfinite(states).all():
        row, column = np.argwhere(~np.isfinite(states))[0]
        reason = f"row {row + 1}, column {column + 1} is {states[row, column]}; give it a number or remove the row"
        raise InvalidValue("points", reason)
    return np.ascontiguousarray(states)


def is_finished(layout: Layout, count: int, settings: Gauge) -> bool:
    return not count or (layout.settled and len(layout.coordinates) == count and _alike(layout.settings, settings))


def _alike(one: Gauge, other: Gauge) -> bool:
    names = ("method", "across", "up", "min_error", "max_iterations")
    return all(getattr(one, name) == getattr(other, name) for name in names)


class Projector:
    """Improves a layout bit by bit. It changes none of its arguments, so it can work on another thread."""

    def __init__(self) -> None:
        self._descent: Descent | None = None
        self._latest: Layout | None = None

    def finish(self, states: Floats, layout: Layout, settings: Gauge) -> Layout:
        while not is_finished(layout, len(states), settings):
            layout = self.advance(states, layout, settings)
        return layout

    def advance(
        self, states: Floats, layout: Layout, settings: Gauge, moves: float = math.inf, seconds: float = math.inf
    ) -> Layout:
        """Place new states, then make up to `moves` of Sammon's moves, starting none after `seconds`."""
        if not len(states):
            return layout
        if (largest := max(states.max(initial=0), -states.min(initial=0))) > _LARGEST:
            states = np.clip(states, -_LARGEST, _LARGEST)  # the dots of a diverging network must stay finite
        if np.abs(layout.coordinates).max(initial=0) / _OUTGROWN > largest:
            layout = Layout()  # the neuron that shaped it has been deleted
        placed = len(layout.coordinates)
        if settings.method == "pca":
            places = aligned(principal_components(states), layout.coordinates, turn=False)
        elif settings.method == "coordinates":
            places = np.column_stack([_column(states, axis) for axis in (settings.across, settings.up)])
        elif self._descends(len(states), layout, settings):
            return self._descend(states[:SAMMON_LIMIT], layout, settings, moves, time.monotonic() + seconds)
        else:
            places = _extended(states[: placed + SAMMON_LIMIT], layout.coordinates)
        self._descent = None
        sample = spread(len(places), _STRESS_SAMPLE if len(places) > SAMMON_LIMIT else SAMMON_LIMIT)
        return Layout(places, Descent(states[sample], places[sample]).stress, 0, settings, settled=True)

    def _descends(self, count: int, layout: Layout, settings: Gauge) -> bool:
        """Triangulation needs a map to build on: Sammon's method draws it first."""
        placed = len(layout.coordinates)
        if not placed or _is_linear(layout):
            return True
        if settings.method == "triangulation":
            return layout.settings.method == "triangulation" and not layout.settled and layout.iteration > 0
        return count <= SAMMON_LIMIT or placed < SAMMON_LIMIT or (placed == SAMMON_LIMIT and not layout.settled)

    def _descend(self, states: Floats, layout: Layout, settings: Gauge, moves: float, deadline: float) -> Layout:
        earlier = layout.coordinates
        afresh = not len(earlier) or _is_linear(layout)
        if settings.method == "triangulation" and not afresh:
            states = states[: len(earlier)]
        iteration = 0 if afresh or len(earlier) < len(states) else layout.iteration
        if self._descent is None or layout is not self._latest or len(earlier) < len(states):
            start = aligned(principal_components(states), earlier) if afresh else _extended(states, earlier)
            self._descent = Descent(states, start)
        descent, last = self._descent, iteration + moves

        def settled() -> bool:
            return descent.converged or descent.stress <= settings.min_error or iteration >= settings.max_iterations

        while iteration < last and not settled():
            report()
            descent.move()
            iteration += 1
            if time.monotonic() > deadline:
                break
        moved = replace(layout, coordinates=aligned(descent.coordinates, earlier), stress=descent.stress)
        self._latest = replace(moved, iteration=iteration, settings=settings, settled=settled())
        return self._latest


def _is_linear(layout: Layout) -> bool:
    return layout.settings.method in ("pca", "coordinates")


def _extended(states: Floats, places: Floats) -> Floats:
    """The places, and after them those of the states that have none yet."""
    while (placed := len(places)) < len(states):
        report()
        anchors, batch = spread(placed, SAMMON_LIMIT), states[placed : placed + _batch(placed)]
        places = np.concatenate((places, triangulate(batch, states[anchors], places[anchors])))
    return places


def _batch(placed: int) -> int:
    """States of one batch cannot see each other, so it stays small beside the map it joins."""
    return min(1 + placed // 4, SAMMON_LIMIT)


def _column(states: Floats, number: int) -> Floats:
    return states[:, number - 1] if number <= states.shape[1] else np.zeros(len(states))
