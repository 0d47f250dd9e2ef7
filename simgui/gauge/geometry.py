"""Distances, principal components and rigid alignment."""

from collections.abc import Iterator

import numpy as np

from simgui.model.columns import Floats, Ids
from simgui.training_data.samples import Singles

RESOLUTION = 1e-6
"""Points closer than this, as a share of the whole cloud's size, count as one."""
_BLOCK = 128


def normalised(points: Floats) -> tuple[Floats, float]:
    """The points centred and brought within -1 to 1, and the factor that undoes the scaling."""
    if not points.size:
        return points, 1.0
    low, high = points.min(axis=0) / 2, points.max(axis=0) / 2  # halved first, so that nothing overflows
    scale = float((high - low).max()) or 1.0
    unit = points - (low + high)
    unit /= scale
    return unit, scale


def distinct(unit: Floats) -> tuple[Ids, Ids]:
    """The first row of each different normalised point, and each row's position among those."""
    cells = np.rint(unit / RESOLUTION).astype(np.int64)
    keys = cells @ np.random.default_rng(0).integers(2**62, size=unit.shape[1])
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.sort(first), first.argsort().argsort()[inverse]


def distances(rows: Floats, columns: Floats) -> Singles:
    """Between normalised points, in single precision and never quite zero."""
    squares = (-2 * rows) @ columns.T
    squares += np.einsum("ij,ij->i", rows, rows)[:, None]
    squares += np.einsum("ij,ij->i", columns, columns)
    result = np.maximum(squares, RESOLUTION**2, out=squares).astype(np.float32)
    return np.sqrt(result, out=result)


def blocks(count: int) -> Iterator[slice]:
    """Few enough rows at a time that their distances stay in the processor's cache."""
    return (slice(start, min(start + _BLOCK, count)) for start in range(0, count, _BLOCK))


def spread(count: int, most: int) -> Ids:
    """Up to `most` rows, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def principal_components(points: Floats) -> Floats:
    """The points along the two directions in which they vary most."""
    result = np.zeros((len(points), 2))
    if points.size:
        unit, scale = normalised(points)
        unit -= unit.mean(axis=0)
        tall = len(unit) >= unit.shape[1]
        values, vectors = np.linalg.eigh(unit.T @ unit if tall else unit @ unit.T)
        values, vectors = values[:-3:-1], vectors[:, :-3:-1]
        scores = unit @ vectors if tall else vectors * np.sqrt(np.maximum(values, 0))
        result[:, : len(values)] = scores * scale
    return result


def aligned(places: Floats, earlier: Floats, *, turn: bool = True) -> Floats:
    """The places shifted, mirrored and perhaps turned so that the first of them lie closest to `earlier`."""
    shared = min(len(places), len(earlier))
    if not shared:
        return places
    new, old = normalised(places[:shared])[0], normalised(earlier[:shared])[0]
    overlap = (new - new.mean(axis=0)).T @ old
    if turn:
        left, _, right = np.linalg.svd(overlap)
        moved = places @ (left @ right)
    else:
        moved = places * np.where(np.diag(overlap) < 0, -1, 1)
    return moved + ((earlier[:shared] - moved[:shared]) / shared).sum(axis=0)
