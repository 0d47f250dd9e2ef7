"""Neurons that are typed as equations."""

import functools
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import field_validator, model_validator

from simgui.equations.methods import LONGEST_STEP, SYNONYMS
from simgui.equations.neuron import AT_REST, NeuronSystem
from simgui.equations.quantities import Constants, Definitions
from simgui.equations.syntax import Statement, parse_expression
from simgui.equations.system import System
from simgui.equations.terms import Terms, evaluate, names_in, variable
from simgui.equations.units import ONE, SECOND, Dimension, Quantity
from simgui.errors import InvalidValue, suggest
from simgui.rules.base import NeuronRule
from simgui.rules.spiking import duration, full_rate
from simgui.rules.time_step import shorter_step
from simgui.rules.variables import Stateful, Variable
from simgui.spec import param

Method = Literal["auto", "exact", "exponential_euler", "euler", "heun", "rk2", "rk4", "adaptive"]
_TEXTS = ("equations", "threshold", "reset", "refractory", "output", "method")


def typed_text(default: str, help: str, **traits: Any) -> Any:
    return param(default, help, equations=True, **traits)


def constants_field() -> Any:
    return param(Constants(), "The value of each name that the equations use, such as 10*ms.", internal=True)


def initial_field() -> Any:
    return param(Definitions(), "The starting value of each variable that does not start at 0.", internal=True)


class Typed(Stateful):
    """What `Equations` and `Synapse` share. Each has the fields `equations`, `method`, `constants` and `initial`."""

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

    def starting_values(self: Any, system: System) -> dict[str, float]:
        """Of the state variables. Each in `initial` may use the constants, the subexpressions and those before it."""
        state = dict.fromkeys(system.stored, 0.0)
        for name, text in self.initial.items():
            if name not in state:
                raise InvalidValue(f"initial.{name}", f"is not a state variable; {suggest(name, state)}")
            expression = parse_expression(text, f"initial.{name}")
            if any(each.op == "call" and not each.args for each in expression.walk()):
                raise expression.place.error("this cannot be random; set the state of the neurons or links instead")
            term, dimension = system.scope.typed(expression)
            term = term if dimension == ONE else system.scope.term(expression, system.dimensions[name])
            values = dict.fromkeys(names_in(term), np.nan) | AT_REST | self.constant_values() | state
            try:
                state[name] = float(evaluate([term], values)[0])
            except KeyError:
                state[name] = np.nan
            if not np.isfinite(state[name]):
                raise expression.place.error("this is not a finite value")
        return state


