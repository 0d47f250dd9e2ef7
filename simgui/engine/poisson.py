"""Lowers Poisson input. Each link draws how many spikes it gets in a step, so the cost does not grow with the rate."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from simgui.engine.bundles import Bundle
from simgui.engine.context import Context
from simgui.engine.delays import OutputHistory
from simgui.engine.events import by_lane, destination
from simgui.model.columns import Column, Floats, Ids
from simgui.rules import PoissonInput
from simgui.rules.arrays import Key
from simgui.rules.kernel_tools import STEP, scrambled, uniform
from simgui.rules.operators import copy, operator

_SMALL_MEAN, _MOST_COUNTED = 30.0, 96
"""Below this mean a count is drawn by inversion, and it passes the second number less than once in 10^20 draws."""
_GUIDES = 256
"""So many links of one source are worth a table that says where each search starts (Chen and Asau, 1974)."""


def _by_inversion(mean: float, draw: float) -> int:
    count, term = 0, math.exp(-mean)
    total = term
    while draw >= total and count < _MOST_COUNTED:
        count += 1
        term *= mean / count
        total += term
    return count


def _by_rejection(mean: float, key: Key) -> float:
    """Transformed rejection with a squeeze (Hörmann, 1993), for a mean of 10 or more."""
    b, tries = 0.931 + 2.53 * math.sqrt(mean), 0
    a = -0.059 + 0.02483 * b
    while True:
        tries += 2
        u, v = uniform(key, tries) - 0.5, 1.0 - uniform(key, tries + 1)
        edge = 0.5 - abs(u) + 1e-300
        count = np.floor((2 * a / edge + b) * u + mean + 0.43)
        if edge >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2):
            return count
        if count >= 0 and (edge >= 0.013 or v <= edge):
            bound = math.log(v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b))
            if bound <= count * math.log(mean) - mean - math.lgamma(count + 1):
                return count


def _tabulate(mean: float, totals: Floats, guides: Ids) -> None:
    """The same sums as `_by_inversion` makes, so that both give the same counts."""
    term = totals[0] = math.exp(-mean)
    for count in range(1, _MOST_COUNTED):
        term *= mean / count
        totals[count] = totals[count - 1] + term
    totals[_MOST_COUNTED], count = 2.0, 0
    for guide in range(_GUIDES):
        while guide / _GUIDES >= totals[count]:
            count += 1
        guides[guide] = count


@operator(adds="into", scratch="table")
def deliver_poisson(
    rates: Floats, scale: float, index: Any, weights: Floats, keys: Column, clock: Ids, table: Any, into: Floats
) -> None:
    (starts, stops, targets), (totals, guides), step = index, table, clock[STEP]
    for source in range(len(rates)):
        mean, first, last = min(rates[source] * scale, 1e12), starts[source], stops[source]
        ends, own, own_keys = targets[first:last], weights[first:last], keys[first:last]
        if mean >= _SMALL_MEAN:
            for i in range(len(ends)):
                into[ends[i]] += own[i] * _by_rejection(mean, scrambled(own_keys[i] ^ scrambled(np.uint64(step))))
        elif mean > 0.0 and len(ends) < _GUIDES:
            for i in range(len(ends)):
                into[ends[i]] += own[i] * _by_inversion(mean, uniform(own_keys[i], step))
        elif mean > 0.0:
            _tabulate(mean, totals, guides)
            for i in range(len(ends)):
                draw = uniform(own_keys[i], step)
                count = np.uint64(guides[np.uint64(np.int64(draw * _GUIDES))])
                while draw >= totals[count]:
                    count += np.uint64(1)
                into[ends[i]] += own[i] * np.int64(count)


def link_keys(context: Context, bundle: Bundle, all_: Sequence[Bundle]) -> Column:
    """A key for each link's draws. `all_` are the step's bundles: those with the same ends must not draw alike."""
    wires, ids = bundle.wires, context.model.neurons["id"]
    sources, targets = ids[bundle.sources].copy(), ids[bundle.targets].copy()
    earlier = all_[: all_.index(bundle)]
    rivals = sum(type(each.model) is type(bundle.model) and _overlap(each, bundle) for each in earlier)
    salt = (np.arange(len(wires.targets)) - wires.starts[wires.sources] + (rivals << 32)).astype(np.uint64)

    def keys() -> Column:
        of_sources = scrambled(context.model.keys(sources)[wires.sources] + salt)
        return scrambled(of_sources ^ context.model.keys(targets)[wires.targets])

    return context.from_seed(keys)


def lower(
    context: Context, bundle: Bundle, model: PoissonInput, history: OutputHistory, all_: Sequence[Bundle]
) -> None:
    context.observed["activation"][bundle.source_rows] = True
    into, wires = destination(context, bundle), bundle.wires
    rates, carrier = history.seen_by(bundle)
    if bundle.delay:  # the next delayed bundle may use that array again
        context.stages[bundle.stage].propagate.append((copy, (rates, rates := np.zeros(len(rates)))))
    own = bundle.weights, link_keys(context, bundle, all_), context.clock

    def call(starts: Ids, stops: Ids) -> Any:
        table = np.zeros(_MOST_COUNTED + 1), np.zeros(_GUIDES, np.int64)
        return [
            (deliver_poisson, (rates, model.sources * context.dt, (starts, stops, wires.targets), *own, table, into))
        ]

    context.stages[bundle.stage].deliver += by_lane(context, carrier, call)


def _overlap(first: Bundle, second: Bundle) -> bool:
    ends = (first.sources, second.sources), (first.targets, second.targets)
    return all(one.start < other.stop and other.start < one.stop for one, other in ends)
