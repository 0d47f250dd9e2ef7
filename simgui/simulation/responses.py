"""How a neuron responds with the creature at each place in the world."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simgui.engine import Engine, Tap
from simgui.errors import Diverged
from simgui.model import Model
from simgui.model.columns import Floats, objects
from simgui.model.edits import Update
from simgui.model.snapshot import Snapshot
from simgui.model.table import START
from simgui.model.transit import Transit
from simgui.progress import report
from simgui.simulation.spare import spare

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
        self._model = spare(model)
        self._neuron, self._creature = np.array([neuron]), np.array([creature])

    def run(self, stopped: Callable[[], bool] = lambda: False) -> ResponseMap:
        model, heard = self._model, []
        engine, steps = Engine(model), _MOVES * model.period
        taps = [Tap("neurons", self._neuron, ("activation",), lambda _, values: heard.append(values))]
        _hold_still(model)
        places = np.clip(_WORK // (engine.work(taps) * steps), _FEWEST_PLACES, _MOST_PLACES)
        _rest(model)
        start, (row,) = Snapshot(model), model.creatures.rows(self._creature)
        xs, ys = (
            _centres(model.world.width, model.world.height, places),
            _centres(model.world.height, model.world.width, places),
        )
        values = np.full((len(ys), len(xs)), np.nan)
        for down, across in np.ndindex(values.shape):
            if stopped():
                break
            report(down / len(ys))
            start.restore(model)
            model.creatures["x"][row], model.creatures["y"][row] = xs[across], ys[down]
            heard.clear()
            try:
                engine.run(steps, taps)
            except Diverged:
                continue
            values[down, across] = (np.concatenate(heard)[steps // 2 :] / (steps - steps // 2)).sum()
        return ResponseMap(model.names_of("neurons", self._neuron)[0], xs, ys, values)


def _centres(length: float, other: float, places: int) -> Floats:
    count = int(np.clip(round((places * length / other) ** 0.5), 2, places // 2))
    return (np.arange(count) + 0.5) * length / count


def _hold_still(model: Model) -> None:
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


def _rest(model: Model) -> None:
    """Neurons are as after Reset, but for those that the user holds."""
    neurons = model.neurons
    model.step, model.transit = 0, Transit()
    for column in neurons.live:
        neurons[column][:] = np.where(neurons["clamped"], neurons[column], neurons[START + column])
    for column in neurons.state_columns:
        neurons[column][:] = 0
    for name in ("bump", "reward"):
        model.creatures.state(name)[:] = 0
