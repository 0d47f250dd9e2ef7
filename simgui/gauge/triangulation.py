"""Places new states among dots that stay where they are."""

import numpy as np

from simgui.gauge.compiling import kernel
from simgui.gauge.geometry import RESOLUTION, blocks, distances, normalised
from simgui.model.columns import Floats, Ids
from simgui.training_data.samples import Singles

_NEIGHBOURS = 3
_ROUNDS = 12


@kernel("void(f4[:, ::1], f4[:, ::1], f8[:, ::1])")
def _relax(targets: Singles, anchors: Singles, places: Floats) -> None:
    """Move each place to where its own share of the stress is least. Each round of majorisation lowers it."""
    xs, ys = anchors[0], anchors[1]
    for i in range(len(places)):
        row, x, y = targets[i], np.float32(places[i, 0]), np.float32(places[i, 1])
        for _ in range(_ROUNDS):
            weights = move_x = move_y = np.float32(0)
            for j in range(len(row)):
                dx, dy = x - xs[j], y - ys[j]
                apart = np.sqrt(dx * dx + dy * dy + np.float32(1e-24))
                inverse = np.float32(1) / (row[j] * apart)
                weights += inverse * apart
                move_x += (row[j] - apart) * inverse * dx
                move_y += (row[j] - apart) * inverse * dy
            x += move_x / weights
            y += move_y / weights
        places[i, 0], places[i, 1] = x, y


def triangulate(states: Floats, known: Floats, known_places: Floats) -> Floats:
    """Start each state between its nearest known neighbours, then fit its distances to all the known ones."""
    unit, scale = normalised(np.concatenate((known, states)))
    old, new = unit[: len(known)], unit[len(known) :]
    centre = (known_places / scale).mean(axis=0)
    anchors = known_places / scale - centre
    single = np.ascontiguousarray(anchors.T, np.float32)
    places = np.random.default_rng(len(known)).normal(size=(len(new), 2))
    for rows in blocks(len(new)):
        targets = distances(new[rows], old)
        nearest, gaps = _nearest(targets.copy())
        weights = gaps**-2 / (gaps**-2).sum(axis=1, keepdims=True)
        # Starting a little to one side lets a dot leave the line through its neighbours.
        places[rows] *= 0.1 * gaps[:, :1]
        places[rows] += np.einsum("ij,ijk->ik", weights, anchors[nearest])
        _relax(targets, single, places[rows])
        same = gaps[:, 0] < 2 * RESOLUTION
        places[rows][same] = anchors[nearest[same, 0]]
    return (places + centre) * scale


def _nearest(targets: Singles) -> tuple[Ids, Floats]:
    """The columns and values of each row's few smallest entries. Repeated argmin beats a partition here."""
    rows, columns, gaps = np.arange(len(targets)), [], []
    for _ in range(_NEIGHBOURS):
        columns.append(targets.argmin(axis=1))
        gaps.append(targets[rows, columns[-1]])
        targets[rows, columns[-1]] = np.inf
    return np.column_stack(columns), np.column_stack(gaps).astype(float)
