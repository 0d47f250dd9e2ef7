"""Shares a step out among threads. Each neuron belongs to one lane, which one thread works through at a time."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from simgui.engine.layout import Layout
from simgui.engine.records import spans
from simgui.model import Model
from simgui.model.columns import Floats
from simgui.rules import Role
from simgui.rules.operators import Call

LEAST_WORK = 8000
"""What a lane must have to do in a step, counted in plain neurons, to be worth a thread."""
LINK_WORK = 0.2
"""That of a link which is visited in every step."""
_ALIGNMENT = 64


class LaneCall(Call):
    """A call that changes only what belongs to its lane's neurons, and reads nothing that its phase changes."""

    lane: int


class Fork(NamedTuple):
    """For each lane, calls that may run beside those of the others."""

    lanes: list[list[Call]]


class Lanes:
    """`links` is how many graded links reach each row. A group whose role adds calls stays within one lane."""

    def __init__(self, model: Model, layout: Layout, links: Floats, threads: int) -> None:
        rules = model.neurons["rule"]
        work = [links[rows].sum() * LINK_WORK + len(rules[rows]) * rules[rows.start].work() for rows in layout.blocks]
        self.count = int(np.clip(sum(work) // LEAST_WORK, 1, threads))
        self._of_row = np.zeros(len(rules), np.int64)
        whole: list[tuple[slice, float]] = []
        shared: list[slice] = []
        for rows, own in zip(layout.blocks, work, strict=True) if self.count > 1 else ():
            group = model.neurons["group"][rows.start]
            if group in layout.groups and type(model.groups.value("role", group)).lower is not Role.lower:
                whole.append((layout.groups[group], own))
            elif own < LEAST_WORK / 4:
                whole.append((rows, own))
            elif shared and shared[-1].stop == rows.start and _alike(model, layout, rows.start - 1, rows.start):
                # Processors fetch beyond the end of a lane and so slow the next, which makes few borders best.
                shared[-1] = slice(shared[-1].start, rows.stop)
            else:
                shared.append(rows)
        for rows in shared:
            size = rows.stop - rows.start
            self._of_row[rows] = np.arange(size) // (-(-size // (self.count * _ALIGNMENT)) * _ALIGNMENT)
        # Neighbours tend to talk to each other, so they share a lane.
        shares = np.array([own for _, own in whole])
        for (rows, _), middle in zip(whole, shares.cumsum() - shares / 2, strict=True):
            self._of_row[rows] = middle / shares.sum() * self.count

    def parts(self, rows: slice) -> list[tuple[slice, int]]:
        """The stretches of these rows that lie in one lane each, counted from their start, with that lane."""
        if self.count == 1:
            return [(slice(0, rows.stop - rows.start), 0)]
        lanes = self._of_row[rows]
        return [(part, int(lanes[part.start])) for part in spans(lanes)]

    def placed(self, calls: Iterable[Call], rows: slice) -> list[Call]:
        """Calls that change only these rows, put into their lane if they have just one."""
        parts = self.parts(rows)
        return self.in_lane(calls, parts[0][1]) if len(parts) == 1 else list(calls)

    def in_lane(self, calls: Iterable[Call], lane: int) -> list[Call]:
        if self.count == 1:
            return list(calls)
        placed = [LaneCall(call) for call in calls]
        for call in placed:
            call.lane = lane
        return list(placed)

    def forked(self, phase: Sequence[Call]) -> Iterator[Call | Fork]:
        """The calls of one phase, with each run of those in lanes as a fork."""
        for in_lanes, run in itertools.groupby(phase, lambda call: isinstance(call, LaneCall)):
            calls = list(run)
            lanes = [[call for call in calls if getattr(call, "lane", -1) == lane] for lane in range(self.count)]
            yield from [Fork(lanes)] if in_lanes and sum(map(bool, lanes)) > 1 else calls


def _alike(model: Model, layout: Layout, *rows: int) -> bool:
    return len({(layout.stage_of[row], model.neurons["rule"][row].kernel_key()) for row in rows}) == 1


def flattened(steps: Iterable[Call | Fork]) -> list[Call]:
    return [call for each in steps for call in (itertools.chain(*each.lanes) if isinstance(each, Fork) else [each])]
