"""Where the dots are drawn: they glide to their places, in a frame that fits them all."""

import numpy as np

from simgui.gauge.geometry import normalised
from simgui.model.columns import Floats

_GLIDE = 0.09  # seconds in which a dot covers two thirds of its way
_ARRIVED = 2e-3  # of the frame's half-width
_MOST_GLIDING = 20_000


class Motion:
    def __init__(self) -> None:
        self.shown = np.zeros((2, 0))
        """A row of x and a row of y, each within -1 to 1."""
        self.moving = False
        self._goal, self._source = self.shown, self.shown.T

    def aim(self, coordinates: Floats) -> None:
        """Head for a new layout. New dots appear in their places at once."""
        if coordinates is self._source:
            return
        self._source, self._goal = coordinates, normalised(np.asfortranarray(coordinates))[0].T
        old, count = self.shown.shape[1], len(coordinates)
        shown = self._goal.copy()
        if old <= count <= _MOST_GLIDING:
            shown[:, :old] = self.shown
        self.shown, self.moving = shown, True

    def glide(self, seconds: float) -> None:
        way = self._goal - self.shown
        self.moving = bool(np.abs(way).max(initial=0) > _ARRIVED)
        self.shown = self._goal - way * np.exp(-seconds / _GLIDE) if self.moving else self._goal

    def pixels(self, left: float, top: float, width: float, height: float) -> Floats:
        """The dots inside a rectangle, with one scale for both axes so that distances stay true."""
        reach = np.maximum(np.abs(self.shown).max(axis=1, initial=0), 1e-9)
        scale = max(0.0, min(width / 2 / reach[0], height / 2 / reach[1], max(width, height)))
        return self.shown * [[scale], [-scale]] + [[left + width / 2], [top + height / 2]]
