"""Ready-made networks that wire themselves to the environment, and learn from its reward."""

import functools
import itertools
import math
from typing import Any, Literal, NamedTuple

import numpy as np

from simgui import environments, rules
from simgui.classroom.controller import sensor_layer
from simgui.classroom.ready_made import Builder, ReadyMade
from simgui.editing.groups import Group
from simgui.editing.neurons import Neuron
from simgui.errors import InvalidValue
from simgui.model import Model
from simgui.model.columns import Floats
from simgui.model.network import NEURON_SPACING
from simgui.model.wiring import Sensor
from simgui.rules.acting import exploration
from simgui.rules.reward import discount, trace_decay
from simgui.spec import param

MAX_CELLS = 5000
_USUAL_CELLS = 300
_MOST_PER_SIDE = 7
_TILINGS = 4
_MOST_PREFERRED = 3.5
"""Bounds the actor, so that one large error cannot make an action too unlikely ever to be tried again."""
_FIELD = 0.6
"""A place field's standard deviation, as a share of the distance between neighbours."""


@functools.singledispatch
def sensor_ranges(environment: environments.Environment, model: Model) -> Floats | None:
    """The usual lowest and highest value of each sensor, a row each, if together they are a position to be coded."""
    return None


@sensor_ranges.register
def _of_grid(environment: environments.Grid, model: Model) -> Floats | None:
    return np.array([[0.0, 1.0]] * 2) if environment.senses == "coordinates" else None


@sensor_ranges.register
def _of_pole(environment: environments.Pole, model: Model) -> Floats:
    return np.array([[-0.5, 0.5]] * len(environment.observations()))


@sensor_ranges.register
def _of_gymnasium(environment: environments.Gymnasium, model: Model) -> Floats | None:
    observations = environment.task.observations
    return np.array([[-1.0, 1.0]] * observations.count) if observations.is_box and environment.scaled else None


@functools.singledispatch
def is_tabular(environment: environments.Environment) -> bool:
    """Whether one sensor stands for each state, so that a weight is a value and no bias is needed."""
    return isinstance(environment, environments.Bandit) or getattr(environment, "senses", "") == "cell"


@is_tabular.register
def _has_states(environment: environments.Gymnasium) -> bool:
    return environment.task.observations.one_hot


class _Features(NamedTuple):
    """The groups that stand for the state, and the stage after theirs."""

    groups: list[Group]
    stage: int
    total: float
    squares: float
    """The usual sums of their activations and of the squares of these, by which weights and rates are scaled."""
    tabular: bool = False


def _rounded(number: float) -> float:
    return float(f"{number:.3g}")


def _right_of(group: Group) -> tuple[float, float]:
    x, y = group.neurons.positions.max(axis=0)
    return x + 2.5 * NEURON_SPACING, y


