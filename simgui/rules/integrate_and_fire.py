"""Spiking neurons with a membrane voltage."""

import math
from typing import Any, ClassVar, Self

from pydantic import model_validator

from simgui.errors import InvalidValue
from simgui.rules.arrays import Parameters
from simgui.rules.kernel_tools import fma
from simgui.rules.spiking import Input, SpikingRule, duration
from simgui.rules.variables import State, Variable, voltage
from simgui.spec import param

_LONGEST_EULER_STEP = 0.00025
_MOST_SUBSTEPS = 4000


def _substeps(dt: float) -> int:
    return min(math.ceil(dt / _LONGEST_EULER_STEP - 1e-9), _MOST_SUBSTEPS)


def _pause(refractory: float, dt: float) -> float:
    """The step of the spike is the first of the refractory period."""
    return float(max(round(refractory / dt) - 1, 0))


def _mean_share(dt: float, synapse: float | None) -> float:
    """The mean over a step of a current that starts at 1."""
    return 1.0 if synapse is None else -math.expm1(-dt / synapse) * synapse / dt


def _require_below(rule: SpikingRule, low: str, high: str) -> None:
    if getattr(rule, low) >= getattr(rule, high):
        raise InvalidValue(low, f"should be below {high} ({getattr(rule, high):g}), but is {getattr(rule, low):g}")


class LIF(SpikingRule, title="Leaky integrate-and-fire"):
    """Its voltage relaxes towards rest plus input; above the threshold it fires and is reset. Integrated exactly."""

    kind = "lif"
    knob = "bias"
    bias: float = param(0.0, "A steady input, in the units of the voltage.", title="Bias current")
    rest: float = param(0.0, "The voltage without input.")
    threshold: float = param(1.0, "It fires when the voltage exceeds this.")
    reset: float = param(0.0, "The voltage after a spike.")
    tau: float = duration(0.02, "How slowly the voltage follows the input.", title="Time constant")
    refractory: float = duration(0.002, "How long it stays at reset after a spike.", ge=0)
    noise: float = param(0.0, "The standard deviation of the voltage's random wandering.", ge=0)

    @model_validator(mode="after")
    def _resets_below_threshold(self) -> Self:
        _require_below(self, "reset", "threshold")
        return self

    def variables(self) -> tuple[Variable, ...]:
        return (voltage(self.rest),)

    @staticmethod
    def integrate(state: State, input: Input, p: Parameters) -> tuple[State, bool]:
        v = fma(state[0], p.kept, p.pull) + (input.jump + input.current)
        return (v,), v > p.threshold

    @staticmethod
    def after_spike(state: State, p: Parameters) -> State:
        return (p.reset,)

    def constants(self, dt: float) -> dict[str, float]:
        kept = math.exp(-dt / self.tau)
        return {
            "pause": _pause(self.refractory, dt),
            "jitter": self.noise * math.sqrt(1 - kept**2),
            "kept": kept,
            "pull": (self.rest + self.bias) * (1 - kept),
        }

    def coupling(self, dt: float, synapse: float | None) -> float:
        own = dt / self.tau
        if synapse is None:
            return 1 - math.exp(-own)
        # (e^-b - e^-a) * a / (a - b), in a form that stays accurate as the two time constants meet.
        gap = abs(own - dt / synapse)
        return own * math.exp(-min(own, dt / synapse)) * (-math.expm1(-gap) / gap if gap else 1.0)

    def voltage_range(self) -> tuple[float, float]:
        return self.rest, self.threshold

    def usual_weight(self, from_spikes: bool) -> float:
        return round((self.threshold - min(self.rest, self.reset)) * (1.2 if from_spikes else 2.0), 9)

    def knob_scale(self) -> float:
        return self.threshold - self.reset


_IZHIKEVICH_REST, _IZHIKEVICH_PEAK = -65.0, 30.0


