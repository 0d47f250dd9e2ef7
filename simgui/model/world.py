"""The world, its objects and its creature. x runs east and y south, as on the screen."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from simgui.errors import InvalidValue
from simgui.model.network import REACH, Name, coordinate, unique_name
from simgui.model.wiring import MAX_CHANNELS
from simgui.spec import Spec, param

CREATURE_RADIUS = 12.0
OBJECT_RADIUS = 14.0
USUAL_CHANNELS = 8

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


class WorldObject(Spec):
    """Something that smells, and stands in the creature's way."""

    kind: Annotated[str, AfterValidator(lambda kind: kind.strip().lower())] = param(
        ..., "What it looks like.", max_length=200, suggestions=list(SIGNATURES)
    )
    x: float = coordinate(..., "Its place in the world, eastwards.")
    y: float = coordinate(..., "Its place in the world, southwards.")
    signature: tuple[float, ...] = param((), "Its smell: one number for each channel.", max_length=MAX_CHANNELS)


class Wall(Spec):
    """A straight barrier."""

    x1: float = coordinate(..., "Where it starts, eastwards.")
    y1: float = coordinate(..., "Where it starts, southwards.")
    x2: float = coordinate(..., "Where it ends, eastwards.")
    y2: float = coordinate(..., "Where it ends, southwards.")


class Creature(Spec):
    """The body that the network senses and moves with."""

    name: Name = unique_name("creature")
    x: float = coordinate(200.0, "Its place in the world, eastwards.", live=True)
    y: float = coordinate(200.0, "Its place in the world, southwards.", live=True)
    heading: float = coordinate(90.0, "Where it faces: 0 is east and 90 north.", unit="°", live=True)
    whisker_angle: float = param(45.0, "How far each whisker points from straight ahead.", unit="°", ge=0, le=180)
    whisker_length: float = param(24.0, "How far the whiskers reach from its centre.", ge=0, le=REACH)


class World(Spec):
    """The size of the world, and how smell and movement work in it."""

    increment: float = param(5.0, "How far the creature moves in one step.", title="Movement increment", gt=0, le=REACH)
    turn: float = param(10.0, "How far a fully active turning motor turns it in one step.", unit="°", ge=0, le=360)
    near: float = param(30.0, "Within this distance an object is smelt in full.", ge=0, le=REACH)
    far: float = param(100.0, "From this distance on it is not smelt at all.", ge=0, le=REACH)
    width: float = param(400.0, "The size of the world from west to east.", ge=10, le=REACH)
    height: float = param(400.0, "The size of the world from north to south.", ge=10, le=REACH)
    edges: Literal["stop", "wrap"] = param("stop", "At an edge the creature stops, or comes back at the other side.")
    show_ranges: bool = param(False, "Draw how far each smell reaches.", title="Show smell ranges")
    show_trail: bool = param(True, "Draw where the creature has been.")

    @model_validator(mode="after")
    def _near_within_far(self) -> Self:
        if self.near > self.far:
            raise InvalidValue("near", f"should not exceed far ({self.far:g}), but is {self.near:g}")
        return self
