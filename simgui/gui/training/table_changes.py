"""What typing, pasting and the headings' menus make of a dataset."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.formats.numerals import Numerals, is_missing, stands_for_number
from simgui.formats.sheets import TRUTHS
from simgui.model.columns import Floats
from simgui.model.dataset import Column, Dataset
from simgui.progress import through
from simgui.training.roles import with_targets


def with_choice(place: int, field: str, choice: Any, data: Dataset) -> Dataset:
    if field == "name":
        return data.with_column(place, data.columns[place].replace(name=choice))
    if field == "type":
        return data.with_type(place, choice)
    lone_target = choice == "target" and not data.having("target")
    return with_targets(data, [place]) if lone_target else data.with_role(place, choice)


def with_cells(top: int, left: int, rows: list[list[str]], data: Dataset) -> Dataset:
    """The table grows to take them. Its other new cells are missing until they are typed."""
    headings, columns = rows[0] if _has_headings(rows, data.columns[left:]) else [], list(data.columns)
    block = list(zip_longest(*rows[bool(headings) :], fillvalue=""))
    room = np.subtract((top + len(block[0]), left + len(block)), data.values.shape).clip(0)
    values = np.pad(data.values, [(0, more) for more in room], constant_values=np.nan)
    for place, texts in enumerate(through(block), left):
        if place == len(columns):
            name = "".join(headings[place - left :][:1]) or f"input {place + 1}"
            columns.append(Column(name=name, type="category" if any(map(_is_word, texts)) else "number"))
        columns[place], values[top : top + len(texts), place] = _cells(columns[place], texts)
    return Dataset(tuple(columns), values, data.notes)


def _has_headings(rows: list[list[str]], columns: Sequence[Column]) -> bool:
    """Whether the first row repeats the names of these columns, or has words above all their numbers."""
    pairs = list(zip(rows[0], columns, strict=False))
    worded = [_is_word(text) for text, column in pairs if column.type == "number"]
    return len(rows) > 1 and (all(worded) if worded else all(text == column.name for text, column in pairs))


def _is_word(text: str) -> bool:
    return not (is_missing(text) or stands_for_number(text) or text.upper() in TRUTHS)


def _cells(column: Column, texts: Sequence[str]) -> tuple[Column, list[float]]:
    """The column, with any new words, and the number that stands for each text."""
    given = [text for text in dict.fromkeys(texts) if not is_missing(text)]
    if column.type == "number":
        read = Numerals(given, ".").read
        try:
            numbers = {text: TRUTHS.index(text.upper()) if text.upper() in TRUTHS else read(text) for text in given}
        except InvalidValue as error:
            raise InvalidValue("", f"in '{column.name}', {error.reason}") from None
    else:
        column = column.replace(words=list(dict.fromkeys([*column.words, *given])))
        numbers = {word: code for code, word in enumerate(column.words)}
    return column, [numbers.get(text, np.nan) for text in texts]


def with_values(values: Floats, data: Dataset) -> Dataset:
    """New columns are inputs, and go before the last targets."""
    columns, width = list(data.columns), len(data.columns)
    added, end = values.shape[1] - width, width
    while end and columns[end - 1].role == "target":
        end -= 1
    columns[end:end] = [Column(name=f"input {end + number + 1}") for number in range(added)]
    order = [*range(end), *range(width, width + added), *range(end, width)]
    return Dataset(tuple(columns), values[:, order], data.notes)


def without_column(place: int, data: Dataset) -> Dataset:
    return Dataset(data.columns[:place] + data.columns[place + 1 :], np.delete(data.values, place, 1), data.notes)
