"""The neurons and links that a network may grow.

All of them are listed beforehand, each link with a gene that is 0 while it is absent. So one lowered network, the
scaffold, runs every genome, and a gene's place serves as NEAT's innovation number.
"""

from itertools import islice

import numpy as np

from simgui import rules
from simgui.editing.groups import Groups
from simgui.editing.links import Links
from simgui.editing.neurons import Neurons
from simgui.editing.weights import scale_of
from simgui.errors import InvalidValue
from simgui.experiments.evolution.fitness import Fitness
from simgui.experiments.evolution.genes import Genes, brain_of, takes_input, weight_scale
from simgui.experiments.evolution.settings import MAX_GENES, Settings
from simgui.model.columns import Column, Floats, Ids, mapped, objects
from simgui.model.edits import insertion
from simgui.model.network import NEURON_SPACING
from simgui.simulation import Simulation

_MOST_NEURONS = 500


class Growth:
    """Its genes are a weight for each pair of `sources` and `targets`, and then a bias for each new neuron.

    Neurons are numbered as in `names`, where the new ones come last. Each new one has a stage of its own, before that
    of the outputs, so that a signal crosses the whole network within a step.
    """

    def __init__(self, sim: Simulation, settings: Settings) -> None:
        model, self.room = sim.model, settings.most_neurons
        neurons = Neurons(sim, model.neurons.ids)
        if (old := len(neurons)) > _MOST_NEURONS:
            raise InvalidValue("grow", f"works on networks of up to {_MOST_NEURONS} neurons, not {old:,}")
        own = np.isin(neurons.ids, brain_of(sim, settings.creature))
        linked, driven = _linked(sim, neurons.ids), takes_input(neurons) & own
        outputs = driven & neurons.filled("motor")
        outputs = outputs if outputs.any() else driven & ~(linked & ~np.eye(old, dtype=bool)).any(axis=1)
        if not outputs.any():
            raise InvalidValue("grow", "needs an output: a neuron with a motor, or one that is free and feeds no other")
        self.names = [*model.names_of("neurons", neurons.ids), *islice(model.free_names("grown"), self.room)]
        stages = _stages(neurons)
        self._first_stage = int(stages[driven & ~outputs].max(initial=-1)) + 1
        late = np.maximum(stages, self._first_stage + self.room + stages - stages[outputs].min())
        self._outputs, self._output_stages = np.flatnonzero(outputs), late[outputs]
        order = np.append(
            np.where(outputs, late, np.where(driven, stages, -1)), self._first_stage + np.arange(self.room)
        )
        loops = bool(neurons.filled("sensor").any()) if settings.recurrent == "auto" else settings.recurrent
        allowed = np.ones((len(order),) * 2, bool) if loops else order[:, None] < order
        allowed[:, :old] &= driven
        allowed[:old, :old] &= ~linked
        allowed[np.flatnonzero(~own | _compared(sim, neurons, settings))] = False
        self.sources, self.targets = np.nonzero(allowed)
        self.order: Ids = order
        """A link runs forwards if its source's is below its target's."""
        self.size = len(self.sources) + self.room
        if not 0 < len(self.sources) <= MAX_GENES:
            raise InvalidValue("grow", f"could add {len(self.sources):,} links here; it needs from 1 to {MAX_GENES:,}")
        self._scale = _scales(neurons, self.room, self.sources, self.targets)
        self._places = _places(neurons, own & ~driven, outputs, self.room)

    def scaffold(self, sim: Simulation) -> list[Genes]:
        """Add all that could grow, with no effect as yet."""
        links, neurons = self._add(sim, np.ones(len(self.sources), bool), np.ones(self.room, bool), np.zeros(self.size))
        weights = Genes("links", np.zeros(len(links)), self._scale, links)
        return [weights, Genes("biases", np.zeros(self.room), 1.0, neurons)]

    def add(self, sim: Simulation, genome: Floats) -> None:
        """Add what this genome has grown."""
        links = genome[: len(self.sources)] != 0
        ends = [*self.sources[links], *self.targets[links]]
        self._add(sim, links, np.isin(np.arange(len(self.names) - self.room, len(self.names)), ends), genome)

    def remove(self, sim: Simulation) -> None:
        """Take away whatever an earlier genome has grown."""
        ids = np.array([(sim.model.find(name) or ("", -1))[1] for name in self.names])
        links, width = sim.model.links, max(ids.max(), sim.model.neurons.ids.max(initial=0)) + 2
        pairs = (ids[self.sources] + 1) * width + ids[self.targets] + 1
        Links(sim, links["id"][np.isin((links["source"] + 1) * width + links["target"] + 1, pairs)]).delete()
        for name in self.names[len(self.names) - self.room :]:
            if name in sim:
                sim[name].delete()

    def _add(self, sim: Simulation, links: Column, neurons: Column, genome: Floats) -> tuple[Ids, Ids]:
        weights, biases = np.split(genome, [len(self.sources)])
        new = sim.neurons[:0]
        if len(slots := np.flatnonzero(neurons)):
            new = sim.add_neurons(
                len(slots),
                objects([rules.Tanh(bias=bias) for bias in biases[slots].tolist()]),  # type: ignore[arg-type]
                self._places[slots],
                name=objects(self.names[-self.room :])[slots],
                stage=self._first_stage + slots,
            )
        ids = np.array([(sim.model.find(name) or ("", -1))[1] for name in self.names])
        for output, stage in zip(Neurons(sim, ids[self._outputs]), self._output_stages.tolist(), strict=True):
            group = output.column("group")
            (output if group[0] < 0 else Groups(sim, group)).set(stage=stage)
        ends = {"source": ids[self.sources[links]], "target": ids[self.targets[links]]}
        edit = insertion(sim.model, "links", int(links.sum()), ends | {"weight": (self._scale * weights)[links]})
        sim.history.apply("", edit)
        return edit.rows["id"], new.ids


