"""Recognises the rows that a network has learned from, so that none of them is scored as unseen."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from simgui.errors import InvalidValue
from simgui.model.columns import Floats, Ids
from simgui.rules.kernel_tools import scrambled

Keys = NDArray[np.int64]
_ROWS_COMPARED, _COLUMNS_COMPARED = 1000, 100
_ALIKE = 0.95
_DIMENSIONS, _RATIO = 8, 0.25
"""Rows are matched in a random projection, where a copy is this much nearer than the next neighbour."""


@dataclass(frozen=True, eq=False)
class Seen:
    """The keys of the rows that have shaped the weights. Never changed."""

    keys: Keys = field(default_factory=lambda: np.zeros(0, np.int64))
    unknown: bool = False
    """Whether there may be others, as in a file that kept no record."""
    earlier: Floats | None = None
    """The inputs of the last table that held such rows, once another has replaced it. Not saved."""

    def including(self, keys: Keys) -> Seen:
        joined = np.union1d(self.keys, keys)
        return self if len(joined) == len(self.keys) else replace(self, keys=joined)

    def __or__(self, other: Seen) -> Seen:
        """The record of weights that may come from either. It is `self` if the other adds nothing."""
        if other is self or other is NONE_SEEN:
            return self
        joined = self.including(other.keys)
        return replace(joined, unknown=True) if other.unknown > self.unknown else joined

    def including_copies(self, old: Floats | None, new: Floats | None) -> Seen:
        """Follows the rows from one table's inputs to another's, where they may be rounded and in any order."""
        seen = self
        if old is not None and np.isin(row_keys(old), self.keys).any():
            seen = replace(self, earlier=old)
        if seen.earlier is None or new is None or seen.earlier.shape[1] != new.shape[1]:
            return seen
        (old_keys, first), new_keys = np.unique(row_keys(seen.earlier), return_index=True), row_keys(new)
        strange = ~np.isin(new_keys, old_keys)
        originals = _originals(seen.earlier[first], new[strange])
        learned = np.flatnonzero(np.isin(old_keys, self.keys))
        return seen.including(new_keys[strange][np.isin(originals, learned)])

    @classmethod
    def of(cls, value: object) -> Seen:
        if isinstance(value, Seen):
            return value
        raise InvalidValue("", "is kept by training, and cannot be set")

    def __deepcopy__(self, memo: object) -> Seen:
        return self

    def __reduce__(self) -> str | tuple[object, ...]:
        return "NONE_SEEN" if self is NONE_SEEN else (Seen, (self.keys, self.unknown))


NONE_SEEN = Seen()


def row_keys(inputs: Floats) -> Keys:
    """A hash of each row, at the precision that the trainer sees. It is part of the file format."""
    keys = np.zeros(len(inputs), np.uint64)
    for column in inputs.T:
        keys = scrambled(keys + (column.astype(np.float32) + 0).view(np.uint32) + np.uint64(1))
    return (keys >> np.uint64(1)).astype(np.int64)


def same_rows(old: Floats, new: Floats) -> bool:
    """Whether two tables hold the same cases in order, as after a cell is edited or a column rescaled or added."""
    fewer, more = sorted((len(old), len(new)))
    if more > 1.1 * fewer + 1 or not old.size or not new.size:
        return False
    rows = slice(0, fewer, 1 + fewer // _ROWS_COMPARED)
    scores = []
    for table in (old, new):
        part = np.nan_to_num(table[rows, :: 1 + table.shape[1] // _COLUMNS_COMPARED])
        part = part - part.mean(axis=0)
        scores.append(part / np.maximum(np.linalg.norm(part, axis=0), 1e-300))
    return bool(np.abs(scores[0].T @ scores[1]).max() > _ALIKE)


def _originals(old: Floats, new: Floats) -> Ids:
    """For each new row, the place of the old one that it nearly equals, or else `len(old)`."""
    none = np.full(len(new), len(old))
    if len(old) < 2 or not new.size:
        return none
    from scipy.spatial import KDTree

    size = min(old.shape[1], _DIMENSIONS)
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(old.shape[1], size)))[0]
    spread = old.std(axis=0)
    axes /= np.where(spread > 0, spread, np.inf)[:, None]
    tree, points = KDTree(old @ axes), new @ axes
    nearest, second = tree.query(points[:: 1 + len(points) // _ROWS_COMPARED], k=2)[0].T
    copied = nearest < _RATIO * second  # Lowe's ratio test, which fresh rows pass with a chance of ratio ** size
    if copied.mean() <= 2 * _RATIO**size:
        return none
    return tree.query(points, distance_upper_bound=2 * nearest[copied].max() + 1e-9)[1]
