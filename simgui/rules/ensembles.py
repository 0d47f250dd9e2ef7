"""Groups that stand for a vector, after the Neural Engineering Framework (Eliasmith and Anderson, 2003)."""

import math
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, model_validator

from simgui.errors import InvalidValue
from simgui.rules.arrays import Column, Floats, Ids, Parameters
from simgui.rules.base import LearningRule
from simgui.rules.distributions import MAX_VALUES, Distribution, Rows, Uniform, as_distribution
from simgui.rules.ensemble_neurons import (
    REFERENCE_RATE,
    LIFRate,
    PreciseLIF,
    current_for,
    membrane_time,
    refractory_time,
    steady_rate,
)
from simgui.rules.kernel_tools import STEP, aligned_copy, dot, flushed
from simgui.rules.operators import Call, operator
from simgui.rules.rate import Linear
from simgui.rules.roles import Block, Role
from simgui.rules.time_step import refuse_steps, shorter_step
from simgui.rules.tuning import Solver, Tuning, covering_points, directions
from simgui.rules.variables import STATE, Variable
from simgui.spec import param

if TYPE_CHECKING:
    from simgui.rules.base import NeuronRule

MAX_NEURONS = 10_000
MAX_DIMENSIONS = 512
SATURATED = 1.2
"""How many radii its input must reach to count as saturating. The noise of spikes alone can add a tenth."""
_SMOOTHING = 0.02

Spread = Annotated[Distribution, BeforeValidator(as_distribution)]


@operator(adds="drive")
def encode(inlet: Floats, encoders: Floats, bias: Floats, drive: Floats) -> None:
    first, along = inlet[0], encoders[0]
    for i in range(len(drive)):
        drive[i] += bias[i] + first * along[i]
    for dimension in range(1, len(inlet)):
        value, along = inlet[dimension], encoders[dimension]
        for i in range(len(drive)):
            drive[i] += value * along[i]


@operator(writes="inlet smoothed peak saturated")
def watch(
    inlet: Floats, smoothed: Floats, share: float, limit: float, peak: Floats, saturated: Floats, clock: Ids
) -> None:
    """Uses up the inlet. `peak` is its greatest squared length, and `saturated` when it was last too long."""
    squared = 0.0
    for dimension in range(len(inlet)):
        smoothed[dimension] = flushed(smoothed[dimension] + share * (inlet[dimension] - smoothed[dimension]))
        squared += smoothed[dimension] ** 2
        inlet[dimension] = 0.0
    peak[0] = peak[0] if peak[0] > squared else squared
    if squared > limit:
        saturated[0] = clock[STEP] + 1


@operator(writes="into")
def decode(signals: Column, decoders: Floats, kept: float, gain: float, into: Floats) -> None:
    for i in range(len(decoders)):
        into[i] = kept * into[i] + gain * dot(signals, decoders[i])


def decoding(signals: Column, decoders: Floats, kept: float, gain: float, into: Floats) -> Call:
    """The call that adds `gain` times a signal of each neuron, times `decoders` (neurons by values), to `into`."""
    return decode, (signals, aligned_copy(decoders.T), kept, gain, into)


class VectorRole(Role):
    """It stands for a vector, whose dimensions are what connections address."""

    dimensions: int = 1


