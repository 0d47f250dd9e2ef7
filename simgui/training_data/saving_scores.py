"""The trained section of a `.net` file: the learning curve and the score."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from simgui.errors import InvalidValue
from simgui.formats.packing import pack, unpack
from simgui.model.dataset import MAX_CLASSES
from simgui.spec import Spec, param
from simgui.training_data.rows import NONE_SEEN, Seen
from simgui.training_data.scores import (
    HELD_OUT,
    MAX_FITTED,
    MAX_POINTS,
    PERHAPS_LEARNED,
    Evaluation,
    Psychometric,
    Record,
)

_CURVES = {"curve": "curve", "validation": "validation", "earlier": "earlier_curve"}
"""The fields of a record, and their keys."""
_ARRAYS = (*_CURVES.values(), "earlier", "confusion", "psychometric", "fit")
_MOST_LEVELS = 10_000
_LARGEST = 1e150


class _Facts(Spec):
    steps: int = param(0, "How many batches it has learned from.", ge=0, le=10**15)
    trials: int = param(0, "How many trials or rows were scored; 0 if there is no score.", ge=0, le=10**9)
    on: str = param("", "What they were.", max_length=100)
    accuracy: float | None = param(None, "The share that it got right.", ge=0, le=1)
    ideal: float | None = param(None, "The share that an ideal observer got right.", ge=0, le=1)
    error: float | None = param(None, "The root mean square error.", allow_inf_nan=True)
    answers: Annotated[tuple[str, ...], Field(max_length=MAX_CLASSES)] = param((), "The classes.")
    left_out: int = param(0, "How many rows had missing values.", ge=0, le=10**9)
    perplexity: float | None = param(None, "How unsure it was of the next token.", allow_inf_nan=True)
    evidence: str = param("", "What the psychometric curve runs over.", max_length=200)
    fingerprint: str = param("", "Of the network that was scored.", max_length=64)


def write_record(record: Record | None) -> dict[str, Any]:
    if record is None:
        return {}
    facts, arrays = _Facts(steps=record.steps), {key: getattr(record, name) for name, key in _CURVES.items()}
    arrays = {key: curve for key, curve in arrays.items() if len(curve)}
    if score := record.score:
        shared = {name: getattr(score, name) for name in ("trials", "on", "accuracy", "ideal", "error", "answers")}
        facts = facts.replace(
            **shared, left_out=score.left_out, perplexity=score.perplexity, fingerprint=record.fingerprint
        )
        arrays |= {"confusion": score.confusion, "fit": score.fit and np.column_stack(score.fit)}
        if curve := score.psychometric:
            facts = facts.replace(evidence=curve.title)
            arrays["psychometric"] = np.column_stack((curve.evidence, curve.trials, curve.network, curve.ideal))
    earlier = {"earlier": write_record(Record(score=score.earlier))} if score and score.earlier else {}
    return facts.plain() | {name: pack(array) for name, array in arrays.items() if array is not None} | earlier


def read_record(content: dict[str, Any], seen: Seen = NONE_SEEN) -> Record | None:
    if not content:
        return None
    facts = _Facts(**{key: value for key, value in content.items() if key not in _ARRAYS})
    if seen.unknown and facts.on == HELD_OUT:
        facts = facts.replace(on=PERHAPS_LEARNED)
    curves = {name: _rows(content, key, 3, MAX_POINTS - 1) for name, key in _CURVES.items()}
    for name, curve in curves.items():
        if not (np.diff(curve[:, 0], prepend=0) >= 1).all() or curve[:, 0].max(initial=0) > facts.steps:
            raise InvalidValue(_CURVES[name], f"should have steps that rise from 1 to at most {facts.steps:,}")
    score = _score(facts, content) if facts.trials else None
    if score and "earlier" in content:
        if not isinstance(content["earlier"], dict) or "earlier" in content["earlier"]:
            raise InvalidValue("earlier", "should be one score")
        score = replace(score, earlier=(read_record(content["earlier"], seen) or Record()).score)
    return Record(steps=facts.steps, score=score, fingerprint=facts.fingerprint, **curves)


def _score(facts: _Facts, content: dict[str, Any]) -> Evaluation:
    answers, size = list(facts.answers), max(len(facts.answers), 2)
    counts, fit = _rows(content, "confusion", size, size), _rows(content, "fit", 2, MAX_FITTED)
    levels, confusion, curve = _rows(content, "psychometric", 4, _MOST_LEVELS), None, None
    if answers:
        if len(counts) != size or not ((counts >= 0) & (counts <= 10**15)).all():
            raise InvalidValue("confusion", "should hold a count for each pair of answers")
        confusion = counts.astype(np.int64)
    if facts.ideal is None:
        if facts.error is None or not len(fit):
            raise InvalidValue("", "the score on a table should have an error and a fit")
    elif facts.accuracy is None or len(answers) < 2 or not len(levels):
        raise InvalidValue("", "the score on a task should have an accuracy, answers and a psychometric curve")
    else:
        curve = Psychometric(facts.evidence, answers[1], *levels.T)
    pairs = tuple(fit.T) if len(fit) else None
    return Evaluation(
        facts.accuracy,
        facts.trials,
        facts.on,
        answers,
        confusion,
        facts.ideal,
        curve,
        facts.error,
        pairs,
        facts.left_out,
        facts.perplexity,
    )


def _rows(content: dict[str, Any], name: str, width: int, most: int) -> Any:
    numbers = unpack(content[name], name) if name in content else np.zeros(0)
    if len(numbers) % width or len(numbers) > width * most:
        raise InvalidValue(name, f"should hold at most {most:,} rows of {width:,} numbers")
    return np.clip(numbers.astype(float), -_LARGEST, _LARGEST).reshape(-1, width)
