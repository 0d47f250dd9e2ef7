"""Convolution and pooling over a batch. They take one picture at a time, which stays in the processor's cache."""

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike

from simgui.model.columns import Floats, Ids
from simgui.rules.activations import Array, activate, differentiate
from simgui.rules.kernel_tools import aligned
from simgui.rules.operators import copy
from simgui.rules.spatial import Convolutional, Pooling, SpatialLayer, Squares, pool, unpool
from simgui.training import passes
from simgui.training.nodes import HiddenState, Node, NodeSpec

_matmul: passes.Kernel
"""Each compiled copy of a kernel gets its own."""


class _Padded:
    """One picture within a margin of zeros, so that each row of a kernel meets it as a matrix, with no copying.

    Attributes:
        rows: The picture's rows, each followed by the margin up to the next.
        pixels: The same as positions x channels.
        windows: Kernel rows x positions x (kernel columns x channels). Positions in the margin give nonsense.
    """

    def __init__(self, layer: Convolutional, channels: int, margin: int, dtype: DTypeLike) -> None:
        side, height, width = layer.kernel, layer.height, layer.width + layer.kernel - 1
        flat = aligned((height + side) * width * channels, dtype=dtype)
        self.pixels = flat[margin * (width + 1) * channels :][: height * width * channels].reshape(-1, channels)
        self.rows = self.pixels.reshape(height, -1)
        strides = flat.itemsize * np.array([width * channels, channels, 1])
        self.windows = as_strided(flat, (side, height * width, side * channels), strides.tolist())


def _pad(picture: Array, rows: Array) -> None:
    for y in range(len(picture)):
        copy(picture[y], rows[y])


def _convolve(
    pictures: Array, rows: Array, windows: Array, kernels: Array, biases: Array, net: Array, net_rows: Array,
    out: Array, option: int,
) -> None:  # fmt: skip
    for number in range(len(pictures)):
        _pad(pictures[number], rows)
        for y in range(len(net_rows)):
            copy(biases, net_rows[y])
        for row in range(len(kernels)):
            _matmul(windows[row], kernels[row], net, True)  # noqa: F821
        for y in range(len(net_rows)):
            activate(net_rows[y], out[number, y], option)


def _convolve_backward(
    pictures: Array, rows: Array, windows: Array, out: Array, d_out: Array, option: int,
    d_net: Array, d_rows: Array, d_windows: Array, d_kernels: Array, d_biases: Array,
    flipped: Array, d_wide: Array, d_wide_rows: Array, d_pictures: Array,
) -> None:  # fmt: skip
    """Adds to `d_kernels` and `d_biases`. `d_pictures` is empty if it is not wanted."""
    for number in range(len(pictures)):
        _pad(pictures[number], rows)
        for y in range(len(rows)):
            own = d_rows[y]
            differentiate(out[number, y], d_out[number, y], own, option)
            for i in range(len(d_biases)):
                d_biases[i] += own[i]
        for row in range(len(d_kernels)):
            _matmul(windows[row].T, d_net, d_kernels[row], True)  # noqa: F821
        if len(d_pictures):
            for row in range(len(flipped)):
                _matmul(d_windows[row], flipped[row], d_wide, row > 0)  # noqa: F821
            for y in range(len(rows)):
                copy(d_wide_rows[y, : d_pictures.shape[2]], d_pictures[number, y])


def _pool(pictures: Array, out: Array, chosen: Ids, squares: Squares) -> None:
    for number in range(len(pictures)):
        pool(pictures[number], out[number], chosen[number], squares)


def _unpool(d_pictures: Array, d_out: Array, chosen: Ids, squares: Squares) -> None:
    for number in range(len(d_pictures)):
        unpool(d_pictures[number], d_out[number], chosen[number], squares)


class SpatialNode(Node):
    """Its one source's links only carry the picture, and are not trained."""

    def __init__(self, spec: NodeSpec) -> None:
        super().__init__(spec._replace(sources={}))
        assert isinstance(self.tier.layer, SpatialLayer) and self.tier.feed
        self._layer, self.compiled = self.tier.layer, self.dtype == np.float32
        self._source, self._gains = self.tier.feed.source, self.tier.feed.gains.astype(self.dtype)
        self._weighted = bool((self._gains != 1).any())
        self.footprint = 2 * self.size + len(self._gains)

    def forward(self, activations: list[Array], state: HiddenState | None = None) -> Array:
        steps, trials, size = activations[self._source].shape
        self._pictures = np.ascontiguousarray(activations[self._source], self.dtype).reshape(-1, size)
        if self._weighted:
            self._pictures = self._pictures * self._gains
        self.out = self._buffer("out", steps * trials, self.size)
        self._activate()
        self.out[:, self.clamped] = self.levels
        return self.out.reshape(steps, trials, -1)

    def backward(self, d_out: Array, *, of_logits: bool = False) -> dict[int, Array]:
        d_out = d_out.reshape(self.out.shape)
        d_out[:, self.clamped] = 0
        self._d_pictures = self._buffer("d", len(d_out) * bool(self._source), self._pictures.shape[1])
        self._differentiate(d_out)
        if self._weighted:
            self._d_pictures *= self._gains
        return {self._source: self._d_pictures} if self._source else {}


