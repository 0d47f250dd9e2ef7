"""A neuron of Simbrain 2 or 3 as its file describes it."""

import math
from typing import NamedTuple

from simgui.simbrain.draft import Draft, Fields, Unit
from simgui.simbrain.markup import Node


class Dialect(NamedTuple):
    """Simbrain's version, 2 or 3, and the network's time step."""

    version: int
    step: float
    """The network's time step, which spiking neurons take for milliseconds."""
    time: float = 0.0
    """The network's clock when it was saved, in the same unit."""


class NeuronNode:
    """One neuron on its way over. Each rule reads its parameters, and may note a difference."""

    def __init__(self, node: Node, unit: Unit, dialect: Dialect, draft: Draft) -> None:
        self.node, self.unit, self.draft, self.number = node, unit, draft, node.number
        self.old, self.step, self.time = dialect.version == 2, dialect.step, dialect.time
        self.lower = node.number("lowerBound", node.number("floor", -1.0))
        self.upper = node.number("upperBound", node.number("ceiling", 1.0))
        self.bounds: Fields = {"lower": self.lower, "upper": self.upper}
        self.sorted_bounds: Fields = {"lower": min(self.lower, self.upper), "upper": max(self.lower, self.upper)}
        """For rules that Simbrain also runs with the floor above the ceiling."""

    def differs(self, sentence: str) -> None:
        self.draft.report.add(sentence, self.unit.id)

    def clipping(self) -> Fields:
        return self.bounds if self.node.flag("clipping", True) else {"lower": -math.inf, "upper": math.inf}

    def noise(self, gain: float = 1.0) -> Fields:
        """`gain` is how much the activation moves for a small input."""
        if not self.node.flag("addNoise"):
            return {}
        self.differs("Noise joins a neuron's input, before its rule, and is centred on 0")
        _, spread, shape = distribution(self.node["noiseGenerator"])
        return {"noise": spread / (abs(gain) or 1.0), "noise_shape": shape}


def distribution(node: Node) -> tuple[float, float, str]:
    """Mean, standard deviation and shape."""
    if node.text("distributionIndex") == "1" or node.text("pdf") == "NORMAL":
        return (
            node.number("mean", node.number("param1")),
            node.number("standardDeviation", node.number("param2")),
            "normal",
        )
    low = node.number("param1", node.number("lowerBound", -1.0))
    high = node.number("param2", node.number("upperBound", 1.0))
    return (low + high) / 2, abs(high - low) / math.sqrt(12), "uniform"
