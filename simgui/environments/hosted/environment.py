"""Any registered Gymnasium environment as the world."""

import re
import textwrap
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import field_validator

from simgui.engine.context import Context
from simgui.engine.context import Host as Engine
from simgui.engine.program import DIVERGED
from simgui.environments.compiled import chosen, count_move, lower_motors, lower_sensors
from simgui.environments.pictures import Image, Picture, Text
from simgui.errors import InvalidValue
from simgui.model import Model
from simgui.model.columns import Floats, Ids
from simgui.model.environment import BEGINNING, ENDED, UNDER_WAY, Environment
from simgui.model.moves import Move, fingerprint
from simgui.rules.kernel_tools import HALT, STEP
from simgui.rules.operators import operator
from simgui.rules.variables import Variable
from simgui.spec import param
lazy from simgui.environments.hosted.host import Host, Task

if TYPE_CHECKING:
    from simgui.model.wiring import Drive, Probe

_FINGERPRINT = Variable(
    "fingerprint", derived=True, internal=True, help="Stands for this episode's seed and its moves so far."
)
_OPTION = re.compile(r"([A-Za-z]\w*) *= *(?:(-?\d{1,9})|(-?\d*\.?\d+(?:e-?\d\d?)?)|([\w-]+))", re.ASCII)
_OURS = ("render_mode", "disable_env_checker", "id", "name")
_NO_MOVE = -1
_CHUNK = 1000
"""In steps, so that Stop answers soon in a slow environment."""
_LABELS = {
    "CartPole": ("position, velocity, angle, spin", "left, right"),
    "MountainCar": ("position, velocity", "left, coast, right"),
    "MountainCarContinuous": ("position, velocity", "push"),
    "Acrobot": ("cos 1, sin 1, cos 2, sin 2, spin 1, spin 2", "torque −1, torque 0, torque +1"),
    "Pendulum": ("cos, sin, spin", "torque"),
    "FrozenLake": ("", "left, down, right, up"),
    "CliffWalking": ("", "up, right, down, left"),
}
"""Gymnasium has no names for observations and actions."""


