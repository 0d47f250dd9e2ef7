"""A copy of a circuit's weights that runs on batches, with its loss and that loss's gradient."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from simgui.engine.records import parameters
from simgui.rules import RateRule
from simgui.rules.base import emit
from simgui.rules.kernel_tools import aligned
from simgui.simulation.network import Neurons
from simgui.training.circuit import MAX_WEIGHTS, Circuit, Untrainable
from simgui.training.nodes import LayerNode, NeuronNode, Node

MAX_VALUES = 250_000_000
"""In memory for one batch."""
_SMALLEST = 1e-30


@dataclass(frozen=True, eq=False)
class Batch:
    """Steps by trials."""

    inputs: Any
    targets: Any
    shares: Any
    """Each step's share of the loss."""
    scored: Any
    """The index of the steps at which an answer is read."""


class Network:
    """Holds nothing that the simulation can change, so any one thread may use it."""

    def __init__(self, circuit: Circuit, scaling: Any = None, dtype: Any = np.float32) -> None:
        """`scaling` has a middle and a spread for each input. Learning goes on as if they were 0 and 1."""
        self.dtype, self.links = dtype, circuit.links
        self.traced_at = circuit.edition
        scaling = scaling or (np.zeros(len(circuit.inputs)), np.ones(len(circuit.inputs)))
        self._middle, self._spread = np.array(scaling)
        rules = Neurons(circuit.sim, circuit.inputs).column("rule")
        self._emitters = {
            i: parameters(RateRule, [rule])[0] for i, rule in enumerate(rules) if rule.output != "activation"
        }
        self.nodes: list[Node] = []
        self._entries = self._lay_out(circuit)
        """Each link's place among the parameters. Parallel links share one."""
        count = sum(math.prod(node.shape) for node in self.nodes)
        self._sharers = np.bincount(self._entries[~self.links["frozen"]], minlength=count)
        weights, free = np.bincount(self._entries, self.links["weight"] * ~self.links["dead"], count), self._sharers > 0
        for node, matrix, marks in zip(self.nodes, self._matrices(weights), self._matrices(free), strict=True):
            matrix[node.own], marks[node.own] = node.biases, marks.any(axis=0)
            if 0 in node.rows:
                matrix[node.own] += self._middle @ matrix[node.rows[0]]
                matrix[node.rows[0]] *= self._spread[:, None]
        self.free = free.astype(dtype)
        """1 for each parameter that may change: a link that is not frozen, or the bias behind one."""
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

    def forward(self, inputs: Any) -> Any:
        if self._emitters:
            inputs = inputs.astype(float)
            for column, rule in self._emitters.items():
                inputs[..., column] = np.vectorize(lambda level, p=rule: emit(level, p), [float])(inputs[..., column])
        if self._middle.any() or (self._spread != 1).any():
            inputs = (inputs - self._middle) / self._spread
        outputs = [inputs]
        for node in self.nodes:
            outputs.append(node.forward(outputs))
        return outputs[-1]

    def randomise(self, random: np.random.Generator) -> None:
        """Small random weights and the usual biases, wherever they may change."""
        for node, free in zip(self.nodes, self._matrices(self.free > 0), strict=True):
            fresh = _small_weights(node, random)
            fresh[node.own] = node.tier.layer.usual_bias(node.size) if node.tier.layer else 0
            node.weights[free] = fresh[free]

    def break_symmetry(self, random: np.random.Generator) -> None:
        """Hidden units with equal weights, as freshly drawn links have, would stay equal for ever."""
        for node, free in zip(self.nodes[:-1], self._matrices(self.free), strict=False):
            _, which, alike = np.unique(node.weights, axis=1, return_inverse=True, return_counts=True)
            if (twins := alike[which] > 1).any():
                node.weights += _small_weights(node, random) * free * twins

    def loss_for(self, wanted: str, targets_are_shares: bool) -> str:
        """The loss to use when this one is asked for."""
        suits = self.nodes[-1].probabilities != "none" and targets_are_shares
        if wanted == "cross-entropy" and not suits:
            raise Untrainable(
                "cross-entropy needs softmax or sigmoid outputs, and targets from 0 to 1; choose squared error"
            )
        return wanted if wanted != "automatic" else "cross-entropy" if suits else "squared error"

    def learn_from(self, batch: Batch, loss: str) -> tuple[float, Any]:
        """Fills `gradient`. Gives the loss and the outputs."""
        outputs, last = self.forward(batch.inputs), self.nodes[-1]
        error, shares = outputs - batch.targets, batch.shares[..., None]
        change = (error * shares).astype(self.dtype, copy=False)
        if loss == "squared error":
            total, change = np.vdot(change, error), 2 * change
        else:
            total = -np.vdot(batch.targets * shares, np.log(np.maximum(outputs, _SMALLEST)))
            if last.probabilities == "each":
                total -= np.vdot((1 - batch.targets) * shares, np.log(np.maximum(1 - outputs, _SMALLEST)))
            else:
                change = (outputs * batch.targets.sum(axis=2, keepdims=True) - batch.targets) * shares
        changes = last.backward(change, of_logits=loss == "cross-entropy")
        for number in range(len(self.nodes) - 1, 0, -1):
            node = self.nodes[number - 1]
            for source, part in node.backward(changes.pop(number)).items():
                changes[source] = changes[source] + part if source in changes else part
        self.gradient *= self.free
        return float(total), outputs

    def learned(self) -> tuple[Any, list[Any]]:
        """Each link's weight and each node's biases, as they now stand."""
        moved, biases = self.parameters.astype(float) - self._start, []
        for node, matrix in zip(self.nodes, self._matrices(moved), strict=True):
            if 0 in node.rows:
                matrix[node.rows[0]] /= self._spread[:, None]
                matrix[node.own] -= self._middle @ matrix[node.rows[0]]
            biases.append(node.biases + matrix[node.own])
        shares = (moved / np.maximum(self._sharers, 1))[self._entries]
        return self.links["weight"] + shares * ~self.links["frozen"], biases

    def _matrices(self, flat: Any) -> list[Any]:
        ends = np.cumsum([math.prod(node.shape) for node in self.nodes])
        return [part.reshape(node.shape) for node, part in zip(self.nodes, np.split(flat, ends[:-1]), strict=True)]

    def _lay_out(self, circuit: Circuit) -> Any:
        tiers, links = circuit.tiers, circuit.links
        ids = np.concatenate([tier.ids for tier in tiers])
        numbers = np.repeat(np.arange(len(tiers)), [len(tier.ids) for tier in tiers])
        places, order = np.concatenate([np.arange(len(tier.ids)) for tier in tiers]), np.argsort(ids)
        sources, targets = (order[np.searchsorted(ids[order], links[end])] for end in ("source", "target"))
        entries, offset = np.zeros(len(links), np.int64), 0
        for number, tier in enumerate(tiers[1:], 1):
            own = np.flatnonzero(numbers[targets] == number)
            heard = np.unique(numbers[sources[own]]).tolist()
            sizes = {source: len(tiers[source].ids) for source in heard if source != number}
            kind = LayerNode if tier.layer else NeuronNode
            self.nodes.append(node := kind(tier, Neurons(circuit.sim, tier.ids), sizes, number in heard, self.dtype))
            first_rows = np.array([node.rows[each].start if each in sizes else 0 for each in range(number + 1)])
            rows = first_rows[numbers[sources[own]]] + places[sources[own]]
            entries[own] = offset + rows * node.width + links["inlet"][own] * node.size + places[targets[own]]
            if (offset := offset + math.prod(node.shape)) > 4 * MAX_WEIGHTS:
                raise Untrainable(f"it spans more than the limit of {4 * MAX_WEIGHTS:,} pairs; make it smaller")
        return entries


def _small_weights(node: Node, random: np.random.Generator) -> Any:
    weights = random.uniform(-1, 1, node.shape)
    for rows in (slice(0, node.own), *node.rows.values()):
        weights[rows] /= math.sqrt(max(rows.stop - rows.start, 1))
    return weights
