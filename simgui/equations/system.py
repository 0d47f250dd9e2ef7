"""A checked set of equations: what neurons and synapses have in common."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping

import numpy as np
from numpy.typing import ArrayLike

from simgui.equations.checking import FUNCTIONS, Scope, Typed, in_order_of_use
from simgui.equations.methods import METHODS
from simgui.equations.methods.exact import with_exact_noise
from simgui.equations.syntax import Statement, parse_equations
from simgui.equations.terms import (
    DT,
    Terms,
    apply,
    constant,
    draws_in,
    evaluate,
    linear_form,
    ordered,
    substituted,
    variable,
)
from simgui.equations.units import ONE, SECOND, Dimension
from simgui.errors import InvalidValue, suggest

MAX_VARIABLES = 60
MAX_TERMS = 3000
TIME = variable("t")
COMMON = {"t": Typed(TIME, SECOND), "dt": Typed(DT, SECOND), "reward": Typed(variable("reward"), ONE)}
_AT_REST = {"N": 1.0, "not_refractory": 1.0, "dt": 1e-4}
_NOISE = re.compile(r"xi(_\w+)?")
_FLAGS = {"differential": (), "subexpression": ("constant over dt", "shared"), "parameter": ("constant", "shared")}


class System:
    """Equations whose names and units have been checked.

    Attributes
    ----------
    statements
        As they were typed, in order.
    dimensions
        By name, that of each statement.
    stored
        The names of the state variables: those with a differential equation, and the parameters.
    rates
        By variable, the right side of its differential equation, with the subexpressions put in.
    subexpressions
        By name, in terms of the state variables.
    """

    def __init__(
        self,
        text: str,
        constants: Mapping[str, Dimension],
        given: Mapping[str, Typed],
        flags: Mapping[str, Collection[str]],
        unknown: Callable[[str], Typed | None] = lambda name: None,
    ) -> None:
        """`given` are names that it need not define, and `flags` those that each kind of statement may also have."""
        self.statements = parse_equations(text)
        self.dimensions: dict[str, Dimension] = {}
        for each in self.statements:
            self._declare(each, constants, [*_FLAGS[each.kind], *flags.get(each.kind, ())])
        for name in constants.keys() & {"t", "dt"}:
            raise InvalidValue(f"constants.{name}", "is the simulation's own; choose another name")
        self.stored = [each.name for each in self.statements if each.kind != "subexpression"]
        names = {**COMMON, **given} | {name: Typed(constant(name), own) for name, own in constants.items()}
        names |= {name: Typed(variable(name), self.dimensions[name]) for name in self.stored}
        self.scope = scope = Scope(names, unknown)

        defined = {each.name: each.expression for each in self.of_kind("subexpression") if each.expression}
        self.subexpressions: Terms = {}
        self._steady: Terms = {}
        noises = self._noises()
        for name in in_order_of_use(defined):
            term = scope.term(defined[name], self.dimensions[name])
            self.subexpressions |= substituted({name: term}, self._steady)
            if name in self.flagged("constant over dt"):  # hidden from the method, which would vary it within a step
                self._steady[f"_steady_{name}"], term = self.subexpressions[name], variable(f"_steady_{name}")
            scope.names[name] = Typed(term, self.dimensions[name])
        self.rates: Terms = {}
        for each in self.of_kind("differential"):
            assert each.expression
            self.rates[each.name] = scope.term(each.expression, self.dimensions[each.name] / SECOND)
            if linear_form(self.rates[each.name], noises) is None:
                raise each.expression.place.error("noise can only be added, as in … + sigma*xi*tau**-0.5")
        self.rates, self.subexpressions = substituted(self.rates, noises), substituted(self.subexpressions, noises)
        self._steady = substituted(self._steady, noises)
        self.noisy, self._noise_draws = bool(noises), draws_in(*noises.values())
        for name in noises:
            del scope.names[name]
        scope.names |= {name: Typed(term, self.dimensions[name]) for name, term in self.subexpressions.items()}
        require_small(self.rates | self.subexpressions, "equations")

    def of_kind(self, kind: str) -> list[Statement]:
        return [each for each in self.statements if each.kind == kind]

    @property
    def maps(self) -> list[str]:
        """The variables whose equations use dt, as dx/dt = (next - x) / dt does. They say what one step does."""
        return [name for name, rate in self.rates.items() if any(term is DT for term in ordered([rate]))]

    def flagged(self, flag: str) -> list[str]:
        return [each.name for each in self.statements if flag in each.flags]

    def stepped(self, method: str, rates: Terms) -> Terms:
        """The variables after one step of a method with a fixed step."""
        if self.noisy and method == "exact":
            rates = with_exact_noise(rates, self._noise_draws, DT)
        return METHODS[method](rates, DT)

    def completed(self, terms: Terms) -> Terms:
        """Terms made from `rates`, with what is constant over a step put in."""
        return substituted(terms, self._steady)

    def evaluate(self, terms: Terms, values: Mapping[str, ArrayLike]) -> dict[str, np.ndarray]:
        """With NumPy, without noise. `values` has the constants and state variables. What else it lacks is at rest."""
        results = evaluate(self.completed(terms).values(), defaultdict(float, _AT_REST | dict(values)))
        shape = np.broadcast_shapes(*map(np.shape, values.values()))
        return {name: np.broadcast_to(own, shape) for name, own in zip(terms, results, strict=True)}

    def _declare(self, statement: Statement, constants: Collection[str], flags: list[str]) -> None:
        name, place = statement.name, statement.place
        if name in self.dimensions or name in constants:
            raise place.error(f"'{name}' is defined twice" + ", here and among the constants" * (name in constants))
        if name in (*COMMON, "input", "i", "lastspike", "not_refractory", *FUNCTIONS) or _NOISE.fullmatch(name):
            raise place.error(f"'{name}' already has a meaning; choose another name")
        if len(self.dimensions) == MAX_VARIABLES:
            raise place.error(f"there are more than {MAX_VARIABLES} variables and subexpressions")
        for flag in statement.flags:
            if flag == "linked":
                raise place.error("variables cannot be linked; make this a parameter, and let a synapse sum into it")
            if flag not in flags:
                raise place.error(f"({flag}) does not apply to this line; {suggest(flag, flags)}")
        plain = dict.fromkeys(("boolean", "integer"), Scope({}).meaning("radian", place))
        term, dimension = Scope(plain).typed(statement.unit)
        if term.op != "number" or abs(term.value - 1) > 1e-9:
            raise statement.unit.place.error(f"give the unit without a prefix or factor, as '{dimension}'")
        self.dimensions[name] = dimension or ONE

    def _noises(self) -> Terms:
        """White noise stays the same within a step, so Euler's method becomes that of Euler and Maruyama."""
        noises: Terms = {}
        for each in (part for own in self.statements if own.expression for part in own.expression.walk()):
            if each.op == "name" and _NOISE.fullmatch(name := str(each.value)) and name not in self.scope.names:
                noises[name] = self.scope.draw("randn", each.place) / apply("sqrt", DT)
                self.scope.names[name] = Typed(variable(name), SECOND**-0.5)
        return noises


def require_small(terms: Terms, field: str) -> None:
    if len(ordered(terms.values())) > MAX_TERMS:
        raise InvalidValue(field, f"holds more than {MAX_TERMS:,} operations, which would take too long to compile")
