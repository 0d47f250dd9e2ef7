"""Between Gymnasium's spaces and the numbers that neurons have."""

from typing import Any

import numpy as np
from gymnasium import Space, spaces

from simgui.errors import InvalidValue
from simgui.model.columns import Floats
from simgui.model.moves import Action
from simgui.model.wiring import MAX_CHANNELS
from simgui.rules.base import clip

_UNBOUNDED = 1e6
"""Some environments write a huge number for infinity."""


def _middle_and_reach(box: spaces.Box) -> tuple[Floats, Floats]:
    """Of each number. One without two bounds gets 0 and 1, which leaves it as it is."""
    low, high = (np.asarray(bound, float).ravel() for bound in (box.low, box.high))
    bounded = (np.abs(low) < _UNBOUNDED) & (np.abs(high) < _UNBOUNDED) & (low < high)
    low, high = np.where(bounded, low, -1), np.where(bounded, high, 1)
    return (low + high) / 2, (high - low) / 2


def _require_few(count: int, what: str, remedy: str) -> None:
    if not 0 < count <= MAX_CHANNELS:
        raise InvalidValue("name", f"has {count:,} {what}, and the limit is {MAX_CHANNELS:,}; {remedy}")


class Observations:
    """A Box gives its numbers, and a Discrete a 1 among zeros. Tuples and dicts of these are strung together."""

    def __init__(self, space: Space, scaled: bool) -> None:
        try:
            self.count: int = spaces.flatdim(space)
        except NotImplementedError, ValueError:
            reason = f"observes a {type(space).__name__} space, which has no fixed size"
            raise InvalidValue("name", f"{reason}; register it with a wrapper that gives a Box") from None
        _require_few(self.count, "observations", "register it with a wrapper that gives fewer")
        self.one_hot = isinstance(space, spaces.Discrete)
        self.shape: tuple[int, ...] = space.shape if isinstance(space, spaces.Box) and space.shape else (self.count,)
        self._space, self.is_box = space, isinstance(space, spaces.Box)
        unscaled = np.zeros(self.count), np.ones(self.count)
        self.middle, self.reach = _middle_and_reach(space) if scaled and isinstance(space, spaces.Box) else unscaled
        self._states: dict[int, bytes] = {}

    def flat(self, observation: Any) -> bytes:
        """Its numbers before scaling, as doubles. Bytes are far quicker to make and to keep than an array."""
        if self.is_box:
            numbers = np.asarray(observation, float).tobytes()
        elif not self.one_hot or not (numbers := self._states.get(observation, b"")):
            numbers = np.asarray(spaces.flatten(self._space, observation), float).tobytes()
            if self.one_hot:
                self._states[observation] = numbers
        if len(numbers) != 8 * self.count:
            raise InvalidValue("observation", f"should hold {self.count:,} numbers, not {len(numbers) // 8:,}")
        return numbers

    def scaled(self, numbers: bytes) -> Floats:
        return (np.frombuffer(numbers) - self.middle) / self.reach


class Actions:
    """In a Discrete space the most active output wins. In a Box, levels from -1 to 1 span the bounds."""

    def __init__(self, space: Space) -> None:
        self.discrete = isinstance(space, spaces.Discrete)
        if isinstance(space, spaces.Discrete):
            self.count, self.first = int(space.n), int(space.start)
        elif isinstance(space, spaces.Box):
            # For a few numbers, lists are several times faster than arrays.
            self._limits = np.column_stack((*_middle_and_reach(space), space.low.ravel(), space.high.ravel())).tolist()
            self._shape, self._dtype, self.count = space.shape, space.dtype, len(self._limits)
        else:
            reason = f"acts in a {type(space).__name__} space, and only Discrete and Box are supported"
            raise InvalidValue("name", f"{reason}; register it with a wrapper that takes one of those")
        _require_few(self.count, "actions", "register it with a wrapper that takes fewer")

    def chosen(self, levels: Floats) -> Action:
        """The action as it is logged."""
        return int(levels.argmax()) if self.discrete else tuple(levels.tolist())

    def native(self, action: Action) -> object:
        """A logged action as the environment takes it."""
        if self.discrete:
            return self.first + action  # type: ignore[operator]
        values = np.empty(self._shape, self._dtype)
        each = values if values.ndim == 1 else values.reshape(-1)
        for place, (middle, reach, low, high) in enumerate(self._limits):
            each[place] = clip(middle + reach * action[place], low, high)  # type: ignore[index]
        return values
