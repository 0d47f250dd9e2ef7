"""Exponential Euler, of first order. Where dx/dt = a x + b, it holds a and b for a step and solves that exactly:

    x + h (a x + b) (exp(a h) - 1) / (a h)

Functions of x, such as an instant gate, count as a part of a or b. It suits the gates of Hodgkin-Huxley models.
"""

from simgui.equations.terms import ZERO, Term, Terms, apply, linear_form, variable, where
from simgui.errors import InvalidValue


def exponential_euler(rates: Terms, h: Term) -> Terms:
    result = {}
    for name, rate in rates.items():
        if (form := linear_form(rate, [name], loosely=True)) is None:
            raise InvalidValue("method", f"exponential_euler needs d{name}/dt to be linear in {name}; try rk4")
        x, a, b = variable(name), form.get(name, ZERO), form[""]
        span = h * apply("exprel", a * h)
        if a.fixed and not h.fixed and b is not ZERO:  # one exponential, and no division
            result[name] = x + (a * x + b) * where(apply("==", a, 0), h, apply("expm1", a * h) / a)
            continue
        result[name] = x * apply("exp", a * h) + b * span if a.fixed or b is ZERO else x + (a * x + b) * span
    return result
