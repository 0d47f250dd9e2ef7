"""Recognises the rows that a network has learned from, so that none of them is scored as unseen."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
lazy from scipy.spatial import KDTree

from simgui.errors import InvalidValue
from simgui.model.columns import Floats, Ids
from simgui.rules.kernel_tools import scrambled
from simgui.training_data.traces import Trace

Keys = NDArray[np.int64]
Rows = NDArray[np.floating]
Keyed = tuple[Rows, Keys]
"""Rows of inputs, and their keys."""
_ROWS_COMPARED, _COLUMNS_COMPARED = 1000, 100
_ALIKE = 0.95
_DIMENSIONS, _RATIO = 8, 0.25
"""Rows are matched in a random projection, where a copy is this much nearer than the next neighbour."""


_ROWS_AT_ONCE = 1024
MAX_SKETCHES = 16


@dataclass(frozen=True, eq=False)
class Sketch:
    """A table's distinct rows in a random projection, which is enough to know a rounded copy of them.

    Attributes:
        keys: The rows' keys.
        axes: Columns x dimensions.
        points: Rows x dimensions.
    """

    keys: Keys
    axes: Floats
    points: Floats

    @classmethod
    def of(cls, rows: Rows, keys: Keys) -> Sketch:
        keys, first = np.unique(keys, return_index=True)
        axes = np.linalg.qr(np.random.default_rng(0).normal(size=(rows.shape[1], min(rows.shape[1], _DIMENSIONS))))[0]
        spread = rows[:: 1 + len(rows) // (10 * _ROWS_COMPARED)].std(axis=0, dtype=float)
        axes /= np.where(spread > 0, spread, np.inf)[:, None]
        return cls(keys, axes, _projected(rows, axes)[first])

    def copies(self, rows: Rows, keys: Keys, learned: Keys) -> Keys:
        """The keys of those `rows` that nearly equal a learned one, as they are or in other units."""
        strange = ~np.isin(keys, self.keys)
        if rows.shape[1] != len(self.axes) or len(self.keys) < 2 or not strange.any():
            return keys[:0]
        points, places = _projected(rows, self.axes), np.flatnonzero(np.isin(self.keys, learned))
        found = np.isin(_originals(self.points, points[strange]), places)
        if strange.all() and not found.any():
            found = np.isin(_originals(_standardised(self.points), _standardised(points)), places)
        return keys[strange][found]


@dataclass(frozen=True, eq=False)
class Seen:
    """The keys of the rows that have shaped the weights. Never changed."""

    keys: Keys = field(default_factory=lambda: np.zeros(0, np.int64))
    unknown: bool = False
    """Whether there may be others, as in a file that kept no record."""
    sketches: tuple[Sketch, ...] = ()
    """Of the last tables that held such rows, once others have replaced them."""
    traces: tuple[Trace, ...] = ()
    """Of the last sets of trials that held such steps, once others have replaced them."""

    def including(self, keys: Keys) -> Seen:
        joined = np.union1d(self.keys, keys)
        return self if len(joined) == len(self.keys) else replace(self, keys=joined)

    def __or__(self, other: Seen) -> Seen:
        """The record of weights that may come from either. It is `self` if the other adds nothing."""
        if other is self or other is NONE_SEEN:
            return self
        joined = self.including(other.keys)
        if added := [each for each in other.sketches if not any(each.keys is own.keys for own in self.sketches)]:
            joined = replace(joined, sketches=(*added, *self.sketches)[-MAX_SKETCHES:])
        if more := [each for each in other.traces if not any(each.keys is own.keys for own in self.traces)]:
            joined = replace(joined, traces=(*more, *self.traces)[-MAX_SKETCHES:])
        return replace(joined, unknown=True) if other.unknown > self.unknown else joined

    def including_copies(self, old: Keyed | None, new: Keyed | None) -> Seen:
        """Follows the rows from one table's inputs to another's, where they may be rounded and in any order."""
        seen = self
        if old is not None and np.isin(old[1], self.keys).any():
            others = [each for each in self.sketches if not self._is_covered(each, old)]
            seen = replace(self, sketches=(*others, Sketch.of(*old))[-MAX_SKETCHES:])
        if new is not None:
            for sketch in seen.sketches:
                seen = seen.including(sketch.copies(*new, self.keys))
        return seen

    def with_trace(self, trace: Trace | None) -> Seen:
        """Remembers the steps of trials that are being replaced."""
        if trace is None or not np.isin(trace.keys, self.keys).any():
            return self
        return replace(self, traces=(*self.traces_beside(trace), trace)[-MAX_SKETCHES:])

    def traces_beside(self, trace: Trace | None) -> tuple[Trace, ...]:
        """Those that hold something learned that this one lacks."""
        return tuple(each for each in self.traces if not (trace and trace.covers(each, self.keys)))

    def including_steps(self, keys: Keys, trace: Trace | None) -> Seen:
        """Follows learned steps into trials that have this `trace`, or else into rows that have these `keys`."""
        seen = self
        for old in self.traces:
            if trace:
                seen = seen.including(trace.overlapping(old, self.keys))
            else:
                seen = seen.including(keys[np.isin(keys.astype(np.int32), old.values[old.taught(self.keys)])])
        return seen

    def without_sketches_of(self, table: Keyed | None) -> Seen:
        """A file need not hold a sketch of rows that it holds in full."""
        if table is None:
            return self
        return replace(self, sketches=tuple(each for each in self.sketches if not self._is_covered(each, table)))

    def _is_covered(self, sketch: Sketch, table: Keyed) -> bool:
        """Whether the table holds the sketch's learned rows, but for one that has just been edited."""
        lost = np.setdiff1d(np.intersect1d(sketch.keys, self.keys), table[1])
        return len(lost) <= (len(sketch.keys) > 2 and len(table[1]) >= len(sketch.keys))

    @classmethod
    def of(cls, value: object) -> Seen:
        if isinstance(value, Seen):
            return value
        raise InvalidValue("", "is kept by training, and cannot be set")

    def __deepcopy__(self, memo: object) -> Seen:
        return self

    def __reduce__(self) -> str | tuple[object, ...]:
        return "NONE_SEEN" if self is NONE_SEEN else (Seen, (self.keys, self.unknown, self.sketches, self.traces))


