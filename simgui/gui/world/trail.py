"""Where the creature has lately been."""

import numpy as np

from simgui.engine import Tap
from simgui.model.columns import Floats, Ids
from simgui.simulation import Simulation

_LENGTH = 600


class Trail:
    """Follows every step, however many a frame spans, and the user's pushes too."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._step = sim.steps
        self.points: Floats = np.zeros((0, 2))
        sim.watchers.append(Tap("creatures", sim.world.creature.ids, ("x", "y"), self._receive))

    def catch_up(self) -> None:
        if self._sim.steps < self._step:
            self.points = self.points[:0]
        creatures = self._sim.model.creatures
        self._receive(np.array([self._sim.steps]), np.array([[creatures["x"][0], creatures["y"][0]]]))

    def segments(self, longest: float) -> tuple[Floats, Floats]:
        """Starts and ends, without the jumps of a drag or of wrapping round an edge."""
        walked = np.hypot(*np.diff(self.points, axis=0).T) <= longest
        return self.points[:-1][walked], self.points[1:][walked]

    def _receive(self, steps: Ids, points: Floats) -> None:
        joined = np.concatenate((self.points, points[-_LENGTH * 8 :]))
        moved = np.concatenate(([True], np.diff(joined, axis=0).any(axis=1)))
        self.points, self._step = joined[moved][-_LENGTH:], int(steps[-1])
