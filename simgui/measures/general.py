"""The measures that suit any network."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from simgui.editing import paths
from simgui.editing.groups import Groups
from simgui.editing.handles import Rows
from simgui.editing.links import Links
from simgui.editing.neurons import Neurons
from simgui.errors import InvalidValue
from simgui.measures.base import Measure, one_quantity, require_steps, spikes_of

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


class Rate(Measure):
    """How often these spiking neurons fire, on average."""

    kind, title, unit = "rate", "Firing rate", "Hz"
    rank, repeatable = 70, True

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        self.sim, self._spikes, self._count, self._first = sim, spikes_of(sim, of), 0, sim.steps
        self.width = len(self._spikes.tap.ids)

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        chosen = [things for things in (*selection, *sim.groups) if isinstance(things, Neurons | Groups)]
        named = [paths.path_of(things) for things in chosen if Neurons.of(sim, things).spiking.any()]
        return [*named, ""] if sim.neurons.spiking.any() else []

    def restart(self) -> None:
        self._count = 0

    def take(self) -> None:
        self._count += len(self._spikes)
        self._spikes.clear()

    def value(self) -> float:
        return self._count / self.width / require_steps((self.sim.steps - self._first) * self.sim.dt)


class Mean(Measure):
    """An activation, a weight or another changing value, on average over the run. Several are averaged too."""

    kind, title = "mean", "Mean"
    rank, repeatable = 80, True

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        problem = "should name one quantity, as in mean:creature.x; for spikes measure rate"
        self._trace = one_quantity(paths.record(sim, _named(of, self.kind)), problem)
        self.sim, self.width, self._total, self._first = sim, len(self._trace.names), 0.0, sim.steps

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        return _levels(sim, selection)

    def restart(self) -> None:
        self._total = 0.0

    def take(self) -> None:
        self._total += self._trace.values.sum()
        self._trace.clear()

    def value(self) -> float:
        return self._total / self.width / require_steps(self.sim.steps - self._first)


class Final(Measure):
    """An activation, a weight or any other number, at the end of the run. Several are averaged."""

    kind, title = "final", "Final value"
    rank, repeatable = 90, True

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        self.sim, self._path = sim, _named(of, self.kind)
        self.value()

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        return _levels(sim, selection)

    def value(self) -> float:
        found = paths.read(self.sim, self._path)
        try:
            return float(np.mean(np.asarray(found, float)))
        except TypeError, ValueError:
            raise InvalidValue("", "is not a number") from None


class Gap(Measure):
    """The root mean square gap between two things over the run, such as a voltage and a stimulus that holds data."""

    kind, title, joiner = "gap", "Gap", "between"
    rank, repeatable, lower_is_better = 110, True, True

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        own, _, data = of.rpartition(",")
        if not (own.strip() and data.strip()):
            raise InvalidValue("", "should name two things, as in gap:cell.voltage, data")
        problem = "should name two quantities, such as cell.voltage or creature.x"
        self._traces = [one_quantity(paths.record(sim, path.strip()), problem) for path in (own, data)]
        if len(sizes := {len(trace.names) for trace in self._traces} - {1}) > 1:
            raise InvalidValue("", f"compares {min(sizes):,} values with {max(sizes):,}")
        self.width = 2 * max(sizes, default=1)
        self.restart()

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        """Each stimulus that feeds nothing may hold data."""
        model = sim.model
        for data in Groups(sim, np.setdiff1d(model.given_groups, model.projections["source_group"])):
            if np.isin(model.links["source"], data.neurons.ids).any():
                continue
            for path in _levels(sim, selection):
                things = paths.resolve(sim, path)[0]
                if things == data or not isinstance(things, Neurons | Groups):
                    continue
                if len(neurons := Neurons.of(sim, things)) == len(data.neurons):
                    yield f"{path}{'.voltage' * bool(neurons.spiking.all())}, {data.name}"

    def restart(self) -> None:
        self._total, self._count = 0.0, 0

    def take(self) -> None:
        gaps = self._traces[0].values - self._traces[1].values
        self._total, self._count = self._total + np.vdot(gaps, gaps), self._count + gaps.size
        for trace in self._traces:
            trace.clear()

    def value(self) -> float:
        return (self._total / require_steps(self._count)) ** 0.5


def _named(of: str, kind: str) -> str:
    if not of:
        raise InvalidValue("", f"should name something, as in {kind}:a")
    return of


def _levels(sim: Simulation, selection: Sequence[Rows]) -> list[str]:
    """What is selected, and then the neurons at the network's far end."""
    chosen = [things for things in selection if isinstance(things, Neurons | Groups | Links) or len(things.ids) == 1]
    hand_placed = sim.neurons[~sim.neurons.cells]
    ends = hand_placed[~np.isin(hand_placed.ids, sim.model.links["source"])]
    rest = [*ends[:8], *([sim.neurons] if len(sim.neurons) else [])]
    return [paths.path_of(things) for things in (*chosen, *rest) if hasattr(things, "level")]
