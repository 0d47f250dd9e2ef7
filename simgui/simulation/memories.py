"""Storing and recalling patterns in a Hopfield group."""

from typing import Any

import numpy as np

from simgui import rules
from simgui.errors import InvalidValue
from simgui.model.columns import Floats
from simgui.simulation.network import Links

_MOST_SWEEPS = 100


def store(group: Any, pattern: Any = None) -> None:
    """Add a pattern, or else the members' activations, to the weights. Above midway from low to high counts as on."""
    role, members = _hopfield(group), group.neurons
    levels = members.activation if pattern is None else _levels(pattern, len(members))
    signs = np.where(levels > (role.low + role.high) / 2, 1.0, -1.0)
    links = _inner(group)
    if not len(links):
        raise InvalidValue("", "there are no unfrozen links to store it in; connect the members to one another first")
    sources, targets = (np.searchsorted(members.ids, links.column(end)) for end in ("source", "target"))
    with group.sim.edit("Store pattern"):
        links.weight = links.weight + (sources != targets) * signs[sources] * signs[targets] / len(members)


def forget(group: Any) -> None:
    """Set the weights among the members back to 0."""
    _hopfield(group)
    with group.sim.edit("Forget patterns"):
        _inner(group).weight = 0.0


def recall(group: Any, cue: Any = None) -> bool:
    """Run the simulation, from `cue` if given, until a whole sweep changes nothing. Says whether it settled."""
    role, members = _hopfield(group), group.neurons
    if cue is not None:
        members.activation = _levels(cue, len(members))
    # In random order, only twice a sweep's steps are sure to hold a whole sweep.
    steps = 1 if not 0 < role.per_step < len(members) else 2 * -(-len(members) // role.per_step)
    for _ in range(_MOST_SWEEPS):
        before = members.activation
        group.sim.run(steps)
        if np.array_equal(before, members.activation):
            return True
    return False


def energy(group: Any) -> float:
    """Half the sum of weight times both activations, negated, with terms for the threshold and for outside input."""
    role, members, sim = _hopfield(group), group.neurons, group.sim
    table = sim.model.links
    links = Links(sim, table["id"][np.isin(table["target"], members.ids) & ~table["lesioned"]])
    links = links[~(links.source.switched_off | links.target.switched_off)]
    sources, total = links.source, members.activation[~members.switched_off].sum()
    sent = sources.column("activation") / 2
    outside = sources.column("group") != group.ids[0]
    sent[outside] = sources[outside].output
    return float(role.threshold * total - links.weight @ (sent * links.target.activation))


def _hopfield(group: Any) -> rules.Hopfield:
    if not isinstance(group.role, rules.Hopfield):
        raise InvalidValue("", f"'{group.name}' is not a Hopfield group")
    return group.role


def _inner(group: Any) -> Any:
    links = group.sim.links_between(group, group)
    return links[~links.column("frozen")]


def _levels(pattern: Any, size: int) -> Floats:
    try:
        levels = np.asarray(pattern, float).reshape(size)
    except (TypeError, ValueError):
        levels = np.full(1, np.nan)
    if not np.isfinite(levels).all():
        raise InvalidValue("pattern", f"should be {size:,} numbers, one for each member")
    return levels
