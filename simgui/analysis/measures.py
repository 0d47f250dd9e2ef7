"""Measures of how irregularly, how much together and in what rhythm neurons fire."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from simgui.analysis.statistics import Trains, bin_steps, strongest_rhythm
from simgui.editing import paths
from simgui.editing.groups import Groups
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons
from simgui.errors import InvalidValue
from simgui.measures.base import Measure, one_quantity, spikes_of
from simgui.measures.general import Mean, Rate

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

WINDOW = 0.1
"""In seconds, that in which spikes are counted."""
FINEST_BIN = 0.0005
"""In seconds, that of a firing rate whose spectrum is taken."""


class OfSpikes(Measure):
    """Subclasses give `of_trains`, and say in `needs` what it takes to have a value."""

    rank, repeatable = 95, True
    needs = ""

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        self.sim, self._spikes, self._first, self._steps = sim, spikes_of(sim, of), sim.steps + 1, steps
        self.width = len(self._spikes.tap.ids)

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        return list(Rate.offers(sim, selection))[:1]

    def of_trains(self, trains: Trains) -> float:
        raise NotImplementedError

    def value(self) -> float:
        trains = Trains(self._spikes.steps - self._first, self._spikes.neurons, self.width, self._steps)
        if math.isnan(value := self.of_trains(trains)):
            raise InvalidValue("", f"needs {self.needs}")
        return value


class Irregularity(OfSpikes):
    """The standard deviation of a neuron's intervals over their mean: 0 for a clock, and 1 for Poisson spikes."""

    kind, title, needs = "cv", "Interval CV", "a neuron that fires at least three times"

    def of_trains(self, trains: Trains) -> float:
        return trains.cv()


class Fano(OfSpikes):
    """The variance over the mean of a neuron's spike counts in windows of 100 ms. It is 1 for Poisson spikes."""

    kind, title, needs = "fano", "Fano factor", "some spikes, and a run of at least 0.2 s"

    def of_trains(self, trains: Trains) -> float:
        return trains.fano(bin_steps(self.sim.dt, WINDOW))


class Correlation(OfSpikes):
    """How two neurons' spike counts in windows of 100 ms vary together, on average over all pairs."""

    kind, title = "correlation", "Spike count correlation"
    needs = "two neurons whose counts vary, and a run of at least 0.2 s"

    def of_trains(self, trains: Trains) -> float:
        return trains.correlation(bin_steps(self.sim.dt, WINDOW))


class Frequency(OfSpikes):
    """That of the strongest rhythm in a firing rate or in any other changing value. It is 0 if there is none."""

    kind, title, unit, needs = "frequency", "Peak frequency", "Hz", "a longer run"

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        thing, field = paths.resolve(sim, of) if of else (sim.neurons, "")
        self._trace = None
        if not field and isinstance(thing, Neurons | Groups) and Neurons.of(sim, thing).spiking.any():
            super().__init__(sim, of, steps)
            return
        problem = "should name one quantity, as in frequency:cells or frequency:cells.voltage"
        self.sim, self._trace = sim, one_quantity(paths.record(sim, of) if of else sim.record(thing), problem)
        self.width, self._means = len(self._trace.names), [np.zeros(0)]

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        return [*Rate.offers(sim, selection), *Mean.offers(sim, selection)][:1]

    def restart(self) -> None:
        self._means = [np.zeros(0)]

    def take(self) -> None:
        if self._trace is not None:
            self._means.append(self._trace.values.mean(axis=1))
            self._trace.clear()

    def of_trains(self, trains: Trains) -> float:
        width = bin_steps(self.sim.dt, FINEST_BIN)
        return self._peak(trains.binned(width), width)

    def value(self) -> float:
        return super().value() if self._trace is None else self._peak(np.concatenate(self._means), 1)

    def _peak(self, values: np.ndarray, width: int) -> float:
        if len(values) < 16:
            raise InvalidValue("", f"needs a run of at least {16 * width} steps")
        return strongest_rhythm(values, width * self.sim.dt)