class Gymnasium(Environment):
    """Any environment that is registered with Gymnasium, with its own picture."""

    kind = "gymnasium"
    name: str = param(
        "CartPole-v1",
        "The name under which it is registered.",
        max_length=200,
        suggestions=[
            *("CartPole-v1", "Acrobot-v1", "MountainCar-v0", "MountainCarContinuous-v0", "Pendulum-v1"),
            *("FrozenLake-v1", "CliffWalking-v1", "Blackjack-v1"),
        ],
    )
    options: str = param(
        "", "Numbers and words for gymnasium.make, as in: is_slippery=false, map_name=8x8", max_length=1000, none="none"
    )
    scaled: bool = param(True, "Bring each observation that has two bounds to between -1 and 1.")

    def __init__(self, name: str = "CartPole-v1", **values: Any) -> None:
        super().__init__(**values | {"name": name})

    @field_validator("options")
    @classmethod
    def _can_be_read(cls, text: str) -> str:
        _parsed(text)
        return text

    @property
    def task(self) -> Task:
        if not _installed():
            raise InvalidValue("name", "needs Gymnasium; install it with: pip install 'gymnasium[classic-control]'")
        return Task.of(self.name, _parsed(self.options), self.scaled)

    @property
    def _problem(self) -> str:
        """A file must open, and keep its settings, where its environment is missing."""
        try:
            self.require_usable()
        except InvalidValue as error:
            return error.reason
        return ""

    @property
    def discrete(self) -> bool:  # type: ignore[override]
        return self.task.actions.discrete

    @property
    def most_moves(self) -> int:
        return 0 if self._problem else self.task.options.get("max_episode_steps", self.task.spec.max_episode_steps or 0)

    def require_usable(self) -> None:
        _ = self.task

    def continues(self, other: Environment) -> bool:
        return isinstance(other, Gymnasium) and other.name == self.name

    def cautions(self, dt: float) -> dict[str, str]:
        return {"name": f"It cannot run: {self._problem}."} if self._problem else {}

    def misfits_of(self, model: Model, role: Probe | Drive) -> dict[str, str]:
        return {} if self._problem else super().misfits_of(model, role)

    def variables(self) -> tuple[Variable, ...]:
        return (_FINGERPRINT,)

    def observations(self) -> tuple[str, ...]:
        if self._problem:
            return ()
        observations = self.task.observations
        return self._labels(0, "state" if observations.one_hot else "number", observations.count)

    def actions(self) -> tuple[str, ...]:
        return () if self._problem else self._labels(1, "action", self.task.actions.count)

    def _labels(self, side: int, noun: str, count: int) -> tuple[str, ...]:
        """Numbers count from 0, as Gymnasium's do."""
        known = _LABELS.get(self.name.partition("-")[0], ("", ""))[side].split(", ")
        return tuple(known) if len(known) == count and all(known) else tuple(f"{noun} {each}" for each in range(count))

    def sensor_shape(self, model: Model) -> tuple[int, ...]:
        return self.task.observations.shape

    def encoded(self, observation: Any) -> Floats:
        observations = self.task.observations
        return observations.scaled(observations.flat(observation))

    def decoded(self, levels: Floats) -> Any:
        actions = self.task.actions
        return actions.native(actions.chosen(levels))

    def observed(self, engine: Engine) -> Sequence[float]:
        if self._problem:
            return []
        return self.task.observations.scaled(self._hosting(engine).present(engine.model).observation).tolist()

    def picture_in(self, engine: Engine) -> Picture | None:
        if self._problem:
            return _notice(f"It cannot run: {self._problem}.")
        return self._hosting(engine).picture(engine.model) if self.task.renders else None

    def lowering_key(self, model: Model) -> object:
        return None if self._problem else self.task

    def lower(self, context: Context) -> None:
        self._hosting(context.engine).lower(context)

    def _hosting(self, engine: Engine) -> _Hosting:
        task = self.task
        return engine.cached("gymnasium", lambda: task, lambda: _Hosting(Host(task)))


