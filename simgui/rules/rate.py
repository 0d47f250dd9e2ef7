"""The basic neurons with a graded activation."""

import math
from typing import Literal, Self

from pydantic import model_validator

from simgui.errors import InvalidValue
from simgui.rules.arrays import Parameters
from simgui.rules.base import Output, RateRule, logistic, lower_bound, output_function, upper_bound
from simgui.rules.kernel_tools import NEGLIGIBLE
from simgui.spec import param


class Threshold(RateRule):
    """Accumulates its input, decays, and signals once it has reached its threshold."""

    kind = "threshold"
    equation = "(1 − decay) × activation + net"
    output: Output = output_function("threshold")
    decay: float = param(0.2, "The share of the activation that is lost each step.", ge=0, le=1)
    lower: float = lower_bound(-1.0)
    upper: float = upper_bound(1.0)

    @staticmethod
    def activate(activation: float, net: float, p: Parameters) -> float:
        return (1.0 - p.decay) * activation + net

    def without_decay(self) -> Self:
        return super().without_decay().replace(decay=0.0)


class Linear(RateRule):
    """Takes the value of its input, times a slope."""

    kind = "linear"
    equation = "slope × net"
    slope: float = param(1.0, "Multiplies the input.")

    @staticmethod
    def activate(activation: float, net: float, p: Parameters) -> float:
        return p.slope * net

    @staticmethod
    def derivative(net: float, activation: float, p: Parameters) -> float:
        return p.slope


class Saturating(RateRule):
    """A rule whose activation spans its bounds."""

    lower: float = lower_bound(0.0)
    upper: float = upper_bound(1.0)

    @model_validator(mode="after")
    def _finite_range(self) -> Self:
        if not math.isfinite(self.upper - self.lower):
            raise InvalidValue("lower" if math.isinf(self.lower) else "upper", "should be finite for this rule")
        return self


class Binary(Saturating):
    """Is at its upper bound while its input exceeds the threshold, and otherwise at its lower bound."""

    kind = "binary"
    equation = "upper if net > threshold, otherwise lower; the other way round if inverted"
    inverted: bool = param(False, "Exchange the two answers, as in a NOT gate.", advanced=True)

    @staticmethod
    def activate(activation: float, net: float, p: Parameters) -> float:
        return p.upper if (net > p.threshold) != bool(p.inverted) else p.lower

    def unused(self) -> set[str]:
        return super().unused() - {"threshold"}


class Sigmoid(Saturating):
    """Rises smoothly from its lower to its upper bound along an S-shaped curve."""

    kind = "sigmoid"
    equation = "lower + (upper − lower) × s, where s is 1 / (1 + exp(−slope × net)) or ½ + arctan(slope × net) / π"
    slope: float = param(1.0, "Multiplies the input: higher is steeper.")
    curve: Literal["logistic", "arctan"] = param("logistic", "The arctangent nears the bounds more slowly.")

    @staticmethod
    def activate(activation: float, net: float, p: Parameters) -> float:
        share = logistic(p.slope * net) if p.curve == 0 else 0.5 + math.atan(p.slope * net) / math.pi
        return p.lower + (p.upper - p.lower) * share

    @staticmethod
    def derivative(net: float, activation: float, p: Parameters) -> float:
        if p.curve == 0:
            return p.slope * (activation - p.lower) * (p.upper - activation) / max(p.upper - p.lower, NEGLIGIBLE)
        return p.slope * (p.upper - p.lower) / (math.pi * (1.0 + (p.slope * net) ** 2))

    @property
    def logit_gain(self) -> float:
        return self.slope * ((self.lower, self.upper, self.curve) == (0, 1, "logistic"))


class Tanh(Saturating):
    """Rises smoothly from its lower to its upper bound along the hyperbolic tangent."""

    kind = "tanh"
    equation = "middle of the bounds + half their range × tanh(slope × net)"
    slope: float = param(1.0, "Multiplies the input: higher is steeper.")
    lower: float = lower_bound(-1.0)

    @staticmethod
    def activate(activation: float, net: float, p: Parameters) -> float:
        small = math.exp(-2.0 * abs(p.slope * net))  # several times quicker than math.tanh
        tanh = math.copysign((1.0 - small) / (1.0 + small), p.slope * net)
        return 0.5 * ((p.lower + p.upper) + (p.upper - p.lower) * tanh)

    @staticmethod
    def derivative(net: float, activation: float, p: Parameters) -> float:
        return 2.0 * p.slope * (activation - p.lower) * (p.upper - activation) / max(p.upper - p.lower, NEGLIGIBLE)

    @property
    def logit_gain(self) -> float:
        return 2 * self.slope * ((self.lower, self.upper) == (0, 1))


class ReLU(RateRule, title="Rectified linear"):
    """Follows its input while that is positive, and is otherwise 0."""

    kind = "relu"
    equation = "slope × net if net > 0, otherwise 0"
    slope: float = param(1.0, "Multiplies a positive input.")
    lower: float = lower_bound(0.0)

    @staticmethod
    def activate(activation: float, net: float, p: Parameters) -> float:
        return 0.0 if net < 0.0 else p.slope * net

    @staticmethod
    def derivative(net: float, activation: float, p: Parameters) -> float:
        return 0.0 if net < 0.0 else p.slope


class Random(Saturating):
    """Takes a new value between its bounds at every step, whatever its input."""

    kind = "random"
    equation = "drawn evenly between lower and upper"
    draws = True
    lower: float = lower_bound(-1.0)

    @staticmethod
    def activate(activation: float, net: float, p: Parameters) -> float:
        return p.lower + (p.upper - p.lower) * net

    def unused(self) -> set[str]:
        return super().unused() | {"bias", "noise", "noise_shape"}
