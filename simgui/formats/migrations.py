"""Brings what an older format held up to date, once it has been read."""

import numpy as np

from simgui.model import Model
from simgui.model.columns import distinct
from simgui.rules.variables import DECLARED, STATE

_NAMED_SINCE_2 = {
    "memory": {"izhikevich": "u", "adex": "w", "precise-lif": "refractoriness"},
    "adaptation": {"naka-rushton": "fatigue"},
}
"""In format 1 a neuron's second variable had no name of its own, and was stored relative to its starting value."""


def migrate(model: Model, version: float) -> None:
    if version < 2:
        _name_variables(model)


def _name_variables(model: Model) -> None:
    neurons = model.neurons
    rules, codes = distinct(neurons["rule"])
    kinds = np.array([rule.kind for rule in rules], str)[codes]
    for old, names in _NAMED_SINCE_2.items():
        if STATE + old in neurons.state_columns:
            for kind, name in names.items():
                if (rows := kinds == kind).any():
                    neurons[DECLARED + name][rows] += neurons[STATE + old][rows]
            neurons.drop_states([STATE + old])
