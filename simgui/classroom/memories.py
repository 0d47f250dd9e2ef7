"""Storing and recalling patterns in a Hopfield group."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from simgui import rules
from simgui.editing.groups import Group
from simgui.editing.links import Links
from simgui.errors import InvalidValue
from simgui.model.columns import Floats
from simgui.rules.hopfield import MAX_PATTERNS, state_of

_MOST_SWEEPS = 100


def store(group: Group, pattern: ArrayLike | None = None) -> None:
    """Add a pattern to the weights by the Hebbian outer-product rule, as one edit.

    `pattern` has a number for each member, oldest first; without it, their activations are stored.
    A number above midway from low to high counts as on, and any other as off.
    """
    role, members = _hopfield(group), group.neurons
    levels = members.activation if pattern is None else _levels(pattern, len(members))
    signs = np.where(levels > (role.low + role.high) / 2, 1.0, -1.0)
    links = _inner(group)
    if not len(links):
        raise InvalidValue("", "there are no unfrozen links to store it in; connect the members to one another first")
    sources, targets = (np.searchsorted(members.ids, links.column(end)) for end in ("source", "target"))
    earlier = role.patterns if links.weight.any() else ()  # the weights may have been cleared
    shown = dict.fromkeys([*earlier, "".join(np.where(signs > 0, "1", "0"))])
    with group.sim.edit("Store pattern"):
        group.role = role.replace(patterns=tuple(shown)[-MAX_PATTERNS:])
        links.weight = links.weight + (sources != targets) * signs[sources] * signs[targets] / len(members)


def forget(group: Group) -> None:
    """Set the weights among the members back to 0."""
    role = _hopfield(group)
    with group.sim.edit("Forget patterns"):
        _inner(group).weight = 0.0
        group.role = role.replace(patterns=())


def add_noise(group: Group, share: float = 0.15) -> int:
    """Flip this `share` (0 to 1) of the unclamped members, chosen at random, as one edit. Returns how many that is."""
    role, members = _hopfield(group), group.neurons
    if not (isinstance(share, Real) and 0 <= share <= 1):
        raise InvalidValue("share", f"should be a number from 0 to 1, not {share!r}")
    free = members[~members.column("clamped")]
    with group.sim.edit("Add noise"):
        flipped = free[group.sim.random().permutation(len(free))[: max(round(share * len(free)), int(share > 0))]]
        flipped.activation = np.where(flipped.activation > (role.low + role.high) / 2, role.low, role.high)
    return len(flipped)


def patterns(group: Group) -> Floats:
    """The last 24 patterns that were stored, with shape (patterns, members)."""
    return np.reshape(_hopfield(group).stored(len(group)), (-1, len(group)))


def recall(group: Group, cue: ArrayLike | None = None) -> bool:
    """Run the simulation until a whole sweep changes nothing, and return whether that happened in 100 sweeps.

    `cue` has a starting activation for each member, oldest first; without it, they start as they are.
    """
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


def energy(group: Group) -> float:
    """Half the sum of weight times both activations, negated, with terms for the threshold and for outside input."""
    role, members, sim = _hopfield(group), group.neurons, group.sim
    table = sim.model.links
    links = Links(sim, table["id"][np.isin(table["target"], members.ids) & ~table["lesioned"]])
    links = links[~(links.source.switched_off | links.target.switched_off)]
    states = np.array([state_of(activation, role.levels) for activation in members.activation.tolist()])
    sources, total = links.source, states[~members.switched_off].sum()
    outside = sources.column("group") != group.ids[0]
    sent = np.zeros(len(links))
    sent[outside] = sources[outside].output
    sent[~outside] = states[np.searchsorted(members.ids, sources.ids[~outside])] / 2
    received = states[np.searchsorted(members.ids, links.target.ids)]
    return float(role.threshold * total - links.weight @ (sent * received))


class HandPlacedGroup(Group, noun=rules.Hopfield.noun):
    """Any such group can become a Hopfield group, so each has these methods."""

    store, recall, forget, energy = store, recall, forget, property(energy)
    add_noise, stored_patterns = add_noise, property(patterns)


def _hopfield(group: Group) -> rules.Hopfield:
    if not isinstance(group.role, rules.Hopfield):
        raise InvalidValue("", f"'{group.name}' is not a Hopfield group")
    return group.role


def _inner(group: Group) -> Links:
    links = group.sim.links_between(group, group)
    return links[~links.column("frozen")]


def _levels(pattern: ArrayLike, size: int) -> Floats:
    try:
        levels = np.asarray(pattern, float).reshape(size)
    except TypeError, ValueError:
        levels = np.full(1, np.nan)
    if not np.isfinite(levels).all():
        raise InvalidValue("pattern", f"should be {size:,} numbers, one for each member")
    return levels
