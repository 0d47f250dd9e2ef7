"""What an environment must declare, and the one-row table that holds the present one with its state."""

from typing import TYPE_CHECKING, Any, ClassVar

from simgui.model.wiring import Motor, Sensor
from simgui.rules.variables import Stateful
from simgui.spec import Choice, Spec, param

if TYPE_CHECKING:
    from simgui.model.model import Model

DEFAULT_KIND = "smell"
"""That of a new simulation, and of a file that names none."""
BEGINNING, UNDER_WAY, ENDED = 0.0, 1.0, 2.0
"""The phases of an episode."""


class Environment(Choice, Stateful):
    """What the network senses and acts in. Its fields are its settings, and its `variables` are its state."""

    discrete: ClassVar[bool] = False
    """Whether one action is chosen at each move, rather than a level for each."""

    def sensors(self, model: Model) -> dict[str, Sensor]:
        """By label, a sensor for each number that can be observed."""
        raise NotImplementedError

    def sensor_shape(self, model: Model) -> tuple[int, ...]:
        """How the `sensors` are laid out, such as rows by columns."""
        return (len(self.sensors(model)),)

    def motors(self, model: Model) -> dict[str, Motor]:
        """By label, a motor for each action."""
        raise NotImplementedError

    def lower(self, context: Any) -> None:
        """Add the operators that sense, act and give reward to an `engine.Context`."""
        raise NotImplementedError

    def lowering_key(self, model: Model) -> object:
        """Whatever `lower` makes of values that a run changes. The engine follows all other columns by itself."""
        return None


class Episode(Spec):
    """The environment, and how things have gone in it."""

    environment: Environment = param(..., "What the network senses and acts in.", title="Kind", stateful=True)
    reward: float = param(0.0, "What the last move earned.", live=True, rare=True)
    total: float = param(0.0, "All the reward since the start.", title="Total reward", live=True, rare=True)
    episodes: float = param(0.0, "How many episodes have ended.", live=True, rare=True)
    moves: float = param(0.0, "How many moves this episode has lasted.", live=True, rare=True)
    phase: float = param(
        BEGINNING, "Whether it is about to begin, under way or ended.", live=True, rare=True, internal=True
    )
