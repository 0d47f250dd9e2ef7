"""Ways to give many things a number each."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, NonNegativeInt, model_validator

from simgui.errors import InvalidValue
from simgui.rules.arrays import Floats
from simgui.spec import Choice, param

MAX_VALUES = 1_000_000


def _listed(value: Any) -> Any:
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    return [value] if isinstance(value, int | float | str) else value


Vector = Annotated[tuple[float, ...], BeforeValidator(_listed)]
Rows = Annotated[tuple[Vector, ...], BeforeValidator(_listed)]
Places = Annotated[tuple[NonNegativeInt, ...], BeforeValidator(_listed)]


class Distribution(Choice):
    def sample(self, count: int, random: np.random.Generator) -> Floats:
        return self.at(random.random(count))

    def at(self, shares: Floats) -> Floats:
        """For each share from 0 to 1, the value that so much of the distribution lies below."""
        raise NotImplementedError

    def turned_into(self, kind: str) -> Any:
        """The settings of another kind that lies in the same place."""
        low, high = self.extent()
        middle = low / 2 + high / 2
        alike = {
            "same": {"value": middle},
            "uniform": {"low": low, "high": high},
            "normal": {"mean": middle, "sd": float(f"{high / 6 - low / 6:.3g}")},
            "values": {"values": middle},
        }
        return {"kind": kind, **alike.get(kind.lower(), {})}

    def extent(self) -> tuple[float, float]:
        """Where nearly all of it lies."""
        low, high = self.at(np.array([0.0, 1.0])).tolist()
        return low, high


class Same(Distribution, title="All the same"):
    """One value for all."""

    kind = "same"
    value: float = param(0.5, "The value of each.")

    def at(self, shares: Floats) -> Floats:
        return np.full(len(shares), self.value)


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

    def at(self, shares: Floats) -> Floats:
        return self.low + (self.high - self.low) * shares


class Normal(Distribution):
    """Drawn from a bell curve."""

    kind = "normal"
    mean: float = param(0.0, "The middle.", ge=-1e300, le=1e300)
    sd: float = param(0.1, "The standard deviation.", ge=0, le=1e300, title="Deviation")

    def __init__(self, *moments: float, **values: Any) -> None:
        super().__init__(**dict(zip(("mean", "sd"), moments, strict=False)), **values)

    def sample(self, count: int, random: np.random.Generator) -> Floats:
        return random.normal(self.mean, self.sd, count)

    def extent(self) -> tuple[float, float]:
        return self.mean - 3 * self.sd, self.mean + 3 * self.sd

    def at(self, shares: Floats) -> Floats:
        from scipy.special import ndtri

        edge = 0.25 / (len(shares) + 1)
        return self.mean + self.sd * ndtri(np.clip(shares, edge, 1 - edge))


class Values(Distribution, title="Given values"):
    """A number for each, in order."""

    kind = "values"
    values: Vector = param((0.5,), "One for each, or one for all.", min_length=1, max_length=MAX_VALUES)

    def extent(self) -> tuple[float, float]:
        return min(self.values), max(self.values)

    def at(self, shares: Floats) -> Floats:
        if len(self.values) not in (1, len(shares)):
            raise InvalidValue("values", f"should be {len(shares):,} numbers, or one, not {len(self.values):,}")
        return np.resize(self.values, len(shares))


def as_distribution(value: Any) -> Any:
    """A number or a list of them stands for the distribution that gives just those."""
    if isinstance(value, int | float):
        return Same(value=value)
    return Values(values=_listed(value)) if isinstance(value, list | tuple | np.ndarray) else value
