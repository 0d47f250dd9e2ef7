"""Ridge regression: the weights into linear or softmax outputs, in closed form."""

import numpy as np
lazy from scipy import linalg, special

from simgui.model.columns import Floats
from simgui.rules.activations import Array
from simgui.training.losses import one_hot
from simgui.training.network import Batch, Network, State
from simgui.training.tiers import Untrainable

MAX_SOURCES = 5001
_ROWS_AT_ONCE = 2000  # which stay in the processor's cache
_PENALTIES = 10.0 ** np.arange(-12, 1)
_USUAL_PENALTY = 1e-7
_LEAD = 6.0
"""A softmax is fitted so that the right answer's net input is this much above the others'."""


class _Moments:
    """Weighted sums of the products of the read-out's sources with one another and with the targets."""

    def __init__(self, network: Network) -> None:
        self._network, self._node = network, network.nodes[-1]
        self.squares = np.zeros((self._node.shape[0],) * 2)
        self.products, self.weight = np.zeros(self._node.shape), 0.0
        self._slopes = self._node.slopes if self._node.linear else 1 / _LEAD

    def add(self, batch: Batch) -> None:
        """Straight after the network's `forward` on that batch."""
        if batch.loss_weights.ndim == 3:
            raise Untrainable("ridge regression needs all outputs scored at the same steps; choose Adam instead")
        weights = batch.loss_weights.ravel() * batch.inputs.shape[1]
        targets = batch.targets if batch.targets.ndim == 3 else one_hot(batch.targets, self._node.size)
        for scored in np.array_split(np.flatnonzero(weights), 1 + len(weights) // _ROWS_AT_ONCE):
            roots = np.sqrt(weights[scored], dtype=float)[:, None]
            sources = self._node.inputs[0][scored].astype(float)
            sources *= roots
            self.squares += sources.T @ sources
            self.products += sources.T @ (targets.reshape(len(weights), -1)[scored] * roots / self._slopes)
            self.weight += float(np.vdot(roots, roots))


class RidgeRegression:
    """Minimises the mean squared error plus a penalty times the sum of the squared weights, where they are free."""

    def __init__(self, network: Network) -> None:
        node = network.nodes[-1]
        if not (node.linear or node.probabilities == "together") or node.stateful or not np.all(node.slopes):
            raise Untrainable("ridge regression needs linear outputs with no bounds, or a softmax; choose Adam instead")
        if node.shape[0] > MAX_SOURCES:
            raise Untrainable(f"ridge regression reads at most {MAX_SOURCES - 1:,} units; choose Adam instead")
        self._network, self._node, self._fitting = network, node, _Moments(network)

    def add(self, batch: Batch, state: State, noise: np.random.Generator) -> None:
        self._shape = self._network.forward(batch.inputs, state, noise).shape
        self._fitting.add(batch)

    def solve(self, penalty: float | None, validation: list[Batch], noise: np.random.Generator) -> Array:
        """Sets the weights, and returns the outputs that they give for the last batch.

        Without a `penalty`, it takes the one that does best on the `validation` batches.
        """
        if not self._fitting.weight:
            raise Untrainable("none of the steps to learn from has a target; give more of them one")
        node, validating, lowest = self._node, _Moments(self._network), np.inf
        validation = validation if penalty is None else []
        sources = node.inputs[0].copy() if validation else node.inputs[0]
        for batch in validation:
            self._network.forward(batch.inputs, noise=noise)
            validating.add(batch)
        given, free = node.weights.astype(float), self._network.free[-node.weights.size :].reshape(node.shape) > 0
        for each in [penalty] if penalty is not None else _PENALTIES if validating.weight else [_USUAL_PENALTY]:
            if (weights := _solved(self._fitting, given, free, each)) is not None:
                error = np.vdot(weights, validating.squares @ weights - 2 * validating.products)
                if error < lowest:
                    node.weights[:], lowest = weights, error
        if lowest == np.inf:
            raise Untrainable("ridge regression has no single solution; raise its penalty")
        net = (sources @ node.weights).reshape(self._shape)
        return net * node.slopes if node.linear else special.softmax(net, axis=-1)


def _solved(moments: _Moments, given: Floats, free: np.ndarray, penalty: float) -> Floats | None:
    weights = given * ~free
    wanted = moments.products - moments.squares @ weights
    alike: dict[bytes, list[int]] = {}
    for column in np.flatnonzero(free.any(axis=0)).tolist():
        alike.setdefault(free[:, column].tobytes(), []).append(column)
    for columns in alike.values():
        rows = np.flatnonzero(free[:, columns[0]])
        matrix = moments.squares[rows][:, rows]
        matrix[np.diag_indices(len(rows))] += penalty * moments.weight * (rows > 0)  # row 0 holds the biases
        try:
            factor = linalg.cho_factor(matrix.T, overwrite_a=True, check_finite=False)
        except linalg.LinAlgError:
            return None
        weights[np.ix_(rows, columns)] = linalg.cho_solve(factor, wanted[np.ix_(rows, columns)], check_finite=False)
    return weights
