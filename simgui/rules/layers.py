"""Layers that can be trained. The engine runs their arithmetic in float64, and the trainer in float32."""

import functools
import math
from collections.abc import Callable
from typing import Any, ClassVar, Literal, Self, get_args

import numpy as np

from simgui.rules.activations import (
    LINEAR,
    ONE,
    ZERO,
    Array,
    Function,
    activate,
    decayed,
    differentiate,
    flushed,
    sigmoid,
    tanh,
)
from simgui.rules.arrays import Flags
from simgui.rules.distributions import Uniform, Vector
from simgui.rules.kernel_tools import largest, total
from simgui.rules.operators import copy, operator
from simgui.rules.roles import Block, Role
from simgui.rules.variables import STATE, Variable
from simgui.spec import param

__all__ = ["LSTM", "Dense", "Embedding", "Layer", "Recurrent", "Softmax"]

Probabilities = Literal["none", "each", "together"]
"""Whether activations can be read as probabilities: not at all, each on its own, or as summing to 1."""
_CELL = Variable("cell", help="What each unit remembers.", column=STATE + "cell")
_LONGEST_MEMORY = 40
USUAL_UNITS = 64
"""The size of layer for which the tasks' recipes were made."""
_HE_GAIN = math.sqrt(6)
"""He initialisation. Weaker recurrent weights lose a trial's early inputs, and with them the gradient."""


@operator(writes="activation cell")
def _reset_state(restart: Array, activation: Array, clamped: Flags, cell: Array) -> None:
    if restart[0] != 0.0:
        for i in range(len(cell)):
            cell[i] = 0.0
            if not clamped[i]:
                activation[i] = 0.0


@operator(writes="activation")
def set_unclamped(out: Array, clamped: Flags, activation: Array) -> None:
    for i in range(len(out)):
        if not clamped[i]:
            activation[i] = out[i]


@functools.cache
def _updater(forward: Callable[..., None]) -> Callable[..., None]:
    @operator(writes="inputs cell activation", scratch="work")
    def update(
        inputs: tuple[Array, Array],
        bias: Array,
        option: Any,
        work: tuple[Array, Array, Array],
        cell: Array,
        clamped: Flags,
        activation: Array,
    ) -> None:
        (inlet, drive), (net, out, previous) = inputs, work
        for i in range(len(net)):
            net[i] = inlet[i] + bias[i]
            inlet[i] = 0.0
        for i in range(len(out)):
            net[i] += drive[i]  # from single links, where those arrive apart from the projections
            previous[i] = cell[i]
        forward(net, previous, cell, out, option)
        set_unclamped(out, clamped, activation)

    return update


def sigmoid_loop(weights: Array) -> tuple[Array, Array]:
    """Weights and biases from those that suit tanh. A sigmoid has a quarter of its slope, and rests at a half."""
    return 4 * weights, -2 * weights.sum(axis=0)


