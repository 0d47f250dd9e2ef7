"""The unit and the ordinary size of weights. Between typed neurons a weight may be in siemens, amperes or volts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simgui.model import Model
from simgui.model.columns import Floats, Ids, distinct
from simgui.model.state import shared_variables
from simgui.rules import NeuronRule, SynapseModel
from simgui.rules.variables import find_variable

_SIZES = {"S": 1e-9, "A": 1e-10, "V": 1e-3}
"""Those of an ordinary synapse."""


class Scale(NamedTuple):
    size: float = 1.0
    """What stands in for a weight of 1."""
    floor: float = -np.inf
    """A conductance is never negative."""


def weight_scale(synapse: SynapseModel | None, port: str, jumps: bool, targets: Sequence[NeuronRule]) -> Scale:
    """`jumps` says whether the links bring spikes without a time constant, which then raise the voltage."""
    variables = shared_variables(targets)
    reached = find_variable(variables, port or "voltage") if port or jumps else None
    unit = reached.unit if reached else ""
    if synapse:
        unit = synapse.weight_unit(variables) or unit
    size = abs(synapse.usual_weight() or 0.0) if synapse else 0.0
    return Scale(size or _SIZES.get(unit, 1.0), 0.0 if unit == "S" else -np.inf)


def link_scales(model: Model, ids: Ids) -> Floats:
    """The `size` and the `floor` of each of these single links, as two rows."""
    links, rules = model.links, model.neurons
    sources, from_ = distinct(rules.read("rule", links.read("source", ids)))
    jumps = np.array([rule.spikes for rule in sources], bool)[from_] & (links.read("synapse", ids) == 0)
    (synapses, by), (ports, at) = (distinct(links.read(name, ids)) for name in ("synapse_model", "port"))
    targets, to = distinct(rules.read("rule", links.read("target", ids)))
    shape = len(synapses) + 1, len(ports) + 1, 2, len(targets) + 1
    cases, which = np.unique(np.ravel_multi_index((by, at, jumps, to), shape), return_inverse=True)
    scales = [
        weight_scale(synapses[a], ports[b], bool(c), [targets[d]])
        for a, b, c, d in zip(*np.unravel_index(cases, shape), strict=True)
    ]
    return np.array(scales).reshape(-1, 2)[which].T
