"""A table as its user sees it: each column has a type and a role, and cells may be missing."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from simgui.errors import InvalidValue, suggest
from simgui.model.columns import Floats, Ids
from simgui.spec import Spec, param
from simgui.wording import counted

Type = Literal["number", "category", "text", "date"]
Role = Literal["input", "target", "label", "ignored"]
MAX_CLASSES = 1000
_MOST_NUMBERED_CLASSES = 10
_MOST_LISTED = 8


class Column(Spec):
    name: str = param("", "Its heading.")
    type: Type = param("number", "A category has a few values that recur. Text names a row.")
    role: Role = param("input", "A label names its row. Only inputs and targets are learned from.")
    words: tuple[str, ...] = param((), "Unless the column holds numbers, its cells are places in this list.")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Never changed. `values` is rows by columns, with NaN for a missing cell."""

    columns: tuple[Column, ...]
    values: Floats
    notes: tuple[str, ...] = ()
    """What else the file held."""

    def __post_init__(self) -> None:
        if self.values.ndim != 2 or self.values.shape[1] != len(self.columns):
            raise InvalidValue("", "should have a cell in each row for each column")
        for column, cells in zip(self.columns, self.values.T, strict=True):
            if column.type != "number" and ((cells < 0) | (cells >= len(column.words)) | (cells % 1 > 0)).any():
                raise InvalidValue("", f"the column '{column.name}' holds words, so type into it one cell at a time")

    def having(self, *roles: Role) -> list[int]:
        return [place for place, column in enumerate(self.columns) if column.role in roles]

    @cached_property
    def complete(self) -> Ids:
        """The rows that lack no input and no target."""
        return np.flatnonzero(~np.isnan(self.values)[:, self.having("input", "target")].any(axis=1))

    @property
    def left_out(self) -> int:
        return len(self.values) - len(self.complete)

    def find(self, key: str | int, argument: str) -> int:
        """The place of the column with this heading, or at this position from 0."""
        names, text = [column.name for column in self.columns], str(key).strip()
        found = [place for place, name in enumerate(names) if name == key]
        if isinstance(key, str) and not found:
            found = [place for place, name in enumerate(names) if name.casefold() == text.casefold()]
        if len(found) > 1:
            raise InvalidValue(argument, f"{len(found)} columns are headed '{key}'; give a position, from 0")
        with suppress(ValueError, IndexError):
            return found[0] if found else range(len(names))[int(text)]
        raise InvalidValue(argument, f"the table's {len(names):,} columns include no '{key}'; {suggest(text, names)}")

    def texts(self, place: int) -> list[str]:
        """A column's cells as they are written. Missing ones are empty."""
        words, cells = self.columns[place].words, self.values[:, place].tolist()
        return ["" if np.isnan(cell) else words[int(cell)] if words else spelt(cell) for cell in cells]

    def row_labels(self, places: Sequence[int]) -> list[str]:
        return [", ".join(filter(None, row)) for row in zip(*map(self.texts, places), strict=True)]

    def with_column(self, place: int, column: Column, cells: Floats | None = None) -> Dataset:
        values = self.values
        if cells is not None:
            values = values.copy()
            values[:, place] = cells
        return Dataset((*self.columns[:place], column, *self.columns[place + 1 :]), values, self.notes)

    def with_type(self, place: int, type_: Type) -> Dataset:
        old = self.columns[place]
        new, cells = old.replace(type=type_), None
        if type_ in ("text", "date") and old.role in ("input", "target"):
            new = new.replace(role="label")
        if old.type == "number" != type_:
            levels, codes = np.unique(self.values[:, place], return_inverse=True)
            new = new.replace(words=[spelt(level) for level in levels[~np.isnan(levels)].tolist()])
            cells = np.where(np.isnan(self.values[:, place]), np.nan, codes)
        elif type_ == "number" != old.type:
            try:
                new, cells = new.replace(words=()), np.array([float(text or "nan") for text in self.texts(place)])
            except ValueError:
                raise InvalidValue("", f"'{old.name}' holds words, which are no numbers; make it a category") from None
        return self.with_column(place, new, cells)

    def with_role(self, place: int, role: Role) -> Dataset:
        """What is learned from must be a number or a category, so text and dates become categories."""
        column = self.columns[place].replace(role=role)
        if role in ("input", "target") and column.type in ("text", "date"):
            column = column.replace(type="category")
        return self.with_column(place, column)

    def encoded(self, places: Iterable[int], most: int) -> tuple[list[str], Floats]:
        """Headings and numbers for the complete rows. A category gives a 0 or 1 for each word, or one for two words."""
        names, sources, wanted = list[str](), list[int](), list[int]()
        for place in places:
            column = self.columns[place]
            if len(column.words) > MAX_CLASSES:
                raise InvalidValue("", f"'{column.name}' has {len(column.words):,} values, too many for a category")
            levels = range(len(column.words) == 2, len(column.words))
            names += [f"{column.name}: {column.words[level]}" for level in levels] or [column.name]
            wanted += levels or [-1]
            sources += [place] * max(len(levels), 1)
        if len(names) * len(self.complete) > most:
            raise InvalidValue("", f"holds more than the limit of {most:,} numbers")
        cells = self.values[np.ix_(self.complete, np.array(sources, int))]
        return names, np.where(np.array(wanted) < 0, cells, cells == wanted)

    def __str__(self) -> str:
        """What is used, and what is not."""
        parts = [f"Predicts {self.listed(self.having('target'))} from {self.listed(self.having('input'))}."]
        return " ".join([*parts, *self.omissions()])

    def omissions(self) -> list[str]:
        parts = [f"Not used: {self.listed(unused)}."] if (unused := self.having("label", "ignored")) else []
        return [*parts, *([left_out_text(self.left_out)] if self.left_out else []), *self.notes]

    def listed(self, places: Sequence[int]) -> str:
        names = [self.columns[place].name[:40] for place in places[:_MOST_LISTED]]
        more = f" and {len(places) - len(names):,} more" if len(places) > len(names) else ""
        return ", ".join(names) + more if places else "nothing"


def left_out_text(rows: int) -> str:
    return f"Left out {counted(rows, 'row')} with missing values."


def spelt(number: float) -> str:
    return repr(number + 0.0).removesuffix(".0")


def levels_of(cells: Floats) -> Floats:
    return np.unique(cells[~np.isnan(cells)])


def numbers_classes(cells: Floats) -> bool:
    """Whether a column holds a few whole numbers that recur, other than those that mean off and on."""
    levels = levels_of(cells)
    few = 1 < len(levels) <= min(_MOST_NUMBERED_CLASSES, len(cells) / 3)
    return few and not (levels % 1).any() and levels.tolist() not in ([0, 1], [-1, 1], [-1, 0])
