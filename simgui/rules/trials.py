"""What all cognitive tasks share: trials in batches, an ideal observer, and playing on the canvas."""

import functools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from simgui.errors import InvalidValue
from simgui.rules.arrays import Column, Floats, Ids
from simgui.rules.roles import Block, Role
from simgui.rules.stimuli import play
from simgui.spec import param, trait

MAX_STEPS = 5000
_ROUND = 100  # trials that are drawn at once for the canvas
_BUFFER_STEPS = 2000
_LEAST_NOISE = 1e-3


def period(default: float, help: str) -> Any:
    """Declare a period of the trial. They follow one another as declared, and the last is for the answer."""
    return param(default, help, unit="s", ge=0, le=1e6, period=True)


class Case(NamedTuple):
    """One kind of trial. All of a task's cases are equally likely."""

    condition: dict[str, Any]
    answer: int
    evidence: float
    """Its place along the psychometric curve, which rises towards answer 1."""
    signals: Mapping[str, tuple[float, ...]]
    """By period, each channel's mean. In other periods they are 0."""


@dataclass(frozen=True, eq=False)
class Trials:
    """Steps by trials. A trial shorter than the longest is followed by zeros, with period -1."""

    inputs: Column
    periods: Ids
    labels: Ids
    lengths: Ids
    cases: Ids

    def joined(self, array: Column) -> Column:
        """One of the arrays with the trials back to back."""
        return array.swapaxes(0, 1)[self.periods.T >= 0]

    def only(self, index: int) -> Trials:
        part = slice(0, self.lengths[index]), slice(index, index + 1)
        return Trials(
            self.inputs[part], self.periods[part], self.labels[part], self.lengths[part[1]], self.cases[part[1]]
        )


@dataclass(frozen=True, eq=False)
class Moment:
    """Where a task stands on the canvas."""

    number: int
    """The trial's, counting from 1."""
    done: int
    """How many of its steps have run."""
    period: str
    condition: dict[str, Any]
    answer: str
    trial: Trials


