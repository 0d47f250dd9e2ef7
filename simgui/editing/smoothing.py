"""The filter of a synapse, for values that have been recorded."""

import functools
import math
from typing import Any

import numpy as np

from simgui.model.columns import Floats


def lowpass(values: Floats, fading: float, state: Any = 0.0) -> Floats:
    """Each row moves the result towards it, from `state`, the result before the first. `fading` is dt over tau."""
    result = np.array(values, float, order="C")
    if result.size:
        rows = result.reshape(len(result), -1)
        compiled_smooth()(rows, math.exp(-fading), np.array(np.broadcast_to(state, rows.shape[1]), float))
    return result


def smoothed_further(values: Floats, interval: float, done: float, wanted: float, state: Any) -> Floats:
    """Rows that were smoothed with the time constant `done`, as if it had been `wanted`. All times are in seconds.

    A second filter alone would smooth too much, so a share of the rows passes it, which cancels the first.
    """
    if wanted <= done or not len(values):
        return values
    share = math.expm1(interval / wanted) / math.expm1(interval / done) if 50 * done > interval else 0.0
    result = lowpass(values, interval / wanted, state)
    return share * values + (1 - share) * result if share else result


def _smooth(rows: Floats, kept: float, state: Floats) -> None:
    for i in range(len(rows)):
        for j in range(len(state)):
            # After a gap, where something was deleted for a while, it starts afresh.
            state[j] = rows[i, j] if math.isnan(state[j]) else kept * state[j] + (1 - kept) * rows[i, j]
            rows[i, j] = state[j]


@functools.cache
def compiled_smooth() -> Any:
    from simgui.caching import compiled

    return compiled(_smooth, "void(f8[:, ::1], f8, f8[::1])")