class Ensemble(VectorRole):
    """Neurons that together represent a vector. Connections from it can compute any function of that vector."""

    kind = noun = "ensemble"
    usual_synapse, usual_smoothing = 0.005, 0.01
    dimensions: int = param(1, "How many numbers it represents.", ge=1, le=MAX_DIMENSIONS)
    radius: float = param(1.0, "The greatest length of vector that it represents well.", ge=1e-9, le=1e9)
    spiking: bool = param(True, "Off: the neurons give their firing rates directly, without the noise of spikes.")
    layout: Literal["spread", "even", "random"] = param(
        "spread", "Spread covers the ranges without gaps, differently for each seed. Even is the same for all seeds."
    )
    max_rates: Spread = param(Uniform(200, 400), "Each neuron's rate at the radius.", unit="Hz", advanced=True)
    intercepts: Spread = param(Uniform(-1, 0.9), "Where each begins to fire, in radii.", advanced=True)
    encoders: Rows = param(
        (),
        "Each neuron's preferred direction, a row each. Empty leaves it to the layout.",
        max_length=MAX_VALUES,
        none="set by the layout",
        advanced=True,
    )
    seed: int = param(0, "Another number gives other neurons.", ge=0, lt=2**63, advanced=True)
    tau: float = membrane_time()
    refractory: float = refractory_time()
    regularisation: float = param(
        0.1, "The noise that decoders allow for, as a share of the highest rate.", ge=1e-4, le=100, advanced=True
    )

    @model_validator(mode="after")
    def _encoders_point_somewhere(self) -> Self:
        if any(len(row) != self.dimensions or not any(row) for row in self.encoders):
            raise InvalidValue("encoders", f"each row should hold {self.dimensions} numbers, not all of them 0")
        return self

    def replace(self, **changes: Any) -> Self:
        """A distribution keeps its place when its kind changes, since a kind's defaults are no valid rates."""
        for name in ("max_rates", "intercepts"):
            if isinstance(changes.get(name), str):
                changes[name] = getattr(self, name).turned_into(changes[name])
        return super().replace(**changes)

    def unused(self) -> set[str]:
        return {"seed"} if self.layout == "even" else set()

    def cautions(self, dt: float) -> dict[str, str]:
        try:
            rates = self.max_rates.at(np.linspace(0, 1, len(getattr(self.max_rates, "values", ())) or 100))
        except InvalidValue:
            return {}
        return {"spiking": reason} if (reason := self._too_fast(rates.max(), dt)) else {}

    def _too_fast(self, rate: float, dt: float) -> str:
        if not self.spiking or rate * dt <= 1 + 1e-6:
            return ""
        limit = f"Its neurons must reach {rate:.0f} Hz, but fire once a step at most, which is {1 / dt:.3g} Hz."
        return f"{limit} {shorter_step(1 / rate)}, lower its max rates, or switch spiking off."

    def size_in(self, size: int) -> int:
        return self.dimensions

    def has_inlet(self, size: int) -> bool:
        return True

    def variables(self) -> tuple[Variable, ...]:
        helps = {"value": "What it represents, decoded from its neurons.", "input": "What it is given, smoothed."}
        return tuple(
            Variable(name, help=help, size=self.dimensions, derived=True, column=STATE + name)
            for name, help in helps.items()
        )

    def member_rule(self) -> NeuronRule | None:
        timing: dict[str, Any] = {"tau": self.tau, "refractory": self.refractory}
        return PreciseLIF(rate_window=_SMOOTHING, **timing) if self.spiking else LIFRate(**timing)

    def require_size(self, size: int) -> None:
        if size > MAX_NEURONS:
            raise InvalidValue("size", f"an ensemble has at most {MAX_NEURONS:,} neurons; use several")
        if size < self.dimensions:
            raise InvalidValue("size", f"{self.dimensions} dimensions need at least as many neurons, not {size}")

    def tuning_key(self) -> Self:
        """Equal for ensembles whose neurons, at equal sizes, are tuned alike."""
        return self.model_copy(
            update={"radius": 1.0, "spiking": True, "seed": 0 if self.layout == "even" else self.seed}
        )

    def solver(self, tuning: Tuning) -> Solver:
        return Solver(tuning, self.tau, self.refractory, self.regularisation)

    def tuning_for(self, size: int) -> Tuning:
        """Gains and biases make each neuron start at its intercept and reach its maximum rate at the radius."""
        encoders, intercepts, rates = self._draw(size)
        if intercepts.max() >= 1 or intercepts.min() < -1e6:
            raise InvalidValue(
                "intercepts", f"should be below 1, and not far below -1, but reach {max(intercepts, key=abs):g}"
            )
        if not rates.max() < (highest := 1 / max(self.refractory, 1e-6)):
            cause = f"a refractory period of {self.refractory:g} s allows no more; shorten that for higher rates"
            raise InvalidValue("max_rates", f"reach {rates.max():g} Hz but should be below {highest:g} Hz: {cause}")
        if rates.min() < (lowest := 1 / (20 * self.tau + self.refractory)):
            cause = f"a time constant of {self.tau:g} s allows no less; lengthen that for lower rates"
            raise InvalidValue("max_rates", f"should be at least {lowest:.3g} Hz: {cause}")
        gain = (current_for(rates, self.tau, self.refractory) - 1) / (1 - intercepts)
        encoders = encoders * (gain / np.linalg.norm(encoders, axis=1))[:, None]
        tuning = Tuning(encoders, 1 - gain * intercepts, np.zeros_like(encoders))
        tuning.decoders[:] = self.solver(tuning).solve(covering_points(size, self.dimensions))
        return tuning

    def lower(self, block: Block) -> None:
        tuning, (value, given) = block.field("tuning"), self.variables()
        fastest = steady_rate(tuning.gain + tuning.bias, self.tau, self.refractory).max()
        if reason := self._too_fast(fastest, block.dt):
            refuse_steps(block, self.noun, reason)
        encoders, bias = aligned_copy(tuning.encoders.T / self.radius), aligned_copy(tuning.bias)
        smoothing = block.variable(given), -math.expm1(-block.dt / _SMOOTHING)
        extremes = (SATURATED * self.radius) ** 2, block.state("peak"), block.state("saturated")
        block.prepare.append((encode, (block.inlet, encoders, bias, block.take_drive())))
        block.prepare.append((watch, (block.inlet, *smoothing, *extremes, block.clock)))
        # A spike is a rate of 1 / dt for one step.
        signals, rate = (block.spikes, 1 / block.dt) if self.spiking else (block.activation, REFERENCE_RATE)
        block.derive(value, decoding(signals, tuning.decoders * self.radius, 0.0, rate, block.variable(value)))

    def _draw(self, size: int) -> tuple[Floats, Floats, Floats]:
        random = np.random.default_rng(self.seed)
        if self.layout == "random":
            encoders, shares = random.normal(size=(size, self.dimensions)), random.random((2, size))
        else:
            even, places = self.layout == "even", np.arange(size)
            turn, start, shift = (0.0, 0.0, 0.5) if even else random.random(3)
            encoders = directions(size, self.dimensions, random, turn)
            shares = np.array([(places + start) / max(size - even, 1), (places * 2**0.5 + shift) % 1])
        if self.encoders:
            if len(self.encoders) > size:
                raise InvalidValue("encoders", f"has {len(self.encoders):,} rows for {size:,} neurons")
            encoders = np.resize(self.encoders, (size, self.dimensions))
        drawn = []
        for name, own in zip(("intercepts", "max_rates"), shares, strict=True):
            try:
                drawn.append(getattr(self, name).at(own))
            except InvalidValue as error:
                raise error.within(name) from None
        return encoders, drawn[0], drawn[1]


class Readout(VectorRole, title="Read-out"):
    """Shows the sum of what is connected to it, exactly and without neurons' noise."""

    kind = "read-out"
    noun = "readout"
    damageable = False
    dimensions: int = param(1, "How many numbers it holds.", ge=1, le=MAX_DIMENSIONS)

    def fixed_size(self) -> int:
        return self.dimensions

    def member_rule(self) -> NeuronRule | None:
        return Linear()


class PES(LearningRule, title="Error-driven (PES)"):
    """Changes a connection's decoders so as to shrink an error: what it gives, less what it should give."""

    kind = "pes"
    only_for = "a connection from an ensemble"
    rate: float = param(1e-4, "How fast the decoders change.", ge=0, le=1e6)
    lower: float = param(-1e6, "Learning keeps each decoder at or above this.", advanced=True)
    upper: float = param(1e6, "Learning keeps each decoder at or below this.", advanced=True)

    @staticmethod
    def change(weight: float, pre: float, post: float, p: Parameters) -> float:
        """`post` is the error, which the engine has scaled by the time step and the number of neurons."""
        return -p.rate * pre * post
