"""The vector field of one neuron, or of two graded neurons with the links between them."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from simgui.dynamics.cells import INPUT, Cell, Changes, Values, cell_type, usual_size
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neuron, Neurons, roles_of, rules_of
from simgui.engine.typed_neurons import SUMMED
from simgui.errors import InvalidValue
from simgui.model.columns import Column, Floats
from simgui.plots.kinds import labelled
from simgui.progress import give_way
from simgui.rules import Constant
from simgui.rules.variables import Variable

_PASSIVE_ROLES = ("population", "cluster")
"""The groups that leave their members to their rules."""


@dataclass(frozen=True)
class Flow:
    """It holds no state and no simulation, so it can key a cache and go to another thread.

    Of two neurons, variables and parameters go by names such as "a.activation", "a.bias" and "a->b".
    """

    cells: tuple[Cell, ...]
    titles: tuple[str, ...]
    weights: tuple[tuple[float, ...], ...]
    """Sources by targets."""

    @functools.cached_property
    def variables(self) -> dict[str, Variable]:
        return {self._name(at, each.name): each for at, cell in enumerate(self.cells) for each in cell.variables}

    @functools.cached_property
    def owners(self) -> dict[str, int]:
        """By variable, the place of its cell."""
        return {self._name(at, each.name): at for at, cell in enumerate(self.cells) for each in cell.variables}

    @functools.cached_property
    def parameters(self) -> dict[str, tuple[float, str]]:
        """By name, each one's value and unit."""
        own = {
            self._name(at, name): each for at, cell in enumerate(self.cells) for name, each in cell.parameters.items()
        }
        return own | {name: (self.weights[i][j], "") for name, (i, j) in self._links.items()}

    @property
    def start(self) -> Floats:
        return np.array([each.start for each in self.variables.values()])

    @property
    def sizes(self) -> Floats:
        return np.array([usual_size(each.unit, each.start) for each in self.variables.values()])

    @property
    def step(self) -> float:
        """The time step if it is a map from step to step, and otherwise 0."""
        return self.cells[0].dt * any(cell.stepwise for cell in self.cells)

    def rates(self, points: Floats, changes: Changes | None = None) -> Floats:
        """How fast each variable changes per second, as variables by points."""
        give_way()
        changes = changes or {}
        parts = np.split(points, np.cumsum([len(cell.variables) for cell in self.cells])[:-1])
        own: list[dict[str, Values]] = [{} for _ in self.cells]
        for name in changes.keys() - self._links.keys():
            at, inner = self._owner(name)
            own[at][inner] = changes[name]
        linked: list[Values] = [0.0] * len(self.cells)
        with np.errstate(all="ignore"):
            for name, (i, j) in self._links.items():
                if np.any(weight := changes.get(name, self.weights[i][j])):
                    linked[j] = linked[j] + weight * self.cells[i].output(parts[i], own[i])
            return np.concatenate([cell.rates(parts[at], linked[at], own[at]) for at, cell in enumerate(self.cells)])

    def with_value(self, parameter: str, value: float) -> Flow:
        give_way()
        if parameter in self._links:
            weights = np.array(self.weights)
            weights[self._links[parameter]] = value
            return replace(self, weights=tuple(map(tuple, weights.tolist())))
        at, name = self._owner(parameter)
        return replace(self, cells=(*self.cells[:at], self.cells[at].with_value(name, value), *self.cells[at + 1 :]))

    @functools.cached_property
    def _links(self) -> dict[str, tuple[int, int]]:
        pairs = () if self.cells[0].rule.spikes else np.ndindex(len(self.cells), len(self.cells))
        return {f"{self.titles[i]}->{self.titles[j]}": (i, j) for i, j in pairs}

    def _name(self, at: int, name: str) -> str:
        if len(self.cells) == 1:
            return name
        return self.titles[at] if name == "activation" else f"{self.titles[at]}.{name}"

    def _owner(self, parameter: str) -> tuple[int, str]:
        title, _, name = parameter.rpartition(".")
        return self.titles.index(title) if title else 0, name


def has_flow(thing: Rows) -> bool:
    """Whether the first of these neurons, or of this group's members, follow rules that have one."""
    if thing.table_name not in ("neurons", "groups") or not len(first := Neurons.of(thing.sim, thing)[:2]):
        return False
    return all(map(cell_type, first.column("rule"))) and all(role.kind in _PASSIVE_ROLES for role in roles_of(first))