def _scales(neurons: Neurons, room: int, sources: Ids, targets: Ids) -> Floats:
    """Of each link that could grow. A spike into a typed neuron is in the unit of its voltage."""
    links, spiking = neurons.sim.links, np.append(neurons.spiking, np.zeros(room, bool))
    jumps = mapped(neurons.column("rule"), lambda rule: scale_of(None, "", True, [rule]).size, float)
    sizes = np.where(spiking[sources], np.append(jumps, np.ones(room))[targets], 1.0)
    plain = weight_scale(neurons.sim, links.column("weight")[links.scales()[0] == 1]) or 1.0
    return np.where(sizes == 1, plain, sizes)


def _compared(sim: Simulation, neurons: Neurons, settings: Settings) -> Column:
    """The stimuli that the fitness names. They hold the answers, so no link may grow from them."""
    named = [name.strip() for text in Fitness(settings.fitness).measures for name in text.partition(":")[2].split(",")]
    groups = [found[1] for name in named if (found := sim.model.find(name)) and found[0] == "groups"]
    return np.isin(neurons.column("group"), np.intersect1d(groups, sim.model.given_groups))


def _linked(sim: Simulation, ids: Ids) -> Column:
    """Sources by targets."""
    linked, links = np.zeros((len(ids),) * 2, bool), sim.model.links
    linked[np.searchsorted(ids, links["source"]), np.searchsorted(ids, links["target"])] = True
    for each in sim.projections:
        sources, targets = (np.searchsorted(ids, Neurons.of(sim, end).ids) for end in (each.source, each.target))
        if each.links.wires.shape == (len(sources), len(targets)) and not each.derived:
            linked[sources[each.pairs[0]], targets[each.pairs[1]]] = True
        else:
            linked[np.ix_(sources, targets)] = True
    return linked


def _stages(neurons: Neurons) -> Ids:
    stages, groups = neurons.column("stage"), neurons.column("group")
    stages[groups >= 0] = neurons.sim.model.groups.read("stage", groups[groups >= 0])
    return stages


def _places(neurons: Neurons, inputs: Column, outputs: Column, count: int) -> Floats:
    """On a line midway between the inputs and the outputs, from its middle outwards."""
    places, cells = neurons.positions @ np.array([1, 1j]), neurons.cells
    boxes = Groups(neurons.sim, neurons.column("group")[cells])
    places[cells] = boxes.column("x") + 1j * boxes.column("y")
    end = places[outputs].mean()
    way = end - places[inputs].mean() if inputs.any() else 0
    way = way if abs(way) >= 2 * NEURON_SPACING else -6j * NEURON_SPACING
    across = 1 if abs(way.imag) >= abs(way.real) else 1j
    slots = np.arange(count)
    found = end - way / 2 + across * 1.4 * NEURON_SPACING * (slots // 2 + 0.5) * (-1) ** (slots + 1)
    found += (slots % 4 // 2 - 0.5) * 0.4 * NEURON_SPACING * across * 1j  # so that links between them show
    return np.column_stack((found.real, found.imag)).round()
