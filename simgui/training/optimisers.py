"""Optimisers, which turn gradients into changes of the parameters, and the learning rate's schedule."""

from typing import Protocol

import numpy as np

from simgui.rules.activations import Array, flushed
from simgui.training import passes

_LEAST = np.float32(1e-30)
"""Keeps the mean square from sinking among the tiniest floats, which are slow."""


class Optimiser(Protocol):
    """Made with the flat array of parameters, which it changes in place."""

    def __init__(self, parameters: Array, momentum: float | None = None) -> None: ...

    def step(self, gradient: Array, learning_rate: float) -> None:
        """Move the parameters against `gradient`, which has their shape."""


class GradientDescent:
    """Stochastic gradient descent: `velocity = momentum * velocity + gradient`, and a step against that."""

    def __init__(self, parameters: Array, momentum: float | None = None) -> None:
        self.parameters, self.momentum, self._velocity = parameters, momentum or 0.0, np.zeros_like(parameters)

    def step(self, gradient: Array, learning_rate: float) -> None:
        self._velocity = self.momentum * self._velocity + gradient
        self.parameters -= learning_rate * self._velocity


class Adam:
    """Adam (Kingma and Ba, 2015), with that paper's constants. The momentum is its beta 1.

    It keeps running means of the gradient and of its square, corrects both for having started at 0, and moves each
    parameter by `learning_rate * mean / (sqrt(mean square) + epsilon)`.
    """

    beta2, epsilon = 0.999, 1e-8

    def __init__(self, parameters: Array, momentum: float | None = None) -> None:
        self.parameters, self._steps, self.beta1 = parameters, 0, 0.9 if momentum is None else momentum
        self._first_moment, self._second_moment = np.zeros_like(parameters), np.zeros_like(parameters)

    def step(self, gradient: Array, learning_rate: float) -> None:
        self._steps += 1
        rate, correction = learning_rate / (1 - self.beta1**self._steps), 1 / (1 - self.beta2**self._steps)
        constants = np.array([rate, correction, 1 - self.beta1, 1 - self.beta2, self.epsilon], gradient.dtype)
        passes.kernel(_adam, True)(self.parameters, gradient, self._first_moment, self._second_moment, constants)


def _adam(parameters: Array, gradient: Array, first: Array, second: Array, constants: Array) -> None:
    rate, correction, first_share, second_share, epsilon = constants
    for i in range(len(parameters)):
        slope = gradient[i]
        mean = first[i] = flushed(first[i] + first_share * (slope - first[i]))
        square = second[i] = second[i] + second_share * (slope * slope + _LEAST - second[i])
        parameters[i] -= rate * mean / (np.sqrt(square * correction) + epsilon)


OPTIMISERS: dict[str, type[Optimiser]] = {"adam": Adam, "gradient descent": GradientDescent}
"""By the name that a recipe gives."""


def linear_decay(step: int, steps: int, share: float) -> float:
    """The factor on the learning rate after `step` of `steps`: 1, and then falling to 0 over their last `share`."""
    return min(1.0, (steps - step) / (share * steps)) if share else 1.0
