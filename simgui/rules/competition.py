"""Groups of hand-placed neurons: plain ones, and those whose members compete for the input."""

import math
from typing import Any, Literal

import numpy as np

from simgui.rules.kernel_tools import STEP, flushed, uniform
from simgui.rules.roles import Block, Role
from simgui.spec import param

_NOBODY = -1
LESSONS = "learned_lessons"
"""The state in which a map's members count the inputs that it has learned from."""


class Cluster(Role, title="Plain group"):
    """Hand-placed neurons that share a name and a stage."""

    kind = "cluster"
    loose = True


class Acting(Role):
    """Hand-placed neurons whose activations the group decides, which it can do only for graded ones."""

    loose = True

    def status(self, group: Any) -> str:
        return "needs graded neurons" if group.neurons.spiking.any() else self.progress(group)

    def progress(self, group: Any) -> str:
        return ""


class _Contest(Acting):
    win: float = param(1.0, "The winner's activation.", title="Winner")
    lose: float = param(0.0, "The activation of all the others.", title="Losers")
    needs_input: bool = param(True, "Let nobody win while there is no input at all.", advanced=True)

    def _contest(self, block: Block, scores: Any, input_: Any, exploration: float = 0.0) -> Any:
        """Let the highest score win, if `input_` is not all 0. Returns the array that holds the winner's place."""
        winner = np.zeros(1, np.int64)
        chance = (exploration, np.uint64(block.key), block.clock)
        block.update.append((pick_winner, (scores, input_ if self.needs_input else np.ones(1), *chance, winner)))
        block.update.append((crown, (winner, self.win, self.lose, block.clamped, block.activation)))
        return winner


class WinnerTakeAll(_Contest, title="Winner-take-all"):
    """Its members answer their input, each starting from 0, and the most active wins. A tie goes to the oldest."""

    kind = "winner-take-all"
    exploration: float = param(0.0, "The chance at each step that a member picked at random wins.", ge=0, le=1)

    def lower(self, block: Block) -> None:
        self._compete(block)

    def _compete(self, block: Block) -> Any:
        """A rule that accumulates would let the last winner win again, whatever the input."""
        sensing = np.array([bool(sensor) and sensor.effect == "set" for sensor in block.column("sensor")], bool)
        block.prepare.append((crown, (np.full(1, _NOBODY), 0.0, 0.0, block.clamped | sensing, block.activation)))
        return self._contest(block, block.activation, block.activation, self.exploration)


class Competitive(WinnerTakeAll, title="Competitive"):
    """The winner's incoming weights move towards the input, so that each member comes to stand for a cluster."""

    kind = "competitive"
    rate: float = param(0.1, "The share of the way that the winner's weights move.", ge=0, le=1)
    loser_rate: float = param(0.0, "The same for the losers. A little keeps members from never winning.", ge=0, le=1)
    normalise: bool = param(True, "Divide the input by its sum, so that each member's weights add up to 1.")

    def lower(self, block: Block) -> None:
        winner = self._compete(block)
        rates, totals = np.zeros((2, len(block.activation)))
        block.learn.append((winner_rates, (winner, self.rate, self.loser_rate, rates, totals)))
        afferents = block.afferents()
        if self.normalise:
            block.learn += [(add_inputs, (*each, rates, totals)) for each in afferents]
        block.learn += [(approach_input, (*each, rates, totals)) for each in afferents]


class SelfOrganisingMap(_Contest, title="Self-organising map"):
    """The member whose weights are nearest the input wins, and its neighbours on the canvas learn with it."""

    kind = "self-organising-map"
    sets_members = True
    rate: float = param(0.3, "The share of the way that the winner's weights move at first.", ge=0, le=1)
    rate_decay: float = param(0.002, "The share of the rate that is lost with each input.", ge=0, le=1)
    final_rate: float = param(0.01, "The rate falls no further than this.", ge=0, le=1, advanced=True)
    radius: float = param(180.0, "How far the neighbourhood reaches on the canvas at first.", ge=0)
    radius_decay: float = param(0.15, "How much the radius shrinks with each input.", ge=0)
    final_radius: float = param(0.0, "The radius shrinks no further than this.", ge=0, advanced=True)
    neighbourhood: Literal["gaussian", "disc"] = param(
        "gaussian", "Whether learning fades with distance, or is even within the radius.", advanced=True
    )

    def lower(self, block: Block) -> None:
        nearness, loudness, rates, totals = np.zeros((4, len(block.activation)))
        afferents = block.afferents()
        block.update += [(fill, (nearness, 0.0)), (fill, (loudness, 0.0))]
        block.update += [(compare_weights, (*each, nearness, loudness)) for each in afferents]
        winner = self._contest(block, nearness, loudness)
        places, disc = (block.column("x"), block.column("y")), int(self.neighbourhood == "disc")
        block.learn.append((neighbour_rates, (winner, *places, self._schedule, disc, block.state(LESSONS), rates)))
        block.learn += [(approach_input, (*each, rates, totals)) for each in afferents]

    def progress(self, group: Any) -> str:
        rate, radius = annealed(self._schedule, group.neurons.state(LESSONS).max(initial=0))
        return f"rate {rate:.2g}, radius {radius:.0f}"

    @property
    def _schedule(self) -> tuple[float, ...]:
        return self.rate, self.rate_decay, self.final_rate, self.radius, self.radius_decay, self.final_radius


