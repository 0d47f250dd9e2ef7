"""The midpoint method, of second order: x + h f(x + h/2 f(x, t), t + h/2)."""

from simgui.equations.methods.euler import euler, rates_after
from simgui.equations.terms import Term, Terms


def rk2(rates: Terms, h: Term) -> Terms:
    return euler(rates_after(rates, rates, h / 2), h)
