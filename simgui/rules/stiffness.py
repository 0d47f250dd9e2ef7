"""How long a time step the chosen method of a typed model can take."""

import functools
import math
from typing import TYPE_CHECKING

import numpy as np

from simgui.equations.methods import LONGEST_STEP
from simgui.equations.terms import linear_form, names_in
from simgui.rules.arrays import Floats

if TYPE_CHECKING:
    from simgui.rules.typed import TypedModel

_STABLE_STEP = {"euler": 2.0, "heun": 2.0, "rk2": 2.0, "rk4": 2.78}
"""As a multiple of the fastest decay's time constant."""
_STRIDES, _FIRST_STRIDE, _GROWTH = 80, 1e-5, 1.5


@functools.lru_cache(256)
def longest_step(rule: TypedModel) -> tuple[float, float]:
    """In seconds, with the rate per second that limits it. It must be accurate at the start, and stable later on."""
    system = rule.system
    if not system.rates:
        return math.inf, 0.0
    with np.errstate(all="ignore"):
        limits = [(LONGEST_STEP[system.method], _rate_at_start(rule))]
        if system.method in _STABLE_STEP and not system.maps:
            limits.append((_STABLE_STEP[system.method], _fastest_decay(rule)))
    return min((multiple / rate if rate else math.inf, rate) for multiple, rate in limits)


def _rate_at_start(rule: TypedModel) -> float:
    """The largest eigenvalue, among what the method only approximates."""
    rates = rule.system.rates
    (jacobian,) = _jacobians(rule, np.array([[rule.starts()[name]] for name in rates]))
    if rule.system.method == "euler":
        jacobian *= ~np.isin(list(rates), rule.system.maps)[:, None]
    if rule.system.method == "exponential_euler":
        coupled = [
            bool({*names_in(rate)} & {*rates, "t"} - {name}) or not linear_form(rate, [name])
            for name, rate in rates.items()
        ]
        jacobian *= np.array(coupled)[:, None]
    return float(np.nan_to_num(np.abs(np.linalg.eigvals(jacobian)).max()))


def _fastest_decay(rule: TypedModel) -> float:
    """Along the flow without input, in midpoint steps that follow its time constants."""
    names = list(rule.system.rates)
    states = np.array([[each[name] for each in rule.departures()] for name in names])
    strides, fastest = np.full(states.shape[1], _FIRST_STRIDE), 0.0
    for _ in range(_STRIDES):
        going = np.isfinite(states).all(axis=0) & np.logical_not(
            rule.is_reset_at(dict(zip(names, states, strict=True)))
        )
        if not going.any():
            break
        states, strides = states[:, going], strides[going]
        roots = np.linalg.eigvals(_jacobians(rule, states))
        fastest = max(fastest, float(np.nan_to_num(-roots.real.min())))
        strides = np.minimum(strides * _GROWTH, 0.5 / np.abs(roots).max(axis=1))
        states = states + strides * _slopes(rule, states + strides / 2 * _slopes(rule, states))
    return fastest


def _slopes(rule: TypedModel, states: Floats) -> Floats:
    """The first axis goes by variable."""
    slopes = rule.derivatives(dict(zip(rule.system.rates, states, strict=True)))
    return np.array([np.broadcast_to(each, states.shape[1:]) for each in slopes.values()])


def _jacobians(rule: TypedModel, states: Floats) -> Floats:
    """One for each column of `states`."""
    nudges = np.where(np.abs(states) > 1e-6, 1e-6 * np.abs(states), 1e-12)
    moves = np.eye(len(states))[:, :, None] * nudges
    ahead, behind = np.split(_slopes(rule, states[:, None] + np.hstack([moves, -moves])), 2, axis=1)
    return np.nan_to_num((ahead - behind) / (2 * nudges), posinf=0, neginf=0).transpose(2, 0, 1)
