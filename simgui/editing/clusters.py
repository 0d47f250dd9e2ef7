"""Named groups of hand-placed neurons: making and dissolving them, and laying neurons out."""

import math
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from simgui import rules
from simgui.errors import InvalidValue
from simgui.model.columns import Floats, Ids
from simgui.model.edits import Delete, Update, insertion
from simgui.model.groups import Group as GroupFields
from simgui.model.network import NEURON_SPACING, NOBODY
from simgui.spec import Spec, param

if TYPE_CHECKING:
    from simgui.editing.groups import Group, Groups
    from simgui.editing.neurons import Neurons
    from simgui.simulation.simulation import Simulation

Shape = Literal["line", "column", "grid", "ring"]


class Arrangement(Spec):
    layout: Shape = param("grid", "The shape that the neurons form.")
    columns: int = param(0, "The width of the grid; 0 makes it square.", ge=0, le=10**6)
    spacing: float = param(NEURON_SPACING, "The distance between neighbours.", gt=0, le=10_000)

    def points(self, count: int) -> Floats:
        """Places for so many neurons, with the top-left corner at the origin. A ring runs clockwise from the top."""
        order = np.arange(count)
        if self.layout == "ring" and count > 2:
            angles, radius = 2 * math.pi * order / count, self.spacing / (2 * math.sin(math.pi / count))
            points = radius * np.column_stack((np.sin(angles), -np.cos(angles)))
            return np.round(points - points.min(axis=0), 2)
        width = {"column": 1, "grid": self.columns or math.ceil(math.sqrt(count))}.get(self.layout, count)
        return self.spacing * np.column_stack(np.divmod(order, max(width, 1))[::-1])


def arrange(neurons: Neurons, layout: Any, columns: int, spacing: float) -> None:
    """Lay `neurons` out around their present middle, as one edit.

    `layout` is "line", "column", "grid" or "ring". A grid has so many `columns`, or is square for 0.
    Neighbours are `spacing` canvas units apart.
    """
    points = Arrangement(layout=layout, columns=columns, spacing=spacing).points(len(neurons))
    if len(neurons):
        with neurons.sim.edit("Arrange"):
            neurons.move_to(points + _middle(neurons.positions) - _middle(points))


def group(
    sim: Simulation, neurons: Neurons, name: str | None = None, role: rules.Role | str | None = None, **fields: Any
) -> Group:
    """Make a group of hand-placed `neurons` as one edit, and return it.

    `role` is its kind, as an object or by name, and plain if left out. `fields` are further settings of the group.
    The neurons must share a stage, unless `fields` gives one.
    """
    kind: rules.Role = GroupFields.check("role", rules.Cluster() if role is None else role)
    if not kind.hand_placed:
        raise InvalidValue("role", f"a {kind.noun} has neurons of its own; add one instead")
    if not len(neurons):
        raise InvalidValue("", "a group needs at least one neuron")
    stages = np.unique(_stages(neurons))
    if len(stages) > 1 and "stage" not in fields:
        raise InvalidValue("", "these neurons update in different stages; group each stage by itself")
    name = next(sim.model.free_names(kind.noun)) if name is None else name
    with sim.edit("Group"):
        sim.history.apply("", insertion(sim.model, "groups", 1, {"name": name, "role": kind, "stage": int(stages[0])}))
        made = sim[name]
        join(made, neurons)
        made.set(**fields)
    return made


def join(group: Group, neurons: Neurons) -> None:
    """They take on the group's stage. A group that they leave empty goes."""
    _require_hand_placed(group)
    with group.sim.edit("Join group"):
        _move(neurons, int(group.ids[0]), np.full(len(neurons), group.stage))


def leave(neurons: Neurons) -> None:
    """They keep the stage that they had in the group."""
    with neurons.sim.edit("Leave group"):
        _move(neurons, NOBODY, _stages(neurons))


def ungroup(groups: Groups) -> None:
    """Dissolve groups of hand-placed neurons, as one edit. The neurons and their links stay."""
    _require_hand_placed(groups)
    with groups.sim.edit("Ungroup"):
        leave(groups.neurons)
        if len(left := groups.ids[groups.table.has(groups.ids)]):
            groups.sim.history.apply("", Delete("groups", left))


def _move(neurons: Neurons, group: int, stages: Ids) -> None:
    if neurons.cells.any():
        raise InvalidValue("", "only hand-placed neurons can change groups, not the cells of a population")
    if not len(neurons):
        return
    sim, former = neurons.sim, np.unique(neurons.column("group")).tolist()
    sim.history.apply("", Update("neurons", neurons.ids, {"group": np.full(len(neurons), group), "stage": stages}))
    if emptied := [id_ for id_ in former if id_ != NOBODY and not len(sim.model.members(id_))]:
        sim.history.apply("", Delete("groups", np.array(emptied)))


def _stages(neurons: Neurons) -> Ids:
    stages, groups = neurons.column("stage"), neurons.column("group")
    stages[groups != NOBODY] = neurons.sim.model.groups.read("stage", groups[groups != NOBODY])
    return stages


def _require_hand_placed(groups: Groups) -> None:
    for role in groups.column("role"):
        if not role.hand_placed:
            raise InvalidValue("", f"a {role.noun} keeps its own neurons; this needs a group of hand-placed ones")


def _middle(points: Floats) -> Floats:
    return (points.min(axis=0) + points.max(axis=0)) / 2
