"""What can be varied of a thing, and over which values at first. It follows from the thing's form."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, get_args, get_origin

import numpy as np

from simgui.editing import paths
from simgui.editing.handles import Handle, Rows
from simgui.experiments.plans import Parameter
from simgui.gui.forms.editors import MIXED
from simgui.gui.forms.rows import Row, rows_of
from simgui.gui.forms.state import StateFields
from simgui.model.environment import DEFAULT_KIND
from simgui.simulation import Simulation
from simgui.spec import trait

Offer = tuple[str, Parameter]
"""A title for a menu, and a parameter with its usual values."""

_IDLE = {
    "label",
    "name",
    "stage",
    "columns",
    "increment",
    "speed",
    "seed",
    "role.seed",
    "show_links",
    "show_ranges",
    "show_trail",
}
"""Fields that are not worth varying. In the world, a speed and an increment are."""
_IN_WORLD = ("objects", "creatures", "walls")


def choices(sim: Simulation, handle: Handle, stem: str) -> Iterator[Offer]:
    """A title and a parameter for each number, switch or choice of words. `stem` is the handle's path."""
    table = handle.table_name if isinstance(handle, Rows) else ""
    idle = _IDLE - {"speed", "increment"} if table in _IN_WORLD or stem == "world" else _IDLE | {"x", "y"}
    prefix, fields = stem and f"{stem}.", handle.schema.model_fields
    if table == "projections" and not np.any(handle.derived):
        weights = paths.read(sim, stem)
        yield "Weight", Parameter(path=stem, values=_around(float(weights.mean()) if len(weights) else 0.0))
    if table == "groups" and hasattr(handle, "low") and hasattr(handle, "value"):
        yield (
            "Value",
            Parameter(path=f"{prefix}value", values=f"{np.min(handle.low):g} to {np.max(handle.high):g} in 5"),
        )
    headings = {"": ""}
    for row in rows_of(handle, sim.model):
        owner = row.path.rpartition(".")[0]
        headings[row.path] = f"{row.title}: " if row.path != "role" else ""
        short = row.path.removeprefix("role.")
        path = prefix + (row.path if short.partition(".")[0] in fields else short)
        if owner.endswith("constants"):  # a slider's row; `_constants` offers those
            continue
        if row.path not in idle and not row.path.startswith("new_") and (values := _values(row)):
            yield headings.get(owner, "") + row.title, Parameter(path=path, values=values)
        yield from _constants(row, path)
    if isinstance(handle, Rows):
        yield from _starting_values(handle, stem)
    if "lesioned" in fields and "damage" not in fields and len(handle.ids) > 1:
        yield "Damage", Parameter(path=f"{prefix}damage", values=f"0 to 1 in {min(len(handle.ids), 10) + 1}")


def selected_choices(sim: Simulation, selection: list[Rows]) -> Iterator[Offer]:
    for things in selection:
        if things.table_name != "texts":
            yield from choices(sim, things, paths.path_of(things))


def general_choices(sim: Simulation) -> Iterator[tuple[str, Iterable[Offer]]]:
    """Those that need no selection, under their headings."""
    if sim.environment.kind == DEFAULT_KIND:
        yield "World", choices(sim, sim.world, "world")
        yield "Creature", choices(sim, sim.world.creature, sim.world.creature.name)
    else:
        yield "Environment", _environment(sim)
    yield "Network", choices(sim, sim.preferences, "preferences")
    yield "Run", choices(sim, sim.settings, "")


def _environment(sim: Simulation) -> Iterator[Offer]:
    for row in rows_of(sim.episode, sim.model):
        if row.path.startswith("environment.") and (values := _values(row)):
            yield row.title, Parameter(path=row.path, values=values)
    yield from _starting_values(sim.episode, "environment")


def _constants(row: Row, path: str) -> Iterator[Offer]:
    """Those that all the typed equations in this row have. Values are in SI units."""
    each = [getattr(choice, "quantities", {}) for choice in row.choices]
    for name, quantity in each[0].items() if each else ():
        if all(name in others for others in each):
            values = _around(quantity.value, positive=quantity.value > 0)
            yield f"{row.title}: {name}", Parameter(path=f"{path}.constants.{name}", values=values)


def _starting_values(things: Rows, stem: str) -> Iterator[Offer]:
    for row in rows_of(StateFields(things), things.sim.model):
        if not trait(row.field, "derived"):
            name = row.path.removeprefix("state_")
            yield f"Start: {row.title}", Parameter(path=f"{stem}.state.{name}", values=_values(row))


def _values(row: Row) -> str:
    kind: Any = row.field.annotation
    if kind is bool:
        return "false, true"
    if get_origin(kind) is Literal:
        return ", ".join(map(str, get_args(kind)))
    if kind not in (int, float) or row.options is not None:
        return ""
    low, high = trait(row.field, "ge"), trait(row.field, "le")
    if (low, high) == (0, 1):
        return "0 to 1 in 6"
    if row.value == 0 and trait(row.field, "unit") == "s":
        return "0 to 0.02 in 5"
    positive = bool(low and low > 0) or trait(row.field, "gt") == 0
    return _around(0 if row.value is MIXED or not np.isfinite(row.value) else row.value, positive, high)


def _around(value: float, positive: bool = False, highest: float | None = None) -> str:
    last = min(2 * value or 1, np.inf if highest is None else highest)
    first = 0 if not positive else max(1, last // 4) if isinstance(value, int) else last / 4
    low, high = (float(f"{end:.3g}") for end in sorted((first, last)))
    count = 4 if positive else 5
    return f"{low:g} to {high:g} in {min(count, int(high - low) + 1) if value and isinstance(value, int) else count}"
