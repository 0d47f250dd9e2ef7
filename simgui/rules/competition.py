"""Groups of hand-placed neurons: plain ones, and those whose members compete for the input."""

import math
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from simgui.errors import InvalidValue
from simgui.rules.arrays import Flags, Floats, Ids
from simgui.rules.base import NeuronRule
from simgui.rules.kernel_tools import STEP, flushed, uniform
from simgui.rules.operators import fill, operator
from simgui.rules.roles import Block, Role
from simgui.rules.variables import STATE, Variable
from simgui.spec import param

Afferents = np.recarray
"""The links into a group, as `Block.afferents` describes them."""

_NOBODY = -1
ITERATIONS = Variable("iterations", help="How many inputs the map has learned from.", column=STATE + "learned_lessons")


class Cluster(Role, title="Plain group"):
    """Hand-placed neurons that share a name and a stage."""

    kind = "cluster"
    hand_placed = True


class GradedGroup(Role):
    """Hand-placed neurons whose activations the group decides, which it can do only for graded ones."""

    hand_placed = True

    def require_members(self, rules: Iterable[NeuronRule]) -> None:
        if any(rule.spikes for rule in rules):
            raise InvalidValue("", f"a group of the kind {self.title()} needs graded neurons, not spiking ones")


def clear_unheld(block: Block) -> None:
    """Start each step from 0. A rule that accumulates would let the last winner win again, whatever the input."""
    sensing = np.array([bool(sensor) and sensor.effect == "set" for sensor in block.column("sensor")], bool)
    block.prepare.append((set_activations, (np.full(1, _NOBODY), 0.0, 0.0, block.clamped | sensing, block.activation)))


class _Contest(GradedGroup):
    win: float = param(1.0, "The winner's activation.", title="Winner")
    lose: float = param(0.0, "The activation of all the others.", title="Losers")
    needs_input: bool = param(True, "Let nobody win while there is no input at all.", advanced=True)

    def _detect_input(self, block: Block) -> Floats:
        """An array whose one value is 0 while the group needs input and the sources of all its links are silent."""
        present = np.ones(1)
        if self.needs_input:
            block.update.append((fill, (present, 0.0)))
            block.update += [(detect_input, (*each, present)) for each in block.afferents()]
        return present

    def _contest(self, block: Block, scores: Floats, own: Floats, present: Floats, exploration: float = 0.0) -> Ids:
        """Let the highest score win, unless `own` and `present` are all 0. Returns an array of the winner's index."""
        winner = np.zeros(1, np.int64)
        chance = (exploration, np.uint64(block.key), block.clock)
        block.update.append((pick_winner, (scores, own, present, *chance, winner)))
        block.update.append((set_activations, (winner, self.win, self.lose, block.clamped, block.activation)))
        return winner


class WinnerTakeAll(_Contest, title="Winner-take-all"):
    """Its members answer their input, each starting from 0, and the most active wins. A tie goes to the oldest."""

    kind = "winner-take-all"
    exploration: float = param(0.0, "The chance at each step that a member picked at random wins.", ge=0, le=1)

    def lower(self, block: Block) -> None:
        self._compete(block, np.full(1, float(not self.needs_input)))

    def _compete(self, block: Block, present: Floats) -> Ids:
        clear_unheld(block)
        return self._contest(block, block.activation, block.activation, present, self.exploration)


class Competitive(WinnerTakeAll, title="Competitive"):
    """The winner's incoming weights move towards the input, so that each member comes to stand for a cluster."""

    kind = "competitive"
    teaches = True
    rate: float = param(0.1, "The share of the way that the winner's weights move.", ge=0, le=1)
    loser_rate: float = param(0.0, "The same for the losers. A little keeps members from never winning.", ge=0, le=1)
    normalise: bool = param(True, "Divide the input by its sum, so that each member's weights add up to 1.")

    def lower(self, block: Block) -> None:
        present = self._detect_input(block)
        winner = self._compete(block, present)
        rates, totals = np.zeros((2, len(block.activation)))
        block.learn.append((winner_rates, (winner, present, self.rate, self.loser_rate, rates, totals)))
        afferents = block.afferents()
        if self.normalise:
            block.learn += [(add_inputs, (*each, rates, totals)) for each in afferents]
        block.learn += [(approach_input, (*each, rates, totals)) for each in afferents]


class SelfOrganisingMap(_Contest, title="Self-organising map"):
    """The member whose weights are nearest the input wins, and its neighbours on the canvas learn with it."""

    kind = "self-organising-map"
    teaches = True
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
        similarity, rates, totals = np.zeros((3, len(block.activation)))
        afferents = block.afferents()
        block.update.append((fill, (similarity, 0.0)))
        block.update += [(compare_weights, (*each, similarity)) for each in afferents]
        winner = self._contest(block, similarity, np.zeros(1), self._detect_input(block))
        places, disc = (block.column("x"), block.column("y")), int(self.neighbourhood == "disc")
        block.learn.append(
            (neighbour_rates, (winner, *places, self._schedule, disc, block.variable(ITERATIONS), rates))
        )
        block.learn += [(approach_input, (*each, rates, totals)) for each in afferents]

    def variables(self) -> tuple[Variable, ...]:
        return (ITERATIONS,)

    def status(self, group: Any) -> str:
        rate, radius = annealed(self._schedule, group.state[ITERATIONS.name].max(initial=0))
        return f"rate {rate:.2g}, radius {radius:.0f}"

    @property
    def _schedule(self) -> tuple[float, ...]:
        return self.rate, self.rate_decay, self.final_rate, self.radius, self.radius_decay, self.final_radius


