"""The neurons of ensembles. Both kinds fire at the closed-form rate of a leaky integrate-and-fire neuron."""

import math
from typing import Any, ClassVar

import numpy as np

from simgui.rules.arrays import Parameters
from simgui.rules.base import RateRule, lower_bound
from simgui.rules.integrate_and_fire import LIF
from simgui.rules.kernel_tools import NEGLIGIBLE
from simgui.rules.spiking import Input, SpikingRule, duration, full_rate
from simgui.rules.time_step import shorter_step
from simgui.rules.variables import State, Variable, voltage
from simgui.spec import param

REFERENCE_RATE = 400.0


def steady_rate(current: Any, tau: float, refractory: float) -> Any:
    """In hertz, for one current or an array. The neuron fires from a current of 1."""
    return (current > 1.0) / (refractory + tau * np.log(1.0 + 1.0 / np.maximum(current - 1.0, 1e-15)))


def current_for(rate: Any, tau: float, refractory: float) -> Any:
    """The inverse of `steady_rate`."""
    return -1 / np.expm1((refractory - 1 / rate) / tau)


def membrane_time() -> Any:
    return duration(0.02, "How slowly the voltage follows the input.", ge=1e-6, title="Time constant", advanced=True)


def refractory_time() -> Any:
    return duration(0.002, "How long a neuron rests after a spike.", ge=0, advanced=True)


class PreciseLIF(SpikingRule, title="Precisely timed LIF"):
    """Rests at 0 and fires at 1. It times its spikes within the step, so that even high rates are exact."""

    kind = "precise-lif"
    knob = "bias"
    busy = True
    bias: float = param(0.0, "A steady input; above 1 it fires.", title="Bias current")
    tau: float = membrane_time()
    refractory: float = refractory_time()
    reference_rate: float = full_rate(REFERENCE_RATE)

    def variables(self) -> tuple[Variable, ...]:
        # In this form the exact solution needs no exp and no log.
        return voltage(), Variable("refractoriness", help="exp(the rest that is still owed / tau) - 1.")

    @staticmethod
    def integrate(state: State, input: Input, p: Parameters) -> tuple[State, bool]:
        current, kept = (input.jump + input.current) + p.bias, (state[1] + 1.0) * p.kept
        resting, gap = kept > 1.0, (current - state[0]) * kept
        v = state[0] if resting else current - gap
        fires, since_spike = v > 1.0, gap / (current - 1.0)
        owed = p.rest * (since_spike if p.kept < since_spike < 1.0 else p.kept)
        return (0.0 if v < NEGLIGIBLE else v, (owed if fires else kept if resting else 1.0) - 1.0), fires

    @staticmethod
    def after_spike(state: State, p: Parameters) -> State:
        return 0.0, state[1]

    def constants(self, dt: float) -> dict[str, float]:
        kept, rest = math.exp(-dt / self.tau), math.exp(min(self.refractory / self.tau, 500))
        return {"kept": kept, "rest": rest}

    def cautions(self, dt: float) -> dict[str, str]:
        if (rate := steady_rate(self.bias, self.tau, self.refractory)) * dt <= 1:
            return {}
        return {"bias": f"With one spike a step at most, rates level off at {1 / dt:g} Hz. {shorter_step(1 / rate)}."}

    def coupling(self, dt: float, synapse: float | None) -> float:
        """All input is a current here: the steady one that would move the voltage as far."""
        plain = LIF(tau=self.tau)
        return plain.coupling(dt, synapse) / plain.coupling(dt, None)

    def jump(self, dt: float) -> float:
        return -1 / math.expm1(-dt / self.tau)

    def voltage_range(self) -> tuple[float, float]:
        return 0.0, 1.0

    def usual_weight(self, from_spikes: bool) -> float:
        return 1.2 if from_spikes else 2.0


class LIFRate(RateRule, title="LIF rate"):
    """Takes the steady firing rate of a leaky integrate-and-fire neuron with its input, without any spikes."""

    kind = "lif-rate"
    timed: ClassVar[bool] = True
    tau: float = membrane_time()
    refractory: float = refractory_time()
    reference_rate: float = full_rate(REFERENCE_RATE)
    lower: float = lower_bound(0.0)

    @staticmethod
    def activate(activation: float, net: float, p: Parameters) -> float:
        return steady_rate(net, p.tau, p.refractory) / p.reference_rate

    def usual_weight(self, from_spikes: bool) -> float:
        return 2.0
