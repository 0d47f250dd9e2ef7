"""Draws a projection's links, weights and delays again, when its settings or the sizes of its ends change."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from simgui.editing.formulas import delays_from, is_rule_for_links, weights_from
from simgui.editing.groups import Group
from simgui.editing.handles import Rows
from simgui.editing.matrices import Carrier, carrier, delayed, weighted
from simgui.editing.patterns import Ends, Pattern
from simgui.errors import InvalidValue
from simgui.model.matrix import Matrix, SparseIndex
from simgui.rules import Same

if TYPE_CHECKING:
    from simgui.editing.projections import Projection


def refit(projection: Projection) -> None:
    """A pattern is drawn again, and given links are kept where they fit."""
    shape = projection._shape()
    if _passes_stimulus_on(projection):
        spread = 1 in shape
        sources, targets = np.indices(shape).reshape(2, -1) if spread else [np.arange(min(shape))] * 2
        fields = weighted(
            projection.sim, SparseIndex.of_pairs(sources, targets, shape), projection.distribution, Ends(shape)
        )
        Rows.set_fields(projection, pattern="all-to-all" if spread else "one-to-one", **fields)
    elif (
        projection.pattern == "given"
        or not (projection.distribution or projection.weight_formula)
        or (projection.pattern == "one-to-one" and len({*projection._ends().chosen}) > 1)
    ):
        Rows.set_fields(projection, links=projection.links.resized(shape))
    else:
        rewire(projection)


def _passes_stimulus_on(projection: Projection) -> bool:
    """Whether it is wired as `connect` wires a stimulus unless told: each value to its own, or one to all."""
    usual = projection.pattern == "one-to-one" or (
        projection.pattern == "all-to-all" and projection.links.wires.shape[0] == 1
    )
    given = isinstance(projection.source, Group) and not projection.source.role.size_in(1)
    return (
        given
        and usual
        and not projection.target_slice
        and isinstance(projection.distribution, Same)
        and not projection.links.learns
    ) and not (projection.weight_profile or projection.weight_formula or projection.links.wires.delays is not None)


def _pattern(projection: Projection) -> Pattern:
    return Pattern(**{name: projection.get(name) for name in Pattern.model_fields if projection.get(name) != "given"})


def rewire(projection: Projection) -> None:
    """Weights and delays follow their formula or distribution. Those that have none come from the old links."""
    old, formula, pattern, ends = projection.links, projection.weight_formula, _pattern(projection), projection._ends()
    wires = pattern.wires(ends, projection.sim.random)
    carried = carrier(projection.sim, old.wires, wires)

    def otherwise() -> Any:
        return carried(old.start if old.learns else old.weights, projection.sim.preferences.new_weight)

    weight = projection.distribution or (0.0 if formula else otherwise())
    Rows.set_fields(projection, **weighted(projection.sim, wires, weight, ends, pattern))
    carry_over(projection, old, carried)
    if formula:
        _by_formula(partial(reweigh, projection), formula, otherwise)


def carry_over(projection: Projection, old: Matrix, carried: Carrier) -> None:
    """Give new links their delays, and the starting values of their variables."""

    def otherwise() -> Any:
        usual = projection.get("delay")
        return projection.delay_distribution or (
            usual if old.wires.delays is None else carried(old.wires.delays, usual)
        )

    if len(old.weights) and (starts := {name: carried(own, 0.0) for name, own in old.state_start.items()}):
        Rows.set_fields(projection, links=projection.links.with_state(starts, starts))
    _by_formula(partial(retime, projection), projection.delay_formula, otherwise)


def reweigh(projection: Projection, given: Any) -> None:
    weight = projection.distribution if given is None else given
    if isinstance(weight, str):
        weight = weights_from(weight, projection)
        if projection.weight_profile and np.ndim(weight):
            raise InvalidValue("weight_profile", "multiplies one weight or a distribution, not a formula")
    fields = weighted(projection.sim, projection.links.wires, weight, projection._ends(), _pattern(projection))
    if projection.links.state:
        fields["links"] = fields["links"].with_state(projection.links.state, projection.links.state_start)
    Rows.set_fields(projection, **fields | {"weight_formula": _formula(projection, given)})


def retime(projection: Projection, given: Any) -> None:
    delay = delays_from(given, projection) if isinstance(given, str) else given
    fields = delayed(projection.sim, projection.links, delay, projection._ends())
    Rows.set_fields(projection, **fields | {"delay_formula": _formula(projection, given)})


def _formula(projection: Projection, given: Any) -> str:
    """What was given, if it is text that a new draw of the links must work out again."""
    return given if isinstance(given, str) and is_rule_for_links(given, projection) else ""


def mean_delay(projection: Projection) -> float:
    return float(np.mean(projection.delay)) if projection.size else projection.get("delay")


def _by_formula(give: Callable[[Any], None], formula: str, otherwise: Callable[[], Any]) -> None:
    """A formula lapses once it cannot be worked out, as when its neurons have lost a variable that it uses."""
    if formula:
        with suppress(InvalidValue):
            return give(formula)
    return give(otherwise())
