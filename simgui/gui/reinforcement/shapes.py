"""A value map as shapes to lay over each kind of environment."""

import functools
import math
from collections.abc import Iterator

import numpy as np

from simgui import environments
from simgui.environments.grid import HEADINGS
from simgui.environments.pictures import Arrow, Box, Shape, Text
from simgui.environments.smell.movement import compass_heading
from simgui.environments.smell.parts import CREATURES
from simgui.gui.forms.numbers import short_text
from simgui.model import Model
from simgui.model.wiring import COMPASS
from simgui.reinforcement.maps import Shown, ValueMap

_STRONGEST = 0.55
_TURNS = {"forward": 0.0, "left": 70.0, "right": -70.0}
"""In degrees from the creature's heading: where the arrow of each of its own movements points."""


def _tints(found: ValueMap) -> Iterator[Shape]:
    """Red where it expects reward, and blue where it expects punishment."""
    width, height, largest = 2 * found.x[0], 2 * found.y[0], np.nanmax(np.abs(found.values), initial=0.0)
    for (row, column), value in np.ndenumerate(found.values):
        if value and not math.isnan(value):
            box = column * width, row * height, width, height
            yield Box(*box, colour="positive" if value > 0 else "negative", opacity=_STRONGEST * abs(value) / largest)


def _arrows(found: ValueMap, ways: list[complex], size: float, lift: float = 0.0) -> Iterator[Shape]:
    """For the likeliest action at each place, unless all are alike. The likelier it is, the longer its arrow."""
    most = found.policy.max(axis=2, initial=0.0)
    for (row, column, action), chance in np.ndenumerate(found.policy):
        if ways[action] and chance == most[row, column] > 1.05 / len(ways):
            middle = complex(found.x[column], found.y[row] - lift)
            start, end = (middle + ways[action] * size * (1 + chance) * side / 4 for side in (-1, 1))
            yield Arrow((start.real, start.imag), (end.real, end.imag), size / 11, opacity=0.8)


def words(environment: environments.Environment, found: ValueMap, shown: Shown) -> str:
    """For a map of the present state alone: its value, and the chance of the likeliest action."""
    labels, value = environment.actions(), found.values.item()
    parts = [f"value {short_text(value)}"] if shown.values and not math.isnan(value) else []
    for place in np.argsort(-found.policy.ravel())[:1].tolist() if shown.policy else ():
        if (motor := found.actions[place]) and motor.channel <= len(labels):
            sign = "" if environment.discrete else " +" if motor.gain > 0 else " −"
            parts.append(f"{labels[motor.channel - 1]}{sign} ({found.policy.item(place):.0%})")
    return " · ".join(parts)


@functools.singledispatch
def shapes(environment: environments.Environment, model: Model, found: ValueMap, shown: Shown) -> Iterator[Shape]:
    """Each environment that has places registers how its map looks."""
    return iter(())


@shapes.register
def _on_grid(grid: environments.Grid, model: Model, found: ValueMap, shown: Shown) -> Iterator[Shape]:
    if found.values.shape != grid.shape:
        return
    if shown.values:
        yield from _tints(found)
        for (row, column), value in np.ndenumerate(found.values):
            if not math.isnan(value):
                yield Text(column + 0.5, row + (0.82 if shown.policy else 0.5), short_text(value), 0.24)
    if shown.policy:
        ways = {channel: complex(*HEADINGS[name][::-1]) for channel, name in enumerate(grid.actions(), 1)}
        yield from _arrows(found, [ways.get(each.channel, 0) if each else 0 for each in found.actions], 0.55, 0.1)


@shapes.register
def _on_bandit(bandit: environments.Bandit, model: Model, found: ValueMap, shown: Shown) -> Iterator[Shape]:
    """Each machine says what the network expects of it, and how likely it is to be tried."""
    picture, labels = bandit.picture(bandit.state_in(model)), dict(enumerate(bandit.actions(), 1))
    signs = {shape.text: shape for shape in picture.scenery if isinstance(shape, Text)}
    for motor, value, chance in zip(found.actions, found.action_values.flat, found.policy.flat, strict=True):
        if motor and (sign := signs.get(labels.get(motor.channel, ""))):
            if shown.values:
                yield Text(sign.x, sign.y + 0.21, short_text(value), 0.23, colour="accent")
            if shown.policy:
                yield Text(sign.x, sign.y - 1.48, f"{chance:.0%}", 0.23)


@shapes.register
def _on_smells(world: environments.SmellWorld, model: Model, found: ValueMap, shown: Shown) -> Iterator[Shape]:
    """For the first creature, facing as it does now."""
    if shown.values:
        yield from _tints(found)
    if shown.policy:
        facing = model[CREATURES].value("heading", model[CREATURES].ids[0])
        headings = {name: facing + turn for name, turn in _TURNS.items()}
        headings |= {name: compass_heading(place) for place, name in enumerate(COMPASS)}
        ways = {name: np.exp(-1j * math.radians(heading)) for name, heading in headings.items()}
        size = 1.2 * min(found.x[0], found.y[0])
        yield from _arrows(found, [ways.get(each.direction, 0) if each else 0 for each in found.actions], size)