class Equations(Typed, NeuronRule):
    """Any neuron, typed as differential equations with units. With a threshold it fires; without one it is graded.

    Parameters
    ----------
    equations
        In Brian2's notation. `input` is the plain number that graded links, stimuli and sensors bring.
    threshold, reset, refractory
        A condition, assignments, and a time or a condition.
    output
        What the links of a graded neuron carry. It is the first variable unless given.
    constants, initial
        By name, text such as "10*nS", or a plain number.
    """

    kind = "equations"
    timed: ClassVar[bool] = True
    equation: ClassVar[str] = "whatever its equations say"
    remedy_for_divergence: ClassVar[str] = (
        "check its equations and parameters, and leave its method on auto or use a shorter time step"
    )

    equations: str = typed_text(
        "dr/dt = (tanh(input) - r) / (10*ms) : 1", "Differential equations, subexpressions and parameters, with units."
    )
    threshold: str = typed_text("", "It fires when this holds, as in v > -50*mV. Empty makes it graded.")
    reset: str = typed_text("", "What a spike changes, as in v = -60*mV.")
    refractory: str = typed_text("", "For how long, or while what holds, it cannot fire again.")
    output: str = typed_text("", "What the links of a graded neuron carry. Empty is its first variable.")
    method: Method = param("auto", "How it is integrated. Auto is exact if it can be, or else adaptive.", advanced=True)
    constants: Constants = constants_field()
    initial: Definitions = initial_field()
    reference_rate: float = full_rate(100.0)
    rate_window: float = duration(
        0.05, "The time constant over which the firing rate is averaged.", ge=1e-9, advanced=True
    )

    @field_validator("refractory", mode="before")
    @classmethod
    def _seconds(cls, value: Any) -> Any:
        return str(Quantity(float(value), SECOND)) if isinstance(value, float | int) and abs(value) < 1e9 else value

    @property
    def spikes(self) -> bool:  # type: ignore[override]
        return bool(self.threshold.strip())

    @property
    def system(self) -> NeuronSystem:
        """The checked equations. Rules that differ only in the values of their constants share one."""
        return _system(tuple(getattr(self, name) for name in _TEXTS), self.constant_dimensions())

    def derivatives(self, state: Mapping[str, Any] | None = None, **values: Any) -> dict[str, Any]:
        """By variable, the right side of its differential equation, in SI units, without noise.

        `state` has numbers or arrays, which are broadcast together. Variables that it lacks are at their start.
        `values` may give `input`, `t`, `reward` and other values for constants.
        """
        return self.evaluate(self.system.rates, {**(state or {}), **values})

    def evaluate(self, terms: Terms, values: Mapping[str, Any]) -> dict[str, Any]:
        """As `derivatives`, for any terms of its `system`, such as its `subexpressions`."""
        return self.system.evaluate(terms, self.constant_values() | _starts(self) | dict(values))

    def variables(self) -> tuple[Variable, ...]:
        return _variables(self)

    def kernel_key(self) -> str:
        columns = [each.column for each in self.variables()]
        return repr((self.kind, [getattr(self, name) for name in _TEXTS], sorted(self.constants), columns))

    def work(self) -> float:
        return max(self.system.operations / 10, 1.0)

    def voltage_range(self) -> tuple[float, float]:
        system, rest = self.system, super().voltage_range()[0]
        if system.fires.op not in (">", ">=") or system.fires.args[0] is not variable(system.membrane):
            return rest, rest
        level = float(self.evaluate({"": system.fires.args[1]}, {})[""])
        return rest, level if np.isfinite(level) else rest

    def usual_weight(self, from_spikes: bool) -> float | None:
        rest, threshold = self.voltage_range()
        return round(1.2 * (threshold - rest), 9) if from_spikes and threshold > rest else None

    def unused(self) -> set[str]:
        return {"output"} if self.spikes else {"reset", "refractory", "reference_rate", "rate_window"}

    def cautions(self, dt: float) -> dict[str, str]:
        if (fastest := _fastest_rate(self)) * dt <= LONGEST_STEP.get(self.method, np.inf) * (1 + 1e-6):
            return {}
        scale = Quantity(float(f"{1 / fastest:.2g}"), SECOND).prefixed()
        problem = f"The equations change within {scale[0]:g} {scale[1]}, too fast for {self.method} at this time step."
        return {"method": f"{problem} {shorter_step(LONGEST_STEP[self.method] / fastest)}, or the method auto."}


@functools.lru_cache(256)
def _system(texts: tuple[str, ...], constants: tuple[tuple[str, Dimension], ...]) -> NeuronSystem:
    return NeuronSystem(dict(zip(_TEXTS, texts, strict=True)), dict(constants))


@functools.lru_cache(4096)
def _starts(rule: Equations) -> dict[str, float]:
    return rule.starting_values(rule.system)


@functools.lru_cache(4096)
def _variables(rule: Equations) -> tuple[Variable, ...]:
    """The variable that the threshold tests is the neuron's voltage, and one that links carry is its activation."""
    system = rule.system
    starts = _starts(rule) | rule.evaluate(system.subexpressions, {})
    columns = {system.membrane: "voltage"}
    if system.carried.op == "variable" and starts.get(system.carried.value) == 0:
        columns[system.carried.value] = "activation"
    return tuple(
        Variable(
            each.name,
            float(np.nan_to_num(starts[each.name], posinf=0, neginf=0)),
            system.dimensions[each.name].symbol,
            each.comment,
            port=each.name in system.stored,
            derived=each.name not in system.stored,
            column=columns.get(each.name, "") if each.name in system.stored else "",
        )
        for each in sorted(
            system.statements, key=lambda each: (each.name != system.membrane, each.kind == "subexpression")
        )
    )


@functools.lru_cache(256)
def _fastest_rate(rule: Equations) -> float:
    """Per second: the largest eigenvalue of the Jacobian at the start, among what the method only approximates."""
    rates = rule.system.rates
    if rule.method not in LONGEST_STEP or not rates:
        return 0.0
    start = np.array([_starts(rule)[name] for name in rates])
    nudges = np.where(start, 1e-6 * np.abs(start), 1e-12)
    states = start[:, None] + np.hstack([np.diag(nudges), -np.diag(nudges)])
    ahead, behind = np.hsplit(np.array(list(rule.derivatives(dict(zip(rates, states, strict=True))).values())), 2)
    with np.errstate(all="ignore"):
        jacobian = np.nan_to_num((ahead - behind) / (2 * nudges), posinf=0, neginf=0)
    if rule.method == "exponential_euler":
        coupled = [bool({*names_in(rate)} & {*rates, "t"} - {name}) for name, rate in rates.items()]
        jacobian *= np.array(coupled)[:, None]
    return float(np.nan_to_num(np.abs(np.linalg.eigvals(jacobian)).max()))