NONE_SEEN = Seen()


def row_keys(inputs: Rows) -> Keys:
    """A hash of each row, at the precision that the trainer sees. It is part of the file format."""
    keys = np.zeros(len(inputs), np.uint64)
    at_once = max(_ROWS_AT_ONCE, 10**6 // max(inputs.shape[1], 1))
    for first in range(0, len(inputs), at_once):
        part = keys[first : first + at_once]
        for column in (inputs[first : first + at_once].T.astype(np.float32, order="C") + 0).view(np.uint32):
            part[:] = scrambled(part + column + np.uint64(1))
    return (keys >> np.uint64(1)).astype(np.int64)


def same_rows(old: Rows, new: Rows) -> bool:
    """Whether two tables hold the same cases in order, as after a cell is edited or a column rescaled or added."""
    fewer, more = sorted((len(old), len(new)))
    if more > 1.1 * fewer + 1 or not old.size or not new.size:
        return False
    rows = slice(0, fewer, 1 + fewer // _ROWS_COMPARED)
    scores = []
    for table in (old, new):
        part = np.nan_to_num(table[rows, :: 1 + table.shape[1] // _COLUMNS_COMPARED].astype(float))
        part = part - part.mean(axis=0)
        scores.append(part / np.maximum(np.linalg.norm(part, axis=0), 1e-300))
    return bool(np.abs(scores[0].T @ scores[1]).max() > _ALIKE)


def _projected(rows: Rows, axes: Floats) -> Floats:
    return np.concatenate([part @ axes for part in np.array_split(rows, 1 + len(rows) // _ROWS_AT_ONCE)])


def _standardised(points: Floats) -> Floats:
    centred = points - points.mean(axis=0)
    return centred / (centred.std() or 1)


def _originals(old: Floats, points: Floats) -> Ids:
    """For each of `points`, the place of the old one that it nearly equals, or else `len(old)`."""
    none, size, tree = np.full(len(points), len(old)), old.shape[1], KDTree(old)
    nearest, second = tree.query(points[:: 1 + len(points) // _ROWS_COMPARED], k=2)[0].T
    copied = nearest < _RATIO * second  # Lowe's ratio test, which fresh rows pass with a chance of ratio ** size
    if copied.mean() <= 2 * _RATIO**size:
        return none
    return tree.query(points, distance_upper_bound=2 * nearest[copied].max() + 1e-9)[1]
