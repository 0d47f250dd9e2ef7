"""What handles on neurons and links share: one main number, and a place on the canvas."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from simgui.editing.handles import Rows
from simgui.editing.weights import Scale
from simgui.errors import InvalidValue
from simgui.model.columns import Column, Floats, distinct


class Levelled(Rows):
    """Rows with one main number, their level: a neuron's activation or a link's weight."""

    level: ClassVar[str]

    def limits(self) -> Floats:
        """The lowest and the highest level of each, as two rows."""
        raise NotImplementedError

    def scales(self) -> Scale | Floats:
        """What stands in for a level of 1, and the lowest that makes sense."""
        return Scale()

    def nudge(self, increments: float = 1) -> None:
        """Raise or lower the level by the network's increment, as Up and Down do."""
        levels, (lower, upper) = self.column(self.level), self.limits()
        moved = nudged(levels, self._amount(increments), *self.scales()[:2])
        self.set(**{self.level: np.clip(moved, np.minimum(lower, levels), np.maximum(upper, levels))})

    def randomise(self) -> None:
        """Draw each level evenly from -1 to 1, or from the part of that range within its bounds.

        A weight with a unit is drawn in nanosiemens, millivolts or hundreds of picoamperes.
        """
        with self.sim.edit(f"Randomise {self.level}s"):
            (size, floor), limits = self.scales()[:2], self.limits()
            low, high = (np.clip(end, *limits) for end in (np.maximum(-size, floor), size))
            self.set(**{self.level: self.sim.random().uniform(low, high)})

    def clear(self) -> None:
        """Set each level to 0."""
        with self.sim.edit(f"Clear {self.level}s"):
            self.set(**{self.level: 0.0})

    def _amount(self, increments: float) -> float:
        if not isinstance(increments, Real):
            raise InvalidValue("increments", f"should be a number, not {increments!r}")
        return increments * self.sim.preferences.increment

    def _limits_from(self, column: str) -> Floats:
        rules, codes = distinct(self.column(column))
        pairs = [rule.limits() if rule else (-np.inf, np.inf) for rule in rules]
        return np.array(pairs).reshape(-1, 2)[codes].T


class Placed(Rows):
    """Rows with a place on the canvas."""

    @property
    def positions(self) -> Floats:
        return np.column_stack((self.column("x"), self.column("y")))

    def move_to(self, positions: ArrayLike) -> None:
        """Put them at one (x, y) on the canvas, or at one each."""
        points = as_points(positions)
        x, y = points[0] if len(points) == 1 else points.T
        with self.sim.edit("Move"):
            self.set(x=x, y=y)


def nudged(levels: Any, amount: float, size: Any = 1.0, floor: Any = -np.inf) -> Column:
    """Rounding makes three nudges of 0.1 exactly 0.3, which matters at a threshold."""
    moved = np.maximum(levels + amount * size, np.minimum(floor, levels))
    return np.where(
        np.abs(moved) < 1e3 * size, np.round(np.clip(moved, -1e3 * size, 1e3 * size) / size, 12) * size, moved
    )


def as_points(positions: ArrayLike) -> Floats:
    try:
        points = np.asarray(positions, float)
    except TypeError, ValueError:
        points = np.zeros(0)
    if points.ndim not in (1, 2) or points.shape[-1] != 2:
        raise InvalidValue("at", "should be an (x, y) pair of numbers")
    return points.reshape(-1, 2)


def as_point(position: ArrayLike) -> Floats:
    if len(points := as_points(position)) != 1:
        raise InvalidValue("at", "should be one (x, y) pair of numbers")
    return points[0]
