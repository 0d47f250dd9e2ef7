"""Graded neurons that move a little at each step, and so remember their past input."""

from typing import Self

from simgui.rules.arrays import Parameters
from simgui.rules.base import Output, RateRule, clip, lower_bound, output_function, upper_bound
from simgui.rules.kernel_tools import exp, flushed, log
from simgui.rules.rate import Saturating
from simgui.rules.variables import State, Variable
from simgui.spec import param


class Decay(RateRule):
    """Adds its input to its activation, and sinks back towards a baseline."""

    kind = "decay"
    equation = "activation + net, moved towards baseline by the share decay and then by amount"
    decay: float = param(0.1, "The share of the distance from the baseline that is lost each step.", ge=0, le=1)
    amount: float = param(0.0, "A fixed amount by which it also moves towards the baseline.", ge=0)
    baseline: float = param(0.0, "Where it comes to rest.")
    lower: float = lower_bound(-1.0)
    upper: float = upper_bound(1.0)

    @staticmethod
    def activate(activation: float, net: float, p: Parameters) -> float:
        excess = (1.0 - p.decay) * (activation + net - p.baseline)
        return p.baseline + (excess - clip(excess, -p.amount, p.amount))

    def without_decay(self) -> Self:
        return super().without_decay().replace(decay=0.0, amount=0.0)


class IAC(Saturating, title="Interactive activation"):
    """Is pushed towards a bound by its input and decays to rest. Below 0 it sends nothing."""

    kind = "iac"
    equation = (
        "activation + step × (room × net − decay × (activation − rest)), "
        "where room is the distance to the bound that net pushes towards"
    )
    output: Output = output_function("rectified")
    decay: float = param(0.1, "How strongly it is drawn back to rest.", ge=0)
    rest: float = param(-0.1, "Where it settles without input.")
    step: float = param(0.1, "How far it moves in one step.", title="Step size", gt=0)
    lower: float = lower_bound(-0.2)

    @staticmethod
    def activate(activation: float, net: float, p: Parameters) -> float:
        room = p.upper - activation if net >= 0.0 else activation - p.lower
        return activation + p.step * (room * net - p.decay * (activation - p.rest))

    def without_decay(self) -> Self:
        return super().without_decay().replace(decay=0.0)


class NakaRushton(RateRule, title="Naka-Rushton"):
    """A firing rate that approaches a saturating function of its input, and may adapt."""

    kind = "naka-rushton"
    equation = (
        "activation + step × (maximum × netⁿ / (sⁿ + netⁿ) − activation), where n is steepness, "
        "s is semi_saturation + the adaptation so far, and a negative net counts as 0"
    )
    maximum: float = param(1.0, "The activation that the strongest input gives.")
    semi_saturation: float = param(0.5, "The input that gives half the maximum.", title="Semi-saturation", gt=0)
    steepness: float = param(2.0, "Higher makes the rise more sudden.", gt=0)
    step: float = param(0.1, "The share of the way that it moves in one step.", title="Step size", gt=0)
    adaptation: float = param(0.0, "How far a lasting activation of 1 raises the semi-saturation.", ge=0)
    adaptation_step: float = param(0.01, "The share of the way that adaptation moves in one step.", gt=0, le=1)
    lower: float = lower_bound(0.0)

    def variables(self) -> tuple[Variable, ...]:
        return (Variable("fatigue", help="How far adaptation has raised the semi-saturation."),)

    @staticmethod
    def advance(activation: float, state: State, net: float, p: Parameters) -> tuple[float, State]:
        fatigue, aim = flushed(state[0] + p.adaptation_step * (p.adaptation * max(activation, 0.0) - state[0])), 0.0
        if net > 0.0:
            ratio = (p.semi_saturation + fatigue) / net
            # Vector code works out both choices, and a general power would cost more than all the rest.
            aim = p.maximum / (1.0 + (ratio * ratio if p.steepness == 2.0 else exp(p.steepness * log(ratio))))
        return activation + p.step * (aim - activation), (fatigue,)

    def unused(self) -> set[str]:
        return super().unused() | (set() if self.adaptation else {"adaptation_step"})
