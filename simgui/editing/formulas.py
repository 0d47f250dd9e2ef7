"""Text such as "-60*mV + rand()*10*mV" that gives each neuron or link a value."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from simgui.equations.quantities import Names, unit_of, values_of
from simgui.equations.units import ONE
from simgui.errors import InvalidValue
from simgui.model.columns import Floats, distinct
from simgui.rules.variables import Variable


def numbers_from(text: str, owner: Any, variable: Variable, field: str) -> Floats:
    """One for each of `owner.read_variable(variable)`, in the variable's unit.

    The text may use their variables and constants, and `i` and `N`. For links it may use `i` and `j`, and the names of
    their ends with `_pre` and `_post`.
    """
    count, is_link = np.size(owner.read_variable(variable)), owner.table_name in ("links", "projections")
    names = _of_links(owner) if is_link else _of_neurons(owner)
    try:
        return values_of(text, variable.unit, count, names, owner.sim.random)
    except InvalidValue as error:
        raise error.within(field) from None


def weights_from(text: str, links: Any) -> Floats:
    """Unless a synapse model gives the weight a unit, it may have any, and is taken in SI units."""
    declared = (each for each in links.variables().values() if each.column == "weight")
    return numbers_from(text, links, next(declared, Variable("weight", unit="any", column="weight")), "weight")


def _of_neurons(owner: Any) -> Names:
    neurons = owner.neurons if owner.table_name == "groups" else owner
    places = {"i": (partial(np.arange, len(neurons)), ONE), "N": (neurons.__len__, ONE)}
    constants = _constants(neurons.column("rule")) if neurons.table_name == "neurons" else {}
    return places | constants | dict(_variables(owner))


def _of_links(links: Any) -> Names:
    names = _constants(links.column("synapse_model")) if len({*links.column("synapse_model")}) == 1 else {}
    names = {name: (lambda read=read: read()[0], own) for name, (read, own) in names.items()}
    if links.table_name == "projections" and len(links.ids) > 1:
        return names | dict(_variables(links))
    whole = links if links.table_name == "links" else links.single(links.sim, links.ids)
    for side, (end, index, suffix) in enumerate(((whole.source, "i", "_pre"), (whole.target, "j", "_post"))):

        def places(side: int = side, end: Any = end) -> Any:
            return np.arange(len(end.ids)) if whole is links and links.table_name == "links" else whole.pairs[side]

        def picked(read: Any, places: Any = places) -> Any:
            values = np.atleast_1d(read())
            return values[places()] if len(values) > 1 else values

        names |= {name + suffix: (partial(picked, read), own) for name, (read, own) in _of_neurons(end).items()}
        if links.table_name == "links":  # their ends repeat
            ranks = np.unique(end.ids, return_inverse=True)[1]
            names[f"i{suffix}"], names[f"N{suffix}"] = (ranks.copy, ONE), (lambda ranks=ranks: ranks.max() + 1, ONE)
        names[index] = names[f"i{suffix}"]
    return names | dict(_variables(links))


def _variables(owner: Any) -> Iterator[tuple[str, Any]]:
    for name, variable in owner.variables().items():
        scale, dimension = unit_of(variable.unit) or (1.0, None)
        yield name, (lambda variable=variable, scale=scale: owner.read_variable(variable) * scale, dimension)


def _constants(declarations: Any) -> Names:
    """Those that all of them have."""
    kinds, which = distinct(declarations)
    first, *others = each = [getattr(kind, "quantities", {}) for kind in kinds] or [{}]
    return {
        name: (lambda name=name: np.array([own[name].value for own in each])[which], quantity.dimension)
        for name, quantity in first.items()
        if all(name in other for other in others)
    }
