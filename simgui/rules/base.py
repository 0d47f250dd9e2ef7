"""What a rule must declare.

A rule's arithmetic is a plain function of numbers, which the engine compiles into its loops.
Its last argument, `p`, has the rule's fields and the time step `dt` (seconds) as attributes. A choice of words arrives
as its position.
"""

import math
from collections.abc import Callable
from typing import Any, ClassVar, Literal, Self, get_args

from pydantic import model_validator

from simgui.errors import InvalidValue
from simgui.rules.arrays import Parameters
from simgui.rules.variables import State, Stateful
from simgui.spec import Choice, Spec, param

Output = Literal["activation", "threshold", "rescaled", "sigmoid", "tanh", "rectified"]
_ACTIVATION, _THRESHOLD, _RESCALED, _SIGMOID, _TANH, _RECTIFIED = range(len(get_args(Output)))


def lower_bound(default: float) -> Any:
    return param(default, "The activation never falls below this.", allow_inf_nan=True, advanced=True)


def upper_bound(default: float) -> Any:
    return param(default, "The activation never rises above this.", allow_inf_nan=True, advanced=True)


def output_function(default: Output) -> Any:
    return param(default, "What links carry: the activation, or a function of it.", title="Output function")


def logistic(x: float) -> float:
    small = math.exp(-abs(x))
    return 1.0 / (1.0 + small) if x >= 0.0 else small / (1.0 + small)


def clip(x: float, lower: float, upper: float) -> float:
    """Unlike min and max, this lets a NaN through, so that divergence is noticed."""
    return lower if x < lower else upper if x > upper else x


def bounded(weight: float, change: float, lower: float, upper: float) -> float:
    """The weight after learning. Bounds stop it from moving outwards, but never pull in one that was given beyond them.

    They are finite and these comparisons drop a NaN, so a weight cannot diverge.
    """
    return confined(weight, change, lower if lower < weight else weight, upper if upper > weight else weight)


def confined(weight: float, change: float, lower: float, upper: float) -> float:
    """As `bounded`, for a weight that lies within the bounds."""
    weight += change
    weight = weight if weight > lower else lower
    return weight if weight < upper else upper


class Bounded(Spec):
    """Mixed into rules that have the fields `lower` and `upper`."""

    @model_validator(mode="after")
    def _bounds_in_order(self: Any) -> Any:
        if not (self.lower <= self.upper and self.lower < math.inf and self.upper > -math.inf):
            raise InvalidValue("lower", f"should not be above upper ({self.upper:g}), but is {self.lower:g}")
        return self

    def limits(self: Any) -> tuple[float, float]:
        return self.lower, self.upper


class NeuronRule(Choice, Stateful):
    """How a neuron answers its input."""

    equation: ClassVar[str] = ""
    """Its next activation, for the reference page."""
    spikes: ClassVar[bool] = False
    timed: ClassVar[bool] = False
    """Whether it runs in seconds although it does not spike."""
    remedy_for_divergence: ClassVar[str] = "give it bounds, or weaken the links into it"
    knob: ClassVar[str] = ""
    """The field that Up and Down change, if it is not the neuron's activation."""

    def kernel_key(self) -> str:
        """Equal for the rules that one compiled kernel can run, which therefore have the same variables."""
        return self.kind

    def work(self) -> float:
        """Roughly what a step of one such neuron costs, if a leaky integrate-and-fire neuron's costs 1."""
        return float(max(len(self.variables()), 1) ** 2)

    def knob_scale(self) -> float:
        """How many times the network's increment one press changes the knob by."""
        return 1.0

    def turned(self, moved: Callable[[float, float], float]) -> Self:
        """With its knob set to what `moved` makes of its value and its scale."""
        if not self.knob:
            raise InvalidValue("", "this neuron has no bias to change; change one of its constants, or its voltage")
        return self.replace(**{self.knob: moved(getattr(self, self.knob), self.knob_scale())})

    def usual_weight(self, from_spikes: bool) -> float | None:
        """The weight with which a fully active source makes it answer, if the network's usual one will not."""
        return None

    def voltage_range(self) -> tuple[float, float]:
        """Where its voltage rests, and where it fires."""
        rest = next((variable.start for variable in self.variables() if variable.column == "voltage"), 0.0)
        return rest, rest

    def voltage_scale(self) -> str:
        """Equal for the rules to which a voltage means the same, so that it outlasts a change from one to another."""
        return f"{self.spikes and self.kind} {self.voltage_range()[0]}"

    def limits(self) -> tuple[float, float]:
        """The range that its activation keeps to."""
        return -math.inf, math.inf


