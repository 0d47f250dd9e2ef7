"""What typed neurons and typed synapses share."""

import functools
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from pydantic import field_validator, model_validator

from simgui.equations.methods import LONGEST_STEP, SYNONYMS
from simgui.equations.quantities import Constants, Definitions
from simgui.equations.syntax import Statement, parse_expression
from simgui.equations.terms import Terms, names_in
from simgui.equations.units import ONE, SECOND, Dimension, Quantity
from simgui.errors import InvalidValue, suggest
from simgui.rules.stiffness import longest_step
from simgui.rules.time_step import shorter_step
from simgui.rules.variables import Stateful
from simgui.spec import param


def typed_text(default: str, help: str, **traits: Any) -> Any:
    return param(default, help, equations=True, **traits)


def constants_field() -> Any:
    return param(Constants(), "The value of each name that the equations use, such as 10*ms.", internal=True)


def initial_field() -> Any:
    return param(Definitions(), "The starting value of each variable that does not start at 0.", internal=True)


class TypedModel(Stateful):
    """Subclasses have the fields `equations`, `method`, `constants` and `initial`."""

    def __init__(self, equations: str | None = None, /, **values: Any) -> None:
        super().__init__(**values, **({} if equations is None else {"equations": equations}))

    @field_validator("method", mode="before", check_fields=False)
    @classmethod
    def _usual_name(cls, method: Any) -> Any:
        return SYNONYMS.get(method, method) if isinstance(method, str) else method

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        self.variables()
        return self

    @property
    def system(self) -> Any:
        raise NotImplementedError

    @property
    def statements(self) -> tuple[Statement, ...]:
        """The equations as they were parsed, in order."""
        return self.system.statements

    @property
    def quantities(self: Any) -> dict[str, Quantity]:
        """By name, each constant's `value` in SI units and its `dimension`. `prefixed()` gives such as (10, "nS")."""
        return self.constants.quantities

    def constant_values(self) -> dict[str, float]:
        return {name: each.value for name, each in self.quantities.items()}

    def constant_dimensions(self) -> tuple[tuple[str, Dimension], ...]:
        return tuple((name, each.dimension) for name, each in self.quantities.items())

    def starts(self) -> dict[str, float]:
        """By state variable, its starting value."""
        return _starts(self)

    def departures(self) -> list[dict[str, float]]:
        """The states from which its flow is followed to see how fast it gets."""
        return [self.starts()]

    def is_reset_at(self, state: Mapping[str, Any]) -> Any:
        """Whether the flow ends there."""
        return False

    def derivatives(self, state: Mapping[str, Any] | None = None, **values: Any) -> dict[str, Any]:
        """By variable, the right side of its differential equation, in SI units, without noise.

        `state` has numbers or arrays, which are broadcast together. Variables that it lacks are at their start.
        `values` may give `input`, `t`, `reward` and other values for constants.
        """
        return self.evaluate(self.system.rates, {**(state or {}), **values})

    def evaluate(self, terms: Terms, values: Mapping[str, Any]) -> dict[str, Any]:
        """As `derivatives`, for any terms of its `system`, such as its `subexpressions`."""
        return self.system.evaluate(terms, self.constant_values() | self.starts() | dict(values))

    def cautions(self, dt: float) -> dict[str, str]:
        method = self.system.method
        if method not in LONGEST_STEP:
            return {}
        longest, fastest = longest_step(self)
        if dt <= longest * (1 + 1e-6):
            return {}
        scale = Quantity(float(f"{1 / fastest:.2g}"), SECOND).prefixed()
        problem = f"The equations change within {scale[0]:g} {scale[1]}, too fast for {method} at this time step."
        return {"method": f"{problem} {shorter_step(longest)}, or another method."}


@functools.lru_cache(4096)
def _starts(model: Any) -> dict[str, float]:
    """Each in `initial` may use the constants, the subexpressions and those before it."""
    system = model.system
    state = dict.fromkeys(system.stored, 0.0)
    for name, text in model.initial.items():
        if name not in state:
            raise InvalidValue(f"initial.{name}", f"is not a state variable; {suggest(name, state)}")
        expression = parse_expression(text, f"initial.{name}")
        if any(each.op == "call" and not each.args for each in expression.walk()):
            raise expression.place.error("this cannot be random; set the state of the neurons or links instead")
        term, dimension = system.scope.typed(expression)
        term = term if dimension == ONE else system.scope.term(expression, system.dimensions[name])
        for other in filter(lambda each: "." in each, names_in(term)):
            raise expression.place.error(f"'{other.partition('.')[2]}' is not one of its constants or variables")
        state[name] = float(system.evaluate({name: term}, model.constant_values() | state)[name])
        if not np.isfinite(state[name]):
            raise expression.place.error("this is not a finite value")
    return state
