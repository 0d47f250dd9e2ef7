"""What a synapse model must declare."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from simgui.errors import InvalidValue
from simgui.rules.arrays import Parameters
from simgui.rules.base import NeuronRule
from simgui.rules.variables import State, Stateful, Variable
from simgui.spec import Choice


class SynapseModel(Choice, Stateful):
    """Gives each link state variables of its own. Subclasses give `variables` and `on_spike`."""

    takes_spikes: ClassVar[bool] = False
    """Whether it answers spikes itself, even where the target has no other way to receive them."""

    def usual_weight(self) -> float | None:
        """The weight of its new links, if it has one of its own."""
        return None

    def weight_unit(self, of_targets: Mapping[str, Variable]) -> str:
        """The unit of its weight, given its targets' variables. Empty if that is left to the link."""
        return ""

    @staticmethod
    def on_spike(state: State, weight: float, elapsed: float, p: Parameters) -> tuple[State, float]:
        """Called for each link as a spike arrives. Returns its new state, and the amount that it delivers.

        `elapsed` is the time in seconds since the link's previous spike, or since the start.
        """
        raise NotImplementedError

    def require_ends(self, sources: Sequence[NeuronRule], targets: Sequence[NeuronRule], port: str) -> None:
        """Raise InvalidValue if it cannot join neurons with these rules."""
        if not all(rule.spikes for rule in sources) or not (port or all(rule.spikes for rule in targets)):
            raise InvalidValue("synapse_model", "needs spiking sources, and spiking targets or a port")
