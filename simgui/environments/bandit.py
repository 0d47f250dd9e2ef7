"""A many-armed bandit."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from simgui.environments import drawings
from simgui.environments.compiled import CompiledEnvironment, chosen
from simgui.environments.pictures import Picture
from simgui.errors import InvalidValue
from simgui.model.columns import Column, Floats
from simgui.rules.arrays import Parameters
from simgui.rules.kernel_tools import normal, uniform
from simgui.rules.variables import State, Variable
from simgui.spec import param

MAX_ARMS = 100


class Bandit(CompiledEnvironment):
    """Each arm pays out by chance, and some better than others. An episode is one pull."""

    kind, discrete = "bandit", True
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "two arms": {"means": (0.3, 0.7)},
        "ten arms": {"means": (0.2, -0.8, 1.5, 0.4, 1.1, -1.4, -0.2, -1.0, 0.8, -0.5), "payout": "normal"},
    }
    means: tuple[float, ...] = param(
        (0.2, 0.5, 0.8, 0.4), "The mean reward of each arm.", title="Arms", min_length=1, max_length=MAX_ARMS
    )
    payout: Literal["all or nothing", "normal"] = param(
        "all or nothing", "An arm pays 1 with its mean as the chance, or its mean plus normal noise."
    )
    noise: float = param(1.0, "The standard deviation of a reward.", ge=0, le=1e6)

    @model_validator(mode="after")
    def _chances(self) -> Self:
        if self.payout == "all or nothing" and not all(0 <= mean <= 1 for mean in self.means):
            raise InvalidValue("means", "should be chances from 0 to 1, unless the payout is normal")
        return self

    def unused(self) -> set[str]:
        return {"most_moves"} | (set() if self.payout == "normal" else {"noise"})

    def variables(self) -> tuple[Variable, ...]:
        return (Variable("arm", help="The arm that has been pulled, from 1; 0 before the pull."),)

    def observations(self) -> tuple[str, ...]:
        return ("ready",)

    def actions(self) -> tuple[str, ...]:
        return tuple(f"arm {number}" for number in range(1, len(self.means) + 1))

    def picture(self, state: Mapping[str, float]) -> Picture:
        return drawings.bandit(self.means, int(state["arm"]), state["reward"])

    def arrays(self) -> tuple[np.ndarray, ...]:
        return (np.array(self.means, float),)

    @staticmethod
    def move(
        state: State, action: Floats, key: np.uint64, p: Parameters, arrays: tuple[Column, ...]
    ) -> tuple[State, float, bool]:
        arm = chosen(action)
        mean = arrays[0][arm]
        return (arm + 1.0,), 1.0 * (uniform(key, 0) < mean) if p.payout == 0 else mean + p.noise * normal(key, 0), True

    @staticmethod
    def observe(state: State, observation: Floats, p: Parameters, arrays: tuple[Column, ...]) -> None:
        observation[0] = 1.0 * (state[0] == 0.0)