class _Agent(ReadyMade):
    advice = "Choose Run > Run Episodes to watch it learn."
    rate: float = param(0.2, "The share of each prediction error that is corrected.", ge=0, le=1)
    discount: float = discount(0.99)
    trace_decay: float | None = trace_decay(None, none="automatic")
    coding: Literal["automatic", "direct", "place cells", "tiles"] = param(
        "automatic", "What the learning links start from. Automatic gives a position place cells.", advanced=True
    )
    cells: int = param(0, "Place cells or tiles along each side; 0 chooses.", ge=0, le=100, advanced=True)

    def _features(self, builder: Builder) -> _Features:
        sim, inputs = builder.sim, sensor_layer(builder)
        ranges = sensor_ranges(sim.environment, sim.model)
        if self.coding == "direct" or (self.coding == "automatic" and (ranges is None or 3 ** len(ranges) > MAX_CELLS)):
            if is_tabular(sim.environment):
                return _Features([inputs], 1, 1.0, 1.0, tabular=True)
            bias = builder.layer("bias", 1, rules.Linear(), activation=1.0, clamped=True)
            bias.neurons.move_to(_right_of(inputs))
            return _Features([inputs, bias], 1, 1.0, len(inputs) + 1.0)
        ranges = np.array([[-1.0, 1.0]] * len(inputs)) if ranges is None else ranges
        spans = ranges[:, 1] - ranges[:, 0]
        inputs.neurons.sensor = [
            each.replace(gain=1 / span) for each, span in zip(inputs.neurons.sensor, spans.tolist(), strict=True)
        ]
        centres, role, columns, squares = self._fields(len(inputs))
        cells = builder.layer("place", len(centres), rules.Linear(), role, "grid", columns=columns, stage=1)
        sim.connect(inputs, cells, (centres + ranges[:, 0] / spans).T)
        return _Features([cells], 2, role.total or squares, squares)

    def _fields(self, dimensions: int) -> tuple[Floats, rules.PlaceCells, int, float]:
        """Their centres in a unit cube, their group's role, its width on the canvas, and the sum of their squares."""
        tilings = _TILINGS if self.coding == "tiles" else 1
        side = self.cells or max(3, min(_MOST_PER_SIDE, int((_USUAL_CELLS / tilings) ** (1 / dimensions))))
        if side < 2 or tilings * side**dimensions > MAX_CELLS:
            reason = f"{side} along each of {dimensions} sides should be at least 2, and at most {MAX_CELLS:,} in all"
            raise InvalidValue("cells", f"{reason}; change it, or choose the direct coding")
        spacing, columns = 1 / (side - 1), side ** math.ceil(dimensions / 2)
        lattice = np.array(list(itertools.product(range(side), repeat=dimensions)))[:, ::-1] * spacing
        if tilings > 1:  # uneven shifts keep the tilings from lining up along a diagonal
            shifts = (np.outer(np.arange(tilings), 2 * np.arange(dimensions) + 1) % tilings + 0.5) / tilings - 0.5
            centres = np.concatenate([lattice + spacing * shift for shift in shifts])
            return centres, rules.PlaceCells(shape="tile", width=spacing), columns, float(tilings)
        total, squares = (2 * math.pi * _FIELD**2) ** (dimensions / 2), (math.pi * _FIELD**2) ** (dimensions / 2)
        return lattice, rules.PlaceCells(width=_rounded(_FIELD * spacing), total=_rounded(total)), columns, squares

    def _actions(self, builder: Builder, choice: rules.ActionChoice, stage: int) -> Group:
        """An action that has a level gets a neuron for each extreme."""
        environment = builder.sim.environment
        motors = environment.motors(builder.sim.model)
        if not environment.discrete and all(motor.direction == "action" for motor in motors.values()):
            signs = ("−", -1.0), ("+", 1.0)
            motors = {
                f"{label} {sign}": each.replace(gain=gain) for label, each in motors.items() for sign, gain in signs
            }
        actions = builder.layer("actions", len(motors), rules.Linear(), choice, "grid", columns=16, stage=stage)
        actions.neurons.set(motor=list(motors.values()), label=list(motors))
        return actions

    def _error(self, builder: Builder, beside: Group, stage: int) -> Neuron:
        """A neuron that senses the reward, and one that shows the prediction error, to the right of a group."""
        reward = builder.layer("reward", 1, rules.Linear())
        error = builder.layer("error", 1, rules.PredictionError(), stage=stage)
        reward.neurons.sensor = Sensor(senses="reward")
        error.neurons.move_to(_right_of(beside))
        reward.neurons.move_to(_right_of(error))
        builder.sim.connect(reward, error, 1.0)
        return error.neurons[0]

    def _settings(self, rate: float, usual_decay: float) -> dict[str, Any]:
        decay = usual_decay if self.trace_decay is None else self.trace_decay
        return {"rate": _rounded(rate), "discount": self.discount, "trace_decay": decay}


class QLearner(_Agent, title="Q-learning"):
    """Learns what each action is worth in each state of the environment, and mostly takes the best."""

    kind, stem = "q-learning", "agent"
    method: Literal["q-learning", "sarsa"] = param(
        "q-learning",
        "Q-learning looks ahead to the best action, and SARSA to the one that it takes.",
        titles={"sarsa": "SARSA"},
    )
    exploration: float = exploration()
    initial_value: float = param(0.0, "What it expects at first. High hopes make it try everything.", advanced=True)

    def build(self, builder: Builder) -> None:
        state = self._features(builder)
        actions = self._actions(builder, rules.ActionChoice(exploration=self.exploration), state.stage)
        error = self._error(builder, actions, state.stage)
        # In a table, traces spread the first punishment over all that led to it, and the agent then stays put.
        settings = self._settings(self.rate / state.squares, 0.0 if state.tabular else 0.8)
        rule = rules.LearningRule.named(self.method)(**settings)
        for group in state.groups:
            builder.sim.connect(group, actions, self.initial_value / state.total, rule, modulator=error)


class ActorCritic(_Agent, title="Actor-critic"):
    """A critic learns what each state is worth, and its prediction error teaches an actor what to do there."""

    kind, stem = "actor-critic", "agent"
    actor_rate: float | None = param(
        None, "How fast the actor's preferences follow the prediction error.", ge=0, le=1000, none="automatic"
    )

    def build(self, builder: Builder) -> None:
        state = self._features(builder)
        actions = self._actions(builder, rules.ActionChoice(method="softmax"), state.stage)
        critic = builder.layer("value", 1, rules.Linear(), stage=state.stage)
        critic.neurons.move_to(_right_of(actions))
        error = self._error(builder, critic, state.stage)
        # Elsewhere reward may come at every move, which makes values and their errors far larger.
        sparse = isinstance(builder.sim.environment, environments.Grid | environments.Bandit)
        rate = (0.3 if sparse else 0.02) if self.actor_rate is None else self.actor_rate
        most = _rounded(_MOST_PREFERRED / state.total)
        predicting = rules.TD(**self._settings(self.rate / state.squares, 0.5))
        acting = rules.Actor(**self._settings(rate / state.squares, 0.5), lower=-most, upper=most)
        for group in state.groups:
            builder.sim.connect(group, critic, 0.0, predicting, modulator=error)
            builder.sim.connect(group, actions, 0.0, acting, modulator=error)