class Izhikevich(SpikingRule):
    """Two equations that give most cortical firing patterns (Izhikevich, 2003). Voltages are in millivolts."""

    kind = "izhikevich"
    knob = "bias"
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        name: dict(zip("abcd", values, strict=True))
        for name, values in {
            "regular spiking": (0.02, 0.2, -65, 8),
            "intrinsically bursting": (0.02, 0.2, -55, 4),
            "chattering": (0.02, 0.2, -50, 2),
            "fast spiking": (0.1, 0.2, -65, 2),
            "low-threshold spiking": (0.02, 0.25, -65, 2),
            "thalamo-cortical": (0.02, 0.25, -65, 0.05),
            "resonator": (0.1, 0.26, -65, 2),
        }.items()
    }
    bias: float = param(0.0, "A steady input; about 10 makes it fire.", title="Bias current")
    a: float = param(0.02, "How fast recovery is, per millisecond.", ge=0, le=4)
    b: float = param(0.2, "How strongly recovery follows the voltage.")
    c: float = param(-65.0, "The voltage after a spike.", unit="mV", lt=_IZHIKEVICH_PEAK)
    d: float = param(8.0, "How much a spike adds to recovery.")
    noise: float = param(0.0, "How far the voltage wanders at random in a millisecond.", unit="mV", ge=0)

    def variables(self) -> tuple[Variable, ...]:
        return voltage(_IZHIKEVICH_REST, "mV"), Variable("u", self.b * _IZHIKEVICH_REST, help="The recovery variable.")

    @staticmethod
    def integrate(state: State, input: Input, p: Parameters) -> tuple[State, bool]:
        (v, u), fired = state, False
        current, jump = input.current / p.substeps, input.jump / p.substeps
        for _ in range(int(p.substeps)):
            if v < _IZHIKEVICH_PEAK:
                change = p.h * ((0.04 * v + 5.0) * v + 140.0 - u + p.bias) + current
                u += p.h * p.a * (p.b * v - u)
                # Second order in v. Far below rest that would overshoot, and turn strong inhibition into a spike.
                slope = p.h * (0.08 * v + 5.0)
                v += (change * (1.0 + 0.5 * slope) if slope > -1.0 else change / (-2.0 * slope)) + jump
            # It is reset within the step, or every interval would be rounded up. A second spike waits for the next.
            if v >= _IZHIKEVICH_PEAK and not fired:
                v, u, jump, fired = p.c, u + p.d, 0.0, True
        return (v, u), fired

    def constants(self, dt: float) -> dict[str, float]:
        steps, milliseconds = _substeps(dt), dt * 1000
        return {"jitter": self.noise * milliseconds**0.5, "substeps": steps, "h": milliseconds / steps}

    def coupling(self, dt: float, synapse: float | None) -> float:
        return 1000 * dt * _mean_share(dt, synapse)

    def voltage_range(self) -> tuple[float, float]:
        return _IZHIKEVICH_REST, -50.0

    def work(self) -> float:
        return 40.0

    def usual_weight(self, from_spikes: bool) -> float:
        return 30.0 if from_spikes else 10.0

    def knob_scale(self) -> float:
        return 10.0


class AdEx(SpikingRule, title="Adaptive exponential"):
    """Integrate-and-fire with a sharp onset and adaptation (Brette and Gerstner, 2005). In mV, pA, nS and pF."""

    kind = "adex"
    knob = "bias"
    bias: float = param(0.0, "A steady input; about 800 makes it fire.", unit="pA", title="Bias current")
    capacitance: float = param(281.0, "Of the membrane.", unit="pF", gt=0)
    conductance: float = param(30.0, "Of the leak.", unit="nS", gt=0)
    rest: float = param(-70.6, "The voltage without input.", unit="mV")
    threshold: float = param(-50.4, "Where the voltage begins to run away.", unit="mV")
    sharpness: float = param(2.0, "Lower makes the onset of a spike more abrupt.", unit="mV", ge=0.01)
    reset: float = param(-70.6, "The voltage after a spike.", unit="mV")
    a: float = param(4.0, "How strongly adaptation follows the voltage.", unit="nS")
    b: float = param(80.5, "How much a spike adds to adaptation.", unit="pA")
    tau_w: float = duration(0.144, "How slowly adaptation fades.", ge=_LONGEST_EULER_STEP, title="Adaptation time")
    peak: float = param(0.0, "A spike counts when the voltage passes this.", unit="mV", advanced=True)
    refractory: float = duration(0.0, "How long it stays at reset after a spike.", ge=0, advanced=True)
    noise: float = param(0.0, "How far the voltage wanders at random in a millisecond.", unit="mV", ge=0)

    @model_validator(mode="after")
    def _voltages_in_order(self) -> Self:
        _require_below(self, "reset", "peak")
        _require_below(self, "threshold", "peak")
        return self

    def variables(self) -> tuple[Variable, ...]:
        return voltage(self.rest, "mV"), Variable("w", unit="pA", help="The adaptation current.")

    @staticmethod
    def integrate(state: State, input: Input, p: Parameters) -> tuple[State, bool]:
        (v, w), fired = state, False
        for _ in range(int(p.substeps)):
            if v <= p.peak:
                onset = p.sharpness * math.exp(min((v - p.threshold) / p.sharpness, 50.0))
                current = p.conductance * (p.rest - v + onset) - w + p.bias
                w += p.h * (p.a * (v - p.rest) - w) / p.tau_w
                if not (fired and p.refractory > 0.0):
                    v += p.gain * current + (input.current + (0.0 if fired else input.jump)) / p.substeps
            if v > p.peak and not fired:
                v, w, fired = p.reset, w + p.b, True
        return (v, w), fired

    def constants(self, dt: float) -> dict[str, float]:
        steps, jitter = _substeps(dt), self.noise * (dt * 1000) ** 0.5
        pause = _pause(self.refractory, dt)
        return {"pause": pause, "jitter": jitter, "substeps": steps, "h": dt / steps, "gain": self._gain(dt)}

    def coupling(self, dt: float, synapse: float | None) -> float:
        return _substeps(dt) * self._gain(dt) * _mean_share(dt, synapse)

    def voltage_range(self) -> tuple[float, float]:
        return self.rest, self.threshold

    def usual_weight(self, from_spikes: bool) -> float:
        return round((self.threshold - self.rest) * 2 * (1 if from_spikes else self.conductance))

    def knob_scale(self) -> float:
        return 1000.0

    def work(self) -> float:
        return 120.0

    def _gain(self, dt: float) -> float:
        """Millivolts in a substep for each picoampere. It follows the leak exactly, so a fast membrane stays stable."""
        return -math.expm1(-1000 * dt / _substeps(dt) * self.conductance / self.capacitance) / self.conductance
