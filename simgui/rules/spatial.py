"""Layers that look at a picture through small windows: convolution and pooling.

A picture is height x width x channels, flat in that order, and so are these layers' own units. It arrives through a
one-to-one projection. The kernels belong to the layer, since all its windows share them.
"""

import functools
import math
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from simgui.errors import InvalidValue
from simgui.rules.activations import Array, Function, activate
from simgui.rules.distributions import Vector
from simgui.rules.layers import Layer, set_unclamped
from simgui.rules.operators import Call, copy, operator
from simgui.rules.roles import Block
from simgui.spec import param

__all__ = ["Convolutional", "Pooling"]

Places = NDArray[np.uint32]
Squares = tuple[Places, Places, int, int, Array, Places]
"""The corners of one row of squares, the places in a square from its corner, the distance from one such row to the
next, 1 for the mean or 0 for the maximum, and room to work in."""
_MOST_UNITS, _MOST_LOOKED_AT = 1_000_000, 50_000_000


def pool(picture: Array, out: Array, chosen: Places, squares: Squares) -> None:
    """Notes in `chosen` where each maximum was.

    It pools a square at every place in a row, which runs as vector code, and keeps those that do not overlap.
    """
    corners, offsets, stride, mean, best, where = squares
    for y in range(len(out) // len(corners)):
        copy(picture[y * stride : y * stride + len(best)], best)
        for i in range(len(best)):
            where[i] = 0
        for offset in offsets[1:]:
            shifted = picture[y * stride + offset :]
            for i in range(len(best) * mean):
                best[i] += shifted[i]
            for i in range(len(best) * (1 - mean)):
                x, so_far, place = shifted[i], best[i], where[i]
                best[i] = x if x > so_far else so_far
                where[i] = offset if x > so_far else place
        row, places = out[y * len(corners) :], chosen[y * len(corners) :]
        for i in range(len(corners)):
            row[i], places[i] = best[corners[i]], corners[i] + where[corners[i]]
    for i in range(len(out) * mean):
        out[i] /= len(offsets)


def unpool(d_picture: Array, d_out: Array, chosen: Places, squares: Squares) -> None:
    """The gradient of `pool`."""
    corners, offsets, stride, mean, _, _ = squares
    for i in range(len(d_picture)):
        d_picture[i] = 0.0
    for y in range(len(d_out) // len(corners)):
        d_row, places = d_out[y * len(corners) :], chosen[y * len(corners) :]
        for offset in offsets if mean else offsets[:1]:
            shifted = d_picture[y * stride + offset :]
            for i in range(len(corners)):
                shifted[places[i]] = d_row[i] / len(offsets) if mean else d_row[i]


@operator(writes="inlet", scratch="picture")
def _receive(inlet: Array, picture: Array) -> None:
    for i in range(len(inlet)):
        picture[i] = inlet[i]
        inlet[i] = 0.0


@operator(scratch="net out")
def _convolve(
    picture: Array, windows: Places, weights: Array, drive: Array, option: int, net: Array, out: Array
) -> None:
    """The trainer multiplies whole padded rows instead, which pays only with its float32 matrix product."""
    maps = weights.shape[1]
    copy(drive, net)
    for window in range(len(windows)):
        own = net[window * maps :]
        for row in range(len(weights)):
            pixel = picture[windows[window, row]]
            for i in range(maps):
                own[i] += pixel * weights[row, i]
    activate(net, out, option)


@operator(scratch="squares chosen out")
def _pool(picture: Array, squares: Squares, drive: Array, chosen: Places, out: Array) -> None:
    pool(picture, out, chosen, squares)
    for i in range(len(out)):
        out[i] += drive[i]


def _side(default: int, help: str) -> Any:
    return param(default, f"{help} Connecting sets it.", ge=1, le=_MOST_UNITS, advanced=True)


class SpatialLayer(Layer):
    """Subclasses give `output_shape` and `call`."""

    height: int = _side(8, "The rows of the picture that it takes.")
    width: int = _side(8, "The columns of the picture that it takes.")
    channels: int = _side(1, "The colours or feature maps of the picture that it takes.")

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        if max(self.size_in(0), self.fixed_size()) > _MOST_UNITS:
            raise InvalidValue("", f"takes or gives more than the limit of {_MOST_UNITS:,} values; make it smaller")
        return self

    @property
    def input_shape(self) -> tuple[int, int, int]:
        return self.height, self.width, self.channels

    @property
    def output_shape(self) -> tuple[int, int, int]:
        """Its units as height x width x feature maps."""
        raise NotImplementedError

    def feature_maps(self, activation: Array) -> Array:
        """Its activations as maps x height x width."""
        return np.moveaxis(np.reshape(activation, self.output_shape), 2, 0)

    def call(self, picture: Array, drive: Array, out: Array) -> Call:
        """The engine's call that fills `out`. The two places after the end of `picture` hold 0 and 1."""
        raise NotImplementedError

    def fixed_size(self) -> int:
        return math.prod(self.output_shape)

    def size_in(self, size: int) -> int:
        return math.prod(self.input_shape)

    def has_inlet(self, size: int) -> bool:
        return True

    def lower(self, block: Block) -> None:
        picture, out = np.append(np.zeros(len(block.inlet) + 1), 1), np.zeros(len(block.activation))
        block.prepare += [
            (_receive, (block.inlet, picture)),
            self.call(picture, block.drive, out),
            (set_unclamped, (out, block.clamped, block.activation)),
        ]


class Convolutional(SpatialLayer, title="Convolution"):
    """Slides small kernels over a picture. Each makes a feature map of the same size."""

    kind = "convolutional"
    maps: int = param(8, "How many kernels it has.", title="Feature maps", ge=1, le=512)
    kernel: int = param(3, "The side of each kernel. Beyond the picture's edge it meets zeros.", ge=1, le=15)
    function: Function = param("relu", "What a unit makes of its input. ReLU is the input where positive, else 0.")
    weights: Vector = param(
        (), "The kernels, by row, column, channel and then feature map.", max_length=4_000_000, internal=True
    )

    @model_validator(mode="after")
    def _windows_fit_in_memory(self) -> Self:
        if self.patch_size * max(self.height * self.width, 20 * self.maps) > _MOST_LOOKED_AT:
            raise InvalidValue("kernel", "is too large for so large a picture")
        return self

    @property
    def option(self) -> int:
        return get_args(Function).index(self.function)

    @property
    def weight_gain(self) -> float:
        return math.sqrt(6)

    @property
    def patch_size(self) -> int:
        return self.kernel**2 * self.channels

    @property
    def output_shape(self) -> tuple[int, int, int]:
        return self.height, self.width, self.maps

    @property
    def kernels(self) -> Array:
        """Feature maps x channels x rows x columns."""
        return self.parameters()[1:].reshape(self.kernel, self.kernel, self.channels, self.maps).transpose(3, 2, 0, 1)

    def parameters(self) -> Array:
        """A column for each map: its bias, and then its kernel. Those left over from another size do not count."""
        shape, limit = (self.patch_size, self.maps), self.weight_limit(self.patch_size)
        fits = len(self.weights) == math.prod(shape)
        kernels = np.reshape(self.weights, shape) if fits else np.random.default_rng(0).uniform(-limit, limit, shape)
        biases = np.resize(self.bias, self.maps) if len(self.bias) in (1, self.maps) else np.zeros(self.maps)
        return np.vstack((biases, kernels))

    def call(self, picture: Array, drive: Array, out: Array) -> Call:
        windows = _sliding(self.input_shape, self.kernel)
        return _convolve, (picture, windows, self.parameters(), drive, self.option, np.zeros(len(out)), out)


class Pooling(SpatialLayer):
    """Shrinks each feature map, by keeping one number for each small square."""

    kind = "pooling"
    window: int = param(2, "The side of each square. Rows and columns that are left over are dropped.", ge=1, le=100)
    keeps: Literal["maximum", "mean"] = param("maximum", "The number that stands for a square.")

    @property
    def option(self) -> int:
        return int(self.keeps == "mean")

    @property
    def output_shape(self) -> tuple[int, int, int]:
        return max(self.height // self.window, 1), max(self.width // self.window, 1), self.channels

    def unused(self) -> set[str]:
        return {"bias"}

    def squares(self, dtype: Any = float) -> Squares:
        places = np.arange(self.size_in(0), dtype=np.uint32).reshape(self.input_shape)
        corners = places[0, :: self.window][: self.output_shape[1]].flatten()
        offsets, span = places[: self.window, : self.window, 0].flatten(), int(corners[-1]) + 1
        stride = self.window * self.width * self.channels
        return corners, offsets, stride, self.option, np.zeros(span, dtype), np.zeros(span, np.uint32)

    def call(self, picture: Array, drive: Array, out: Array) -> Call:
        return _pool, (picture, self.squares(), drive, np.zeros(len(out), np.uint32), out)


@functools.lru_cache(maxsize=8)
def _sliding(shape: tuple[int, int, int], side: int) -> Places:
    """A row for each position: the place of the bias's 1, and those that the kernel covers."""
    size, margins = math.prod(shape), ((side - 1) // 2, side // 2)
    places = np.pad(np.arange(size, dtype=np.uint32).reshape(shape), (margins, margins, (0, 0)), constant_values=size)
    windows = np.lib.stride_tricks.sliding_window_view(places, (side, side, shape[2])).reshape(shape[0] * shape[1], -1)
    return np.pad(windows, ((0, 0), (1, 0)), constant_values=size + 1)