class ConvolutionNode(SpatialNode, layer=Convolutional):
    _layer: Convolutional

    def __init__(self, spec: NodeSpec) -> None:
        super().__init__(spec)
        layer = self._layer
        self.given = layer.parameters()
        self.shape = len(self.given), layer.maps
        self.width, self.rows = layer.maps, {self._source: slice(1, len(self.given))}
        self._picture = _Padded(layer, layer.channels, (layer.kernel - 1) // 2, self.dtype)
        self._d_net = _Padded(layer, layer.maps, layer.kernel // 2, self.dtype)

    def free(self, linked: Array) -> Array:
        assert self.tier.feed
        return np.full(self.shape, not self.tier.feed.frozen)

    def standardise(self, matrix: Floats, mean: Floats, deviation: Floats) -> None:
        matrix[1:] *= deviation[0]

    def settings(self, values: Floats) -> dict[str, tuple[float, ...]]:
        return {"bias": tuple(values[0].tolist()), "weights": tuple(values[1:].ravel().tolist())}

    def _in_rows(self, pictures: Array) -> Array:
        return pictures.reshape(len(pictures), self._layer.height, pictures.shape[1] // self._layer.height)

    def _activate(self) -> None:
        layer, net = self._layer, self._buffer("net", *self._d_net.pixels.shape)
        kernels = self.weights[1:].reshape(layer.kernel, -1, layer.maps)
        biases = np.tile(self.weights[0], len(net) // layer.height)
        passes.kernel(_convolve, self.compiled)(
            *(self._in_rows(self._pictures), self._picture.rows, self._picture.windows, kernels, biases),
            *(net, net.reshape(layer.height, -1), self._in_rows(self.out), layer.option),
        )

    def _differentiate(self, d_out: Array) -> None:
        """The picture's gradient is itself a convolution, with the kernels flipped."""
        layer, d_net, d_wide = self._layer, self._d_net, self._buffer("d_wide", *self._picture.pixels.shape)
        flipped = self.weights[1:].reshape(layer.kernel, layer.kernel, -1, layer.maps)[::-1, ::-1].swapaxes(2, 3)
        d_kernels, d_biases = self.gradient[1:], np.zeros((layer.width, layer.maps), self.dtype)
        d_kernels[:] = 0
        passes.kernel(_convolve_backward, self.compiled)(
            *(self._in_rows(self._pictures), self._picture.rows, self._picture.windows),
            *(self._in_rows(self.out), self._in_rows(d_out), layer.option, d_net.pixels, d_net.rows, d_net.windows),
            *(d_kernels.reshape(layer.kernel, -1, layer.maps), d_biases.ravel()),
            flipped.copy().reshape(layer.kernel, -1, layer.channels),
            *(d_wide, d_wide.reshape(layer.height, -1), self._in_rows(self._d_pictures)),
        )
        self.gradient[0] = d_biases.sum(axis=0)


class PoolingNode(SpatialNode, layer=Pooling):
    _layer: Pooling

    def __init__(self, spec: NodeSpec) -> None:
        super().__init__(spec)
        self.shape, self.width, self.rows = (1, 0), 0, {self._source: slice(1, 1)}
        self.given, self._squares = np.zeros(self.shape), self._layer.squares(self.dtype)

    def take_inputs_scaled(self, deviation: Floats) -> None:
        self._gains, self._weighted = (self._gains * deviation).astype(self.dtype), True

    def standardise(self, matrix: Floats, mean: Floats, deviation: Floats) -> None:
        """It has no weights, and takes the inputs in their own units."""

    def _activate(self) -> None:
        self._chosen = np.empty(self.out.shape, np.uint32)
        passes.kernel(_pool, self.compiled)(self._pictures, self.out, self._chosen, self._squares)

    def _differentiate(self, d_out: Array) -> None:
        passes.kernel(_unpool, self.compiled)(self._d_pictures, d_out, self._chosen, self._squares)
