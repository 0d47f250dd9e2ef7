"""The unit and the ordinary size of weights. Between typed neurons a weight may be in siemens, amperes or volts."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from simgui.equations.units import UNITS, Quantity
from simgui.model import Model
from simgui.model.columns import Floats, Ids, distinct, mapped
from simgui.model.state import shared_variables
from simgui.rules import NeuronRule, Synapse, SynapseModel
from simgui.rules.base import LearningRule
from simgui.rules.variables import find_variable

_SIZES = {"S": 1e-9, "A": 1e-10, "V": 1e-3}
"""Those of an ordinary synapse."""
_ABSURD = {"S": 1e-4, "A": 1e-5, "V": 0.5}


class Scale(NamedTuple):
    size: float = 1.0
    """What stands in for a weight of 1."""
    floor: float = -np.inf
    """A conductance is never negative."""
    absurd: float = np.inf
    """A weight of this size was meant as a plain number."""


def scale_of(synapse: SynapseModel | None, port: str, jumps: bool, targets: Sequence[NeuronRule]) -> Scale:
    """`jumps` says whether the links bring spikes without a time constant, which then raise the voltage."""
    variables = shared_variables(targets)
    reached = find_variable(variables, port or "voltage") if port or jumps else None
    unit = reached.unit if reached else ""
    if synapse:
        unit = synapse.weight_unit(variables) or unit
    size = abs(synapse.usual_weight() or 0.0) if synapse else 0.0
    return Scale(size or _SIZES.get(unit, 1.0), 0.0 if unit == "S" else -np.inf, _ABSURD.get(unit, np.inf))


def link_scales(model: Model, ids: Ids) -> Floats:
    """The `Scale` of each of these single links, with a row for each of its fields."""
    links, rules = model.links, model.neurons
    if not (_has_units(model) or links.filled("synapse_model", ids).any()):
        return np.broadcast_to(np.array(Scale())[:, None], (len(Scale._fields), len(ids)))
    sources, from_ = distinct(rules.read("rule", links.read("source", ids)))
    jumps = np.array([rule.spikes for rule in sources], bool)[from_] & (links.read("synapse", ids) == 0)
    (synapses, by), (ports, at) = (distinct(links.read(name, ids)) for name in ("synapse_model", "port"))
    targets, to = distinct(rules.read("rule", links.read("target", ids)))
    shape = len(synapses) + 1, len(ports) + 1, 2, len(targets) + 1
    cases, which = np.unique(np.ravel_multi_index((by, at, jumps, to), shape), return_inverse=True)
    scales = [
        scale_of(synapses[a], ports[b], bool(c), [targets[d]])
        for a, b, c, d in zip(*np.unravel_index(cases, shape), strict=True)
    ]
    return np.array(scales).reshape(-1, len(Scale._fields))[which].T


def projection_scale(model: Model, id_: int) -> Scale:
    if model.has_derived_links(row := model.projections.record(id_)):
        return Scale()
    sources, targets = (model.neurons.different("rule", model.neurons_at(row, side)) for side in ("source", "target"))
    jumps = not row["synapse"] and all(rule.spikes for rule in sources)
    return scale_of(row["synapse_model"], row["port"], jumps, targets)


def follow_unit(links: Any, changes: Collection[str]) -> None:
    """Once a port or a synapse has given them another unit, weights that are absurd in it become ordinary ones."""
    if "weight" not in changes and {"port", "synapse_model"} & {*changes}:
        (size, floor, absurd), weights = links.scales(), np.ravel(links.weight)
        if (beyond := np.abs(weights) >= absurd).any():
            usual = np.where(beyond, size * np.where(floor == 0, 1, np.sign(weights)), weights)
            links.set(weight=float(usual[0]) if (usual == usual[0]).all() else usual)


def weight_cautions(model: Model, name: str, ids: Ids) -> Iterator[tuple[list[int], str]]:
    """Those of these links or projections whose weights are, or may become, too large for their unit, and why."""
    if not (len(ids) and _has_units(model)):
        return
    table = model.tables[name]
    if name == "links":
        (size, _, absurd), weights = link_scales(model, ids), np.abs(table.read("weight", ids))
    else:
        size, _, absurd = np.array([projection_scale(model, id_) for id_ in ids.tolist()]).T
        weights = np.array([np.abs(each.weights).max(initial=0) for each in table.read("links", ids)])
    bounds = np.maximum(
        mapped(table.read("learning", ids), _bound_of_rule, float),
        mapped(table.read("synapse_model", ids), _bound_of_synapse, float),
    )
    for levels, problem in (
        (weights, "It is far too large, since about {:g} {} is usual."),
        (bounds, "Learning can make it far too large. Scale the rule's bounds and rates to about {:g} {}."),
    ):
        if (beyond := levels >= absurd).any():
            unit = next(unit for unit, level in _ABSURD.items() if level == absurd[beyond][0])
            yield (
                ids[beyond].tolist(),
                problem.format(*Quantity(size[beyond][0], UNITS["n" + unit].dimension).prefixed()),
            )


def _bound_of_rule(rule: LearningRule | None) -> float:
    return max((abs(bound) for bound in (rule.limits() if rule else ()) if np.isfinite(bound)), default=0.0)


def _bound_of_synapse(synapse: SynapseModel | None) -> float:
    return abs(synapse.constant_values().get("w_max", 0.0)) if isinstance(synapse, Synapse) else 0.0


def _has_units(model: Model) -> bool:
    """Whether any weight might have one."""
    rules = model.neurons.different("rule")
    return any(variable.unit in _SIZES for rule in rules for variable in rule.variables())
