"""Tables of numbers as CSV, in the forms that spreadsheets and people save. `docs/formats.md` lists them."""

import csv
import io
import math
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile, islice, tee, zip_longest

import numpy as np

from simgui.errors import FileError, InvalidValue
from simgui.formats import disk
from simgui.formats.numerals import Numerals, readings, stands_for_number
from simgui.model.columns import Floats

MAX_COLUMNS = 100_000
MAX_NUMBERS = 50_000_000
_SEPARATORS = "\t;, |"
_NOTE = re.compile(r"[^\W\d]\S* |```")
_SUMMARY = re.compile(r"(grand |column )?(totals?|sums?|(?P<mean>averages?|means?|avg))\W*", re.IGNORECASE)
_SUMMARY_ROWS = 4
_YEARS = range(1800, 2200)
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 20_000
_NUMBERS_AT_ONCE = 100_000
_Row = tuple[int, list[str]]
"""A line number and the cells on that line."""


@dataclass(frozen=True, eq=False)
class Sheet:
    names: list[str]
    """A heading for each column of `values`."""
    values: Floats
    labels: list[str] | None = None
    """The text of each row, if the table has any."""


def read_sheet(path: disk.PathLike) -> Sheet:
    text = disk.read_text(path)
    try:
        return parse_sheet(text)
    except FileError as error:
        raise FileError(f"{path}: {error}") from None


def parse_sheet(text: str) -> Sheet:
    text = text.removeprefix("\ufeff")
    if "\0" in text:
        raise FileError("is not plain text; save it again as CSV UTF-8")
    separator = max(_SEPARATORS, key=lambda separator: _numbers_in_sample(text, separator))
    layout = _Layout(_sample(_rows(text, separator)), separator)
    numbers, labels = array("d"), list[str]()
    rows, ahead = tee(dropwhile(lambda row: row[0] < layout.first_line, _rows(text, separator)))
    for (line, cells), later in zip_longest(rows, islice(ahead, _SUMMARY_ROWS, None)):
        if later is None and labels and layout.sums_up(line, cells, np.frombuffer(numbers), labels):
            continue
        if row := layout.numbers(line, cells):
            numbers.fromlist(row)
            labels.append(layout.label(cells))
        if len(numbers) > MAX_NUMBERS:
            raise FileError(f"holds more than the limit of {MAX_NUMBERS:,} numbers; split it")
    return Sheet(layout.names, np.frombuffer(numbers).reshape(len(labels), -1), labels if any(labels) else None)


def sheet_text(names: Sequence[str], values: Floats, labels: Sequence[str] | None = None) -> str:
    return "".join(_parts(names, values, labels))


def write_sheet(path: disk.PathLike, names: Sequence[str], values: Floats, labels: Sequence[str] | None = None) -> None:
    with disk.writing(path) as stream:
        stream.writelines(part.encode() for part in _parts(names, values, labels))


def heading_line(names: Sequence[str]) -> str:
    return ",".join(map(_as_text, names)) + "\n"


def number_lines(values: Floats) -> str:
    """A line for each row, with the shortest spellings that read back exactly."""
    text = "".join([",".join(map(repr, row)) + "\n" for row in values.tolist()])
    return text.replace(".0,", ",").replace(".0\n", "\n")


