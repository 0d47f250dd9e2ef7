"""The numbers of a network that evolve. A genome holds how far each has moved from its start, in steps of its scale."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from simgui.editing import paths
from simgui.editing.groups import Groups
from simgui.editing.handles import Rows
from simgui.editing.links import Links
from simgui.editing.neurons import Neurons
from simgui.editing.projections import Projections
from simgui.equations.quantities import quantity
from simgui.equations.units import ONE, Dimension
from simgui.errors import InvalidValue, suggest
from simgui.experiments.plans import Parameter
from simgui.experiments.values import is_number, values_of
from simgui.measures import shortened
from simgui.model.columns import Column, Floats, Ids, mapped
from simgui.model.wiring import Motor, Sensor
from simgui.rules import RateRule
from simgui.simulation import Simulation

_BIAS = "rule.bias"
_BIAS_SCALE = 0.3
"""Smaller steps than for weights, and smaller with each link, since a large bias drowns what a neuron is told."""
_ANY = (-np.inf, np.inf)


@dataclass(frozen=True, eq=False)
class Genes:
    """The weights of some links or of a projection, the biases of some neurons, or one number at a `path`."""

    kind: Literal["links", "projection", "biases", "number", "whole number"]
    start: Floats
    scale: float | Floats
    ids: Ids
    path: str = ""
    limits: tuple[float, float] = _ANY
    unsigned: bool | Column = False
    """Which are conductances, and so fold back at 0."""

    def values(self, genomes: Floats) -> Floats:
        """What would pass a limit is folded back, so that the search meets no flat ground there."""
        low, high = self.limits
        values = np.clip(self.start, low, high) + self.scale * genomes
        if np.any(self.unsigned):
            values = np.where(self.unsigned, np.abs(values), values)
        if self.limits != _ANY:
            folded = high - np.abs((values - low) % (2 * (high - low)) - (high - low))
            values = np.where((low <= values) & (values <= high), values, np.clip(folded, low, high))
        return values.round() if self.kind == "whole number" else values

    def assign(self, sim: Simulation, values: Floats) -> None:
        """As an edit."""
        if self.path:
            paths.assign(sim, self.path, values.item())
        elif self.kind == "biases":
            Neurons(sim, self.ids).set(**{_BIAS: values})
        else:
            (Links(sim, self.ids) if self.kind == "links" else Projections(sim, self.ids)[0]).set(weight=values)

    def label(self, sim: Simulation) -> object:
        """Equal for the same genes of a copy, whose ids may differ."""
        if self.path or self.kind == "biases":
            return self.path or sim.model.names_of("neurons", self.ids)
        if self.kind == "projection":
            return paths.path_of(Projections(sim, self.ids)), len(self.start)
        return [sim.model.names_of("neurons", sim.model.links.read(end, self.ids)) for end in ("source", "target")]


def genes_of(sim: Simulation, parameters: Sequence[Parameter], creature: str = "") -> list[Genes]:
    """With no parameters: all weights that are not frozen, and the biases of the graded neurons that have a use."""
    named = (genes for each in parameters for genes in _named(sim, each))
    return [genes for genes in (named if parameters else _usual(sim, brain_of(sim, creature))) if len(genes.start)]


def brain_of(sim: Simulation, creature: str) -> Ids:
    """The neurons that are wired to a creature, and all that feed them. For no creature, every neuron."""
    model, names = sim.model, sim.world.creatures.name.tolist()
    if not creature:
        return model.neurons.ids
    if creature not in names:
        raise InvalidValue("creature", f"none is named '{creature}'; {suggest(creature, names)}")

    def is_its(wiring: Sensor | Motor | None) -> bool:
        return wiring is not None and any((role.creature or names[0]) == creature for role in wiring.roles)

    wired = mapped(model.neurons["sensor"], is_its, bool) | mapped(model.neurons["motor"], is_its, bool)
    ends = [[Neurons.of(sim, end).ids for end in (each.source, each.target)] for each in sim.projections]
    brain, size = model.neurons["id"][wired], 0
    while size < len(brain):
        size, linked = len(brain), model.links["source"][np.isin(model.links["target"], brain)]
        projected = [sources for sources, targets in ends if np.isin(targets, brain).any()]
        brain = np.unique(np.concatenate([brain, linked, *projected]))
    return brain


def each_its_own(sim: Simulation, path: str) -> bool:
    """Whether the path leads to weights or biases, which evolve one by one and need no range."""
    return any(not genes.path for genes in _named(sim, Parameter(path=path, values="")))


def weight_scale(sim: Simulation, weights: Floats) -> float:
    """The weights of spikes are in units of their own, which only their present size tells. Others give 0."""
    spiking = sim.neurons.spiking.any() and weights.any()
    return float(np.sqrt(np.mean(weights**2))) if spiking else 0.0


def takes_input(neurons: Neurons) -> Column:
    """Which of them follow their links, rather than a clamp, a sensor or a stimulus."""
    sensed = mapped(neurons.column("sensor"), lambda sensor: bool(sensor and sensor.effect == "set"), bool)
    return np.isin(neurons.ids, neurons.sim.model.neuron_ids) & ~neurons.column("clamped") & ~sensed


def _usual(sim: Simulation, brain: Ids) -> Iterator[Genes]:
    plain = sim.projections[~sim.projections.derived]
    inside = np.array([np.isin(Neurons.of(sim, each.target).ids, brain).any() for each in plain], bool)
    for things in (sim.links[np.isin(sim.links.column("target"), brain)], plain[inside]):
        yield from _weights(things[~(things.column("frozen") | things.column("lesioned"))], _ANY)
    model, neurons = sim.model, sim.neurons
    groups, projections = neurons.column("group"), model.projections
    fed = np.isin(neurons.ids, [*model.links["target"], *projections["target_neuron"]])
    fed |= (groups >= 0) & np.isin(groups, projections["target_group"])
    ruled = mapped(model.groups["role"], lambda role: bool(role.member_rule() or role.sets_members), bool)
    graded = mapped(neurons.column("rule"), lambda rule: isinstance(rule, RateRule) and not rule.draws, bool)
    free = graded & takes_input(neurons) & np.isin(neurons.ids, brain) & ~np.isin(groups, model.groups["id"][ruled])
    yield _biases(neurons[free & (fed | neurons.filled("motor"))], _ANY)


def _named(sim: Simulation, parameter: Parameter) -> Iterator[Genes]:
    path = parameter.path
    things, field = paths.resolve(sim, path)
    limits = _limits(parameter, dimension := _dimension(things, field))
    if isinstance(things, Links | Projections) and field in ("", "weight"):
        if isinstance(things, Projections) and np.any(things.derived):
            raise InvalidValue(shortened(path), "has weights that follow from its function; vary its scale instead")
        yield from _weights(things, limits)
        return
    present = np.asarray(paths.read(sim, path), object).ravel().tolist()
    if not present or not all(map(is_number, present)) or not np.isfinite(present).all():
        raise InvalidValue(shortened(path), "is not a finite number, so it cannot evolve; a sweep can vary it")
    if (things, field) == (sim.settings, "seed"):
        raise InvalidValue(path, "cannot evolve, since each run has a seed of its own")
    if isinstance(things, Neurons | Groups) and field == _BIAS:
        yield _biases(Neurons.of(sim, things), limits)
        return
    start, whole = np.mean(present, keepdims=True), type(present[0]) is int
    if dimension != ONE and limits == _ANY and not start.item():
        raise InvalidValue(shortened(path), f"is 0, which says nothing of its size; give it a range, in {dimension}")
    scale = _scale(limits, abs(start.item()) / 2 or 1.0)
    yield Genes("whole number" if whole else "number", start, scale, np.zeros(0, np.int64), path, limits)


def _fan_in(sim: Simulation) -> Floats:
    """By neuron id, how many links arrive. A projection's count as spread evenly."""
    counts = np.bincount(sim.model.links["target"], minlength=sim.model.neurons.ids.max(initial=0) + 1).astype(float)
    for each in sim.projections:
        targets = Neurons.of(sim, each.target).ids
        counts[targets] += len(each.links.weights) / max(len(targets), 1)
    return np.maximum(counts, 1)


