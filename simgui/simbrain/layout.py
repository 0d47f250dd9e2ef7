"""Fits another program's positions to our larger neurons."""

import numpy as np
lazy from scipy.spatial import KDTree

from simgui.model.columns import Floats
from simgui.model.network import NEURON_SPACING, REACH

_CROWDED = 0.8 * NEURON_SPACING  # any closer, and the links between two neurons have no room
_LARGEST_SCALE = 3.0


def spread(points: Floats) -> Floats:
    """The same figure, enlarged evenly if neurons would crowd each other."""
    places = np.unique(points, axis=0)
    if len(places) < 2:
        return points
    gap = KDTree(places).query(places, k=2)[0][:, 1].min()
    if gap >= _CROWDED:
        return points
    scale = min(NEURON_SPACING / max(gap, 1), _LARGEST_SCALE, REACH / np.abs(places).max())
    return (points * float(scale)).round(2)
