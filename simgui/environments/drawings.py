"""The pictures of the grid world, the bandit and the cart."""

import functools
import math
from collections.abc import Iterator, Sequence

from simgui.environments.pictures import Box, Colour, Disc, Line, Picture, Polygon, Shape, Sprite, Text

_TINTS: dict[str, tuple[Colour, float]] = {
    "#": ("muted", 0.85),
    "S": ("accent", 0.16),
    "G": ("dot", 0.3),
    "g": ("dot", 0.14),
    "X": ("outline", 0.2),
    "C": ("text", 0.14),
    "m": ("warning", 0.28),
    "~": ("negative", 0.16),
}


def tile(letter: str, x: float, y: float) -> Iterator[Shape]:
    """One cell of a grid, with its top-left corner at (x, y). Each kind has a mark as well as a colour."""

    def at(*points: tuple[float, float]) -> list[tuple[float, float]]:
        return [(x + across, y + down) for across, down in points]

    if letter in _TINTS:
        yield Box(x + 0.04, y + 0.04, 0.92, 0.92, 0.12, colour=_TINTS[letter][0], opacity=_TINTS[letter][1])
    match letter:
        case "S":
            yield Text(x + 0.5, y + 0.5, "S", 0.5, colour="accent")
        case "G" | "g":
            yield Sprite(x + 0.5, y + 0.5, "swiss", 0.8 if letter == "G" else 0.45)
        case "X":
            yield Disc(x + 0.5, y + 0.5, 0.36, colour="muted")
            for stroke in (at((0.38, 0.38), (0.62, 0.62)), at((0.38, 0.62), (0.62, 0.38))):
                yield Line(stroke, 0.07, colour="field")
        case "C":
            yield Polygon(at((0.14, 0.76), (0.38, 0.26), (0.54, 0.56), (0.66, 0.4), (0.86, 0.76)), colour="muted")
        case "m":
            for across, down in at((0.32, 0.36), (0.68, 0.46), (0.44, 0.7)):
                yield Disc(across, down, 0.08, colour="warning", opacity=0.7)
        case "~":
            for stroke in (at((0.26, 0.52), (0.52, 0.26)), at((0.42, 0.72), (0.74, 0.4))):
                yield Line(stroke, 0.05, colour="negative", opacity=0.55)


@functools.lru_cache(maxsize=4)
def _tiles(layout: tuple[str, ...]) -> list[Shape]:
    rows, columns = len(layout), len(layout[0])
    return [
        *(Line([(x, 0), (x, rows)], colour="line") for x in range(1, columns)),
        *(Line([(0, y), (columns, y)], colour="line") for y in range(1, rows)),
        *(shape for y, row in enumerate(layout) for x, letter in enumerate(row) for shape in tile(letter, x, y)),
    ]


def grid(layout: tuple[str, ...], row: int, column: int, heading: float) -> Picture:
    """A cell is one unit wide."""
    return Picture(len(layout[0]), len(layout), _tiles(layout), [Sprite(column + 0.5, row + 0.5, "mouse", 1, heading)])


def bandit(means: Sequence[float], arm: int, reward: float) -> Picture:
    """A machine for each arm, one unit wide, with a bar for its mean. `arm` counts from 1, and is 0 for none."""
    across = min(len(means), max(5, math.ceil(math.sqrt(2.5 * len(means)))))
    scenery, actors, most = list[Shape](), list[Shape](), max(1.0, *map(abs, means))
    base, reach = (1.05, 0.42) if min(means) < 0 else (1.47, 0.84)
    for index, mean in enumerate(means):
        x, y, pulled = 0.15 + index % across, 0.1 + 2.2 * (index // across), index + 1 == arm
        top, knob = base - reach * max(mean, 0) / most, (x + 0.87, y + (1.45 if pulled else 0.65))
        scenery += [
            Line([(x + 0.74, y + 1.05), knob], 0.045, colour="muted"),
            Disc(*knob, 0.075, colour="accent" if pulled else "outline"),
            Box(x + 0.08, y + 0.4, 0.66, 1.42, 0.1, colour="accent" if pulled else "outline", opacity=0.35),
            Box(x + 0.18, y + 0.55, 0.46, 1.0, 0.05, colour="field"),
            Box(x + 0.25, y + top, 0.32, reach * abs(mean) / most, colour="positive" if mean > 0 else "negative"),
            Line([(x + 0.21, y + base), (x + 0.61, y + base)], colour="outline"),
            Text(x + 0.41, y + 1.68, f"{mean:.3g}", 0.18),
            Text(x + 0.41, y + 1.98, f"arm {index + 1}", 0.2, colour="text" if pulled else "muted"),
        ]
        if pulled:
            actors.append(Text(x + 0.41, y + 0.2, f"{reward:+.2g}" if reward else "0", 0.26, colour="accent"))
    return Picture(across + 0.25, 2.2 * math.ceil(len(means) / across) + 0.2, scenery, actors)


def cart(position: float, track: float, poles: Sequence[tuple[float, float]], fallen: float) -> Picture:
    """In metres. `poles` are the length and the angle of each."""
    middle, rail = track + 0.5, 1.95
    x, hinge = middle + position, rail - 0.34
    scenery: list[Shape] = [Line([(middle - track - 0.33, rail), (middle + track + 0.33, rail)], 0.04, colour="muted")]
    for side in (-1, 1):
        scenery.append(Box(middle + side * (track + 0.33) - 0.03, rail - 0.3, 0.06, 0.32, 0.02, colour="muted"))
    for metres in range(-int(track), int(track) + 1):
        scenery.append(Line([(middle + metres, rail), (middle + metres, rail + 0.1)], colour="muted"))
        scenery.append(Text(middle + metres, rail + 0.27, f"{metres} m".replace("-", "−"), 0.2, colour="muted"))

    def tip(length: float, angle: float) -> tuple[float, float]:
        return x + length * math.sin(angle), hinge - length * math.cos(angle)

    allowed = [(x, hinge), *(tip(1.15, fallen * part / 8) for part in range(-8, 9))]
    actors: list[Shape] = [
        Polygon(allowed, colour="dot", opacity=0.1),
        Box(x - 0.3, hinge, 0.6, 0.24, 0.06, colour="accent"),
        *(Disc(x + side * 0.18, rail - 0.09, 0.07, colour="text") for side in (-1, 1)),
    ]
    for (length, angle), colour in zip(poles, ("warning", "negative"), strict=False):
        actors.append(Line([(x, hinge), tip(max(length, 0.25), angle)], 0.06, colour=colour))  # type: ignore[arg-type]
    return Picture(2 * middle, rail + 0.6, scenery, [*actors, Disc(x, hinge, 0.045, colour="text")])
