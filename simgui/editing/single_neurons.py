"""Gives new single neurons their usual names, places and rule."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from simgui.editing.levels import as_points
from simgui.editing.neurons import Neurons, insert_neurons, require_not_of_a_rule
from simgui.errors import InvalidValue
from simgui.model.network import NEURON_SPACING
from simgui.rules import NeuronRule

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


def add_neurons(
    sim: Simulation, count: int, rule: NeuronRule | None, at: ArrayLike | None, fields: dict[str, Any]
) -> Neurons:
    """As `Simulation.add_neurons`."""
    model = sim.model
    model.neurons.require_room(count)
    require_not_of_a_rule(fields.keys() - model.neurons.fields.keys())
    if "group" in fields:
        raise InvalidValue("group", "cannot be given here; use sim.group, or the group's join or size")
    named = len(model.names) - sum(
        len(each) for each in model.tables.values() if each.in_world and "name" in each.fields
    )
    if at is None:
        rows, columns = np.divmod(named + np.arange(count), max(10, round(count**0.5)))
        points = np.column_stack((columns, rows)) * NEURON_SPACING
    elif len(points := as_points(at)) == 1:
        points = points + np.outer(np.arange(count), (NEURON_SPACING, 0))
    names = np.fromiter(model.free_names("n", named - len(model.groups) + 1), object, count)
    rule = model.preferences.new_rule if rule is None else rule
    usual = {"name": names, "rule": rule, "x": points[:, 0], "y": points[:, 1]}
    return insert_neurons(sim, count, usual | fields)
