"""Lowers links. Sorted by source and target, they fall into fans that work on the weight column in place.

A fan is a stretch of links with one source and one learning rule. Where its targets are neighbouring
rows, as in a fully linked network, `first_target` says where they start and the loop runs as vector code.
"""

import functools
from collections import defaultdict
from typing import Any

import numpy as np

from simgui.engine.program import Call, Kernel
from simgui.engine.records import Records, parameters, records, spans
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids, distinct
from simgui.rules import LearningRule

_SCATTERED = -1
_SHORTEST_VECTOR = 4


def propagate(fans: Records, targets: Column, weights: Floats, output: Floats, drive: Floats) -> None:
    for f in range(len(fans)):
        fan = fans[f]
        signal = output[fan.source]
        if signal == 0.0:
            continue
        own = weights[fan.start : fan.stop]
        if fan.first_target == _SCATTERED:
            ends = targets[fan.start : fan.stop]
            for i in range(len(own)):
                drive[ends[i]] += signal * own[i]
        else:
            reached = drive[fan.first_target :]
            for i in range(len(own)):
                reached[i] += signal * own[i]


@functools.cache
def _learner(change: Any) -> Kernel:
    def learned(weight: float, pre: float, post: float, p: Any) -> float:
        # The bounds are finite and these comparisons drop a NaN, so a weight cannot diverge.
        weight += change(weight, pre, post, p)
        weight = weight if weight > p.lower else p.lower
        return weight if weight < p.upper else p.upper

    def learn(fans: Records, targets: Column, weights: Floats, activation: Floats, rules: Records) -> None:
        for f in range(len(fans)):
            fan = fans[f]
            pre, p, own = activation[fan.source], rules[fan.rule], weights[fan.start : fan.stop]
            if fan.first_target == _SCATTERED:
                ends = targets[fan.start : fan.stop]
                for i in range(len(own)):
                    own[i] = learned(own[i], pre, activation[ends[i]], p)
            else:
                post = activation[fan.first_target :]
                for i in range(len(own)):
                    own[i] = learned(own[i], pre, post[i], p)

    return learn


class LinkCalls:
    """For each stage, the calls that carry signals into it and those that let its incoming links learn."""

    def __init__(self, model: Model) -> None:
        self.propagate: dict[int, list[Call]] = defaultdict(list)
        self.learn: dict[int, list[Call]] = defaultdict(list)
        neurons, links, kinds = model.neurons, model.links, ["", *sorted(LearningRule.kinds)]
        self.output, self.drive = np.zeros(len(neurons)), np.zeros(len(neurons))

        sources, targets = neurons.rows(links["source"]), neurons.rows(links["target"])
        rules, which = distinct(links["learning"])
        kind = np.array([kinds.index(rule.kind) if rule else 0 for rule in rules], np.int64)[which] * ~links["frozen"]
        block = neurons["stage"][targets] * len(kinds) + kind
        order = links.arrange((block * len(neurons) + sources) * len(neurons) + targets)
        sources, targets, which, block = sources[order], targets[order].astype(np.uint32), which[order], block[order]

        for span in spans(block):
            stage, learns = divmod(int(block[span.start]), len(kinds))
            fans = _fans(sources[span], targets[span], which[span])
            shared = (fans, targets[span], links["weight"][span])
            self.propagate[stage].append((propagate, (*shared, self.output, self.drive)))
            if learns:
                used, fans["rule"] = np.unique(fans["rule"], return_inverse=True)
                rule = LearningRule.kinds[kinds[learns]]
                table = parameters(rule, [rules[index] for index in used])
                self.learn[stage].append((_learner(rule.change), (*shared, neurons["activation"], table)))


def _fans(sources: Ids, targets: Column, rules: Ids) -> Records:
    new_fan = np.ones(len(sources), bool)
    new_fan[1:] = (sources[1:] != sources[:-1]) | (rules[1:] != rules[:-1])
    new_run = new_fan.copy()
    new_run[1:] |= targets[1:] != targets[:-1] + 1
    runs = np.flatnonzero(new_run)
    long = np.diff(runs, append=len(sources)) >= _SHORTEST_VECTOR
    # A short run joins the fan of a short run before it.
    kept = new_fan[runs] | long | np.roll(long, 1)
    start = runs[kept]
    return records(
        source=sources[start].astype(np.uint64),
        start=start.astype(np.uint64),
        stop=np.append(start[1:], len(sources)).astype(np.uint64),
        first_target=np.where(long[kept], targets[start].astype(np.int64), _SCATTERED),
        rule=rules[start].astype(np.uint64),
    )
