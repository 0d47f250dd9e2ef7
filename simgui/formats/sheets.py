"""Tables, in the forms that spreadsheets and people save. `docs/formats.md` lists them."""

import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile, islice, tee, zip_longest
from unicodedata import normalize

import numpy as np

from simgui.errors import FileError
from simgui.formats import disk
from simgui.formats.cells import rows_of, separated, table_text
from simgui.formats.layout import ROW_NAMES, Layout, from_text
from simgui.formats.numerals import is_missing, stands_for_number
from simgui.model.columns import Floats
from simgui.model.dataset import MAX_CLASSES, Column, Dataset, left_out_text, levels_of
from simgui.wording import counted

MAX_NUMBERS = 50_000_000
FILTER = "Tables (*.csv *.tsv *.txt *.data *.dat *.xlsx)"
_SUMMARY_ROWS = 4
_NUMBERS_AT_ONCE = 100_000
_FEWEST_NAMES, _FEWEST_SERIALS = 8, 20
TRUTHS = ("FALSE", "TRUE")
_ID = re.compile(r"(?i:(.*[\W_])?(id|identifier)|id[\W_].*|index|row ?(names?)?|no\.|nr\.?|unnamed: 0)|.*[a-z]I[dD]")
_PERSON = re.compile(r"(subj(ect)?|participant|patient|respondent)[\W_]*(no\.?|nr\.?|number|#)?", re.IGNORECASE)
_DAY = re.compile(r"day|when|dt", re.IGNORECASE)
_SPREADSHEET_DAYS = (25_569, 73_051)  # 1970 to 2100
_NAME = re.compile(r"((first|last|full|sur)[\W_]?)?name", re.IGNORECASE)
_DATED = re.compile(r"(.*[\W_])?(date|datetime|timestamp)", re.IGNORECASE)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{1,4}}([-/.])\d\d?\2\d{{1,4}}|\d{{4}}[-/]\d\d|\d\d?:\d\d|\d\d?\.?[- ]{_MONTH}|{_MONTH}[- ]\d+)([T:, -].*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Sheet:
    """The numbers of a table."""

    names: list[str]
    """A heading for each column of `values`."""
    values: Floats
    labels: list[str] | None = None
    """The text of each row, if the table has any."""
    notes: tuple[str, ...] = ()
    """What was left out."""


def read_dataset(path: disk.PathLike) -> Dataset:
    """Every column of a CSV, text or .xlsx file, with its type."""
    return _read(path, parse_dataset)


def read_sheet(path: disk.PathLike, *, gaps: bool = False) -> Sheet:
    """With `gaps`, the rows are points: one that lacks a number is left out and counted, and words are labels.

    Otherwise they are steps in time: a gap is an error, TRUE is 1, and other words are reported as unused.
    """
    return _read(path, partial(parse_sheet, gaps=gaps))


def read_points(path: disk.PathLike) -> Sheet:
    return read_sheet(path, gaps=True)


def parse_sheet(text: str, notes: tuple[str, ...] = (), *, gaps: bool = False) -> Sheet:
    data = parse_dataset(text, notes, gaps=gaps)
    columns = data.columns
    numeric = [place for place in data.having("input") if columns[place].words in ((), () if gaps else TRUTHS)]
    if not numeric:
        raise FileError("holds no column of numbers; give one row for each point, with commas between its numbers")
    values = data.values if len(numeric) == len(columns) else data.values[:, numeric]
    others = sorted(set(range(len(columns))) - set(numeric))
    worded = [place for place in others if columns[place].words and not _numbers_rows(columns[place])]
    labels, notes = data.row_labels(worded), data.notes
    if unused := [place for place in others if not columns[place].words or (not gaps and place in worded)]:
        notes += (f"Not used: {data.listed(unused)}.",)
    if len(kept := np.flatnonzero(~np.isnan(values).any(axis=1))) < len(values):
        if not gaps:
            row = int(np.isnan(values).any(axis=1).argmax()) + 1
            raise FileError(f"row {row:,} of the data lacks a TRUE or FALSE; fill it in")
        values, notes = values[kept], (left_out_text(len(values) - len(kept)), *notes)
        labels = labels and [labels[row] for row in kept.tolist()]
    if not len(values):
        raise FileError("every row has a missing value; fill them in")
    return Sheet([columns[place].name for place in numeric], values, labels if any(labels) else None, notes)


def parse_dataset(text: str, notes: tuple[str, ...] = (), *, gaps: bool = True) -> Dataset:
    if "\0" in text:
        raise FileError("is not plain text; save it again as CSV UTF-8")
    text, separator = separated(text.removeprefix("\ufeff"))
    layout = Layout(rows_of(text, separator), separator)
    numbers, words, skipped = array("d"), list[list[str]](), layout.skipped
    rows, ahead = tee(dropwhile(lambda row: row[0] < layout.first_line, rows_of(text, separator)))
    for (line, cells), later in zip_longest(rows, islice(ahead, _SUMMARY_ROWS, None)):
        is_total = later is None and words and layout.sums_up(line, cells, np.frombuffer(numbers), words)
        if is_total or (row := layout.numbers(line, cells, gaps)) is None:
            skipped.append(line)
            continue
        numbers.fromlist(row)
        words.append(layout.words(cells))
        if len(words) * len(layout.headings) > MAX_NUMBERS:
            raise FileError(f"holds more than the limit of {MAX_NUMBERS:,} numbers; split it")
    if not words:
        raise FileError("holds no column of numbers or words below its headings")
    notes += layout.notes
    if skipped:
        lines = ", ".join(map(str, skipped[:5])) + ", …" * (len(skipped) > 5)
        notes += (f"Skipped {counted(len(skipped), 'line')} of notes, headings or totals (line {lines}).",)
    by_place = dict(zip(layout.numeric, np.frombuffer(numbers).reshape(len(words), -1).T, strict=True))
    columns = {place: Column(name=name) for place, name in layout.headings.items()}
    for place, texts in zip(layout.textual, zip(*words, strict=True), strict=True):
        columns[place], by_place[place] = _worded(columns[place].name, texts)
        notes += _near_spellings(columns[place])
    data = Dataset(tuple(columns.values()), np.column_stack([by_place[place] for place in columns]), notes)
    return _with_labels(data)


def _numbers_rows(column: Column) -> bool:
    return column.name == ROW_NAMES and all(map(str.isdecimal, column.words))


def _read[Parsed](path: disk.PathLike, parse: Callable[[str, tuple[str, ...]], Parsed]) -> Parsed:
    try:
        return parse(*table_text(disk.read_bytes(disk.as_path(path), disk.MAX_FILE_BYTES)))
    except FileError as error:
        raise FileError(f"{path}: {error}") from None


def _worded(name: str, cells: Sequence[str]) -> tuple[Column, Floats]:
    """A column of text: a category if its words recur, and otherwise the names or dates of the rows."""
    spellings = {cell: normalize("NFC", from_text(cell)) for cell in set(cells) if not is_missing(cell)}
    words: tuple[str, ...]
    if {word.upper() for word in spellings.values()} <= set(TRUTHS):
        spellings, words = {cell: word.upper() for cell, word in spellings.items()}, TRUTHS
    else:
        words = tuple(sorted(set(spellings.values())))
    places = {word: float(place) for place, word in enumerate(words)}
    codes = np.array([places[spellings[cell]] if cell in spellings else np.nan for cell in cells])
    column = Column(name=name, type="category", words=words)
    if sum(bool(_DATE.fullmatch(word)) for word in words) > len(words) / 2:
        return column.replace(type="date", role="label"), codes
    lone = len(words) > min(max(np.isfinite(codes).sum() / 2, _FEWEST_NAMES), MAX_CLASSES)
    return column.replace(type="text", role="label") if lone or _NAME.fullmatch(name) else column, codes


def _near_spellings(column: Column) -> tuple[str, ...]:
    """They are not merged, since case can matter, as it does in genotypes."""
    first: dict[str, str] = {}
    for word in column.words if column.type == "category" else ():
        if (other := first.setdefault(normalize("NFKC", word).casefold().rstrip("."), word)) != word:
            return (f"In '{column.name[:40]}', '{other[:40]}' and '{word[:40]}' count as different values.",)
    return ()


def _numbers_people(column: Column, cells: Floats) -> bool:
    """Whether its whole numbers are those of subjects, who may have many rows each, or long serial numbers."""
    if column.words or not (column.name == "column 1" or _PERSON.fullmatch(column.name)):
        return False
    levels = levels_of(cells)
    if len(levels) < 3 or (levels % 1).any():
        return False
    return column.name != "column 1" or (levels[0] >= 10_000 and len(levels) >= max(0.8 * len(cells), _FEWEST_SERIALS))


def _numbers_days(column: Column, cells: Floats) -> bool:
    """Whether it holds dates such as 20240131, or a spreadsheet's count of days under a heading that says so."""
    if column.words or not (cells[0] >= _SPREADSHEET_DAYS[0]) or ((levels := levels_of(cells)) % 1).any():
        return False
    if _DAY.fullmatch(column.name) and _SPREADSHEET_DAYS[0] <= levels[0] <= levels[-1] <= _SPREADSHEET_DAYS[1]:
        return True
    parts = ((levels // 10_000, 1900, 2100), (levels // 100 % 100, 1, 12), (levels % 100, 1, 31))
    return len(levels) > 2 and all(((low <= part) & (part <= high)).all() for part, low, high in parts)


def _with_labels(data: Dataset) -> Dataset:
    """Columns of ids or dates name the rows, and those that are mostly empty are ignored."""
    empty = np.isnan(data.values).mean(axis=0) > 0.5
    for place, column in enumerate(data.columns):
        cells = data.values[:, place]
        if _ID.fullmatch(column.name):
            data = data.with_type(place, "text")
        elif _DATED.fullmatch(column.name) or _numbers_days(column, cells):
            data = data.with_type(place, "date")
        elif _numbers_people(column, cells) and len(data.having("input")) > 2:
            data = data.with_role(place, "label")
        elif empty[place]:
            data = data.with_role(place, "ignored")
    return data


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


def write_dataset(path: disk.PathLike, data: Dataset) -> None:
    """As CSV, with every row and column."""
    with disk.writing(path) as stream:
        stream.write(heading_line([column.name for column in data.columns]).encode())
        stream.writelines(map(str.encode, dataset_lines(data, ",")))


def dataset_lines(data: Dataset, separator: str) -> Iterator[str]:
    """One for each row, with nothing for a missing cell."""
    cells = (map(_as_text if column.words else str, data.texts(place)) for place, column in enumerate(data.columns))
    return (f"{separator.join(row)}\n" for row in zip(*cells, strict=True))


def parse_cells(text: str, *, numbers: bool) -> list[list[str]]:
    """The rows of some copied cells, with no guess at headings or types. An empty line is a row of missing cells.

    Without a tab they are one column, unless they are to be `numbers`, between which other separators may stand.
    """
    text, separator = separated(text) if numbers and "\t" not in text else (text, "\t")
    rows, spanned = list[list[str]](), 1
    for line, cells in rows_of(text, separator):
        rows += [[""]] * (line - spanned) + [list(map(from_text, cells))]
        spanned = line + 1 + sum(cell.count("\n") for cell in cells)
    return rows
