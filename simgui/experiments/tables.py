"""Rows of numbers and text, as CSV and for reading."""

import math
from collections.abc import Iterable, Sequence

from simgui.experiments.values import is_number
from simgui.formats.sheets import heading_line


def csv_line(cells: Iterable[object]) -> str:
    """Numbers read back exactly, and text stays text in a spreadsheet."""
    return ",".join(map(_csv_cell, cells)) + "\n"


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else f"{cell:.6g}"
    return str(cell)


def aligned(rows: Sequence[Sequence[object]]) -> list[str]:
    texts = [list(map(cell_text, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in texts]


def _csv_cell(cell: object) -> str:
    if is_number(cell):
        return repr(cell).removesuffix(".0").replace("nan", "")
    return heading_line([str(cell)])[:-1]
