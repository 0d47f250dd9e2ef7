"""Text such as "-60*mV + rand()*10*mV" that gives each neuron or link a value."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from simgui.equations.quantities import Names, unit_of, values_of
from simgui.equations.syntax import parse_expression
from simgui.equations.units import ONE
from simgui.errors import InvalidValue
from simgui.model.columns import Floats, distinct
from simgui.rules.variables import WEIGHT, Variable

if TYPE_CHECKING:
    from simgui.editing.handles import Rows


def numbers_from(text: str, owner: Rows, variable: Variable, field: str, unit: str | None = None) -> Floats:
    """One for each of `owner.read_variable(variable)`, in the variable's unit unless another is given.

    The text may use their variables and constants, and `i` and `N`. For links it may use `i` and `j`, and the names of
    their ends with `_pre` and `_post`.
    """
    count, is_link = np.size(owner.read_variable(variable)), owner.table_name in ("links", "projections")
    names = _of_links(owner) if is_link else _of_neurons(owner)
    try:
        return values_of(text, variable.unit if unit is None else unit, count, names, owner.sim.random)
    except InvalidValue as error:
        raise error.within(field) from None


def weights_from(text: str, links: Any) -> Floats | float:
    """Unless a synapse model gives the weight a unit, it may have any, and is taken in SI units."""
    unit = next((each.unit for each in links.variables().values() if each.column == "weight"), "any")
    return _one_if_alike(numbers_from(text, links, WEIGHT, "weight", unit))


def delays_from(text: str, links: Any) -> Floats | float:
    return _one_if_alike(numbers_from(text, links, WEIGHT, "delay", "s"))


def is_rule_for_links(text: str, links: Any) -> bool:
    """Whether new links need it worked out again. They don't if it is one number, or changes their own as 2*w does."""
    names = set(parse_expression(text).names())
    return bool("rand" in text or names & _of_links(links).keys()) and not names & links.variables().keys()


def _one_if_alike(values: Floats) -> Floats | float:
    return float(values[0]) if len(values) and (values == values[0]).all() else values


def _of_neurons(owner: Rows) -> Names:
    neurons = owner.neurons if owner.table_name == "groups" else owner
    places: Names = {"i": (partial(np.arange, len(neurons)), ONE), "N": (neurons.__len__, ONE)}
    constants = _constants(neurons.column("rule")) if neurons.table_name == "neurons" else {}
    return places | constants | _variables(owner)


def _of_links(links: Any) -> Names:
    """The ends of a projection count within their groups, and those of single links among one another."""
    single, names = links.table_name == "links", Names()
    if not single and len(links.ids) > 1:
        return _variables(links)
    whole = links if single else links.single(links.sim, links.ids)
    for side, (end, suffix) in enumerate(((whole.source, "_pre"), (whole.target, "_post"))):
        if single:
            ids, places = np.unique(end.ids, return_inverse=True)
            end, pairs = end.plural(end.sim, ids), partial(tuple, [places, places])
        else:
            pairs = partial(getattr, whole, "pairs")
        for name, (read, dimension) in _of_neurons(end).items():
            names[name + suffix] = partial(_at_end, read, pairs, side), dimension
    names |= {"i": names["i_pre"], "j": names["i_post"]}
    return names | _constants(links.column("synapse_model")) | _variables(links)


def _at_end(read: Callable[[], Any], pairs: Callable[[], Any], side: int) -> Any:
    values = np.atleast_1d(read())
    return values[pairs()[side]] if len(values) > 1 else values


def _variables(owner: Any) -> Names:
    def read(variable: Variable, scale: float) -> Any:
        return owner.read_variable(variable) * scale

    units = ((each, *(unit_of(each.unit) or (1.0, None))) for each in owner.variables().values())
    return {each.name: (partial(read, each, scale), dimension) for each, scale, dimension in units}


def _constants(declarations: Any) -> Names:
    """Those that all of them have."""
    kinds, which = distinct(declarations)
    first, *others = each = [getattr(kind, "quantities", {}) for kind in kinds] or [{}]

    def read(name: str) -> Any:
        return np.array([own[name].value for own in each])[which]

    shared = (name for name in first if all(name in other for other in others))
    return {name: (partial(read, name), first[name].dimension) for name in shared}
