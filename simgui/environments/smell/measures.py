"""The measures of a creature."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from simgui.editing import paths
from simgui.editing.handles import Rows
from simgui.environments.smell.creatures import Bodies, Creatures
from simgui.environments.smell.environment import SmellWorld
from simgui.errors import InvalidValue
from simgui.measures.base import Measure, require_steps, subject

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


class Eaten(Measure):
    """How many things a creature eats up."""

    kind, title, joiner = "eaten", "Food eaten", "by"
    rank, repeatable = 30, True

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        self._eater = subject(sim, of, Creatures, "a creature") if of else sim.world.creature
        self._before = self._eaten()

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        names = sim.world.creatures.name.tolist()
        has_food = any(each.column("food").astype(bool).any() for each in (sim.world.objects, sim.world.creatures))
        return (names if len(names) > 1 else [""]) if has_food and _moves(sim) else []

    def value(self) -> float:
        return self._eaten() - self._before

    def _eaten(self) -> int:
        table = self._eater.table
        return sum(table.value("eaten", id_) for id_ in self._eater.ids.tolist())


class Distance(Measure):
    """How far the first creature ends from the nearest such object, centre to centre."""

    kind, title, joiner = "distance", "Final distance", "to"
    rank, repeatable, lower_is_better = 50, True, True

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        self._creature = sim.world.creature
        self._others = subject(sim, of, Bodies, "an object or a creature") if of else sim.world.objects
        if not len(self._others):
            raise InvalidValue("", "the world holds no objects")

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        chosen = [paths.path_of(things) for things in selection if things.table_name == "objects"]
        objects = sim.world.objects  # a neuron may have the name of their kind
        kinds = [
            paths.path_of(objects[objects.kind == kind]) if kind in sim else kind
            for kind in dict.fromkeys(objects.kind)
        ]
        return [*chosen, *kinds, *sim.world.creatures.name[1:]] if _moves(sim) else []

    def value(self) -> float:
        return np.hypot(*(self._others.column(axis) - self._creature.get(axis) for axis in "xy")).min()


class MeanDistance(Distance):
    """How far the first creature is from the nearest such object, on average over the run."""

    kind, title = "mean-distance", "Mean distance"
    rank = 60

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        super().__init__(sim, of, steps)
        self._pairs = [(sim.record(self._others, axis), sim.record(self._creature, axis)) for axis in "xy"]
        self.width, self._total, self._steps = 2 * len(self._others) + 2, 0.0, steps

    def restart(self) -> None:
        self._total = 0.0

    def take(self) -> None:
        self._total += np.hypot(*(theirs.values - own.values for theirs, own in self._pairs)).min(axis=1).sum()
        for pair in self._pairs:
            for trace in pair:
                trace.clear()

    def value(self) -> float:
        return self._total / require_steps(self._steps)


def _moves(sim: Simulation) -> bool:
    return isinstance(sim.environment, SmellWorld) and bool(sim.model.neurons["motor"].astype(bool).any())
