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
from simgui.rules.distributions import Vector
from simgui.rules.layers import Array, Function, Layer, activate
from simgui.rules.operators import operator
from simgui.rules.roles import Block
from simgui.spec import param

__all__ = ["Convolutional", "Pooling"]

Windows = NDArray[np.uint32]
"""A row for each window, of places in the picture. The two places after its end hold 0 and 1."""
_MOST_UNITS, _MOST_LOOKED_AT = 1_000_000, 50_000_000


def gather(picture: Array, windows: Windows, patches: Array) -> None:
    """Copies out what each window shows. All three are flat."""
    for i in range(len(windows)):
        patches[i] = picture[windows[i]]


def scatter(d_picture: Array, windows: Windows, d_patches: Array) -> None:
    """Adds the gradient of `gather`."""
    for i in range(len(windows)):
        d_picture[windows[i]] += d_patches[i]


def pool(picture: Array, windows: Windows, out: Array, mean: int) -> None:
    """`windows` is transposed, so that the inner loops are long."""
    gather(picture, windows[0], out)
    for row in range(1, len(windows)):
        places = windows[row]
        for i in range(len(out)):
            x, so_far = picture[places[i]], out[i]
            out[i] = so_far + x if mean else max(so_far, x)
    for i in range(len(out) * mean):
        out[i] /= len(windows)


def unpool(picture: Array, windows: Windows, out: Array, d_out: Array, d_picture: Array, mean: int) -> None:
    """The gradient of `pool`, which goes to the first of equal maxima. It uses `d_out` up."""
    for row in range(len(windows)):
        places = windows[row]
        if mean:
            for i in range(len(out)):
                d_picture[places[i]] = d_out[i] / len(windows)
        else:
            for i in range(len(out)):
                share = d_out[i] * np.float32(picture[places[i]] == out[i])
                d_picture[places[i]] = share
                d_out[i] -= share


@operator(writes="inlet", scratch="picture")
def _receive(inlet: Array, picture: Array) -> None:
    for i in range(len(inlet)):
        picture[i] = inlet[i]
        inlet[i] = 0.0


@operator(scratch="patch net out")
def _convolve(
    picture: Array, windows: Windows, weights: Array, drive: Array, option: int, patch: Array, net: Array, out: Array
) -> None:
    maps = weights.shape[1]
    for window in range(len(windows)):
        gather(picture, windows[window], patch)
        own = net[window * maps :]
        for i in range(maps):
            own[i] = drive[window * maps + i]
        for row in range(len(patch)):
            for i in range(maps):
                own[i] += patch[row] * weights[row, i]
    activate(net, out, option)


@operator(scratch="out")
def _pool(picture: Array, windows: Windows, drive: Array, option: int, out: Array) -> None:
    pool(picture, windows, out, option)
    for i in range(len(out)):
        out[i] += drive[i]


@operator(writes="activation")
def _show(out: Array, clamped: NDArray[np.bool_], activation: Array) -> None:
    for i in range(len(out)):
        if not clamped[i]:
            activation[i] = out[i]


def _side(default: int, help: str) -> Any:
    return param(default, f"{help} Connecting sets it.", ge=1, le=_MOST_UNITS, advanced=True)


class SpatialLayer(Layer):
    """Subclasses give `output_shape`, `windows` and `call`."""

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

    def windows(self) -> Windows:
        raise NotImplementedError

    def call(self, picture: Array, drive: Array, out: Array) -> Any:
        """The engine's call that fills `out`."""
        raise NotImplementedError

    def fixed_size(self) -> int:
        return math.prod(self.output_shape)

    def size_in(self, size: int) -> int:
        return math.prod(self.input_shape)

    def has_inlet(self, size: int) -> bool:
        return True

    def blank_picture(self, dtype: Any = float) -> Array:
        """With the two places after its end that `windows` may point at."""
        return np.append(np.zeros(self.size_in(0) + 1), 1).astype(dtype)

    def lower(self, block: Block) -> None:
        picture, out = self.blank_picture(), np.zeros(len(block.activation))
        block.prepare += [
            (_receive, (block.inlet, picture)),
            self.call(picture, block.drive, out),
            (_show, (out, block.clamped, block.activation)),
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

    def windows(self) -> Windows:
        return _sliding(self.input_shape, self.kernel)

    def call(self, picture: Array, drive: Array, out: Array) -> Any:
        work = np.zeros(1 + self.patch_size), np.zeros(len(out)), out
        return _convolve, (picture, self.windows(), self.parameters(), drive, self.option, *work)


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

    def windows(self) -> Windows:
        """Transposed: a column for each unit."""
        (rows, columns, _), high, wide = self.output_shape, min(self.window, self.height), min(self.window, self.width)
        places = np.arange(self.size_in(0), dtype=np.uint32).reshape(self.input_shape)[: rows * high, : columns * wide]
        squares = places.reshape(rows, high, columns, wide, -1).transpose(1, 3, 0, 2, 4)
        return np.ascontiguousarray(squares).reshape(high * wide, -1)

    def call(self, picture: Array, drive: Array, out: Array) -> Any:
        return _pool, (picture, self.windows(), drive, self.option, out)


@functools.lru_cache(maxsize=8)
def _sliding(shape: tuple[int, int, int], side: int) -> Windows:
    size, margins = math.prod(shape), ((side - 1) // 2, side // 2)
    places = np.pad(np.arange(size, dtype=np.uint32).reshape(shape), (margins, margins, (0, 0)), constant_values=size)
    windows = np.lib.stride_tricks.sliding_window_view(places, (side, side, shape[2])).reshape(shape[0] * shape[1], -1)
    return np.pad(windows, ((0, 0), (1, 0)), constant_values=size + 1)
