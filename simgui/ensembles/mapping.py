"""Projections that carry a vector: a function of it is decoded, transformed and sent to some dimensions.

They stay factored. Their links run from the source's neurons to the target's dimensions, never to its neurons.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simgui import expressions
from simgui.deferred import calculated
from simgui.ensembles.parts import MAX_MAPPED, Decoders, Mapped, chosen_dimensions, source_width
from simgui.errors import InvalidValue
from simgui.model import Model
from simgui.model.columns import Floats
from simgui.model.matrix import Matrix
from simgui.model.network import NOBODY
from simgui.rules.tuning import covering_points

SLOW_SIZE = 700


class Mapping:
    """The arithmetic of one projection, given as a row of its table."""

    def __init__(self, model: Model, row: dict[str, Any]) -> None:
        self._model, self.row, self.shape = model, row, model.projection_shape(row)
        source: Any = {} if row["source_group"] == NOBODY else model.groups.record(row["source_group"])
        self.role: Any = source.get("role")
        self.tuning: Any = source.get("tuning")
        self.source_width = source_width(model, row, self.shape[0])
        self.sources, self.targets = chosen_dimensions(row, self.source_width, self.shape[1])

    def changed(self, fields: dict[str, Any]) -> Mapping:
        """With the dimensions that these fields choose."""
        chosen = {name: Mapped.check(name, fields[name]) for name in fields if name.endswith("_dimensions")}
        return Mapping(self._model, self.row | chosen)

    @property
    def function(self) -> str | Callable[[Floats], Any] | None:
        """Its formula or Python function. None if it was a Python function, which no file holds."""
        decoders = self.row["decoders"]
        return self.row["function"] or (decoders.function if decoders else "")

    @property
    def width(self) -> int:
        """How many values it has before the transform."""
        return self.row["decoders"].values.shape[1] if self.row["decoders"] else len(self.sources)

    def values(self, points: Floats, function: Any) -> Floats:
        """A function at points by dimensions of the source."""
        if function and not self.tuning:
            raise InvalidValue("function", "only an ensemble computes functions; put one in between")
        try:
            values = self.unchecked(points, function)
        except InvalidValue as error:
            raise error.within("function") from None
        if not (finite := np.isfinite(values).all(axis=1)).all():
            where = ", ".join(f"{x:.3g}" for x in points[finite.argmin(), self.sources])
            raise InvalidValue("function", f"has no finite value at x = {where}, which is within the radius")
        return values

    def unchecked(self, points: Floats, function: str | Callable[[Floats], ArrayLike] | None) -> Floats:
        return _evaluated(function, points[:, self.sources]) if function else points[:, self.sources]

    def solve(self, function: str | Callable[[Floats], ArrayLike] | None) -> Decoders | None:
        """None where the source's own decoders will do."""
        if function is None:
            raise InvalidValue(
                "function", "was given in Python, and a file keeps only its decoders; type it as a formula first"
            )
        if not function:
            return None
        targets = self.values(self.points(), function)
        solver = self.role.solver(self.tuning)
        key = (self.tuning.encoders.tobytes(), self.role.tuning_key(), targets.tobytes())
        solved = calculated(key, lambda: solver.solve(targets), slow=self.shape[0] >= SLOW_SIZE)
        return Decoders(solved, function if callable(function) else None)

    def points(self) -> Floats:
        if not self.tuning:
            return np.zeros((1, self.source_width))
        return covering_points(*self.tuning.encoders.shape) * self.role.radius

    def require_fit(self, width: int, *, exactly: bool) -> None:
        """Without a transform, fewer values than the target takes go to its first dimensions."""
        wanted, transform = len(self.targets), self.row["transform"]
        if transform and (len(transform), *set(map(len, transform))) != (wanted, width):
            remedy = "one row for each dimension of the target, and one column for each value"
            raise InvalidValue("transform", f"should be {wanted} by {width}: {remedy}")
        if not transform and (width > wanted or (exactly and width < wanted)):
            remedy = "choose dimensions, or give a function or transform that fits"
            field = "function" if self.row["function"] else ""
            raise InvalidValue(
                field, f"gives {width} value{'s' * (width > 1)} where the target takes {wanted}; {remedy}"
            )

    def transform(self) -> Floats:
        """Targets by values. It is cut or padded, so that it outlasts a change of size at either end."""
        shape = (len(self.targets), self.width)
        if max(self.shape[0], shape[1]) * self.shape[1] > MAX_MAPPED:
            raise InvalidValue("", f"that needs more than {MAX_MAPPED:,} weights; put a read-out in between")
        if not self.row["transform"]:
            return self.row["scale"] * np.eye(*shape)
        given, result = np.array(self.row["transform"])[: shape[0], : shape[1]], np.zeros(shape)
        result[: given.shape[0], : given.shape[1]] = given
        return self.row["scale"] * result

    def links(self) -> Matrix:
        transform, weights, present = self.transform(), np.zeros(self.shape), np.zeros(self.shape, bool)
        if self.tuning:
            own = self.row["decoders"]
            decoders = own.values if own else self.tuning.decoders[:, self.sources] * self.role.radius
            weights[:, self.targets], present[:, self.targets] = decoders @ transform.T, True
        else:
            weights[np.ix_(self.sources, self.targets)] = transform.T
            present = weights != 0
        return Matrix.of_dense(weights * self._gain(), present)

    def _gain(self) -> float:
        """That of the ensemble's neuron at which it ends, so that what it carries counts in radii, as in Nengo."""
        model, neuron = self._model, self.row["target_neuron"]
        group = model.neurons.value("group", neuron) if self.row["through_gain"] and neuron != NOBODY else NOBODY
        if group == NOBODY or not (tuning := model.groups.value("tuning", group)):
            return 1.0
        return float(np.linalg.norm(tuning.encoders[model.members(group) == neuron]))


def _evaluated(function: Any, points: Floats) -> Floats:
    if isinstance(function, str):
        return expressions.evaluate(function, x=points)
    values = [function(point) for point in points.copy()]
    try:
        return np.array(values, float).reshape(len(points), -1)
    except TypeError, ValueError:
        raise InvalidValue("", "should return a number, or equally many numbers each time") from None
