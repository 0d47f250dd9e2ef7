"""The world, its objects, walls and creatures. x runs east and y south, as on the screen."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, model_validator

from simgui.errors import InvalidValue
from simgui.model.network import REACH, Name, coordinate, unique_name
from simgui.model.wiring import MAX_CHANNELS
from simgui.spec import Spec, param

CREATURE_RADIUS = 12.0
OBJECT_RADIUS = 14.0
WALL_RADIUS = 2.0
USUAL_CHANNELS = 8
Shape = Literal["linear", "step", "gaussian", "quadratic"]
Kind = Annotated[str, AfterValidator(lambda kind: kind.strip().lower())]

# Each has a drawing of the same name. Similar things smell alike, so that they lie close in the gauge.
SIGNATURES: dict[str, tuple[float, ...]] = {
    "gouda": (0.9, 0.3, 0, 0, 0, 0, 0, 0),
    "swiss": (0.5, 0.8, 0, 0, 0, 0, 0, 0),
    "blue-cheese": (0.4, 0.3, 0.9, 0, 0, 0, 0, 0),
    "flower": (0, 0, 0, 0.9, 0.4, 0, 0, 0),
    "tulip": (0, 0, 0, 0.4, 0.9, 0, 0, 0),
    "pansy": (0, 0, 0, 0.6, 0.5, 0.5, 0, 0),
    "fish": (0, 0, 0, 0, 0, 0, 0.9, 0.3),
    "apple": (0, 0, 0, 0.2, 0, 0.9, 0, 0),
    "mushroom": (0, 0, 0.4, 0, 0, 0, 0, 0.9),
}
# The creatures' drawings. Each smells on a channel of its own, beyond those of the objects.
LOOKS: dict[str, tuple[float, ...]] = {
    look: (0,) * channel + (1.0,) for channel, look in enumerate(("mouse", "cat", "beetle"), USUAL_CHANNELS)
}

# As eyes see them. They are close to the drawings, and anything else is white.
COLOURS = {
    "gouda": "#ff9900",
    "swiss": "#ffe600",
    "blue-cheese": "#99ccff",
    "flower": "#ff66cc",
    "tulip": "#ff0033",
    "pansy": "#8033e6",
    "fish": "#0080ff",
    "apple": "#33cc00",
    "mushroom": "#b33300",
    "mouse": "#b3b3cc",
    "cat": "#e68033",
    "beetle": "#008066",
}
WALL_COLOUR = 0.5
"""The red, green and blue of walls and edges."""
MAX_RAYS = 200


def _checked_colour(text: str) -> str:
    if not re.fullmatch("(#[0-9a-fA-F]{6})?", text := text.strip()):
        raise InvalidValue("", f"should be red, green and blue as in #ff8000, or empty, not {text[:20]!r}")
    return text.lower()


Colour = Annotated[str, AfterValidator(_checked_colour)]


def _shape() -> Any:
    return param("linear", "How smell fades between near and far. A step does not fade.", title="Smell: fall-off")


def _require_near_within_far(near: float, far: float) -> None:
    if near > far:
        raise InvalidValue("near", f"should not exceed far ({far:g}), but is {near:g}")


class Range(Spec):
    """How one thing's smell fades with distance."""

    near: float = param(
        30.0, "Within this distance of the peak it is smelt in full.", title="Smell: near", ge=0, le=REACH
    )
    far: float = param(100.0, "From this distance on it is not smelt at all.", title="Smell: far", ge=0, le=REACH)
    shape: Shape = _shape()
    peak: float = param(0.0, "The distance at which it smells strongest.", ge=0, le=REACH, advanced=True)

    @model_validator(mode="after")
    def _near_within_far(self) -> Self:
        _require_near_within_far(self.near, self.far)
        return self


class Food(Spec):
    """A creature that touches it takes one bite in each move of the world."""

    bites: int = param(5, "How many bites it lasts.", ge=1, le=10**9)
    reward: float = param(1.0, "What each bite gives the creature's food sensors.", ge=-1e6, le=1e6)
    regrow: int = param(
        100, "How long after the last bite it is back where it started; 0 is never.", unit="moves", ge=0, le=10**9
    )


class Eyes(Spec):
    """A fan of rays from the creature's centre. Each gives the distance and colour of the first thing that it meets."""

    rays: int = param(7, "How many rays there are. They count from the left.", ge=1, le=MAX_RAYS)
    angle_of_view: float = param(140.0, "The angle that the rays share among them.", unit="°", ge=0, le=360)
    range: float = param(120.0, "How far they reach.", ge=1, le=REACH)
    colour: bool = param(False, "Ready-made networks get inputs for red, green and blue too.", title="Colour vision")

    def angle(self, ray: int) -> float:
        """The direction of a ray, counted from 1, in degrees to the left of straight ahead."""
        return self.angle_of_view * (0.5 - (ray - 0.5) / self.rays)


class Metabolism(Spec):
    """Living and moving use up energy, and food brings it back. Energy lies from 0 to 1."""

    rest: float = param(0.001, "The energy that each move of the world takes.", title="Cost of living", ge=0, le=1)
    effort: float = param(0.001, "The energy that going one increment takes.", title="Cost of moving", ge=0, le=1)
    meal: float = param(0.1, "The energy in a bite whose reward is 1.", title="Energy of a bite", ge=0, le=1)
    starves: bool = param(False, "Without energy its motors do nothing.")


