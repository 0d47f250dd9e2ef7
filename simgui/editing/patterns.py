"""Which sources are linked to which targets."""

import functools
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
lazy from scipy.sparse import csc_array

from simgui.errors import InvalidValue
from simgui.model.columns import Floats, Ids
from simgui.model.distances import Profile, Space, distances, positions, profile_at
from simgui.model.groups import in_degree, profile, space
from simgui.model.matrix import MAX_SYNAPSES, SparseIndex
from simgui.model.slices import places_in
from simgui.progress import report
from simgui.spec import Spec, param

_PAIRS_AT_ONCE = 1_000_000
MAX_PAIRS_BY_DISTANCE = 1_000_000_000
DRAWN = ("random", "fixed in-degree")
"""The patterns that depend on chance."""


class Ends:
    """The neurons that a projection joins: `sources` and `targets` are rising places within groups of `shape`."""

    def __init__(
        self,
        shape: tuple[int, int],
        same: bool = False,
        slices: tuple[str, str] = ("", ""),
        columns: tuple[int, int] = (0, 0),
    ) -> None:
        self.shape = shape
        self.sources, self.targets = map(places_in, slices, shape, strict=True)
        self.chosen = len(self.sources), len(self.targets)
        self._columns = [0 if text else width for text, width in zip(slices, columns, strict=True)]
        self.identities = (self.sources, self.targets) if same else None
        """If the two ends can overlap, a number for each chosen neuron that is equal only for the same neuron."""

    @functools.cached_property
    def twins(self) -> Ids:
        """For each chosen target, its own place among the chosen sources, or -1."""
        twins = np.full(len(self.targets), -1)
        if self.identities:
            _, among_sources, among_targets = np.intersect1d(*self.identities, return_indices=True)
            twins[among_targets] = among_sources
        return twins

    def by_distance(self, field: str, formula: str, space: Space) -> Callable[[Ids, Ids], Floats]:
        """The formula as a function of places among the chosen sources and targets, which each fill the space."""
        sources, targets = (positions(space, *end) for end in zip(self.chosen, self._columns, strict=True))

        def values_at(i: Ids, j: Ids) -> Floats:
            report()
            d = distances(space, sources[i], targets[j])
            if not np.isfinite(values := profile_at(formula, d)).all():
                raise InvalidValue(field, f"has no finite value at d = {d[~np.isfinite(values)][0]:g}")
            return values

        return values_at

    def profile_of(self, wires: SparseIndex, formula: str, space: Space) -> Floats:
        """What the formula of distance multiplies each link's weight by."""
        values_at, cuts = self.by_distance("weight_profile", formula, space), len(wires.targets) // _PAIRS_AT_ONCE + 1
        parts = zip(np.array_split(wires.sources, cuts), np.array_split(wires.targets, cuts), strict=True)
        return np.concatenate([values_at(self.sources.searchsorted(i), self.targets.searchsorted(j)) for i, j in parts])

    def require_some(self) -> None:
        for end, count, size in zip(("source", "target"), self.chosen, self.shape, strict=True):
            if not count:
                raise InvalidValue(f"{end}_slice", f"holds none of the group's {size:,} neurons")

    def placed(self, wires: SparseIndex) -> SparseIndex:
        """Links between the chosen neurons, as links between their groups."""
        if self.chosen == self.shape:
            return wires
        return SparseIndex.of_pairs(self.sources[wires.sources], self.targets[wires.targets], self.shape)

    def of_links(self, values: Any, wires: SparseIndex, field: str = "weight") -> Any:
        """Each link's entry in a matrix of the chosen neurons, or of the whole groups. Anything else stays as it is."""
        if np.isscalar(values) or (isinstance(values, np.ndarray) and values.ndim == 1):
            return values
        if self.chosen == self.shape or getattr(values, "shape", None) == self.shape:
            return weights_of_pairs(values, self.shape, wires.sources, wires.targets, field)
        within = np.searchsorted(self.sources, wires.sources), np.searchsorted(self.targets, wires.targets)
        return weights_of_pairs(values, self.chosen, *within, field)


