"""How a neuron responds with the creature at each place in the world."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from simgui.engine import Engine, Tap
from simgui.engine.replay import Replay
from simgui.environments.smell.parts import CREATURES, WORLD
from simgui.errors import Diverged
from simgui.model import Model
from simgui.model.columns import Floats, Ids, objects
from simgui.model.copies import deep_copy
from simgui.model.delay_buffer import DelayBuffer
from simgui.model.edits import Update
from simgui.progress import report

MOVES = 20
"""The network runs for this many moves of the world at each place. The second half is averaged."""
_MOST_PLACES, _FEWEST_PLACES = 1600, 100
_WORK = 500_000_000


@dataclass(frozen=True, eq=False)
class ResponseMap:
    name: str
    x: Floats
    y: Floats
    """The centres of the grid's columns and rows."""
    values: Floats
    """The mean activation, by row and column. It is NaN where the network diverges."""


class SteadyResponse:
    """The mean activations of some neurons of `model`, which it takes for its own, in frozen runs from rest.

    Attributes:
        work: That of one run, in neurons and links times steps.
    """

    def __init__(self, model: Model, neurons: Ids, *, senses: bool = True) -> None:
        freeze(model)
        if not senses:
            model.run = model.run.replace(mode="none")
        self._model, self._engine, self._steps = model, Engine(model), MOVES * model.period
        self._size, self._samples = len(neurons), list[Floats]()
        self._taps = [Tap("neurons", neurons, ("activation",), lambda _, values: self._samples.append(values))]
        self.work = self._engine.work(self._taps) * self._steps

    def over(self, points: Floats, table: str, ids: Ids, columns: Sequence[str]) -> Floats:
        """Points x neurons, with NaN where it diverges. A point has a value for each of the `ids`, in its column."""
        _reset_activity(self._model)
        start, values = Replay(self._engine, self._taps), np.full((len(points), self._size), np.nan)
        varied = self._model.tables[table]
        rows = varied.rows(ids)
        for place, point in enumerate(points):
            report(place / len(points))
            start.restore()
            for row, column, value in zip(rows, columns, point, strict=True):
                varied[column][row] = value
            self._samples.clear()
            with suppress(Diverged):
                start.run(self._steps)
                later = np.concatenate(self._samples)[self._steps // 2 :]
                values[place] = (later / len(later)).sum(axis=0)  # a sum first could overflow
        return values


class Survey:
    """Takes its copy when it is made, so that `run` is safe on any thread. It runs once."""

    def __init__(self, model: Model, neuron: int, creature: int) -> None:
        self._model = deep_copy(model)
        self._neuron, self._creature = np.array([neuron]), np.array([creature])

    def run(self) -> ResponseMap:
        model, response = self._model, SteadyResponse(self._model, self._neuron)
        places = np.clip(_WORK // response.work, _FEWEST_PLACES, _MOST_PLACES)
        width, height = model[WORLD].width, model[WORLD].height
        xs, ys = _centres(width, height, places), _centres(height, width, places)
        grid = np.stack(np.meshgrid(xs, ys), axis=2).reshape(-1, 2)
        values = response.over(grid, "creatures", self._creature.repeat(2), ("x", "y")).reshape(len(ys), len(xs))
        return ResponseMap(model.names_of("neurons", self._neuron)[0], xs, ys, values)


def _centres(length: float, other: float, places: int) -> Floats:
    count = int(np.clip(round((places * length / other) ** 0.5), 2, places // 2))
    return (np.arange(count) + 0.5) * length / count


def freeze(model: Model) -> None:
    """Nothing moves or is eaten, and nothing that can be frozen learns."""
    model.run = model.run.replace(mode="world-to-network")
    for name, column, value in (
        ("objects", "speed", 0.0),
        ("objects", "food", None),
        ("creatures", "food", None),
        ("links", "frozen", True),
        ("projections", "frozen", True),
    ):
        ids = model.tables[name].ids
        values = objects([value] * len(ids)) if value is None else np.full(len(ids), value)
        Update(name, ids, {column: values}).apply(model)


def _reset_activity(model: Model) -> None:
    """Neurons are as after Reset, but for those that the user holds."""
    neurons = model.neurons
    model.step, model.transit = 0, DelayBuffer()
    for column, start in neurons.starts().items():
        neurons[column][:] = np.where(neurons["clamped"] & (column in neurons.live), neurons[column], start)
    for name in ("bump", "reward"):
        model[CREATURES].state(name)[:] = 0
