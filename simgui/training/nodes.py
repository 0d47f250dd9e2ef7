"""The nodes of the computation graph: each is one tier of neurons, with its forward and backward pass over a batch."""

import math
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from simgui.editing.neurons import Neurons
from simgui.model.columns import Floats, Ids
from simgui.rules import Embedding, Layer
from simgui.rules.activations import Array
from simgui.rules.kernel_tools import aligned
from simgui.rules.layers import Probabilities
from simgui.training import passes
from simgui.training.tiers import Tier
lazy from simgui.training import products

_NOISE_OFFSETS = 500_000
_SPARSE = 0.15


class HiddenState(NamedTuple):
    """What a node takes from one step to the next. Both arrays are trials x units."""

    activation: Array
    cell: Array


class NodeSpec(NamedTuple):
    """What a node is made from.

    Attributes:
        tier: Its neurons' ids, and their layer if they are one.
        neurons: Those neurons, which are read once.
        sources: The size of each earlier tier that links into it, by that tier's number. The inputs are number 0.
        loops: Whether it links to itself.
        dtype: The precision of its arithmetic.
        dt: The time step, in seconds.
    """

    tier: Tier
    neurons: Neurons
    sources: dict[int, int]
    loops: bool
    dtype: DTypeLike
    dt: float


class Node:
    """A tier whose net input is one matrix product. A subclass that names a `layer` class is the node for it.

    Attributes:
        weights: All that it learns, with a column for each net input. The first `recurrent` rows are for its own
            previous activations, the next holds the biases, and then come `rows[source]` for each source.
        gradient: The loss's gradient with respect to `weights`.
        given: The same shape, with what the tier itself holds in the model: its biases, and any kernels.
        footprint: How many values it holds for each step of each trial.
        noise: Draws its noise while there should be any.
        stateful: Whether a step depends on the steps before it.
    """

    probabilities: Probabilities = "none"
    stateful = compiled = linear = False
    looks_up: ClassVar[bool] = False
    """Whether it takes the inputs as the number of the one that is active."""
    by_layer: ClassVar[dict[type, type[Node]]] = {}
    noise: np.random.Generator | None = None
    slopes: Array | float = 1.0
    """Of its units, if it is `linear`."""
    weights: Array
    gradient: Array

    def __init_subclass__(cls, layer: type[Layer] | None = None) -> None:
        if layer:
            Node.by_layer[layer] = cls

    def __init__(self, spec: NodeSpec) -> None:
        tier, neurons, sources, loops, dtype, _ = spec
        self.tier, self.size, self.dtype = tier, len(tier.ids), dtype
        self.width = tier.layer.size_in(self.size) if tier.layer else self.size
        self.recurrent = self.size if loops else 0
        edges = np.cumsum([self.recurrent + 1, *sources.values()]).tolist()
        self.rows = {source: slice(edges[index], edges[index + 1]) for index, source in enumerate(sources)}
        self.shape = edges[-1], self.width
        self.given = np.zeros(self.shape)
        self.footprint = 2 * self.shape[0] + self.width + 3 * self.size
        off = neurons.switched_off
        self.clamped = np.flatnonzero(neurons.column("clamped") | off)
        self.levels = np.array(neurons[self.clamped].output * ~off[self.clamped], dtype)
        self._buffers: dict[str, Array] = {}

    def free(self, linked: Array) -> Array:
        """Which of `weights` may change, given those that stand for links that are not frozen."""
        free = linked.copy()
        free[self.recurrent] = linked.any(axis=0)
        return free

    def standardise(self, matrix: Floats, mean: Floats, deviation: Floats) -> None:
        """Change its weights in place, so that they give the same from `(inputs - mean) / deviation`."""
        matrix[self.recurrent] += mean @ matrix[self.rows[0]]
        matrix[self.rows[0]] *= deviation[:, None]

    def take_inputs_scaled(self, deviation: Floats) -> None:
        """Hears what the inputs will be divided by, in case it has no weights to make up for that."""

    def settings(self, values: Floats) -> dict[str, tuple[float, ...]]:
        """The fields of its layer that hold a matrix like `given`."""
        return {"bias": tuple(values[self.recurrent].tolist())}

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
        matmul(self.inputs[:-1].reshape(len(d_net), -1).T, d_net, self.gradient, False)
        for source, rows in self.rows.items():
            if source:
                d_sources[source] = self._buffer(f"d_{source}", len(d_net), rows.stop - rows.start)
                matmul(d_net, np.ascontiguousarray(self.weights[rows].T), d_sources[source], False)
        return d_sources

    def _activate(self) -> None:
        """Fill `net` and `out` from `inputs`."""
        raise NotImplementedError

    def _differentiate(self, d_out: Array) -> None:
        """Overwrite `net` with its gradient."""
        raise NotImplementedError

    def _from_logits(self, d_logits: Array) -> None:
        self.net = d_logits

    def _buffer(self, name: str, *shape: int) -> Array:
        size = math.prod(shape)
        if name not in self._buffers or len(self._buffers[name]) < size:
            self._buffers[name] = aligned(size, None, self.dtype)
        return self._buffers[name][:size].reshape(shape)


