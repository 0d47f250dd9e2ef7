"""A network as a function from observations to actions, to play outside simgui."""

from typing import Any

import numpy as np

from simgui.engine import Engine
from simgui.engine.context import Context
from simgui.engine.replay import Replay
from simgui.environments.compiled import lower_motors, lower_sensors
from simgui.errors import InvalidValue
from simgui.model import Model
from simgui.model.columns import Floats, mapped, objects
from simgui.model.edits import Update
from simgui.model.environment import UNDER_WAY, Environment
from simgui.rules.roles import Role
from simgui.spec import param


class _Outside(Environment):
    """Stands where the environment was, and leaves observing and acting to the policy."""

    policy: Any = param(..., "What it serves.")

    def lower(self, context: Context) -> None:
        self.policy.lower(context)


class Policy:
    """Call it with an observation, and it gives the action. It neither explores nor learns.

    A discrete action is a whole number from 0, and any other an array. The network keeps its state from call to call,
    so call `reset` as an episode begins. Later changes to the simulation do not reach it.
    """

    def __init__(self, model: Model) -> None:
        """`model` is a copy of its own, at its start."""
        self._environment = environment = model.environment
        environment.require_usable()
        if not environment.observations():
            reason = f"{environment.title()} has no list of observations"
            raise InvalidValue("environment", f"{reason}; choose another, such as Gymnasium('simgui/World-v0')")
        self._found, self._count = np.zeros((1, len(environment.observations()) + 1)), len(environment.actions())
        model.run, model.preferences = model.run.replace(mode="both"), model.preferences.replace(learning=False)
        Update("groups", model.groups["id"].copy(), {"role": mapped(model.groups["role"], _greedy)}).apply(model)
        outside = {"environment": objects([_Outside.model_construct(policy=self)]), "phase": np.array([UNDER_WAY])}
        Update("episode", model.episode.ids, outside).apply(model)
        self._steps, self._start = model.period, Replay(Engine(model))
        self.reset()

    def lower(self, context: Context) -> None:
        lower_sensors(context, self._found)
        self._levels: Floats = lower_motors(context, self._count)

    def __call__(self, observation: Any) -> Any:
        try:
            numbers = self._environment.encoded(observation)
        except TypeError, ValueError, IndexError:
            numbers = np.zeros(0)
        count = self._found.shape[1] - 1
        if numbers.shape != (count,) or not np.isfinite(numbers).all():
            raise InvalidValue("observation", f"should give {count:,} finite numbers, not {observation!r:.60}")
        self._found[0, :-1] = numbers
        self._start.run(self._steps)
        return self._environment.decoded(self._levels)

    def reset(self) -> None:
        """Return the network's state to its start."""
        self._start.restore()


def _greedy(role: Role) -> Role:
    return role.replace(exploration=0.0) if getattr(role, "exploration", 0) else role
