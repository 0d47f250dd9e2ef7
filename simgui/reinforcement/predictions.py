"""Lowers the critics: how the prediction of each neuron or action choice with TD links changes from move to move."""

import math
from dataclasses import dataclass, field

import numpy as np

from simgui.engine.context import Context
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids, mapped, no_ids
from simgui.model.environment import ENDED, UNDER_WAY
from simgui.model.groups import end_of
from simgui.model.network import NOBODY
from simgui.model.table import Table
from simgui.rules import TD, ActionChoice, PredictionError
from simgui.rules.acting import CHOSEN, VALUE
from simgui.rules.kernel_tools import STEP
from simgui.rules.operators import operator
from simgui.rules.variables import Variable

PREDICTED = Variable("last_prediction", help="What it predicted a move ago, with the weights as they are now.")
CHANGE, KEPT = 0, 1
"""The columns of `Critics.found`: δ without the reward, and whether the traces outlast this move."""


@operator(writes="predicted", adds="activation", scratch="found")
def compare(
    actions: tuple[Floats, Floats],
    rule: tuple[float, int],
    episode: tuple[Floats, Floats, int, int, Ids],
    errors: Ids,
    predicted: Floats,
    found: Floats,
    activation: Floats,
) -> None:
    (values, chosen), (discount, off_policy), (phase, moves, limit, period, clock) = actions, rule, episode
    best, taken, before = -math.inf, 0.0, 0.0
    for i in range(len(values)):
        best, taken, before = max(best, values[i]), taken + values[i] * chosen[i], before + predicted[i]
    ahead = best if off_policy else taken
    if phase[0] == ENDED and not 0 < limit <= moves[0]:  # an episode that was only cut short had a future
        ahead = 0.0
    found[CHANGE] = 0.0 if phase[0] == UNDER_WAY and moves[0] == 0.0 else discount * ahead - before
    found[KEPT] = 0.0 if off_policy and taken < best else 1.0
    for i in range(len(errors)):
        activation[errors[i]] += found[CHANGE]
    if period == 1 or (clock[STEP] + 1) % period == 0:
        for i in range(len(values)):
            predicted[i] = values[i] * chosen[i]


def td_links(model: Model) -> list[tuple[int, int, TD]]:
    """The ids of target and modulator, and the rule, of all TD links, oldest first. Frozen ones still predict."""

    def with_td(table: Table) -> Ids:
        if not any(isinstance(rule, TD) for rule in table.different("learning")):
            return no_ids()
        return np.sort(table["id"][mapped(table["learning"], lambda rule: isinstance(rule, TD), bool)])

    def find() -> list[tuple[int, int, TD]]:
        ids = with_td(model.links)
        found = list(
            zip(*(model.links.read(name, ids).tolist() for name in ("target", "modulator", "learning")), strict=True)
        )
        for row in map(model.projections.record, with_td(model.projections).tolist()):
            table, target = end_of(row, "target")
            targets = model.members(target).tolist() if table == "groups" else [target]
            found += [(each, row["modulator"], row["learning"]) for each in targets]
        return list(dict.fromkeys(found))

    stamps = model.links.stamp("learning", "target", "modulator"), model.projections.structure
    return model.cached("td links", (stamps, model.neurons.stamp("group")), find)


@dataclass
class _Critic:
    rows: slice
    rule: TD
    errors: set[int] = field(default_factory=set)


class Critics:
    """A critic is an action choice as a whole, or any other single neuron. Arrays have a place for each neuron."""

    def __init__(self, context: Context) -> None:
        self._context, model = context, context.model
        self.chooses: Column = np.zeros(len(model.neurons), bool)
        """Which neurons are in an action choice."""
        self.critic_of: Ids = np.full(len(model.neurons), NOBODY)
        self.episode = model.episode["phase"], model.episode["moves"]
        choices = {
            group: rows
            for group, rows in context.layout.groups.items()
            if isinstance(model.groups.value("role", group), ActionChoice)
        }
        for rows in choices.values():
            self.chooses[rows] = True
        critics: list[_Critic] = []
        for target, modulator, rule in td_links(model):
            row = self._row(target)
            if self.critic_of[row] == NOBODY:
                critics.append(_Critic(choices.get(model.neurons["group"][row], slice(row, row + 1)), rule))
                self.critic_of[critics[-1].rows] = len(critics) - 1
            if self.shows_error(modulator):
                critics[self.critic_of[row]].errors.add(self._row(modulator))
        self.found = np.zeros((len(critics), 2))
        for critic, found in zip(critics, self.found, strict=True):
            self._lower(critic, found)

    def shows_error(self, modulator: int) -> bool:
        """Whether the neuron with this id is the whole δ, and not only the reward."""
        return modulator != NOBODY and isinstance(self._context.model.neurons.value("rule", modulator), PredictionError)

    def _row(self, neuron: int) -> int:
        return self._context.model.neurons.rows(np.array([neuron])).item()

    def _lower(self, critic: _Critic, found: Floats) -> None:
        context, model, rows = self._context, self._context.model, critic.rows
        context.observed["activation"][rows] = True
        actions = context.activation[rows], np.ones(1)
        if self.chooses[rows.start]:
            actions = context.column(VALUE.column)[rows], context.column(CHOSEN.column)[rows]
        errors = np.array([row for row in sorted(critic.errors) if not context.held[row]], np.int64)
        limit = getattr(model.episode["environment"][0], "most_moves", 0)
        rule = float(critic.rule.discount), int(critic.rule.off_policy)
        episode = *self.episode, limit, model.period, context.clock
        arguments = actions, rule, episode, errors, context.column(PREDICTED.column)[rows], found, context.activation
        context.stages[int(context.stage_of[[rows.start, *errors]].max())].deliver.append((compare, arguments))
