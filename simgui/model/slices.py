"""Some of a group's neurons, written as text: "0:3200", "::2" or "3, 10:20". Empty text is all of them."""

import re
from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from simgui.errors import InvalidValue
from simgui.model.columns import Ids

MAX_LENGTH = 4_000_000
_NUMBER = r"\s*(-?\d{1,9})?\s*"
_SLICE = re.compile(rf"{_NUMBER}(:){_NUMBER}(?::\s*([1-9]\d{{0,8}})\s*)?|\s*(\d{{1,9}})\s*")
_MAX_RANGES = 1000


def _parsed(text: str) -> list[slice]:
    slices = []
    if text.count(":") > 2 * _MAX_RANGES:
        raise InvalidValue("", f"has more than the limit of {_MAX_RANGES:,} ranges")
    for item in text.split(",") if text else [":"]:
        if len(item) > 50 or not (found := _SLICE.fullmatch(item)):
            raise InvalidValue("", "should be places from 0, such as 0:80 for the first 80 neurons, or 3, 10:20")
        start, _, stop, step, one = found.groups()
        bounds = (int(one), int(one) + 1) if one else (int(each) if each else None for each in (start, stop, step))
        slices.append(slice(*bounds))
    return slices


def _checked(text: str) -> str:
    _parsed(text := text.strip())
    return text


SliceText = Annotated[str, AfterValidator(_checked)]


def places_in(text: str, size: int) -> Ids:
    """The places that the text names in a group of this size, in rising order."""
    if not text:
        return np.arange(size)
    chosen = np.zeros(size, bool)
    for each in _parsed(text):
        chosen[each] = True
    return np.flatnonzero(chosen)


def slice_text(places: Ids, size: int) -> str:
    """The text for these rising places, of which there is at least one."""
    if len(places) == size:
        return ""
    steps = np.diff(places)
    if len(steps) and (steps == steps[0]).all():
        return f"{places[0]}:{places[-1] + 1}" + (f":{steps[0]}" if steps[0] > 1 else "")
    return ", ".join(map(str, places.tolist()))