def _weights(things: Links | Projections, limits: tuple[float, float]) -> Iterator[Genes]:
    """The more links a neuron has, the smaller their steps, or the first generation's neurons would all saturate."""
    sim, fan_in = things.sim, _fan_in(things.sim)
    for each in [things] if isinstance(things, Links) else things:
        start = np.array(each.weight, float, ndmin=1)
        single = isinstance(each, Links)
        shared = fan_in[each.column("target")] if single else fan_in[Neurons.of(sim, each.target).ids].mean()
        sizes, floors, _ = (np.broadcast_to(own, start.shape) for own in each.scales())
        steps = np.zeros(len(start))
        for size in np.unique(sizes):  # weights in one unit say nothing of those in another
            steps[sizes == size] = weight_scale(sim, start[sizes == size])
        scale = _scale(limits, np.where(steps, steps, sizes * shared**-0.5))
        yield Genes(
            "links" if single else "projection",
            start,
            scale,
            each.ids,
            limits=limits,
            unsigned=(floors == 0) & (start >= 0),
        )


def _biases(neurons: Neurons, limits: tuple[float, float]) -> Genes:
    start = mapped(neurons.column("rule"), lambda rule: rule.bias, float)
    own_units = neurons.spiking.any() and start.any()
    usual = np.abs(start).max() / 2 if own_units else _BIAS_SCALE / _fan_in(neurons.sim)[neurons.ids]
    return Genes("biases", start, _scale(limits, usual), neurons.ids, limits=limits)


def _scale(limits: tuple[float, float], otherwise: float | Floats) -> float | Floats:
    return otherwise if limits == _ANY else (limits[1] - limits[0]) / 4


def _dimension(things: Any, field: str) -> Dimension:
    """That of a constant of typed equations, whose value is in SI units."""
    owner, _, name = field.partition(".constants.")
    models = things.different(owner) if name and isinstance(things, Rows) else ()
    return next((each.quantities[name].dimension for each in models if name in getattr(each, "quantities", ())), ONE)


def _limits(parameter: Parameter, dimension: Dimension) -> tuple[float, float]:
    if not parameter.values.strip():
        return _ANY
    try:
        given = [quantity(each) if isinstance(each, str) else each for each in values_of(parameter.values)]
    except InvalidValue:
        given = []
    values: list[Any] = [each.value if getattr(each, "dimension", None) == dimension else each for each in given]
    if not values or not all(map(is_number, values)) or not 0 < max(values) - min(values) < np.inf:
        kind = "" if dimension == ONE else f", in {dimension}"
        raise InvalidValue(shortened(parameter.path), f"should have a range such as 0 to 1{kind}, or none")
    return min(values), max(values)
