"""The basic neurons with a graded activation."""

import math
from typing import Any, Self

from pydantic import model_validator

from simgui.errors import InvalidValue
from simgui.rules.base import Output, RateRule, logistic, lower_bound, output_function, upper_bound
from simgui.spec import param


class Threshold(RateRule):
    """Accumulates its input, decays, and signals once it has reached its threshold."""

    kind = "threshold"
    output: Output = output_function("threshold")
    decay: float = param(0.2, "The share of the activation that is lost each step.", ge=0, le=1)

    @staticmethod
    def activate(activation: float, net: float, p: Any) -> float:
        return (1.0 - p.decay) * activation + net

    def without_decay(self) -> Self:
        return super().without_decay().replace(decay=0.0)


class Linear(RateRule):
    """Takes the value of its input, times a slope."""

    kind = "linear"
    slope: float = param(1.0, "Multiplies the input.")
    lower: float = lower_bound(-math.inf)
    upper: float = upper_bound(math.inf)

    @staticmethod
    def activate(activation: float, net: float, p: Any) -> float:
        return p.slope * net


class _Saturating(RateRule):
    """A rule whose activation spans its bounds."""

    lower: float = lower_bound(0.0)

    @model_validator(mode="after")
    def _finite_range(self) -> Self:
        if not math.isfinite(self.upper - self.lower):
            raise InvalidValue("lower" if math.isinf(self.lower) else "upper", "should be finite for this rule")
        return self


class Binary(_Saturating):
    """Is at its upper bound while its input exceeds the threshold, and otherwise at its lower bound."""

    kind = "binary"

    @staticmethod
    def activate(activation: float, net: float, p: Any) -> float:
        return p.upper if net > p.threshold else p.lower

    def unused(self) -> set[str]:
        return super().unused() - {"threshold"}


class Sigmoid(_Saturating):
    """Rises smoothly from its lower to its upper bound along the logistic curve."""

    kind = "sigmoid"
    slope: float = param(1.0, "Multiplies the input: higher is steeper.")

    @staticmethod
    def activate(activation: float, net: float, p: Any) -> float:
        return p.lower + (p.upper - p.lower) * logistic(p.slope * net)
