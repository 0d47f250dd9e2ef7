"""The input and output fields of classic neurons, as sensors and motors."""

import itertools
import re
from typing import Any

from simgui.errors import InvalidValue, suggest
from simgui.model.wiring import COMPASS, Motor, Sensor, Site
from simgui.simbrain.classic_rows import NeuronRow
from simgui.simbrain.report import Report

_UNWIRED = ("", "0", "false", "not_input", "not_output")
_SITES: dict[str, Site] = {"": "nose", "l": "left whisker", "r": "right whisker"}
_STEERING = {"straight": "forward", "left": "left", "right": "right"}
_DIRECTIONS: dict[str, Any] = {point: point for point in COMPASS} | _STEERING
_SLOTS = {str(number): point for number, point in enumerate(COMPASS, 1)}


class Wiring:
    """Gives `true` the next channel or direction that no row asks for."""

    def __init__(self, rows: list[NeuronRow], report: Report) -> None:
        self._report = report
        inputs = {row.input for row in rows}
        outputs = {_SLOTS.get(row.output, row.output.lower()) for row in rows}
        self._channels = (number for number in map(str, itertools.count(1)) if number not in inputs)
        self._points = itertools.chain([point for point in COMPASS if point not in outputs], itertools.cycle(COMPASS))

    def sensor(self, row: NeuronRow) -> Sensor | None:
        """The smell sensor that the row's input field asks for, if any."""
        if (word := row.input.lower()) in _UNWIRED:
            return None
        found = re.fullmatch(r"([lr]?)(\d{1,9})", next(self._channels) if word == "true" else word)
        if not found:
            raise InvalidValue("input", f"should be false, true, or a channel such as 2, L2 or R2, not {word[:40]!r}")
        if found[1]:
            self._report.add("Whiskers have the angle and length that our creature gives them", row.name)
        return Sensor(site=_SITES[found[1]], channel=int(found[2]))

    def motor(self, row: NeuronRow) -> Motor | None:
        """The motor that the row's output field asks for, if any."""
        if (word := row.output.lower()) in _UNWIRED:
            return None
        if word == "true" or word.isdecimal():
            self._report.add("Outputs without a named direction take the compass points clockwise from north", row.name)
            word = _SLOTS.get(word) or next(self._points)
        if word not in _DIRECTIONS:
            raise InvalidValue("output", f"{word[:40]!r} is not a direction; {suggest(word, _DIRECTIONS)}")
        if word in _STEERING:
            self._report.add("Straight, Left and Right act at the speeds set in the world's preferences", row.name)
        return Motor(direction=_DIRECTIONS[word])
