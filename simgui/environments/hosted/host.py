"""Runs a Gymnasium environment, and logs its results so that steps can be taken back and made again."""

import functools
import math
import os
import warnings
import zlib
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from simgui.environments.hosted.spaces import Actions, Observations
from simgui.errors import Caution, InvalidValue, SimguiError, suggest
from simgui.model.moves import BYTES_PER_MOVE, Action, Move, fingerprint

_LOG_BYTES = 32_000_000
"""The log has two halves of this size. The older is dropped when the newer is full."""
# Gymnasium draws with SDL, which would swallow the request to end that `kill` or logging out sends.
os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")


@dataclass(frozen=True, eq=False)
class Task:
    """A registered environment with its options, and what is known of it."""

    spec: EnvSpec
    options: dict[str, Any]
    observations: Observations
    actions: Actions
    renders: bool
    number: float
    """Tells its episodes from those of other tasks."""

    @staticmethod
    def of(name: str, options: dict[str, Any], scaled: bool) -> Task:
        """Only the registry is asked. Given a name, `gymnasium.make` would import any module that it mentions."""
        if (spec := gymnasium.registry.get(name)) is None:
            remedy = f"import the package that registers it first, or {suggest(name, gymnasium.registry)}"
            raise InvalidValue("name", f"'{name}' is not registered with Gymnasium; {remedy}")
        key = name, repr(options), scaled
        if key not in _examined or _examined[key][0] is not spec:
            _examined[key] = spec, _examine(spec, options, scaled)
        if isinstance(task := _examined[key][1], str):
            raise InvalidValue("name", task)
        return task

    def make(self, *, rendering: bool) -> gymnasium.Env:
        mode: dict[str, Any] = {"render_mode": "rgb_array"} if rendering else {}
        return gymnasium.make(self.spec, disable_env_checker=True, **self.options, **mode)


_examined: dict[object, tuple[EnvSpec, Task | str]] = {}
"""Forms and panels ask again and again. A name that is registered anew is examined again."""


def _examine(spec: EnvSpec, options: dict[str, Any], scaled: bool) -> Task | str:
    """The task, or why there is none."""
    name = spec.id
    try:
        with gymnasium.make(spec, disable_env_checker=True, **options) as env:
            spaces = Observations(env.observation_space, scaled), Actions(env.action_space)
            renders = "rgb_array" in (env.metadata.get("render_modes") or ())
    except InvalidValue as error:
        return f"{name} {error.reason}"
    except Exception as error:
        return f"{name} could not be made: {str(error).partition(' was raised from')[0]}"
    return Task(spec, options, *spaces, renders, float(zlib.crc32(f"{name} {options} {scaled}".encode())))


class _Instance:
    """One environment object, and the move that it has come to."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.at: Move | None = None

    @functools.cached_property
    def env(self) -> gymnasium.Env:
        return self._task.make(rendering=self._task.renders)

    def make(self, previous: Move | None, action: Action, number: float) -> Move:
        task, self.at = self._task, None
        try:
            if previous is None:
                observation, reward, ended = self.env.reset(seed=action)[0], 0.0, False  # type: ignore[arg-type]
            else:
                observation, given, terminated, truncated, _ = self.env.step(task.actions.native(action))
                reward, ended = float(given), bool(terminated or truncated)
            move = self.at = Move(previous, action, number, task.observations.flat(observation), reward, ended)
        except Exception as error:
            raise SimguiError(f"the environment {task.spec.id} failed with {type(error).__name__}: {error}") from error
        if not math.isfinite(reward):
            raise SimguiError(f"the environment {task.spec.id} gave a reward of {reward}")
        return move

    def go_to(self, goal: Move) -> bool:
        """By making the moves again, from the reset if need be. Returns whether it observes the same as then."""
        for move in goal.since(self.at):
            self.make(move.previous, move.action, move.fingerprint)
        same = self.at is not None and self.at.observation == goal.observation
        self.at = goal
        return same


class Host:
    """A move that is in the log is not made again, so rewinding is exact even where the seed does not decide all."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._live, self._shown = _Instance(task), _Instance(task)
        self._newer: dict[float, Move] = {}
        self._older: dict[float, Move] = {}
        self._capacity = _LOG_BYTES // (BYTES_PER_MOVE + 8 * task.observations.count)
        self._picture: tuple[Move, np.ndarray] | None = None

    def find(self, number: float, saved: Move | None) -> Move | None:
        """The move with that fingerprint, from the log or else `saved`, if that belongs to this task."""
        move = self._newer.get(number) or self._older.get(number)
        if move is None and saved and saved.fingerprint == number:
            first, count = saved.since(None)[0], self.task.observations.count
            if first.fingerprint == fingerprint(self.task.number, first.action) and len(saved.observation) == 8 * count:
                move = self._newer[number] = saved
        return move

    def after(self, previous: Move | None, action: Action) -> Move:
        """The next move or, after none, the reset with the seed `action`."""
        number, live = fingerprint(previous.fingerprint if previous else self.task.number, action), self._live
        if move := self._newer.get(number) or self._older.get(number):
            return move
        if previous and live.at is not previous and not live.go_to(previous):
            reason = "did not repeat an episode from its seed and actions, so it goes on from another state"
            warnings.warn(f"{self.task.spec.id} {reason}.", Caution, stacklevel=2)
        if len(self._newer) >= self._capacity:
            self._older, self._newer = self._newer, {}
        move = self._newer[number] = live.make(previous, action, number)
        return move

    def pixels(self, move: Move) -> np.ndarray:
        """The environment's own picture. A second one draws the past, so that looking back changes nothing."""
        if not self._picture or self._picture[0] is not move:
            instance = self._live if self._live.at is move else self._shown
            instance.go_to(move)
            self._picture = move, np.array(instance.env.render(), np.uint8)[..., :3]
        return self._picture[1]
