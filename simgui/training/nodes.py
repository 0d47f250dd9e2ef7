"""A tier of neurons over a batch: its activations, and its gradients.

One matrix holds all that a node learns. Its rows are for its own last activations if it loops, then for a constant 1
(the biases), then for each source.
"""

import math
from typing import Any

import numpy as np

from simgui.rules.kernel_tools import aligned
from simgui.simulation.network import Neurons
from simgui.training import passes
from simgui.training.circuit import STEEPNESS, Tier


class Node:
    probabilities = "none"
    remembers = compiled = False
    biases: Any
    weights: Any
    gradient: Any

    def __init__(self, tier: Tier, neurons: Neurons, sources: dict[int, int], loops: bool, dtype: Any) -> None:
        """`sources` has the size of each earlier tier that links into it, by its number."""
        self.tier, self.size, self.dtype = tier, len(tier.ids), dtype
        self.width = tier.layer.inlets(self.size) if tier.layer else self.size
        self.own = self.size if loops else 0
        edges = np.cumsum([self.own + 1, *sources.values()]).tolist()
        self.rows = {source: slice(edges[index], edges[index + 1]) for index, source in enumerate(sources)}
        self.shape = edges[-1], self.width
        off = neurons.switched_off
        self.held = np.flatnonzero(neurons.column("clamped") | off)
        self.levels = np.array(neurons[self.held].output * ~off[self.held], dtype)
        self._room: dict[str, Any] = {}

    def forward(self, outputs: list[Any]) -> Any:
        """From the activations of the earlier tiers. The result is good until the next call."""
        steps, trials = outputs[0].shape[:2]
        length, count = (steps, trials) if self.remembers else (1, steps * trials)
        self.seen = self._array("seen", length + 1, count, self.shape[0])
        self.net, self.out = self._array("net", length, count, self.width), self._array("out", length, count, self.size)
        self.seen[0, :, : self.own], self.seen[:-1, :, self.own] = 0, 1
        if self.own:
            self.seen[0][:, self.held] = self.levels
        for source, rows in self.rows.items():
            self.seen[:-1, :, rows] = outputs[source].reshape(length, count, -1)
        self._activate()
        return self.out.reshape(steps, trials, -1)

    def backward(self, change: Any, *, of_logits: bool = False) -> dict[int, Any]:
        """From the gradient of its activations, fills `gradient` and gives that of each source but the inputs."""
        if of_logits:
            self._from_logits(change.reshape(self.out.shape))
        else:
            self._differentiate(change.reshape(self.out.shape))
        d_net = self.net.reshape(-1, self.width)
        multiply, changes = passes.multiplier(self.compiled), {}
        multiply(self.seen[:-1].reshape(len(d_net), -1).T, d_net, self.gradient)
        for source, rows in self.rows.items():
            if source:
                changes[source] = self._array(f"d_{source}", len(d_net), rows.stop - rows.start)
                multiply(d_net, np.ascontiguousarray(self.weights[rows].T), changes[source])
        return changes

    def _activate(self) -> None:
        raise NotImplementedError

    def _differentiate(self, d_out: Any) -> None:
        """Overwrite `net` with its gradient."""
        raise NotImplementedError

    def _from_logits(self, change: Any) -> None:
        self.net[:] = change

    def _array(self, name: str, *shape: int) -> Any:
        size = math.prod(shape)
        if len(self._room.get(name, ())) < size or name not in self._room:
            self._room[name] = aligned(size, dtype=self.dtype)
        return self._room[name][:size].reshape(shape)


class LayerNode(Node):
    """Float32 runs compiled. Float64, for checking gradients, runs the same functions as plain Python."""

    def __init__(self, tier: Tier, neurons: Neurons, sources: dict[int, int], loops: bool, dtype: Any) -> None:
        super().__init__(tier, neurons, sources, loops, dtype)
        assert tier.layer
        self._layer, self._option, self.compiled = tier.layer, tier.layer.option, dtype == np.float32
        self.biases, self.remembers = tier.layer.biases(self.size), loops or tier.layer.has_cells
        self.probabilities = "none" if loops else tier.layer.probabilities

    def _activate(self) -> None:
        self._cells = self._array("cells", len(self.seen), *self.out.shape[1:])
        if self.remembers:
            self._cells[0] = 0
        arrays = self.seen, self.weights, self.net, self._cells, self.out
        passes.onwards(self._layer.forward, self.compiled)(*arrays, self.own, self._option, self.held, self.levels)

    def _differentiate(self, d_out: Any) -> None:
        count, back = self.out.shape[1], self._array("back", self.width, self.own)
        back[:] = self.weights[: self.own].T
        carried = np.zeros((count, self.own), self.dtype), np.zeros((count, self.size), self.dtype)
        arrays = back, *carried, self.net, self._cells, self.out, d_out
        passes.backwards(self._layer.backward, self.compiled)(*arrays, self._option, self.held)


class NeuronNode(Node):
    """Plain neurons, each with a rule of its own."""

    def __init__(self, tier: Tier, neurons: Neurons, sources: dict[int, int], loops: bool, dtype: Any) -> None:
        super().__init__(tier, neurons, sources, loops, dtype)
        facts = [
            (0, 0, 0, -1, 1) if held else (rule.bias, rule.slope, STEEPNESS[rule.kind], rule.lower, rule.upper)
            for rule, held in zip(neurons.column("rule"), neurons.column("clamped"), strict=True)
        ]
        self.biases, slope, steepness, lower, upper = np.array(facts, float).T
        self._curved = steepness > 0
        ends = np.where(self._curved, (lower, upper), 0)
        numbers = slope * np.where(self._curved, steepness, 1), ends.mean(axis=0), (ends[1] - ends[0]) / 2, lower, upper
        with np.errstate(over="ignore"):
            self._gain, self._middle, self._reach, self._lower, self._upper = np.array(numbers, dtype)
        if (self._curved & (lower == 0) & (upper == 1)).all():
            self.probabilities = "each"

    def _activate(self) -> None:
        np.matmul(self.seen[0], self.weights, out=self.net[0])
        self.net *= self._gain
        straight = np.clip(self.net, self._lower, self._upper)
        self.out[:] = np.where(self._curved, self._middle + self._reach * np.tanh(self.net), straight)
        self.out[..., self.held] = self.levels

    def _differentiate(self, d_out: Any) -> None:
        within = (self.net >= self._lower) & (self.net <= self._upper)
        self.net[:] = d_out * self._gain * np.where(self._curved, self._reach * (1 - np.tanh(self.net) ** 2), within)

    def _from_logits(self, change: Any) -> None:
        self.net[:] = change * 2 * self._gain
