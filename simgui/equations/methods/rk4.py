"""The classical Runge-Kutta method, of fourth order: x + h/6 (k1 + 2 k2 + 2 k3 + k4)."""

from simgui.equations.methods.euler import euler, rates_after
from simgui.equations.terms import Term, Terms


def rk4(rates: Terms, h: Term) -> Terms:
    k2 = rates_after(rates, rates, h / 2)
    k3 = rates_after(rates, k2, h / 2)
    k4 = rates_after(rates, k3, h)
    return euler({name: rates[name] + (k2[name] + k3[name]) * 2 + k4[name] for name in rates}, h / 6)
