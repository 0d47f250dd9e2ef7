"""Where things go when they are lined up. Centres and sizes have a row of x and y for each thing."""

import numpy as np

from simgui.errors import InvalidValue
from simgui.model.columns import Floats
from simgui.model.network import NEURON_SPACING

NEURON_SIZE = 34.0
_LEAST_GAP = NEURON_SPACING * 0.75 - NEURON_SIZE


def aligned(centres: Floats, axis: str) -> Floats:
    """On one horizontal or vertical line."""
    moved, across = centres.astype(float), 1 - _along(axis)
    moved[:, across] = moved[:, across].mean() if len(moved) else 0
    return moved


def distributed(centres: Floats, axis: str, sizes: Floats | float = NEURON_SIZE) -> Floats:
    """In their present order, with equal gaps between them, and far enough apart not to overlap."""
    moved, along = centres.astype(float), _along(axis)
    if len(moved) > 1:
        order = moved[:, along].argsort(kind="stable")
        places, lengths = moved[order, along], np.broadcast_to(sizes, moved.shape)[order, along]
        touching = np.concatenate(([0], np.cumsum((lengths[1:] + lengths[:-1]) / 2)))
        gap = max((places[-1] - places[0] - touching[-1]) / (len(order) - 1), _LEAST_GAP)
        moved[order, along] = places[0] + touching + gap * np.arange(len(order))
    return moved


def _along(axis: str) -> int:
    if axis not in ("horizontal", "vertical"):
        raise InvalidValue("axis", f"should be 'horizontal' or 'vertical', not {axis!r}")
    return int(axis == "vertical")
