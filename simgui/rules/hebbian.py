"""Learning from coincident activity."""

from typing import Any

from simgui.rules.arrays import Parameters
from simgui.rules.base import LearningRule
from simgui.spec import param


class Hebbian(LearningRule):
    """Strengthens a link whose two ends are active together."""

    kind = "hebbian"
    equation = "rate × x × y"

    @staticmethod
    def change(weight: float, pre: float, post: float, p: Parameters) -> float:
        return p.rate * pre * post


class AntiHebbian(LearningRule, title="Anti-Hebbian"):
    """Weakens a link whose two ends are active together."""

    kind = "anti-hebbian"
    equation = "−rate × x × y"

    @staticmethod
    def change(weight: float, pre: float, post: float, p: Parameters) -> float:
        return -p.rate * pre * post


class Oja(LearningRule):
    """Hebbian learning that keeps a neuron's weights in check. They find the input's first principal component."""

    kind = "oja"
    equation = "rate × (x × y − y² × weight / norm)"
    norm: float = param(1.0, "What the squares of a linear neuron's weights come to add up to.", ge=1e-9)

    @staticmethod
    def change(weight: float, pre: float, post: float, p: Parameters) -> float:
        return p.rate * post * (pre - post * weight * (1.0 / p.norm))


class BCM(LearningRule, title="BCM"):
    """Strengthens a link while its target is more active than it has been of late, and otherwise weakens it."""

    kind = "bcm"
    equation = "rate × x × y × (y − θ), where θ is threshold + the recent mean of y²"
    averages = True
    rate: float = param(0.005, "How fast the weight changes.", ge=0)
    threshold: float = param(0.0, "The fixed part of the level that the target must exceed.")
    window: int = param(20, "How long the sliding part remembers; 0 leaves it out.", unit="steps", ge=0, le=10**8)

    @staticmethod
    def sees(post: float, average: float, p: Any) -> float:
        return post * (post - p.threshold - average)

    @staticmethod
    def change(weight: float, pre: float, post: float, p: Parameters) -> float:
        return p.rate * pre * post


class CPCA(LearningRule, title="CPCA"):
    """Moves a weight towards the chance that its source is active when its target is."""

    kind = "cpca"
    equation = "rate × y × (x − weight)"

    @staticmethod
    def change(weight: float, pre: float, post: float, p: Parameters) -> float:
        return p.rate * post * (pre - weight)
