"""A cart that balances one or two poles, by the equations of Wieland (1991)."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, Literal

import numpy as np

from simgui.environments import drawings
from simgui.environments.compiled import CompiledEnvironment, chosen, move_limit
from simgui.environments.pictures import Picture
from simgui.model.columns import Column, Floats
from simgui.rules.arrays import Parameters
from simgui.rules.kernel_tools import uniform
from simgui.rules.variables import State, Variable
from simgui.spec import param

TRACK = 2.4
"""How far the cart may go from the middle, in metres."""
FALLEN = math.radians(36)
HALF_LENGTHS, MASSES = (0.5, 0.05), (0.1, 0.01)
_CART_MASS, _GRAVITY, _HINGE_FRICTION = 1.0, -9.8, 2e-6
_SUBSTEP = 0.01
"""A move is two Runge-Kutta steps of so many seconds."""
_SCALES = (4.8, 2.0, 0.52, 2.0, 0.52, 2.0)
"""Observations are divided by these, which keeps them within about -1 to 1."""


def _pole(angle: float, spin: float, half: float, mass: float) -> tuple[float, float, float, float]:
    """The force and the mass that a pole adds to the cart's, its cosine, and what turns it on a cart at rest."""
    sin, cos = math.sin(angle), math.cos(angle)
    pull = _HINGE_FRICTION / (mass * half) * spin + _GRAVITY * sin
    return mass * half * spin * spin * sin + 0.75 * mass * cos * pull, mass * (1 - 0.75 * cos * cos), cos, pull


def _slopes(s: State, force: float, poles: int) -> State:
    long = _pole(s[2], s[3], HALF_LENGTHS[0], MASSES[0])
    short = _pole(s[4], s[5], HALF_LENGTHS[1], MASSES[1]) if poles == 2 else (0.0, 0.0, 0.0, 0.0)
    cart = (force + long[0] + short[0]) / (_CART_MASS + long[1] + short[1])
    return (
        s[1],
        cart,
        s[3],
        -0.75 / HALF_LENGTHS[0] * (cart * long[2] + long[3]),
        s[5],
        -0.75 / HALF_LENGTHS[1] * (cart * short[2] + short[3]),
    )


def _plus(s: State, h: float, k: State) -> State:
    return s[0] + h * k[0], s[1] + h * k[1], s[2] + h * k[2], s[3] + h * k[3], s[4] + h * k[4], s[5] + h * k[5]


def _runge_kutta(s: State, force: float, poles: int) -> State:
    a = _slopes(s, force, poles)
    b = _slopes(_plus(s, _SUBSTEP / 2, a), force, poles)
    c = _slopes(_plus(s, _SUBSTEP / 2, b), force, poles)
    d = _slopes(_plus(s, _SUBSTEP, c), force, poles)
    return _plus(s, _SUBSTEP / 6, _plus(_plus(_plus(a, 2.0, b), 2.0, c), 1.0, d))


class Pole(CompiledEnvironment, title="Pole balancing"):
    """A cart is pushed to keep its poles upright. Each move earns 1, until a pole falls or the track ends."""

    kind = "pole"
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "one pole": {},
        "two poles": {"poles": 2},
        "two poles without velocities": {"poles": 2, "velocities": False},
    }
    poles: int = param(1, "A pole of 1 m, or also one of 10 cm beside it.", ge=1, le=2)
    velocities: bool = param(True, "Off: only the position and the angles are observed, so the network needs a memory.")
    control: Literal["force", "left or right"] = param(
        "force", "One action from -1 to 1 sets the force, or the more active of two pushes with all of it."
    )
    force: float = param(10.0, "The strongest push.", unit="N", gt=0, le=1000, advanced=True)
    tilt: float = param(4.5, "The long pole's angle as an episode begins.", unit="°", ge=-36, le=36, advanced=True)
    jitter: float = param(0.0, "The most by which chance changes that angle.", unit="°", ge=0, le=36, advanced=True)
    most_moves: int = move_limit(1000)

    @property
    def discrete(self) -> bool:  # type: ignore[override]
        return self.control != "force"

    def variables(self) -> tuple[Variable, ...]:
        return (
            Variable("position", unit="m", help="Where the cart is, to the right of the middle."),
            Variable("velocity", unit="m/s", help="How fast the cart goes to the right."),
            Variable("angle", math.radians(self.tilt), help="How far the long pole leans to the right, in radians."),
            Variable("spin", help="How fast that angle grows, in radians a second."),
            Variable("short_angle", help="The angle of the second pole."),
            Variable("short_spin", help="How fast that angle grows."),
        )

    def by_chance(self) -> bool:
        return self.jitter > 0

    def observations(self) -> tuple[str, ...]:
        labels = tuple(variable.name.replace("_", " ") for variable in self.variables())
        return labels[: 2 + 2 * self.poles : 1 if self.velocities else 2]

    def actions(self) -> tuple[str, ...]:
        return ("left", "right") if self.discrete else ("push",)

    def picture(self, state: Mapping[str, float]) -> Picture:
        poles = [(2 * half, state[angle]) for half, angle in zip(HALF_LENGTHS, ("angle", "short_angle"), strict=True)]
        return drawings.cart(state["position"], TRACK, poles[: self.poles], FALLEN)

    @staticmethod
    def begin(start: State, key: np.uint64, p: Parameters, arrays: tuple[Column, ...]) -> State:
        angle = math.radians(p.tilt + p.jitter * (2 * uniform(key, 0) - 1))
        return start[0], start[1], angle, start[3], start[4], start[5]

    @staticmethod
    def move(state: State, action: Floats, key: np.uint64, p: Any, arrays: Any) -> tuple[State, float, bool]:
        push = min(max(action[0], -1.0), 1.0) if p.control == 0 else 2.0 * chosen(action) - 1.0
        for _ in range(2):
            state = _runge_kutta(state, p.force * push, p.poles)
        failed = abs(state[0]) > TRACK or abs(state[2]) > FALLEN or (p.poles == 2 and abs(state[4]) > FALLEN)
        return state, 0.0 if failed else 1.0, failed

    @staticmethod
    def observe(state: State, observation: Floats, p: Parameters, arrays: tuple[Column, ...]) -> None:
        stride = 1 if p.velocities else 2
        for i in range(len(observation)):
            observation[i] = state[i * stride] / _SCALES[i * stride]
