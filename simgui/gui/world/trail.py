"""Where the creatures have lately been, and where they went on a branch that was given up."""

import bisect

import numpy as np

from simgui.engine import Tap
from simgui.environments.smell.parts import CREATURES
from simgui.model.columns import Floats, Ids
from simgui.simulation import Simulation

_LENGTH = 600
_KEPT = 10_000
"""So many places on either side of the present are kept for rewinding."""
_MOST_CREATURES = 12
_NOWHERE = np.zeros((0, 3))


class Trails:
    """Follows every move, however many a frame spans, and the user's pushes too. A place is a step, x and y."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._branch = sim.timeline.branch
        self._tap: Tap | None = None
        self._places: dict[int, Floats] = {}
        self._given_up: dict[int, Floats] = {}
        self._left: dict[int, tuple[dict[int, Floats], dict[int, Floats]]] = {}
        """Those two as they were on each branch that undo or redo can return to."""
        self.catch_up()

    @property
    def creatures(self) -> list[int]:
        return list(self._places)

    def catch_up(self) -> None:
        sim, creatures, tap = self._sim, self._sim.model[CREATURES], self._tap
        ids = creatures.ids[:_MOST_CREATURES]
        self._places = {id_: self._places.get(id_, _NOWHERE) for id_ in ids.tolist()}
        if tap is None or tap.every != sim.model.period or not np.array_equal(tap.ids, ids):
            self._tap = Tap("creatures", ids, ("x", "y"), self._receive, sim.model.period)
            sim.watchers[:] = [*(watcher for watcher in sim.watchers if watcher is not tap), self._tap]
        here = np.concatenate([creatures.read(axis, ids) for axis in "xy"])
        self._merge(sim.steps, np.array([sim.steps]), here[None])

    def forget(self) -> None:
        self._places, self._given_up, self._left = dict.fromkeys(self._places, _NOWHERE), {}, {}
        self.catch_up()

    def points(self, creature: int) -> Floats:
        """It ends where the creature is, also after a rewind."""
        places = self._places[creature]
        return places[: _after(places, self._sim.steps), 1:][-_LENGTH:]

    def previous(self, creature: int) -> Floats:
        """Where it went instead, before the last edit in the past: from the fork to some way beyond the present."""
        places = self._given_up.get(creature, _NOWHERE)
        now = _after(places, self._sim.steps)
        return places[max(now - _LENGTH, 0) : now + _LENGTH, 1:]

    def _receive(self, steps: Ids, places: Floats) -> None:
        self._merge(steps[-_KEPT:][0] - 1, steps[-_KEPT:], places[-_KEPT:])

    def _merge(self, since: int, steps: Ids, places: Floats) -> None:
        """These replace what was known from after `since` to their last step, since a rewind repeats steps."""
        self._follow_branch()
        for column, (id_, known) in enumerate(self._places.items()):
            before, ahead = known[: _after(known, since)], known[_after(known, steps[-1]) :]
            new = np.column_stack((steps, places[:, column :: len(self._places)]))
            moved = np.diff(new[:, 1:], axis=0, prepend=before[-1:, 1:] if len(before) else np.nan).any(axis=1)
            if moved.any() or len(before) + len(ahead) < len(known):
                self._places[id_] = np.concatenate((before[-_KEPT:], new[moved], ahead[:_KEPT]))

    def _follow_branch(self) -> None:
        timeline = self._sim.timeline
        if self._branch == timeline.branch:
            return
        self._left[self._branch] = dict(self._places), dict(self._given_up)
        if timeline.branch in self._left:
            (known, self._given_up), self._branch = self._left[timeline.branch], timeline.branch
            self._places = {id_: known.get(id_, _NOWHERE) for id_ in self._places}
        self._left = {branch: held for branch, held in self._left.items() if branch in timeline.given_up}
        shared, self._branch = timeline.last_shared(self._branch), timeline.branch
        if shared < 0:
            self._places, self._given_up = dict.fromkeys(self._places, _NOWHERE), {}
        for id_, places in self._places.items():
            if (fork := _after(places, shared)) < len(places):
                self._places[id_], self._given_up[id_] = places[:fork], places[max(fork - 1, 0) :]


def segments(points: Floats, longest: float) -> tuple[Floats, Floats]:
    """Starts and ends, without the jumps of a drag or of wrapping round an edge."""
    walked = np.hypot(*np.diff(points, axis=0).T) <= longest
    return points[:-1][walked], points[1:][walked]


def _after(places: Floats, step: float) -> int:
    return bisect.bisect_right(places[:, 0], step)
