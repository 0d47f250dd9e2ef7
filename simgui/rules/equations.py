"""Neurons that are typed as equations."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import field_validator

from simgui.equations.neuron import NeuronSystem
from simgui.equations.quantities import Constants, Definitions
from simgui.equations.terms import variable
from simgui.equations.units import AMP, SECOND, Dimension, Quantity
from simgui.rules.base import NeuronRule
from simgui.rules.spiking import full_rate, rate_window
from simgui.rules.time_step import shorter_step
from simgui.rules.typed import TypedModel, constants_field, initial_field, typed_text
from simgui.rules.variables import Variable
from simgui.spec import param

Method = Literal["auto", "exact", "exponential_euler", "euler", "heun", "rk2", "rk4", "adaptive"]
_TEXTS = ("equations", "threshold", "reset", "refractory", "output", "method")


class Equations(TypedModel, NeuronRule):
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
    rate_window: float = rate_window()

    @field_validator("refractory", mode="before")
    @classmethod
    def _seconds(cls, value: Any) -> Any:
        return str(Quantity(float(value), SECOND)) if isinstance(value, float | int) and abs(value) < 1e9 else value

    @property
    def spikes(self) -> bool:  # type: ignore[override]
        return bool(self.threshold.strip())

    @property
    def timed(self) -> bool:  # type: ignore[override]
        return len(self.system.maps) < len(self.system.rates)

    @property
    def system(self) -> NeuronSystem:
        """The checked equations. Rules that differ only in the values of their constants share one."""
        return _system(tuple(getattr(self, name) for name in _TEXTS), self.constant_dimensions())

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

    def departures(self) -> list[dict[str, float]]:
        """One whose spike follows from its equations is also made to fire."""
        rest, threshold = self.voltage_range()
        fires = threshold > rest and not self.reset.strip()
        return [self.starts(), *[self.starts() | {self.system.membrane: threshold}] * fires]

    def is_reset_at(self, state: Mapping[str, Any]) -> Any:
        return bool(self.reset.strip() and self.spikes) and self.evaluate({"": self.system.fires}, state)[""] != 0

    def voltage_scale(self) -> str:
        return f"{self.kind} {self.system.membrane} {self.system.dimensions.get(self.system.membrane)}"

    def turned(self, moved: Callable[[float, float], float]) -> Self:
        """The constant `I` is its bias, as in the library."""
        if (bias := self.quantities.get("I")) is None:
            return super().turned(moved)
        return self.replace(**{"constants.I": moved(bias.value, 1e-10 if bias.dimension == AMP else 1.0)})

    def usual_weight(self, from_spikes: bool) -> float | None:
        rest, threshold = self.voltage_range()
        return round(1.2 * (threshold - rest), 9) if from_spikes and threshold > rest else None

    def cautions(self, dt: float) -> dict[str, str]:
        time = self.system.refractory_time
        wanted = float(self.evaluate({"": time}, {"dt": dt})[""]) if time.fixed else 0.0
        if not (wanted > dt and (kept := np.floor(wanted / dt + 1e-3) * dt) < 0.9 * wanted):
            return super().cautions(dt)
        problem = f"It lasts whole steps, so {wanted * 1000:.3g} ms becomes {kept * 1000:.3g} ms."
        return super().cautions(dt) | {"refractory": f"{problem} {shorter_step(wanted / 10)}."}

    def unused(self) -> set[str]:
        return {"output"} if self.spikes else {"reset", "refractory", "reference_rate", "rate_window"}


@functools.lru_cache(256)
def _system(texts: tuple[str, ...], constants: tuple[tuple[str, Dimension], ...]) -> NeuronSystem:
    return NeuronSystem(dict(zip(_TEXTS, texts, strict=True)), dict(constants))


@functools.lru_cache(4096)
def _variables(rule: Equations) -> tuple[Variable, ...]:
    """The variable that the threshold tests is the neuron's voltage, and one that links carry is its activation."""
    system = rule.system
    starts = rule.starts() | rule.evaluate(system.subexpressions, {})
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
            parameter=each.kind == "parameter" and each.name not in {*system.after_spike, *columns},
        )
        for each in sorted(
            system.statements, key=lambda each: (each.name != system.membrane, each.kind == "subexpression")
        )
    )