def _parts(names: Sequence[str], values: Floats, labels: Sequence[str] | None) -> Iterator[str]:
    yield heading_line(names if labels is None else [*names, "label"])
    values, size = np.asarray(values, float), max(1, _NUMBERS_AT_ONCE // max(1, len(names)))
    for start in range(0, len(values), size):
        text = number_lines(values[start : start + size])
        if labels is not None:
            pairs = zip(text.splitlines(), labels[start : start + size], strict=True)
            text = "".join(f"{line},{_as_text(label)}\n" for line, label in pairs)
        yield text


def _as_text(text: str) -> str:
    """A leading apostrophe keeps spreadsheets, and our reader, from taking text for a formula or a number."""
    if text.lstrip().startswith(tuple("=+-@'#")) or stands_for_number(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def _from_text(cell: str) -> str:
    return cell.strip().removeprefix("'")


def _rows(text: str, separator: str) -> Iterator[_Row]:
    lines = (match[0] for match in re.finditer(r"[^\r\n]*(?:\r\n?|\n|$)", text))
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            if len(cells) > MAX_COLUMNS:
                raise FileError(f"line {line}: has more than the limit of {MAX_COLUMNS:,} columns")
            if reader.line_num > line and any(cell.count(separator) > 1 and "\n" in cell for cell in cells):
                raise FileError(f'line {line}: a quote (") is not closed; add or remove one')
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise FileError(f'line {line}: a cell is too long; check for a quote (") that is not closed') from None


def _sample(rows: Iterator[_Row]) -> list[_Row]:
    """The first rows, from which the layout of the whole is judged."""
    sample, size = [], 0
    for row in islice(rows, _SAMPLE_ROWS):
        sample.append(row)
        size += len(row[1])
        if size > _SAMPLE_CELLS and len(sample) > 3:
            break
    return sample


def _numbers_in_sample(text: str, separator: str) -> int:
    lines = islice(io.StringIO(text[:50_000], newline=None), _SAMPLE_ROWS)
    rows = [[bool(readings(cell.strip(' "'))) for cell in line.strip().split(separator)] for line in lines]
    # Spaces also stand inside headings and labels, so they count only on lines that begin with a number.
    return sum(sum(row) for row in rows if separator != " " or row[0])


class _Layout:
    """Where a table starts, which columns hold numbers and which text, and what they are called."""

    def __init__(self, sample: list[_Row], separator: str) -> None:
        self._width = max((len(cells) for _, cells in sample), default=0)
        sample = [(line, self._padded(cells)) for line, cells in sample]
        self._numeric, self._textual = _kinds_of_column([cells for _, cells in sample])
        start = self._start(sample)
        start += self._has_numbers_for_headings(sample, start)
        self.first_line, body = sample[start][0], [cells for _, cells in sample[start:]]
        self._unused = sorted(set(range(self._width)) - {*self._numeric, *self._textual})
        self._header = self._checked_header(sample[start - 1][1] if start else [], body, separator)
        if self._has_row_numbers(self._header, body):
            self._numeric.pop(0)
        headings = (_from_text(self._header[column].removeprefix("#")) for column in self._numeric)
        self.names = [heading or f"column {number}" for number, heading in enumerate(headings, 1)]
        cells = (cells[column] for cells in body for column in self._numeric)
        self._numerals = Numerals(cells, usual_mark="," if separator == ";" else ".")

    def numbers(self, line: int, cells: list[str]) -> list[float]:
        """The numbers of one row; none for a comment, a note or a repeated header."""
        cells = self._padded(cells)
        try:
            row = list(map(float, self._numerals.with_points([cells[column] for column in self._numeric])))
        except ValueError:
            row = []
        if not row or not math.isfinite(sum(row)):
            if cells == self._header or self._is_remark(cells):
                return []
            row = [self._number(line, column, cells[column]) for column in self._numeric]
        for column in chain(self._unused, range(self._width, len(cells))):
            if stands_for_number(cells[column]):
                raise FileError(
                    f"line {line}, column {column + 1}: holds {cells[column].strip()[:40]!r} where most rows "
                    "have nothing; give every row the same columns"
                )
        return row

    def sums_up(self, line: int, cells: list[str], numbers: Floats, labels: list[str]) -> bool:
        """Whether one of the last rows holds the totals or the means of those above it."""
        cells, above = self._padded(cells), numbers.reshape(len(labels), -1)
        word = next(filter(None, (_SUMMARY.fullmatch(cell.strip()) for cell in cells)), None)
        if word and self.label(cells) and self.label(cells) in labels:  # a class that happens to have such a name
            return False
        if word and not word["mean"]:
            return True
        given = [list(readings(cells[column]).values()) for column in self._numeric]
        with np.errstate(all="ignore"):
            pairs = zip(given, above.mean(axis=0) if word else above.sum(axis=0), strict=True)
            agree = [np.isclose(own, value, rtol=0.01 if word else 1e-9).any() for own, value in pairs if own]
        # Patterns such as 1 0, 0 1, 1 1 add up by chance, so without a word it takes more.
        if not word and len(agree) > 1 and all(agree) and (np.count_nonzero(above, axis=0) > 2).all():
            raise FileError(f"line {line}: looks like a row of totals; remove it, or if it is data, move it to the top")
        return bool(word and (all(agree) or len(agree) < len(given)))

    def label(self, cells: list[str]) -> str:
        cells = self._padded(cells)
        return ", ".join(filter(None, [_from_text(cells[column]) for column in self._textual]))

    def _padded(self, cells: list[str]) -> list[str]:
        return cells + [""] * (self._width - len(cells))

    def _number(self, line: int, column: int, cell: str) -> float:
        try:
            if math.isfinite(number := self._numerals.read(cell)):
                return number
            raise InvalidValue("", f"{cell.strip()[:40]!r} is too large; correct it")
        except InvalidValue as error:
            raise FileError(f"line {line}, column {column + 1}: {error}") from None

    def _start(self, sample: list[_Row]) -> int:
        """The first row of data, sound or not: a faulty one must be reported, not taken for the header."""
        shares = [np.mean([stands_for_number(cells[column]) for column in self._numeric]) for _, cells in sample]
        start = int(np.argmax(shares))
        if self._has_row_numbers(sample[start - 1][1], [cells for _, cells in sample[start:]]) and start:
            return start
        while start and shares[start - 1] > 0 and not self._is_mostly_text(sample[start - 1][1]):
            start -= 1
        return start

    def _checked_header(self, above: list[str], body: list[list[str]], separator: str) -> list[str]:
        """The headings in the row above the data, which are blank if that row is a title or there is none."""
        above = above[1:] if separator == " " and above[:1] == ["#"] else above  # as NumPy writes it
        filled, first = sum(map(bool, map(str.strip, above))), body[0]
        if filled > 1 or len(self._numeric) == 1:
            return self._padded(above)
        if filled and separator == "," and all(len(cells) == 2 and readings(",".join(cells)) for cells in body):
            raise FileError(
                f"line {self.first_line}: {','.join(first)!r} could be one number or two; "
                "give each column a heading, and write decimals with a point"
            )
        return self._padded([])

    def _has_numbers_for_headings(self, sample: list[_Row], start: int) -> bool:
        """Whether the first row counts evenly, as years and channels do, and is unlike the rows below it."""
        (line, top), body = sample[start], [cells for _, cells in sample[start + 1 :]]
        headed = start and sum(map(bool, map(str.strip, sample[start - 1][1]))) > 1
        if headed or not body or not (counted := self._counted(top)) or any(map(self._counted, body)):
            return False
        below = [value for cells in body for column in self._numeric for value in readings(cells[column]).values()]
        apart = not any(counted[0] <= value <= counted[-1] for value in below)
        cornered = self._textual and not self.label(top) and all(map(self.label, body))
        if cornered or (apart and counted[0] in _YEARS and counted[-1] in _YEARS):
            return True
        whole = any(cells[column].strip().isdecimal() for cells in body for column in self._numeric)
        if len(counted) > 2 and (not whole or (apart and len(body) > 2)):
            shown = ", ".join(map(str, counted[:3]))
            raise FileError(f"line {line}: {shown} could be headings or data; head the columns with words")
        return False

    def _counted(self, cells: list[str]) -> list[int]:
        """Its numbers, if they are whole and rise in equal steps."""
        texts = [cells[column].strip() for column in self._numeric]
        numbers = [int(text) for text in texts] if all(text.isdecimal() and len(text) < 10 for text in texts) else []
        steps = set(np.diff(numbers).tolist())
        return numbers if len(steps) == 1 and min(steps) > 0 else []

    def _is_mostly_text(self, cells: list[str]) -> bool:
        filled = [stands_for_number(cells[column]) for column in self._numeric if cells[column].strip()]
        return sum(filled) < len(filled) / 2

    def _has_row_numbers(self, header: list[str], body: list[list[str]]) -> bool:
        """Whether the first column has no heading and only counts the rows, as pandas and R write it."""
        if self._numeric[0] or len(self._numeric) < 2 or header[0].strip() or not header[1].strip():
            return False
        return all(cells[0].isdecimal() for cells in body) and len({cells[0] for cells in body}) == len(body)

    def _is_remark(self, cells: list[str]) -> bool:
        filled = [cell.strip() for cell in cells if cell.strip()]
        if stands_for_number(filled[0]):
            return False
        is_note = len(filled) == 1 and len(self._numeric) > 1 and bool(_NOTE.match(filled[0]))
        return is_note or (filled[0].startswith("#") and cells[0].strip() == filled[0] and 0 not in self._textual)


def _kinds_of_column(rows: list[list[str]]) -> tuple[list[int], list[int]]:
    """The columns that hold numbers, and those that hold text."""
    kinds = [{column: stands_for_number(cell) for column, cell in enumerate(row) if cell.strip()} for row in rows]
    kinds = [row for row in kinds if any(row.values())]
    numbers = Counter(column for row in kinds for column in row if row[column])
    texts = Counter(column for row in kinds for column in row if not row[column])
    textual = sorted(column for column in texts if texts[column] > numbers[column])
    numeric = sorted(column for column in numbers if texts[column] <= numbers[column] >= len(kinds) / 2)
    if not numeric:
        raise FileError("holds no column of numbers; give one row for each point, with commas between its numbers")
    return numeric, textual
