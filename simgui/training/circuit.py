"""Finds the part of a network that is to be trained, or says why it cannot be."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simgui import rules
from simgui.editing.groups import Group
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons
from simgui.editing.projections import Projection
from simgui.errors import InvalidValue, NotFound
from simgui.model import Model
from simgui.model.columns import Column, Ids, distinct, mapped, unique
from simgui.model.network import NOBODY
from simgui.plots.kinds import name_of
from simgui.rules import Layer
from simgui.rules.spatial import SpatialLayer
from simgui.rules.trials import Task
from simgui.simulation import Simulation
from simgui.training.tiers import Feed, Tier, Untrainable, tiers_of
from simgui.training_data.parts import TRAINING

type NeuronChoice = Rows | str | Sequence[Rows | str]
"""Neurons or groups, as handles or by name."""

MAX_WEIGHTS = 5_000_000
_LINK = np.dtype(
    [(name, np.int64) for name in ("source", "target", "inlet", "projection", "place")]
    + [("weight", float), ("frozen", bool), ("dead", bool)]
)


def edition_of(model: Model) -> object:
    """While this stays the same, so does the circuit."""
    return [table.edition for table in (model.groups, model.neurons, model.links, model.projections)], model[TRAINING]


def liquids_of(model: Model) -> list[int]:
    """The groups that can serve as spiking reservoirs: spiking populations that project to themselves."""
    sources, targets = model.projections["source_group"], model.projections["target_group"]
    looping = np.unique(sources[(sources == targets) & (sources != NOBODY)]).tolist()
    populations = [id_ for id_ in looping if model.groups.value("role", id_).kind == "population"]
    return [id_ for id_ in populations if model.neurons.value("rule", model.members(id_)[0]).spikes]


def sinks_of(model: Model) -> Ids:
    """The neurons at which links end and none begin."""
    ends, projections = [], model.projections
    for end in ("source", "target"):
        members = [model.members(id_) for id_ in set(projections[f"{end}_group"].tolist()) - {NOBODY}]
        ends.append(np.concatenate([model.links[end], projections[f"{end}_neuron"], *members]))
    targets = unique(ends[1])
    return targets[~np.isin(targets, np.append(ends[0], NOBODY))]


def names_in_setting(sim: Simulation, setting: str) -> list[str]:
    """Those that the training's "inputs" or "outputs" list."""
    text = getattr(sim.model[TRAINING], setting).strip()
    return [text] if text in sim else [name.strip() for name in text.split(",") if name.strip()]


