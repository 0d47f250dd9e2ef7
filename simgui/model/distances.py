"""Distances between neurons that lie on a ring or a sheet, and formulas of them."""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator

from simgui import expressions
from simgui.errors import InvalidValue
from simgui.model.columns import Floats

Space = Literal["ring", "line", "sheet", "torus"]


def positions(space: Space, count: int, columns: int = 0) -> Floats:
    """Neurons by coordinates. A ring or line has length 1. A sheet is filled row by row, and its sides are 1."""
    places = np.arange(count)
    if space in ("ring", "line"):
        return (places[:, None] + 0.5 * (space == "line")) / count
    columns = min(columns, count) or math.ceil(math.sqrt(count))
    cells = np.column_stack(np.divmod(places, columns))
    return (cells + 0.5 * (space == "sheet")) / (math.ceil(count / columns), columns)


def distances(space: Space, first: Floats, second: Floats) -> Floats:
    """Between positions, the shorter way round on a ring or torus."""
    gaps = np.abs(first - second)
    if space in ("ring", "torus"):
        gaps = np.minimum(gaps, 1 - gaps)
    # Rounded, so that `d <= 0.1` treats all pairs at that distance alike.
    return np.sqrt(np.square(gaps).sum(axis=-1)).round(12)


def profile_at(formula: str, d: Floats) -> Floats:
    """The formula's value at each distance."""
    values = expressions.evaluate(formula, d=d.reshape(-1, 1))
    if values.shape[1] != 1:
        raise InvalidValue("", "should give one number for each distance")
    return values.reshape(d.shape)


def _checked(formula: str) -> str:
    if formula := formula.strip():
        profile_at(formula, np.zeros(1))
    return formula


Profile = Annotated[str, AfterValidator(_checked)]
