"""Chooses and checks the sensors and motors that neurons are given. `column` is "sensor" or "motor"."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from simgui.errors import InvalidValue, suggest
from simgui.model import Model
from simgui.model.columns import Column, distinct, objects
from simgui.model.wiring import Drive, Probe, creature_names, unknown_creatures


def free_roles(model: Model, column: str, creature: str, count: int) -> Column:
    """So many of the environment's usual sensors or motors, those that are used least coming first."""
    first = creature_names(model)[0]

    def key(role: Probe | Drive) -> tuple[object, ...]:
        owner = "" if "creature" in (unused := role.unused()) else role.creature or first
        return owner, role.word, "channel" in unused or role.channel, getattr(role, "site", "")

    usual = {key(role): role for role in model.environment.usual_roles(model, column, creature)}
    if not usual:
        raise InvalidValue(column, f"{model.environment.title()} offers none")
    wirings, codes = distinct(model.neurons[column])
    keys = [list(map(key, wiring.roles)) if wiring else [] for wiring in wirings]
    free = _least_used(usual, (each for code in codes.tolist() for each in keys[code]))
    return objects([usual[each] for each in itertools.islice(free, count)])


def require_owners(model: Model, column: str, wirings: Column) -> None:
    for name in unknown_creatures(model, wirings):
        raise InvalidValue(
            f"{column}.creature", f"there is no creature '{name}'; {suggest(name, creature_names(model))}"
        )


def _least_used[T](choices: Collection[T], taken: Iterable[T]) -> Iterator[T]:
    """The free choices in order and then, round and round, those used least."""
    uses = Counter(taken)
    return (choice for rounds in itertools.count() for choice in choices if uses[choice] <= rounds)
