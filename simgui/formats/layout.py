"""Finds the table among rows of cells: its headings, its columns, and the notes and totals around it."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from simgui.errors import FileError, InvalidValue
from simgui.formats.cells import Row
from simgui.formats.numerals import Numerals, is_missing, readings, stands_for_number
from simgui.model.columns import Floats

ROW_NAMES = "row names"
"""The heading given to the first column that pandas and R write without one."""
_NOTE = re.compile(r"[^\W\d]\S* |```")
_SUMMARY = re.compile(r"(grand |column )?(totals?|sums?|(?P<mean>averages?|means?|avg))\W*", re.IGNORECASE)
_NEAR_NUMBER = re.compile(r"[<>≤≥~]=? ?-?[\d.,]+|-?[\dO]*[.,]\d+")
_YEARS = range(1800, 2200)
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 20_000
_ENOUGH_ROWS = 10


def from_text(cell: str) -> str:
    return cell.strip().removeprefix("'")


class Layout:
    """Where a table starts, which columns hold numbers and which text, and what they are called."""

    def __init__(self, rows: Iterator[Row], separator: str) -> None:
        sample = _sample(rows)
        self._width = max((len(cells) for _, cells in sample), default=0)
        sample = [(line, self._padded(cells)) for line, cells in sample]
        self.numeric, self.textual = _kinds_of_column([cells for _, cells in sample])
        start = self._start(sample) if self.numeric else _start_of_words(sample)
        start += self._has_numbers_for_headings(sample, start)
        self.notes: tuple[str, ...] = ()
        """Any doubt about which row holds the headings."""
        start -= self._has_data_for_headings(sample, start)
        self.first_line, body = sample[start][0], [cells for _, cells in sample[start:]]
        self._header = self._checked_header(sample[start - 1][1] if start else [], body, separator)
        above = sample[: start - any(self._header)]
        self.skipped = [line for line, cells in above if any(map(readings, cells))]
        """The lines that may have been meant as data."""
        if _lacks_corner(self._header, body):
            self._header = [ROW_NAMES, *self._header[:-1]]
        for column in set(range(self._width)) - {*self.numeric, *self.textual}:
            if self._header[column].strip():  # a headed column may be all but empty
                worded = any(cells[column].strip() and not stands_for_number(cells[column]) for cells in body)
                (self.textual if worded else self.numeric).append(column)
        self._unused = sorted(set(range(self._width)) - {*self.numeric, *self.textual})
        self.headings = {
            column: from_text(self._header[column].removeprefix("#")) or f"column {number}"
            for number, column in enumerate(sorted(self.numeric + self.textual), 1)
        }
        if self.numeric and self._has_row_numbers(self._header, body):
            self.headings[0] = ROW_NAMES
        cells = (cells[column] for cells in body for column in self.numeric)
        self._numerals = Numerals(cells, usual_mark="," if separator == ";" else ".")

    def numbers(self, line: int, cells: list[str], gaps: bool) -> list[float] | None:
        """The numbers of one row, with NaN for any `gaps`. None for a comment, a note or a repeated header."""
        cells = self._padded(cells)
        try:
            row = list(map(float, self._numerals.with_points([cells[column] for column in self.numeric])))
        except ValueError:
            row = []
        if not row or not math.isfinite(sum(row)):
            if cells == self._header or self._is_remark(cells):
                return None
            row = [self._number(line, column, cells[column], gaps) for column in self.numeric]
        for column in chain(self._unused, range(self._width, len(cells))):
            if stands_for_number(cells[column]):
                raise FileError(
                    f"line {line}, column {column + 1}: holds {cells[column].strip()[:40]!r} where most rows "
                    "have nothing; give every row the same columns"
                )
        return row

    def words(self, cells: list[str]) -> list[str]:
        return [cells[column] if column < len(cells) else "" for column in self.textual]

    def sums_up(self, line: int, cells: list[str], numbers: Floats, words: list[list[str]]) -> bool:
        """Whether one of the last rows holds the totals or the means of those above it."""
        cells, above = self._padded(cells), numbers.reshape(len(words), -1)
        word = next(filter(None, (_SUMMARY.fullmatch(cell.strip()) for cell in cells)), None)
        if word and any(word[0] in map(str.strip, row) for row in words):  # a class that has such a name
            return False
        if word and not word["mean"]:
            return True
        given = [list(readings(cells[column]).values()) for column in self.numeric]
        with np.errstate(all="ignore"):
            pairs = zip(given, above.mean(axis=0) if word else above.sum(axis=0), strict=True)
            agree = [np.isclose(own, value, rtol=0.01 if word else 1e-9).any() for own, value in pairs if own]
        # Patterns such as 1 0, 0 1, 1 1 add up by chance, so without a word it takes more.
        if not word and len(agree) > 1 and all(agree) and (np.count_nonzero(above, axis=0) > 2).all():
            raise FileError(f"line {line}: looks like a row of totals; remove it, or if it is data, move it to the top")
        return bool(word and (all(agree) or len(agree) < len(given)))

    def _padded(self, cells: list[str]) -> list[str]:
        return cells + [""] * (self._width - len(cells))

    def _number(self, line: int, column: int, cell: str, gaps: bool) -> float:
        if gaps and is_missing(cell):
            return math.nan
        try:
            if math.isfinite(number := self._numerals.read(cell)):
                return number
            raise InvalidValue("", f"{cell.strip()[:40]!r} is too large; correct it")
        except InvalidValue as error:
            raise FileError(f"line {line}, column {column + 1}: {error}") from None

    def _start(self, sample: list[Row]) -> int:
        """The first row of data, sound or not: a faulty one must be reported, not taken for the header."""
        shares = [np.mean([stands_for_number(cells[column]) for column in self.numeric]) for _, cells in sample]
        start = int(np.argmax(shares))
        if self._has_row_numbers(sample[start - 1][1], [cells for _, cells in sample[start:]]) and start:
            return start
        while start and shares[start - 1] > 0 and not self._is_mostly_text(sample[start - 1][1]):
            start -= 1
        while (
            start > 1
            and not _filled(sample[start - 1][1], self.numeric)
            and _filled(sample[start - 2][1], self.numeric)
        ):
            start -= 1  # a first row that lacks all its numbers
        return start

    def _checked_header(self, above: list[str], body: list[list[str]], separator: str) -> list[str]:
        """The headings in the row above the data, which are blank if that row is a title or there is none."""
        above = above[1:] if separator == " " and above[:1] == ["#"] else above  # as NumPy writes it
        filled, first = sum(map(bool, map(str.strip, above))), body[0]
        if (
            filled > 1
            or len(self.numeric) + len(self.textual) == 1
            or len(self.numeric) == _filled(self._padded(above), self.numeric)
        ):
            return self._padded(above)
        if filled and separator == "," and all(len(cells) == 2 and readings(",".join(cells)) for cells in body):
            raise FileError(
                f"line {self.first_line}: {','.join(first)!r} could be one number or two; "
                "give each column a heading, and write decimals with a point"
            )
        return self._padded([])

    def _has_numbers_for_headings(self, sample: list[Row], start: int) -> bool:
        """Whether the first row counts evenly, as years and channels do, and is unlike the rows below it."""
        (line, top), body = sample[start], [cells for _, cells in sample[start + 1 :]]
        headed = start and sum(map(bool, map(str.strip, sample[start - 1][1]))) > 1
        if not headed and len(body) >= _ENOUGH_ROWS and self._counts_columns(line, top, body):
            return True
        if headed or not body or not (counted := self._counted(top)) or any(map(self._counted, body)):
            return False
        below = [value for cells in body for column in self.numeric for value in readings(cells[column]).values()]
        apart = not any(counted[0] <= value <= counted[-1] for value in below)
        cornered = self.textual and not _filled(top, self.textual) and all(_filled(row, self.textual) for row in body)
        if cornered or (apart and counted[0] in _YEARS and counted[-1] in _YEARS):
            return True
        whole = any(cells[column].strip().isdecimal() for cells in body for column in self.numeric)
        if len(counted) > 2 and (not whole or (apart and len(body) > 2)):
            shown = ", ".join(map(str, counted[:3]))
            raise FileError(f"line {line}: {shown} could be headings or data; head the columns with words")
        return False

    def _has_data_for_headings(self, sample: list[Row], start: int) -> bool:
        """Whether the row above `start` looks like faulty data, and has headings above it. Either alone is noted."""
        columns = self.numeric + self.textual
        if not (start and self.numeric and _filled(sample[start - 1][1], self.numeric)):
            return False
        line, top = sample[start - 1]
        body, words = [cells for _, cells in sample[start:] if cells != top], [top[n].strip() for n in self.numeric]
        signs = [word for word in words if _NEAR_NUMBER.fullmatch(word) or len(words) == words.count(word) > 1]
        signs += [top[n] for n in self.textual if top[n].strip() and any(cells[n] == top[n] for cells in body)]
        before, above = sample[max(start - 2, 0)]
        headed = before == line - 1 and _filled(above, columns) == len(columns) and not above[0].startswith("#")
        if signs and not headed:
            self.notes = (f"Took line {line} as headings, though {signs[0].strip()[:40]!r} looks like data.",)
        elif headed and not signs and above != top:
            self.notes = (
                f"Took line {line} as headings, and not line {before}; if that is wrong, remove line {line}.",
            )
        return bool(signs and headed)

    def _counts_columns(self, line: int, top: list[str], body: list[list[str]]) -> bool:
        """Whether the first row is 0, 1, 2 and so on, as pandas heads columns that have no names."""
        cells = [cell.strip() for cell in top[not top[0] :]]
        if len(cells) < 2 or cells != list(map(str, range(len(cells)))) or top in body:
            return False
        unlike = any(not any(row[column].strip().isdecimal() for row in body) for column in range(1, len(top)))
        if not top[0] or len(cells) + unlike > 3:
            return True
        if unlike or (len(cells) > 2 and not any(map(self._counted, body))):
            raise FileError(f"line {line}: {', '.join(cells)} could be headings or data; head the columns with words")
        return False

    def _counted(self, cells: list[str]) -> list[int]:
        """Its numbers, if they are whole and rise in equal steps."""
        texts = [cells[column].strip() for column in self.numeric]
        numbers = [int(text) for text in texts] if all(text.isdecimal() and len(text) < 10 for text in texts) else []
        steps = set(np.diff(numbers).tolist())
        return numbers if len(steps) == 1 and min(steps) > 0 else []

    def _is_mostly_text(self, cells: list[str]) -> bool:
        filled = [stands_for_number(cells[column]) for column in self.numeric if cells[column].strip()]
        return sum(filled) < len(filled) / 2

    def _has_row_numbers(self, header: list[str], body: list[list[str]]) -> bool:
        """Whether the first column has no heading and only counts the rows, as pandas and R write it."""
        if self.numeric[0] or len(self.numeric) < 2 or header[0].strip() or not header[1].strip():
            return False
        return all(cells[0].isdecimal() for cells in body) and len({cells[0] for cells in body}) == len(body)

    def _is_remark(self, cells: list[str]) -> bool:
        filled = [cell.strip() for cell in cells if cell.strip()]
        if stands_for_number(filled[0]):
            return False
        is_note = (
            len(filled) == 1 and len(self.headings) > 1 + (len(self.numeric) == 1) and bool(_NOTE.match(filled[0]))
        )
        return is_note or (filled[0].startswith("#") and cells[0].strip() == filled[0] and 0 not in self.textual)


def _sample(rows: Iterator[Row]) -> list[Row]:
    """The first rows, from which the layout of the whole is judged."""
    sample, size = [], 0
    for row in islice(rows, _SAMPLE_ROWS):
        sample.append(row)
        size += len(row[1])
        if size > _SAMPLE_CELLS and len(sample) > 3:
            break
    return sample


def _filled(cells: list[str], columns: list[int]) -> int:
    return sum(bool(cells[column].strip()) for column in columns)


def _kinds_of_column(rows: list[list[str]]) -> tuple[list[int], list[int]]:
    """The columns that hold numbers, and those that hold text."""
    kinds = [{column: stands_for_number(cell) for column, cell in enumerate(row) if cell.strip()} for row in rows]
    gaps = Counter(column for row in rows for column, cell in enumerate(row) if cell.strip() and is_missing(cell))
    counted = [row for row in kinds if any(row.values())]
    if len(counted) < len(kinds) / 4 and len(kinds) > _ENOUGH_ROWS:
        counted = kinds
    numbers = Counter(column for row in counted for column in row if row[column])
    texts = Counter(column for row in counted or kinds for column in row if not row[column])
    # A stray word among numbers is a slip, to be reported. More of them, as in ticket numbers, make it text.
    textual = sorted(
        column
        for column, count in texts.items()
        if count > min(max(numbers[column] - gaps[column], 1 if gaps[column] else 0), 3 + len(counted) / 10)
    )
    return sorted(
        column for column in numbers if column not in textual and numbers[column] >= len(counted) / 2
    ), textual


def _start_of_words(sample: list[Row]) -> int:
    """In a table without numbers, the first full row is the header unless its words recur below."""
    widths = [sum(map(bool, map(str.strip, cells))) for _, cells in sample]
    if len(sample) < 2 or max(widths) < 2 or (top := widths.index(max(widths))) == len(sample) - 1:
        raise FileError("holds no column of numbers; give one row for each point, with commas between its numbers")
    header, body = sample[top][1], [cells for _, cells in sample[top + 1 :] if cells != sample[top][1]]
    return top + (not any(word and word == cells[column] for cells in body for column, word in enumerate(header)))


def _lacks_corner(header: list[str], body: list[list[str]]) -> bool:
    """Whether only the row names have no heading, so that the others stand one to the left, as R writes them."""
    names = [cells[0] for cells in body]
    named = len(set(names)) == len(names) > 1 and all(name.isdecimal() or not readings(name) for name in names)
    return named and len(header) > 2 and all(header[:-1]) and not header[-1] and all(cells[-1] for cells in body)
