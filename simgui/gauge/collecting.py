"""Keeps the states that are further than a tolerance from all known ones.

Each state is projected onto a few random perpendicular axes. Projections are never further apart than their states, so
a match can lie only in the few cells of a grid that a ball of the tolerance touches. A hash table holds the cells.
Where they are crowded, it is quicker to scan all the projections.
"""

import math

import numpy as np

from simgui.gauge.compiling import kernel
from simgui.gauge.dots import MAX_DOTS, Dots
from simgui.model.columns import Column, Floats, Ids

_AXES = 8
_CELL = 4.0  # in tolerances
_BUCKET_BITS = 19
_STRIDE = 8
_SCAN = 256
_GOLDEN = -0x61C8864680B583EB  # 2**64 over the golden ratio, which scatters keys over buckets
_INDEX, _COLLECT, _FIND = range(3)


@kernel("i8(f8[:, ::1], i8, f8[:, ::1], i8, f8, Tuple((f8[:, ::1], i8[::1], i4[::1], i4[::1], f4[:, ::1])), i8[::1])")
def _look_up(
    samples: Floats, task: int, store: Floats, count: int, tolerance: float, index: tuple[Column, ...], rows: Ids
) -> int:
    """Index all samples, find the row of each, or do that and collect the new ones. Returns the count.

    To collect, `rows` starts with the row of the sample before, and is otherwise -1.
    """
    axes, salts, heads, chain, projections = index
    size, limit, cell_width = store.shape[1], tolerance * tolerance, _CELL * max(tolerance * 1.001, 1e-9)
    keys, costs = np.zeros(2**_AXES, np.int64), np.zeros(2**_AXES)
    projected, gaps = np.zeros(len(axes)), np.zeros(_SCAN, np.float32)

    def close(state: Floats, row: int) -> bool:
        total, start = 0.0, 0
        while start + _STRIDE <= size and total <= limit:
            for k in range(_STRIDE):
                total += (state[np.uint64(start + k)] - store[row, np.uint64(start + k)]) ** 2
            start += _STRIDE
        while start < size and total <= limit:
            total += (state[start] - store[row, start]) ** 2
            start += 1
        return total <= limit

    def bucket(key: int) -> int:
        return (key * _GOLDEN >> 64 - _BUCKET_BITS) & (len(heads) - 1)

    def project(state: Floats) -> None:
        keys[0] = 0
        for axis in range(len(axes)):
            along = 0.0
            for k in range(size):
                along += state[k] * axes[axis, k]
            along = along / cell_width + 0.37  # off the grid lines, as many states are near zero
            projected[axis] = along if abs(along) < 1e18 else 0.5
            keys[0] += math.floor(projected[axis]) * salts[axis]

    def scan(state: Floats, known: int) -> int:
        reach = 1 / _CELL
        for axis in range(len(axes)):
            reach += abs(projected[axis]) * 2e-7  # what single precision may have lost
        for start in range(0, known, _SCAN):
            length, least = min(_SCAN, known - start), np.float32(reach * reach)
            for k in range(_SCAN):
                gaps[k] = 0
            for axis in range(len(axes)):
                others, own = projections[axis, start:], np.float32(projected[axis])
                for k in range(length):
                    gaps[k] += (others[k] - own) * (others[k] - own)
            hits = 0
            for k in range(length):
                hits += gaps[k] <= least
            for k in range(length if hits else 0):
                if gaps[k] <= least and close(state, start + k):
                    return start + k
        return -1

    def search(state: Floats, known: int) -> int:
        cells, probes = 1, 16 + known // _SCAN
        for axis in range(len(axes)):
            offset = projected[axis] - math.floor(projected[axis])
            cost = (min(offset, 1 - offset) * _CELL) ** 2
            for cell in range(cells):
                if costs[cell] + cost <= 1:
                    keys[cells] = keys[cell] + (salts[axis] if offset > 0.5 else -salts[axis])
                    costs[cells] = costs[cell] + cost
                    cells += 1
        for cell in range(cells):
            row = heads[bucket(keys[cell])]
            while row >= 0 and probes:
                if close(state, row):
                    return row
                row, probes = chain[row], probes - 1
        return -1 if probes else scan(state, known)

    match = rows[0]
    for sample in range(len(samples)):
        state = samples[sample]
        if task == _COLLECT and match >= 0:  # a network mostly rests, or retraces its path
            if close(state, match):
                rows[sample] = match
                continue
            if match + 1 < count and close(state, match + 1):
                rows[sample] = match = match + 1
                continue
        project(state)
        match = -1 if task == _INDEX else search(state, count)
        rows[sample] = match
        if task != _FIND and match < 0 and count < len(store):
            for k in range(size):
                store[count, k] = state[k]
            for axis in range(len(axes)):
                projections[axis, count] = projected[axis]
            home = bucket(keys[0])
            chain[count], heads[home], rows[sample] = heads[home], count, count
            match, count = count, count + 1
            if count == len(store):
                break
    return count


class Collector:
    """Searches and adds to `dots` for as long as its columns stay the same."""

    def __init__(self, dots: Dots, tolerance: float) -> None:
        self.dots, self._neurons, self._tolerance, self._indexed = dots, dots.neurons, tolerance, 0
        random = np.random.default_rng(0)
        axes = np.ascontiguousarray(np.linalg.qr(random.normal(size=(dots.dimensions, _AXES)))[0].T)
        heads, chain = np.full(2**_BUCKET_BITS, -1, np.int32), np.zeros(MAX_DOTS, np.int32)
        self._index = axes, random.integers(2**62, size=_AXES), heads, chain, np.zeros((_AXES, MAX_DOTS), np.float32)

    def suits(self, dots: Dots, tolerance: float) -> bool:
        return dots is self.dots and dots.neurons is self._neurons and tolerance == self._tolerance

    def add(self, samples: Floats, previous: int = -1) -> Ids:
        """The row of each sample, or -1 once the gauge is full. `previous` is that of the sample before them."""
        dots = self.dots
        if dots.full:
            return np.full(len(samples), -1)
        dots.reserve(len(samples))
        rows = self._look_up(samples, _COLLECT, previous)
        dots.count = self._indexed
        return rows

    def find(self, state: Floats) -> int | None:
        """The row of a known state within the tolerance."""
        row = int(self._look_up(state[None], _FIND)[0])
        return None if row < 0 else row

    def _look_up(self, samples: Floats, task: int, previous: int = -1) -> Ids:
        dots, rows = self.dots, np.full(len(samples), -1)
        rows[0] = previous
        if task != _INDEX and self._indexed < dots.count:
            self._look_up(dots.states[self._indexed :], _INDEX)
        samples = np.ascontiguousarray(samples)
        self._indexed = _look_up(samples, task, dots.store, self._indexed, self._tolerance, self._index, rows)
        return rows
