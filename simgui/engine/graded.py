"""Lowers links that carry graded outputs.

A fan is a stretch of a bundle with one source and one learning rule. Where its targets are neighbouring
rows, as in a fully linked network, `first_target` says where they start and the loop runs as vector code.
"""

import functools
from typing import Any

import numpy as np

from simgui.engine.averages import seen_targets
from simgui.engine.bundles import Bundle
from simgui.engine.context import Context
from simgui.engine.delays import OutputHistory
from simgui.engine.inflows import Inflows
from simgui.engine.program import Call, Kernel
from simgui.engine.records import Records, parameters, records
from simgui.model.columns import Column, Floats, Ids
from simgui.model.matrix import Wires
from simgui.rules.base import bounded

_SCATTERED = -1
_SHORTEST_VECTOR = 4


def propagate(fans: Records, targets: Column, weights: Floats, output: Floats, gain: float, drive: Floats) -> None:
    for f in range(len(fans)):
        fan = fans[f]
        signal = gain * output[fan.source]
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
    def learn(fans: Records, targets: Column, weights: Floats, sources: Floats, posts: Floats, rules: Records) -> None:
        for f in range(len(fans)):
            fan = fans[f]
            pre, p, own = sources[fan.source], rules[fan.rule], weights[fan.start : fan.stop]
            if fan.first_target == _SCATTERED:
                ends = targets[fan.start : fan.stop]
                for i in range(len(own)):
                    own[i] = bounded(own[i] + change(own[i], pre, posts[ends[i]], p), p)
            else:
                post = posts[fan.first_target :]
                for i in range(len(own)):
                    own[i] = bounded(own[i] + change(own[i], pre, post[i], p), p)

    return learn


def lower_graded(context: Context, bundles: list[Bundle], history: OutputHistory, inflows: Inflows) -> None:
    for bundle in bundles:
        wires, sources = bundle.wires, bundle.sources
        if not bundle.spikes:
            context.watched[bundle.source_rows] = True
            into, gain = inflows.of(bundle)
            gain *= context.reference_rate(sources) if bundle.decoded else 1.0
            output = history.seen_by(bundle)[sources]
            call = (propagate, (wires.derived(fans_of), wires.targets, bundle.weights, output, gain, into))
            context.stages[bundle.stage].propagate.append(call)
        plain = bundle.rules and not (bundle.rules[0].on_spikes or bundle.rules[0].on_decoders)
        if plain and bundle.group not in context.inlets:
            context.watched[bundle.target_rows] = True
            call = learning(context, bundle, seen_targets(context, bundle))
            context.stages[bundle.stage].learn.append(call)


def learning(context: Context, bundle: Bundle, posts: Floats) -> Call:
    """The call by which a bundle learns from its sources' activations and a value for each target."""
    context.watched[bundle.source_rows] = True
    context.changing.append(bundle.weights)
    rule, wires = type(bundle.rules[0]), bundle.wires
    fans = wires.derived(fans_of) if bundle.which is None else fans_of(wires, bundle.which)
    ends = context.activation[bundle.sources], posts
    return _learner(rule.change), (fans, wires.targets, bundle.weights, *ends, parameters(rule, bundle.rules))


def fans_of(wires: Wires, rules: Ids | None = None) -> Records:
    sources, targets = wires.sources, wires.targets
    new_fan = np.ones(len(sources), bool)
    new_fan[1:] = sources[1:] != sources[:-1]
    if rules is not None:
        new_fan[1:] |= rules[1:] != rules[:-1]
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
        stop=np.append(start[1:], len(sources))[: len(start)].astype(np.uint64),
        first_target=np.where(long[kept], targets[start].astype(np.int64), _SCATTERED),
        rule=np.uint64(0) if rules is None else rules[start].astype(np.uint64),
    )
