"""Euler's method, of first order: x + h f(x, t). With white noise it is the method of Euler and Maruyama."""

from simgui.equations.terms import Term, Terms, substituted, variable


def euler(rates: Terms, h: Term) -> Terms:
    return {name: variable(name) + h * rate for name, rate in rates.items()}


def rates_after(rates: Terms, slopes: Terms, h: Term) -> Terms:
    """The rates at the end of an Euler step along `slopes`: one stage of a Runge-Kutta method."""
    return substituted(rates, euler(slopes, h) | {"t": variable("t") + h})