class Layer(Role):
    """A group of units that can be trained. Subclasses give two plain functions over one step of one trial.

    `forward(net, previous, cell, out, option)` turns the net input and the previous cell state into the new cell state
    and the activations. It may overwrite `net` with whatever `backward` needs.

    `backward(net, previous, cell, out, d_out, d_cell, option)` takes the loss's gradients with respect to `out` and
    `cell`. It overwrites `net` with its gradient, and `d_cell` with that of `previous`.

    `net` has `size_in(size)` values, and the other arrays one for each unit. `option` is what `constants` gave.
    """

    noun = "layer"
    sets_members = True
    loops: ClassVar[bool] = False
    """A new one gets a projection to itself."""
    loop_probability: ClassVar[float] = 1.0
    """The share of its pairs of units that are linked in that projection."""
    learns: ClassVar[bool] = True
    """Whether training changes the links into it, and its biases."""
    has_cells: ClassVar[bool] = False
    gates: ClassVar[tuple[Variable, ...]] = ()
    """What `forward` leaves in the parts of `net`, in order."""
    forward: ClassVar[Callable[..., None]]
    backward: ClassVar[Callable[..., None]]

    bias: Vector = param(
        (), "Added to the input: one number for all, or one for each.", max_length=4_000_000, advanced=True
    )

    @property
    def option(self) -> int:
        """Its settings as one number, so that all of them share the compiled `forward` and `backward`."""
        return 0

    def constants(self, dt: float) -> Any:
        """The last argument of `forward` and `backward` at a time step of `dt` seconds: `option`, or an array."""
        return self.option

    def input_noise(self, dt: float) -> float:
        """The standard deviation of the noise that each step adds to the net input."""
        return 0.0

    def signs(self, size: int) -> Array:
        """For each unit, 1 or -1 if training keeps all the weights that leave it to that sign, and otherwise 0."""
        return np.zeros(size)

    @property
    def linear(self) -> bool:
        return False

    @property
    def activity_penalty(self) -> float:
        """What its usual recipe needs, so that its activity stays in bounds when it runs on without a reset."""
        return 0.0

    @property
    def weight_gain(self) -> float:
        """New weights from n sources are uniform between plus and minus this over the square root of n."""
        return 1.0

    def weight_limit(self, sources: int) -> float:
        return self.weight_gain / math.sqrt(max(sources, 1))

    def initial_input(self, weights: Array) -> Array:
        """The weights from other groups to start from, given them as they were drawn."""
        return weights

    def initial_loop(self, weights: Array) -> tuple[Array, Array]:
        """The recurrent weights and the biases to start from, given weights of units x inlets as they were drawn."""
        return weights, self.initial_bias(len(weights))

    def for_task(self, dt: float) -> Self:
        """What it becomes when a task is connected to it, at a time step of `dt` seconds."""
        return self

    def training_needs(self, size: int) -> tuple[float, float]:
        """The highest learning rate that `size` such units bear on a task, and a factor on its usual steps."""
        # A narrow memory has fewer useful features to start from.
        return math.inf, min(max(USUAL_UNITS / size, 1.0), 4.0) if self.loops else 1.0

    @property
    def probabilities(self) -> Probabilities:
        return "none"

    def initial_bias(self, size: int) -> Array:
        return np.zeros(self.size_in(size))

    def biases(self, size: int) -> Array:
        """One for each inlet. Those left over from another size do not count."""
        fits = len(self.bias) in (1, self.size_in(size))
        return np.resize(np.array(self.bias), self.size_in(size)) if fits else self.initial_bias(size)

    def usual_weights(self, sources: int) -> Uniform:
        limit = round(self.weight_limit(sources), 3)
        return Uniform(-limit, limit)

    def variables(self) -> tuple[Variable, ...]:
        return (_CELL, *self.gates) if self.has_cells else self.gates

    def lower(self, block: Block) -> None:
        size, cell = len(block.activation), block.variable(_CELL)
        inputs = block.inlet, block.drive  # one array, unless there are several inlets to a unit
        work = np.zeros(len(block.inlet)), np.zeros(size), np.zeros(size)
        block.sense.append((_reset_state, (block.restart, block.activation, block.clamped, cell)))
        arguments = inputs, self.biases(size), self.constants(block.dt), work, cell, block.clamped, block.activation
        block.prepare.append((_updater(self.forward), arguments))
        for place, gate in enumerate(self.gates):
            block.derive(gate, (copy, (work[0][place * size :], block.variable(gate))))


class LSTM(Layer, title="LSTM"):
    """Long short-term memory: gates decide what each unit's cell takes in, keeps and shows."""

    kind = "lstm"
    loops = has_cells = True
    gates = (
        Variable("candidate", help="What the cell could take in.", derived=True),
        Variable("input_gate", help="The share of the candidate that the cell takes in.", derived=True),
        Variable("forget_gate", help="The share of the cell that is kept.", derived=True),
        Variable("output_gate", help="The share of the cell that shows.", derived=True),
    )

    @property
    def weight_gain(self) -> float:
        return _HE_GAIN

    def size_in(self, size: int) -> int:
        """All the candidates, then the input gates, the forget gates and the output gates."""
        return 4 * size

    def initial_bias(self, size: int) -> Array:
        """Chrono initialisation: cells start out averaging over 2 to about 40 steps, so that long waits are learned."""
        forget, zeros = np.log(np.linspace(1, _LONGEST_MEMORY, size)), np.zeros(size)
        return np.concatenate([zeros, -forget, forget, zeros])

    @staticmethod
    def forward(net: Array, previous: Array, cell: Array, out: Array, option: int) -> None:
        n = len(out)
        gates, input_gate, forget_gate, output_gate = net[n:], net[n:], net[2 * n :], net[3 * n :]
        for i in range(n):
            net[i] = tanh(net[i])
        for i in range(3 * n):
            gates[i] = sigmoid(gates[i])
        for i in range(n):
            cell[i] = forget_gate[i] * previous[i] + input_gate[i] * net[i]
        for i in range(n):
            out[i] = output_gate[i] * tanh(cell[i])

    @staticmethod
    def backward(
        net: Array, previous: Array, cell: Array, out: Array, d_out: Array, d_cell: Array, option: int
    ) -> None:
        n = len(out)
        input_gate, forget_gate, output_gate = net[n:], net[2 * n :], net[3 * n :]
        # Loops over few arrays each, which the compiler can tell apart and so vectorise.
        for i in range(n):
            squashed, gate, d = tanh(cell[i]), output_gate[i], d_out[i]
            d_cell[i] += d * gate * (ONE - squashed * squashed)
            output_gate[i] = flushed(d * squashed * gate * (ONE - gate))
        for i in range(n):
            candidate, gate, d = net[i], input_gate[i], d_cell[i]
            net[i] = flushed(d * gate * (ONE - candidate * candidate))
            input_gate[i] = flushed(d * candidate * gate * (ONE - gate))
        for i in range(n):
            gate, d = forget_gate[i], d_cell[i]
            forget_gate[i] = flushed(d * previous[i] * gate * (ONE - gate))
            d_cell[i] = flushed(d * gate)


