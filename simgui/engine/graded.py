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
from simgui.engine.records import Records, parameters, records
from simgui.engine.threads import LINE
from simgui.model.columns import Column, Floats, Ids
from simgui.model.matrix import SparseIndex
from simgui.rules.arrays import Parameters
from simgui.rules.base import bounded, confined
from simgui.rules.kernel_tools import LAST, STEP, aligned, by_value, vector_loop
from simgui.rules.operators import Arithmetic, Call, Kernel, operator

_SCATTERED = -1
_SHORTEST_VECTOR = 4
_WORTH_ONE_PASS = 256
"""With fewer links, learning in the pass that carries the signals would not repay its longer compiling."""
_BEYOND_CACHE = 200_000
_PIECES = 8
"""A power of two."""
_LONG_RUN = 4
_OWED, _WITHIN = 0, 1
"""In the status of a piece: whether the last step's learning is still to do, and whether no weight is out of bounds."""
_PAGE = 512
"""Processors fetch ahead within a page, so threads keep their sums so many numbers apart."""


def _walker(change: Any, carries: bool, limit: Any = bounded) -> Any:
    """Goes along one fan. Each link learns by `change`, if there is one, and then carries the signal, if it should."""
    learns = change is not None

    def visit(
        i: Any, end: Any, weights: Floats, signal: float, drive: Floats, pre: float, posts: Floats, p: Parameters
    ) -> None:
        weight = weights[i]
        if learns:
            weights[i] = weight = limit(weight, change(weight, pre, posts[end], p), p.lower, p.upper)
        if carries:
            drive[end] += signal * weight

    def visit_in_order(k: Any, start: Any, first_target: Any, others: Any) -> None:
        visit(start + k, first_target + k, *others)

    def walk(fan: Any, targets: Column, others: tuple[Floats, float, Floats, float, Floats, Parameters]) -> None:
        """`others` are the arguments of `visit`. Unsigned indices cost less than slices, which counts in short fans."""
        if fan.first_target == _SCATTERED:
            for i in range(fan.start, fan.stop):
                visit(i, targets[i], *others)
        else:
            vector_loop(visit_in_order, fan.stop - fan.start, (fan.start, np.uint64(fan.first_target), others))

    return walk


_carry = _walker(None, carries=True)


@operator(adds="drive")
def propagate(fans: Records, targets: Column, weights: Floats, output: Floats, gain: float, drive: Floats) -> None:
    for f in range(len(fans)):
        signal = gain * output[fans[f].source]
        if signal != 0.0:
            _carry(fans[f], targets, (weights, signal, drive, 0.0, drive, 0.0))


@functools.cache
def _learner(change: Any) -> Kernel:
    adjust = _walker(change, carries=False)

    @operator(writes="weights")
    def learn(fans: Records, targets: Column, weights: Floats, sources: Floats, posts: Floats, rules: Records) -> None:
        for f in range(len(fans)):
            fan = fans[f]
            adjust(fan, targets, (weights, 0.0, posts, sources[fan.source], posts, by_value(rules[fan.rule])))

    return learn


def _sweeper(change: Arithmetic, limit: Arithmetic) -> Arithmetic:
    """Goes along all fans. Each link learns, and then carries its source's output."""
    adjust, both = _walker(change, False, limit), _walker(change, True, limit)

    def sweep(
        fans: Records,
        targets: Column,
        weights: Floats,
        noted: tuple[Floats, Floats, Records],
        output: Floats,
        gain: float,
        drive: Floats,
    ) -> None:
        sources, posts, rules = noted
        for f in range(len(fans)):
            fan = fans[f]
            signal, pre, p = gain * output[fan.source], sources[fan.source], by_value(rules[fan.rule])
            if signal != 0.0:
                both(fan, targets, (weights, signal, drive, pre, posts, p))
            else:
                adjust(fan, targets, (weights, signal, drive, pre, posts, p))

    return sweep


def _all_within(fans: Records, weights: Floats, rules: Records) -> bool:
    beyond = 0
    for f in range(len(fans)):
        p = by_value(rules[fans[f].rule])
        for i in range(fans[f].start, fans[f].stop):
            beyond += int(weights[i] < p.lower) + int(weights[i] > p.upper)
    return beyond == 0


@functools.cache
def _late_learner(change: Arithmetic) -> Kernel:
    any_weights, weights_within = _sweeper(change, bounded), _sweeper(change, confined)

    @operator(writes="weights status", adds="drive")
    def learn_and_propagate(
        fans: Records,
        targets: Column,
        weights: Floats,
        noted: tuple[Floats, Floats, Records],
        status: Floats,
        clock: Ids,
        output: Floats,
        gain: float,
        drive: Floats,
    ) -> None:
        if not status[_OWED]:  # a run begins. Weights that are within their bounds stay so, which saves comparing
            status[_WITHIN] = clock[LAST] - clock[STEP] >= _LONG_RUN and _all_within(fans, weights, noted[2])
            propagate(fans, targets, weights, output, gain, drive)
        elif status[_WITHIN]:
            weights_within(fans, targets, weights, noted, output, gain, drive)
        else:
            any_weights(fans, targets, weights, noted, output, gain, drive)
        status[_OWED] = 0.0

    return learn_and_propagate


@operator(writes="noted statuses")
def note(values: Floats, noted: Floats, statuses: Floats) -> None:
    for i in range(len(values)):
        noted[i] = values[i]
    for i in range(len(statuses)):
        statuses[i, _OWED] = 1.0


