"""How neurons are wired to the environment."""

from collections.abc import Callable
from typing import Any, Literal, Self, get_args

from pydantic import model_validator

from simgui.errors import InvalidValue
from simgui.spec import Spec, param

MAX_CHANNELS = 1000
MAX_LATENCY = 50
MAX_ROLES = 100
Compass = Literal["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"]
COMPASS: tuple[str, ...] = get_args(Compass)
Pose = Literal["x", "y", "facing east", "facing north"]
POSE: tuple[str, ...] = get_args(Pose)
Site = Literal["nose", "left whisker", "right whisker", "custom"]


def _creature() -> Any:
    return param("", "The creature's name; empty for the first.", max_length=200, names="creatures")


def _latency(help: str) -> Any:
    return param(0, help, unit="steps", ge=0, le=MAX_LATENCY, advanced=True)


class Probe(Spec):
    """One thing that is sensed, at one place on a creature."""

    creature: str = _creature()
    senses: Literal["smell", "bump", "food", Pose, "observation", "reward"] = param(
        "smell",
        "In the smell world: a channel of smell, 1 while the creature is blocked, the reward of a bite, "
        "its place from 0 to 1, or the cosine or sine of its heading. "
        "In another environment: one of its observations, or its reward.",
    )
    channel: int = param(1, "Which number of the smell or the observation it takes, from 1.", ge=1, le=MAX_CHANNELS)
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
        """A word or two for the canvas."""
        side = {"nose": "", "custom": f"{self.angle:.0f}°"}.get(self.site, self.site.split()[0])
        if self.senses == "smell":
            return f"{side or 'smell'} {self.channel}"
        return {"bump": f"{side} bump".strip(), "observation": f"observation {self.channel}"}.get(
            self.senses, self.senses
        )

    def unused(self) -> set[str]:
        unplaced = set() if self.site == "custom" else {"angle", "distance"}
        bodiless = {"creature", "site", "angle", "distance"}
        return {
            "smell": unplaced,
            "bump": unplaced | {"channel"},
            **dict.fromkeys(("food", *POSE), bodiless - {"creature"} | {"channel"}),
            "observation": bodiless,
        }.get(self.senses, bodiless | {"channel"})


class Drive(Spec):
    """One way in which a creature is moved."""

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

    def cautions(self, dt: float) -> dict[str, str]:
        more = ", ".join(f"{role.caption} of {role.creature or 'the first creature'}" for role in self.roles[1:])
        return {"creature": f"Also wired to {more}."} if more else {}


class Sensor(_Wiring, Probe):
    """Makes a neuron an input: it smells one channel of the world, feels bumps or tastes food."""

    effect: Literal["set", "add"] = param("set", "Set the activation, or add to the neuron's input.", advanced=True)
    latency: int = _latency("How long a reading takes to reach the neuron.")
    initial: float = param(0.0, "What the neuron gets until the first reading arrives.", advanced=True)
    also: tuple[Probe, ...] = param((), "Further readings, added to this one.", max_length=MAX_ROLES, internal=True)


class Motor(_Wiring, Drive):
    """Makes a neuron an output: it moves a creature."""

    latency: int = _latency("How long the activation takes to reach the creature.")
    initial: float = param(0.0, "The activation that counts until the first one arrives.", advanced=True)
    also: tuple[Drive, ...] = param((), "Further movements that it drives.", max_length=MAX_ROLES, internal=True)
