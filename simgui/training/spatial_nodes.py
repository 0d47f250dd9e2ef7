"""Convolution and pooling over a batch. They take one picture at a time, which stays in the processor's cache."""

import numpy as np

from simgui.model.columns import Floats
from simgui.rules.layers import Array, activate, differentiate
from simgui.rules.spatial import Convolutional, Pooling, SpatialLayer, Windows, gather, pool, scatter, unpool
from simgui.training import passes
from simgui.training.nodes import HiddenState, Node, Setting

_matmul: passes.Kernel
"""Each compiled copy of a kernel gets its own."""


def _copy(values: Array, into: Array) -> None:
    for i in range(len(values)):
        into[i] = values[i]


def _convolve(
    pictures: Array, windows: Windows, weights: Array, option: int, work: Array, patches: Array, flat: Array,
    net: Array, flat_net: Array, out: Array,
) -> None:  # fmt: skip
    for number in range(len(pictures)):
        _copy(pictures[number], work)
        gather(work, windows, flat)
        _matmul(patches, weights, net)  # noqa: F821
        activate(flat_net, out[number], option)


def _deconvolve(
    pictures: Array, windows: Windows, transposed: Array, option: int, work: Array, patches: Array, flat: Array,
    d_net: Array, flat_net: Array, out: Array, d_out: Array, d_weights: Array, d_work: Array, d_pictures: Array,
) -> None:  # fmt: skip
    """`d_weights` gets each picture's own gradient. `d_pictures` is empty if it is not wanted."""
    for number in range(len(pictures)):
        differentiate(out[number], d_out[number], flat_net, option)
        _copy(pictures[number], work)
        gather(work, windows, flat)
        _matmul(patches.T, d_net, d_weights[number])  # noqa: F821
        if len(d_pictures):
            _matmul(d_net, transposed, patches)  # noqa: F821
            d_work[:] = 0.0
            scatter(d_work, windows, flat)
            _copy(d_work[:-2], d_pictures[number])


def _pool(pictures: Array, windows: Windows, out: Array, mean: int) -> None:
    for number in range(len(pictures)):
        pool(pictures[number], windows, out[number], mean)


def _unpool(pictures: Array, windows: Windows, out: Array, d_out: Array, d_pictures: Array, mean: int) -> None:
    for number in range(len(pictures)):
        d_pictures[number][:] = 0.0
        unpool(pictures[number], windows, out[number], d_out[number], d_pictures[number], mean)


class SpatialNode(Node):
    """Its one source's links only carry the picture, and are not trained."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        assert isinstance(self.tier.layer, SpatialLayer) and self.tier.feed
        self._layer, self._windows = self.tier.layer, self.tier.layer.windows()
        self._source, self._gains = self.tier.feed.source, self.tier.feed.gains.astype(self.dtype)
        self.compiled = self.dtype == np.float32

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

    @property
    def _weighted(self) -> bool:
        return bool((self._gains != 1).any())


class ConvolutionNode(SpatialNode, layer=Convolutional):
    _layer: Convolutional

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.given = self._layer.parameters()
        self.shape = len(self.given), self._layer.maps
        self.width, self.rows = self._layer.maps, {self._source: slice(1, len(self.given))}
        self.footprint = 2 * (self.size + len(self._gains)) + self.given.size
        patches = self._buffer("patches", *self._windows.shape)
        net = self._buffer("net", len(patches), self.width)
        self._work = (
            self._layer.option,
            self._layer.blank_picture(self.dtype),
            patches,
            patches.ravel(),
            net,
            net.ravel(),
        )

    def free(self, linked: Array) -> Array:
        assert self.tier.feed
        return np.full(self.shape, not self.tier.feed.frozen)

    def standardise(self, matrix: Floats, mean: Floats, deviation: Floats) -> None:
        matrix[1:] *= deviation[0]

    def settings(self, values: Floats) -> dict[str, tuple[float, ...]]:
        return {"bias": tuple(values[0].tolist()), "weights": tuple(values[1:].ravel().tolist())}

    def _activate(self) -> None:
        convolve = passes.kernel(_convolve, self.compiled)
        convolve(self._pictures, self._windows.ravel(), self.weights, *self._work, self.out)

    def _differentiate(self, d_out: Array) -> None:
        d_weights, d_work = (
            self._buffer("d_weights", len(d_out), *self.shape),
            self._buffer("d_work", len(self._work[1])),
        )
        given = self._pictures, self._windows.ravel(), np.ascontiguousarray(self.weights.T), *self._work
        passes.kernel(_deconvolve, self.compiled)(*given, self.out, d_out, d_weights, d_work, self._d_pictures)
        d_weights.sum(axis=0, out=self.gradient)


class PoolingNode(SpatialNode, layer=Pooling):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.shape, self.width, self.rows = (1, 0), 0, {self._source: slice(1, 1)}
        self.given, self.footprint = np.zeros(self.shape), 2 * (self.size + len(self._gains))

    def take_inputs_scaled(self, deviation: Floats) -> None:
        self._gains *= deviation

    def standardise(self, matrix: Floats, mean: Floats, deviation: Floats) -> None:
        """It has no weights, and takes the inputs in their own units."""

    def _activate(self) -> None:
        passes.kernel(_pool, self.compiled)(self._pictures, self._windows, self.out, self._layer.option)

    def _differentiate(self, d_out: Array) -> None:
        if self._source:
            arrays = self._pictures, self._windows, self.out, d_out, self._d_pictures
            passes.kernel(_unpool, self.compiled)(*arrays, self._layer.option)