@operator(writes="sums", adds="into")
def add_sums(sums: Floats, into: Floats) -> None:
    for i in range(len(into)):
        into[i] += sums[i]
        sums[i] = 0.0


def lower(context: Context, bundle: Bundle, history: OutputHistory, inflows: Inflows, gain: float = 1.0) -> None:
    """Add the calls by which a bundle carries outputs times `gain`, unless it carries spikes, and learns from them."""
    flow, carrier = None, bundle
    if not bundle.spikes:
        context.observed["activation"][bundle.source_rows] = True
        into, share = inflows.of(bundle)
        outputs, carrier = history.seen_by(bundle)
        flow = outputs, share * gain, into
    stage, wires = context.stages[bundle.stage], carrier.wires
    plain = bundle.rules and not (bundle.rules[0].on_spikes or bundle.rules[0].only_for or bundle.rules[0].modulated)
    if plain and bundle.group not in context.inlets:
        context.observed["activation"][bundle.target_rows] = True
        kernel, (fans, *others) = learning(context, bundle, seen_targets(context, bundle))
        if flow and carrier is bundle and len(bundle.weights) >= _WORTH_ONE_PASS and _may_learn_late(context):
            return _lower_late(context, bundle, (fans, *others), flow)
        stage.learn += _spread(context, bundle, [(kernel, (own, *others)) for own in _pieces(bundle, fans)])
    if flow:
        pieces = _pieces(carrier, wires.derived(fans_of))
        calls: list[Call] = [(propagate, (own, wires.targets, bundle.weights, *flow)) for own in pieces]
        stage.propagate += _adding(context, bundle, calls)
    return None


def _is_large(bundle: Bundle) -> bool:
    return len(bundle.weights) >= _BEYOND_CACHE


def _pieces(bundle: Bundle, fans: Records) -> list[Records]:
    """A large bundle is cut by source, for threads to share. The cuts do not depend on how many there are."""
    if not _is_large(bundle):
        return [fans]
    firsts = np.searchsorted(bundle.wires.starts, np.arange(1, _PIECES) * len(bundle.weights) // _PIECES)
    return np.split(fans, np.searchsorted(fans.source, firsts.astype(np.uint64)))


def _spread(context: Context, bundle: Bundle, calls: list[Call]) -> list[Call]:
    """One call for each piece, put into lanes."""
    lanes = context.lanes
    if len(calls) == 1:
        return lanes.placed(calls, bundle.targets)
    return [
        each for place, call in enumerate(calls) for each in lanes.in_lane([call], place * lanes.count // len(calls))
    ]


def _adding(context: Context, bundle: Bundle, calls: list[Call]) -> list[Call]:
    """As `_spread`, for calls that add to their last argument. Each piece makes sums of its own first."""
    if len(calls) == 1:
        return _spread(context, bundle, calls)
    into, count, lanes = calls[0][1][-1], len(calls), context.lanes
    sums = aligned(count * (width := -(-len(into) // _PAGE) * _PAGE + _PAGE)).reshape(-1, width)[:, : len(into)]
    apart: list[Call] = [(kernel, (*arguments[:-1], own)) for (kernel, arguments), own in zip(calls, sums, strict=True)]
    # They are added in pairs, and pairs of pairs, so that most never leave their lane.
    within, across = list[Call](), list[Call]()
    for span in (2**level for level in range(count.bit_length() - 1)):
        for first in range(0, count, 2 * span):
            lane, last = (piece * lanes.count // count for piece in (first, first + 2 * span - 1))
            call = add_sums, (sums[first + span], sums[first])
            if lane == last:
                within += lanes.in_lane([call], lane)
            else:
                across.append(call)
    return [*_spread(context, bundle, apart), *within, *across, (add_sums, (sums[0], into))]


def _may_learn_late(context: Context) -> bool:
    """Whether learning is on, and nothing but their own links reads the weights during the run."""
    read = context.weights_observed or any(role.hand_placed for role in context.model.groups["role"])
    return context.model.preferences.learning and not read


def learning(context: Context, bundle: Bundle, posts: Floats) -> Call:
    """The call by which a bundle learns from its sources' activations and a value for each target."""
    context.observed["activation"][bundle.source_rows] = True
    rule, wires = type(bundle.rules[0]), bundle.wires
    fans = wires.derived(fans_of) if bundle.which is None else fans_of(wires, bundle.which)
    ends = context.activation[bundle.sources], posts
    settings = parameters(rule, bundle.rules, dt=context.dt)
    return _learner(bundle.rules[0].change), (fans, wires.targets, bundle.weights, *ends, settings)


def _lower_late(context: Context, bundle: Bundle, learned_from: Any, flow: tuple[Floats, float, Floats]) -> None:
    """Fetching many weights costs more than using them, so each step's learning waits for the next step's pass."""
    fans, *links, sources, posts, rules = learned_from
    stage, kernel, pieces = context.stages[bundle.stage], _late_learner(bundle.rules[0].change), _pieces(bundle, fans)
    noted, statuses = (aligned(len(sources)), aligned(len(posts))), aligned(len(pieces) * LINE).reshape(-1, LINE)
    stage.learn += [(note, (values, copy, statuses)) for values, copy in zip((sources, posts), noted, strict=True)]
    shares = [
        (own, *links, (*noted, rules), status, context.clock) for own, status in zip(pieces, statuses, strict=True)
    ]
    stage.propagate += _adding(context, bundle, [(kernel, (*share, *flow)) for share in shares])
    context.finish += [(kernel, (*share, np.zeros(len(sources)), *flow[1:])) for share in shares]


def fans_of(wires: SparseIndex, rules: Ids | None = None) -> Records:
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
