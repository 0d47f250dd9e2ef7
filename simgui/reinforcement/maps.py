"""What a network expects, and what it would do, at each place in its world."""

import functools
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from simgui import environments
from simgui.engine import Engine
from simgui.engine.replay import Replay
from simgui.environments.smell.parts import CREATURES, WORLD
from simgui.errors import Diverged, InvalidValue
from simgui.gauge.responses import freeze
from simgui.model import Model
from simgui.model.columns import Floats, Ids, mapped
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


SHOWN = Section("value_map", Shown())


@dataclass(frozen=True, eq=False)
class ValueMap:
    """The arrays go by row and column of the world. They are NaN in walls, and where an episode is over."""

    x: Floats
    y: Floats
    """The middles of the columns and rows, in the world's units."""
    values: Floats
    """The critic's prediction or, without one, the value of the best action. NaN if no link learns by TD."""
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
    """Where to ask the network, in the environments that register any such places."""
    raise NotImplementedError


@places.register
def _in_grid(grid: environments.Grid, model: Model) -> Places:
    def go(row: int, column: int) -> bool:
        for variable, value in zip(grid.variables(), (row, column), strict=True):
            model.episode.ensure(variable.column)[0] = value
        return grid.layout[row][column] not in "#GgXC"

    return Places(np.arange(0.5, grid.shape[1], dtype=float), np.arange(0.5, grid.shape[0], dtype=float), go)


@places.register
def _before_bandit(bandit: environments.Bandit, model: Model) -> Places:
    def go(row: int, column: int) -> bool:
        model.episode.ensure(bandit.variables()[0].column)[0] = 0.0
        return True

    return Places(np.zeros(1), np.zeros(1), go)


@places.register
def _in_smell_world(environment: environments.SmellWorld, model: Model) -> Places:
    sides = model[WORLD].width, model[WORLD].height
    counts = [max(2, round(_ACROSS * side / max(sides))) for side in sides]
    x, y = ((np.arange(count) + 0.5) * side / count for count, side in zip(counts, sides, strict=True))

    def go(row: int, column: int) -> bool:
        first = model[CREATURES].rows(model[CREATURES].ids[:1])
        model[CREATURES]["x"][first], model[CREATURES]["y"][first] = x[column], y[row]
        return True

    return Places(x, y, go)


def choosers(model: Model) -> Ids:
    """The neurons of all action choices, oldest first."""

    def find() -> Ids:
        groups = model.groups["id"][mapped(model.groups["role"], lambda role: isinstance(role, ActionChoice), bool)]
        return np.sort(model.neurons.referring("group", groups))

    return model.cached("choosers", (model.groups.stamp("role"), model.neurons.stamp("group")), find)


def has_values(model: Model) -> bool:
    """Whether the network has a critic or an action choice."""
    return bool(len(choosers(model)) or td_links(model))


def present_values(model: Model) -> ValueMap:
    """A map of one place: the network as the last step left it."""
    neurons, actions = model.neurons, choosers(model)
    predicting = np.array([target for target, _, _ in td_links(model)], np.int64)
    worth, chances = (neurons.read_state(each.column, actions)[None, None] for each in (VALUE, PROBABILITY))
    value = worth.max() if len(predicting) and len(actions) else np.nan
    if len(critics := np.setdiff1d(predicting, actions)):
        value = neurons.read("activation", critics).sum()
    return ValueMap(
        np.zeros(1), np.zeros(1), np.full((1, 1), value), tuple(neurons.read("motor", actions)), worth, chances
    )


def has_places(environment: environments.Environment) -> bool:
    return places.dispatch(type(environment)) is not places.dispatch(object)


class ValueSurvey:
    """Takes its copy when it is made, so that `run` is safe on any thread. It runs once."""

    def __init__(self, model: Model) -> None:
        self._model = deep_copy(model)

    def run(self) -> ValueMap:
        model = self._model
        freeze(model)
        model.preferences = model.preferences.replace(learning=True)  # so that choices have their usual chances
        model.step -= model.step % model.period
        model.episode["phase"][0], model.episode["reward"][0] = UNDER_WAY, 0.0
        start, motors = Replay(Engine(model)), present_values(model).actions
        where = places(model.environment, model)
        values = np.full((len(where.y), len(where.x)), np.nan)
        worth, chances = np.full((2, *values.shape, len(motors)), np.nan)
        for place in np.ndindex(values.shape):
            report(place[0] / len(values))
            start.restore()
            with suppress(Diverged):
                if where.go(*place):
                    start.run(_MOVES * model.period)
                    here = present_values(model)
                    values[place], worth[place], chances[place] = here.values.item(), here.action_values, here.policy
        return ValueMap(where.x, where.y, values, motors, worth, chances)


def value_map(sim: Simulation) -> ValueMap:
    """Ask the network what each place is worth, and what it would do there. It changes nothing.

    In an environment without places, such as the cart, the map is of the present state alone.
    """
    if not has_values(sim.model):
        raise InvalidValue("", "the network has no TD links and no action choice; insert 'q-learning' for both")
    return ValueSurvey(sim.model).run() if has_places(sim.environment) else present_values(sim.model)
