"""The handle on the gauge."""

from typing import TYPE_CHECKING

from simgui.engine import Tap
from simgui.simulation.handles import Settings

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


class Gauge(Settings):
    def __init__(self, sim: "Simulation") -> None:
        super().__init__(sim, "gauge")

    def taps(self) -> list[Tap]:
        """What the engine must copy out for it. The same objects while nothing changes."""
        return []
