"""The cognitive tasks. Each is one declaration: its periods, and what each kind of trial shows in them."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from simgui.errors import InvalidValue
from simgui.rules.arrays import Floats
from simgui.rules.trials import Case, Task, period
from simgui.spec import param

__all__ = ["ContextDecision", "DelayedComparison", "DelayedMatch", "GoNoGo", "PerceptualDecision", "Task"]

_SIDES = {"left": 1, "right": -1}
Coherences = tuple[Annotated[float, Field(ge=0, le=100)], ...]


def _coherences(*default: float) -> Any:
    return param(default, "The strengths of the evidence.", unit="%", min_length=1, max_length=20)


def _dots(lean: float) -> tuple[float, float]:
    """The evidence for left and for right, at a coherence that is positive to the left."""
    return 0.5 + lean / 200, 0.5 - lean / 200


class PerceptualDecision(Task, title="Random dots"):
    """Say which way a cloud of noisy dots drifts."""

    kind = "perceptual-decision"
    channels = ("fixation", "left", "right")
    answers = ("fixate", "left", "right")
    noisy: ClassVar = {"stimulus": (0, 1, 1)}
    evidence = "Coherence to the left (%)"
    fixation: float = period(0.1, "The wait before the dots.")
    stimulus: float = period(2.0, "How long the dots are shown.")
    decision: float = period(0.1, "The time to answer.")
    coherences: Coherences = _coherences(0.0, 6.4, 12.8, 25.6, 51.2)

    def cases(self) -> Iterator[Case]:
        for (side, sign), coherence in product(_SIDES.items(), self.coherences):
            signals = {"fixation": (1, 0, 0), "stimulus": (0, *_dots(sign * coherence))}
            yield Case({"side": side, "coherence": coherence}, self.answers.index(side), sign * coherence, signals)


class ContextDecision(Task, title="Context decision"):
    """Judge the motion or the colour of the dots, whichever is cued, and ignore the other."""

    kind = "context-decision"
    channels = ("fixation", "motion left", "motion right", "colour left", "colour right", "cue motion", "cue colour")
    answers = ("fixate", "left", "right")
    noisy: ClassVar = {"stimulus": (0, 1, 1, 1, 1, 0, 0)}
    evidence = "Cued coherence to the left (%)"
    separable = False
    recipe: ClassVar = {"steps": 700, "rate": 0.02, "batch": 32, "decay": 0.8, "clip": 0.05, "emphasis": 3}
    fixation: float = period(0.3, "The wait before the dots.")
    stimulus: float = period(0.75, "How long the dots are shown.")
    delay: float = period(0.6, "The mean of the exponential from which the wait for the answer is drawn.")
    decision: float = period(0.1, "The time to answer.")
    shortest_delay: float = param(0.3, "Shorter delays are drawn again.", unit="s", ge=0, le=1e6, advanced=True)
    longest_delay: float = param(3.0, "Longer delays are drawn again.", unit="s", ge=0, le=1e6, advanced=True)
    coherences: Coherences = _coherences(5.0, 15.0, 50.0)

    @model_validator(mode="after")
    def _delays_in_order(self) -> Self:
        if self.shortest_delay > self.longest_delay:
            raise InvalidValue("shortest_delay", f"should not be above the longest ({self.longest_delay:g} s)")
        return self

    def durations(self, count: int, random: np.random.Generator) -> Floats:
        seconds = super().durations(count, random)
        if self.delay:
            within = -math.expm1((self.shortest_delay - self.longest_delay) / self.delay)
            seconds[:, 2] = self.shortest_delay - self.delay * np.log1p(-within * random.random(count))
        return seconds

    def longest(self) -> float:
        return super().longest() - self.delay + self.longest_delay

    def cases(self) -> Iterator[Case]:
        leans = list(product(_SIDES, self.coherences))
        for context, motion, colour in product(("motion", "colour"), leans, leans):
            cue, (side, coherence) = ((1, 0), motion) if context == "motion" else ((0, 1), colour)
            wait, lean = (1, 0, 0, 0, 0, *cue), [_SIDES[each] * level for each, level in (motion, colour)]
            shown = (1, *_dots(lean[0]), *_dots(lean[1]), *cue)
            signals = {"fixation": wait, "stimulus": shown, "delay": wait, "decision": (0, *wait[1:])}
            condition = {"context": context, "side": side, "coherence": coherence, "motion": lean[0], "colour": lean[1]}
            yield Case(condition, self.answers.index(side), _SIDES[side] * coherence, signals)


class DelayedMatch(Task, title="Delayed match to sample"):
    """Remember a direction, and say whether a later one is the same."""

    kind = "delayed-match"
    channels = ("fixation", "left", "right")
    answers = ("fixate", "same", "different")
    noisy: ClassVar = {"sample": (0, 1, 1), "test": (0, 1, 1)}
    evidence = "Match (0 different, 1 same)"
    separable = False
    recipe: ClassVar = {"rate": 0.015, "decay": 0.5, "clip": 0.05}
    fixation: float = period(0.3, "The wait before the sample.")
    sample: float = period(0.5, "How long the first direction is shown.")
    delay: float = period(1.0, "How long it must be remembered.")
    test: float = period(0.5, "How long the second direction is shown.")
    decision: float = period(0.9, "The time to answer.")

    def cases(self) -> Iterator[Case]:
        shown, wait = {"left": (1, 1, 0), "right": (1, 0, 1)}, (1, 0, 0)
        for sample, test in product(shown, shown):
            signals = {"fixation": wait, "sample": shown[sample], "delay": wait, "test": shown[test]}
            yield Case({"sample": sample, "test": test}, 1 if sample == test else 2, float(sample == test), signals)


class DelayedComparison(Task, title="Delayed comparison"):
    """Remember a vibration, and say whether it was faster than a later one."""

    kind = "delayed-comparison"
    channels = ("fixation", "vibration")
    answers = ("fixate", "first", "second")
    noisy: ClassVar = {"first": (1, 1), "second": (1, 1)}
    evidence = "First minus second (Hz)"
    fixation: float = period(0.5, "The wait before the first vibration.")
    first: float = period(0.5, "How long the first lasts.")
    delay: float = period(1.0, "How long it must be remembered.")
    second: float = period(0.5, "How long the second lasts.")
    decision: float = period(0.1, "The time to answer.")

    def cases(self) -> Iterator[Case]:
        for low in (10, 14, 18, 22, 26):
            for first, second in ((low + 8, low), (low, low + 8)):
                levels = {"first": (1, 0.5 + (first - 10) / 48), "second": (1, 0.5 + (second - 10) / 48)}
                signals = {"fixation": (1, 0), "delay": (1, 0), **levels}
                yield Case({"first": first, "second": second}, 1 if first > second else 2, first - second, signals)


class GoNoGo(Task, title="Go / no-go"):
    """After a delay, respond to one cue and hold still for the other."""

    kind = "go-no-go"
    channels = ("fixation", "no-go", "go")
    answers = ("hold", "go")
    evidence = "Cue (0 no-go, 1 go)"
    stimulus: float = period(0.5, "How long the cue is shown.")
    delay: float = period(0.5, "How long it must be remembered.")
    decision: float = period(0.5, "The time to answer.")

    def cases(self) -> Iterator[Case]:
        for go, cue in enumerate(("no-go", "go")):
            yield Case({"cue": cue}, go, go, {"stimulus": (1, 1 - go, go), "delay": (1, 0, 0)})
