"""What an environment looks like, as plain shapes. The window paints them in either theme, and exports them.

Lengths are in the picture's own units. x runs to the right and y downwards.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np

Colour = Literal[
    "ground", "field", "line", "outline", "muted", "text", "accent", "positive", "negative", "dot", "warning", "spike"
]
"""The theme's colours. `positive` is red, `negative` blue, `dot` green, `warning` brown and `spike` yellow."""
Point = tuple[float, float]


@dataclass(frozen=True)
class Shape:
    _: KW_ONLY
    colour: Colour = "text"
    opacity: float = 1.0


@dataclass(frozen=True)
class Box(Shape):
    """A filled rectangle, from its top-left corner. `rounding` is the radius of its corners."""

    x: float
    y: float
    width: float
    height: float
    rounding: float = 0.0


@dataclass(frozen=True)
class Disc(Shape):
    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class Polygon(Shape):
    points: Sequence[Point]


@dataclass(frozen=True)
class Line(Shape):
    """A line through `points`. It is never thinner than a pixel."""

    points: Sequence[Point]
    width: float = 0.0


@dataclass(frozen=True)
class Arrow(Shape):
    start: Point
    end: Point
    width: float


@dataclass(frozen=True)
class Text(Shape):
    """Words of height `size`, centred on a point. They are left out where they would be too small to read."""

    x: float
    y: float
    text: str
    size: float


@dataclass(frozen=True)
class Sprite(Shape):
    """The drawing of a creature or object, such as "mouse", centred on a point. A heading of 90° points upwards."""

    x: float
    y: float
    kind: str
    size: float
    heading: float = 0.0


@dataclass(frozen=True, eq=False)
class Image(Shape):
    """Bytes, as rows by columns by red, green and blue. It starts at the origin, and a pixel is one unit wide."""

    pixels: np.ndarray


@dataclass(frozen=True)
class Picture:
    """The area from (0, 0) to (`width`, `height`). Overlays lie above its `scenery` and below its `actors`."""

    width: float
    height: float
    scenery: Sequence[Shape] = ()
    actors: Sequence[Shape] = ()
