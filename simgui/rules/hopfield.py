"""A group that settles into the patterns stored in its links."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from simgui.errors import InvalidValue
from simgui.rules.arrays import Flags, Floats, Ids
from simgui.rules.competition import Afferents, GradedGroup
from simgui.rules.kernel_tools import STEP, uniform
from simgui.rules.operators import fill, operator
from simgui.rules.roles import Block
from simgui.rules.variables import STATE, Variable
from simgui.spec import param

MAX_PATTERNS = 24
"""How many are kept to be shown. The weights take any number."""
_TIE = 1e-9  # sums that cancel exactly on paper leave a little rounding
_ENERGY = Variable("energy", help="It falls as the group settles.", size=1, derived=True, column=STATE + "energy")
Levels = tuple[float, float, int]
"""Low, high, and whether other activations are read as one of those."""


class Hopfield(GradedGroup):
    """Its members turn high or low one at a time, so that with symmetric links its energy never rises."""

    kind = "hopfield"
    sets_members = True

    per_step: int = param(0, "How many members update in a step; 0 is all.", title="Updates a step", ge=0, le=10**6)
    order: Literal["random", "in turn"] = param("random", "The order in which a sweep visits the members.")
    low: float = param(-1.0, "The activation of a member that is off.", advanced=True)
    high: float = param(1.0, "The activation of a member that is on.", advanced=True)
    threshold: float = param(0.0, "A member turns on when its input exceeds this.", advanced=True)
    ties: Literal["stay", "low"] = param("stay", "What a member does at the threshold itself.", advanced=True)
    binarise: bool = param(
        True, "Read any activation as high or low, as Store does. Off: a member at 0 has no say.", advanced=True
    )
    patterns: tuple[Annotated[str, Field(pattern="^[01]+$")], ...] = param(
        (),
        "The latest stored, with a 1 for each member that is on.",
        max_length=MAX_PATTERNS,
        internal=True,
        cosmetic=True,
    )

    @model_validator(mode="after")
    def _levels_in_order(self) -> Self:
        if self.low >= self.high:
            raise InvalidValue("low", f"should be below high ({self.high:g}), but is {self.low:g}")
        return self

    @property
    def levels(self) -> Levels:
        """The settings that `state_of` and the kernels need."""
        return self.low, self.high, int(self.binarise)

    def variables(self) -> tuple[Variable, ...]:
        return (_ENERGY,)

    def stored(self, size: int) -> list[Floats]:
        fitting = (pattern for pattern in self.patterns if len(pattern) == size)
        return [np.where(np.array(list(pattern)) == "1", self.high, self.low) for pattern in fitting]

    def status(self, group: Any) -> str:
        return f"energy {group.energy:z.2f}"

    def lower(self, block: Block) -> None:
        size, energy, afferents = len(block.activation), block.variable(_ENERGY), block.afferents()
        timing = (min(self.per_step, size) or size, int(self.order == "random"), np.uint64(block.key), block.clock)
        decision = (self.levels, self.threshold, int(self.ties == "low"))
        members = (block.drive, block.output, block.clamped, block.activation)
        block.prepare.append((settle, (*afferents[0][:3], timing, decision, np.zeros(size, np.int64), *members)))
        block.update.append((fill, (energy, 0.0)))
        for number, each in enumerate(afferents):
            threshold = 0.0 if number else self.threshold
            block.update.append((add_energy, (*each, self.levels, threshold, block.activation, energy)))


def state_of(activation: float, levels: Levels) -> float:
    """What a member with this activation counts as: high if it is above midway from low to high, and otherwise low."""
    low, high, binarise = levels
    return activation if not binarise else high if activation > 0.5 * (low + high) else low


def _shuffle(order: Ids, random: int, key: np.uint64, sweep: int) -> None:
    for i in range(len(order)):
        other = min(int(uniform(key, sweep * len(order) + i) * (i + 1)), i) if random else i
        order[i] = order[other]
        order[other] = i


@operator(writes="activation", scratch="order")
def settle(
    starts: Ids,
    links: Afferents,
    weights: Floats,
    timing: tuple[int, int, np.uint64, Ids],
    decision: tuple[Levels, float, int],
    order: Ids,
    drive: Floats,
    output: Floats,
    clamped: Flags,
    activation: Floats,
) -> None:
    """One step's asynchronous updates. The last five arrays have a value for each member."""
    count, random, key, clock = timing
    levels, threshold, ties_fall = decision
    low, high, _ = levels
    first = clock[STEP] * count
    for turn in range(first, first + count):
        if turn == first or turn % len(order) == 0:
            _shuffle(order, random, key, turn // len(order))
        i = order[turn % len(order)]
        net = drive[i] - threshold
        for k in range(starts[i], starts[i + 1]):
            link = links[k]
            if link.member >= 0:  # the drive holds what fellow members sent before their turn
                net += weights[link.place] * (state_of(activation[link.member], levels) - output[link.member])
        if not clamped[i]:
            stays = not ties_fall and abs(net) <= _TIE
            activation[i] = state_of(activation[i], levels) if stays else high if net > _TIE else low


@operator(adds="energy")
def add_energy(
    starts: Ids,
    links: Afferents,
    weights: Floats,
    output: Floats,
    levels: Levels,
    threshold: float,
    activation: Floats,
    energy: Floats,
) -> None:
    """Add to `energy[0]` the terms of these links and of the threshold."""
    for i in range(len(activation)):
        field = -threshold
        for k in range(starts[i], starts[i + 1]):
            link = links[k]
            sent = 0.5 * state_of(activation[link.member], levels) if link.member >= 0 else output[link.source]
            field += weights[link.place] * sent
        energy[0] -= field * state_of(activation[i], levels)