class Circuit:
    """The outputs and all that leads to them from the inputs."""

    def __init__(self, sim: Simulation) -> None:
        self.sim, model = sim, sim.model
        self.edition = edition_of(model)
        self._roles = dict(zip(model.groups["id"].tolist(), model.groups["role"], strict=True))
        self._layers = [id_ for id_, role in self._roles.items() if isinstance(role, Layer)]
        self._liquids = liquids_of(model)
        self.outputs = self._named("outputs") if model[TRAINING].outputs.strip() else self._far_end()
        self.inputs = self._named("inputs")
        self.links: Column = np.zeros(0, _LINK)
        """Those of projections too. `inlet` counts the gates of an LSTM, and `place` is an id or a place within a
        projection. A dead link carries nothing, because of a lesion."""
        ids = self._trace_back()
        off = ids[Neurons(sim, ids).switched_off]
        self.links["dead"] |= np.isin(self.links["source"], off)
        self.links["frozen"] |= self.links["dead"] | np.isin(self.links["target"], off)
        roots = np.setdiff1d(ids[~self._in(ids, self._layers)], self.links["target"])
        tasks = [id_ for id_ in np.unique(self._groups(roots)).tolist() if isinstance(self._roles.get(id_), Task)]
        self.task: Any = self._roles[tasks[0]] if tasks else None
        self.task_group = Group(sim, tasks[0]) if tasks else None
        self.inputs = model.members(tasks[0]) if tasks else self.inputs if len(self.inputs) else self._near_end(roots)
        self.liquid = next((Group(sim, id_) for id_ in self._liquids if id_ in self._groups(roots)), None)
        """A spiking reservoir that stands between the inputs and all that is trained. It is then the first tier."""
        self.inputs = self.liquid.neurons.ids if self.liquid else self.inputs
        if not np.isin(self.links["source"], self.inputs).any():
            raise Untrainable(f"no links lead from the inputs to {self.name(self.outputs[0])}; connect them first")
        if tasks and sum(isinstance(role, Task) for role in self._roles.values()) > 1:
            raise Untrainable("there are several tasks, whose trials would interrupt one another; keep one")
        inner = np.setdiff1d(ids, self.inputs)
        self._require_gradients(inner[~self._in(inner, self._layers)])
        for id_ in np.intersect1d(self.inputs, self.outputs)[:1]:
            raise Untrainable(f"the output {self.name(id_)} is clamped, is an input, or has no links into it")
        among = self.links[~np.isin(self.links["source"], self.inputs)]
        self.tiers = [Tier(self.inputs), *tiers_of(model, inner, among, self.outputs, self.name)]
        """Each draws only on earlier ones, or on itself. The first is the inputs, and the last holds the outputs."""
        fixed = 0
        if self.liquid:
            into = [each for each in sim.projections if each.target == self.liquid]
            self.inputs, fixed = self._liquid_inputs(into), sum(each.size for each in into)
        self.is_all_that_learns = (
            len(self.links) + fixed >= sim.link_count and not (self.links["frozen"] | self.links["dead"]).any()
        )
        """Whether starting it afresh leaves nothing on the canvas that training may have shaped."""
        self.tiers = [self._fed(tier) if isinstance(tier.layer, SpatialLayer) else tier for tier in self.tiers]

    def name(self, id_: int) -> str:
        neuron = Neurons(self.sim, [id_])
        group = int(neuron.column("group")[0])
        return f"'{Group(self.sim, group).name if neuron.cells[0] else name_of(neuron)}'"

    @property
    def inner_ids(self) -> Ids:
        """Those of the hidden neurons and the outputs, tier by tier."""
        return np.concatenate([tier.ids for tier in self.tiers[1:]])

    def _groups(self, ids: Ids) -> Ids:
        return self.sim.model.neurons.read("group", ids)

    def _in(self, ids: Ids, groups: list[int]) -> Column:
        return np.isin(self._groups(ids), groups)

    def _named(self, setting: str) -> Ids:
        names = names_in_setting(self.sim, setting)
        try:
            ids = Neurons.of(self.sim, names).ids
        except (NotFound, InvalidValue) as error:
            raise Untrainable(f"{setting}: {error}") from None
        if len(np.unique(ids)) < len(ids) or (names and not len(ids)):
            raise Untrainable(f"{setting}: name each neuron once")
        return ids

    def _far_end(self) -> Ids:
        """The last layer or, without layers, the neurons at which links end and none begin."""
        model, projections = self.sim.model, self.sim.model.projections
        if self._layers:
            onward = np.isin(projections["target_group"], self._layers)
            onward &= projections["source_group"] != projections["target_group"]
            last = np.setdiff1d(self._layers, projections["source_group"][onward]).tolist() or self._layers[-1:]
            if len(last) > 1:
                names = " and ".join(self.name(model.members(id_)[0]) for id_ in last[:2])
                raise Untrainable(f"{names} both lead to no other layer; connect them, or name one as the outputs")
            return self._read_out(last[0])
        if not (len(model.links) or len(projections)):
            raise Untrainable("there are no links to train; build a network first")
        if not len(sinks := sinks_of(model)):
            raise Untrainable("every neuron links onwards, so none is plainly an output; name the outputs")
        return sinks

    def _read_out(self, layer: int) -> Ids:
        """The last layer or, if it is hidden behind plain neurons that could be trained, those."""
        members = self.sim.model.members(layer)
        onward = [each.target for each in self.sim.projections if each.source == Group(self.sim, layer) != each.target]
        readers = Neurons.of(
            self.sim, [*onward, self.sim.links[np.isin(self.sim.links.column("source"), members)].target]
        )
        plain = all(_has_derivative(rule) for rule in readers.column("rule")) and not any(readers.column("motor"))
        hidden = len(readers) and plain and self._roles[layer].probabilities == "none"
        return np.unique(readers.ids) if hidden else members

    def _near_end(self, roots: Ids) -> Ids:
        """The neurons that the table's headings name, or else all at which links begin."""
        model = self.sim.model
        headings = model[TRAINING].table.names if model[TRAINING].table else ()
        found = [model.find(heading) for heading in headings]
        named = [each[1] for each in found if each and each[0] == "neurons" and each[1] not in self.outputs]
        columns = model[TRAINING].input_count if headings else 0
        if named and len(set(named)) == len(named) == columns:
            return np.array(named)
        return self._whole(roots, [id_ for id_, role in self._roles.items() if not role.hand_placed])

    def _whole(self, ids: Ids, groups: list[int]) -> Ids:
        """With all the members of those groups that they touch."""
        touched = np.intersect1d(self._groups(ids), groups).tolist()
        return np.unique(np.concatenate([ids, *map(self.sim.model.members, touched)]))

    def _given(self, ids: Ids) -> Column:
        """Which of them are set from outside."""
        sensed = mapped(self.sim.model.neurons.read("sensor", ids), lambda sensor: sensor is not None, bool)
        return sensed | self._in(ids, [id_ for id_, role in self._roles.items() if not role.size_in(1)] + self._liquids)

    def _trace_back(self) -> Ids:
        found = fresh = np.unique(self.outputs)
        while len(fresh):
            held = self.sim.model.neurons.read("clamped", fresh) & ~self._in(fresh, self._layers)
            links = self._links_into(fresh[~(held | self._given(fresh) | np.isin(fresh, self.inputs))])
            self.links = np.concatenate([self.links, links])
            fresh = np.setdiff1d(self._whole(unique(links["source"]), self._layers), found)
            found = np.union1d(found, fresh)
        return found

    def _links_into(self, ids: Ids) -> Column:
        model, table = self.sim.model, self.sim.model.links
        single = np.flatnonzero(np.isin(table["target"], ids))
        single = single[np.argsort(table["id"][single])]
        sources, targets, places, *rest = (
            table[name][single] for name in ("source", "target", "id", "weight", "frozen", "lesioned")
        )
        self._require_prompt(targets[(table["synapse"][single] > 0) | (table["delay"][single] > 0)])
        parts: list[Any] = [(sources, targets, 0, NOBODY, places, *rest)]
        count = len(self.links) + len(single)
        for id_ in model.projections.ids.tolist():
            row = model.projections.record(id_)
            starts, ends = (
                np.array([row[f"{end}_neuron"]])
                if row[f"{end}_group"] == NOBODY
                else model.members(row[f"{end}_group"])
                for end in ("source", "target")
            )
            if not (wanted := np.isin(ends, ids)).any():
                continue
            if (count := count + len(row["links"].weights)) > MAX_WEIGHTS:
                raise Untrainable(f"it has more than the limit of {MAX_WEIGHTS:,} weights; make it smaller")
            for end, group in ((starts, row["source_group"]), (ends, row["target_group"])):
                if group != NOBODY and isinstance(self._roles[group], rules.Ensemble):
                    raise Untrainable(f"{self.name(end[0])} is an ensemble, which learns from an error (PES) instead")
            self._require_prompt(ends if row["synapse"] or row["delay"] else ends[:0])
            inlets, members = np.divmod(row["links"].wires.targets, len(ends))
            kept = np.flatnonzero(wanted[members])
            pairs = starts[row["links"].wires.sources[kept]], ends[members[kept]]
            parts.append((*pairs, inlets[kept], id_, kept, row["links"].weights[kept], row["frozen"], row["lesioned"]))
        return np.concatenate([np.rec.fromarrays(np.broadcast_arrays(*part), _LINK) for part in parts])

    def _require_prompt(self, slow: Ids) -> None:
        if len(slow):
            raise Untrainable(f"a link into {self.name(slow[0])} has a synapse or a delay; set both to 0")

    def _require_gradients(self, ids: Ids) -> None:
        neurons = Neurons(self.sim, ids)
        for id_ in self.inputs[Neurons(self.sim, self.inputs).spiking][: 0 if self.liquid else 1]:
            raise Untrainable(f"the input {self.name(id_)} spikes; give it the linear rule")
        for id_ in ids[self._given(ids)][:1]:
            raise Untrainable(f"{self.name(id_)} is set from outside, but is not among the inputs; disconnect it")
        ruling = [id_ for id_, role in self._roles.items() if role.kind not in ("population", "cluster")]
        for id_ in ids[self._in(ids, ruling)][:1]:
            raise Untrainable(f"{self.name(id_)} is in a group that has no gradient; use layers or plain neurons")
        free = ids[~neurons.column("clamped")]
        rules, which = distinct(self.sim.model.neurons.read("rule", free))
        for index, rule in enumerate(rules):
            if not _has_derivative(rule):
                fault = f"has the {rule.title()} rule, which has no gradient to follow; make it linear or sigmoid"
            elif rule.output != "activation":
                fault = "has an output function that cannot be trained; choose the usual one"
            elif rule.leak or getattr(rule, "noise", 0):
                fault = "has a leak or noise, which cannot be trained; set them to 0"
            else:
                continue
            raise Untrainable(f"{self.name(free[(which == index).argmax()])} {fault}")

    def _liquid_inputs(self, projections: list[Projection]) -> Ids:
        sources = [each.source for each in projections if each.source != self.liquid]
        if len(sources) != 1 or not (inputs := Neurons.of(self.sim, sources)).column("clamped").all():
            raise Untrainable(f"the spiking reservoir {self.name(self.inputs[0])} needs one group of clamped inputs")
        return inputs.ids

    def _fed(self, tier: Tier) -> Tier:
        """Takes the links that bring a layer its picture out of those that are trained."""
        assert tier.layer
        own = np.isin(self.links["target"], tier.ids)
        links, self.links = self.links[own], self.links[~own]
        places = links["inlet"] * len(tier.ids) + np.searchsorted(tier.ids, links["target"])
        whole = np.array_equal(places, range(tier.layer.size_in(0))) and NOBODY not in links["projection"]
        for number, source in enumerate(self.tiers):
            if whole and source is not tier and np.array_equal(source.ids, links["source"]):
                return replace(tier, feed=Feed(number, links["weight"] * ~links["dead"], bool(links["frozen"].all())))
        raise Untrainable(
            f"{self.name(tier.ids[0])} should get its picture from one group, one to one; connect it again"
        )


def _has_derivative(rule: rules.NeuronRule) -> bool:
    return isinstance(rule, rules.RateRule) and rule.has_derivative()
