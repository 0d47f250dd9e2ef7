"""Turns a spreadsheet or a text file into rows of cells."""

import csv
import io
import math
import re
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

lazy from charset_normalizer import from_bytes
lazy from openpyxl import load_workbook

from simgui.errors import FileError
from simgui.formats import disk
from simgui.formats.numerals import readings
from simgui.progress import report

MAX_COLUMNS = 100_000
_MOST_SHEET_ROWS = 2**20
MAX_SHEET_CELLS = 10_000_000
Row = tuple[int, list[str]]
"""A line number and the cells on that line."""
_UNIT_SEPARATOR = "\x1f"
"""Ends each cell of a workbook, which cannot hold it, so that no separator has to be guessed."""
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 50, 20_000


def table_text(data: bytes) -> tuple[str, tuple[str, ...]]:
    """The content of a file as text, and a note if that is not all of it."""
    if data.startswith(b"PK\3\4"):
        return _workbook_text(data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise FileError("is an old or encrypted Excel workbook; save it again as .xlsx or CSV")
    # A table is unlike prose, so the library's ranking is no guide: take the strictest encoding that fits.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    match = next((each for name in _ENCODINGS for each in matches if name in each.could_be_from_charset), None)
    if match is None:
        raise FileError("is not plain text; save it again as CSV UTF-8")
    return str(match), ()


class _Sheet(NamedTuple):
    title: str
    text: str
    size: int
    rows_with_numbers: int
    cells_side_by_side: int
    """Those that share their row with another, as lines of prose do not."""


def _workbook_text(data: bytes) -> tuple[str, tuple[str, ...]]:
    """That of the first sheet with numbers, unless an earlier one is a larger table. So notes are passed over."""
    found, size = list[_Sheet](), 0
    try:
        if sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist()) > disk.MAX_FILE_BYTES:
            raise FileError(f"unpacks to more than the limit of {disk.MAX_FILE_BYTES // 10**6:,} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no cells
            sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
            for sheet in (each for each in sheets if each.sheet_state == "visible"):
                found.append(_read_sheet(sheet, size))
                size += found[-1].size
                if found[-1].rows_with_numbers > 1:
                    break
    except zipfile.BadZipFile, LookupError, ValueError, TypeError, SyntaxError, OSError, RuntimeError, zlib.error:
        raise FileError("is not a sound .xlsx workbook; save it again as .xlsx or CSV") from None
    if not (found := [each for each in found if each.text.strip()]):
        return "", ()
    chosen = max(found, key=lambda each: (each.cells_side_by_side, each.rows_with_numbers))
    return chosen.text, (f"Read only the sheet '{chosen.title}'.",) * (len(sheets) > 1)


def _read_sheet(sheet: Any, cells_before: int) -> _Sheet:
    text, size, with_numbers, side_by_side = io.StringIO(), 0, 0, 0
    writer = csv.writer(text, delimiter=_UNIT_SEPARATOR)
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > _MOST_SHEET_ROWS:  # a damaged row number, up to which the library would give empty rows
            raise ValueError(number)
        writer.writerow((*row, None))
        with_numbers += any(isinstance(cell, int | float) for cell in row)
        side_by_side += filled if (filled := len(row) - row.count(None)) > 1 else 0
        if (size := size + len(row) + 1) + cells_before > MAX_SHEET_CELLS:
            raise FileError(f"has more than the limit of {MAX_SHEET_CELLS:,} cells; save it as CSV")
        report((size + cells_before) / MAX_SHEET_CELLS)
    return _Sheet(sheet.title, text.getvalue(), size, with_numbers, side_by_side)


def separated(text: str) -> tuple[str, str]:
    """The text with any padding removed, and what stands between its cells."""
    if _UNIT_SEPARATOR in text:
        return text, _UNIT_SEPARATOR
    lines = list(islice(filter(str.strip, _lines(text[:_SAMPLE_CHARACTERS])), _SAMPLE_LINES))
    separator = max("\t;,|", key=lambda each: _fit(lines, each))
    if _fit([" ".join(line.split()) for line in lines], " ") > _fit(lines, separator):
        return re.sub(r"(?m)^ +| +(?=\r?$)", "", text.replace("\t", " ")), " "
    if separator == "\t" and "\t\t" in text:
        cells = [line.split("\t") for line in text.splitlines() if line.strip()]
        if len(set(map(len, cells))) > 1 and len({sum(map(bool, row)) for row in cells}) == 1:
            return re.sub("\t+", "\t", text), "\t"
    return text, separator


def rows_of(text: str, separator: str) -> Iterator[Row]:
    """Those that hold anything."""
    reader, line = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True), 1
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


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r"[^\r\n]*(?:\r\n?|\n|$)", text))


def _fit(lines: list[str], separator: str) -> tuple[int, int]:
    """How many numbers a separator lays bare, and how many lines it cuts into the usual number of cells."""
    rows = [next(csv.reader([line.strip()], delimiter=separator, skipinitialspace=True)) for line in lines]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    even = max(widths.values(), default=0)
    if separator == " ":  # spaces also stand inside headings and names
        if even < min(len(lines), 2):
            return 0, 0
        rows = [row for row in rows if readings(row[0]) or even >= 0.9 * len(lines)]
    return sum(bool(readings(cell)) for row in rows for cell in row), even
