"""Which sources are linked to which targets."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from simgui.errors import InvalidValue
from simgui.model.columns import Ids
from simgui.spec import Spec, param


class Pattern(Spec):
    """A way to link two sets of neurons."""

    pattern: Literal["all-to-all", "one-to-one", "random"] = param("all-to-all", "Which pairs are linked.")
    probability: float = param(0.25, "The chance that each pair is linked.", ge=0, le=1)
    self_links: bool = param(True, "Let a neuron that is in both sets link to itself.", title="Allow self-links")

    def unused(self) -> set[str]:
        return set() if self.pattern == "random" else {"probability"}

    def expected_count(self, sources: int, targets: int) -> int:
        if self.pattern == "one-to-one":
            return sources
        return round(sources * targets * (self.probability if self.pattern == "random" else 1))

    def pairs(self, sources: int, targets: int, random: Callable[[], np.random.Generator]) -> tuple[Ids, Ids]:
        """Positions among the sources and among the targets, ordered by source and then target."""
        if self.pattern == "one-to-one":
            if sources != targets:
                raise InvalidValue("pattern", f"one-to-one needs equal numbers, not {sources} and {targets}")
            return np.arange(sources), np.arange(targets)
        total = sources * targets
        chosen = _sample(total, self.probability, random()) if self.pattern == "random" else np.arange(total)
        return np.divmod(chosen, max(targets, 1))


def weights_of_pairs(weight: Any, shape: tuple[int, int], i: Ids, j: Ids) -> Any:
    """Pick these pairs from a matrix of sources by targets. Anything but a matrix is returned as it is."""
    if weight is None or np.isscalar(weight):
        return weight
    try:
        array = np.asarray(weight, float)
    except (TypeError, ValueError):
        raise InvalidValue("weight", "should be a number, a list of numbers, or rows of equal length") from None
    if array.ndim > 1 and array.shape != shape:
        raise InvalidValue("weight", f"should be sources by targets, {shape}, not {array.shape}")
    return array[i, j] if array.ndim == 2 else array


def _sample(total: int, probability: float, random: np.random.Generator) -> Ids:
    """Each of range(total) with the given probability. Drawing the gaps costs only as much as what is chosen."""
    parts, last = [np.zeros(0, np.int64)], -1
    while probability > 0 and last < total:
        gaps = random.geometric(probability, int((total - last) * probability * 1.01) + 16)
        chosen = last + np.cumsum(np.minimum(gaps, total + 1, out=gaps), out=gaps)
        parts.append(chosen[: np.searchsorted(chosen, total)])
        last = int(chosen[-1])
    return np.concatenate(parts)
