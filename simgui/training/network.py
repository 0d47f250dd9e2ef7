"""A copy of a circuit's parameters that runs on batches, and backpropagates a loss."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike, NDArray

from simgui.editing.network import Neurons
from simgui.engine.records import parameters
from simgui.model.columns import Floats, Ids
from simgui.rules import RateRule
from simgui.rules.base import emit
from simgui.rules.kernel_tools import aligned
from simgui.rules.layers import Array
from simgui.training.circuit import MAX_WEIGHTS, Circuit, Untrainable
from simgui.training.losses import Loss, one_hot
from simgui.training.nodes import HiddenState, LayerNode, NeuronNode, Node

MAX_VALUES = 250_000_000
"""In memory for one batch."""
VALUES_AT_ONCE = 1_000_000
"""In memory while scoring, unless one trial has more."""

State = dict[int, HiddenState]
"""The hidden state of each stateful node, by its place in `Network.nodes`."""


@dataclass(frozen=True, eq=False)
class Batch:
    """The examples for one step of training. A table's rows are trials of one step.

    Attributes:
        inputs: Steps x trials x inputs, or steps x trials of whole numbers that each name the one active input.
        targets: The same for the outputs.
        loss_weights: Steps x trials (x outputs): how much each counts in the loss. They sum to about 1.
        scored: Where an answer is read: a mask of steps x trials, or the one step for all trials.
        lengths: The steps in each trial, where those are whole trials.
    """

    inputs: Array
    targets: Array
    loss_weights: Array
    scored: NDArray[np.bool_] | int
    lengths: Ids | None = None

    def loss(self, loss: Loss, outputs: Array) -> tuple[float, Array]:
        """The loss of these outputs, and its gradient."""
        return loss(outputs, self.targets, np.atleast_3d(self.loss_weights))


class Network:
    """Holds nothing that the simulation can change, so any one thread may use it.

    Args:
        circuit: What to copy.
        scaling: A mean and a standard deviation for each input. It learns as if the inputs were standardised by
            them, while `forward` and `learned` work in the inputs' own units.
        dtype: The precision of its arithmetic.

    Attributes:
        parameters: All weights and biases in one flat array, of which each node's `weights` is a view.
        gradient: The same shape, filled by `backpropagate`.
    """

    def __init__(
        self, circuit: Circuit, scaling: tuple[Floats, Floats] | None = None, dtype: DTypeLike = np.float32
    ) -> None:
        self.dtype, self.links = dtype, circuit.links
        self.traced_at = circuit.edition
        scaling = scaling or (np.zeros(len(circuit.inputs)), np.ones(len(circuit.inputs)))
        self._mean, self._deviation = np.array(scaling)
        rules = Neurons(circuit.sim, circuit.inputs).column("rule")
        self._output_functions = {
            i: parameters(RateRule, [rule])[0] for i, rule in enumerate(rules) if rule.output != "activation"
        }
        self.nodes: list[Node] = []
        self._entries = self._lay_out(circuit)
        """Each link's place among the parameters. Parallel links share one."""
        count = sum(math.prod(node.shape) for node in self.nodes)
        self._parallel = np.bincount(self._entries[~self.links["frozen"]], minlength=count)
        weights, free = (
            np.bincount(self._entries, self.links["weight"] * ~self.links["dead"], count),
            self._parallel > 0,
        )
        for node, matrix, marks in zip(self.nodes, self._matrices(weights), self._matrices(free), strict=True):
            matrix[node.recurrent], marks[node.recurrent] = node.biases, marks.any(axis=0)
            if 0 in node.rows:
                matrix[node.recurrent] += self._mean @ matrix[node.rows[0]]
                matrix[node.rows[0]] *= self._deviation[:, None]
        self.free = free.astype(dtype)
        """1 for each parameter that may change: a link that is not frozen, or the bias behind one."""
        self.decaying = self.free.copy()
        """The same without the biases."""
        for node, marks in zip(self.nodes, self._matrices(self.decaying), strict=True):
            marks[node.recurrent] = 0
        self.parameters, self.gradient = aligned(count, dtype=dtype), aligned(count, dtype=dtype)
        with np.errstate(over="ignore"):
            self.parameters[:] = weights
        self._start = self.parameters.copy()
        for node, *views in zip(
            self.nodes, self._matrices(self.parameters), self._matrices(self.gradient), strict=True
        ):
            node.weights, node.gradient = views
        self.footprint = sum(2 * node.shape[0] + node.width + 3 * node.size for node in self.nodes)
        """How many values it holds for each step of each trial."""

    def forward(self, inputs: Array, state: State | None = None) -> Array:
        """The outputs, steps x trials x outputs, for `inputs` of steps x trials x inputs.

        It starts from `state`, or else from zeros. The next call overwrites the result.
        """
        if inputs.ndim == 2:
            inputs = one_hot(inputs, len(self._mean))
        if self._output_functions:
            inputs = inputs.astype(float)
            for column, rule in self._output_functions.items():
                inputs[..., column] = np.vectorize(lambda level, p=rule: emit(level, p), [float])(inputs[..., column])
        if self._mean.any() or (self._deviation != 1).any():
            inputs = (inputs - self._mean) / self._deviation
        activations, self._extent = [inputs], inputs.shape[:2]
        for place, node in enumerate(self.nodes):
            activations.append(node.forward(activations, (state or {}).get(place)))
        return activations[-1]

    @property
    def stateful(self) -> bool:
        """Whether a step depends on the steps before it."""
        return any(node.stateful for node in self.nodes)

    def activations(self, ids: Ids) -> Array:
        """Those of some neurons other than the inputs in the last `forward`, as steps x trials x neurons."""
        nodes = [node for node in self.nodes if np.isin(node.tier.ids, ids).any()]
        known = np.concatenate([node.tier.ids for node in nodes])
        order = np.argsort(known)
        values = np.concatenate([node.out.reshape(*self._extent, -1) for node in nodes], axis=2)
        return values[..., order[np.searchsorted(known[order], ids)]]

    def state_after(self, steps: Ids, trials: Ids) -> State:
        """A copy of the hidden state in the last `forward`, after each of `steps` in the matching one of `trials`."""
        return {
            place: HiddenState(node.out[steps, trials], node.cells[steps + 1, trials])
            for place, node in enumerate(self.nodes)
            if node.stateful
        }

    def initialise(self, random: np.random.Generator) -> None:
        """Draw the weights and set the biases as for a new network, wherever they may change."""
        for node, free in zip(self.nodes, self._matrices(self.free > 0), strict=True):
            fresh = _initial_weights(node, random)
            layer, bias = node.tier.layer, node.recurrent
            if layer and node.recurrent:
                fresh[:bias], fresh[bias] = layer.initial_loop(fresh[:bias])
            else:
                fresh[bias] = layer.initial_bias(node.size) if layer else 0
            node.weights[free] = fresh[free]

    def break_symmetry(self, random: np.random.Generator) -> None:
        """Hidden units with equal weights, as freshly drawn links have, would stay equal for ever."""
        for node, free in zip(self.nodes[:-1], self._matrices(self.free), strict=False):
            _, which, alike = np.unique(node.weights, axis=1, return_inverse=True, return_counts=True)
            if (twins := alike[which] > 1).any():
                node.weights += _initial_weights(node, random) * free * twins

    def backpropagate(
        self, batch: Batch, loss: Loss, state: State | None = None, activity_penalty: float = 0.0
    ) -> tuple[float, Array]:
        """Fills `gradient`, and returns the loss and the outputs. No gradient flows back into `state`.

        `activity_penalty` times the mean square of each hidden tier's activations is part of the loss.
        """
        outputs = self.forward(batch.inputs, state)
        total, d_out = batch.loss(loss, outputs)
        d_tiers = self.nodes[-1].backward(d_out.astype(self.dtype, copy=False), of_logits=loss.of_logits)
        for number in range(len(self.nodes) - 1, 0, -1):
            node, d_out = self.nodes[number - 1], d_tiers.pop(number)
            if activity_penalty:
                share = activity_penalty / node.out.size
                total += share * float(np.vdot(node.out, node.out))
                d_out += 2 * share * node.out.reshape(d_out.shape)
            for source, part in node.backward(d_out).items():
                d_tiers[source] = d_tiers[source] + part if source in d_tiers else part
        self.gradient *= self.free
        return total, outputs

    def learned(self) -> tuple[Floats, list[Floats]]:
        """The weight of each of `links`, and each node's biases, as they now stand."""
        moved, biases = self.parameters.astype(float) - self._start, []
        for node, matrix in zip(self.nodes, self._matrices(moved), strict=True):
            if 0 in node.rows:
                matrix[node.rows[0]] /= self._deviation[:, None]
                matrix[node.recurrent] -= self._mean @ matrix[node.rows[0]]
            biases.append(node.biases + matrix[node.recurrent])
        shares = (moved / np.maximum(self._parallel, 1))[self._entries]
        return self.links["weight"] + shares * ~self.links["frozen"], biases

    def _matrices[Number: np.generic](self, flat: NDArray[Number]) -> list[NDArray[Number]]:
        ends = np.cumsum([math.prod(node.shape) for node in self.nodes])
        return [part.reshape(node.shape) for node, part in zip(self.nodes, np.split(flat, ends[:-1]), strict=True)]

    def _lay_out(self, circuit: Circuit) -> Ids:
        tiers, links = circuit.tiers, circuit.links
        ids = np.concatenate([tier.ids for tier in tiers])
        numbers = np.repeat(np.arange(len(tiers)), [len(tier.ids) for tier in tiers])
        places, order = np.concatenate([np.arange(len(tier.ids)) for tier in tiers]), np.argsort(ids)
        sources, targets = (order[np.searchsorted(ids[order], links[end])] for end in ("source", "target"))
        entries, offset = np.zeros(len(links), np.int64), 0
        for number, tier in enumerate(tiers[1:], 1):
            own = np.flatnonzero(numbers[targets] == number)
            feeding = np.unique(numbers[sources[own]]).tolist()
            sizes = {source: len(tiers[source].ids) for source in feeding if source != number}
            kind = LayerNode if tier.layer else NeuronNode
            self.nodes.append(node := kind(tier, Neurons(circuit.sim, tier.ids), sizes, number in feeding, self.dtype))
            first_rows = np.array([node.rows[each].start if each in sizes else 0 for each in range(number + 1)])
            rows = first_rows[numbers[sources[own]]] + places[sources[own]]
            entries[own] = offset + rows * node.width + links["inlet"][own] * node.size + places[targets[own]]
            if (offset := offset + math.prod(node.shape)) > 4 * MAX_WEIGHTS:
                raise Untrainable(f"it spans more than the limit of {4 * MAX_WEIGHTS:,} pairs; make it smaller")
        return entries


def _initial_weights(node: Node, random: np.random.Generator) -> Floats:
    weights = random.uniform(-1, 1, node.shape) * (node.tier.layer.weight_gain if node.tier.layer else 1)
    for rows in (slice(0, node.recurrent), *node.rows.values()):
        weights[rows] /= math.sqrt(max(rows.stop - rows.start, 1))
    return weights
