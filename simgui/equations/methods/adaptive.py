"""The method of Bogacki and Shampine (1989), of third order, which divides a step as finely as its error demands.

Each neuron has substeps of its own, and begins every step afresh, so a run does not depend on how it is cut.
"""

import math
from collections.abc import Mapping

from simgui.equations.methods.euler import euler, rates_after
from simgui.equations.terms import DT, UNITY, Terms, apply, substituted, total, variable, where
from simgui.equations.units import ONE, VOLT, Dimension

TOLERANCE = 1e-5
"""The error allowed in a substep, as a share of each variable's size."""
MOST_SUBSTEPS = 4096
_SMALLEST_SIZE = {ONE: 0.1, VOLT: 0.01}
"""Other dimensions have no usual size, so their error is only compared with their value."""

LEFT, _SHARE = variable("_left"), variable("_share")
BEGIN = {"_left": UNITY, "_share": UNITY}
"""The share of the step that is left, and that of the next substep."""


def substep(rates: Terms, dimensions: Mapping[str, Dimension]) -> Terms:
    """One attempt. It changes no variable if its error is too large, or if the step is over."""
    share = apply("min", _SHARE, LEFT)
    h = share * DT
    k2 = rates_after(rates, rates, h / 2)
    k3 = rates_after(rates, k2, h * 0.75)
    slopes = {name: rates[name] * (2 / 9) + k2[name] * (1 / 3) + k3[name] * (4 / 9) for name in rates}
    new, k4 = euler(slopes, h), rates_after(rates, slopes, h)
    errors = [
        apply("abs", h * (rates[name] * (-5 / 72) + k2[name] / 12 + k3[name] / 9 - k4[name] / 8))
        / (apply("abs", variable(name)) + apply("abs", h * rates[name]) + _SMALLEST_SIZE.get(dimensions[name], 1e-18))
        for name in rates
    ]
    error = total(errors) / TOLERANCE
    good, finest = apply("<=", error, 1), apply("<=", _SHARE, 1 / MOST_SUBSTEPS)
    diverged = ~apply("<", total(apply("abs", rate) for rate in rates.values()), math.inf)
    taken = (good | finest | diverged) & apply(">", LEFT, 0)
    # Where a voltage runs away, only Euler's step keeps the other variables clear of it.
    plain = euler(rates, h)
    result = {name: where(taken, where(good, new[name], plain[name]), variable(name)) for name in rates}
    growth = where(good, where(apply("<", error, 0.1), 2, 1), where(apply("<", error, 8), 0.5, 0.25))
    result |= {"_left": where(taken, LEFT - share, LEFT), "_share": apply("max", share * growth, 1 / MOST_SUBSTEPS)}
    return substituted(result, {"t": variable("t") + (UNITY - LEFT) * DT})