def annealed(schedule: tuple[float, ...], lessons: float) -> tuple[float, float]:
    """A map's rate and radius after so many inputs."""
    rate, rate_decay, final_rate, radius, radius_decay, final_radius = schedule
    return (
        max(min(final_rate, rate), rate * (1.0 - rate_decay) ** lessons),
        max(min(final_radius, radius), radius - radius_decay * lessons),
    )


def fill(values: Any, value: float) -> None:
    for i in range(len(values)):
        values[i] = value


def pick_winner(scores: Any, input_: Any, exploration: float, key: Any, clock: Any, winner: Any) -> None:
    best, heard = 0, False
    for i in range(len(scores)):
        if scores[i] > scores[best]:
            best = i
    for i in range(len(input_)):
        heard |= input_[i] != 0.0
    if uniform(key, clock[STEP]) < exploration:
        best = min(int(uniform(~key, clock[STEP]) * len(scores)), len(scores) - 1)
    winner[0] = best if heard else _NOBODY


def crown(winner: Any, win: float, lose: float, held: Any, activation: Any) -> None:
    for i in range(len(activation)):
        if not held[i]:
            activation[i] = win if i == winner[0] else lose


def winner_rates(winner: Any, rate: float, loser_rate: float, rates: Any, totals: Any) -> None:
    for i in range(len(rates)):
        rates[i] = rate if i == winner[0] else 0.0 if winner[0] == _NOBODY else loser_rate
        totals[i] = 0.0


def neighbour_rates(winner: Any, x: Any, y: Any, schedule: Any, disc: int, lessons: Any, rates: Any) -> None:
    best, count = winner[0], 0.0
    if best == _NOBODY:
        fill(rates, 0.0)
        return
    for i in range(len(lessons)):
        count = max(count, lessons[i])
    fill(lessons, count + 1.0)
    rate, radius = annealed(schedule, count)
    for i in range(len(rates)):
        squared = (x[i] - x[best]) ** 2 + (y[i] - y[best]) ** 2
        if disc or radius * radius == 0.0:
            rates[i] = rate if squared <= radius * radius else 0.0
        else:
            rates[i] = rate * math.exp(-2.0 * squared / (radius * radius))


def compare_weights(starts: Any, links: Any, weights: Any, output: Any, nearness: Any, loudness: Any) -> None:
    for i in range(len(nearness)):
        distance = sound = 0.0
        for k in range(starts[i], starts[i + 1]):
            value = output[links[k].source]
            distance += (weights[links[k].place] - value) ** 2
            sound += abs(value)
        nearness[i] -= distance
        loudness[i] += sound


def add_inputs(starts: Any, links: Any, weights: Any, output: Any, rates: Any, totals: Any) -> None:
    for i in range(len(rates)):
        if rates[i] > 0.0:
            for k in range(starts[i], starts[i + 1]):
                totals[i] += output[links[k].source]


def approach_input(starts: Any, links: Any, weights: Any, output: Any, rates: Any, totals: Any) -> None:
    """Each member's input is divided by its total, unless that is 0."""
    for i in range(len(rates)):
        if rates[i] > 0.0:
            total = totals[i] if totals[i] != 0.0 else 1.0
            for k in range(starts[i], starts[i + 1]):
                link = links[k]
                weight = weights[link.place] + rates[i] * (output[link.source] / total - weights[link.place])
                if not link.frozen and abs(weight) < math.inf:
                    weights[link.place] = flushed(weight)
