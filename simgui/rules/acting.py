"""The two ends of an agent: groups that turn a position into activity, and values into one action."""

import math
from typing import Any, Literal

import numpy as np

from simgui.rules.arrays import Flags, Floats, Ids
from simgui.rules.competition import Afferents, GradedGroup
from simgui.rules.kernel_tools import STEP, flushed, uniform
from simgui.rules.operators import fill, operator
from simgui.rules.roles import Block
from simgui.rules.variables import Variable
from simgui.spec import param

VALUE = Variable("value", help="What the action is worth: the neuron's own answer to its input.", derived=True)
PROBABILITY = Variable("probability", help="The chance that the action had at the last choice.", derived=True)
CHOSEN = Variable("chosen", help="1 for the action that was chosen last.", derived=True)
_COLDEST = 1e-9


def exploration() -> Any:
    return param(0.1, "ε: the chance of a random action.", title="Exploration (ε)", ge=0, le=1)


class ActionChoice(GradedGroup, title="Action choice"):
    """Each member's answer is the value of an action. At each move one is chosen, which is then 1 and the rest 0."""

    kind = "action-choice"
    method: Literal["epsilon-greedy", "softmax"] = param(
        "epsilon-greedy",
        "The best action with now and then a random one, or each by a chance that grows with its value. "
        "While learning is off, it is always the best.",
        titles={"epsilon-greedy": "ε-greedy"},
    )
    exploration: float = exploration()
    temperature: float = param(1.0, "The higher it is, the less the values matter.", ge=_COLDEST, le=1e9)
    half_life: int = param(
        0, "After so many moves ε or the temperature has halved; 0 keeps it.", unit="moves", ge=0, le=10**12
    )

    def unused(self) -> set[str]:
        return {"exploration" if self.method == "softmax" else "temperature"}

    def variables(self) -> tuple[Variable, ...]:
        return VALUE, PROBABILITY, CHOSEN

    def lower(self, block: Block) -> None:
        softmax = self.method == "softmax" and block.learning
        amount = self.temperature if softmax else self.exploration * block.learning
        state = tuple(map(block.variable, self.variables()))
        chance = np.uint64(block.key if block.learning else 0), int(block.learning), block.period, block.clock
        settings = int(softmax), float(amount), float(self.half_life * block.period)
        block.prepare.append((_clear, (block.clamped, block.activation)))
        block.update.append((choose, (settings, chance, block.clamped, state, block.activation)))


@operator(writes="activation")
def _clear(held: Flags, activation: Floats) -> None:
    """A rule that accumulates would add the last choice to the value."""
    for i in range(len(activation)):
        if not held[i]:
            activation[i] = 0.0


def _weigh(values: Floats, held: Flags, softmax: int, amount: float, shares_ties: int, chances: Floats) -> None:
    """Fill in each action's probability. Those that are clamped or lesioned have none."""
    best, free = -math.inf, 0
    for i in range(len(values)):
        if not held[i]:
            best, free = max(best, values[i]), free + 1
    total = 0.0
    for i in range(len(values)):
        if held[i]:
            chances[i] = 0.0
        elif softmax:
            chances[i] = flushed(math.exp((values[i] - best) / max(amount, _COLDEST)))
        else:
            chances[i] = 1.0 if values[i] == best and (shares_ties or total == 0.0) else 0.0
        total += chances[i]
    if total > 0.0:
        share, least = (1.0 / total, 0.0) if softmax else ((1.0 - amount) / total, amount / free)
        for i in range(len(values)):
            chances[i] = 0.0 if held[i] else chances[i] * share + least


@operator(writes="state activation")
def choose(settings: Any, chance: Any, held: Flags, state: Any, activation: Floats) -> None:
    (softmax, amount, half_life), (key, explores, period, clock), (values, chances, chosen) = settings, chance, state
    for i in range(len(values)):
        values[i] = activation[i]
    if period == 1 or clock[STEP] % period == 0:
        _weigh(
            values, held, softmax, amount * 0.5 ** (clock[STEP] / half_life) if half_life else amount, explores, chances
        )
        left, winner = uniform(key, clock[STEP]), -1
        for i in range(len(values)):
            if chances[i] > 0.0 and left >= 0.0:
                left, winner = left - chances[i], i
        for i in range(len(values)):
            chosen[i] = 1.0 if i == winner else 0.0
    for i in range(len(values)):
        if not held[i]:
            activation[i] = chosen[i]


class PlaceCells(GradedGroup, title="Place cells"):
    """Each member is active while its inputs are near its weights, which are therefore the centre of its field."""

    kind = "place-cells"
    sets_members = True
    shape: Literal["gaussian", "tile"] = param(
        "gaussian", "A field fades with distance, or is 1 within a square tile and 0 outside it.", title="Field"
    )
    width: float = param(0.1, "A field's standard deviation, or a tile's side.", ge=1e-9, le=1e9)
    total: float = param(0.0, "The activations are scaled to add up to this; 0 leaves them.", ge=0, advanced=True)

    def lower(self, block: Block) -> None:
        distances, tiles = np.zeros(len(block.activation)), int(self.shape == "tile")
        block.update.append((fill, (distances, 0.0)))
        block.update += [(_measure, (*each, tiles, self.width, distances)) for each in block.afferents()]
        block.update.append((_respond, (distances, self.total, block.clamped, block.activation)))


@operator(scratch="distances")
def _measure(
    starts: Ids, links: Afferents, weights: Floats, output: Floats, tiles: int, width: float, distances: Floats
) -> None:
    """Adds to minus the logarithm of each member's activation."""
    scale = 1.0 / width
    for member in range(len(distances)):
        for i in range(starts[member], starts[member + 1]):
            gap = (output[links[i].source] - weights[links[i].place]) * scale
            if not tiles:
                distances[member] += 0.5 * gap * gap
            elif not -0.5 <= gap < 0.5:
                distances[member] = math.inf


@operator(writes="activation", scratch="distances")
def _respond(distances: Floats, total: float, held: Flags, activation: Floats) -> None:
    nearest, found = math.inf if total else 0.0, 0.0
    for i in range(len(distances)):
        nearest = min(nearest, distances[i])
    for i in range(len(distances)):  # measured from the nearest, so that far outside all fields one still answers
        distances[i] = math.exp(nearest - distances[i]) if distances[i] < nearest + 40.0 else 0.0
        found += distances[i]
    scale = total / found if total and found else 1.0
    for i in range(len(distances)):
        if not held[i]:
            activation[i] = scale * distances[i]
