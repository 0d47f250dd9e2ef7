"""The exact solution of a linear system dx/dt = A x + b, whose A and b stay the same during a step:

    exp(A h) x + (the integral of exp(A s) from 0 to h) b

Where A is constant, both matrices are worked out before the run. Otherwise there are closed forms for variables that
depend only on themselves, and on others that do.
"""

import functools
from collections.abc import Callable

import numpy as np
lazy from scipy.linalg import expm

from simgui.equations.methods.exponential_euler import exponential_euler
from simgui.equations.terms import ZERO, Term, Terms, apply, draws_in, linear_form, names_in, replaced, total, variable
from simgui.errors import InvalidValue


def exact(rates: Terms, h: Term) -> Terms:
    forms = {}
    for name, rate in rates.items():
        if (form := linear_form(rate, rates)) is None or "t" in names_in(rate):
            raise InvalidValue("method", f"exact needs linear equations without t, and d{name}/dt is not one; try rk4")
        forms[name] = form
    return {name: _solution(name, forms, rates, h) for name in rates}


def with_exact_noise(rates: Terms, draws: list[Term], h: Term) -> Terms:
    """White noise that stays the same during a step moves a variable too little, if that decays within the step.

    This scales the noise's `draws` to give the true variance, for each variable on which no other depends.
    """
    result = dict(rates)
    for name, rate in rates.items():
        decay = (linear_form(rate, rates) or {}).get(name, ZERO) * h
        others = names_in(*(other for each, other in rates.items() if each != name))
        if decay is not ZERO and name not in others and not draws_in(decay):
            factor = apply("sqrt", apply("exprel", decay * 2.0)) / apply("exprel", decay)
            result |= replaced({name: rate}, {draw: draw * factor for draw in draws})
    return result


def _solution(name: str, forms: dict[str, Terms], rates: Terms, h: Term) -> Term:
    names = [name]
    for each in names:  # it grows to all that this variable depends on
        names += [other for other in forms[each] if other and other not in names]
    matrix = tuple(forms[row].get(column, ZERO) * h for row in names for column in names)
    if len(names) > 1 and all(entry.fixed for entry in matrix):
        sources = [*map(variable, names), *(forms[each][""] * h for each in names)]
        return total(Term("call", matrix, _flow(place)) * source for place, source in enumerate(sources))
    if any(forms[other].keys() != {other, ""} or forms[other][""] is not ZERO for other in names[1:]):
        raise InvalidValue("method", f"exact cannot solve d{name}/dt, whose coefficients vary and are coupled; try rk4")
    own = forms[name].get(name, ZERO)
    result = exponential_euler({name: own * variable(name) + forms[name][""]}, h)[name]
    for other in names[1:]:
        # (e^a - e^b) / (a - b), in a form that stays accurate as the two meet, and finite over long times.
        a, b = own * h, forms[other][other] * h
        share = apply("exp", apply("max", a, b)) * apply("exprel", -apply("abs", a - b))
        result += forms[name][other] * h * share * variable(other)
    return result


@functools.cache
def _flow(place: int) -> Callable[..., np.ndarray]:
    """Gives one entry of the first row of exp([[A h, 1], [0, 0]]), which holds both matrices side by side."""

    def entry(*entries: np.ndarray) -> np.ndarray:
        stacked = np.stack(np.broadcast_arrays(*entries), axis=-1)
        return _first_rows(stacked.tobytes(), stacked.shape)[..., place]

    return entry


@functools.lru_cache(16)
def _first_rows(content: bytes, shape: tuple[int, ...]) -> np.ndarray:
    size = round(shape[-1] ** 0.5)
    block = np.zeros((*shape[:-1], 2 * size, 2 * size))
    block[..., :size, :size] = np.frombuffer(content).reshape(*shape[:-1], size, size)
    block[..., :size, size:] = np.eye(size)
    return expm(block)[..., 0, :] if np.isfinite(block).all() else block[..., 0, :] * np.nan
