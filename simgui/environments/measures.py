"""The measure of any environment."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from simgui.editing.handles import Rows
from simgui.measures.base import Measure
from simgui.model.environment import DEFAULT_KIND

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


class Reward(Measure):
    """All the reward that the environment gives during the run."""

    kind, title, rank, repeatable = "reward", "Reward", 25, True

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        self._episode = sim.model.episode
        self._before = self._episode["total"][0]

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        return [] if sim.environment.kind == DEFAULT_KIND else [""]

    def value(self) -> float:
        return self._episode["total"][0] - self._before
