"""How a neuron responds with the creature at each place in the world."""

from dataclasses import dataclass

import numpy as np

from simgui.engine import Engine, Tap
from simgui.engine.replay import Replay
from simgui.environments.smell.parts import CREATURES, WORLD
from simgui.errors import Diverged
from simgui.model import Model
from simgui.model.columns import Floats, objects
from simgui.model.copies import deep_copy
from simgui.model.delay_buffer import DelayBuffer
from simgui.model.edits import Update
from simgui.progress import report

_MOVES = 20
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


class Survey:
    """Takes its copy when it is made, so that `run` is safe on any thread. It runs once."""

    def __init__(self, model: Model, neuron: int, creature: int) -> None:
        self._model = deep_copy(model)
        self._neuron, self._creature = np.array([neuron]), np.array([creature])

    def run(self) -> ResponseMap:
        model, heard = self._model, []
        engine, steps = Engine(model), _MOVES * model.period
        taps = [Tap("neurons", self._neuron, ("activation",), lambda _, values: heard.append(values))]
        hold_still(model)
        places = np.clip(_WORK // (engine.work(taps) * steps), _FEWEST_PLACES, _MOST_PLACES)
        rest(model)
        start, (row,) = Replay(engine, taps), model[CREATURES].rows(self._creature)
        xs, ys = (
            _centres(model[WORLD].width, model[WORLD].height, places),
            _centres(model[WORLD].height, model[WORLD].width, places),
        )
        values = np.full((len(ys), len(xs)), np.nan)
        for down, across in np.ndindex(values.shape):
            report(down / len(ys))
            start.restore()
            model[CREATURES]["x"][row], model[CREATURES]["y"][row] = xs[across], ys[down]
            heard.clear()
            try:
                start.run(steps)
            except Diverged:
                continue
            values[down, across] = (np.concatenate(heard)[steps // 2 :] / (steps - steps // 2)).sum()
        return ResponseMap(model.names_of("neurons", self._neuron)[0], xs, ys, values)


def _centres(length: float, other: float, places: int) -> Floats:
    count = int(np.clip(round((places * length / other) ** 0.5), 2, places // 2))
    return (np.arange(count) + 0.5) * length / count


def hold_still(model: Model) -> None:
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


def rest(model: Model) -> None:
    """Neurons are as after Reset, but for those that the user holds."""
    neurons = model.neurons
    model.step, model.transit = 0, DelayBuffer()
    for column, start in neurons.starts().items():
        neurons[column][:] = np.where(neurons["clamped"] & (column in neurons.live), neurons[column], start)
    for name in ("bump", "reward"):
        model[CREATURES].state(name)[:] = 0
