"""Hands what a copy has learned back to the simulation."""

from contextlib import suppress

import numpy as np

from simgui.editing.groups import Group
from simgui.editing.links import Links
from simgui.editing.neurons import Neurons
from simgui.model.columns import Column, objects
from simgui.model.edits import Assign, Update
from simgui.model.matrix import Matrix
from simgui.model.network import NOBODY
from simgui.simulation import Simulation
from simgui.training.circuit import Circuit, edition_of
from simgui.training.network import Network
from simgui.training.tiers import Tier, Untrainable


def write(sim: Simulation, network: Network, title: str) -> None:
    """One edit. Trained links lose their own learning rules, which would undo the training at the next step."""
    model, links, (weights, own_values) = sim.model, network.links, network.learned()
    free = ~(_present_links(sim, network)["frozen"] | links["frozen"])
    with sim.edit(title):
        single = free & (links["projection"] == NOBODY)
        Links(sim, links["place"][single]).set(weight=weights[single], learning=None)
        for id_ in np.unique(links["projection"][free & ~single]).tolist():
            own, old = links["projection"] == id_, model.projections.value("links", id_)
            new = old.weights.copy()
            new[links["place"][own]] = weights[own]
            columns = {"links": objects([Matrix(old.wires, new)]), "learning": objects([None])}
            sim.history.apply("", Update("projections", np.array([id_]), columns))
        for node, values in zip(network.nodes, own_values, strict=True):
            if node.tier.layer:
                if (fields := node.settings(values)) != node.settings(node.given):
                    Group(sim, node.tier.group).set(**{f"role.{name}": value for name, value in fields.items()})
            elif (changed := (values != node.given)[node.recurrent]).any():
                neurons = Neurons(sim, node.tier.ids[changed])
                pairs = zip(neurons.column("rule"), values[node.recurrent, changed].tolist(), strict=True)
                neurons.set(rule=objects([rule.replace(bias=bias) for rule, bias in pairs]))
        _put_in_stages(sim, network)
        if not sim.gauge.dots.headings:  # states that it met with other weights, unlike patterns from a file
            sim.gauge.clear()
        sim.history.apply("", Assign("draws", model.draws + 1))


def _present_links(sim: Simulation, network: Network) -> Column:
    """The same links as the copy has, as they now stand."""
    if network.traced_at == edition_of(sim.model):
        return network.links
    ends = ["source", "target", "inlet", "projection", "place"]
    with suppress(Untrainable):
        now = Circuit(sim)
        kinds = list(map(_outline, now.tiers[1:])) == [_outline(node.tier) for node in network.nodes]
        if kinds and np.array_equal(now.links[ends], network.links[ends]):
            return now.links
    raise Untrainable("the network was rewired during training, so the result no longer fits; train again")


def _outline(tier: Tier) -> object:
    return type(tier.layer), len(tier.ids), getattr(tier.layer, "patch_size", 0), tier.stages.tolist()


def _put_in_stages(sim: Simulation, network: Network) -> None:
    """Each tier comes after its sources, so that the engine answers within the step as the trainer does."""
    stages: dict[int, int] = {0: network.first_stage}
    for number, node in enumerate(network.nodes, 1):
        least = 1 + max((stages[source] for source in node.rows), default=-1)
        neurons = Neurons(sim, node.tier.ids)
        groups = neurons.column("group")
        owners = [neurons[groups == NOBODY], Group.plural(sim, np.unique(groups[groups != NOBODY]))]
        for each in owners:
            if len(node.tier.stages):  # the order within a loop says which links take a step
                if len(each.ids) and (shift := least - node.tier.stages[0]) > 0:
                    each.set(stage=each.column("stage") + shift)
            elif (early := each.column("stage") < least).any():
                each[early].set(stage=least)
        stages[number] = max(int(each.column("stage").max(initial=0)) for each in owners)