class Pattern(Spec):
    """A way to link two sets of neurons."""

    pattern: Literal["all-to-all", "one-to-one", "random", "fixed in-degree"] = param(
        "all-to-all", "Which pairs are linked."
    )
    probability: float = param(0.25, "The chance that each pair is linked.", ge=0, le=1)
    in_degree: int = in_degree()
    probability_profile: Profile = profile("probability")
    weight_profile: Profile = profile("weight")
    space: Space = space()
    self_links: bool = param(True, "Let a neuron that is in both sets link to itself.", title="Allow self-links")

    def unused(self) -> set[str]:
        return unused_of_pattern(self)

    def expected_count(self, sources: int, targets: int) -> int:
        """How many links it makes on average between so many sources and targets."""
        if self.pattern == "one-to-one":
            return sources
        if self.pattern == "fixed in-degree":
            return self.in_degree * targets
        count = sources * targets * (self.probability if self.pattern == "random" else 1)
        if self.pattern == "random" and self.probability_profile and count:
            some = np.random.default_rng(0).integers((sources, targets), size=(10_000, 2))
            count *= self._chances(Ends((sources, targets)))(*some.T).mean()
        return round(count)

    def wires(self, ends: Ends, random: Callable[[], np.random.Generator]) -> SparseIndex:
        """The links, ordered by source and then target. Made in parts, to bound the memory."""
        sources, targets = ends.chosen
        by_distance = self.probability_profile and self.pattern in DRAWN
        if by_distance and sources * targets > MAX_PAIRS_BY_DISTANCE:
            reason = f"needs the distances of {sources * targets:,} pairs; the limit is {MAX_PAIRS_BY_DISTANCE:,}"
            raise InvalidValue("probability_profile", reason)
        if (count := self.expected_count(sources, targets)) > MAX_SYNAPSES:
            raise InvalidValue("", f"that makes {count:,} links in one projection; the limit is {MAX_SYNAPSES:,}")
        if self.pattern == "one-to-one":
            if sources != targets:
                raise InvalidValue("pattern", f"one-to-one needs equal numbers, not {sources} and {targets}")
            return SparseIndex.of_pairs(ends.sources, ends.targets, ends.shape)
        if self.pattern == "all-to-all" and self.self_links:
            return ends.placed(SparseIndex.complete(sources, targets))
        if self.pattern == "fixed in-degree":
            return ends.placed(self._with_in_degree(ends, random()))
        stream, chances = functools.cache(random), self._chances(ends) if by_distance else None
        rows = max(
            1, sources * _PAIRS_AT_ONCE // max(round(sources * targets * self.probability) if chances else count, 1)
        )
        counts, reached = np.zeros(ends.shape[0] + 1, np.int64), [np.zeros(0, np.uint32)]
        for first in range(0, sources, rows):
            own = ends.sources[first : first + rows]
            total = len(own) * targets
            chosen = _sample(total, self.probability, stream()) if self.pattern == "random" else np.arange(total)
            i, j = np.divmod(chosen, max(targets, 1))
            if chances:
                kept = stream().random(len(i)) < chances(first + i, j)
                i, j = i[kept], j[kept]
            if not self.self_links:
                different = first + i != ends.twins[j]
                i, j = i[different], j[different]
            counts[own + 1] = np.bincount(i, minlength=len(own))
            reached.append(ends.targets[j].astype(np.uint32))
        return SparseIndex(counts.cumsum(), np.concatenate(reached), ends.shape[1])

    def _chances(self, ends: Ends) -> Callable[[Ids, Ids], Floats]:
        values_at = ends.by_distance("probability_profile", self.probability_profile, self.space)

        def chances(i: Ids, j: Ids) -> Floats:
            values = values_at(i, j)
            if len(wrong := values[(values < 0) | (values > 1)]):
                raise InvalidValue("probability_profile", f"should lie from 0 to 1, but reaches {wrong[0]:g}")
            return values

        return chances

    def _with_in_degree(self, ends: Ends, random: np.random.Generator) -> SparseIndex:
        """Among the chosen neurons. Each target draws its sources without replacement."""
        (sources, targets), wanted = ends.chosen, self.in_degree
        chances, everyone = self._chances(ends) if self.probability_profile else None, np.arange(sources)
        drawn = []
        for j, twin in enumerate(np.where(self.self_links, -1, ends.twins).tolist()):
            report()
            shares = None if chances is None else chances(everyone, np.array([j])) * (everyone != twin)
            if wanted > (able := sources - (twin >= 0) if shares is None else int(np.count_nonzero(shares))):
                raise InvalidValue("in_degree", f"is {wanted:,}, but a target has only {able:,} sources to choose from")
            if shares is None:
                own = random.choice(able, wanted, replace=False, shuffle=False)
                own += (own >= twin) & (twin >= 0)
            else:
                own = random.choice(sources, wanted, replace=False, p=shares / shares.sum()) if wanted else everyone[:0]
            drawn.append(own.astype(np.int32))
        rows = np.concatenate([np.zeros(0, np.int32), *drawn]), np.arange(targets + 1, dtype=np.int32) * wanted
        by_source = csc_array((np.ones(wanted * targets, bool), *rows), ends.chosen).tocsr()
        return SparseIndex(by_source.indptr, by_source.indices, targets)


def unused_of_pattern(settings: Any) -> set[str]:
    """The fields of `Pattern` that have no effect, for anything that has them all."""
    drawn = settings.pattern in DRAWN
    used = {
        "probability": settings.pattern == "random",
        "in_degree": settings.pattern == "fixed in-degree",
        "probability_profile": drawn,
        "space": settings.weight_profile or (drawn and settings.probability_profile),
    }
    return {name for name, counts in used.items() if not counts}


def weights_of_pairs(weight: Any, shape: tuple[int, int], i: Ids, j: Ids, field: str = "weight") -> Any:
    """Pick the pairs (i, j) from a matrix of `shape`, sources by targets. Anything else is returned as it is."""
    if weight is None or np.isscalar(weight):
        return weight
    try:
        array = np.asarray(weight, float)
    except TypeError, ValueError:
        raise InvalidValue(field, "should be a number, a list of numbers, or rows of equal length") from None
    if array.ndim > 1 and array.shape != shape:
        raise InvalidValue(field, f"should be sources by targets, {shape}, not {array.shape}")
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
