"""The nodes of the computation graph: each is one tier of neurons, with its forward and backward pass over a batch."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from simgui.editing.network import Neurons
from simgui.rules.kernel_tools import aligned
from simgui.rules.layers import Array, Probabilities
from simgui.training import passes
from simgui.training.circuit import STEEPNESS, Tier


class HiddenState(NamedTuple):
    """What a node takes from one step to the next. Both arrays are trials x units."""

    activation: Array
    cell: Array


class Node:
    """A tier whose net input is one matrix product.

    Args:
        tier: Its neurons' ids, and their layer if they are one.
        neurons: Those neurons, which are read once.
        sources: The size of each earlier tier that links into it, by that tier's number. The inputs are number 0.
        loops: Whether it links to itself.
        dtype: The precision of its arithmetic.

    Attributes:
        weights: All that it learns, with a column for each net input. The first `recurrent` rows are for its own
            previous activations, the next holds the biases, and then come `rows[source]` for each source.
        gradient: The loss's gradient with respect to `weights`.
        biases: As they stood in the model.
        stateful: Whether a step depends on the steps before it.
    """

    probabilities: Probabilities = "none"
    stateful = compiled = False
    biases: Array
    weights: Array
    gradient: Array

    def __init__(self, tier: Tier, neurons: Neurons, sources: dict[int, int], loops: bool, dtype: DTypeLike) -> None:
        self.tier, self.size, self.dtype = tier, len(tier.ids), dtype
        self.width = tier.layer.size_in(self.size) if tier.layer else self.size
        self.recurrent = self.size if loops else 0
        edges = np.cumsum([self.recurrent + 1, *sources.values()]).tolist()
        self.rows = {source: slice(edges[index], edges[index + 1]) for index, source in enumerate(sources)}
        self.shape = edges[-1], self.width
        off = neurons.switched_off
        self.clamped = np.flatnonzero(neurons.column("clamped") | off)
        self.levels = np.array(neurons[self.clamped].output * ~off[self.clamped], dtype)
        self._buffers: dict[str, Array] = {}

    def forward(self, activations: list[Array], state: HiddenState | None = None) -> Array:
        """Its activations, from those of the earlier tiers, all steps x trials x units.

        It starts from `state`, or else from zeros. The next call overwrites the result.
        """
        steps, trials = activations[0].shape[:2]
        length, count = (steps, trials) if self.stateful else (1, steps * trials)
        self.inputs = self._buffer("inputs", length + 1, count, self.shape[0])
        self.net = self._buffer("net", length, count, self.width)
        self.out = self._buffer("out", length, count, self.size)
        self.cells = self._buffer("cells", length + 1, count, self.size)
        if self.stateful:
            self.cells[0] = state.cell if state else 0
        if self.recurrent:
            self.inputs[0, :, : self.recurrent] = state.activation if state else 0
            self.inputs[0][:, self.clamped] = self.levels
        self.inputs[:-1, :, self.recurrent] = 1
        for source, rows in self.rows.items():
            self.inputs[:-1, :, rows] = activations[source].reshape(length, count, -1)
        self._activate()
        return self.out.reshape(steps, trials, -1)

    def backward(self, d_out: Array, *, of_logits: bool = False) -> dict[int, Array]:
        """Fills `gradient`, and returns the gradient of each source's activations, leaving out the inputs.

        `d_out` is the gradient of the activations that `forward` last gave or, with `of_logits`, of their logits.
        """
        if of_logits:
            self._from_logits(d_out.reshape(self.out.shape))
        else:
            self._differentiate(d_out.reshape(self.out.shape))
        d_net = self.net.reshape(-1, self.width)
        matmul, d_sources = passes.matmul(self.compiled), {}
        matmul(self.inputs[:-1].reshape(len(d_net), -1).T, d_net, self.gradient)
        for source, rows in self.rows.items():
            if source:
                d_sources[source] = self._buffer(f"d_{source}", len(d_net), rows.stop - rows.start)
                matmul(d_net, np.ascontiguousarray(self.weights[rows].T), d_sources[source])
        return d_sources

    def _activate(self) -> None:
        """Fill `net` and `out` from `inputs`."""
        raise NotImplementedError

    def _differentiate(self, d_out: Array) -> None:
        """Overwrite `net` with its gradient."""
        raise NotImplementedError

    def _from_logits(self, d_logits: Array) -> None:
        self.net[:] = d_logits

    def _buffer(self, name: str, *shape: int) -> Array:
        size = math.prod(shape)
        if name not in self._buffers or len(self._buffers[name]) < size:
            self._buffers[name] = aligned(size, dtype=self.dtype)
        return self._buffers[name][:size].reshape(shape)


class LayerNode(Node):
    """A layer. Float32 runs compiled. Float64, for checking gradients, runs the same functions as plain Python."""

    def __init__(self, tier: Tier, neurons: Neurons, sources: dict[int, int], loops: bool, dtype: DTypeLike) -> None:
        super().__init__(tier, neurons, sources, loops, dtype)
        assert tier.layer
        self._layer, self._option, self.compiled = tier.layer, tier.layer.option, dtype == np.float32
        self.biases, self.stateful = tier.layer.biases(self.size), loops or tier.layer.has_cells
        self.probabilities = "none" if loops else tier.layer.probabilities

    def _activate(self) -> None:
        forward = passes.forward_pass(self._layer.forward, self.compiled)
        arrays = self.inputs, self.weights, self.net, self.cells, self.out
        forward(*arrays, self.recurrent, self._option, self.clamped, self.levels)

    def _differentiate(self, d_out: Array) -> None:
        trials, transposed = self.out.shape[1], self._buffer("transposed", self.width, self.recurrent)
        transposed[:] = self.weights[: self.recurrent].T
        d_next, d_cell = np.zeros((trials, self.recurrent), self.dtype), np.zeros((trials, self.size), self.dtype)
        backward = passes.backward_pass(self._layer.backward, self.compiled)
        backward(transposed, d_next, d_cell, self.net, self.cells, self.out, d_out, self._option, self.clamped)


class NeuronNode(Node):
    """Plain neurons, each with a rule of its own."""

    def __init__(self, tier: Tier, neurons: Neurons, sources: dict[int, int], loops: bool, dtype: DTypeLike) -> None:
        super().__init__(tier, neurons, sources, loops, dtype)
        fields = [
            (0, 0, 0, -1, 1) if clamped else (rule.bias, rule.slope, STEEPNESS[rule.kind], rule.lower, rule.upper)
            for rule, clamped in zip(neurons.column("rule"), neurons.column("clamped"), strict=True)
        ]
        self.biases, slope, steepness, lower, upper = np.array(fields, float).T
        self._sigmoidal = steepness > 0
        ends = np.where(self._sigmoidal, (lower, upper), 0)
        gain, amplitude = slope * np.where(self._sigmoidal, steepness, 1), (ends[1] - ends[0]) / 2
        with np.errstate(over="ignore"):
            numbers = np.array([gain, ends.mean(axis=0), amplitude, lower, upper], dtype)
        self._gain, self._offset, self._amplitude, self._lower, self._upper = numbers
        if (self._sigmoidal & (lower == 0) & (upper == 1)).all():
            self.probabilities = "each"

    def _activate(self) -> None:
        np.matmul(self.inputs[0], self.weights, out=self.net[0])
        self.net *= self._gain
        linear = np.clip(self.net, self._lower, self._upper)
        self.out[:] = np.where(self._sigmoidal, self._offset + self._amplitude * np.tanh(self.net), linear)
        self.out[..., self.clamped] = self.levels

    def _differentiate(self, d_out: Array) -> None:
        within = (self.net >= self._lower) & (self.net <= self._upper)
        slope = np.where(self._sigmoidal, self._amplitude * (1 - np.tanh(self.net) ** 2), within)
        self.net[:] = d_out * self._gain * slope

    def _from_logits(self, d_logits: Array) -> None:
        self.net[:] = d_logits * 2 * self._gain
