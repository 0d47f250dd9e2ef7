"""Environments that are a few variables and three plain functions, which the engine compiles into its loop."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from simgui.engine.context import Context, Host
from simgui.engine.records import Records, parameters, records
from simgui.environments.wiring import Inputs, action_outputs
from simgui.model.columns import Column, Floats, Ids
from simgui.model.environment import BEGINNING, ENDED, UNDER_WAY, Environment
from simgui.model.table import START
from simgui.rules.arrays import Parameters
from simgui.rules.kernel_tools import STEP, by_value, row_of, scrambled, set_row
from simgui.rules.operators import Call, Kernel, operator
from simgui.rules.variables import State
from simgui.spec import param


def chosen(action: Floats) -> int:
    """The index of the most active action. A tie goes to the first."""
    best = 0
    for i in range(len(action)):
        if action[i] > action[best]:
            best = i
    return best


def move_limit(default: int) -> Any:
    """The field `most_moves`, for a subclass that gives it another default."""
    help = "An episode ends after so many moves at the latest; 0 is no limit."
    return param(default, help, title="Move limit", ge=0, le=10**12)


class CompiledEnvironment(Environment):
    """Subclasses give `variables`, `observations`, `actions`, `move` and `observe`, and may give `begin` and `picture`.

    In the three functions, `state` has the variables in order, `p` the numeric settings and `arrays` those of that
    method. `key` gives random numbers, as `uniform(key, 0)`, `normal(key, 1)` and so on from `rules.kernel_tools`.

    The network sees the end of an episode for one move, so that it can learn from it. Then the next episode begins.
    """

    most_moves: int = move_limit(0)

    def by_chance(self) -> bool:
        """Whether its functions make use of `key`. If not, one run is enough to judge a network."""
        return True

    def arrays(self) -> tuple[np.ndarray, ...]:
        """C-contiguous arrays for its functions to read, such as a map."""
        return ()

    @staticmethod
    def begin(start: State, key: np.uint64, p: Parameters, arrays: tuple[Column, ...]) -> State:
        """The state in which an episode begins, given the variables' starting values."""
        return start

    @staticmethod
    def move(
        state: State, action: Floats, key: np.uint64, p: Parameters, arrays: tuple[Column, ...]
    ) -> tuple[State, float, bool]:
        """One move, given the level of each action. Returns the new state, the reward, and whether the episode ends."""
        raise NotImplementedError

    @staticmethod
    def observe(state: State, observation: Floats, p: Parameters, arrays: tuple[Column, ...]) -> None:
        """Fill `observation`."""
        raise NotImplementedError

    def observed(self, engine: Host) -> list[float]:
        model = engine.model
        state, found = self.state_in(model), np.zeros(len(self.channel_labels(model, "observation")))
        values, p = (
            tuple(state[each.name] for each in self.variables()),
            parameters(type(self), [self], dt=model.run.dt),
        )
        self.observe(values, found, p[0], self.arrays())
        return found.tolist()

    def lower(self, context: Context) -> None:
        model, episode = context.model, context.model.episode
        state = tuple(context.column(variable.column, "episode") for variable in self.variables())
        starts = tuple(episode.ensure(START + variable.column) for variable in self.variables())
        key = np.zeros(1, np.uint64)
        if self.by_chance():
            context.from_seed(lambda: np.array([model.key("environment")], np.uint64), into=key)
        given = key, parameters(type(self), [self], dt=context.dt), self.arrays(), context.clock
        found = np.zeros((1, len(self.observations()) + 1))
        progress = episode["phase"], episode["moves"], episode["earned"], context.restart
        context.sense.append(
            (_observer(self.begin, self.observe), (state, progress, starts, episode["reward"], given, found[0]))
        )
        lower_sensors(context, found)
        action = lower_motors(context, len(self.actions()))
        tally = episode["reward"], episode["total"], episode["episodes"]
        period = model.period if model.run.acts else 0
        context.close.append((_mover(self.move), (state, progress, tally, action, period, given)))


def lower_sensors(context: Context, found: Floats) -> None:
    """Bring `found`, one row of the observations and then the reward, to the input neurons."""
    count = found.shape[1] - 1

    def column(role: Any) -> int | None:
        observes = role.senses == "observation" and role.channel <= count
        return role.channel - 1 if observes else count if role.senses == "reward" else None

    inputs = Inputs(context.model, column)

    def reading(neurons: Column, into: Floats) -> list[Call]:
        return [inputs.reading(context, neurons, (np.zeros_like(inputs.owners), inputs.owners), found, into)]

    inputs.lower(context, reading)
    if inputs.late.any() and context.model.run.senses:
        sent = np.zeros(len(inputs.rows))
        context.close += reading(inputs.late, sent) + inputs.sending(context, sent)


def lower_motors(context: Context, count: int) -> Floats:
    """The array in which the output neurons' levels are summed by action, for calls added to `context.close` next."""
    outputs = action_outputs(context.model, count)
    (levels, places), action = outputs.levels(context), np.zeros(count)
    gains = np.array([role.gain for role in outputs.roles], float)[outputs.role_of]
    drives = records(place=places[outputs.places], action=outputs.owners[outputs.role_of], gain=gains)
    context.close.append((collect, (drives, levels, action)))
    return action


@operator(scratch="action")
def collect(drives: Records, levels: Floats, action: Floats) -> None:
    for i in range(len(action)):
        action[i] = 0.0
    for d in range(len(drives)):
        action[drives[d].action] += drives[d].gain * levels[drives[d].place]


@functools.cache
def _observer(begin: Callable[..., State], observe: Callable[..., None]) -> Kernel:
    @operator(writes="state progress", scratch="found")
    def sense(state: Any, progress: Any, starts: Any, reward: Floats, given: Any, found: Floats) -> None:
        (phase, moves, earned, restart), (key, settings, arrays, clock) = progress, given
        p = by_value(settings[0])
        if phase[0] == BEGINNING:
            set_row(state, 0, begin(row_of(starts, 0), scrambled(~key[0] ^ np.uint64(clock[STEP])), p, arrays))
            phase[0], moves[0], earned[0], restart[0] = UNDER_WAY, 0.0, 0.0, 1.0
        observe(row_of(state, 0), found[: len(found) - 1], p, arrays)
        found[len(found) - 1] = reward[0]

    return sense


@functools.cache
def _mover(move: Callable[..., tuple[State, float, bool]]) -> Kernel:
    @operator(writes="state progress tally")
    def act(
        state: Any, progress: Any, tally: Any, action: Floats, period: int, given: tuple[Any, Any, Any, Ids]
    ) -> None:
        (phase, moves, _, restart), reward = progress, tally[0]
        key, settings, arrays, clock = given
        restart[0] = 0.0
        if period == 0 or (period > 1 and (clock[STEP] + 1) % period):
            return
        if phase[0] == ENDED:
            phase[0], reward[0] = BEGINNING, 0.0
            return
        p = by_value(settings[0])
        after, earned, ended = move(row_of(state, 0), action, scrambled(key[0] ^ np.uint64(clock[STEP])), p, arrays)
        set_row(state, 0, after)
        count_move(earned, ended or 0 < p.most_moves <= moves[0] + 1.0, progress, tally)

    return act


def count_move(earned: float, ended: bool, progress: tuple[Floats, ...], tally: tuple[Floats, ...]) -> None:
    (phase, moves, so_far, _), (reward, total, episodes) = progress, tally
    reward[0] = earned
    so_far[0] += earned
    total[0] += earned
    moves[0] += 1.0
    if ended:
        phase[0] = ENDED
        episodes[0] += 1.0
