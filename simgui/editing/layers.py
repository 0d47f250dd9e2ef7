"""Adds layers."""

from typing import TYPE_CHECKING, Any

from simgui.editing.groups import Group
from simgui.errors import InvalidValue, suggest
from simgui.model.columns import objects
from simgui.rules import Layer, Role

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


class TaskGroup(Group, noun="task"):
    def adapt(self, before: Any) -> None:
        """Its cells, and the layer that gave the answers to the last task, follow the new one."""
        self.neurons.set(label=objects(list(self.role.channels)))
        for group in self.sim.groups if before.answers != self.role.answers else ():
            if isinstance(group.role, Layer) and tuple(group.neurons.label) == before.answers:
                group.size = len(self.role.answers)
                group.neurons.set(label=objects(list(self.role.answers)))


def layer_kinds() -> dict[str, type[Layer]]:
    return {word: kind for word, kind in Role.kinds.items() if issubclass(kind, Layer)}


def add_layer(sim: Simulation, name: str | None, size: int, kind: Any, at: Any, fields: dict[str, Any]) -> Group:
    if not isinstance(kind, Layer):
        if (word := str(kind).lower()) not in layer_kinds():
            raise InvalidValue("kind", f"'{kind}' is not a kind of layer; {suggest(word, layer_kinds())}")
        kind = layer_kinds()[word]()
    last = max(sim.model.groups["stage"].max(initial=0), sim.model.neurons["stage"].max(initial=0))
    fields = {"stage": int(last) + 1} | fields
    with sim.edit("Add layer"):
        layer = sim.add_group(name, kind, size, at=at, **fields)
        if kind.loops:
            sim.connect(layer, layer)
    return layer
