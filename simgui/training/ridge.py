"""Ridge regression: the weights into linear outputs, in closed form."""

import numpy as np
lazy from scipy import linalg

from simgui.model.columns import Floats
from simgui.training.losses import one_hot
from simgui.training.network import Batch, Network
from simgui.training.tiers import Untrainable

_PENALTIES = 10.0 ** np.arange(-12, 1)
_USUAL_PENALTY = 1e-7


class Moments:
    """Weighted sums of the products of the read-out's sources with one another and with the targets."""

    def __init__(self, network: Network) -> None:
        self._network, self._node = network, network.nodes[-1]
        self.squares = np.zeros((self._node.shape[0],) * 2)
        self.products, self.weight = np.zeros(self._node.shape), 0.0

    def add(self, batch: Batch) -> None:
        """Straight after the network's `forward` on that batch."""
        if batch.loss_weights.ndim == 3:
            raise Untrainable("ridge regression needs all outputs scored at the same steps; choose Adam instead")
        weights = batch.loss_weights.ravel() * batch.inputs.shape[1]
        scored = np.flatnonzero(weights)
        roots = np.sqrt(weights[scored], dtype=float)[:, None]
        targets = batch.targets if batch.targets.ndim == 3 else one_hot(batch.targets, self._node.size)
        sources = self._node.inputs[0][scored] * roots
        self.squares += sources.T @ sources
        self.products += sources.T @ (targets.reshape(len(weights), -1)[scored] * roots / self._node.slopes)
        self.weight += float(np.vdot(roots, roots))


def require_linear_outputs(network: Network) -> None:
    if not (node := network.nodes[-1]).linear or node.stateful or not np.all(node.slopes):
        raise Untrainable("ridge regression needs linear outputs that have no bounds; choose Adam instead")


def fit(network: Network, fitting: Moments, validating: Moments, penalty: float | None) -> None:
    """Minimise the mean squared error plus `penalty` times the sum of the squared weights, where they are free.

    Without a `penalty`, it takes the one that does best on `validating`.
    """
    if not fitting.weight:
        raise Untrainable("none of the steps to learn from has a target; give more of them one")
    penalties = [penalty] if penalty is not None else _PENALTIES if validating.weight else [_USUAL_PENALTY]
    node, lowest = network.nodes[-1], np.inf
    given, free = node.weights.astype(float), network.free[-node.weights.size :].reshape(node.shape) > 0
    for each in penalties:
        if (weights := _solved(fitting, given, free, each)) is not None:
            error = np.vdot(weights, validating.squares @ weights - 2 * validating.products)
            if error < lowest:
                node.weights[:], lowest = weights, error
    if lowest == np.inf:
        raise Untrainable("ridge regression has no single solution; raise its penalty")


def _solved(moments: Moments, given: Floats, free: np.ndarray, penalty: float) -> Floats | None:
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