class Dense(Layer):
    """Each unit takes a function of its summed input."""

    kind = "dense"
    function: Function = param("tanh", "What a unit makes of its input. ReLU is the input where positive, else 0.")

    @property
    def option(self) -> int:
        return get_args(Function).index(self.function)

    @property
    def linear(self) -> bool:
        return self.function == "linear"

    @property
    def probabilities(self) -> Probabilities:
        return "each" if self.function == "sigmoid" else "none"

    @staticmethod
    def forward(net: Array, previous: Array, cell: Array, out: Array, option: int) -> None:
        activate(net, out, option)

    @staticmethod
    def backward(
        net: Array, previous: Array, cell: Array, out: Array, d_out: Array, d_cell: Array, option: int
    ) -> None:
        differentiate(out, d_out, net, option)


class Embedding(Layer):
    """Gives each word a vector: the weights that leave the word's own input neuron."""

    kind = "embedding"

    @property
    def linear(self) -> bool:
        return True

    def weight_limit(self, sources: int) -> float:
        """Only one source is active at a time."""
        return 1.0

    @staticmethod
    def forward(net: Array, previous: Array, cell: Array, out: Array, option: int) -> None:
        activate(net, out, LINEAR)

    @staticmethod
    def backward(
        net: Array, previous: Array, cell: Array, out: Array, d_out: Array, d_cell: Array, option: int
    ) -> None:
        differentiate(out, d_out, net, LINEAR)


class Recurrent(Dense):
    """A dense layer that also hears its own last activations."""

    kind = "recurrent"
    loops = True

    @property
    def weight_gain(self) -> float:
        return 1.0 if self.function == "linear" else _HE_GAIN  # nothing would check a linear layer's growth

    @property
    def activity_penalty(self) -> float:
        return 0.03 * (self.function == "relu")

    def initial_loop(self, weights: Array) -> tuple[Array, Array]:
        return sigmoid_loop(weights) if self.function == "sigmoid" else super().initial_loop(weights)

    def training_needs(self, size: int) -> tuple[float, float]:
        """Without gates, a step that suits an LSTM changes the whole loop's gain, the more so the wider it is."""
        rate, steps = {"sigmoid": (0.004, 6.0), "linear": (0.001, 6.0)}.get(self.function, (0.002, 3.0))
        return rate * min(1.0, USUAL_UNITS / size), steps * super().training_needs(size)[1]


class Softmax(Layer):
    """Turns its input into a probability for each unit, summing to 1."""

    kind = "softmax"

    @property
    def probabilities(self) -> Probabilities:
        return "together"

    def status(self, group: Any) -> str:
        levels = group.activation
        best = int(levels.argmax())
        return f"{group[best].label or f'unit {best}'}: {levels[best]:.0%}" if levels[best] > 0 else ""

    @staticmethod
    def forward(net: Array, previous: Array, cell: Array, out: Array, option: int) -> None:
        highest = largest(net)
        for i in range(len(out)):
            out[i] = decayed(net[i] - highest)
        net[0] = 1 / total(out)  # which gives it the arrays' precision
        share = net[0]
        for i in range(len(out)):
            out[i] *= share

    @staticmethod
    def backward(
        net: Array, previous: Array, cell: Array, out: Array, d_out: Array, d_cell: Array, option: int
    ) -> None:
        mean = ZERO
        for i in range(len(out)):
            mean += d_out[i] * out[i]
        for i in range(len(out)):
            net[i] = out[i] * (d_out[i] - mean)
