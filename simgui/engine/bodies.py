"""Objects and creatures as kernels see them."""

from typing import Any, NamedTuple

import numpy as np

from simgui.engine.records import Records, parameters, records
from simgui.model import Model
from simgui.model.columns import Floats, distinct
from simgui.model.table import Table
from simgui.model.world import Range

OBJECTS, CREATURES = 0, 1
"""Their places in what `bodies_of` gives."""
NOWHERE = -1
"""In place of a creature's row."""
_AT_ONCE = 1e12

Bodies = tuple[Records, Floats, Floats, Floats]
"""What is fixed about each row of a table, then its columns x, y and `gone`."""


class Wire(NamedTuple):
    """One role of a neuron's sensor or motor."""

    role: Any
    place: int
    """Which of the wired neurons it belongs to."""
    creature: int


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


def wired(model: Model, column: str) -> tuple[Any, list[Any]]:
    """The rows of the neurons that have a sensor, or a motor, oldest first, and those sensors or motors."""
    neurons = model.neurons
    rows = np.flatnonzero(neurons[column].astype(bool))
    rows = rows[np.argsort(neurons["id"][rows])]
    return rows, neurons[column][rows].tolist()


def wires_of(model: Model, wirings: list[Any]) -> list[Wire]:
    """Every role of these sensors or motors whose creature exists. Creatures must have been put in order."""
    rows = {name: row for row, name in enumerate(model.creatures["name"])} | {"": 0}
    return [
        Wire(role, place, rows[role.creature])
        for place, wiring in enumerate(wirings)
        for role in wiring.roles
        if role.creature in rows
    ]
