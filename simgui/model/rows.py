"""Recognises the rows that a network has learned from, so that none of them is scored as unseen."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from simgui.errors import InvalidValue
from simgui.model.columns import Floats
from simgui.rules.kernel_tools import scrambled

Keys = NDArray[np.int64]
_ROWS_COMPARED, _COLUMNS_COMPARED = 1000, 100
_ALIKE = 0.95


@dataclass(frozen=True, eq=False)
class Seen:
    """The keys of the rows that have shaped the weights. Never changed."""

    keys: Keys = field(default_factory=lambda: np.zeros(0, np.int64))
    unknown: bool = False
    """Whether there may be others, as in a file that kept no record."""

    def including(self, keys: Keys) -> "Seen":
        joined = np.union1d(self.keys, keys)
        return self if len(joined) == len(self.keys) else Seen(joined, self.unknown)

    @classmethod
    def of(cls, value: object) -> "Seen":
        if isinstance(value, Seen):
            return value
        raise InvalidValue("", "is kept by training, and cannot be set")

    def __deepcopy__(self, memo: object) -> "Seen":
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
