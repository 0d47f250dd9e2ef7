"""The handle on the plots."""

from typing import TYPE_CHECKING

from simgui.engine import AnyTap

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


class Plots:
    def __init__(self, sim: "Simulation") -> None:
        self.sim = sim

    def taps(self) -> list[AnyTap]:
        """What the engine must copy out for them. The same objects while nothing changes."""
        return []
