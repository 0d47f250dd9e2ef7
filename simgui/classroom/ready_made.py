"""Networks to insert whole. Each is one declaration, and is made of ordinary neurons, links and groups."""

import itertools
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from simgui import rules
from simgui.editing.clusters import Arrangement, Shape, group
from simgui.editing.groups import Group, Groups
from simgui.editing.levels import as_point
from simgui.errors import InvalidValue
from simgui.model.columns import Floats, objects
from simgui.model.groups import Group as GroupFields
from simgui.model.network import NEURON_SPACING
from simgui.spec import Choice, Spec, param

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

MAX_LAYER = 500
_LAYER_GAP = 2.5 * NEURON_SPACING


def _count(default: int, help: str, least: int = 1, **traits: Any) -> Any:
    return param(default, help, ge=least, le=MAX_LAYER, **traits)


def _inputs(default: int) -> Any:
    return _count(default, "How many input neurons it has. They are clamped, so they keep what you set.")


def _layout(default: Shape) -> Any:
    return param(default, "The shape that its neurons form.")


class Builder:
    """Adds the layers of one network, each above the one before."""

    def __init__(self, sim: Simulation, name: str) -> None:
        self.sim, self.name = sim, name
        self.groups: list[Group] = []
        self._top = _LAYER_GAP

    def layer(
        self,
        part: str,
        size: int,
        rule: rules.NeuronRule,
        role: rules.Role | None = None,
        layout: Shape = "line",
        **fields: Any,
    ) -> Group:
        """Add a group of `size` neurons with this `rule`, named after the network and `part`.

        `role` is its kind, and `fields` are further settings of the group.
        """
        name = f"{self.name}_{part}" if part else self.name
        points = Arrangement(layout=layout, columns=fields.pop("columns", 0)).points(size)
        points += (-points[:, 0].max() / 2, self._top - _LAYER_GAP - points[:, 1].max())
        self._top = points[:, 1].min()
        names = objects(list(itertools.islice(self.sim.model.free_names(f"{name}_"), size)))
        self.groups.append(group(self.sim, self.sim.add_neurons(size, rule, points, name=names), name, role, **fields))
        return self.groups[-1]

    def inputs(self, size: int) -> Group:
        """Add a layer of `size` clamped linear neurons."""
        return self.layer("input", size, rules.Linear(), clamped=True)

    def link_at_random(self, source: Group, target: Group) -> None:
        """Link all to all, with uniform weights scaled to the fan-in."""
        reach = min(1.0, (3 / len(source)) ** 0.5)  # keeps a wide layer's net input in the responsive range
        self.sim.connect(source, target, rules.Uniform(low=-reach, high=reach))


class ReadyMade(Choice):
    stem: ClassVar[str]
    """Its usual name."""
    advice: ClassVar[str] = "Set the inputs and press Step."
    """What to try first."""

    def build(self, builder: Builder) -> None:
        """Add its layers and links through `builder`, inputs first."""
        raise NotImplementedError


class WinnerTakeAll(ReadyMade, title="Winner-take-all"):
    """Each neuron has an input of its own. The one with the strongest turns on, and the others off."""

    kind, stem = "winner-take-all", "contest"
    size: int = _count(5, "How many neurons compete.")

    def build(self, builder: Builder) -> None:
        inputs = builder.inputs(self.size)
        rivals = builder.layer("", self.size, rules.Linear(), rules.WinnerTakeAll(), stage=1)
        builder.sim.connect(inputs, rivals, 1.0, pattern="one-to-one")


class Competitive(ReadyMade):
    """Sorts its inputs into clusters without a teacher: each neuron learns the inputs that it wins."""

    kind, stem = "competitive", "clusters"
    inputs: int = _inputs(6)
    size: int = _count(3, "How many neurons compete.")
    layout: Shape = _layout("line")

    def build(self, builder: Builder) -> None:
        inputs = builder.inputs(self.inputs)
        rivals = builder.layer("", self.size, rules.Linear(), rules.Competitive(), self.layout, stage=1)
        weights = builder.sim.random().uniform(0.5, 1.0, (self.inputs, self.size))
        builder.sim.connect(inputs, rivals, weights / weights.sum(axis=0))


class SelfOrganisingMap(ReadyMade, title="Self-organising map"):
    """Learns a map of its inputs, on which similar ones light up neighbouring places."""

    kind, stem = "self-organising-map", "map"
    inputs: int = _inputs(3)
    size: int = _count(25, "How many neurons the map has.")
    layout: Shape = _layout("grid")

    def build(self, builder: Builder) -> None:
        inputs = builder.inputs(self.inputs)
        sheet = builder.layer("", self.size, rules.Linear(), rules.SelfOrganisingMap(), self.layout, stage=1)
        radius = round(0.75 * float(np.ptp(sheet.neurons.positions, axis=0).max()))
        sheet.set(radius=radius, radius_decay=radius / 1200)
        builder.sim.connect(inputs, sheet, rules.Uniform(low=0, high=1))


