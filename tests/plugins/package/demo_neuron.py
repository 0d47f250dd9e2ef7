"""A plug-in's neuron with three variables, and a synapse that depresses."""

import math

from simgui import rules
from simgui.spec import param


class Burster(rules.SpikingRule):
    """Integrates its input, adapts, and raises its threshold with each spike."""

    kind = "burster"
    drive: float = param(2.0, "A steady input.")
    tiring: float = param(0.1, "What each spike adds to the adaptation.", ge=0)

    def variables(self):
        return rules.voltage(), rules.Variable("gAdapt", port=True), rules.Variable("theta", start=1.0, unit="mV")

    @staticmethod
    def integrate(state, input, p):
        v, adaptation, theta = state
        v += p.dt / 0.02 * (p.drive + input.current - adaptation - v) + input.jump
        return (v, adaptation * (1 - p.dt / 0.1), theta + p.dt / 0.05 * (1 - theta)), v > theta

    @staticmethod
    def after_spike(state, p):
        return 0.0, state[1] + p.tiring, state[2] + 0.2


class Depressing(rules.SynapseModel):
    """Each spike uses up half of what is there."""

    kind = "depressing"
    recovery: float = param(0.1, "How slowly it recovers.", unit="s", gt=0)

    def variables(self):
        return (rules.Variable("supply", start=1.0),)

    @staticmethod
    def on_spike(state, weight, elapsed, p):
        supply = 1 - (1 - state[0]) * math.exp(-elapsed / p.recovery)
        return (supply / 2,), weight * supply
