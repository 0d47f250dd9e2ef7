"""How neurons are wired to the environment."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, get_args

from pydantic import model_validator

from simgui.errors import InvalidValue
from simgui.model.columns import Column, distinct
from simgui.spec import Missing, Spec, param, trait

if TYPE_CHECKING:
    from simgui.model.model import Model

MAX_CHANNELS = 1000
MAX_LATENCY = 50
MAX_ROLES = 100
Compass = Literal["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"]
COMPASS: tuple[str, ...] = get_args(Compass)
Inner = Literal["x", "y", "facing east", "facing north", "energy", "hunger"]
INNER: tuple[str, ...] = get_args(Inner)
"""What a creature senses of itself."""
Seen = Literal["nearness", "distance", "red", "green", "blue"]
SEEN: tuple[str, ...] = get_args(Seen)
Site = Literal["nose", "left whisker", "right whisker", "custom"]


def _creature() -> Any:
    return param("", "The creature's name; empty for the first.", max_length=200, names="creatures")


def _latency(help: str) -> Any:
    return param(0, help, unit="steps", ge=0, le=MAX_LATENCY, advanced=True)


def numbered(channel: int, label: str) -> str:
    """A channel in a list, where its number comes first."""
    return f"{channel}  {label.removesuffix(f' {channel}')}".strip()


class _Role(Spec):
    """What the environment makes of a `Probe` or a `Drive`."""

    word_field: ClassVar[str]
    """The field that says what it senses or does."""

    @property
    def word(self) -> str:
        return getattr(self, self.word_field)

    def label_in(self: Any, model: Model) -> str:
        """The environment's name for its channel, if there is one."""
        labels = model.environment.channel_labels(model, self.word, self.creature)
        return labels[self.channel - 1] if self.channel <= len(labels) else ""

    def offers_in(self: Any, model: Model) -> dict[str, dict[Any, str]]:
        environment, every = model.environment, get_args(self.field(self.word_field).annotation)
        words = {word: word.capitalize() for word in every if word in (*environment.words, self.word)}
        labels = environment.channel_labels(model, self.word, self.creature)
        channels = {number: numbered(number, label) for number, label in enumerate(labels, 1)}
        channels.setdefault(self.channel, str(self.channel))
        return {self.word_field: words} | ({"channel": channels} if labels else {})

    def misfits(self: Any, model: Model) -> dict[str, str]:
        environment = model.environment
        if isinstance(environment, Missing):  # nothing is known of it
            return {}
        if self.word not in environment.words:
            return {self.word_field: f"{environment.title()} has no '{self.word}', so this does nothing."}
        return environment.misfits_of(model, self)


class Probe(_Role):
    """One thing that is sensed, at one place on a creature."""

    word_field = "senses"
    creature: str = _creature()
    senses: Literal["smell", "bump", "food", "sight", Inner, "observation", "reward"] = param(
        "smell",
        "In the smell world: a channel of smell, 1 while the creature is blocked, the reward of a bite, "
        "a ray of its eyes, its place from 0 to 1, the cosine or sine of its heading, or its energy or hunger. "
        "In another environment: one of its observations, or its reward.",
    )
    channel: int = param(1, "Which smell, ray or observation it takes, from 1.", ge=1, le=MAX_CHANNELS)
    sees: Seen = param("nearness", "How near or how far the thing is that the ray meets, from 0 to 1, or its colour.")
    site: Site = param("nose", "Where on the creature it sits. Away from the nose it feels bumps on that side only.")
    angle: float = param(0.0, "Its direction from straight ahead; left is positive.", unit="°", ge=-360, le=360)
    distance: float = param(0.0, "How far it is from the creature's centre.", ge=0, le=1e6)
    gain: float = param(1.0, "Multiplies what it senses.", advanced=True)
    noise: float = param(0.0, "The standard deviation of the noise added to it.", ge=0, le=1e6, advanced=True)

    @model_validator(mode="before")
    @classmethod
    def _placed_by_numbers(cls, values: Any) -> Any:
        placed = isinstance(values, dict) and values.keys() & {"angle", "distance"}
        return {"site": "custom"} | values if placed else values

    def plain(self) -> dict[str, Any]:
        return super().plain() | ({"site": self.site} if self.angle or self.distance else {})

    @property
    def caption(self) -> str:
        """A word or two, where there is no environment to ask."""
        return self._captioned("")

    def caption_in(self, model: Model) -> str:
        """A word or two for the canvas."""
        return self._captioned(self.label_in(model))

    def _captioned(self, label: str) -> str:
        side = {"nose": "", "custom": f"{self.angle:.0f}°"}.get(self.site, self.site.split()[0])
        return {
            "smell": f"{side} {label or f'smell {self.channel}'}",
            "bump": f"{side} bump",
            "sight": f"{self.sees.removesuffix('ness')} {self.channel}",
            "observation": label or f"observation {self.channel}",
        }.get(self.senses, self.senses).strip()

    def unused(self) -> set[str]:
        placing = {"site", "angle", "distance"} if self.site == "custom" else {"site"}
        used = {
            "smell": {"creature", "channel", *placing},
            "bump": {"creature", *placing},
            "sight": {"creature", "channel", "sees"},
            "observation": {"channel"},
            "reward": set(),
        }.get(self.senses, {"creature"})
        return {"creature", "channel", "sees", "site", "angle", "distance"} - used


