"""Finds the rows that refer to something, such as the links of a neuron."""

import numpy as np

from simgui.model.columns import Column, Ids

_SCANS_BEFORE_SORTING = 50
"""Sorting a column takes about as long as going through it so many times."""


class Lookup:
    """Goes through one column until it has been asked often, as by a script's loop, and sorts it then.

    It holds until rows are added or the column is written. It may name rows that have been deleted since.
    """

    def __init__(self) -> None:
        self._scans = 0
        self._sorted: tuple[Column, Ids] | None = None

    def ids_with(self, value: int, column: Column, ids: Ids) -> Ids:
        if self._sorted is None:
            self._scans += 1
            if self._scans <= _SCANS_BEFORE_SORTING:
                return ids[column == value]
            order = np.argsort(column)
            self._sorted = column[order], ids[order]
        column, ids = self._sorted
        return ids[column.searchsorted(value) : column.searchsorted(value, "right")]