def _colour() -> Any:
    help = "As eyes see it, such as #ff8000."
    return param("", help, max_length=100, none="usual for its kind", advanced=True)


def _signature(**traits: Any) -> Any:
    return param((), "Its smell: one number for each channel.", max_length=MAX_CHANNELS, **traits)


def _range(**traits: Any) -> Any:
    return param(None, "Give its smell a range and fall-off other than the world's.", title="Own range", **traits)


def _radius(default: float) -> Any:
    return param(default, "Its size, for drawing, bumping and eating.", gt=0, le=REACH, advanced=True)


def _solid() -> Any:
    return param(True, "Off: creatures pass through it.", advanced=True)


class WorldObject(Spec):
    """Something that smells, and stands in the creatures' way."""

    kind: Kind = param(..., "What it looks like.", max_length=200, suggestions=list(SIGNATURES))
    x: float = coordinate(..., "Its place in the world, eastwards.", live=True)
    y: float = coordinate(..., "Its place in the world, southwards.", live=True)
    signature: tuple[float, ...] = _signature()
    range: Range | None = _range()
    food: Food | None = param(None, "Let creatures eat it.")
    speed: float = param(0.0, "How far it drifts in each move. It bounces off walls and edges.", ge=0, le=REACH)
    heading: float = coordinate(0.0, "Where it drifts: 0 is east and 90 north.", unit="°", live=True, rare=True)
    radius: float = _radius(OBJECT_RADIUS)
    solid: bool = _solid()
    colour: Colour = _colour()


class Wall(Spec):
    """A straight barrier. Smell passes through it, and sight does not."""

    x1: float = coordinate(..., "Where it starts, eastwards.", title="From x")
    y1: float = coordinate(..., "Where it starts, southwards.", title="From y")
    x2: float = coordinate(..., "Where it ends, eastwards.", title="To x")
    y2: float = coordinate(..., "Where it ends, southwards.", title="To y")


class Creature(Spec):
    """A body that the network senses and moves with."""

    name: Name = unique_name("creature")
    look: Kind = param("mouse", "What it looks like.", max_length=200, suggestions=list(LOOKS))
    x: float = coordinate(200.0, "Its place in the world, eastwards.", live=True)
    y: float = coordinate(200.0, "Its place in the world, southwards.", live=True)
    heading: float = coordinate(90.0, "Where it faces: 0 is east and 90 north.", unit="°", live=True)
    whisker_angle: float = param(45.0, "How far each whisker points from straight ahead.", unit="°", ge=0, le=180)
    whisker_length: float = param(24.0, "How far the whiskers reach from its centre.", ge=0, le=REACH)
    eyes: Eyes | None = param(None, "Let it see, with a fan of rays.")
    metabolism: Metabolism | None = param(None, "Let it use up energy and grow hungry.")
    energy: float = param(1.0, "From 0 to 1. Its hunger is what is missing.", ge=0, le=1, live=True, rare=True)
    eaten: int = param(0, "How many things it has eaten up.", ge=0, le=2**52, live=True, rare=True)
    diet: str = param(
        "", "The kinds of food it eats, as in 'gouda, mouse'; empty for any.", max_length=1000, advanced=True
    )
    signature: tuple[float, ...] = _signature(advanced=True)
    range: Range | None = _range(advanced=True)
    food: Food | None = param(None, "Let other creatures catch it.", advanced=True)
    radius: float = _radius(CREATURE_RADIUS)
    solid: bool = _solid()
    colour: Colour = _colour()
    turns_first: bool = param(True, "Off: in each move it goes forward first, and then turns.", advanced=True)


class World(Spec):
    """The size of the world, and how smell and movement work in it."""

    increment: float = param(5.0, "How far a creature goes in one move.", title="Movement increment", gt=0, le=REACH)
    turn: float = param(10.0, "How far a fully active turning motor turns it in one move.", unit="°", ge=0, le=360)
    near: float = param(30.0, "Within this distance an object is smelt in full.", title="Smell: near", ge=0, le=REACH)
    far: float = param(100.0, "From this distance on it is not smelt at all.", title="Smell: far", ge=0, le=REACH)
    shape: Shape = _shape()
    width: float = param(400.0, "The size of the world from west to east.", ge=10, le=REACH)
    height: float = param(400.0, "The size of the world from north to south.", ge=10, le=REACH)
    edges: Literal["stop", "wrap"] = param("stop", "At an edge a creature stops, or comes back at the other side.")
    blocked: Literal["slide", "stop"] = param(
        "slide", "A creature slides along an object or wall in its way, or stops dead.", title="When blocked"
    )
    show_ranges: bool = param(False, "Draw how far each smell reaches.", title="Show smell ranges", cosmetic=True)
    show_trail: bool = param(True, "Draw where the creatures have been.", cosmetic=True)

    @model_validator(mode="after")
    def _near_within_far(self) -> Self:
        _require_near_within_far(self.near, self.far)
        return self
