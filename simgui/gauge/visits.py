"""When the gauge's states occurred, and where the creature stood."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import StringConstraints

from simgui.model.columns import Floats, Ids
from simgui.spec import Spec, param

STEP, BRANCH, DOT, X, Y, HEADING = range(6)
WIDTH = 6
"""A visit is a row of these. Its pose is NaN if the state came from a table of patterns."""
NO_BRANCH = -1
"""Of a visit that was read from a file: no rewind can reach it."""
MAX_VISITS = 20_000
MAX_REGIONS = 100


class Journey:
    """The latest visits, in a ring. Resting in one state and place is one visit."""

    def __init__(self) -> None:
        self.ring: Floats = np.zeros((0, WIDTH))
        self.total = 0
        """How many there have ever been."""

    @property
    def visits(self) -> Floats:
        """A copy, oldest first."""
        return np.roll(self.ring[: self.total], -self.total if self.total > len(self.ring) else 0, axis=0)

    @property
    def last(self) -> Floats | None:
        return self.ring[(self.total - 1) % MAX_VISITS] if self.total else None

    def reserve(self) -> None:
        if not len(self.ring):
            self.ring = np.zeros((MAX_VISITS, WIDTH))

    def fill(self, visits: Floats) -> None:
        self.reserve()
        self.ring[: len(visits)], self.total = visits, len(visits)


class RegionName(Spec):
    name: Annotated[str, StringConstraints(strip_whitespace=True)] = param(
        ..., "What these states have in common.", min_length=1, max_length=200
    )


@dataclass(frozen=True, eq=False)
class Region:
    """Some dots with a name. It follows them wherever the layout puts them."""

    name: str
    rows: Ids