def chosen(things: Sequence[Rows]) -> list[Neuron]:
    """Two graded neurons go together. Of any others, the first stands for all."""
    first, *others = neurons = [each for thing in things[:3] for each in Neurons.of(thing.sim, thing)[:3]]
    paired = len(others) == 1 and first != others[0] and not any(each.rule.spikes for each in neurons)
    return neurons if paired else [first]


def isolated(neurons: Sequence[Neuron]) -> Flow:
    """Their flow without any link. It has the same variables and parameters as with them, and is quick to make."""
    sim, cells = neurons[0].sim, []
    for neuron in neurons:
        rule = neuron.rule
        if (kind := cell_type(rule)) is None:
            raise InvalidValue("", f"the rule of '{neuron.name}' has no flow to show")
        if kind.stepwise and not sim.preferences.decay:
            rule = rule.without_decay()
        moving = kind(rule, sim.dt).variables
        own = {each.name: _held(neuron, each) for each in rule.variables() if not (each.derived or each in moving)}
        cells.append(kind(rule, sim.dt, ((INPUT, 0.0), *own.items())))
    titles = labelled(sim, [each.name for each in neurons])
    return Flow(tuple(cells), tuple(titles), ((0.0,) * len(cells),) * len(cells))


def flow_of(neurons: Sequence[Neuron], *, steady: bool = False) -> Flow:
    """What else is linked to them holds its present output. With `steady`, only what cannot change counts."""
    flow, ids = isolated(neurons), np.concatenate([each.ids for each in neurons])
    weights, cells = np.zeros((len(ids), len(ids))), []
    for at, (neuron, cell) in enumerate(zip(neurons, flow.cells, strict=True)):
        sources, strengths = _incoming(neuron)
        weights[:, at] = (sources.ids == ids[:, None]) @ strengths
        counted = ~np.isin(sources.ids, ids) & (_unchanging(sources) | (not steady))
        own = {name: value if steady else neuron.state[name] for name, value in cell.own[1:]}
        drive = float(strengths[counted] @ sources[counted].output) if counted.any() else 0.0
        cells.append(replace(cell, own=((INPUT, drive), *own.items())))
    return Flow(tuple(cells), flow.titles, tuple(map(tuple, weights.tolist())))


def state_of(neurons: Sequence[Neuron], flow: Flow) -> Floats:
    owners = (neurons[at] for at in flow.owners.values())
    return np.array([neuron.read_variable(each) for neuron, each in zip(owners, flow.variables.values(), strict=True)])


def _held(neuron: Neuron, parameter: Variable) -> float:
    """Synapses sum into a parameter in every step, so the steady part of such a one is what it started as."""
    summed = SUMMED + parameter.name in neuron.table.state_columns
    return parameter.start if summed else neuron.read_variable(parameter)


def _incoming(neuron: Neuron) -> tuple[Neurons, Floats]:
    """The source and the weight of each link that adds steadily to its input. Spikes into a spiking neuron do not."""
    sim = neuron.sim
    links = sim.links.plural(sim, sim.model.links.referring("target", neuron.ids))
    links = links[~(links.column("lesioned") | links.filled("port") | links.filled("synapse_model"))]
    ids, weights = [links.column("source")], [links.column("weight")]
    for each in sim.projections:
        place = np.flatnonzero(Neurons.of(sim, each.target).ids == neuron.ids[0])
        sources = Neurons.of(sim, each.source)
        silent = neuron.rule.spikes and all(rule.spikes for rule in rules_of(sources))
        if len(place) and not (silent or each.derived or each.lesioned or each.port or each.synapse_model):
            reaching = each.links.wires.targets == place[0]
            ids.append(sources.ids[each.links.wires.sources[reaching]])
            weights.append(each.links.weights[reaching])
    sources = Neurons(sim, np.concatenate(ids))
    graded = ~(sources.spiking & neuron.rule.spikes)
    return sources[graded], np.concatenate(weights)[graded]


def _unchanging(neurons: Neurons) -> Column:
    groups, own = neurons.sim.model.groups, neurons.column("group")
    constant = groups["id"][[isinstance(role, Constant) for role in groups["role"]]]
    active = groups["id"][[role.kind not in _PASSIVE_ROLES for role in groups["role"]]]
    return np.isin(own, constant) | (neurons.column("clamped") & ~np.isin(own, active))
