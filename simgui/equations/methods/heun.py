"""Heun's method, of second order: the mean of the rates at both ends of an Euler step.

Noise whose size depends on the state is taken in Stratonovich's sense.
"""

from simgui.equations.methods.euler import euler, rates_after
from simgui.equations.terms import Term, Terms


def heun(rates: Terms, h: Term) -> Terms:
    after = rates_after(rates, rates, h)
    return euler({name: rates[name] + after[name] for name in rates}, h / 2)
