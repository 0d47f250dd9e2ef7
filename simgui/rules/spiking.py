"""What a spiking rule must declare."""

import math
from typing import Any, ClassVar, NamedTuple

from simgui.rules.arrays import Parameters
from simgui.rules.base import NeuronRule
from simgui.rules.variables import State, Variable, voltage
from simgui.spec import param


def duration(default: float, help: str, **traits: Any) -> Any:
    return param(default, help, unit="s", le=1e6, **({"gt": 0} if "ge" not in traits else {}), **traits)


def full_rate(default: float) -> Any:
    return param(default, "The firing rate that counts as an activation of 1.", unit="Hz", ge=1e-6, advanced=True)


def rate_window() -> Any:
    return duration(0.05, "The time constant over which the firing rate is averaged.", ge=1e-9, advanced=True)


class Input(NamedTuple):
    """What reaches a spiking neuron in one step."""

    current: float
    """From graded links, stimuli, sensors and synapses with a time constant, each times the rule's `coupling`."""
    jump: float
    """From spikes through synapses that act at once, and from noise, times the rule's `jump`."""
    draw: float
    """A random number from 0 to 1, if the rule `draws`."""
    step: int


class SpikingRule(NeuronRule):
    """A neuron that fires. Its activation is its recent firing rate, as a share of `reference_rate`.

    Subclasses give `integrate` and `after_spike`, and `variables` if they have more than a voltage. Two `constants`
    have a meaning to the engine: `pause` is for how many steps after a spike the first variable is held, and `jitter`
    is the standard deviation of the noise in each step's `jump`.
    """

    spikes: ClassVar[bool] = True
    busy: ClassVar[bool] = False
    """It fires in so many steps that treating all neurons alike is quicker than finding those that fired.
    It then has no `pause`, and keeps its own refractory period."""
    draws: ClassVar[bool] = False
    """Whether `integrate` needs a random number."""

    reference_rate: float = full_rate(100.0)
    rate_window: float = rate_window()

    def variables(self) -> tuple[Variable, ...]:
        return (voltage(),)

    @staticmethod
    def integrate(state: State, input: Input, p: Parameters) -> tuple[State, bool]:
        """One step. Returns the variables' new values, and whether it fires."""
        raise NotImplementedError

    @staticmethod
    def after_spike(state: State, p: Parameters) -> State:
        """The reset: the variables' values just after a spike."""
        return state

    def constants(self, dt: float) -> dict[str, float]:
        """More fields for `p`, worked out once from the settings and the time step in seconds."""
        return {}

    def jump(self, dt: float) -> float:
        """The `Input.jump` that raises the voltage by 1 at once."""
        return 1.0

    def coupling(self, dt: float, synapse: float | None) -> float:
        """The `Input.current` from a unit of current that is steady, or that decays with this time constant."""
        return 1.0

    def lasting(self, dt: float, synapse: float | None) -> float:
        """The share of an input that is left after a step."""
        return math.exp(-dt / synapse) if synapse else 0.0
