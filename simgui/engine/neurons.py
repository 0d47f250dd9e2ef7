"""Lowers neurons: rows of one stage and kind of rule form a block, which one call updates."""

import functools
from collections import defaultdict
from typing import Any

import numpy as np

from simgui.engine.program import Call, Kernel
from simgui.engine.records import Records, parameters, spans
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids, distinct, mapped
from simgui.rules import NeuronRule, RateRule
from simgui.rules.base import clip, emit

# Decay never reaches 0 by itself, and arithmetic on the tiniest floats is many times slower.
_NEGLIGIBLE = 1e-100


def emit_outputs(activation: Floats, which: Ids, rules: Records, output: Floats) -> None:
    for i in range(len(activation)):
        output[i] = emit(activation[i], rules[which[i]])


@functools.cache
def _updater(activate: Any) -> Kernel:
    def update(activation: Floats, drive: Floats, clamped: Column, sensed: Column, which: Ids, rules: Records) -> None:
        for i in range(len(activation)):
            if not (clamped[i] or sensed[i]):
                p = rules[which[i]]
                value = activate(activation[i], drive[i] + p.bias, p)
                value = 0.0 if abs(value) < p.leak + _NEGLIGIBLE else value - clip(value, -p.leak, p.leak)
                activation[i] = clip(value, p.lower, p.upper)
            drive[i] = 0.0

    return update


def arrange_neurons(model: Model) -> Ids:
    """Put the rows in blocks. Returns each row's block key."""
    neurons, kinds = model.neurons, sorted(NeuronRule.kinds)
    key = neurons["stage"] * len(kinds) + mapped(neurons["rule"], lambda rule: kinds.index(rule.kind), np.int64)
    return key[neurons.arrange(key)]


class NeuronCalls:
    """For each stage, the calls that compute its outputs and those that update its activations."""

    def __init__(self, model: Model, blocks: Ids, output: Floats, drive: Floats, sensed: Column) -> None:
        self.emit: dict[int, list[Call]] = defaultdict(list)
        self.update: dict[int, list[Call]] = defaultdict(list)
        neurons = model.neurons
        for block in spans(blocks):
            rules, which = distinct(neurons["rule"][block])
            if not model.preferences.decay:
                rules = [rule.without_decay() for rule in rules]
            rule, stage, activation = type(rules[0]), int(neurons["stage"][block.start]), neurons["activation"][block]
            self.emit[stage].append((emit_outputs, (activation, which, parameters(RateRule, rules), output[block])))
            state = (activation, drive[block], neurons["clamped"][block], sensed[block])
            self.update[stage].append((_updater(rule.activate), (*state, which, parameters(rule, rules))))


def outputs(model: Model, ids: Ids) -> Floats:
    """What these neurons' links carry now."""
    rules, which = distinct(model.neurons.read("rule", ids))
    output = np.empty(len(ids))
    emit_outputs(model.neurons.read("activation", ids), which, parameters(RateRule, rules), output)
    return output
