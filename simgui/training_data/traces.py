"""Recognises stretches of a series that a network has learned from, however the series is trimmed and cut."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simgui.model.columns import Ids
from simgui.rules.kernel_tools import scrambled

Symbols = NDArray[np.integer]
_UNMATCHED = np.iinfo(np.int64).min


@dataclass(frozen=True, eq=False)
class Trace:
    """Trials back to back, with five bytes for each step.

    Attributes:
        keys: The trials' keys.
        lengths: The steps in each trial.
        values: A hash of each step's inputs.
        turns: A hash of which inputs rose at each step, which is the same in other units.
    """

    keys: Ids
    lengths: Ids
    values: NDArray[np.int32]
    turns: NDArray[np.uint8]

    def taught(self, learned: Ids) -> NDArray[np.bool_]:
        """For each step, whether its trial's key is among the `learned`."""
        return np.repeat(np.isin(self.keys, learned), self.lengths)

    def covers(self, other: Trace, learned: Ids) -> bool:
        """Whether it holds all the other's learned trials."""
        return bool(np.isin(np.intersect1d(other.keys, learned), self.keys).all())

    def overlapping(self, old: Trace, learned: Ids) -> Ids:
        """The keys of its trials that hold a learned step of `old`. One that `old` holds whole speaks for itself."""
        strange = ~np.isin(self.keys, old.keys)
        if not strange.any():
            return self.keys[:0]
        taught, known = old.taught(learned), np.zeros(len(self.values), bool)
        for before, after in ((old.values, self.values), (old.turns, self.turns)):
            places, origins = _aligned(before, after, old._firsts(), self._firsts())
            known[places[taught[origins]]] = True
            if len(places) == len(after):
                break
        return self.keys[strange & np.logical_or.reduceat(known, np.flatnonzero(self._firsts()))]

    def _firsts(self) -> NDArray[np.bool_]:
        firsts = np.zeros(len(self.values), bool)
        firsts[self.lengths.cumsum() - self.lengths] = True
        return firsts


def _aligned(old: Symbols, new: Symbols, old_firsts: NDArray, new_firsts: NDArray) -> tuple[Ids, Ids]:
    """The places in `new` that copy a stretch of `old`, and their places there: seed and extend, as for genes."""
    if (start := _place_of(new, old)) >= 0:
        return np.arange(len(new)), start + np.arange(len(new))
    if (start := _place_of(old, new)) >= 0:
        return start + np.arange(len(old)), np.arange(len(old))
    shifts, steps = _seeds(old, new), np.arange(len(new))
    seeded, found, nearest = shifts != _UNMATCHED, np.full(len(new), -1), []
    if not seeded.any():
        return steps[:0], steps[:0]
    for way in (1, -1):
        last = np.maximum.accumulate(np.where(seeded[::way], steps, -1))
        nearest.append(shift := np.where(last < 0, len(old), shifts[::way][last])[::way])
        origins = np.clip(steps + shift, 0, len(old) - 1)
        # Trials often start alike, so a match does not run on from one trial into the next on both sides.
        edges = new_firsts & old_firsts[origins]
        broken = (origins != steps + shift) | (old[origins] != new) | (edges if way == 1 else np.roll(edges, -1))
        unbroken = last >= np.maximum.accumulate(np.where(broken[::way], steps, 0))
        found = np.where(unbroken[::way], origins, found)
    between = (nearest[0] == nearest[1]) & (nearest[0] != len(old))  # which bridges an edit, or rounding
    found = np.where(between, steps + nearest[0], found)
    return steps[found >= 0], found[found >= 0]


def _place_of(part: Symbols, whole: Symbols) -> int:
    """Where it starts, or -1. This serves a series that repeats itself, which has no seeds."""
    place, stray = divmod(whole.tobytes().find(part.tobytes()), whole.itemsize)
    return -1 if stray else place


def _seeds(old: Symbols, new: Symbols) -> Ids:
    """For the middle of each window of `new` that is in `old` too, how much later it comes there.

    Windows double in length. One counts if each of its quarters occurs only once in `old`, so it is no chance meeting.
    """
    shifts, span = np.full(len(new), _UNMATCHED), 1
    before, after = old.astype(np.uint64), new.astype(np.uint64)
    while 4 * span <= min(len(old), len(new)):
        _, which, counts = np.unique(before, return_inverse=True, return_counts=True)
        once = counts[which] == 1
        before, after = _doubled(before, span), _doubled(after, span)
        windows, wanted = _doubled(before, 2 * span), _doubled(after, 2 * span)
        telling = np.flatnonzero(np.all([once[n * span :][: len(windows)] for n in range(4)], axis=0))
        _, origins, kinds = np.intersect1d(windows[telling], wanted, return_indices=True)
        places = np.flatnonzero(np.isin(wanted, wanted[kinds]))
        shifts[places + 2 * span] = telling[origins][np.searchsorted(wanted[kinds], wanted[places])] - places
        if once.all() or not np.isin(wanted, windows).any():
            break
        span *= 2
    return shifts


def _doubled(hashes: NDArray[np.uint64], span: int) -> NDArray[np.uint64]:
    """From the hash of each window of `span` steps, that of each window twice as long."""
    return scrambled(scrambled(hashes[:-span] + np.uint64(span)) + hashes[span:])
