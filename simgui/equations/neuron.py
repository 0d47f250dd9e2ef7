"""A neuron's equations with its threshold, reset and refractoriness, and what one step does to them."""

from collections.abc import Mapping
from contextlib import suppress

from simgui.equations.checking import Typed, timestep
from simgui.equations.methods import METHODS, adaptive
from simgui.equations.syntax import Expression, parse_assignments, parse_expression
from simgui.equations.system import System, require_small
from simgui.equations.terms import (
    COMPARISONS,
    DT,
    LOGICAL,
    UNITY,
    ZERO,
    Term,
    Terms,
    apply,
    constant,
    in_sequence,
    names_in,
    ordered,
    variable,
    where,
)
from simgui.equations.units import ONE, SECOND, Dimension
from simgui.errors import InvalidValue

STEP, FIRED = variable("_step"), variable("_fired")
"""The number of this step, from 0, and that of the last spike, from 1. It is 0 before any spike."""
FREE, SPIKE, REFRACTORY = variable("not_refractory"), variable("_spike"), variable("_refractory")
CLAMPED = variable("_held")
_NEVER = apply("==", FIRED, 0)
_GIVEN = {
    "input": Typed(variable("input"), ONE),
    "i": Typed(variable("i"), ONE),
    "N": Typed(constant("N"), ONE),
    "lastspike": Typed(where(_NEVER, -1e4, (FIRED - 1) * DT), SECOND),
    "not_refractory": Typed(FREE, ONE),
}


class NeuronSystem(System):
    """Besides what a `System` has:

    Attributes
    ----------
    threshold, reset, refractory, output
        As they were typed: an `Expression` or None, and for the reset a tuple of `Assignment`.
    method
        The one in use, which is "exact" or "adaptive" if none was named.
    membrane
        The variable that the threshold tests, or "".
    """

    def __init__(self, texts: Mapping[str, str], constants: Mapping[str, Dimension]) -> None:
        super().__init__(texts["equations"], constants, _GIVEN, {"differential": ["unless refractory"]})
        self.threshold, self.refractory, self.output = (
            parse_expression(texts[field], field) if texts[field].strip() else None
            for field in ("threshold", "refractory", "output")
        )
        self.reset = parse_assignments(texts["reset"], "reset")
        for field in ("reset", "refractory"):
            if getattr(self, field) and not self.threshold:
                raise InvalidValue(field, "needs a threshold, such as v > -50*mV")
        self.fires = self.scope.condition(self.threshold) if self.threshold else ZERO
        self.after_spike = self.scope.assigned(self.reset, self.stored.__contains__)
        require_small(self.after_spike, "reset")
        self.membrane = next((name for name in names_in(self.fires) if name in self.rates), "")
        self.refractory_time = ZERO
        self.is_free, self._stays_refractory = self._refractoriness(self.refractory)
        self.held = self.flagged("unless refractory") if self.refractory else []
        self.carried = ZERO if self.threshold else self._output()
        """What the links of a graded neuron carry."""
        self.method = texts["method"]
        if self.method == "auto":
            self.method = "adaptive"
            with suppress(InvalidValue):
                METHODS["exact"](self.rates, DT)
                self.method = "exact"
        self.clamped = self.membrane or (self.carried.value if self.carried.op == "variable" else "")
        """The variable that a clamp or a lesion holds. The others go on, as they do under a voltage clamp."""
        self.operations = len(ordered(term for phase in self.phases() for term in phase.values()))

    def phases(self, clamps: bool = False) -> tuple[Terms, Terms, Terms]:
        """What a step assigns: first, then again and again while `adaptive.LEFT` is not 0, and last.

        With `clamps`, a neuron that is `CLAMPED` keeps its voltage or output, and does not fire.
        """
        clamped = CLAMPED if clamps else ZERO
        first, fires = {"not_refractory": self.is_free}, self.fires & FREE & ~clamped
        repeated: Terms = {}
        if self.method in METHODS:
            last = in_sequence(self._integrated(clamped), {"_spike": fires})
        else:
            steady = self.completed({name: variable(name) for name in names_in(*self.rates.values())})
            first = in_sequence(first, {name: term for name, term in steady.items() if term is not variable(name)})
            first |= adaptive.BEGIN | {"_spike": ZERO}
            repeated, last = self._substep(fires, clamped)
        if not self.threshold:
            output = where(clamped, variable("_activation"), self.carried)
            return first, repeated, in_sequence(last, {"_activation": output})
        if self._stays_refractory:
            last = in_sequence(last, {"_refractory": SPIKE | ~FREE})
        return first, repeated, last

    def _integrated(self, clamped: Term) -> Terms:
        result = self.stepped(self.method, self.rates)
        for moving, names in ((FREE, self.held), (~clamped, {self.clamped} & self.rates.keys())):
            if names and moving is not UNITY:
                still = self.stepped(self.method, self.rates | dict.fromkeys(names, ZERO))
                result = {name: where(moving, result[name], still[name]) for name in result}
        return self.completed(result)

    def _substep(self, fires: Term, clamped: Term) -> tuple[Terms, Terms]:
        """A voltage that is about to be reset waits below the threshold, where it cannot run away, until the end."""
        waits = self.membrane in self.after_spike
        rates = {name: where(FREE, rate, 0) if name in self.held else rate for name, rate in self.rates.items()}
        rates = {name: where(clamped, 0, rate) if name == self.clamped else rate for name, rate in rates.items()}
        if waits:
            rates[self.membrane] = where(SPIKE, 0, rates[self.membrane])
        repeated = in_sequence(adaptive.substep(rates, self.dimensions), {"_crossed": fires})
        crossed = repeated.pop("_crossed") & apply("<", repeated["_left"], adaptive.LEFT) & ~SPIKE
        repeated["_spike"] = SPIKE | crossed
        if not waits:
            return repeated, {}
        old, new = variable(self.membrane), repeated[self.membrane]
        repeated |= {"_peak": where(crossed, new, variable("_peak")), self.membrane: where(crossed, old, new)}
        return repeated, {self.membrane: where(SPIKE, variable("_peak"), old)}

    def _refractoriness(self, expression: Expression | None) -> tuple[Term, bool]:
        """Whether a neuron is free in this step, and whether that depends on a condition."""
        if expression is None:
            return UNITY, False
        term, dimension = self.scope.typed(expression)
        if dimension == SECOND or term is ZERO:
            self.refractory_time = term
            return apply("<=", FIRED, apply("max", STEP + 1 - timestep(term, DT), 0)), False
        if term.op not in COMPARISONS + LOGICAL:
            raise expression.place.error("this should be a time, such as 2*ms, or a condition, such as v > -20*mV")
        return ~(REFRACTORY & term), True

    def _output(self) -> Term:
        if self.output:
            return self.scope.typed(self.output).term
        if not self.statements:
            raise InvalidValue("equations", "there are none; write one such as dr/dt = (input - r) / (10*ms) : 1")
        return self.scope.names[next(iter([*self.rates, *self.subexpressions, *self.stored]))].term
