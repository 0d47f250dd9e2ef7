"""Neurons that turn their input value into spikes, and the decoders that estimate the value back."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from simgui.errors import InvalidValue
from simgui.rules.arrays import Floats, Ids, Parameters
from simgui.rules.base import clip
from simgui.rules.spiking import Input, SpikingRule, duration, full_rate
from simgui.rules.time_step import shorter_step
from simgui.rules.variables import State
from simgui.spec import param


def share(input: Input, p: Parameters) -> float:
    """Where the input lies between v_min and v_max, from 0 to 1."""
    return clip((input.jump + input.current + p.bias - p.v_min) / (p.v_max - p.v_min), 0.0, 1.0)


def spikes_per_step(input: Input, p: Parameters) -> float:
    return (p.f_min + share(input, p) * (p.f_max - p.f_min)) * p.dt


def _per_second(count: ArrayLike, window: float) -> Any:
    if not window > 0:
        raise InvalidValue("window", f"should be greater than 0, not {window!r}")
    return np.asarray(count) / window


class Encoder(SpikingRule):
    """Values outside the range count as its nearer end."""

    knob = "bias"
    bias: float = param(0.0, "Added to the input: the value it encodes when nothing is linked to it.", title="Value")
    v_min: float = param(0.0, "The value that gives the least firing.", title="Lowest value")
    v_max: float = param(1.0, "The value that gives the most firing.", title="Highest value")

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if not 0 < self.v_max - self.v_min < np.inf:
            raise InvalidValue("v_max", f"should be above the lowest value ({self.v_min:g}), but is {self.v_max:g}")
        return self

    def jump(self, dt: float) -> float:
        return self.coupling(dt, 0.0)

    def coupling(self, dt: float, synapse: float | None) -> float:
        """Spikes count as their rate over the reference rate, so that one encoder passes its value to the next."""
        return 1.0 if synapse is None else (1 - self.lasting(dt, synapse)) / (dt * self.reference_rate)

    def lasting(self, dt: float, synapse: float | None) -> float:
        return super().lasting(dt, self.rate_window if synapse == 0 else synapse)

    def knob_scale(self) -> float:
        return self.v_max - self.v_min

    def decode(self, count: ArrayLike, window: float, dt: float = 0.001) -> Any:
        """The value that best explains `count` spikes in `window` seconds."""
        raise NotImplementedError

    def estimate(self, times: Floats, neurons: Ids, size: int, window: float, dt: float) -> Floats:
        """The value of each of `size` encoders, from their spikes in the first `window` seconds of a run."""
        return self.decode(np.bincount(neurons, minlength=size), window, dt)

    def _value(self, shares: Floats) -> Floats:
        return shares * (self.v_max - self.v_min) + self.v_min


class FrequencyEncoder(Encoder):
    f_min: float = param(0.0, "The firing rate for the lowest value.", unit="Hz", ge=0, title="Lowest rate")
    f_max: float = param(100.0, "The firing rate for the highest value.", unit="Hz", gt=0, le=1e9, title="Highest rate")

    @model_validator(mode="after")
    def _has_rates(self) -> Self:
        if self.f_max <= self.f_min:
            raise InvalidValue("f_max", f"should be above the lowest rate ({self.f_min:g}), but is {self.f_max:g}")
        return self

    def decode(self, count: ArrayLike, window: float, dt: float = 0.001) -> Any:
        return self._value((_per_second(count, window) - self.f_min) / (self.f_max - self.f_min))

    def cautions(self, dt: float) -> dict[str, str]:
        if self.f_max * dt <= 1 + 1e-9:
            return {}
        limit = f"With one spike a step at most, rates level off at {1 / dt:g} Hz."
        return {"f_max": f"{limit} {shorter_step(1 / self.f_max)}."}


class RegularEncoder(FrequencyEncoder, title="Regular encoder"):
    """Fires evenly, at a rate that rises with its input. The rate is exact on average, not rounded to whole steps."""

    kind = "regular-encoder"

    @staticmethod
    def integrate(state: State, input: Input, p: Parameters) -> tuple[State, bool]:
        phase = state[0] + clip(spikes_per_step(input, p), 0.0, 1.0)
        return (phase,), phase > 1.0 - 1e-9

    @staticmethod
    def after_spike(state: State, p: Parameters) -> State:
        return (state[0] - 1.0,)


class PoissonEncoder(FrequencyEncoder, title="Poisson encoder"):
    """Fires at random, at a mean rate that rises with its input."""

    kind = "poisson-encoder"
    draws = True

    @staticmethod
    def integrate(state: State, input: Input, p: Parameters) -> tuple[State, bool]:
        return state, input.draw < spikes_per_step(input, p)


class BernoulliEncoder(Encoder, title="Bernoulli encoder"):
    """Takes its input as the probability of firing in each step."""

    kind = "bernoulli-encoder"
    draws = True
    reference_rate: float = full_rate(1000.0)

    @staticmethod
    def integrate(state: State, input: Input, p: Parameters) -> tuple[State, bool]:
        return state, input.draw < share(input, p)

    def decode(self, count: ArrayLike, window: float, dt: float = 0.001) -> Any:
        return self._value(_per_second(count, window) * dt)


class LatencyEncoder(Encoder, title="Latency encoder"):
    """Fires once in each period: at its start for the highest value, later for lower ones, never for the lowest."""

    kind = "latency-encoder"
    period: float = duration(0.1, "How often it fires.")
    reference_rate: float = full_rate(10.0)

    @staticmethod
    def integrate(state: State, input: Input, p: Parameters) -> tuple[State, bool]:
        position, level = input.step % p.steps, share(input, p)
        fired_already = state[0] if position else 0.0
        due = (level > 0.0) & (position + 0.5 >= (1.0 - level) * (p.steps - 1.0))
        return (fired_already,), (fired_already == 0.0) & due

    @staticmethod
    def after_spike(state: State, p: Parameters) -> State:
        return (1.0,)

    def constants(self, dt: float) -> dict[str, float]:
        return {"steps": self._steps(dt)}

    def decode(self, count: ArrayLike, window: float, dt: float = 0.001) -> Any:
        raise InvalidValue("", "a latency code is in the times of its spikes, not their count; use estimate")

    def estimate(self, times: Floats, neurons: Ids, size: int, window: float, dt: float) -> Floats:
        shares = 1 - (np.round(times / dt) - 1) % self._steps(dt) / (self._steps(dt) - 1)
        return self._value(np.bincount(neurons, shares, size) / np.maximum(np.bincount(neurons, minlength=size), 1))

    def cautions(self, dt: float) -> dict[str, str]:
        if abs((played := self._steps(dt) * dt) - self.period) <= 0.05 * self.period:
            return {}
        limit = f"A period is two or more whole steps, so it lasts {played:g} s."
        return {"period": f"{limit} {shorter_step(self.period / 10)}."}

    def _steps(self, dt: float) -> int:
        return max(round(self.period / dt), 2)
