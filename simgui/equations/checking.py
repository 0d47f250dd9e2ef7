"""Gives the names in a syntax tree their meaning, and checks its units."""

import graphlib
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from simgui import expressions
from simgui.equations.syntax import Assignment, Expression, Place
from simgui.equations.terms import (
    COMPARISONS,
    DRAWS,
    LOGICAL,
    Term,
    Terms,
    apply,
    in_sequence,
    number,
    variable,
)
from simgui.equations.units import ONE, PHYSICAL_CONSTANTS, SECOND, UNITS, Dimension
from simgui.errors import suggest

MAX_DRAWS = 64
FUNCTIONS = {name: count for name, (_, count) in expressions.FUNCTIONS.items()}
FUNCTIONS |= {"exprel": 1, "expm1": 1, "log1p": 1, "int": 1, "timestep": 2, "rand": 0, "randn": 0}
"""How many values each takes."""
_KEEP_THE_UNIT = ("+", "-", "%", "neg", "abs", "min", "max", "clip", "floor", "ceil", "round")
_DROP_THE_UNIT = (*COMPARISONS, "//", "sign", "arctan2", "timestep")


class Typed(NamedTuple):
    """`dimension` is None while it is not known, as for a variable of neurons that are not yet connected."""

    term: Term
    dimension: Dimension | None


class Scope:
    """What names mean. Those that it lacks are units, or else whatever `unknown` makes of them."""

    def __init__(self, names: Mapping[str, Typed], unknown: Callable[[str], Typed | None] = lambda name: None) -> None:
        self.names, self._unknown = dict(names), unknown
        self.draws = 0
        """How many random numbers it has met."""

    def typed(self, expression: Expression) -> Typed:
        op, value, place = expression.op, expression.value, expression.place
        if op == "number":
            return Typed(number(float(value)), ONE)
        if op == "name":
            return self.meaning(str(value), place)
        if op == "call":
            if (op := str(value)) not in FUNCTIONS:
                raise place.error(f"'{op}' is not a known function; {suggest(op, FUNCTIONS)}")
            if len(expression.args) != (count := FUNCTIONS[op]):
                raise place.error(f"{op} takes {count} value{'s' * (count != 1)}, not {len(expression.args)}")
        if op in DRAWS:
            return Typed(self.draw(op, place), ONE)
        args = [self.typed(arg) for arg in expression.args]
        terms = [arg.term for arg in args]
        term = timestep(*terms) if op == "timestep" else apply(op, *terms)
        return Typed(term, _dimension(op, expression, args))

    def term(self, expression: Expression, wanted: Dimension | None) -> Term:
        """The right side of an equation whose left side has the `wanted` dimension."""
        term, found = self.typed(expression)
        if wanted and found and found != wanted and not _fits_any_unit(expression):
            raise expression.place.error(
                f"the units differ: the left is {worded(wanted)}, the right is {worded(found)}"
            )
        return term

    def condition(self, expression: Expression) -> Term:
        term, dimension = self.typed(expression)
        if expression.op not in (*COMPARISONS, *LOGICAL, "name", "number") or dimension not in (ONE, None):
            raise expression.place.error("this should be a condition, such as v > -50*mV")
        return term

    def meaning(self, name: str, place: Place) -> Typed:
        if name in self.names:
            return self.names[name]
        if quantity := UNITS.get(name) or PHYSICAL_CONSTANTS.get(name):
            return Typed(number(quantity.value), quantity.dimension)
        if found := self._unknown(name):
            return found
        near = suggest(name, [*self.names, *UNITS])
        raise place.error(f"'{name}' is not defined; {near if '?' in near else 'give it a value among the constants'}")

    def draw(self, op: str, place: Place) -> Term:
        self.draws += 1
        if self.draws > MAX_DRAWS:
            raise place.error(f"there are more than {MAX_DRAWS} random numbers")
        return Term(op, value=self.draws - 1)

    def assigned(self, assignments: Iterable[Assignment], settable: Callable[[str], bool]) -> Terms:
        """By variable, its value after all of them. A new name is a temporary, which a later line must use."""
        assignments, outer, steps = list(assignments), dict(self.names), list[Terms]()
        for at, each in enumerate(assignments):
            used = any(each.name in later.expression.names() for later in assignments[at + 1 :])
            if each.name not in self.names and each.op == "=" and used and not self._unknown(each.name):
                term, dimension = self.typed(each.expression)
                self.names[each.name] = Typed(variable(f"_local_{each.name}"), dimension)
                steps.append({f"_local_{each.name}": term})
                continue
            old, dimension = self.meaning(each.name, each.place)
            if old.op != "variable" or not (old.value.startswith("_local_") or settable(old.value)):
                raise each.place.error(f"'{each.name}' cannot be changed here; only a state variable can")
            new = self.term(each.expression, ONE if each.op in ("*=", "/=") else dimension)
            steps.append({old.value: new if each.op == "=" else apply(each.op[0], old, new)})
        self.names = outer
        return {name: term for name, term in in_sequence(*steps).items() if not name.startswith("_local_")}


def timestep(time: Term, dt: Term) -> Term:
    """The whole number of steps in a time, safe from rounding."""
    return apply("floor", time / dt + 1e-3)


def worded(dimension: Dimension) -> str:
    return "a plain number" if dimension == ONE else "1/second" if dimension == SECOND**-1 else str(dimension)


def in_order_of_use(definitions: Mapping[str, Expression]) -> list[str]:
    """The names, each after those that its definition uses."""
    uses = {name: [each for each in own.names() if each in definitions] for name, own in definitions.items()}
    try:
        return list(graphlib.TopologicalSorter(uses).static_order())
    except graphlib.CycleError as error:
        circle = error.args[1][::-1]
        raise definitions[circle[0]].place.error(f"this is defined by itself: {' uses '.join(circle)}") from None


def _fits_any_unit(expression: Expression) -> bool:
    inner = expression.args[0] if expression.op == "neg" else expression
    return inner.op in ("number", "name") and inner.value in (0, "inf")


def _dimension(op: str, expression: Expression, args: list[Typed]) -> Dimension | None:
    first, last = args[0].dimension, args[-1].dimension
    if op in ("*", "/"):
        return first and last and (first * last if op == "*" else first / last)
    if op == "sqrt":
        return first and first**0.5
    pairs = list(zip(expression.args, args, strict=True))
    if op in (*_KEEP_THE_UNIT, *_DROP_THE_UNIT, "where"):
        compared = pairs[op == "where" :]
        known = [arg.dimension for own, arg in compared if arg.dimension and not _fits_any_unit(own)]
        if other := next((each for each in known if each != known[0]), None):
            raise expression.place.error(
                f"the units differ: the left is {worded(known[0])}, the right is {worded(other)}"
            )
        unsure = any(arg.dimension is None for _, arg in compared)
        return ONE if op in _DROP_THE_UNIT else known[0] if known else None if unsure else ONE
    for own, arg in pairs[op == "**" :]:
        if arg.dimension not in (ONE, None):
            role = "an exponent" if op == "**" else f"what goes into '{op}'"
            raise own.place.error(f"{role} should be a plain number, but this is {arg.dimension}; divide it by a unit")
    if op != "**" or first in (ONE, None):
        return first if op == "**" else ONE
    if args[1].term.op != "number" or not abs(args[1].term.value) <= 100:
        raise expression.args[1].place.error(f"a power of {first} should be a small number, written out")
    return first and first ** args[1].term.value
