"""Checks a step: the student's answer, and each condition on their network."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from simgui import progress
from simgui.environments.smell.parts import CREATURES
from simgui.errors import SimguiError
from simgui.labs.conditions import Condition, Verdict
from simgui.labs.lab import PRACTICE_SEED, WORK, Lab, Step, lab_of
from simgui.labs.questions import Number, Question, Written
from simgui.model import Model
from simgui.model.copies import deep_copy
from simgui.model.table import START

if TYPE_CHECKING:
    from simgui.simulation import Simulation

_LONGEST_GAP = 0.2
"""Seconds. A longer silence is taken for compiling, which is not the student's doing, and counts as only this."""


@dataclass(frozen=True)
class Result:
    """A step, with a verdict on its answer, if it asks a question, and then on each of its checks."""

    step: Step
    verdicts: Sequence[Verdict]

    @property
    def passed(self) -> bool:
        """Whether nothing was found wrong."""
        return all(verdict.passed is not False for verdict in self.verdicts)

    @property
    def marks(self) -> float | None:
        """All or none. None where there is nothing to mark, or this copy cannot tell."""
        verdicts = self.verdicts[isinstance(self.step.question, Written) :]  # a person marks what is written
        found = {verdict.passed for verdict in verdicts}
        return 0.0 if False in found else self.step.marks if found == {True} else None

    def __str__(self) -> str:
        return "\n".join(f"{_WORDS[verdict.passed]}: {verdict}" for verdict in self.verdicts)


_WORDS = {True: "Passed", False: "Not yet", None: "Noted"}


def check(sim: Simulation, step: int) -> Result:
    """Check a step, counted from 1, as the Check button does. The simulation stays as it is."""
    lab = lab_of(sim)
    place = lab.place_of(step)
    return check_step(lab, place, sim.model, sim.model[WORK].answer_to(lab.key_of(place)))


def check_step(lab: Lab, place: int, model: Model, answer: str) -> Result:
    """`lab` may come from another file than `model` and `answer`, as it does in marking."""
    step, seed = lab.steps[place], PRACTICE_SEED if lab.for_student else lab.seed
    verdicts = [_judged(step.question, answer)] if step.question else []
    if step.checks and len(lab.starts) == len(model[CREATURES]):
        model = _with_starts(model, lab.starts)
    with progress.followed(_TimeLimit(lab.time_limit, progress.listener())):
        verdicts += [_tested(condition, model, seed) for condition in step.checks]
    return Result(step, verdicts)


class _TimeLimit:
    """Hears the reports of a step's runs, and stops them once they have had their share of this thread's time."""

    def __init__(self, seconds: float, outer: progress.Listener | None) -> None:
        self._seconds, self._outer = seconds, outer
        self._used, self._last = 0.0, time.thread_time()

    def __call__(self, share: float | None) -> None:
        if self._outer:
            self._outer(None)
        self._used += min((now := time.thread_time()) - self._last, _LONGEST_GAP)
        self._last = now
        if self._used > self._seconds:
            raise SimguiError(f"it took longer than the limit of {self._seconds:g} s; try a smaller network")


def _judged(question: Question, answer: str) -> Verdict:
    if not answer.strip():
        return Verdict(False, "The question has no answer yet.")
    if isinstance(question, Number) and not question.values(answer):
        return Verdict(False, "The answer should be a number, such as 0.5.")
    if not question.has_key:
        return Verdict(None, "Your answer is noted, and is marked after you hand in.")
    right = question.is_right(answer)
    return Verdict(right, "The answer is right." if right else "The answer is not right.")


def _tested(condition: Condition, model: Model, seed: int) -> Verdict:
    try:
        passed, finding = condition.test(model, seed)
    except SimguiError as error:
        stop = "" if str(error).endswith((".", "?")) else "."
        return Verdict(False, condition.demand(), f"It could not be checked: {error}{stop}", str(error))
    return Verdict(passed, condition.demand(), finding)


def _with_starts(model: Model, starts: Sequence[Sequence[float]]) -> Model:
    """Students may move the creatures of a locked world, but checks start them where the lecturer did."""
    model = deep_copy(model)
    rows = model[CREATURES].rows(model[CREATURES].ids)
    for column, values in zip(("x", "y", "heading"), zip(*starts, strict=True), strict=True):
        model[CREATURES][START + column][rows] = values
    return model
