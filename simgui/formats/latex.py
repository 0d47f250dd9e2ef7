"""Typesets LaTeX formulas as outlines, which need no fonts and hold none of the user's text."""

import functools
from typing import NamedTuple
from xml.etree import ElementTree

lazy import ziamath
lazy from ziamath.tex import tex2mml

from simgui.errors import InvalidValue

MAX_LENGTH, MAX_WORK, MAX_SIDE = 2000, 10_000, 4000
_NO_ROWS = {"mfrac", "mroot", "msub", "msup", "msubsup", "mover", "munder", "munderover", "mtable", "mtr"}


class Typeset(NamedTuple):
    """Sizes are in pixels. `depth` is how far it reaches below the baseline."""

    svg: str
    width: float
    height: float
    depth: float


def _work(element: ElementTree.Element) -> int:
    """How many parts ziamath lays out. It goes through each row twice, so each level of nesting doubles the work."""
    tag = element.tag.rpartition("}")[2]
    is_row = tag in ("mrow", "mtd") or (len(element) > 1 and tag not in _NO_ROWS)
    return 1 + sum(map(_work, element)) * (1 + is_row)


@functools.lru_cache(512)
def typeset(latex: str, size: float = 16.0, colour: str = "#000000", *, inline: bool = True) -> Typeset:
    """`size` is that of the letters, in pixels. Raises `InvalidValue` if the formula cannot be read."""
    if len(latex) > MAX_LENGTH:
        raise InvalidValue("", f"a formula may have at most {MAX_LENGTH:,} characters")
    ziamath.config.svg2 = False  # Qt draws no SVG symbols
    try:
        if _work(ElementTree.fromstring(tex2mml(latex))) > MAX_WORK:
            raise InvalidValue("", "this formula is nested too deeply to typeset; name some of its parts")
        formula = ziamath.Latex(latex, size, color=colour, inline=inline)
        svg, (width, height) = formula.svg(), formula.getsize()
    except InvalidValue:
        raise
    except Exception:  # its parser raises many kinds, none with a message for users
        raise InvalidValue("", "this is not a formula in LaTeX; look for a missing brace") from None
    if not (0 < width < MAX_SIDE and 0 <= height < MAX_SIDE):
        raise InvalidValue("", "this formula is empty or too large to show")
    margin = formula.margin
    return Typeset(svg, width + 2 * margin, height + 2 * margin, margin - formula.getyofst())
