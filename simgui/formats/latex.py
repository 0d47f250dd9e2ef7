"""Typesets LaTeX formulas as outlines, which need no fonts and hold none of the user's text."""

import functools
from itertools import accumulate
from typing import NamedTuple

lazy import ziamath

from simgui.errors import InvalidValue

MAX_LENGTH, MAX_NESTING, MAX_SIDE = 2000, 20, 4000


class Typeset(NamedTuple):
    """Sizes are in pixels. `depth` is how far it reaches below the baseline."""

    svg: str
    width: float
    height: float
    depth: float


@functools.lru_cache(512)
def typeset(latex: str, size: float = 16.0, colour: str = "#000000", *, inline: bool = True) -> Typeset:
    """`size` is that of the letters, in pixels. Raises `InvalidValue` if the formula cannot be read."""
    if len(latex) > MAX_LENGTH:
        raise InvalidValue("", f"a formula may have at most {MAX_LENGTH:,} characters")
    if max(accumulate((letter == "{") - (letter == "}") for letter in latex), default=0) > MAX_NESTING:
        raise InvalidValue("", f"a formula may nest at most {MAX_NESTING} braces")
    ziamath.config.svg2 = False  # Qt draws no SVG symbols
    try:
        formula = ziamath.Latex(latex, size, color=colour, inline=inline)
        svg, (width, height) = formula.svg(), formula.getsize()
    except Exception:  # its parser raises many kinds, none with a message for users
        raise InvalidValue("", "this is not a formula in LaTeX; look for a missing brace") from None
    if not (0 < width < MAX_SIDE and 0 <= height < MAX_SIDE):
        raise InvalidValue("", "this formula is empty or too large to show")
    margin = formula.margin
    return Typeset(svg, width + 2 * margin, height + 2 * margin, margin - formula.getyofst())
