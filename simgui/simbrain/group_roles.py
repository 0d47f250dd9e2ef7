"""The groups and subnetworks of Simbrain 2 and 3 in terms of our roles."""

import re
from collections.abc import Callable

from simgui import rules
from simgui.errors import InvalidValue
from simgui.simbrain.draft import SCALE, Fields, Layer
from simgui.simbrain.markup import Node
from simgui.simbrain.report import Report

_PLAIN = {"neuron", "sourceneuron", "targetneuron", "sub", "standard", "container", "feedforward", "backprop", "lms"}
_PLAIN |= {"simplerecurrent", "continuoushopfield", "inputlayer", "hiddenlayer", "contextlayer", "outputlayer"}


def group_kind(node: Node) -> str:
    """Its type in bare letters, without a final "group", "network" or "net"."""
    return re.sub(r"(group|network|net)$", "", node.kind)


def _contest(node: Node) -> Fields:
    return {"win": node.number("winValue", 1.0), "lose": node.number("loseValue"), "needs_input": False}


def _winner_take_all(node: Node, layer: Layer, report: Report) -> rules.Role:
    for unit in layer.units if node["neuronList"] else ():  # in version 3 the largest input wins, whatever the rule
        unit.rule, unit.sums = rules.Linear(), ""
    return rules.WinnerTakeAll(exploration=node.number("randomProb") * node.flag("useRandom"), **_contest(node))


def _competitive(node: Node, layer: Layer, report: Report) -> rules.Role:
    if (method := node.text("updateMethod", "RUMM_ZIPSER")) != "RUMM_ZIPSER":
        report.add(f"Competitive groups learn by Rumelhart and Zipser's rule, not by {method[:40]}", layer.id)
    if version2 := not node["neuronList"]:
        report.add("Competitive groups also learn from an input with nothing above 0, unless it is all 0", layer.id)
    for unit in layer.units:  # in Simbrain the first member wins unless another is above 0
        if isinstance(unit.rule, rules.Linear) and unit.rule.upper > 0:
            unit.rule = unit.rule.replace(lower=max(unit.rule.lower, 0))
    return rules.Competitive(
        rate=node.number("learningRate", node.number("epsilon", 0.1)),
        loser_rate=node.number("leakyLearningRate", node.number("leakyEpsilon")) * node.flag("useLeakyLearning"),
        normalise=node.flag("normalizeInputs", True),
        **_contest(node) | {"needs_input": version2},
    )


def _map(node: Node, layer: Layer, report: Report) -> rules.Role:
    return rules.SelfOrganisingMap(
        rate=node.number("alpha", node.number("initAlpha", 0.06)),
        rate_decay=node.number("alphaDecayRate", 0.002),
        final_rate=0,
        radius=SCALE * max(node.number("neighborhoodSize", node.number("initNeighborhoodSize", 100.0)), 0),
        radius_decay=SCALE * node.number("neighborhoodDecayAmount", 0.05),
        neighbourhood="disc",
        **_contest(node),
    )


def _hopfield(node: Node, layer: Layer, report: Report) -> rules.Role:
    order, rule = node.text("updateFunc", "RAND"), layer.units[0].rule
    if order == "SYNC":
        return rules.Cluster()
    if not isinstance(rule, rules.Binary) or rule.inverted:
        report.add("Hopfield groups of other than plain binary neurons update together, not one at a time", layer.id)
        return rules.Cluster()
    if any(unit.rule != rule for unit in layer.units):
        report.add("All neurons of a Hopfield group take the threshold and bounds of the first", layer.id)
    levels: Fields = {"low": rule.lower, "high": rule.upper, "threshold": rule.threshold - rule.bias}
    return rules.Hopfield(order="in turn" if order == "SEQ" else "random", ties="low", binarise=False, **levels)


_ROLES: dict[str, Callable[[Node, Layer, Report], rules.Role]] = {
    "winnertakeall": _winner_take_all,
    "competitive": _competitive,
    "som": _map,
    "hopfield": _hopfield,
    "discretehopfield": _hopfield,
}


def check_known(node: Node, name: str, report: Report) -> None:
    """Report a group whose type has no counterpart."""
    if group_kind(node) not in _PLAIN and group_kind(node) not in _ROLES:
        report.add(f"{node.title} has no counterpart, so its neurons are plain groups that update in turn", name)


def give_role(node: Node, layer: Layer, report: Report) -> None:
    """Give `layer` the role that `node` describes. If that does not fit, it stays plain and is reported."""
    if layer.units and (translator := _ROLES.get(group_kind(node))):
        try:
            role = translator(node, layer, report)
            role.require_members([unit.rule for unit in layer.units])
            layer.role = role
        except InvalidValue as error:
            report.add(f"{node.title} is a plain group where a setting does not fit: {error}", layer.id)
