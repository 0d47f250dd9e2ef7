"""Notes when and where each state occurs."""

import numpy as np

from simgui.gauge.collecting import Collector
from simgui.gauge.compiling import kernel
from simgui.gauge.visits import BRANCH, DOT, HEADING, NO_BRANCH, STEP, X, Y
from simgui.model.columns import Column, Floats, Ids


class Branches:
    """How the branches of a run relate to the present one."""

    def __init__(self, shared: list[float], present: int) -> None:
        self.present, self.count = present, len(shared)
        self.shared = np.array([*shared, -1.0])
        """By branch, the last step that it has in common with the present one; -1 for none. NO_BRANCH comes last."""

    def last_shared(self, visits: Floats) -> Floats:
        return self.shared[np.minimum(visits[..., BRANCH], self.count).astype(np.int64)]

    def current(self, visits: Floats) -> Column:
        """Which of them the present branch passes through, whether it has got there yet or not."""
        return visits[:, STEP] <= self.last_shared(visits)

    def unreal(self, visits: Floats, now: int) -> Column:
        """Which of them are still to come, or have been given up. Those from before a Reset did happen."""
        shared = self.last_shared(visits)
        return (shared >= 0) & (visits[:, STEP] > np.minimum(shared, now))


@kernel(
    "UniTuple(i8, 2)(i8[::1], i8[::1], f8[:, ::1], Tuple((f8[::1], i8)), f8[:, ::1], i8, f8[:, ::1], i8, b1, i8[::1])"
)
def _note(
    steps: Ids,
    rows: Ids,
    poses: Floats,
    line: tuple[Floats, int],
    first: Floats,
    known: int,
    ring: Floats,
    total: int,
    joins: bool,
    new: Ids,
) -> tuple[int, int]:
    """Returns how many samples have become a dot's first visit, as listed in `new`, and the ring's total."""
    shared, present = line

    def write(visits: Floats, place: int, sample: int) -> None:
        visits[place, STEP], visits[place, BRANCH], visits[place, DOT] = steps[sample], present, rows[sample]
        visits[place, X], visits[place, Y] = poses[sample, 0], poses[sample, 1]
        visits[place, HEADING] = poses[sample, 2]

    found, last = 0, (total - 1) % max(len(ring), 1)
    for sample in range(len(steps)):
        row = rows[sample]
        if row < 0:
            break
        # A dot whose first visit has been given up gets this one instead.
        if row >= known or 0 <= shared[min(int(first[row, BRANCH]), len(shared) - 1)] < first[row, STEP]:
            write(first, row, sample)
            new[found], found, known = sample, found + 1, max(known, row + 1)
        if len(ring) and not (
            joins
            and ring[last, DOT] == row
            and ring[last, X] == poses[sample, 0]
            and ring[last, Y] == poses[sample, 1]
            and ring[last, HEADING] == poses[sample, 2]
        ):
            last, total, joins = last + 1 if last + 1 < len(ring) else 0, total + 1, True
            write(ring, last, sample)
    return found, total


def visit(collector: Collector, steps: Ids, states: Floats, poses: Floats, branches: Branches) -> tuple[Ids, Ids]:
    """Collect samples. Returns those that are now a dot's first visit, and their dots.

    Steps that a rewind repeats are on the journey already, and do not join it again.
    """
    dots, journey = collector.dots, collector.dots.journey
    journey.reserve()
    shared, last_step, last_dot, from_file = -1.0, -1.0, dots.count - 1, False
    if (last := journey.last) is not None:
        last_step, branch, last_dot = last[STEP], int(last[BRANCH]), int(last[DOT])
        shared, from_file = branches.shared[min(branch, branches.count)], branch == NO_BRANCH
    repeated = int(steps.searchsorted(min(shared, last_step), "right")) if steps[0] <= last_step else 0
    joins = last_step <= shared or (from_file and last_step < steps[0])
    rows, firsts = np.empty(len(steps), np.int64), np.zeros(0, np.int64)
    for start, stop, ring in ((0, repeated, journey.ring[:0]), (repeated, len(steps), journey.ring)):
        if start < stop:
            part, known, new = slice(start, stop), dots.count, np.empty(stop - start, np.int64)
            rows[part] = collector.add(states[part], last_dot)
            samples = steps[part], rows[part], poses[part], (branches.shared, branches.present)
            found, journey.total = _note(*samples, dots.first, known, ring, journey.total, joins, new)
            firsts = np.append(firsts, start + new[:found]) if found else firsts
    return firsts, rows[firsts]
