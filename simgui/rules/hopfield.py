"""A group that settles into the patterns stored in its links."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from simgui.errors import InvalidValue
from simgui.rules.competition import Acting, fill
from simgui.rules.kernel_tools import STEP, uniform
from simgui.rules.roles import Block
from simgui.spec import param

_TIE = 1e-9  # sums that cancel exactly on paper leave a little rounding


class Hopfield(Acting):
    """Its members turn high or low one at a time, so that with symmetric links its energy never rises."""

    kind = "hopfield"
    sets_members = True

    per_step: int = param(0, "How many members update in a step; 0 is all.", title="Updates a step", ge=0, le=10**6)
    order: Literal["random", "in turn"] = param("random", "The order in which a sweep visits the members.")
    low: float = param(-1.0, "The activation of a member that is off.", advanced=True)
    high: float = param(1.0, "The activation of a member that is on.", advanced=True)
    threshold: float = param(0.0, "A member turns on when its input exceeds this.", advanced=True)
    ties: Literal["stay", "low"] = param("stay", "What a member does at the threshold itself.", advanced=True)

    @model_validator(mode="after")
    def _levels_in_order(self) -> Self:
        if self.low >= self.high:
            raise InvalidValue("low", f"should be below high ({self.high:g}), but is {self.low:g}")
        return self

    def variables(self) -> dict[str, int]:
        return {"energy": 1}

    def progress(self, group: Any) -> str:
        return f"energy {group.energy:z.2f}"

    def lower(self, block: Block) -> None:
        size, energy, afferents = len(block.activation), block.state("energy")[:1], block.afferents()
        timing = (min(self.per_step, size) or size, int(self.order == "random"), np.uint64(block.key), block.clock)
        levels = (self.low, self.high, self.threshold, int(self.ties == "low"))
        members = (block.drive, block.output, block.clamped, block.activation)
        block.prepare.append((settle, (*afferents[0][:3], timing, levels, np.zeros(size, np.int64), *members)))
        block.update.append((fill, (energy, 0.0)))
        for number, each in enumerate(afferents):
            block.update.append((add_energy, (*each, 0.0 if number else self.threshold, block.activation, energy)))


def _shuffle(order: Any, random: int, key: Any, sweep: int) -> None:
    for i in range(len(order)):
        other = min(int(uniform(key, sweep * len(order) + i) * (i + 1)), i) if random else i
        order[i] = order[other]
        order[other] = i


def settle(
    starts: Any,
    links: Any,
    weights: Any,
    timing: Any,
    levels: Any,
    order: Any,
    drive: Any,
    output: Any,
    clamped: Any,
    activation: Any,
) -> None:
    count, random, key, clock = timing
    low, high, threshold, ties_fall = levels
    first = clock[STEP] * count
    for turn in range(first, first + count):
        if turn == first or turn % len(order) == 0:
            _shuffle(order, random, key, turn // len(order))
        i = order[turn % len(order)]
        net = drive[i] - threshold
        for k in range(starts[i], starts[i + 1]):
            link = links[k]
            if link.member >= 0:  # the drive holds what fellow members sent before their turn
                net += weights[link.place] * (activation[link.member] - output[link.member])
        if not clamped[i] and (ties_fall or abs(net) > _TIE):
            activation[i] = high if net > _TIE else low


def add_energy(
    starts: Any, links: Any, weights: Any, output: Any, threshold: float, activation: Any, energy: Any
) -> None:
    for i in range(len(activation)):
        field = -threshold
        for k in range(starts[i], starts[i + 1]):
            link = links[k]
            field += weights[link.place] * (0.5 * activation[link.member] if link.member >= 0 else output[link.source])
        energy[0] -= field * activation[i]
