"""A flow seen in the plane of two of its variables."""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simgui.dynamics.equilibria import FixedPoint, points_of, solved
from simgui.dynamics.flows import Flow
from simgui.model.columns import Floats

Range = tuple[float, float]
MOST_SETTLED = 10
_GRID, _ARROW_EVERY = 61, 4


class Portrait(NamedTuple):
    arrows: Floats
    """Four rows: x, y, and their rates of change."""
    nullclines: tuple[Floats, Floats]
    """Where the first variable stands still, and where the second does. Each has two rows, with NaN for a gap."""


@dataclass(frozen=True)
class Plane:
    flow: Flow
    names: tuple[str, ...]
    """Two variables, or the only one."""
    held: tuple[tuple[str, float], ...] = ()
    """Other variables that keep these values. The rest are wherever they would settle."""

    @property
    def rows(self) -> list[int]:
        return [list(self.flow.variables).index(name) for name in self.names]

    def rates(self, coordinates: Floats) -> Floats:
        """Those of its variables, at these values of them."""
        flow, held = self.flow, dict(self.held)
        start = np.array([held.get(name, each.start) for name, each in flow.variables.items()])
        points = np.repeat(start[:, None], coordinates.shape[1], axis=1)
        points[self.rows] = coordinates
        free = np.array([name not in (*self.names, *held) for name in flow.variables])
        points, settled = solved(lambda points, _: flow.rates(points), points, free, flow.sizes, iterations=12)
        return np.where(settled, flow.rates(points)[self.rows], np.nan)


@functools.lru_cache(64)
def can_settle(plane: Plane) -> bool:
    """Whether the other variables have a rest, unlike a clock or a phase, and are few enough to solve for."""
    flow = plane.flow
    near = (flow.start[:, None] + np.outer(flow.sizes, (-0.1, 0.0, 0.1)))[plane.rows]
    return len(flow.variables) <= MOST_SETTLED + len(plane.names) and bool(np.isfinite(plane.rates(near)).any())


@functools.lru_cache(64)
def fixed_points_in(plane: Plane) -> list[FixedPoint]:
    return points_of(plane.flow, dict(plane.held))


@functools.lru_cache(64)
def portrait(plane: Plane, across: Range, up: Range) -> Portrait:
    grid = np.array(np.meshgrid(np.linspace(*across, _GRID), np.linspace(*up, _GRID)))
    rates = plane.rates(grid.reshape(2, -1)).reshape(grid.shape)
    sparse = slice(_ARROW_EVERY // 2, None, _ARROW_EVERY)
    arrows = np.concatenate([grid, rates])[:, sparse, sparse].reshape(4, -1)
    return Portrait(arrows, (zero_contour(grid, rates[0]), zero_contour(grid, rates[1])))


@functools.lru_cache(64)
def natural_ranges(plane: Plane) -> tuple[Range, ...]:
    """For each variable, what holds its start, its threshold and the fixed points, with room around them."""
    flow, ranges = plane.flow, list[Range]()
    for name, row in zip(plane.names, plane.rows, strict=True):
        variable, rule, size = flow.variables[name], flow.cells[flow.owners[name]].rule, flow.sizes[row]
        if variable.column == "activation" and math.isfinite(np.ptp(rule.limits())) and np.ptp(rule.limits()):
            ranges.append(widened(rule.limits(), 0.05, size))
            continue
        values = [variable.start, *(point.state[name] for point in fixed_points_in(plane))]
        values += rule.voltage_range() if variable.column == "voltage" else ()
        if ranges and rule.spikes:  # a recovery variable matters as far as it follows the voltage
            values += _followed(plane, ranges[0])
        ranges.append(widened(values, 0.1 if ranges and rule.spikes else 0.5, size))
    return tuple(ranges)


def widened(values: ArrayLike, share: float, size: float) -> Range:
    """Their range, with a share of it more at each end. Values that are all alike get half of `size`."""
    low, high = np.sort(np.asarray(values, float))[[0, -1]].tolist()
    room = (high - low) * share if high - low > 1e-3 * size else size / 2
    return low - room, high + room


def rounded(low: float, high: float) -> Range:
    """Outwards to round numbers, so that a range which follows changing values mostly stands still."""
    step = 10.0 ** math.floor(math.log10((high - low) / 4))
    step *= 1 if high - low < 12 * step else 2 if high - low < 24 * step else 5
    return float(f"{math.floor(low / step + 1e-9) * step:.12g}"), float(f"{math.ceil(high / step - 1e-9) * step:.12g}")


def zero_contour(grid: Floats, values: Floats) -> Floats:
    """Where values on a grid cross 0: a stroke through each triangle of the grid, with NaN after each."""
    points = np.concatenate([grid, values[None]])
    a, b, c, d = (
        points[:, i : len(values) - 1 + i, j : values.shape[1] - 1 + j].reshape(3, -1) for i, j in np.ndindex(2, 2)
    )
    corners = np.concatenate([[a, b, c], [d, b, c]], axis=2).transpose(2, 0, 1)
    corners = corners[np.isfinite(corners).all(axis=(1, 2))]
    following = np.roll(corners, 1, axis=1)
    crossed = (corners[:, :, 2] > 0) != (following[:, :, 2] > 0)  # none of a triangle's edges, or two
    first, last = corners[crossed], following[crossed]
    ends = (first + (last - first) * first[:, 2:] / (first[:, 2:] - last[:, 2:]))[:, :2].reshape(-1, 2, 2)
    return np.concatenate([ends, np.full((len(ends), 1, 2), np.nan)], axis=1).reshape(-1, 2).T


def _followed(plane: Plane, across: Range) -> list[float]:
    """Where the second variable settles, over the middle of the first's range."""
    flow, (first, second) = plane.flow, plane.rows
    points = np.repeat(flow.start[:, None], 9, axis=1)
    points[first] = np.linspace(*widened(across, -0.15, 0), 9)
    points, settled = solved(lambda points, _: flow.rates(points), points, np.arange(len(points)) != first, flow.sizes)
    return points[second, settled].tolist()
