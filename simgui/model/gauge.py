"""The gauge's settings and the states it has collected."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from simgui.model.columns import Floats, Ids
from simgui.spec import Spec, param


class Gauge(Spec):
    """How the network's states are collected and laid out."""

    on: bool = param(False, "Collect a dot for each new state.")
    method: Literal["sammon", "triangulation", "pca", "coordinates"] = param("sammon", "How states become dots.")
    tolerance: float = param(0.05, "A state within this distance of a known one adds no dot.", ge=0)


@dataclass(eq=False)
class Dots:
    """Distinct states, one per row, with a column for each of `neurons`."""

    neurons: Ids = field(default_factory=lambda: np.zeros(0, np.int64))
    states: Floats = field(default_factory=lambda: np.zeros((0, 0)))
