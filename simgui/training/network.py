"""A copy of a circuit's parameters that runs on batches, and backpropagates a loss."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike, NDArray

from simgui.editing.neurons import Neurons
from simgui.engine.records import parameters
from simgui.model.columns import Floats, Ids
from simgui.progress import report
from simgui.rules import Dense, Layer, RateRule
from simgui.rules.activations import Array
from simgui.rules.base import emit
from simgui.rules.kernel_tools import aligned
from simgui.training import spatial_nodes as spatial_nodes
from simgui.training.circuit import MAX_WEIGHTS, Circuit
from simgui.training.liquid import Liquid
from simgui.training.losses import Loss, one_hot
from simgui.training.neuron_nodes import NeuronNode
from simgui.training.nodes import HiddenState, Node, NodeSpec
from simgui.training.tiers import Untrainable

MAX_VALUES = 250_000_000
"""In memory for one batch."""
_VALUES_AT_ONCE, _TRIALS_AT_ONCE = 1_000_000, 16
_TOO_MANY_PAIRS = f"it spans more than the limit of {4 * MAX_WEIGHTS:,} pairs; make it smaller"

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
        self._liquid, self._input_count = circuit.liquid and Liquid(circuit), len(circuit.inputs)
        self.first_stage = circuit.liquid.stage if circuit.liquid else -1
        """All that it trains must come after this stage."""
        if self._liquid or not scaling:
            scaling = np.zeros(len(circuit.tiers[0].ids)), np.ones(len(circuit.tiers[0].ids))
        self._mean, self._deviation = np.array(scaling)
        if any(tier.feed and not tier.feed.source for tier in circuit.tiers):  # a kernel meets all inputs alike
            self._mean, self._deviation = 0 * self._mean, np.full_like(self._mean, np.abs(scaling).max())
        rules = () if self._liquid else Neurons(circuit.sim, circuit.inputs).column("rule")
        self._output_functions = {
            i: parameters(RateRule, [rule])[0] for i, rule in enumerate(rules) if rule.output != "activation"
        }
        self.nodes: list[Node] = []
        self._entries = self._lay_out(circuit)
        """Each link's place among the parameters. Parallel links share one."""
        count = sum(math.prod(node.shape) for node in self.nodes)
        self._parallel = np.bincount(self._entries[~self.links["frozen"]], minlength=count)
        weights = np.bincount(self._entries, self.links["weight"] * ~self.links["dead"], count).astype(float)
        self._drawn, self.free, self.decaying = self._parallel > 0, np.zeros(count, dtype), np.zeros(count, dtype)
        """`free` is 1 for each parameter that may be learned, and `decaying` the same without the biases."""
        for node, matrix, drawn, free, decaying in zip(
            self.nodes, *map(self._matrices, (weights, self._drawn, self.free, self.decaying)), strict=True
        ):
            matrix += node.given
            drawn[:] = node.free(drawn)
            free[:] = decaying[:] = drawn & (node.tier.layer is None or node.tier.layer.learns)
            decaying[node.recurrent] = 0
            if 0 in node.rows:
                node.standardise(matrix, self._mean, self._deviation)
                node.take_inputs_scaled(self._deviation)
        self._signs = self._signs_of(circuit) * self._drawn
        self._signed = bool(self._signs.any())
        last = self.nodes[-1].tier.ids
        self._outputs = None if np.array_equal(last, circuit.outputs) else _places(last, circuit.outputs)
        """Where the outputs stand in a loop that holds them."""
        first = [node for node in self.nodes if 0 in node.rows]
        self._looks_up = all(node.looks_up and len(node.rows) == 1 and not node.stateful for node in first)
        self._scales = bool(self._mean.any() or (self._deviation != 1).any())
        self.parameters, self.gradient = aligned(count, dtype=dtype), aligned(count, dtype=dtype)
        with np.errstate(over="ignore"):
            self.parameters[:] = weights
        self._start = self.parameters.copy()
        for node, *views in zip(
            self.nodes, self._matrices(self.parameters), self._matrices(self.gradient), strict=True
        ):
            node.weights, node.gradient = views
        self._gains: Floats | None = None
        self._last_read: tuple[Ids, list[Node], Ids] = np.zeros(0, np.int64), [], np.zeros(0, np.int64)
        self.footprint = sum(node.footprint for node in self.nodes)
        """How many values it holds for each step of each trial."""

    def forward(self, inputs: Array, state: State | None = None, noise: np.random.Generator | None = None) -> Array:
        """The outputs, steps x trials x outputs, for `inputs` of steps x trials x inputs.

        It starts from `state`, or else from zeros. Noisy layers draw from `noise`, and are quiet without it.
        The next call overwrites the result.
        """
        if inputs.ndim == 2 and (self._scales or self._output_functions or self._liquid or not self._looks_up):
            inputs = one_hot(inputs, self._input_count)
        if self._liquid:
            inputs = self._liquid(inputs)
        if self._output_functions:
            inputs = inputs.astype(float)
            for column, rule in self._output_functions.items():
                inputs[..., column] = np.vectorize(lambda level, p=rule: emit(level, p), [float])(inputs[..., column])
        if self._scales:
            inputs = inputs - self._mean if self._mean.any() else inputs
            inputs = np.multiply(inputs, 1 / self._deviation, dtype=self.dtype)
        activations, self._extent = [inputs], inputs.shape[:2]
        for place, node in enumerate(self.nodes):
            node.noise = noise
            activations.append(node.forward(activations, (state or {}).get(place)))
        return activations[-1] if self._outputs is None else activations[-1][..., self._outputs]

    def responses(self, inputs: Array, ids: Ids | None = None) -> Iterator[Floats]:
        """As `forward` from rest and without noise, a few trials at a time. With `ids`, it reads those neurons."""
        at_once = self.trials_at_once(len(inputs))
        for first in range(0, inputs.shape[1], at_once):
            report(first / inputs.shape[1])
            with np.errstate(all="ignore"):
                outputs = self.forward(inputs[:, first : first + at_once])
            yield (outputs if ids is None else self.activations(ids)).astype(float)

    @property
    def stateful(self) -> bool:
        """Whether a step depends on the steps before it."""
        return bool(self._liquid) or any(node.stateful for node in self.nodes)

    def trials_at_once(self, steps: int) -> int:
        """How many trials of so many steps to score together: few enough for the cache, but enough for speed."""
        values = steps * self.footprint
        return max(_VALUES_AT_ONCE // values, min(_TRIALS_AT_ONCE, MAX_VALUES // (4 * values)), 1)

    def activations(self, ids: Ids) -> Array:
        """Those of some neurons other than the inputs in the last `forward`, as steps x trials x neurons."""
        if not np.array_equal(ids, self._last_read[0]):  # finding them can cost as much as a `forward`
            nodes = [node for node in self.nodes if np.isin(node.tier.ids, ids).any()]
            self._last_read = ids.copy(), nodes, _places(np.concatenate([node.tier.ids for node in nodes]), ids)
        _, nodes, places = self._last_read
        return np.concatenate([node.out.reshape(*self._extent, -1) for node in nodes], axis=2)[..., places]

    def state_after(self, steps: Ids, trials: Ids) -> State:
        """A copy of the hidden state in the last `forward`, after each of `steps` in the matching one of `trials`."""
        return {
            place: HiddenState(node.out[steps, trials], node.cells[steps + 1, trials])
            for place, node in enumerate(self.nodes)
            if node.stateful
        }

    def initialise(self, random: np.random.Generator) -> None:
        """Draw the weights and set the biases as for a new network, wherever they may change."""
        for node, drawn in zip(self.nodes, self._matrices(self._drawn), strict=True):
            fresh, layer = _initial_weights(node, random) * drawn, node.tier.layer
            fresh[node.recurrent] = layer.initial_bias(node.size) if layer and not node.tier.feed else 0
            if layer and node.recurrent:
                _shape_loop(layer, fresh, node.recurrent, with_biases=True)
            np.copyto(node.weights, fresh, where=drawn)
        self._take_signs()

    def centre_outputs(self, middles: Floats) -> None:
        """Give linear outputs the biases that bring them to these values, from which they have less far to go."""
        node, free = self.nodes[-1], self._matrices(self._drawn)[-1]
        if node.linear and not node.stateful and len(middles) == node.size:
            np.divide(middles, node.slopes, out=node.weights[0], where=free[0] & (node.slopes != 0))

    def amplify_tiny_outputs(self, tiny: float) -> None:
        """Let linear outputs with a slope below this learn as if it were 1. Their gradient shrinks with its square."""
        node = self.nodes[-1]
        if node.linear and (small := (np.abs(node.slopes) < tiny) & (node.slopes != 0)).any():
            self._gains = np.where(small, node.slopes, 1.0) ** -2

    def prepare(self, random: np.random.Generator) -> None:
        """Give a network that was put together by hand the start that `initialise` gives one that is built."""
        for node, drawn, signs in zip(self.nodes, *map(self._matrices, (self._drawn, self._signs)), strict=True):
            if (layer := node.tier.layer) and node.tier.drawn:
                untrained = len(layer.bias) not in (1, node.width)
                if untrained or not layer.learns or (node.weights * signs < 0)[: node.recurrent].any():
                    fresh = node.weights.astype(float)
                    _shape_loop(layer, fresh, node.recurrent, with_biases=untrained)
                    np.copyto(node.weights, fresh, where=drawn & ~np.isclose(fresh, node.weights, 1e-5, 0))
        self._break_symmetry(random)
        self._take_signs()

    def keep_signs(self) -> None:
        """Dale's law: a weight that has crossed 0 is put back to 0."""
        if self._signed:
            self.parameters *= self.parameters * self._signs >= 0

    def _take_signs(self) -> None:
        self.parameters[self.parameters * self._signs < 0] *= -1

    def _signs_of(self, circuit: Circuit) -> Array:
        signs = np.zeros(len(self.free), self.dtype)
        for number, (node, matrix) in enumerate(zip(self.nodes, self._matrices(signs), strict=True), 1):
            for source, rows in (node.rows | {number: slice(0, node.recurrent)}).items():
                if (tier := circuit.tiers[source]).layer and rows.stop and not node.tier.feed:
                    matrix[rows] = tier.layer.signs(len(tier.ids))[:, None]
        return signs

    def _break_symmetry(self, random: np.random.Generator) -> None:
        """Hidden units with equal weights, as freshly drawn links have, would stay equal for ever."""
        for node, free in zip(self.nodes[:-1], self._matrices(self.free), strict=False):
            if not free.any():
                continue
            _, which, alike = np.unique(node.weights, axis=1, return_inverse=True, return_counts=True)
            if (twins := alike[which] > 1).any():
                node.weights += _initial_weights(node, random) * free * twins

    def backpropagate(
        self,
        batch: Batch,
        loss: Loss,
        state: State | None = None,
        activity_penalty: float = 0.0,
        noise: np.random.Generator | None = None,
    ) -> tuple[float, Array]:
        """Fills `gradient`, and returns the loss and the outputs. No gradient flows back into `state`.

        `activity_penalty` times the mean square of each hidden tier's activations is part of the loss.
        """
        outputs = self.forward(batch.inputs, state, noise)
        total, d_out = batch.loss(loss, outputs)
        if self._outputs is not None:
            d_out, d_outputs = np.zeros_like(self.nodes[-1].out), d_out
            d_out[..., self._outputs] = d_outputs
        d_out = d_out if self._gains is None else d_out * self._gains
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
        """The weight of each of `links`, and each node's `given`, as they now stand."""
        moved, own = self.parameters.astype(float) - self._start, []
        for node, matrix in zip(self.nodes, self._matrices(moved), strict=True):
            if 0 in node.rows:
                node.standardise(matrix, -self._mean / self._deviation, 1 / self._deviation)
            own.append(node.given + matrix)
        weights = self.links["weight"] + (moved / np.maximum(self._parallel, 1))[self._entries] * ~self.links["frozen"]
        crossed = (weights * self._signs[self._entries] < 0) & ~self.links["frozen"]  # by rounding
        return np.where(crossed, 0, weights), own

    def _matrices[Number: np.generic](self, flat: NDArray[Number]) -> list[NDArray[Number]]:
        ends = np.cumsum([math.prod(node.shape) for node in self.nodes])
        return [part.reshape(node.shape) for node, part in zip(self.nodes, np.split(flat, ends[:-1]), strict=True)]

    def _lay_out(self, circuit: Circuit) -> Ids:
        tiers, links = circuit.tiers, circuit.links
        ids = np.concatenate([tier.ids for tier in tiers])
        numbers = np.repeat(np.arange(len(tiers)), [len(tier.ids) for tier in tiers])
        places = np.concatenate([np.arange(len(tier.ids)) for tier in tiers])
        sources, targets = (_places(ids, links[end]) for end in ("source", "target"))
        entries, offset = np.zeros(len(links), np.int64), 0
        for number, tier in enumerate(tiers[1:], 1):
            own = np.flatnonzero(numbers[targets] == number)
            feeding = np.unique(numbers[sources[own]]).tolist()
            sizes = {source: len(tiers[source].ids) for source in feeding if source != number}
            kind = next((Node.by_layer[each] for each in type(tier.layer).__mro__ if each in Node.by_layer), NeuronNode)
            neurons, dt = Neurons(circuit.sim, tier.ids), circuit.sim.dt
            if (sum(sizes.values()) + len(tier.ids) * (number in feeding)) * len(tier.ids) > 4 * MAX_WEIGHTS:
                raise Untrainable(_TOO_MANY_PAIRS)
            self.nodes.append(node := kind(NodeSpec(tier, neurons, sizes, number in feeding, self.dtype, dt)))
            first_rows = np.array([node.rows[each].start if each in sizes else 0 for each in range(number + 1)])
            rows = first_rows[numbers[sources[own]]] + places[sources[own]]
            entries[own] = offset + rows * node.width + links["inlet"][own] * node.size + places[targets[own]]
            if (offset := offset + math.prod(node.shape)) > 4 * MAX_WEIGHTS:
                raise Untrainable(_TOO_MANY_PAIRS)
        return entries


def _places(ids: Ids, wanted: Ids) -> Ids:
    order = np.argsort(ids)
    return order[np.searchsorted(ids[order], wanted)]


def _initial_weights(node: Node, random: np.random.Generator) -> Floats:
    weights, limit = random.uniform(-1, 1, node.shape), (node.tier.layer or Dense()).weight_limit
    for rows in (slice(0, node.recurrent), *node.rows.values()):
        weights[rows] *= limit(rows.stop - rows.start)
    return weights


def _shape_loop(layer: Layer, weights: Floats, size: int, *, with_biases: bool) -> None:
    weights[:size], biases = layer.initial_loop(weights[:size])
    weights[size + 1 :] = layer.initial_input(weights[size + 1 :])
    if with_biases:
        weights[size] = biases
