"""A copy of all that a program changes, found from its operators' declarations."""

from collections.abc import Iterable

import numpy as np

from simgui.model.columns import Column
from simgui.rules.kernel_tools import address_of
from simgui.rules.operators import Call, access_of, arrays_in


class Checkpoint:
    """Room for the arrays that these calls write or add to. Views of one array are saved as one stretch of it."""

    def __init__(self, calls: Iterable[Call]) -> None:
        stretches: dict[int, tuple[Column, int, int]] = {}
        for call in calls:
            for place in access_of(call).lasting:
                for array in arrays_in(call[1][place]):
                    owner, start = _owner(array), address_of(array)
                    _, low, high = stretches.get(id(owner), (owner, start, start))
                    stretches[id(owner)] = owner, min(low, start), max(high, start + array.nbytes)
        self._views = [_bytes_of(*stretch) for stretch in stretches.values()]
        self._saved = [memoryview(bytearray(len(view))) for view in self._views]

    def save(self) -> None:
        for view, saved in zip(self._views, self._saved, strict=True):
            saved[:] = view

    def restore(self) -> None:
        for view, saved in zip(self._views, self._saved, strict=True):
            view[:] = saved


def _owner(array: Column) -> Column:
    return _owner(array.base) if isinstance(array.base, np.ndarray) else array


def _bytes_of(owner: Column, low: int, high: int) -> memoryview:
    """Copying between memory views costs a third of what it does between small arrays."""
    first = address_of(owner)
    return np.asarray(owner).ravel("K").view(np.uint8)[low - first : high - first].data
