"""Plain neurons over a batch, by each rule's own `activate` and `derivative`."""

import functools
from collections.abc import Callable

import numpy as np

from simgui.engine.records import Records, parameters, spans
from simgui.model.columns import Ids
from simgui.rules import RateRule
from simgui.rules.activations import Array
from simgui.rules.base import clip
from simgui.training import passes
from simgui.training.nodes import Node, NodeSpec


@functools.cache
def _responder(activate: Callable[..., float], derivative: Callable[..., float]) -> passes.Kernel:
    def respond(net: Array, out: Array, columns: Ids, rules: Records) -> None:
        """Fills those columns of `out`, and overwrites those of `net` with the slopes."""
        for row in range(len(net)):
            for i in range(len(columns)):
                x, p = net[row, columns[i]], rules[i]
                level = activate(0.0, x, p)
                out[row, columns[i]] = clip(level, p.lower, p.upper)
                net[row, columns[i]] = 0.0 if level < p.lower or level > p.upper else derivative(x, level, p)

    return respond


class NeuronNode(Node):
    """Neurons with a rule each. If they loop, they update stage after stage, as in the engine."""

    def __init__(self, spec: NodeSpec) -> None:
        super().__init__(spec)
        rules, free = spec.neurons.column("rule"), ~spec.neurons.column("clamped")
        self.given[self.recurrent, free] = [rule.bias for rule in rules[free]]
        self.stateful = bool(self.recurrent)
        self._stages = self.tier.stages if self.stateful else np.zeros(self.size, np.int64)
        self._calls: list[tuple[slice, list[tuple[passes.Kernel, Ids, Records]]]] = []
        for stage in spans(self._stages):
            by_kind: dict[type[RateRule], list[int]] = {}
            for column in np.setdiff1d(range(stage.start, stage.stop), self.clamped).tolist():
                by_kind.setdefault(type(rules[column]), []).append(column)
            calls = [
                (_responder(kind.activate, kind.derivative), np.array(own), parameters(kind, rules[own], dt=spec.dt))
                for kind, own in by_kind.items()
            ]
            self._calls.append((stage, calls))
        self._logit_gains = np.array([rule.logit_gain if own else 0 for rule, own in zip(rules, free, strict=True)])
        if self._logit_gains.all() and not self.stateful:
            self.probabilities = "each"
        self.linear = all(rule.kind == "linear" and np.isinf(rule.limits()).all() for rule in rules[free])
        if self.linear:
            self.slopes = np.array([rule.slope if own else 1 for rule, own in zip(rules, free, strict=True)])

    def _activate(self) -> None:
        size, compiled = self.recurrent, self.dtype == np.float32
        np.matmul(self.inputs[:-1, :, size:], self.weights[size:], out=self.net)
        self.out[..., self.clamped] = self.levels
        for t, net in enumerate(self.net):
            now = self.out[t]
            if size:
                now[:] = self.inputs[t, :, :size]
            for stage, calls in self._calls:
                if size:
                    net[:, stage] += now @ self.weights[:size, stage]
                for respond, columns, rules in calls:
                    passes.kernel(respond, compiled)(net, now, columns, rules)
            self.inputs[t + 1, :, :size] = now[:, :size]
        self.net[..., self.clamped] = 0

    def _differentiate(self, d_out: Array) -> None:
        if not self.stateful:
            self.net *= d_out
            return
        d_state = np.zeros_like(d_out[0])
        for t in reversed(range(len(d_out))):
            d_state += d_out[t]
            for stage, _ in reversed(self._calls):
                d_net = self.net[t, :, stage]
                d_net *= d_state[:, stage]
                d_state[:, stage] = 0
                d_state += d_net @ self.weights[: self.size, stage].T

    def backward(self, d_out: Array, *, of_logits: bool = False) -> dict[int, Array]:
        d_sources = super().backward(d_out, of_logits=of_logits)
        if self.stateful:  # a link from an earlier stage carries this step's activation, and not the last one's
            fresh = self.out.reshape(-1, self.size).T @ self.net.reshape(-1, self.size)
            np.copyto(self.gradient[: self.size], fresh, where=self._stages[:, None] < self._stages)
        return d_sources

    def _from_logits(self, d_logits: Array) -> None:
        self.net[:] = d_logits * self._logit_gains
