"""Objects and creatures as kernels see them."""

from typing import Any

import numpy as np

from simgui.engine.records import Records, parameters, records
from simgui.model import Model
from simgui.model.columns import Floats, Ids, distinct
from simgui.model.table import Table
from simgui.model.world import Range

OBJECTS, CREATURES = 0, 1
"""Their places in what `bodies_of` gives."""
NOWHERE = -1
"""In place of a creature's row."""
_AT_ONCE = 1e12

Bodies = tuple[Records, Floats, Floats, Floats]
"""What is fixed about each row of a table, then its columns x, y and `gone`."""


def gone(table: Table) -> Floats:
    """0 for what is there. For what has been eaten, the moves until it is back, or -1 for never."""
    return table.state("gone")


def bodies_of(model: Model) -> tuple[Bodies, Bodies]:
    """Rows are put oldest first, so that sums and turns don't depend on the order of past edits."""
    world = model.world
    usual = Range(near=world.near, far=world.far, shape=world.shape)

    def bodies(table: Table) -> Bodies:
        table.arrange(np.zeros(len(table), np.int64))
        different, which = distinct(table["range"])
        ranges = [own or usual for own in different]
        steepness = np.array([1 / max(own.far - own.peak - own.near, 1 / _AT_ONCE) for own in ranges], float)
        reach = np.asarray(parameters(Range, ranges, steepness=steepness))[which]
        fixed = {name: reach[name] for name in reach.dtype.fields or ()}
        return records(**fixed, radius=table["radius"], solid=table["solid"] * 1), table["x"], table["y"], gone(table)

    return bodies(model.objects), bodies(model.creatures)


def bodies_key(model: Model) -> Any:
    """Changes with all but the live columns, which kernels read in place."""
    fixed = ("signature", "range", "food", "radius", "solid")
    creatures = model.creatures.stamp(*fixed, "name", "look", "diet", "whisker_angle", "whisker_length", "turns_first")
    return model.objects.stamp(*fixed, "kind", "speed"), creatures, model.world


class Harness:
    """The neurons that have a sensor, or a motor, with a wire for each of its roles whose creature exists.

    Many neurons share few roles, so each role is looked at once. Creatures must have been put in order.
    """

    def __init__(self, model: Model, column: str) -> None:
        rows = np.flatnonzero(model.neurons[column].astype(bool))
        self.rows: Ids = rows[np.argsort(model.neurons["id"][rows])]
        """Oldest first."""
        self._wirings, self._wiring_of = distinct(model.neurons[column][self.rows])
        owners = {name: row for row, name in enumerate(model.creatures["name"])} | {"": 0}
        roles = [[role for role in wiring.roles if role.creature in owners] for wiring in self._wirings]
        self.roles: list[Any] = [role for own in roles for role in own]
        self.creatures = np.array([owners[role.creature] for role in self.roles], np.int64)
        """For each role, its creature's row."""
        counts = np.array([len(own) for own in roles], np.int64)
        self.places = np.repeat(np.arange(len(self.rows)), counts[self._wiring_of])
        """For each wire, its neuron's place among `rows`."""
        self.ranks = np.arange(len(self.places)) - np.searchsorted(self.places, self.places)
        """For each wire, how many of its neuron's come before it."""
        self.role_of = (counts.cumsum() - counts)[self._wiring_of[self.places]] + self.ranks

    def setting(self, name: str, dtype: Any) -> Any:
        """A field of each neuron's sensor or motor."""
        return np.array([getattr(wiring, name) for wiring in self._wirings], dtype)[self._wiring_of]
