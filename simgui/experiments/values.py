"""The values of a parameter, as people type them."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.experiments.plans import MAX_RUNS
from simgui.wording import split_at_commas

HELP = "A list such as 1, 2, 5, or a range: 0 to 1 by 0.25, 0 to 1 in 5, 1 to 100 in 3 log"
_USUAL_COUNT = 6
_RANGE = re.compile(r"(\S+)\s+to\s+(\S+)(?:\s+(by|in)\s+(\S+))?(\s+log)?", re.IGNORECASE)


def values_of(given: object, *, whole: bool = False) -> list[Any]:
    """From text, a sequence or one value. A range for a `whole` number is rounded."""
    if isinstance(given, str):
        text = given.strip().replace("−", "-")
        if not (found := _RANGE.fullmatch(text)):
            return _listed(text)
        first, last, how, amount, log = found.groups()
        (first, last, step), unit = _without_unit(first, last, amount if how and how.lower() == "by" else "")
        numbers = _range(first, last, how, step or amount, log, whole=whole)
        return [f"{number:.12g}*{unit}" for number in numbers] if unit else numbers
    given = list(islice(given, MAX_RUNS + 1)) if isinstance(given, Iterator) else given
    if isinstance(given, range | list) and len(given[: MAX_RUNS + 1]) > MAX_RUNS:
        raise InvalidValue("", f"has more than the limit of {MAX_RUNS:,} values")
    values = list(given) if isinstance(given, list | tuple | range | np.ndarray) else [given]
    if not values:
        raise InvalidValue("", "needs at least one value")
    return [value.tolist() if isinstance(value, np.generic | np.ndarray) else value for value in values]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _listed(text: str) -> list[str | float]:
    """Semicolons outrank spaces, and spaces outrank commas, so that a comma can also be a decimal point."""
    if ";" in text or text.startswith(("[", "{")):
        words = text.split(";")
    elif re.search(r"\s", text) and re.fullmatch(r"[-+.,eE\d\s]*", text):
        words = [part for word in text.split() for part in split_at_commas(word.strip(","))]
    else:
        words = text.split(",")
    words = [word.strip() for word in words if word.strip()]
    if not words or any(re.search(r"^[-+.,\d]+\s*(to\b|:|\.\.)", word, re.IGNORECASE) for word in words):
        raise InvalidValue("", f"should be {HELP[0].lower()}{HELP[1:]}")
    return [word if (number := _number(word)) is None else number for word in words]


def _number(word: str) -> float | None:
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", word):
        raise InvalidValue("", f"{word} could mean {word.replace(',', '')} or {word.replace(',', '.')}; type one")
    try:
        return float(word.replace(",", "."))
    except ValueError:
        return None


def _without_unit(*words: str) -> tuple[list[str], str]:
    """The numbers in words such as 20*mV, and the unit that they share. A 0 needs none."""
    parts = [word.partition("*") for word in words]
    units = {unit for number, _, unit in parts if unit or (number and _finite(number))}
    if len(units) > 1:
        raise InvalidValue("", "a range should have one unit throughout, as in 0*mV to 20*mV by 5*mV")
    return [number for number, _, _ in parts], "".join(units)


def _range(first: str, last: str, how: str | None, amount: str | None, log: str | None, *, whole: bool) -> list[float]:
    start, stop, size = (_finite(word) for word in (first, last, amount or str(_USUAL_COUNT)))
    if how and how.lower() == "by":
        if log or not size:
            raise InvalidValue("", "steps should not be 0, and a log range takes a count, as in 1 to 100 in 3 log")
        size, step = min(abs((stop - start) / size) + 1e-9, MAX_RUNS) // 1 + 1, math.copysign(size, stop - start)
        stop = start + (size - 1) * step
    if not (1 <= size <= MAX_RUNS and size.is_integer()):
        raise InvalidValue("", f"should have a whole number of values, from 1 to {MAX_RUNS:,}")
    if log and start * stop <= 0:
        raise InvalidValue("", "a log range cannot reach or cross 0")
    values = (np.geomspace if log else np.linspace)(start, stop, int(size))
    values[np.abs(values) < (0 if log else 1e-13 * abs(stop - start))] = 0
    return list(dict.fromkeys(float(round(value) if whole else f"{value:.12g}") for value in values.tolist()))


def _finite(word: str) -> float:
    if (number := _number(word)) is None or not abs(number) < 1e100:
        raise InvalidValue("", f"'{word[:40]}' should be a number")
    return number
