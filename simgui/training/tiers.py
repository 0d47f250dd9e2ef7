"""Puts the neurons of a circuit into the order in which they are worked out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
lazy from scipy import sparse

from simgui.errors import SimguiError
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids
from simgui.model.network import NOBODY
from simgui.rules import Layer


class Untrainable(SimguiError):
    """The network, as it stands, cannot be trained on its data."""


class Feed(NamedTuple):
    """The one-to-one links that bring a picture to a layer: their source's tier, their weights, and if it is frozen."""

    source: int
    gains: Floats
    frozen: bool


@dataclass(frozen=True, eq=False)
class Tier:
    """Neurons that are worked out together: a layer, plain neurons equally far from the inputs, or a loop of them.

    Attributes:
        stages: For a loop of plain neurons, each one's stage, in rising order.
        drawn: Whether a layer's own loop has random weights, and not ones that were given.
    """

    ids: Ids
    group: int = NOBODY
    layer: Layer | None = None
    stages: Ids = field(default_factory=lambda: np.zeros(0, np.int64))
    feed: Feed | None = None
    drawn: bool = False


def tiers_of(model: Model, ids: Ids, links: Column, outputs: Ids, name: Callable[[int], str]) -> list[Tier]:
    """Each draws only on earlier ones, or on itself, and the last holds the outputs.

    `ids` are sorted, and `links` are those among them. `name` names a neuron in an error.
    """
    groups = model.neurons.read("group", ids)
    layered = np.isin(groups, model.groups["id"][[isinstance(role, Layer) for role in model.groups["role"]]])
    sources, targets = (np.searchsorted(ids, links[end]) for end in ("source", "target"))
    whole = np.unique(np.where(groups == NOBODY, ids, -1 - groups), return_inverse=True)[1]  # a group has one stage
    graph = sparse.coo_array((np.ones(len(sources)), (whole[sources], whole[targets])), (whole.max() + 1,) * 2)
    unit = sparse.csgraph.connected_components(graph, connection="strong")[1][whole]
    within = unit[sources] == unit[targets]
    for index in sources[within & layered[sources] & (whole[sources] != whole[targets])][:1]:
        raise Untrainable(f"links lead from {name(ids[index])} back to it; a layer may loop only to itself")
    looping, last = np.isin(unit, unit[sources[within]]) & ~layered, np.isin(ids, outputs)
    final = _outputs_tier(model, outputs)
    if (looping & last).any():
        last = np.isin(unit, unit[last])
        final = _loop(model, ids[last])
    sources, targets = sources[~within], targets[~within]
    for index in sources[last[sources]][:1]:
        raise Untrainable(f"the output {name(ids[index])} feeds another output; name only one of them")
    tiers, waiting = [], np.ones(len(ids), bool)
    while waiting.any():
        ready = waiting & ~np.isin(unit, unit[targets[waiting[sources]]])
        waiting &= ~ready
        ready &= ~last
        tiers += [Tier(ids[plain])] if (plain := ready & ~layered & ~looping).any() else []
        tiers += [_loop(model, ids[ready & looping])] if (ready & looping).any() else []
        tiers += [_layer(model, group) for group in np.unique(groups[ready & layered]).tolist()]
    return [*tiers, final]


def _outputs_tier(model: Model, outputs: Ids) -> Tier:
    for group in np.setdiff1d(model.neurons.read("group", outputs), NOBODY).tolist():
        if isinstance(model.groups.value("role", group), Layer):
            if not np.array_equal(outputs, model.members(group)):
                raise Untrainable("outputs: name one whole layer, or plain neurons")
            return _layer(model, group)
    return Tier(outputs)


def _layer(model: Model, group: int) -> Tier:
    table = model.projections
    loops = table["distribution"][(table["source_group"] == group) & (table["target_group"] == group)]
    drawn = len(loops) == 1 and loops[0] is not None and loops[0].kind in ("uniform", "normal")
    return Tier(model.members(group), group, model.groups.value("role", group), drawn=drawn)


def _loop(model: Model, ids: Ids) -> Tier:
    stages, groups = model.neurons.read("stage", ids).astype(np.int64), model.neurons.read("group", ids)
    stages[groups != NOBODY] = model.groups.read("stage", groups[groups != NOBODY])
    order = np.argsort(stages, kind="stable")
    return Tier(ids[order], stages=stages[order])