class LayerNode(Node, layer=Layer):
    """A layer. Float32 runs compiled. Float64, for checking gradients, runs the same functions as plain Python."""

    def __init__(self, spec: NodeSpec) -> None:
        super().__init__(spec)
        assert self.tier.layer
        self._layer = layer = self.tier.layer
        self._option, self._deviation = layer.constants(spec.dt), layer.input_noise(spec.dt)
        if isinstance(self._option, np.ndarray):
            self._option = self._option.astype(self.dtype)
        self.compiled, self.stateful = self.dtype == np.float32, spec.loops or layer.has_cells
        self.given[self.recurrent], self.linear = layer.biases(self.size), layer.linear
        self.probabilities = "none" if spec.loops else layer.probabilities
        self._normals = np.zeros(0, self.dtype)
        self._sparse: tuple[Array, tuple[Array, ...] | None] = np.zeros(0), None

    def _activate(self) -> None:
        sparse = self._compressed()
        forward = passes.forward_pass(self._layer.forward, self.compiled, bool(sparse))
        arrays = self.inputs, sparse or self.weights, self.net, self.cells, self.out
        forward(*arrays, self.recurrent, self._option, self.clamped, self.levels, self._drawn_noise())

    def _compressed(self) -> tuple[Array, ...] | None:
        """A reservoir's weights for a sparse product, if that is quicker."""
        if self._layer.learns or not self.compiled:
            return None
        if not np.array_equal(self.weights, self._sparse[0]):
            few = np.count_nonzero(self.weights) < _SPARSE * self.weights.size
            self._sparse = self.weights.copy(), products.compressed(self.weights) if few else None
        return self._sparse[1]

    def _drawn_noise(self) -> Array:
        """A stretch of a pool, since fresh numbers would cost a third as much as the rest of the step."""
        if self.noise is None or not self._deviation:
            return np.zeros((len(self.net), 0, 0), self.dtype)
        if len(self._normals) < self.net.size + _NOISE_OFFSETS:
            normals = np.random.default_rng(self.tier.ids.size).standard_normal(2 * self.net.size + _NOISE_OFFSETS)
            self._normals = (self._deviation * normals).astype(self.dtype)
        return self._normals[self.noise.integers(_NOISE_OFFSETS) :][: self.net.size].reshape(self.net.shape)

    def _differentiate(self, d_out: Array) -> None:
        trials, transposed = self.out.shape[1], self._buffer("transposed", self.width, self.recurrent)
        transposed[:] = self.weights[: self.recurrent].T
        d_next, d_cell = np.zeros((trials, self.recurrent), self.dtype), np.zeros((trials, self.size), self.dtype)
        backward = passes.backward_pass(self._layer.backward, self.compiled)
        backward(transposed, d_next, d_cell, self.net, self.cells, self.out, d_out, self._option, self.clamped)


class EmbeddingNode(LayerNode, layer=Embedding):
    """Fetches the weights of the one active input, where a product would go through all of them."""

    looks_up = True

    def forward(self, activations: list[Array], state: HiddenState | None = None) -> Array:
        self._tokens = activations[0].ravel().astype(int) if activations[0].ndim == 2 and 0 in self.rows else None
        if self._tokens is None:
            return super().forward(activations, state)
        self.out = self.weights[1 + self._tokens] + self.weights[0]
        self.out[:, self.clamped] = self.levels
        return self.out.reshape(*activations[0].shape, -1)

    def backward(self, d_out: Array, *, of_logits: bool = False) -> dict[int, Array]:
        if self._tokens is None:
            return super().backward(d_out, of_logits=of_logits)
        d_out = d_out.reshape(self.out.shape)
        d_out[:, self.clamped], self.gradient[:] = 0, 0
        passes.kernel(_add_rows, self.compiled)(d_out, 1 + self._tokens, self.gradient)
        self.gradient[0] = d_out.sum(axis=0)
        return {}


def _add_rows(values: Array, rows: Ids, into: Array) -> None:
    for number in range(len(rows)):
        own, row = values[number], into[rows[number]]
        for i in range(len(row)):
            row[i] += own[i]
