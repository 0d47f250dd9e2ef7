"""Finds the rows that refer to something, such as the links of a neuron."""

import numpy as np

from simgui.model.columns import Column, Ids

_SCANS_BEFORE_SORTING = 50
"""Sorting a column takes about as long as going through it so many times."""


class Lookup:
    """Goes through one column until it has been asked often, as by a script's loop, and sorts it then.

    Rows that are newer than the sorting are gone through. It holds until the column is written or old ids return.
    """

    def __init__(self) -> None:
        self._scanned = self._sorted_below = 0
        self._values = self._ids = np.zeros(0, np.int64)

    def ids_with(self, value: int, column: Column, ids: Ids, row_of: Ids) -> Ids:
        """`row_of` has the row of each id that was ever given out, or -1."""
        if self._scanned > _SCANS_BEFORE_SORTING * len(column):
            order = np.argsort(column)
            self._values, self._ids, self._scanned, self._sorted_below = column[order], ids[order], 0, len(row_of)
        if not self._sorted_below:
            self._scanned += len(column)
            return ids[column == value]
        older = self._ids[self._values.searchsorted(value) : self._values.searchsorted(value, "right")]
        newer = row_of[self._sorted_below :]
        self._scanned += len(newer)
        newer = newer[newer >= 0]
        return np.concatenate((older[row_of[older] >= 0], ids[newer[column[newer] == value]]))