class _Hosting:
    """Keeps a host in step with a model's episode."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._undrawable = ""

    def present(self, model: Model) -> Move:
        """Between episodes, that is the reset with which the next step begins."""
        episode = model.episode
        number = episode.read_state(_FINGERPRINT.column, episode.ids)[0]
        move = None if episode["phase"][0] == BEGINNING else self._host.find(number, model.last_move)
        return move or self._host.after(None, _seed(model.key("environment"), model.step))

    def picture(self, model: Model) -> Picture:
        try:
            if not self._undrawable:
                rows, columns, _ = (pixels := self._host.pixels(self.present(model))).shape
                return Picture(columns, rows, [Image(pixels)])
        except Exception as error:
            self._undrawable = f"It runs, but has no picture: {error}"
        return _notice(self._undrawable)

    def lower(self, context: Context) -> None:
        model, host, task = context.model, self._host, self._host.task
        number, key = context.column(_FINGERPRINT.column, "episode"), context.from_seed(lambda: _key(model))
        episode, observations, discrete = model.episode, task.observations, task.actions.discrete
        progress = episode["phase"], episode["moves"], episode["earned"], context.restart
        tally = episode["reward"], episode["total"], episode["episodes"]
        observation, found = np.zeros(observations.count), np.zeros((1, observations.count + 1))
        request, outcome = np.zeros(1, np.int64), np.zeros(2)
        # Python does as little as it can, through memory views, which are several times faster than arrays.
        views: list[Any] = [each.data for each in (number, progress[0], context.clock, request, outcome)]
        now, phase, clock, asked, result = views
        seen, after = observation.view(np.uint8).data, host.after
        last: Any = None

        @operator(writes="state", scratch="observation", python=True)
        def sense(state: tuple[Floats, ...], observation: Floats) -> None:
            nonlocal last
            if last is None or last.fingerprint != now[0]:
                last = host.find(now[0], model.last_move)
            if last is None or phase[0] == BEGINNING:
                last = after(None, _seed(int(key[0]), clock[STEP]))
                now[0], phase[0] = last.fingerprint, BEGINNING
            seen[:] = last.observation

        @operator(writes="number", scratch="outcome", python=True)
        def act(levels: Floats, number: Floats, outcome: Floats) -> None:
            nonlocal last
            if (action := asked[0]) != _NO_MOVE:
                last = after(last, action if discrete else tuple(levels.tolist()))
                now[0], result[0], result[1] = last.fingerprint, last.reward, last.ended

        @operator(python=True)
        def keep() -> None:
            model.last_move = host.find(now[0], model.last_move)

        context.fillers.append((lambda first, count: None, _CHUNK))
        scales = observations.middle, observations.reach
        context.sense += [
            (sense, ((number, episode["phase"]), observation)),
            (_observe, (observation, scales, progress, episode["reward"], found[0])),
        ]
        lower_sensors(context, found)
        levels, period = lower_motors(context, task.actions.count), model.period if model.run.acts else 0
        context.close += [
            (_ask, (levels, progress, episode["reward"], period, context.clock, request)),
            (act, (levels, number, outcome)),
            (_settle, (request, outcome, progress, tally)),
        ]
        context.finish.append((keep, ()))


@operator(writes="progress", scratch="found")
def _observe(observation: Floats, scales: Any, progress: tuple[Floats, ...], reward: Floats, found: Floats) -> None:
    (middle, reach), (phase, moves, earned, restart) = scales, progress
    if phase[0] == BEGINNING:
        phase[0], moves[0], earned[0], restart[0] = UNDER_WAY, 0.0, 0.0, 1.0
    for i in range(len(observation)):
        found[i] = (observation[i] - middle[i]) / reach[i]
    found[len(observation)] = reward[0]


@operator(writes="progress reward", scratch="request")
def _ask(levels: Floats, progress: tuple[Floats, ...], reward: Floats, period: int, clock: Ids, request: Ids) -> None:
    """The request is the most active action, if a move is due."""
    phase, _, _, restart = progress
    request[0], restart[0] = _NO_MOVE, 0.0
    if period == 0 or (clock[STEP] + 1) % period or clock[HALT] & DIVERGED:
        return
    if phase[0] == ENDED:
        phase[0], reward[0] = BEGINNING, 0.0
    else:
        request[0] = chosen(levels)


@operator(writes="progress tally")
def _settle(request: Ids, outcome: Floats, progress: tuple[Floats, ...], tally: tuple[Floats, ...]) -> None:
    if request[0] != _NO_MOVE:
        count_move(outcome[0], outcome[1] != 0.0, progress, tally)


def _installed() -> bool:
    return find_spec("gymnasium") is not None


def _key(model: Model) -> np.ndarray:
    return np.array([model.key("environment")], np.uint64)


def _seed(key: int, step: int) -> int:
    return int(fingerprint(int(key), step)) % 2**31


def _notice(text: str) -> Picture:
    lines = textwrap.wrap(text, 30, max_lines=9)
    return Picture(
        10,
        8,
        [Text(5, 4.4 + 0.8 * (row - len(lines) / 2), line, 0.55, colour="muted") for row, line in enumerate(lines)],
    )


def _parsed(text: str) -> dict[str, Any]:
    """Only numbers and plain words, so that a file can name no path and no module."""
    options: dict[str, Any] = {}
    for part in filter(None, map(str.strip, text.split(","))):
        if not (match := _OPTION.fullmatch(part)):
            raise InvalidValue("", f"'{part[:40]}' should be a name, '=' and a number or word, as in map_name=8x8")
        name, whole, number, word = match.groups()
        if name in _OURS:
            raise InvalidValue("", f"'{name}' is set by simgui; leave it out")
        constants = {"true": True, "false": False, "none": None}
        options[name] = int(whole) if whole else float(number) if number else constants.get(word.lower(), word)
    return options
