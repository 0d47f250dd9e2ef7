"""Objects and creatures as kernels see them."""

import numpy as np

from simgui.engine.records import Records, parameters, records
from simgui.environments.smell.parts import CREATURES, OBJECTS, WORLD
from simgui.model import Model
from simgui.model.columns import Floats, distinct
from simgui.model.table import Table
from simgui.model.world import COLOURS, Range

OF_OBJECTS, OF_CREATURES = 0, 1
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
    world = model[WORLD]
    usual = Range(near=world.near, far=world.far, shape=world.shape)

    def bodies(table: Table, kind: str) -> Bodies:
        table.arrange(np.zeros(len(table), np.int64))
        different, which = distinct(table["range"])
        ranges = [own or usual for own in different]
        steepness = np.array([1 / max(own.far - own.peak - own.near, 1 / _AT_ONCE) for own in ranges], float)
        reach = np.asarray(parameters(Range, ranges, steepness=steepness))[which]
        fixed = {name: reach[name] for name in reach.dtype.fields or ()}
        codes = [own or COLOURS.get(name, "#ffffff") for own, name in zip(table["colour"], table[kind], strict=True)]
        levels = np.frombuffer(bytes.fromhex("".join(codes).replace("#", "")), np.uint8).reshape(-1, 3) / 255
        fixed |= dict(zip(("red", "green", "blue"), levels.T, strict=True))
        return records(**fixed, radius=table["radius"], solid=table["solid"] * 1), table["x"], table["y"], gone(table)

    return bodies(model[OBJECTS], "kind"), bodies(model[CREATURES], "look")


def bodies_key(model: Model) -> object:
    """Changes with all but the live columns, which kernels read in place."""
    return model[OBJECTS].structure, model[CREATURES].structure, model[WORLD]


def creature_rows(model: Model) -> dict[str, int]:
    """By each name that a sensor or motor may give. Creatures must have been put in order."""
    return {name: row for row, name in enumerate(model[CREATURES]["name"])} | {"": 0}
