"""Simbrain's tables of numbers, as stimuli."""

import csv

from simgui import rules
from simgui.errors import FileError, InvalidValue
from simgui.simbrain.draft import Draft, Source
from simgui.simbrain.lines import content_lines
from simgui.simbrain.markup import Node, as_number

Rows = list[list[float]]
_FOR_EVER = 1e6


def add_table(draft: Draft, name: str, rows: Rows, current: float = 0, *, plays: bool) -> Source | None:
    """Add a table stimulus, or report why not and return None.

    `rows` is rows by columns, and short rows are padded with 0. It starts at the row `current`, counted from 0,
    and moves on by a row at each step if it `plays`.
    """
    width = max(map(len, rows), default=0)
    draft.budget.spend_elements(width * len(rows) - sum(map(len, rows)))
    try:
        table = rules.Table(
            values=tuple((*row, *[0.0] * (width - len(row))) for row in rows),
            first=int(current) % max(len(rows), 1) + 1,
            hold=_FOR_EVER,
        )
    except InvalidValue:
        draft.report.add("Tables that are empty or hold over a million numbers are left out", name)
        return None
    if not plays:
        draft.report.add("A table stays at one row; select it and change its first row to show another", name)
    source = draft.add_source(name, table)
    source.plays = plays
    return source


def rows_of(array: Node) -> Rows:
    """A Java array of arrays, as rows of numbers."""
    return [row.numbers() for row in array.items()]


def csv_rows(text: str) -> Rows:
    """Comma-separated text as rows of numbers. An empty cell is 0."""
    try:
        lines = csv.reader(line for _, line in content_lines(text))
        return [[as_number(cell.strip() or "0", "each cell") for cell in cells] for cells in lines]
    except csv.Error as error:
        raise FileError(f"is not a table of numbers: {error}") from None
