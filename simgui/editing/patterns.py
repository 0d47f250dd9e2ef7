"""Which sources are linked to which targets."""

import functools
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from simgui.errors import InvalidValue
from simgui.model.columns import Ids
from simgui.model.matrix import MAX_SYNAPSES, SparseIndex
from simgui.model.slices import places_in
from simgui.spec import Spec, param

_PAIRS_AT_ONCE = 1_000_000


class Ends:
    """The neurons that a projection joins: `sources` and `targets` are rising places within groups of `shape`."""

    def __init__(self, shape: tuple[int, int], same: bool = False, slices: tuple[str, str] = ("", "")) -> None:
        self.shape, self.same = shape, same
        self.sources, self.targets = map(places_in, slices, shape, strict=True)
        self.chosen = len(self.sources), len(self.targets)

    def require_some(self) -> None:
        for end, count, size in zip(("source", "target"), self.chosen, self.shape, strict=True):
            if not count:
                raise InvalidValue(f"{end}_slice", f"holds none of the group's {size:,} neurons")

    def placed(self, wires: SparseIndex) -> SparseIndex:
        """Links between the chosen neurons, as links between their groups."""
        if self.chosen == self.shape:
            return wires
        return SparseIndex.of_pairs(self.sources[wires.sources], self.targets[wires.targets], self.shape)

    def of_links(self, values: Any, wires: SparseIndex) -> Any:
        """Each link's entry in a matrix of the chosen neurons, or of the whole groups. Anything else stays as it is."""
        if np.isscalar(values) or (isinstance(values, np.ndarray) and values.ndim == 1):
            return values
        if self.chosen == self.shape or getattr(values, "shape", None) == self.shape:
            return weights_of_pairs(values, self.shape, wires.sources, wires.targets)
        within = np.searchsorted(self.sources, wires.sources), np.searchsorted(self.targets, wires.targets)
        return weights_of_pairs(values, self.chosen, *within)


class Pattern(Spec):
    """A way to link two sets of neurons."""

    pattern: Literal["all-to-all", "one-to-one", "random"] = param("all-to-all", "Which pairs are linked.")
    probability: float = param(0.25, "The chance that each pair is linked.", ge=0, le=1)
    self_links: bool = param(True, "Let a neuron that is in both sets link to itself.", title="Allow self-links")

    def unused(self) -> set[str]:
        return set() if self.pattern == "random" else {"probability"}

    def expected_count(self, sources: int, targets: int) -> int:
        """How many links it makes on average between so many sources and targets."""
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

    def wires(self, ends: Ends, random: Callable[[], np.random.Generator]) -> SparseIndex:
        """The pairs of a projection. Made in parts, to bound the memory."""
        sources, targets = ends.chosen
        if (count := self.expected_count(sources, targets)) > MAX_SYNAPSES:
            raise InvalidValue("", f"that makes {count:,} links in one projection; the limit is {MAX_SYNAPSES:,}")
        if self.pattern == "one-to-one":
            i, j = self.pairs(sources, targets, random)
            return SparseIndex.of_pairs(ends.sources[i], ends.targets[j], ends.shape)
        stream, rows = functools.cache(random), max(1, sources * _PAIRS_AT_ONCE // max(count, 1))
        counts, reached = np.zeros(ends.shape[0] + 1, np.int64), [np.zeros(0, np.uint32)]
        for first in range(0, sources, rows):
            own = ends.sources[first : first + rows]
            i, j = self.pairs(len(own), targets, stream)
            j = ends.targets[j]
            if ends.same and not self.self_links:
                different = own[i] != j
                i, j = i[different], j[different]
            counts[own + 1] = np.bincount(i, minlength=len(own))
            reached.append(j.astype(np.uint32))
        return SparseIndex(counts.cumsum(), np.concatenate(reached), ends.shape[1])


def weights_of_pairs(weight: Any, shape: tuple[int, int], i: Ids, j: Ids) -> Any:
    """Pick the pairs (i, j) from a matrix of `shape`, sources by targets. Anything else is returned as it is."""
    if weight is None or np.isscalar(weight):
        return weight
    try:
        array = np.asarray(weight, float)
    except TypeError, ValueError:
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
