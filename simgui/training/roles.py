"""Decides which columns of a table are inputs and targets."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from simgui.errors import InvalidValue
from simgui.model.dataset import Dataset, levels_of, numbers_classes

type ColumnKeys = str | int | Iterable[str | int]
"""One column or several, by heading or by position from 0."""

_TARGET = re.compile(
    r"(class|target|label|outcome|species|diagnosis|kind|output)e?s?([\W_]?(label|name))?", re.IGNORECASE
)
_COUNTER = re.compile(r"(sample|case|obs\w*|trial|record)?[\W_]*(no|nr|number)?", re.IGNORECASE)
_ENOUGH_ROWS = 20


def without_ids(data: Dataset) -> Dataset:
    """Whole numbers that only count or name the rows become labels, unless no other input would be left."""
    for place in data.having("input"):
        column, cells = data.columns[place], data.values[:, place]
        if column.words or len(cells) < _ENOUGH_ROWS or (cells % 1 != 0).any() or len(data.having("input")) < 3:
            continue
        steps, levels = np.diff(cells), levels_of(cells)
        counts = len(levels) == len(cells) == np.ptp(cells) + 1 or (place == 0 and (steps > 0).all())
        if counts or (_COUNTER.fullmatch(column.name) and len(levels) > 0.8 * len(cells)):
            data = data.with_role(place, "label")
    return data


def target_candidates(data: Dataset) -> list[int]:
    """The columns that could be meant as the target, the likeliest first. If there is but one, it is taken."""
    usable = data.having("input")
    if len(usable) < 2:
        raise InvalidValue("", f"the table needs an input and a target, but has only {data.listed(usable)} to use")
    first, last = usable[0], usable[-1]
    named = [place for place in usable if _TARGET.fullmatch(data.columns[place].name)]
    worded = [place for place in usable if data.columns[place].words]
    if last in named:
        return [last]
    if named:
        return named if named == [first] and last not in worded else list(dict.fromkeys([*named, last]))
    after = [place for place in data.having("label") if place > last and data.columns[place].type != "date"]
    if after:
        counters = [place for place in after if not data.columns[place].words]
        return list(dict.fromkeys([last, first, *worded, *counters]))
    classed = [place for place in usable if place not in worded and _has_classes(data, place)]
    if first in classed and len(classed) <= len(usable) / 2 and (last not in worded or len(worded) > 1):
        return list(dict.fromkeys([first, last, *worded]))
    if last in worded or (len(worded) > 1 and len(levels_of(data.values[:, last])) == 2):
        return [last]
    return [*worded, last]


def with_targets(data: Dataset, places: Sequence[int]) -> Dataset:
    """A lone target of a few whole numbers holds classes."""
    for place in places:
        data = data.with_role(place, "target")
    if len(places) == 1 and not data.columns[places[0]].words and numbers_classes(data.values[:, places[0]]):
        return data.with_type(places[0], "category")
    return data


def matching_order(data: Dataset, old: Dataset) -> list[int] | None:
    """Where each of the old table's columns stands in the new one, if both have the same headings."""
    names, wanted = [each.name for each in data.columns], [each.name for each in old.columns]
    places = {name: place for place, name in enumerate(names)}
    if names == wanted:
        return list(range(len(names)))
    return [places[name] for name in wanted] if sorted(places) == sorted(names) == sorted(wanted) else None


def like(data: Dataset, old: Dataset, order: list[int], *, roles: bool) -> Dataset:
    """A table with the same headings keeps the old one's categories, and perhaps roles, so that its network fits."""
    for place, before in zip(order, old.columns, strict=True):
        if roles and before.type != "number":
            data = data.with_type(place, before.type)
        if roles:
            data = data.with_role(place, before.role)
        column = data.columns[place]
        if before.type == column.type == "category" and not set(column.words).isdisjoint(before.words):
            words = {word: float(code) for code, word in enumerate(dict.fromkeys(before.words + column.words))}
            cells = np.array([words.get(text, np.nan) for text in data.texts(place)])
            data = data.with_column(place, column.replace(words=list(words)), cells)
    return data


def places_of(data: Dataset, keys: ColumnKeys, argument: str) -> list[int]:
    return [
        data.find(key, argument)
        for key in (keys if isinstance(keys, Iterable) and not isinstance(keys, str) else [keys])
    ]


def _has_classes(data: Dataset, place: int) -> bool:
    cells = data.values[:, place]
    return len(cells) >= _ENOUGH_ROWS and (numbers_classes(cells) or len(levels_of(cells)) == 2)
