"""Lowers the modulated learning rules. They act after the last stage, once every modulator is known."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from simgui.engine import links
from simgui.engine.bundles import Bundle
from simgui.engine.context import Context
from simgui.engine.records import Records, constants, parameters, records, spans
from simgui.model.columns import Column, Floats, Ids
from simgui.model.environment import ENDED
from simgui.model.network import NOBODY
from simgui.reinforcement.predictions import CHANGE, KEPT, PREDICTED, Critics, td_links
from simgui.rules import STDP, TD, DopamineSTDP
from simgui.rules.acting import PROBABILITY
from simgui.rules.base import bounded
from simgui.rules.kernel_tools import STEP, by_value, flushed
from simgui.rules.operators import Kernel, operator
from simgui.rules.reward import ELIGIBILITY, TraceRule

_REPLACING = 1
_UNBOUNDED = 1e300


def _level(stretch: Any, signals: tuple[Floats, Floats]) -> float:
    activation, reward = signals
    return reward[0] if stretch.modulator == NOBODY else activation[stretch.modulator]


def _follow(weights: Floats, traces: Floats, step: float, kept: float, most: float, p: Any) -> None:
    lower, upper = p.lower, p.upper
    for i in range(len(weights)):
        trace = min(max(traces[i], -most), most)
        weights[i] = bounded(weights[i], step * trace, lower, upper)
        traces[i] = flushed(kept * trace)


@functools.cache
def _reinforcer(credit: Callable[[float, float, bool], float]) -> Kernel:
    @operator(writes="weights traces predicted marked", scratch="active")
    def reinforce(
        plan: tuple[Records, Records, Floats, Ids, Ids],
        ends: tuple[Floats, Floats, Floats, Column],
        signals: tuple[Floats, Floats],
        timing: tuple[Floats, int, int, Ids],
        weights: Floats,
        traces: Floats,
        predicted: Floats,
        marked: Ids,
        active: Ids,
    ) -> None:
        """The weights follow the traces of earlier moves. Then the links that are in use now are marked.

        All traces are 0 outside the stretch of links from `marked[0]` to `marked[1]`.
        """
        (stretches, rules, found, starts, targets), (sources, posts, chances, chooses) = plan, ends
        phase, every, period, clock = timing
        move_ends = period == 1 or (clock[STEP] + 1) % period == 0
        if not (move_ends or every == 1):
            return
        over, count = move_ends and phase[0] == ENDED, 0
        for source in range(0 if over else len(sources)):
            if sources[source] != 0.0:
                active[count], count = source, count + 1
        # The next δ must start from what the new weights would have predicted, so that share is taken out and put back.
        for source in active[: count if len(predicted) else 0]:
            for i in range(starts[source], starts[source + 1]):
                end = targets[i]
                predicted[end] -= weights[i] * sources[source] * credit(posts[end], chances[end], chooses[end])
        lasting = False
        for s in range(len(stretches)):
            stretch = stretches[s]
            p, level = by_value(rules[stretch.rule]), _level(stretch, signals)
            kept, own = (
                0.0 if over else p.trace_kept,
                slice(max(stretch.start, marked[0]), min(stretch.stop, marked[1])),
            )
            if stretch.critic != NOBODY:
                level += found[stretch.critic, CHANGE] if stretch.only_reward else 0.0
                kept *= found[stretch.critic, KEPT]
            most = 1.0 if p.traces == _REPLACING else _UNBOUNDED
            _follow(weights[own], traces[own], p.rate * (level - p.offset), kept, most, p)
            lasting |= kept != 0.0
        if not lasting:
            marked[0], marked[1] = len(weights), 0
        for source in active[:count]:
            marked[0], marked[1] = min(marked[0], starts[source]), max(marked[1], starts[source + 1])
            for i in range(starts[source], starts[source + 1]):
                end = targets[i]
                mark = sources[source] * credit(posts[end], chances[end], chooses[end])
                traces[i] += mark
                if len(predicted):
                    predicted[end] += weights[i] * mark

    return reinforce


@operator(writes="marked")
def mark_all(count: int, marked: Ids) -> None:
    """Between runs, an edit or a rewind may give any link a trace."""
    marked[0], marked[1] = 0, count


@operator(writes="weights traces")
def follow_dopamine(
    stretches: Records, rules: Records, signals: tuple[Floats, Floats], given: Floats, weights: Floats, traces: Floats
) -> None:
    """As under plain STDP, a link that was given a negative weight stays inhibitory."""
    p = by_value(rules[0])
    for s in range(len(stretches)):
        stretch = stretches[s]
        step, own = p.rate * p.dt * (_level(stretch, signals) - p.baseline), slice(stretch.start, stretch.stop)
        levels, marks, signs = weights[own], traces[own], given[own]
        for i in range(len(levels)):
            sign = -1.0 if signs[i] < 0.0 <= p.lower else 1.0
            upper = min(p.upper, 0.0) if signs[i] < 0.0 and p.lower < 0.0 else p.upper
            levels[i] = sign * bounded(sign * levels[i], step * marks[i], p.lower, upper)
            marks[i] = flushed(marks[i] * p.trace_kept)


def _stretches(context: Context, bundle: Bundle, critics: Critics) -> Records:
    """The runs of links that have one rule, modulator and critic."""
    model, count = context.model, len(bundle.weights)
    if bundle.link_rows is None:
        row = next(row for row, matrix in enumerate(model.projections["links"]) if matrix is bundle.projection)
        modulators = np.full(count, model.projections["modulator"][row])
    else:
        modulators = model.links["modulator"][bundle.link_rows]
    rule = np.zeros(count, np.int64) if bundle.which is None else bundle.which
    predicts = isinstance(bundle.rules[0], TD)
    critic = critics.critic_of[bundle.targets][bundle.wires.targets] if predicts else np.full(count, NOBODY)
    changes = np.diff([modulators, rule, critic], prepend=0).any(axis=0)
    start, stop = np.array([(span.start, span.stop) for span in spans(changes.cumsum())]).T
    rows, named = modulators[start], modulators[start] != NOBODY
    only_reward = np.array([not critics.shows_error(each) for each in rows.tolist()], np.int64)
    rows[named] = model.neurons.rows(rows[named])
    context.observed["activation"][rows[named]] = True
    return records(
        start=start, stop=stop, rule=rule[start], modulator=rows, critic=critic[start], only_reward=only_reward
    )


def _signals(context: Context) -> tuple[Floats, Floats]:
    return context.activation, context.model.episode["reward"]


@functools.singledispatch
def _lower(rule: object, bundle: Bundle, context: Context, critics: Critics) -> Bundle:
    """Add the calls of a modulated rule. Returns the bundle as spike timing should see it."""
    raise NotImplementedError


@_lower.register
def _graded(rule: TraceRule, bundle: Bundle, context: Context, critics: Critics) -> Bundle:
    if bundle.group in context.inlets:
        return bundle
    context.observed["activation"][bundle.source_rows] = context.observed["activation"][bundle.target_rows] = True
    targets, period = bundle.targets, context.model.period
    settings = parameters(type(rule), bundle.rules, **constants(bundle.rules, context.dt))
    plan = _stretches(context, bundle, critics), settings, critics.found, bundle.wires.starts, bundle.wires.targets
    sources = (context.output if rule.per_move and not bundle.spikes else context.activation)[bundle.sources]
    chances = context.column(PROBABILITY.column) if critics.chooses.any() else context.activation
    ends = sources, context.activation[targets], chances[targets], critics.chooses[targets]
    timing = context.model.episode["phase"], period if rule.per_move else 1, period, context.clock
    predicted = context.column(PREDICTED.column)[targets] if isinstance(rule, TD) else np.zeros(0)
    marked, active = np.array([0, len(bundle.weights)]), np.zeros(len(sources), np.int64)
    state = bundle.weights, bundle.variable(context, ELIGIBILITY), predicted, marked, active
    if context.model.preferences.learning:
        context.close.append((_reinforcer(rule.credit), (plan, ends, _signals(context), timing, *state)))
        context.finish.append((mark_all, (len(bundle.weights), marked)))
    return bundle


@_lower.register
def _spiking(rule: DopamineSTDP, bundle: Bundle, context: Context, critics: Critics) -> Bundle:
    """Plain STDP does the marking: it is given the traces in place of the weights."""
    traces, kept = bundle.variable(context, ELIGIBILITY), math.exp(-context.dt / rule.tau_eligibility)
    if context.model.preferences.learning:
        plan = _stretches(context, bundle, critics), parameters(type(rule), [rule], dt=context.dt, trace_kept=kept)
        context.close.append((follow_dopamine, (*plan, _signals(context), bundle.given, bundle.weights, traces)))
    timing = {name: getattr(rule, name) for name in ("tau_plus", "tau_minus", "nearest", "depression")}
    marking = STDP(rate=1.0, lower=-_UNBOUNDED, upper=_UNBOUNDED, **timing)
    return replace(bundle, weights=traces, given=np.zeros(len(traces)), rules=[marking])


@links.learners.append
def lower(context: Context, bundles: list[Bundle]) -> list[Bundle]:
    def modulated(bundle: Bundle) -> bool:
        return bool(bundle.rules and bundle.rules[0].modulated and len(bundle.weights))

    if not (any(map(modulated, bundles)) or td_links(context.model)):
        return bundles
    critics = Critics(context)
    return [_lower(each.rules[0], each, context, critics) if modulated(each) else each for each in bundles]