class RateRule(Bounded, NeuronRule):
    """A neuron with a graded activation. Subclasses give `activate` or, if they have `variables`, `advance`."""

    draws: ClassVar[bool] = False
    """Whether its `net` is a random number from 0 to 1, in place of its input."""

    threshold: float = param(0.5, "The level that the neuron must reach to signal.")
    bias: float = param(0.0, "Added to the input at every step.")
    output: Output = output_function("activation")
    noise: float = param(0.0, "The standard deviation of the noise added to the input.", ge=0, advanced=True)
    noise_shape: Literal["normal", "uniform"] = param("normal", "How the noise is distributed.", advanced=True)
    signal: float = param(1.0, "The strength of the output at its fullest.", advanced=True)
    leak: float = param(0.0, "A fixed amount by which the activation moves towards 0 each step.", ge=0, advanced=True)
    lower: float = lower_bound(-math.inf)
    upper: float = upper_bound(math.inf)

    @model_validator(mode="after")
    def _has_range_to_rescale(self) -> Self:
        if self.output == "rescaled" and not 0 < self.upper - self.lower < math.inf:
            raise InvalidValue("output", "'rescaled' needs a finite range; set lower and upper first")
        return self

    @staticmethod
    def activate(activation: float, net: float, p: Parameters) -> float:
        """The next activation, before leak and bounds. `net` includes the bias."""
        raise NotImplementedError

    @staticmethod
    def derivative(net: float, activation: float, p: Parameters) -> float:
        """The slope of `activate` at `net`, where it gave `activation`. A rule that declares it can be trained."""
        raise NotImplementedError

    @classmethod
    def has_derivative(cls) -> bool:
        """Whether it was declared beside the `activate` that is in force."""
        owner = next(base for base in cls.__mro__ if "activate" in vars(base))
        return owner is not RateRule and "derivative" in vars(owner)

    @property
    def logit_gain(self) -> float:
        """If its activation is the logistic function of a multiple of its input, that multiple, and otherwise 0."""
        return 0.0

    @staticmethod
    def advance(activation: float, state: State, net: float, p: Parameters) -> tuple[float, State]:
        """As `activate`, for a rule with variables. Returns the next activation and their next values."""
        raise NotImplementedError

    def constants(self, dt: float) -> dict[str, float]:
        """More fields for `p`, worked out once from the settings and the time step in seconds."""
        return {}

    def without_decay(self) -> Self:
        """This rule as it runs while the network's decay is switched off."""
        return self.replace(leak=0.0)

    def unused(self) -> set[str]:
        of_output = {"activation": {"threshold", "signal"}, "threshold": set()}.get(self.output, {"threshold"})
        return of_output | (set() if self.noise else {"noise_shape"})


def emit(activation: float, p: Any) -> float:
    """The output of a rate neuron."""
    if p.output == _ACTIVATION:
        return activation
    if p.output == _THRESHOLD:
        return p.signal if activation > 0.0 and activation >= p.threshold else 0.0
    if p.output == _RECTIFIED:
        return 0.0 if activation < 0.0 else p.signal * activation
    if p.output == _RESCALED:
        return p.signal * (activation - p.lower) / (p.upper - p.lower)
    return p.signal * (logistic(activation) if p.output == _SIGMOID else math.tanh(activation))


class LearningRule(Choice, Bounded, Stateful):
    """How a link's weight changes. Subclasses give `change`."""

    equation: ClassVar[str] = ""
    """What a step adds to the weight, for the reference page."""
    on_spikes: ClassVar[bool] = False
    only_for: ClassVar[str] = ""
    """If plain links cannot learn by it, the kind of projection that can, in words. That one's feature lowers it."""
    modulated: ClassVar[bool] = False
    """Whether it learns from its link's `modulator`. One of `engine.links.learners` then lowers it."""
    averages: ClassVar[bool] = False
    """Whether it has a `window` of steps, and `sees(post, mean of post squared over them, p)` gives its `post`."""

    rate: float = param(0.05, "How fast the weight changes.", ge=0)
    lower: float = param(-2.0, "Learning never takes the weight below this.")
    upper: float = param(2.0, "Learning never takes the weight above this.")

    def require_plain(self) -> None:
        """Raise InvalidValue unless plain links can learn by it."""
        if self.only_for:
            raise InvalidValue("learning", f"only {self.only_for} learns by this rule, {self.title()}")

    @staticmethod
    def change(weight: float, pre: float, post: float, p: Parameters) -> float:
        """What one step adds to the weight, given the activations at the link's two ends."""
        raise NotImplementedError