class Task(Role):
    """Subclasses declare their periods and give `cases`. On the canvas, each step plays one step of a trial."""

    noun = "task"
    sets_members, damageable = True, False
    channels: ClassVar[tuple[str, ...]]
    answers: ClassVar[tuple[str, ...]]
    """The first is the right one until the last period."""
    noisy: ClassVar[dict[str, tuple[int, ...]]] = {}
    """By period, 1 for each channel that has noise."""
    evidence: ClassVar[str]
    """What the psychometric curve runs along."""
    separable: ClassVar[bool] = True
    """Whether a weighted sum of the inputs so far can give the answer."""
    recipe: ClassVar[dict[str, Any]] = {}
    """How its usual training differs from that of other tasks."""

    step: float = param(0.1, "How much of a trial passes in one step.", unit="s", ge=1e-4, le=1e6)
    noise: float = param(1.0, "The noise's deviation at a step of 1 ms. Longer steps average it down.", ge=0, le=1000)

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        if not getattr(self, self.periods()[-1]):
            raise InvalidValue(self.periods()[-1], "should be above 0, or there is no time to answer")
        if self.longest() / self.step > MAX_STEPS:
            raise InvalidValue("", f"a trial may last {MAX_STEPS:,} steps; shorten it, or lengthen the step")
        return self

    def cases(self) -> Iterator[Case]:
        raise NotImplementedError

    def unused(self) -> set[str]:
        return set() if self.noisy else {"noise"}

    @classmethod
    @functools.cache
    def periods(cls) -> tuple[str, ...]:
        return tuple(name for name, field in cls.model_fields.items() if trait(field, "period"))

    def durations(self, count: int, random: np.random.Generator) -> Floats:
        """Trials by periods, in seconds."""
        return np.tile([getattr(self, name) for name in self.periods()], (count, 1))

    def longest(self) -> float:
        return sum(getattr(self, name) for name in self.periods())

    def steps(self, count: int, random: np.random.Generator) -> Ids:
        """Trials by periods. A period that is there at all gets a step."""
        seconds = self.durations(count, random)
        return np.maximum(np.rint(seconds / self.step), seconds > 0).astype(np.int64)

    def trials(self, count: int, random: np.random.Generator, steps: Ids | None = None) -> Trials:
        table, steps = _table(self), self.steps(count, random) if steps is None else steps
        ends, cases = steps.cumsum(axis=1), random.integers(len(table.cases), size=count)
        periods = (np.arange(ends.max())[:, None, None] >= ends).sum(axis=2)
        last = len(self.periods()) - 1
        inputs = table.means[cases, periods]
        inputs += table.noise[periods] * random.standard_normal(inputs.shape, np.float32)
        labels = np.where(periods == last, table.answers[cases], 0)
        return Trials(inputs, np.where(periods > last, -1, periods), labels, ends[:, -1], cases)

    def case_list(self) -> list[Case]:
        return _table(self).cases

    def ideal(self, trials: Trials) -> Ids:
        """The most probable answer to each trial, for an observer that knows the task and forgets nothing."""
        table, likelihood = _table(self), 0.0
        for index in range(len(self.periods())):
            during, means = trials.periods == index, table.means[:, index].astype(float)
            weighted = means / np.maximum(table.noise[index], _LEAST_NOISE) ** 2
            sums = np.einsum("st,stc->tc", during, trials.inputs, dtype=float)
            likelihood = likelihood + sums @ weighted.T - np.outer(during.sum(axis=0), (weighted * means).sum(1) / 2)
        odds = np.exp(likelihood - np.max(likelihood, axis=1, keepdims=True))
        return (odds @ np.eye(len(self.answers))[table.answers]).argmax(axis=1)

    # On the canvas

    def fixed_size(self) -> int:
        return len(self.channels)

    def size_in(self, size: int) -> int:
        return 0

    def made_ahead(self) -> int:
        return _ROUND * round(self.longest() / self.step) * len(self.channels)

    def moment(self, step: int, key: int) -> Moment:
        """Where it stands once `step` steps have run."""
        starts = _schedule(self, key)[1]
        round_, place = divmod(max(step - 1, 0), int(starts[-1]))
        index = int(np.searchsorted(starts, place, side="right")) - 1
        trial, done = _round(self, key, round_)[0].only(index), min(step, place - int(starts[index]) + 1)
        case, name = self.case_list()[trial.cases[0]], self.periods()[trial.periods[max(done - 1, 0), 0]]
        return Moment(round_ * _ROUND + index + 1, done, name, case.condition, self.answers[case.answer], trial)

    def status(self, group: Any) -> str:
        now = self.moment(group.sim.steps, group.sim.model.key(group.name))
        return f"trial {now.number:,}: {now.period} ({now.answer})"

    def activation_at(self, step: int, dt: float, key: int) -> Floats | None:
        now = self.moment(step, key)
        return now.trial.inputs[now.done - 1, 0].astype(float) * (step > 0)

    def lower(self, block: Block) -> None:
        values, restarts = np.zeros((_BUFFER_STEPS, len(self.channels))), np.zeros((_BUFFER_STEPS, 1))
        starts = _schedule(self, block.key)[1]

        def fill(first: int, count: int) -> None:
            steps = np.arange(first, first + count)
            rounds, places = np.divmod(steps, starts[-1])
            restarts[steps % _BUFFER_STEPS, 0] = starts[np.searchsorted(starts, places)] == places
            for round_ in range(rounds[0], rounds[-1] + 1):
                within = rounds == round_
                values[steps[within] % _BUFFER_STEPS] = _round(self, block.key, round_)[1][places[within]]

        block.before(fill, _BUFFER_STEPS)
        block.sense[:0] = [
            (play, (values, block.clock, block.activation)),
            (play, (restarts, block.clock, block.restart)),
        ]


class _Table(NamedTuple):
    cases: list[Case]
    answers: Ids
    means: Floats
    """Cases by periods by channels, with a silent period after the last."""
    noise: Floats


@functools.lru_cache(maxsize=16)
def _table(task: Task) -> _Table:
    cases, periods, silence = list(task.cases()), (*task.periods(), ""), (0,) * len(task.channels)
    means = [[case.signals.get(name, silence) for name in periods] for case in cases]
    noise = np.array([task.noisy.get(name, silence) for name in periods]) * task.noise / math.sqrt(task.step * 1000)
    answers = np.array([case.answer for case in cases])
    return _Table(cases, answers, np.array(means, np.float32), noise.astype(np.float32))


@functools.lru_cache(maxsize=16)
def _schedule(task: Task, key: int) -> tuple[Ids, Ids]:
    """Each trial's steps by period, and its start. All rounds share them, so that any step is found at once."""
    steps = task.steps(_ROUND, np.random.default_rng(key))
    return steps, np.append(0, steps.sum(axis=1).cumsum())


@functools.lru_cache(maxsize=8)
def _round(task: Task, key: int, number: int) -> tuple[Trials, Column]:
    trials = task.trials(_ROUND, np.random.default_rng([key, number + 1]), _schedule(task, key)[0])
    return trials, trials.joined(trials.inputs)
