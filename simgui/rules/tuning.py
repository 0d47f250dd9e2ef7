"""How an ensemble's neurons answer a vector, and the least squares that read functions of it back.

All of it is in units of the radius, so a new radius needs no new tuning.
"""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.rules.arrays import Floats
from simgui.rules.ensemble_neurons import steady_rate

GOLDEN = (5**0.5 - 1) / 2
_MOST_POINTS = 5000


def directions(count: int, dimensions: int, random: np.random.Generator, turn: float = 0.0) -> Floats:
    """Unit vectors, of which any run of neighbours points evenly all ways."""
    if dimensions == 1:
        return np.resize([1.0, -1.0] if turn < 0.5 else [-1.0, 1.0], (count, 1))
    if dimensions == 2:
        angles = 2 * np.pi * (np.arange(count) * GOLDEN + turn)
        return np.column_stack((np.cos(angles), np.sin(angles)))
    frames = np.linalg.qr(random.normal(size=(-(-count // (2 * dimensions)), dimensions, dimensions)))[0]
    return np.concatenate((frames, -frames), axis=1).reshape(-1, dimensions)[:count]


@functools.lru_cache(maxsize=16)
def covering_points(size: int, dimensions: int) -> Floats:
    """Points that fill the unit ball evenly, enough to solve for this many neurons. No seed changes them."""
    count = min(max(min(300 * dimensions, 2500), 3 * size // 2), _MOST_POINTS)
    if dimensions == 1:
        return np.linspace(-1, 1, count)[:, None]
    reach = ((np.arange(count) + 0.5) / count) ** (1 / dimensions)
    return directions(count, dimensions, np.random.default_rng(0)) * reach[:, None]


@dataclass(frozen=True, eq=False)
class Tuning:
    """A neuron's current is `encoders @ x + bias`: the encoders include the gain."""

    encoders: Floats
    bias: Floats
    decoders: Floats
    """Neurons by dimensions. They read the vector itself from rates in hertz."""

    @property
    def gain(self) -> Floats:
        return np.linalg.norm(self.encoders, axis=1)

    @property
    def intercepts(self) -> Floats:
        return (1 - self.bias) / self.gain

    @property
    def nbytes(self) -> int:
        return 3 * self.encoders.nbytes

    def plain(self) -> dict[str, Any]:
        return {"bias": self.bias, "encoders": self.encoders.ravel(), "decoders": self.decoders.ravel()}

    @classmethod
    def of(cls, value: Any) -> Tuning | None:
        if value is None or isinstance(value, Tuning):
            return value
        size = len(bias := matrix_in(value, "bias", None))
        return cls(matrix_in(value, "encoders", size), bias[:, 0], matrix_in(value, "decoders", size))


def matrix_in(content: Any, key: str, rows: int | None) -> Floats:
    """A flat array from a file as a matrix with so many rows, or else as one column."""
    flat = content.get(key) if isinstance(content, dict) else None
    if not isinstance(flat, np.ndarray) or not len(flat) or len(flat) % (rows or 1) or not np.isfinite(flat).all():
        raise InvalidValue("", f"the packed {key} are damaged")
    return flat.astype(float).reshape(rows or len(flat), -1)


@dataclass(frozen=True)
class Solver:
    """Regularised least squares for one set of neurons, as if each rate had noise of `noise` times the highest."""

    tuning: Tuning
    tau: float
    refractory: float
    noise: float

    def rates(self, points: Floats) -> Floats:
        """Points by neurons, in hertz."""
        result = np.zeros((len(points), len(self.tuning.bias)))
        step = max(1, 20_000 // result.shape[1])  # pieces that stay in the cache
        for first in range(0, len(points), step):
            currents = points[first : first + step] @ self.tuning.encoders.T + self.tuning.bias
            firing = np.flatnonzero(currents > 1.0)  # about half, and each takes a logarithm
            result[first : first + step].ravel()[firing] = steady_rate(currents.take(firing), self.tau, self.refractory)
        return result

    def solve(self, targets: Floats) -> Floats:
        """Decoders, neurons by outputs, for a function's values at the covering points."""
        from scipy.linalg import cho_solve

        rates, factor = _factored(self)
        if len(rates) < rates.shape[1]:
            return rates.T @ cho_solve(factor, targets, check_finite=False)
        return np.ascontiguousarray(cho_solve(factor, rates.T @ targets, check_finite=False))


@functools.lru_cache(maxsize=1)
def _factored(solver: Solver) -> tuple[Any, Any]:
    rates = solver.rates(covering_points(*solver.tuning.encoders.shape))
    gram = rates @ rates.T if len(rates) < rates.shape[1] else rates.T @ rates
    gram.flat[:: len(gram) + 1] += len(rates) * (solver.noise * max(rates.max(), 1.0)) ** 2
    return rates, (np.linalg.cholesky(gram).T, False)  # SciPy's would hold up the window from any thread