class Drive(_Role):
    """One way in which a creature is moved."""

    word_field = "direction"
    creature: str = _creature()
    direction: Literal[Compass, "forward", "left", "right", "action"] = param(
        "north",
        "The most active compass neuron wins. Forward, left and right act in proportion. "
        "An action is one of another environment's.",
    )
    channel: int = param(
        1, "Which of the environment's actions it drives, from 1.", title="Action", ge=1, le=MAX_CHANNELS
    )
    gain: float = param(1.0, "Multiplies the movement.", advanced=True)

    @property
    def caption(self) -> str:
        return f"action {self.channel}" if self.direction == "action" else self.direction

    def caption_in(self, model: Model) -> str:
        return self.label_in(model) or self.caption

    def unused(self) -> set[str]:
        return {"creature"} if self.direction == "action" else {"channel"}


class _Wiring(Spec):
    """What sensors and motors have in common: a role of their own, perhaps more in `also`, and a latency."""

    @property
    def roles(self: Any) -> tuple[Any, ...]:
        return self, *self.also

    def rewired(self: Any, owner: Callable[[str], str | None]) -> Any:
        """A copy in which each role belongs to `owner` of its creature's name, or is dropped if that is None."""
        kept = [role.replace(creature=name) for role in self.roles if (name := owner(role.creature)) is not None]
        return self.replace(**dict(kept[0]) | {"also": kept[1:]}) if kept else None

    @model_validator(mode="after")
    def _also_holds_plain_roles(self) -> Self:
        if any(isinstance(role, _Wiring) for role in self.roles[1:]):
            raise InvalidValue("also", "should hold a Probe for each further input, or a Drive for each further output")
        return self

    def unused(self: Any) -> set[str]:
        return super().unused() | (set() if self.latency else {"initial"})

    def misfits(self: Any, model: Model) -> dict[str, str]:
        return {field: text for role in self.roles for field, text in _Role.misfits(role, model).items()}

    def cautions(self, dt: float) -> dict[str, str]:
        more = ", ".join(f"{role.caption} of {role.creature or 'the first creature'}" for role in self.roles[1:])
        return {"creature": f"Also wired to {more}."} if more else {}


class Sensor(_Wiring, Probe):
    """Makes a neuron an input: it senses one number of the environment."""

    effect: Literal["set", "add"] = param("set", "Set the activation, or add to the neuron's input.", advanced=True)
    latency: int = _latency("How long a reading takes to reach the neuron.")
    initial: float = param(0.0, "What the neuron gets until the first reading arrives.", advanced=True)
    also: tuple[Probe, ...] = param((), "Further readings, added to this one.", max_length=MAX_ROLES, internal=True)


class Motor(_Wiring, Drive):
    """Makes a neuron an output: it moves a creature, or drives an action."""

    latency: int = _latency("How long the activation takes to reach the creature.")
    initial: float = param(0.0, "The activation that counts until the first one arrives.", advanced=True)
    also: tuple[Drive, ...] = param((), "Further movements that it drives.", max_length=MAX_ROLES, internal=True)


def creature_names(model: Model) -> list[str]:
    """Those that a role may belong to, oldest first."""
    table = trait(Probe.field("creature"), "names")
    return model.names_of(table, model.tables[table].ids)


def unknown_creatures(model: Model, wirings: Column) -> set[str]:
    """The names in a column of sensors or motors that no creature has."""
    named = {role.creature for wiring in distinct(wirings)[0] if wiring for role in wiring.roles} - {""}
    return named and named - set(creature_names(model))