def annealed(schedule: tuple[float, ...], iterations: float) -> tuple[float, float]:
    """A map's learning rate, and its radius in canvas units, after so many inputs."""
    rate, rate_decay, final_rate, radius, radius_decay, final_radius = schedule
    return (
        max(min(final_rate, rate), rate * (1.0 - rate_decay) ** iterations),
        max(min(final_radius, radius), radius - radius_decay * iterations),
    )


@operator(scratch="present")
def detect_input(starts: Ids, links: Afferents, weights: Floats, output: Floats, present: Floats) -> None:
    """Set `present[0]` to 1 if the source of any link sends something."""
    for k in range(starts[0], starts[len(starts) - 1]):
        if output[links[k].source] != 0.0:
            present[0] = 1.0
            return


@operator(scratch="winner")
def pick_winner(
    scores: Floats, own: Floats, present: Floats, exploration: float, key: np.uint64, clock: Ids, winner: Ids
) -> None:
    """Put the index of the highest score in `winner[0]`, or with the probability `exploration` a random one."""
    best, has_input = 0, present[0] != 0.0
    for i in range(len(scores)):
        if scores[i] > scores[best]:
            best = i
    for i in range(len(own)):
        has_input |= own[i] != 0.0
    if uniform(key, clock[STEP]) < exploration:
        best = min(int(uniform(~key, clock[STEP]) * len(scores)), len(scores) - 1)
    winner[0] = best if has_input else _NOBODY


@operator(writes="activation")
def set_activations(winner: Ids, win: float, lose: float, held: Flags, activation: Floats) -> None:
    """Give the winner the activation `win` and the others `lose`, except where `held`."""
    for i in range(len(activation)):
        if not held[i]:
            activation[i] = win if i == winner[0] else lose


@operator(scratch="rates totals")
def winner_rates(winner: Ids, present: Floats, rate: float, loser_rate: float, rates: Floats, totals: Floats) -> None:
    """Give each member its learning rate for this step, and clear its total input."""
    for i in range(len(rates)):
        rates[i] = 0.0 if present[0] == 0.0 else rate if i == winner[0] else loser_rate
        totals[i] = 0.0


@operator(writes="iterations", scratch="rates")
def neighbour_rates(
    winner: Ids, x: Floats, y: Floats, schedule: tuple[float, ...], disc: int, iterations: Floats, rates: Floats
) -> None:
    """Give each member a learning rate by its distance from the winner, in canvas units, and count the input."""
    best, count = winner[0], 0.0
    if best == _NOBODY:
        fill(rates, 0.0)
        return
    for i in range(len(iterations)):
        count = max(count, iterations[i])
    fill(iterations, count + 1.0)
    rate, radius = annealed(schedule, count)
    for i in range(len(rates)):
        squared = (x[i] - x[best]) ** 2 + (y[i] - y[best]) ** 2
        if disc or radius * radius == 0.0:
            rates[i] = rate if squared <= radius * radius else 0.0
        else:
            rates[i] = rate * math.exp(-2.0 * squared / (radius * radius))


@operator(scratch="similarity")
def compare_weights(starts: Ids, links: Afferents, weights: Floats, output: Floats, similarity: Floats) -> None:
    """Subtract from each member's score the squared distance between its weights and the input."""
    for i in range(len(similarity)):
        distance = 0.0
        for k in range(starts[i], starts[i + 1]):
            distance += (weights[links[k].place] - output[links[k].source]) ** 2
        similarity[i] -= distance


@operator(scratch="totals")
def add_inputs(starts: Ids, links: Afferents, weights: Floats, output: Floats, rates: Floats, totals: Floats) -> None:
    """Add to `totals` the unweighted input of each member that learns."""
    for i in range(len(rates)):
        if rates[i] > 0.0:
            for k in range(starts[i], starts[i + 1]):
                totals[i] += output[links[k].source]


@operator(writes="weights")
def approach_input(
    starts: Ids, links: Afferents, weights: Floats, output: Floats, rates: Floats, totals: Floats
) -> None:
    """Move each member's weights towards its input, divided by its total unless that is 0."""
    for i in range(len(rates)):
        if rates[i] > 0.0:
            total = totals[i] if totals[i] != 0.0 else 1.0
            for k in range(starts[i], starts[i + 1]):
                link = links[k]
                weight = weights[link.place] + rates[i] * (output[link.source] / total - weights[link.place])
                if not link.frozen and abs(weight) < math.inf:
                    weights[link.place] = flushed(weight)
