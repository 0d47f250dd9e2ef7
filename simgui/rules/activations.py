"""The activation functions of trained layers, and their gradients, in forms that compile to vector code."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]
Function = Literal["tanh", "sigmoid", "relu", "linear"]
_TANH, _SIGMOID, _RELU, LINEAR = range(len(get_args(Function)))

# Float32 constants leave the precision to the arrays that they meet.
ZERO, _HALF, ONE, _SATURATION, _TINY = np.array([0, 0.5, 1, 8.5, 1e-20], np.float32)
_FAINTEST = np.float32(-40)
"""The log of a probability that is as good as 0, yet does not slow arithmetic down."""
_TWO, _E0, _E3, _E4, _E5 = np.array([2, 1 / 64, 1 / 6, 1 / 24, 1 / 120], np.float32)
_P1, _P2, _P3, _P4 = np.array([0.134125083, 0.00353315406, 2.12369578e-05, 1.42502622e-08], np.float32)
_Q1, _Q2, _Q3, _Q4 = np.array([0.467458321, 0.026019417, 0.000334744877, 8.13724451e-07], np.float32)


def tanh(x: Any) -> Any:
    """A rational fit, good to 1e-7. Unlike the library's, it compiles to vector code."""
    x = -_SATURATION if x < -_SATURATION else x
    x = _SATURATION if x > _SATURATION else x
    s = x * x
    return x * (ONE + s * (_P1 + s * (_P2 + s * (_P3 + s * _P4)))) / (ONE + s * (_Q1 + s * (_Q2 + s * (_Q3 + s * _Q4))))


def decayed(x: Any) -> Any:
    """exp(x) for x up to 0, good to 1e-7, as vector code: a series for exp(x / 64) - 1, squared six times."""
    r = (_FAINTEST if x < _FAINTEST else x) * _E0
    e = r + r * r * (_HALF + r * _E3 + r * r * (_E4 + r * _E5))
    for _ in range(3):
        e = e * (_TWO + e)
    e += ONE
    for _ in range(3):
        e *= e
    return e


def sigmoid(x: Any) -> Any:
    return _HALF + _HALF * tanh(_HALF * x)


def flushed(x: Any) -> Any:
    """Gradients fade through time, and arithmetic on the tiniest floats is many times slower."""
    return (x + _TINY) - _TINY


def activate(net: Array, out: Array, function: int) -> None:
    """`function` is a place in `Function`."""
    for i in range(len(out)):
        x = net[i]
        if function == _TANH:
            x = tanh(x)
        elif function == _SIGMOID:
            x = sigmoid(x)
        elif function == _RELU and x < ZERO:
            x = ZERO
        out[i] = x


def differentiate(out: Array, d_out: Array, d_net: Array, function: int) -> None:
    """The gradient of `activate`."""
    for i in range(len(out)):
        y, slope = out[i], ONE
        if function == _TANH:
            slope = ONE - y * y
        elif function == _SIGMOID:
            slope = y * (ONE - y)
        elif function == _RELU and y <= ZERO:
            slope = ZERO
        d_net[i] = flushed(d_out[i] * slope)
