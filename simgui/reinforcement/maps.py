"""What a network expects, and what it would do, at each place in its world."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from simgui import environments
from simgui.engine import Engine
from simgui.engine.replay import Replay
from simgui.errors import Diverged, InvalidValue
from simgui.gauge.responses import hold_still
from simgui.model import Model
from simgui.model.columns import Floats, Ids, mapped, unique
from simgui.model.copies import deep_copy
from simgui.model.environment import UNDER_WAY
from simgui.model.sections import Section
from simgui.model.wiring import Motor
from simgui.progress import report
from simgui.reinforcement.predictions import td_links
from simgui.rules import ActionChoice
from simgui.rules.acting import PROBABILITY, VALUE
from simgui.spec import Spec, param

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

_MOVES = 4
"""The network is held at each place for so many moves, which lets a signal cross a few links of one stage."""
_ACROSS = 14


class Shown(Spec):
    values: bool = param(True, "Colour the world by what the network expects there.")
    policy: bool = param(True, "Draw arrows for what it would do.")


SHOWN = Section("value_map", Shown(), Shown.plain, lambda content: Shown(**content))


@dataclass(frozen=True, eq=False)
class ValueMap:
    """The arrays go by row and column of the world. They are NaN in walls, and where an episode is over."""

    x: Floats
    y: Floats
    """The middles of the columns and rows, in the world's units."""
    values: Floats
    """The critic's prediction or, without one, the value of the best action."""
    actions: tuple[Motor | None, ...]
    """The motor of each neuron of the action choices."""
    action_values: Floats
    policy: Floats
    """By row, column and action: its value, and its chance of being chosen."""


@dataclass(frozen=True, eq=False)
class Places:
    x: Floats
    y: Floats
    go: Callable[[int, int], bool]
    """Puts the agent at a row and column of the model, in place. Returns whether it can act there."""


@functools.singledispatch
def places(environment: environments.Environment, model: Model) -> Places:
    """Where to ask the network. In an environment that has no map, it is asked about the present state alone."""
    return Places(np.zeros(1), np.zeros(1), lambda row, column: True)


@places.register
def _in_grid(grid: environments.Grid, model: Model) -> Places:
    def go(row: int, column: int) -> bool:
        for variable, value in zip(grid.variables(), (row, column), strict=True):
            model.episode.ensure(variable.column)[0] = value
        return grid.layout[row][column] not in "#GgXC"

    return Places(np.arange(grid.shape[1]) + 0.5, np.arange(grid.shape[0]) + 0.5, go)


@places.register
def _before_bandit(bandit: environments.Bandit, model: Model) -> Places:
    def go(row: int, column: int) -> bool:
        model.episode.ensure(bandit.variables()[0].column)[0] = 0.0
        return True

    return Places(np.zeros(1), np.zeros(1), go)


@places.register
def _in_smell_world(environment: environments.SmellWorld, model: Model) -> Places:
    sides = model.world.width, model.world.height
    counts = [max(2, round(_ACROSS * side / max(sides))) for side in sides]
    x, y = ((np.arange(count) + 0.5) * side / count for count, side in zip(counts, sides, strict=True))

    def go(row: int, column: int) -> bool:
        first = model.creatures.rows(model.creatures.ids[:1])
        model.creatures["x"][first], model.creatures["y"][first] = x[column], y[row]
        return True

    return Places(x, y, go)


def choosers(model: Model) -> Ids:
    """The neurons of all action choices, oldest first."""
    groups = model.groups["id"][mapped(model.groups["role"], lambda role: isinstance(role, ActionChoice), bool)]
    return np.sort(model.neurons.referring("group", groups)) if len(groups) else groups


def has_values(model: Model) -> bool:
    """Whether the network has a critic or an action choice."""
    return bool(len(choosers(model)) or td_links(model))


class ValueSurvey:
    """Takes its copy when it is made, so that `run` is safe on any thread. It runs once."""

    def __init__(self, model: Model) -> None:
        if not has_values(model):
            raise InvalidValue("", "the network has no TD links and no action choice; insert 'q-learning' for both")
        self._model = deep_copy(model)

    def run(self) -> ValueMap:
        model, neurons = self._model, self._model.neurons
        actions = choosers(model)
        critics = np.setdiff1d(unique(np.array([target for target, _, _ in td_links(model)], np.int64)), actions)
        hold_still(model)
        model.preferences = model.preferences.replace(learning=True)  # so that choices have their usual chances
        model.step -= model.step % model.period
        model.episode["phase"][0], model.episode["reward"][0] = UNDER_WAY, 0.0
        start = Replay(Engine(model))
        where = places(model.environment, model)
        values = np.full((len(where.y), len(where.x)), np.nan)
        worth, chances = np.full((2, *values.shape, len(actions)), np.nan)
        for place in np.ndindex(values.shape):
            report(place[0] / len(values))
            start.restore()
            if not where.go(*place):
                continue
            try:
                start.run(_MOVES * model.period)
            except Diverged:
                continue
            worth[place], chances[place] = (neurons.read_state(each.column, actions) for each in (VALUE, PROBABILITY))
            values[place] = neurons.read("activation", critics).sum() if len(critics) else worth[place].max()
        return ValueMap(where.x, where.y, values, tuple(neurons.read("motor", actions)), worth, chances)


def value_map(sim: Simulation) -> ValueMap:
    """Ask the network what each place is worth, and what it would do there. It changes nothing."""
    return ValueSurvey(sim.model).run()
