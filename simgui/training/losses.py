"""Loss functions.

Each takes `outputs` and `targets` of steps x trials x outputs, and `weights` of steps x trials x 1 (or outputs), which
say how much each counts. It returns the weighted sum, and the gradient of that in the shape of the outputs.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simgui.rules.activations import Array
from simgui.rules.layers import Probabilities
from simgui.training.tiers import Untrainable

_LEAST_PROBABILITY = 1e-30


class Loss(NamedTuple):
    function: Callable[[Array, Array, Array], tuple[float, Array]]
    of_logits: bool
    """Its gradient is with respect to the output layer's net input, which stays exact where the outputs saturate."""

    def __call__(self, outputs: Array, targets: Array, weights: Array) -> tuple[float, Array]:
        """`targets` may also be steps x trials of whole numbers, each of which names the one right output."""
        if targets.ndim == 3:
            return self.function(outputs, targets, weights)
        if self.function is not _categorical_cross_entropy:
            return self.function(outputs, one_hot(targets, outputs.shape[2]), weights)
        right, gradient = (*np.indices(targets.shape, sparse=True), targets.astype(int)), outputs * weights
        gradient[right] -= weights[..., 0]
        return -_log_likelihood(outputs[right], weights), gradient


def one_hot(places: Array, size: int) -> Array:
    """With a last axis of `size` that is 1 at each place, and otherwise 0."""
    return (places[..., None] == np.arange(size)).astype(np.float32)


def _squared_error(outputs: Array, targets: Array, weights: Array) -> tuple[float, Array]:
    error = outputs - targets
    return float(np.vdot(error * weights, error)), 2 * error * weights


def _categorical_cross_entropy(outputs: Array, targets: Array, weights: Array) -> tuple[float, Array]:
    counts = targets * weights
    return -_log_likelihood(outputs, counts), outputs * counts.sum(axis=2, keepdims=True) - counts


def _binary_cross_entropy(outputs: Array, targets: Array, weights: Array) -> tuple[float, Array]:
    total = _log_likelihood(outputs, targets * weights) + _log_likelihood(1 - outputs, (1 - targets) * weights)
    return -total, (outputs - targets) * weights


def _log_likelihood(probabilities: Array, counts: Array) -> float:
    return float(np.vdot(counts, np.log(np.maximum(probabilities, _LEAST_PROBABILITY))))


SQUARED_ERROR = Loss(_squared_error, of_logits=False)
CROSS_ENTROPIES = {
    "together": Loss(_categorical_cross_entropy, of_logits=True),
    "each": Loss(_binary_cross_entropy, of_logits=True),
}
"""For softmax outputs, and for sigmoid ones."""


def choose_loss(name: str, outputs: Probabilities, targets_are_probabilities: bool = True) -> Loss:
    """The loss that a recipe names, in the form that suits the outputs. "automatic" prefers cross-entropy."""
    cross_entropy = CROSS_ENTROPIES.get(outputs) if targets_are_probabilities else None
    if name == "cross-entropy" and not cross_entropy:
        raise Untrainable(
            "cross-entropy needs softmax or sigmoid outputs, and targets from 0 to 1; choose squared error"
        )
    return cross_entropy if cross_entropy and name != "squared error" else SQUARED_ERROR
