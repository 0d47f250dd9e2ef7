"""Where the creatures have lately been."""

import numpy as np

from simgui.engine import Tap
from simgui.model.columns import Floats, Ids
from simgui.simulation import Simulation

_LENGTH = 600
_MOST_CREATURES = 12


class Trails:
    """Follows every move, however many a frame spans, and the user's pushes too."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._step = sim.steps
        self._tap: Tap | None = None
        self.points: dict[int, Floats] = {}
        """By the id of the creature."""
        self.catch_up()

    def catch_up(self) -> None:
        sim, creatures, tap = self._sim, self._sim.model.creatures, self._tap
        ids = creatures.ids[:_MOST_CREATURES]
        kept = {} if sim.steps < self._step else self.points
        self.points = {id_: kept.get(id_, np.zeros((0, 2))) for id_ in ids.tolist()}
        if tap is None or tap.every != sim.model.period or not np.array_equal(tap.ids, ids):
            self._tap = Tap("creatures", ids, ("x", "y"), self._receive, sim.model.period)
            sim.watchers[:] = [*(watcher for watcher in sim.watchers if watcher is not tap), self._tap]
        self._receive(np.array([sim.steps]), np.concatenate([creatures.read(axis, ids) for axis in "xy"])[None])

    def segments(self, creature: int, longest: float) -> tuple[Floats, Floats]:
        """Starts and ends, without the jumps of a drag or of wrapping round an edge."""
        points = self.points[creature]
        walked = np.hypot(*np.diff(points, axis=0).T) <= longest
        return points[:-1][walked], points[1:][walked]

    def _receive(self, steps: Ids, places: Floats) -> None:
        for column, (id_, points) in enumerate(self.points.items()):
            joined = np.concatenate((points, places[-_LENGTH * 8 :, column :: len(self.points)]))
            moved = np.concatenate(([True], np.diff(joined, axis=0).any(axis=1)))
            self.points[id_] = joined[moved][-_LENGTH:]
        self._step = int(steps[-1])
