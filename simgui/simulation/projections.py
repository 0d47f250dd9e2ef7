"""Handles on projections."""

import builtins
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.model.columns import Floats
from simgui.model.matrix import MAX_SYNAPSES, Matrix, Wires
from simgui.model.network import NOBODY
from simgui.rules import Same, Uniform
from simgui.simulation.groups import Group
from simgui.simulation.handles import Rows, Single, title_of
from simgui.simulation.network import Neuron, Neurons, nudged, require_spiking_ends
from simgui.simulation.patterns import Pattern, weights_of_pairs

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


class Projections(Rows):
    table_name = "projections"
    level = "weight"

    def between(self, source: Rows, target: Rows) -> "Projections":
        if not all(isinstance(end, Group | Neuron) for end in (source, target)):
            return self[:0]
        ends = end_columns(source, "source") | end_columns(target, "target")
        return self[np.all([self.column(column) == id_ for column, id_ in ends.items()], axis=0)]

    def set(self, **changes: Any) -> None:
        """A new pattern draws the links again, and a new distribution their weights."""
        if ends := [name for name in changes if name in self.table.references]:
            raise InvalidValue(ends[0], "cannot be changed; delete the projection and connect again")
        weight, names = changes.pop("weight", None), {path.partition(".")[0] for path in changes}
        with self.sim.edit(title_of(changes or {"weight": weight})):
            super().set(**changes)
            for each in self:
                if names & {"pattern", "probability", "self_links"} and each.pattern != "given":
                    each._rewire()
                elif "distribution" in names and each.distribution:
                    each._reweigh(None)
                if weight is not None:
                    each._reweigh(weight)
                if each.learning and each.learning.on_spikes:
                    require_spiking_ends(Neurons.of(self.sim, each.source), Neurons.of(self.sim, each.target))

    def unused(self) -> builtins.set[str]:
        return set() if (self.column("pattern") == "random").all() else {"probability"}

    def refit(self) -> None:
        """After a group has changed its size: patterns are drawn again, and given links are kept where they fit."""
        for each in self:
            if (shape := each._shape()) != each.links.wires.shape:
                if (
                    each.pattern == "given"
                    or each.distribution is None
                    or (each.pattern == "one-to-one" and shape[0] != shape[1])
                ):
                    Rows.set(each, links=each.links.resized(shape))
                else:
                    each._rewire()

    def nudge(self, increments: float = 1) -> None:
        amount = increments * self.sim.preferences.increment
        self._each_weight("Change weights", lambda each: nudged(each.links.weights, amount))

    def randomise(self) -> None:
        self._each_weight(
            "Randomise weights", lambda each: Uniform(-1, 1) if isinstance(each.distribution, Same | None) else None
        )

    def clear(self) -> None:
        self._each_weight("Clear weights", lambda each: 0.0)

    def restore(self) -> None:
        """Forget what was learned."""
        self._each_weight("Restore weights", lambda each: each.links.start)

    def _each_weight(self, title: str, weight_of: Callable[["Projection"], Any]) -> None:
        with self.sim.edit(title):
            for each in self:
                each._reweigh(weight_of(each))


class Projection(Single, Projections):
    @property
    def source(self) -> Any:
        return self._end("source")

    @property
    def target(self) -> Any:
        return self._end("target")

    @property
    def caption(self) -> str:
        """What it computes, for the canvas to write along it. Empty if that goes without saying."""
        return ""

    @property
    def size(self) -> int:
        """How many links it has."""
        return len(self.links.weights)

    @property
    def weight(self) -> Floats:
        """A copy of each link's weight, by source and then target. It takes what `connect` takes."""
        weights = self.links.weights.copy()
        weights.flags.writeable = False
        return weights

    @weight.setter
    def weight(self, weight: Any) -> None:
        self.set(weight=weight)

    @property
    def pairs(self) -> tuple[Any, Any]:
        """Each link's place among the sources and among the targets."""
        return self.links.wires.sources.astype(np.int64), self.links.wires.targets.astype(np.int64)

    @property
    def matrix(self) -> Floats:
        """A copy as sources by targets, with 0 where there is no link. Assigning one links its other entries."""
        if np.prod(self._shape(), dtype=float) > MAX_SYNAPSES:
            raise InvalidValue("matrix", "is too large to hold in full; use pairs and weight")
        return self.links.dense()

    @matrix.setter
    def matrix(self, matrix: Any) -> None:
        with self.sim.edit("Change weights"):
            Rows.set(self, links=given_links(matrix, self._shape()), pattern="given", distribution=None)

    def _end(self, end: str) -> Any:
        group = self.get(f"{end}_group")
        return Neuron(self.sim, self.get(f"{end}_neuron")) if group == NOBODY else Group(self.sim, group)

    def _shape(self) -> tuple[int, int]:
        return self.sim.model.projection_shape(self.table.record(self.ids[0]))

    def _rewire(self) -> None:
        pattern = Pattern(pattern=self.pattern, probability=self.probability, self_links=self.self_links)
        mean = float(self.links.weights.mean()) if self.size else self.sim.preferences.new_weight
        wires = pattern.wires(self._shape(), self.source == self.target, self.sim.random)
        Rows.set(self, **weighted(self.sim, wires, self.distribution or mean))

    def _reweigh(self, weight: Any) -> None:
        Rows.set(self, **weighted(self.sim, self.links.wires, self.distribution if weight is None else weight))


def end_columns(handle: Rows, end: str) -> dict[str, int]:
    own, other = ("group", "neuron") if isinstance(handle, Group) else ("neuron", "group")
    return {f"{end}_{own}": int(handle.ids[0]), f"{end}_{other}": NOBODY}


def weighted(sim: "Simulation", wires: Wires, weight: Any) -> dict[str, Any]:
    """The fields of a projection with these wires and a number, distribution, list or matrix for weights."""
    if hasattr(weight, "sample"):
        random = np.random.default_rng(0) if isinstance(weight, Same) else sim.random()
        return {"links": Matrix(wires, weight.sample(len(wires.targets), random)), "distribution": weight}
    weights = weights_of_pairs(
        weight, wires.shape, *((wires.sources, wires.targets) if not np.isscalar(weight) else (None, None))
    )
    links = Matrix(wires, weights)
    alike = len(links.weights) and (links.weights == links.weights[0]).all()
    return {
        "links": links,
        "distribution": Same(value=links.weights[0]) if alike else Same(value=weight) if np.isscalar(weight) else None,
    }


def given_links(matrix: Any, shape: tuple[int, int]) -> Matrix:
    """A link for each entry of a sparse matrix, or each one of a dense matrix that is not 0."""
    if hasattr(matrix, "tocsr") and matrix.shape == shape:
        rows = matrix.tocsr(copy=True)
        rows.sum_duplicates()
        return Matrix(Wires(rows.indptr, rows.indices, shape[1]), rows.data)
    try:
        dense = np.asarray(matrix, float)
    except (TypeError, ValueError):
        dense = np.zeros(0)
    if dense.shape != shape:
        raise InvalidValue(
            "weight", f"should be a matrix of sources by targets, {shape}, not {getattr(matrix, 'shape', dense.shape)}"
        )
    return Matrix.of_dense(dense, dense != 0)
