"""Adds layers."""

import math
from typing import TYPE_CHECKING, Any

from simgui.editing.connecting import Connector, connectors
from simgui.editing.groups import Group
from simgui.errors import InvalidValue, suggest
from simgui.model.columns import objects
from simgui.rules import Layer, Role
from simgui.rules.spatial import SpatialLayer
from simgui.rules.trials import Task
from simgui.training_data.parts import TRAINING
from simgui.training_data.samples import Images

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

_FEWEST_LINKS = 10


class TaskGroup(Group, noun="task"):
    def adapt(self, before: Any) -> None:
        """Its cells, and the layer that gave the answers to the last task, follow the new one."""
        self.neurons.set(label=objects(list(self.role.channels)))
        for group in self.sim.groups if before.answers != self.role.answers else ():
            if isinstance(group.role, Layer) and tuple(group.neurons.label) == before.answers:
                group.size = len(self.role.answers)
                group.neurons.set(label=objects(list(self.role.answers)))


class LayerGroup(Group, noun="layer"):
    def adapt(self, before: Any) -> None:
        """The layers that take it as a picture follow its shape."""
        if isinstance(self.role, SpatialLayer):
            for projection in self.sim.projections:
                if projection.source == self != projection.target and _takes_picture(self, projection.target, {}):
                    _shape_for(self, projection.target)


def _takes_picture(source: Any, target: Any, fields: dict[str, Any]) -> bool:
    plain = fields.get("weight") is None and not fields.keys() & {"pattern", "probability"}
    groups = isinstance(source, Group) and isinstance(target, Group) and source != target
    return plain and groups and isinstance(target.role, SpatialLayer)


def _shape_for(source: Group, target: Group) -> None:
    target.set(**dict(zip(("height", "width", "channels"), picture_shape(source), strict=True)))


def _connect_picture(sim: Simulation, source: Group, target: Group, fields: dict[str, Any]) -> Any:
    _shape_for(source, target)
    fields = fields | {"weight": 1.0, "pattern": "one-to-one"}
    return sim.connect(source, target, **fields)


def _adapts_to_task(source: Any, target: Any, fields: dict[str, Any]) -> bool:
    layer, task = (end.role if isinstance(end, Group) else None for end in (target, source))
    return isinstance(task, Task) and isinstance(layer, Layer) and layer.for_task(target.sim.dt) is not layer


def _connect_task(sim: Simulation, source: Group, target: Group, fields: dict[str, Any]) -> Any:
    target.role = target.role.for_task(sim.dt)
    return sim.connect(source, target, **fields)


connectors.append(Connector((), _takes_picture, _connect_picture, lambda *_: {}))
connectors.append(Connector((), _adapts_to_task, _connect_task, lambda *_: {}))


def picture_shape(group: Group) -> tuple[int, ...]:
    """The height, width and channels of the picture that a group's activations make."""
    size, samples = len(group), group.sim.model[TRAINING].samples
    if isinstance(group.role, SpatialLayer):
        return group.role.output_shape
    if (sensors := group.neurons.column("sensor")).all() and all(each.senses == "sight" for each in sensors):
        rays = len({each.channel for each in sensors})
        if size % rays == 0:
            return 1, rays, size // rays
    if isinstance(samples, Images) and math.prod(samples.shape) == size:
        return samples.shape
    width = group.columns or math.isqrt(size)
    return (1, size, 1) if size % width else (size // width, width, 1)


def layer_kinds() -> dict[str, type[Layer]]:
    return {word: kind for word, kind in Role.kinds.items() if issubclass(kind, Layer)}


def layer_named(kind: Layer | str) -> Layer:
    if isinstance(kind, Layer):
        return kind
    if (word := str(kind).lower()) not in layer_kinds():
        raise InvalidValue("kind", f"'{kind}' is not a kind of layer; {suggest(word, layer_kinds())}")
    return layer_kinds()[word]()


def add_layer(sim: Simulation, name: str | None, size: int, kind: Any, at: Any, fields: dict[str, Any]) -> Group:
    kind = layer_named(kind)
    last = max(sim.model.groups["stage"].max(initial=0), sim.model.neurons["stage"].max(initial=0))
    fields = {"stage": int(last) + 1} | fields
    with sim.edit("Add layer"):
        layer = sim.add_group(name, kind, size, at=at, **fields)
        if kind.loops:
            # A small loop needs a few links for each unit.
            probability = max(kind.loop_probability, _FEWEST_LINKS / len(layer))
            sim.connect(layer, layer, probability=probability if probability < 1 else None)
    return layer
