"""What an environment must declare, and the one-row table that holds the present one with its state."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from simgui.model.columns import Floats
from simgui.model.wiring import Drive, Motor, Probe, Sensor
from simgui.rules.variables import Stateful
from simgui.spec import Choice, Spec, param
from simgui.wording import counted

if TYPE_CHECKING:
    from simgui.engine.context import Context, Host
    from simgui.environments.pictures import Picture
    from simgui.model.model import Model

DEFAULT_KIND = "smell"
"""That of a new simulation, and of a file that names none."""
BEGINNING, UNDER_WAY, ENDED = 0.0, 1.0, 2.0
"""The phases of an episode."""


class Environment(Choice, Stateful):
    """What the network senses and acts in. Its fields are its settings, and its `variables` are its state."""

    discrete: ClassVar[bool] = False
    """Whether one action is chosen at each move, rather than a level for each."""

    episodic: ClassVar[bool] = True
    """Whether a run in it is made of episodes."""
    words: ClassVar[tuple[str, ...]] = ("observation", "reward", "action")
    """The values of a sensor's `senses` and of a motor's `direction` that it serves."""

    def observations(self) -> tuple[str, ...]:
        """A label for each number that can be observed."""
        return ()

    def actions(self) -> tuple[str, ...]:
        """A label for each action."""
        return ()

    def sensors(self, model: Model) -> dict[str, Sensor]:
        """By label, a sensor for each number that can be observed."""
        labels = enumerate(self.observations(), 1)
        return {label: Sensor(senses="observation", channel=channel) for channel, label in labels}

    def motors(self, model: Model) -> dict[str, Motor]:
        """By label, a motor for each action."""
        return {label: Motor(direction="action", channel=channel) for channel, label in enumerate(self.actions(), 1)}

    def usual_roles(self, model: Model, column: str, creature: str) -> Sequence[Sensor | Motor]:
        """Those that new inputs or outputs get, in turn. `column` is "sensor" or "motor"."""
        return list((self.sensors if column == "sensor" else self.motors)(model).values())

    def channel_labels(self, model: Model, word: str, creature: str = "") -> Sequence[str]:
        """The names of the channels of a sense, such as "observation", or of "action"."""
        return model.cached("labels", self, lambda: {"observation": self.observations(), "action": self.actions()}).get(
            word, ()
        )

    def misfits_of(self, model: Model, role: Probe | Drive) -> dict[str, str]:
        """By field, why it ignores a role although that has one of its `words`."""
        if role.word == "reward" or role.channel <= (count := len(self.channel_labels(model, role.word))):
            return {}
        return {"channel": f"{self.title()} has {counted(count, role.word)}, so this does nothing."}

    def require_usable(self) -> None:
        """Raise InvalidValue if it cannot run on this machine."""

    def sensor_shape(self, model: Model) -> tuple[int, ...]:
        """How the `sensors` are laid out, such as rows by columns."""
        return (len(self.sensors(model)),)

    def continues(self, other: Environment) -> bool:
        """Whether it is `other` with new settings, so that the episode and the reward so far still count."""
        return self.kind == other.kind

    def encoded(self, observation: Any) -> Floats:
        """The value of each observation, from what a `Policy` is called with."""
        return np.array(observation, float).ravel()

    def decoded(self, levels: Floats) -> Any:
        """What a `Policy` returns, given the level of each action."""
        return int(levels.argmax()) if self.discrete else levels.copy()

    def state_in(self, model: Model) -> dict[str, float]:
        """The present value of each variable, and the `reward` of the last move."""
        columns = {"reward": "reward"} | {variable.name: variable.column for variable in self.variables()}
        return {name: float(model.episode.read_state(column, model.episode.ids)[0]) for name, column in columns.items()}

    def observed(self, engine: Host) -> Sequence[float]:
        """The present value of each observation."""
        return ()

    def picture(self, state: Mapping[str, float]) -> Picture | None:
        """How it looks, given what `state_in` gives. Without a picture the window shows its numbers alone."""
        return None

    def picture_in(self, engine: Host) -> Picture | None:
        """How it looks now."""
        return self.picture(self.state_in(engine.model))

    def lower(self, context: Context) -> None:
        """Add the operators that sense, act and give reward to an `engine.Context`."""
        raise NotImplementedError

    def lowering_key(self, model: Model) -> object:
        """Whatever `lower` makes of values that a run changes. The engine follows all other columns by itself."""
        return None


class Episode(Spec):
    """The environment, and how things have gone in it."""

    environment: Environment = param(..., "What the network senses and acts in.", title="Kind", stateful=True)
    reward: float = param(0.0, "What the last move earned.", live=True, rare=True, derived=True)
    earned: float = param(
        0.0, "All the reward in this episode.", title="Episode reward", live=True, rare=True, derived=True
    )
    total: float = param(
        0.0, "All the reward since the start.", title="Total reward", live=True, rare=True, derived=True
    )
    episodes: float = param(0.0, "How many episodes have ended.", live=True, rare=True, derived=True)
    moves: float = param(0.0, "How many moves this episode has lasted.", live=True, rare=True, derived=True)
    phase: float = param(
        BEGINNING, "Whether it is about to begin, under way or ended.", live=True, rare=True, internal=True
    )
