"""What a spiking rule must declare."""

import math
from typing import Any, ClassVar

from simgui.rules.base import NeuronRule
from simgui.spec import param


def duration(default: float, help: str, **traits: Any) -> Any:
    return param(default, help, unit="s", le=1e6, **({"gt": 0} if "ge" not in traits else {}), **traits)


def full_rate(default: float) -> Any:
    return param(default, "The firing rate that counts as an activation of 1.", unit="Hz", ge=1e-6, advanced=True)


class SpikingRule(NeuronRule):
    """A neuron that fires. Its activation is its recent firing rate, as a share of `reference_rate`.

    Subclasses give `integrate`, and `constants` for what it needs that follows from dt.
    """

    spikes: ClassVar[bool] = True
    remembers: ClassVar[bool] = False
    """Whether it has a second variable besides the voltage. That starts at 0."""
    busy: ClassVar[bool] = False
    """It fires in so many steps that treating all neurons alike is quicker than finding those that fired.
    It then has no `pause`, and keeps its own refractory period."""
    draws: ClassVar[bool] = False
    """Whether `integrate` needs a random number."""

    reference_rate: float = full_rate(100.0)
    rate_window: float = duration(
        0.05, "The time constant over which the firing rate is averaged.", ge=1e-9, advanced=True
    )

    @staticmethod
    def integrate(
        voltage: float, memory: float, push: float, draw: float, step: int, p: Any
    ) -> tuple[float, float, bool]:
        """One step: the new voltage and memory, and whether it fires. `push` is the input, scaled by `coupling`."""
        raise NotImplementedError

    @staticmethod
    def recover(voltage: float, memory: float, p: Any) -> tuple[float, float]:
        """The voltage and memory just after a spike."""
        return voltage, memory

    def constants(self, dt: float) -> dict[str, float]:
        """More fields for `p`. `pause` is how many steps it rests after a spike, and `jitter` its noise per step."""
        return {"pause": 0.0, "jitter": 0.0}

    def jump(self, dt: float) -> float:
        """The push that raises the voltage by 1 at once."""
        return 1.0

    def coupling(self, dt: float, synapse: float | None) -> float:
        """The push in one step from a unit of current that is steady, or that decays with this time constant."""
        return 1.0

    def lasting(self, dt: float, synapse: float | None) -> float:
        """The share of an input that is left after a step."""
        return math.exp(-dt / synapse) if synapse else 0.0
