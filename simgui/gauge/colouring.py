"""What the colours of the gauge's dots stand for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from simgui.gauge.dots import Tags
from simgui.gauge.visits import X
from simgui.model.columns import Floats

if TYPE_CHECKING:
    from simgui.gauge.handle import Gauge


@dataclass(frozen=True, eq=False)
class Colouring:
    title: str
    values: Floats
    """One for each dot, and NaN where it is unknown. With `names` they are places among those."""
    names: tuple[str, ...] | None = None
    signed: bool = False
    """Whether they are activations, which are red above 0 and blue below."""

    @property
    def labels(self) -> list[str | None]:
        """The name of each dot's category."""
        return [None if np.isnan(value) or not self.names else self.names[int(value)] for value in self.values]


def colouring_of(gauge: Gauge) -> Colouring | None:
    dots, settings = gauge.dots, gauge.spec
    if settings.colour == "object":
        return _categories("Nearest object", dots.objects, dots.objects.words, dots.count)
    if settings.colour == "condition":
        words = [dict(facts).get(settings.condition) for facts in dots.conditions.words]
        return _categories(settings.condition.capitalize(), dots.conditions, words, dots.count)
    if settings.colour == "time":
        return Colouring("First seen at step", np.where(np.isnan(dots.first[: dots.count, X]), np.nan, dots.steps))
    if settings.colour == "neuron":
        column = settings.colour_neuron - 1
        if column >= dots.dimensions:
            return Colouring("No such neuron", np.full(dots.count, np.nan))
        title = (
            dots.headings[column] if dots.headings else gauge.sim.model.names_of("neurons", dots.neurons[[column]])[0]
        )
        return Colouring(title, dots.states[:, column], signed=True)
    return None


def _categories(title: str, tags: Tags, words: Sequence[str | None], count: int) -> Colouring:
    names = sorted({word for word in words if word is not None}, key=_numbers_by_size)
    place: dict[str | None, int] = {name: index for index, name in enumerate(names)}
    places = np.array([*(place.get(word, np.nan) for word in words), np.nan])
    return Colouring(title, places[tags.codes[:count]], tuple(names))


def _numbers_by_size(word: str) -> tuple[float, str]:
    return float(word) if word.removeprefix("-").replace(".", "", 1).isdecimal() else np.inf, word
