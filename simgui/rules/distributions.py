"""Ways to give many things a number each."""

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from simgui.errors import InvalidValue
from simgui.spec import Choice, param


class Distribution(Choice):
    def sample(self, count: int, random: np.random.Generator) -> Any:
        raise NotImplementedError


class Same(Distribution, title="All the same"):
    """One value for all."""

    kind = "same"
    value: float = param(0.5, "The value of each.")

    def sample(self, count: int, random: np.random.Generator) -> Any:
        return np.full(count, self.value)


class Uniform(Distribution):
    """Drawn evenly from a range."""

    kind = "uniform"
    low: float = param(0.0, "The lowest value.", ge=-1e300)
    high: float = param(1.0, "The highest value.", le=1e300)

    def __init__(self, *bounds: float, **values: Any) -> None:
        super().__init__(**dict(zip(("low", "high"), bounds, strict=False)), **values)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.low > self.high:
            raise InvalidValue("low", f"should not be above high ({self.high:g}), but is {self.low:g}")
        return self

    def sample(self, count: int, random: np.random.Generator) -> Any:
        return random.uniform(self.low, self.high, count)


class Normal(Distribution):
    """Drawn from a bell curve."""

    kind = "normal"
    mean: float = param(0.0, "The middle.", ge=-1e300, le=1e300)
    sd: float = param(0.1, "The standard deviation.", ge=0, le=1e300, title="Deviation")

    def __init__(self, *moments: float, **values: Any) -> None:
        super().__init__(**dict(zip(("mean", "sd"), moments, strict=False)), **values)

    def sample(self, count: int, random: np.random.Generator) -> Any:
        return random.normal(self.mean, self.sd, count)
