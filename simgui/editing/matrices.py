"""A projection's links, from the weights and delays that a user gives."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from simgui.editing.patterns import Ends, Pattern
from simgui.errors import InvalidValue
from simgui.model.columns import Floats, Ids
from simgui.model.matrix import Matrix, SparseIndex
from simgui.rules import Same
from simgui.rules.distributions import Distribution

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

Carrier = Callable[[Floats, float], Floats | float]
"""From the old links' values, and one in case there were no links, to those of the new links."""


def delayed(sim: Simulation, links: Matrix, delay: Any, ends: Ends) -> dict[str, Any]:
    """The fields of a projection whose links have a number, distribution, list or matrix for delays."""
    drawn = delay if hasattr(delay, "sample") else None
    if drawn is None and not isinstance(delay, list | tuple | np.ndarray):
        plain = {} if links.wires.delays is None else {"links": links.with_delays(None)}
        return plain | {"delay": delay, "delay_distribution": None}
    each = drawn_delays(sim, drawn, len(links.weights)) if drawn else ends.of_links(delay, links.wires, "delay")
    links = links.with_delays(each)
    return {"links": links, "delay": float(np.max(each, initial=0)), "delay_distribution": drawn}


def drawn_delays(sim: Simulation, distribution: Distribution, count: int) -> Floats:
    """A tail that reaches below 0 is cut off there."""
    if sum(distribution.extent()) < 0:
        raise InvalidValue("delay", "should not be negative")
    return distribution.sample(count, sim.random()).clip(0)


def weighted(
    sim: Simulation, wires: SparseIndex, weight: Any, ends: Ends, pattern: Pattern | None = None
) -> dict[str, Any]:
    """The fields of a projection with these wires and a number, distribution, list or matrix for weights.

    The pattern's weight profile multiplies a number or distribution. Weights given link by link replace it.
    """
    formula = pattern.weight_profile if pattern else ""
    if formula and isinstance(weight, int | float):
        weight = Same(value=weight)
    if hasattr(weight, "sample"):
        random = np.random.default_rng(0) if isinstance(weight, Same) else sim.random()
        weights = weight.sample(len(wires.targets), random)
        if pattern and formula:
            weights = weights * ends.profile_of(wires, formula, pattern.space)
        return {"links": Matrix(wires, weights), "distribution": weight}
    links = Matrix(wires, ends.of_links(weight, wires))
    alike = len(links.weights) and (links.weights == links.weights[0]).all()
    value: Any = links.weights[0] if alike else weight
    distribution = Same(value=value) if alike or np.isscalar(weight) else None
    return {"links": links, "distribution": distribution, "weight_profile": ""}


def carrier(sim: Simulation, old: SparseIndex, new: SparseIndex) -> Carrier:
    """Carries values that follow no rule from old links to new ones. A pair that was linked before keeps its own.

    Any other takes those of a random old link, from the same source if there was any, so that an inhibitory neuron
    stays inhibitory.
    """

    @functools.cache
    def donors() -> Ids:
        starts, sources = np.pad(old.starts, (0, new.shape[0]), "edge"), new.sources
        first, count = starts[sources], np.diff(starts)[sources]
        drawn = first * (count > 0) + sim.random().integers(np.where(count, count, len(old.targets)))
        before, now = (each.sources.astype(np.int64) << 32 | each.targets for each in (old, new))
        order = before.argsort(kind="stable")
        same = order.take(before.searchsorted(now, sorter=order), mode="clip")
        return np.where(before[same] == now, same, drawn)

    def carried(values: Floats, usual: float) -> Floats | float:
        return usual if not len(values) else float(values[0]) if (values == values[0]).all() else values[donors()]

    return carried


def given_links(matrix: Any, ends: Ends) -> Matrix:
    """A link for each entry of a sparse matrix, or each one of a dense matrix that is not 0."""
    shape = ends.chosen
    if hasattr(matrix, "tocsr") and matrix.shape == shape:
        rows = matrix.tocsr(copy=True)
        rows.sum_duplicates()
        return Matrix(ends.placed(SparseIndex(rows.indptr, rows.indices, shape[1])), rows.data)
    try:
        dense = np.asarray(matrix, float)
    except TypeError, ValueError:
        dense = np.zeros(0)
    if dense.shape != shape:
        raise InvalidValue(
            "weight", f"should be a matrix of sources by targets, {shape}, not {getattr(matrix, 'shape', dense.shape)}"
        )
    links = Matrix.of_dense(dense, dense != 0)
    return Matrix(ends.placed(links.wires), links.weights)
