"""Numbers with units that are given as text: a model's constants, and values such as "-60*mV + rand()*10*mV"."""

import functools
import math
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simgui.equations.checking import Scope, Typed, in_order_of_use, worded
from simgui.equations.syntax import MAX_STATEMENTS, NAME, parse_expression
from simgui.equations.terms import evaluate, names_in, number, variable
from simgui.equations.units import ONE, SYMBOLS, Dimension, Quantity
from simgui.errors import InvalidValue, suggest
from simgui.spec import NamedValues, text_readers

Names = dict[str, tuple[Callable[[], ArrayLike], Dimension | None]]
"""For each name that text may use, a function that gives its values in SI units, and its dimension."""


class Definitions(NamedValues):
    """Names with their text, such as {"v": "-65*mV"}. A plain number may stand for its text."""

    def checked(self, name: object, value: object) -> str:
        if not (isinstance(name, str) and re.fullmatch(NAME, name)):
            raise InvalidValue("", f"{name!r:.70} cannot be a name; use up to 64 letters, digits and underscores")
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, int | float) and abs(value) <= sys.float_info.max:
            return str(Quantity(float(value), ONE))
        if not isinstance(value, str):
            raise InvalidValue(name, "should be a number, or text such as '10*ms'")
        return value.strip()


class Constants(Definitions):
    """A model's constants. Each may use the others."""

    @property
    def quantities(self) -> dict[str, Quantity]:
        """By name, each one's value in SI units and its dimension."""
        return _quantities(self)

    def setting(self, name: str) -> float:
        return self.quantities[self._known(name)].value

    def replace(self, **changes: Any) -> Constants:
        """A copy with other values. A bare number is in SI units, and the constant keeps its dimension."""
        for name, value in changes.items():
            dimension = self.quantities[self._known(name)].dimension
            if (given := quantity(self.checked(name, value), name, self.quantities)).dimension == ONE != dimension:
                changes[name] = str(Quantity(given.value, dimension))
        return super().replace(**changes)

    def _known(self, name: str) -> str:
        if name not in self:
            raise InvalidValue(name, f"is not one of the constants; {suggest(name, self)}")
        return name


@functools.lru_cache(1024)
def _quantities(constants: Constants) -> dict[str, Quantity]:
    if len(constants) > MAX_STATEMENTS:
        raise InvalidValue("constants", f"there are more than {MAX_STATEMENTS}")
    parsed = {name: parse_expression(text, f"constants.{name}") for name, text in constants.items()}
    found: dict[str, Quantity] = {}
    for name in in_order_of_use(parsed):
        used = {each: found[each] for each in parsed[name].names() if each in found}
        found[name] = quantity(constants[name], f"constants.{name}", used)
    return {name: found[name] for name in constants}


def quantity(text: str, field: str = "", known: Mapping[str, Quantity] | None = None) -> Quantity:
    """What text such as "10*nS" stands for."""
    expression = parse_expression(text, field)
    term, dimension = Scope(_as_numbers(known or {})).typed(expression)
    if term.op != "number" or not math.isfinite(term.value):
        raise expression.place.error("this should be one finite value, which is not random")
    return Quantity(term.value, dimension or ONE)


@functools.lru_cache(256)
def unit_of(symbol: str) -> Quantity | None:
    """What a symbol such as "mV" or "V/s" stands for. None if it is no physical unit."""
    try:
        return quantity(symbol.replace("Ω", "ohm") or "1", known=SYMBOLS)
    except InvalidValue:
        return None


def _in_unit(text: str, symbol: str) -> float | str:
    with suppress(InvalidValue):
        if (unit := unit_of(symbol)) and (given := quantity(text)).dimension == unit.dimension:
            return float(f"{given.value / unit.value:.15g}")
    return text


text_readers["number"] = _in_unit


def values_of(text: str, unit: str, count: int, names: Names, random: Callable[[], np.random.Generator]) -> np.ndarray:
    """`count` numbers from text, in the unit with that symbol. A plain number is taken to be in that unit already."""
    expression = parse_expression(text)
    scope = Scope({name: Typed(variable(name), dimension) for name, (_, dimension) in names.items()})
    (term, found), (scale, wanted) = scope.typed(expression), unit_of(unit) or (1.0, None)
    if wanted and found not in (wanted, ONE, None):
        raise expression.place.error(f"this is {found}, but should be {worded(wanted)}")
    generator = functools.cache(random)

    def draw(op: str) -> np.ndarray:
        return generator().random(count) if op == "rand" else generator().standard_normal(count)

    values = evaluate([term], {name: names[name][0]() for name in names_in(term)}, draw)[0]
    if not np.isfinite(values).all():
        raise expression.place.error("this is not always a finite value")
    return np.array(np.broadcast_to(values / (1.0 if found == ONE else scale), count))


def _as_numbers(quantities: Mapping[str, Quantity]) -> dict[str, Typed]:
    return {name: Typed(number(value), dimension) for name, (value, dimension) in quantities.items()}
