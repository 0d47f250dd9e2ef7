"""Sammon's stress, and its minimisation by L-BFGS one move at a time.

With D the distance between two states and d that between their dots, stress = sum((D - d)² / D) / sum(D).
"""

from collections import deque
from typing import Any

import numpy as np

from simgui.gauge.compiling import kernel
from simgui.gauge.geometry import RESOLUTION, blocks, distances, distinct, normalised
from simgui.model.columns import Floats
from simgui.training_data.samples import Singles

_MEMORY = 12
_PATIENCE, _PROGRESS = 10, 1e-5
"""It has converged when so many moves together gain less than this share of the stress."""
_EXACT = 1e-13


@kernel("f8(f4[:, ::1], f4[:, ::1], f4[:, ::1])")
def _raw_stress(targets: Singles, places: Singles, pull: Singles) -> float:
    """sum((D - d)² / D), with minus half its gradient added to `pull`. Single precision doubles the speed."""
    x, y, pull_x, pull_y = places[0], places[1], pull[0], pull[1]
    total: Any = 0.0
    for i in range(len(x)):
        row, own_x, own_y = targets[i], x[i], y[i]
        raw = sum_x = sum_y = np.float32(0)
        for j in range(i):
            dx, dy = own_x - x[j], own_y - y[j]
            apart = np.sqrt(dx * dx + dy * dy + np.float32(1e-24))
            error = row[j] - apart
            force = error / (row[j] * apart)
            raw += force * error * apart
            sum_x += force * dx
            sum_y += force * dy
            pull_x[j] -= force * dx
            pull_y[j] -= force * dy
        pull_x[i] += sum_x
        pull_y[i] += sum_y
        total += raw
    return total


class Descent:
    """Moves dots downhill from `start`. Equal states share one dot, and count once in the stress."""

    def __init__(self, states: Floats, start: Floats) -> None:
        unit, self._scale = normalised(states)
        first, self._dot_of = distinct(unit)
        unit, count = unit[first], len(first)
        self._targets = np.zeros((count, count), np.float32)  # only the lower triangle is filled
        self._total, stiffness = 0.0, np.full(count, RESOLUTION)
        for rows in blocks(count):
            block = distances(unit[rows], unit[: rows.stop])
            self._targets[rows, : rows.stop] = block
            weights = 1 / block
            for matrix in (block, weights):
                matrix[:, rows] = np.tril(matrix[:, rows], -1)
            self._total += float(block.sum(axis=1).sum(dtype=float))
            stiffness[rows] += weights.sum(axis=1)
            stiffness[: rows.stop] += weights.sum(axis=0)
        self._total = self._total or 1.0
        # Scaling each dot's move by how firmly its neighbours hold it leaves no step size to tune.
        self._preconditioner = np.tile(self._total / (2 * stiffness), 2)
        places = start[first] / self._scale
        self._centre = places.mean(axis=0) if count else np.zeros(2)
        self._places = (places - self._centre).T.ravel()
        self._history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
        self._recent: deque[float] = deque(maxlen=_PATIENCE)
        self.stress, self._gradient = self._measure(self._places)
        self.converged = self.stress < _EXACT

    @property
    def coordinates(self) -> Floats:
        return (self._places.reshape(2, -1).T + self._centre)[self._dot_of] * self._scale

    def move(self) -> None:
        """One iteration. The stress never rises."""
        if not self._recent:
            self._unstick()
        direction = self._direction()
        slope = float(direction @ self._gradient)
        self._recent.append(self.stress)
        for length in 0.4 ** np.arange(12):
            step = length * direction
            stress, gradient = self._measure(self._places + step)
            if stress < self.stress + 1e-4 * length * min(slope, 0):
                change = gradient - self._gradient
                if (curvature := float(step @ change)) > 0:
                    self._history.append((step, change, curvature))
                self._places, self.stress, self._gradient = self._places + step, stress, gradient
                stalled = len(self._recent) == _PATIENCE and self._recent[0] - stress < _PROGRESS * stress
                self.converged = stalled or stress < _EXACT
                return
        self.converged = not self._history
        self._history.clear()

    def _unstick(self) -> None:
        """Dots on one spot or one line feel no sideways force, so feel for it a hair's breadth away."""
        nudge = np.random.default_rng(0).normal(0, RESOLUTION, len(self._places))
        self._gradient = self._measure(self._places + nudge)[1]

    def _measure(self, places: Floats) -> tuple[float, Floats]:
        single = places.astype(np.float32).reshape(2, -1)
        pull = np.zeros_like(single)
        raw = _raw_stress(self._targets, single, pull)
        return raw / self._total, pull.ravel().astype(float) * (-2 / self._total)

    def _direction(self) -> Floats:
        """The two-loop recursion of L-BFGS (Nocedal and Wright, algorithm 7.4)."""
        direction, shares = -self._gradient, []
        for step, change, curvature in reversed(self._history):
            shares.append(step @ direction / curvature)
            direction -= shares[-1] * change
        direction *= self._preconditioner
        if self._history:
            _, change, curvature = self._history[-1]
            direction *= curvature / (change @ (self._preconditioner * change))
        for (step, change, curvature), share in zip(self._history, reversed(shares), strict=True):
            direction += (share - change @ direction / curvature) * step
        return direction
