"""A plug-in's environment."""

from simgui import environments, rules
from simgui.rules.kernel_tools import uniform
from simgui.spec import param


class Corridor(environments.CompiledEnvironment):
    """A reward waits at the far end."""

    kind = "corridor"
    discrete = True
    length: int = param(5, "How many moves away the reward is.", ge=1, le=1000)
    slip: float = param(0.0, "The chance that a move fails.", ge=0, le=1)

    def variables(self):
        return (rules.Variable("position"),)

    def observations(self):
        return ("position",)

    def actions(self):
        return "stay", "go"

    @staticmethod
    def move(state, action, key, p, arrays):
        position = state[0] + environments.chosen(action) * (uniform(key, 0) >= p.slip)
        return (position,), 1.0 * (position >= p.length), position >= p.length

    @staticmethod
    def observe(state, observation, p, arrays):
        observation[0] = state[0]
