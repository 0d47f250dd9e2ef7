"""A sweep's parameter as it stands in a simulation: its values, and what to call it."""

from typing import Any

import numpy as np

from simgui.editing import paths
from simgui.editing.handles import Rows
from simgui.errors import InvalidValue
from simgui.experiments.values import values_of
from simgui.measures import shortened
from simgui.plots.kinds import name_of
from simgui.simulation import Simulation


def values_for(sim: Simulation, path: str, given: object) -> list[Any]:
    """Refuses a path that leads nowhere. A value that does not fit fails only its own runs."""
    if paths.resolve(sim, path) == (sim.settings, "seed"):
        raise InvalidValue(path, "is varied by the number of seeds; set that instead")
    whole = np.asarray(paths.read(sim, path), object).ravel()[:1].tolist()
    try:
        return values_of(given, whole=bool(whole) and type(whole[0]) is int)
    except InvalidValue as error:
        raise error.within(shortened(path)) from None


def title_for(sim: Simulation, path: str) -> str:
    """Such as "Weight of all links"."""
    thing, field = paths.resolve(sim, path)
    if not isinstance(thing, Rows):
        return shortened(path)
    field = field.removeprefix("rule.").removeprefix("role.") or ("value" if hasattr(thing, "value") else thing.level)
    words = field.replace(".", " ").replace("_", " ")
    if thing.table_name in ("objects", "walls"):  # they have no names, but the path says which
        owner = shortened(path.partition(".")[0])
    else:
        owner = f"all {thing.table.noun}s" if 1 < len(thing.ids) == len(thing.table) else name_of(thing)
    return f"{words.capitalize() if len(words) > 1 else words} of {owner}"