class Hopfield(ReadyMade):
    """Stores patterns that you paint on it, and recalls a whole one from a part or a noisy copy."""

    kind, stem = "hopfield", "memory"
    advice = "Paint a pattern on them and choose Store Pattern."
    size: int = _count(36, "How many neurons it has. It holds about one pattern for every seven.", least=2)
    layout: Shape = _layout("grid")

    def build(self, builder: Builder) -> None:
        rule = rules.Binary(lower=-1, threshold=0)
        memory = builder.layer("", self.size, rule, rules.Hopfield(), self.layout, activation=-1.0)
        builder.sim.connect(memory, memory, 0.0, self_links=False)


class FeedForward(ReadyMade, title="Feed-forward"):
    """Layers with random weights, each feeding the next. An input reaches the output in one step."""

    kind, stem = "feed-forward", "net"
    inputs: int = _inputs(3)
    hidden: tuple[Annotated[int, Field(ge=1, le=MAX_LAYER)], ...] = param(
        (4,), "The neurons in each hidden layer: 4 3 makes two layers.", title="Hidden sizes", max_length=10
    )
    outputs: int = _count(2, "How many output neurons it has.")
    rule: rules.NeuronRule = param(rules.Sigmoid(), "The rule of the hidden and output neurons.")

    def build(self, builder: Builder) -> None:
        numbers = range(1, len(self.hidden) + 1) if len(self.hidden) > 1 else [""] * len(self.hidden)
        layers = [(f"hidden{number}", size) for number, size in zip(numbers, self.hidden, strict=True)]
        below = builder.inputs(self.inputs)
        for stage, (part, size) in enumerate([*layers, ("output", self.outputs)], 1):
            layer = builder.layer(part, size, self.rule, stage=stage)
            builder.link_at_random(below, layer)
            below = layer


class SimpleRecurrent(ReadyMade, title="Simple recurrent"):
    """Elman's network: a context layer holds the hidden layer's last state, which gives it a memory."""

    kind, stem = "simple-recurrent", "elman"
    inputs: int = _inputs(3)
    hidden: int = _count(4, "How many hidden neurons it has, and so how many context neurons.")
    outputs: int = _count(2, "How many output neurons it has.")
    rule: rules.NeuronRule = param(rules.Sigmoid(), "The rule of the hidden and output neurons.")

    def build(self, builder: Builder) -> None:
        inputs = builder.inputs(self.inputs)
        hidden = builder.layer("hidden", self.hidden, self.rule, stage=1)
        outputs = builder.layer("output", self.outputs, self.rule, stage=2)
        context = builder.layer("context", self.hidden, rules.Linear())
        beside = inputs.neurons.positions[-1] + (2 * NEURON_SPACING, 0)
        context.neurons.move_to(beside + Arrangement(layout="line").points(self.hidden))
        builder.sim.connect(hidden, context, 1.0, pattern="one-to-one", frozen=True)
        for source, target in ((inputs, hidden), (context, hidden), (hidden, outputs)):
            builder.link_at_random(source, target)


class _Request(Spec):
    network: ReadyMade = param(..., "Which network to add.")


def insert(
    sim: Simulation, network: ReadyMade | str, name: str | None = None, at: ArrayLike | None = None, **settings: Any
) -> Groups:
    """Add a ready-made network as one edit, and return its groups, inputs first.

    `network` is a `ReadyMade` or its kind, such as "hopfield", and `settings` change its fields. `name` starts
    the names of its groups. `at` is its top-left corner (x, y) on the canvas, by default right of all else.
    """
    chosen: ReadyMade = _Request.check("network", network).replace(**settings)
    if name is None:
        name = free_name(sim, chosen.stem)
    elif _is_taken(sim, GroupFields.check("name", name)):
        raise InvalidValue("name", f"'{name}' is taken; choose another")
    corner = _free_corner(sim) if at is None else as_point(at)
    builder = Builder(sim, name)
    with sim.edit(f"Insert {chosen.title()} network"):
        chosen.build(builder)
        groups = Groups(sim, [each.ids[0] for each in builder.groups])
        places = groups.neurons.positions
        groups.neurons.move_to(places - places.min(axis=0) + corner)
    return groups


def free_name(sim: Simulation, stem: str) -> str:
    """`stem`, with a number if that is needed to make it a new network's name."""
    remnants = {name.rpartition("_")[0] for name in sim.model.groups["name"]}  # of networks without their inputs
    names = itertools.chain([stem], sim.model.free_names(stem, 2))
    return next(name for name in names if name not in remnants and not _is_taken(sim, name))


def _is_taken(sim: Simulation, name: str) -> bool:
    return name in sim or f"{name}_input" in sim


def _free_corner(sim: Simulation) -> tuple[float, float]:
    taken = _taken_places(sim)
    return (taken[:, 0].max() + 3 * NEURON_SPACING, taken[:, 1].min()) if len(taken) else (0.0, 0.0)


def is_free_corner(sim: Simulation, point: Floats) -> bool:
    """Whether a network of any size fits below and to the right of it."""
    return not (_taken_places(sim) > point - 2 * NEURON_SPACING).all(axis=1).any()


def _taken_places(sim: Simulation) -> Floats:
    neurons, groups = sim.neurons, sim.groups
    boxed = np.array([not role.hand_placed for role in groups.column("role")], bool)
    return np.concatenate([neurons[~neurons.cells].positions, groups[boxed].positions])
