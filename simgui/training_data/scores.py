"""How training went and how the network scored, which travel with the file. Never changed."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simgui.model.columns import Floats
from simgui.model.dataset import MAX_CLASSES
from simgui.wording import counted

MAX_POINTS = 200
MAX_FITTED = 5000
HELD_OUT, LEARNED = "held-out rows", "rows that it learned from"
PERHAPS_LEARNED = "rows that it may have learned from"
_OFTEN = 0.05


@dataclass(frozen=True, eq=False)
class Psychometric:
    """At each level of evidence, the share of trials that got `answer`."""

    title: str
    answer: str
    evidence: Any
    trials: Any
    network: Any
    ideal: Any


@dataclass(frozen=True, eq=False)
class Evaluation:
    accuracy: float | None
    """The share of trials or rows that were answered rightly. None where the targets are amounts."""
    trials: int
    on: str
    """What they were, such as "fresh trials"."""
    answers: list[str]
    confusion: Any = None
    """Counts, by right answer and then by the network's."""
    ideal: float | None = None
    """An ideal observer's accuracy on the same trials."""
    psychometric: Psychometric | None = None
    error: float | None = None
    """For a table, the root mean square error."""
    fit: Any = None
    """For a table, its targets and the network's outputs."""
    left_out: int = 0
    """For a table, how many rows had missing values."""
    perplexity: float | None = None
    """For a text, the number of equally likely tokens that would leave the network as unsure as it is."""
    earlier: Evaluation | None = None
    """The score on the set that `keep_scoring` kept."""

    def __str__(self) -> str:
        score = f"error {self.error:.3g}" if self.accuracy is None else f"{self.accuracy:.1%} right"
        parts = [f"{score} on {self.trials:,} {self.on}"]
        if self.ideal is not None:
            if (waiting := self.confusion[1:, 0].sum() / self.trials) >= _OFTEN:  # which is how to score below chance
                parts.append(f"in {waiting:.0%} it made no choice, and still said '{self.answers[0]}'")
            parts.append(f"an ideal observer gets {self.ideal:.1%}")
        if self.perplexity is not None:
            parts.append(f"perplexity {self.perplexity:.4g}")
        if self.earlier:
            parts.append(f"of the earlier set, {self.earlier}")
        if self.left_out:
            parts.append(f"{counted(self.left_out, 'row')} with missing values left out")
        return "; ".join(parts)


@dataclass(frozen=True, eq=False)
class Record:
    """The last training run's curve, and the last score."""

    curve: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    """Rows of step, loss and accuracy."""
    steps: int = 0
    score: Evaluation | None = None
    fingerprint: str = ""
    """Of the network that was scored."""
    validation: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    """Like `curve`, on the validation examples."""
    earlier: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    """Like `curve`, on the set that `keep_scoring` kept."""

    def with_score(self, score: Evaluation, fingerprint: str) -> Record:
        """It keeps as much of the score as a chart can show."""
        return replace(self, score=_abridged(score), fingerprint=fingerprint)


def _abridged(score: Evaluation) -> Evaluation:
    fit = score.fit and tuple(each.ravel()[:MAX_FITTED].copy() for each in score.fit)
    fewer: dict[str, Any] = {"answers": [], "confusion": None} if len(score.answers) > MAX_CLASSES else {}
    return replace(score, fit=fit, earlier=score.earlier and _abridged(score.earlier), **fewer)
