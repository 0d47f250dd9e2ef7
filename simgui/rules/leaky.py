"""Recurrent layers whose units take time to follow their input: one that is trained, and one that is not."""

import math
from typing import Self, get_args

import numpy as np
from pydantic import model_validator
lazy from scipy import sparse

from simgui.errors import InvalidValue
from simgui.rules.activations import Array, Function, activate, differentiate, flushed
from simgui.rules.kernel_tools import STEP, normal, scrambled
from simgui.rules.layers import USUAL_UNITS, Layer, sigmoid_loop
from simgui.rules.operators import operator
from simgui.rules.roles import Block
from simgui.spec import param

__all__ = ["Leaky", "Reservoir"]

_USUAL_STEPS = 2.0
_ITERATIONS = 400
_RECTIFIED_RADIUS = 1.5
"""Half of all ReLU units are silent, so a loop with a radius of 1 forgets a trial's start before it can learn."""


@operator(adds="inlet")
def _add_noise(deviation: float, key: np.uint64, clock: np.ndarray, inlet: Array) -> None:
    for i in range(len(inlet)):
        inlet[i] += deviation * normal(scrambled(key + np.uint64(i)), clock[STEP])


def spectral_radius(weights: Array) -> float:
    """The factor by which the loop lengthens a vector at each step, in the long run. Good to about 1%."""
    matrix, vector, growth = sparse.csr_array(weights), np.cos(np.arange(len(weights))), []
    for _ in range(_ITERATIONS):
        vector = matrix @ vector
        if not (length := math.sqrt(vector @ vector)):
            return 0.0
        vector /= length
        growth.append(math.log(length))
    return math.exp(np.mean(growth[_ITERATIONS // 4 :]))


class Leaky(Layer, title="Leaky recurrent"):
    """A continuous-time recurrent layer: each unit's state relaxes towards its input, with a time constant."""

    kind = "leaky"
    loops = has_cells = True

    function: Function | None = param(
        None, "What a unit makes of its state. Usually tanh, but ReLU under Dale's law.", none="Usual"
    )
    tau: float | None = param(
        None,
        "How slowly the state follows the input. Usually two time steps.",
        title="Time constant",
        unit="s",
        ge=0,
        le=1e6,
        none="Usual",
    )
    noise: float = param(0.0, "The standard deviation that noise gives the state of a unit at rest.", ge=0, le=1000)
    excitatory: float | None = param(
        None,
        "Dale's law: this share of the units, the first, only excite their targets, and the rest only inhibit.",
        ge=0,
        le=1,
        none="Either sign",
    )

    @model_validator(mode="after")
    def _rates_are_positive(self) -> Self:
        if self.excitatory is not None and self.function in ("tanh", "linear"):
            raise InvalidValue("function", "should be relu or sigmoid under Dale's law, as no rate may be negative")
        return self

    @property
    def _function(self) -> Function:
        return self.function or ("tanh" if self.excitatory is None else "relu")

    @property
    def linear(self) -> bool:
        return self.function == "linear"

    @property
    def weight_gain(self) -> float:
        return 1.0 if self.linear else math.sqrt(3)

    @property
    def activity_penalty(self) -> float:
        return (0.01 if self.excitatory is None else 0.05) * (self._function == "relu")

    def share(self, dt: float) -> float:
        """How much of the way to its input a state goes in a step of `dt` seconds."""
        steps = _USUAL_STEPS if self.tau is None else self.tau / dt
        return -math.expm1(-1 / steps) if steps else 1.0

    def constants(self, dt: float) -> Array:
        return np.array([get_args(Function).index(self._function), self.share(dt)])

    def input_noise(self, dt: float) -> float:
        return self.noise * math.sqrt(2 / self.share(dt) - 1)

    def signs(self, size: int) -> Array:
        if self.excitatory is None:
            return super().signs(size)
        return np.where(np.arange(size) < round(self.excitatory * size), 1.0, -1.0)

    def initial_loop(self, weights: Array) -> tuple[Array, Array]:
        """Under Dale's law, each unit's inhibition balances its excitation."""
        biases, signs = self.initial_bias(len(weights)), self.signs(len(weights))
        if signs.any():
            weights = np.abs(weights) * signs[:, None]
            excitation, inhibition = weights[signs > 0].sum(axis=0), -weights[signs < 0].sum(axis=0)
            weights[signs < 0] *= np.divide(
                excitation, inhibition, np.ones(len(signs)), where=excitation * inhibition > 0
            )
            weights *= (_RECTIFIED_RADIUS if self._function == "relu" else 1) / (spectral_radius(weights) or 1)
        return sigmoid_loop(weights) if self._function == "sigmoid" else (weights, biases)

    def training_needs(self, size: int) -> tuple[float, float]:
        return 0.006 * min(1.0, USUAL_UNITS / size), 3 * super().training_needs(size)[1]

    def lower(self, block: Block) -> None:
        if self.noise:
            chance = self.input_noise(block.dt), np.uint64(block.key), block.clock
            block.prepare.append((_add_noise, (*chance, block.inlet)))
        super().lower(block)

    @staticmethod
    def forward(net: Array, previous: Array, cell: Array, out: Array, option: Array) -> None:
        share = option[1]
        for i in range(len(out)):
            cell[i] = flushed(previous[i] + share * (net[i] - previous[i]))
        activate(cell, out, int(option[0]))

    @staticmethod
    def backward(
        net: Array, previous: Array, cell: Array, out: Array, d_out: Array, d_cell: Array, option: Array
    ) -> None:
        share = option[1]
        differentiate(out, d_out, net, int(option[0]))
        for i in range(len(out)):
            whole = d_cell[i] + net[i]
            net[i] = share * whole
            d_cell[i] = flushed(whole - share * whole)


class Reservoir(Leaky, title="Reservoir"):
    """An echo state network: a fixed random loop, of which only the read-out is trained, by ridge regression."""

    kind = "reservoir"
    learns = False
    loop_probability = 0.1

    tau: float | None = param(
        None,
        "How slowly the state follows the input. Usually at once, but connecting a task sets four time steps.",
        title="Time constant",
        unit="s",
        ge=0,
        le=1e6,
        none="Usual",
    )
    radius: float = param(
        0.9,
        "Training first scales the loop's weights to this gain. Near 1, it remembers longest.",
        title="Spectral radius",
        gt=0,
        le=100,
    )
    input_scale: float = param(0.3, "Training first scales the largest weight into it to this.", gt=0, le=1000)

    def share(self, dt: float) -> float:
        return super().share(dt) if self.tau else 1.0

    def for_task(self, dt: float) -> Self:
        """A task's delays call for a slow one, and its products of inputs for units that are driven hard."""
        if self.tau is not None:
            return self
        usual = self.input_scale == Reservoir().input_scale
        return self.replace(tau=4 * dt, input_scale=1.0 if usual else self.input_scale)

    def initial_bias(self, size: int) -> Array:
        """Without biases, it could give only odd functions of its input."""
        return np.linspace(-self.input_scale, self.input_scale, size)

    def initial_loop(self, weights: Array) -> tuple[Array, Array]:
        weights = super().initial_loop(weights)[0] if self.excitatory is not None else weights
        return weights * self.radius / (spectral_radius(weights) or 1), self.initial_bias(len(weights))

    def initial_input(self, weights: Array) -> Array:
        return weights * self.input_scale / (np.abs(weights).max(initial=0) or 1)

    def training_needs(self, size: int) -> tuple[float, float]:
        return math.inf, 1.0
