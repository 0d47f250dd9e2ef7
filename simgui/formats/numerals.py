"""Numbers as spreadsheets spell them: 0.5, 0,5, 1 234,5, 50%."""

import re
from collections.abc import Iterable

from simgui.errors import InvalidValue

_TIDY = str.maketrans({"−": "-", "–": "-", "\xa0": " ", "\u202f": " ", "’": "'"})
_SWAP_MARKS = str.maketrans(".,", ",.")
_NUMBER = re.compile(r"[-+]?(([1-9]\d{0,2}([, ']\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?( ?%)?")
_MISSING = re.compile(r"[-+]?(nan|inf(inity)?)|n/?a|null|[-?.–—]|<na>|#[\w/]+[!?]|#n/a", re.IGNORECASE)
_QUANTITY = re.compile(r"[-+(]?[$€£] ?[-\d.,]+\)?|\([\d.,]+\)|-?(\d+[.,]\d+ ?|\d+ )[^\d\s]{1,3}")


def readings(cell: str) -> dict[str, float]:
    """What a cell is worth under each decimal mark that fits it. Text has no reading."""
    text, found = cell.translate(_TIDY).strip().removeprefix("'"), {}
    for mark, spelling in ((".", text), (",", text.translate(_SWAP_MARKS))):
        if _NUMBER.fullmatch(spelling):
            found[mark] = float(re.sub("[, '%]", "", spelling)) / (100 if text.endswith("%") else 1)
    return found


def is_missing(cell: str) -> bool:
    return not (text := cell.strip()) or bool(_MISSING.fullmatch(text))


def stands_for_number(cell: str) -> bool:
    """Whether it is a number or takes the place of one, like NA or 5 cm. Such a cell is never a label."""
    text = cell.strip()
    return not text.startswith("'") and bool(readings(text) or _MISSING.fullmatch(text) or _QUANTITY.fullmatch(text))


class Numerals:
    """Reads the numbers of one table. Its clear cases, like 0,5, settle the unclear ones, like 1,234."""

    def __init__(self, sample: Iterable[str], usual_mark: str) -> None:
        seen = {mark for found in map(readings, sample) if len(found) == 1 for mark in found}
        self._settled = len(seen) == 1
        self._mark = seen.pop() if self._settled else usual_mark

    def with_points(self, cells: list[str]) -> list[str]:
        """The cells, spelt so that `float` reads the plain ones and refuses the others."""
        if self._mark == ".":
            return cells
        return [cell.replace(".", "?").replace(",", ".") for cell in cells]

    def read(self, cell: str) -> float:
        found, text = readings(cell), cell.strip()[:40]
        if not found:
            problem = f"{text!r} is not a number; correct it" if text else "is empty; fill it in"
            raise InvalidValue("", f"{problem} or remove the row")
        if len(set(found.values())) == 1:
            return found.popitem()[1]
        if self._settled or self._mark in text:
            return found[self._mark]
        small, large = sorted(found.values(), key=abs)
        raise InvalidValue("", f"{text!r} could be {small:g} or {large:.0f}; write {large:.0f}, or add a final 0")
