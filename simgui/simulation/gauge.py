"""The handle on the gauge."""

from typing import TYPE_CHECKING, Any

import numpy as np

from simgui.engine import Tap
from simgui.errors import FileError, InvalidValue
from simgui.formats import disk
from simgui.formats.sheets import read_sheet, write_sheet
from simgui.gauge import Collector, Projection, Projector
from simgui.model.columns import Floats, Ids
from simgui.model.edits import Assign
from simgui.model.gauge import Dots
from simgui.simulation.handles import Settings
from simgui.simulation.network import Neurons

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


class Gauge(Settings):
    """The distinct states the network has been in, and their places on a plane."""

    def __init__(self, sim: "Simulation") -> None:
        super().__init__(sim, "gauge")
        self._collecting: tuple[Collector, Tap] | None = None

    @property
    def dots(self) -> Dots:
        """The store itself, for views. It has a column for each neuron gauged now."""
        model = self.sim.model
        model.dots.follow(model.neurons)
        return model.dots

    @property
    def datapoints(self) -> int:
        return self.dots.count

    @property
    def dimensions(self) -> int:
        return self.dots.dimensions

    @property
    def full(self) -> bool:
        """Whether it has reached its bound, and collects no more."""
        return self.dots.full

    @property
    def states(self) -> Floats:
        """A row for each dot, oldest first, and a column for each of `names`."""
        return _read_only(self.dots.states)

    @property
    def steps(self) -> Ids:
        """The step at which each dot was first seen; 0 for opened patterns."""
        return _read_only(self.dots.steps)

    @property
    def names(self) -> list[str]:
        return list(self.dots.headings) or self.neurons.name.tolist()

    @property
    def neurons(self) -> Neurons:
        """The neurons it gauges. Assigning some, or None for all, starts afresh."""
        return Neurons(self.sim, self.dots.neurons)

    @neurons.setter
    def neurons(self, neurons: Any) -> None:
        chosen = None if neurons is None else np.unique(Neurons.of(self.sim, neurons).ids)
        if chosen is not None and not len(self.sim.model.neurons.rows(chosen)):
            raise InvalidValue("neurons", "choose at least one neuron to gauge, or None for all")
        if self.dots.headings or not np.array_equal(np.asarray(chosen), np.asarray(self.dots.chosen)):
            self._replace("Choose gauged neurons", Dots(chosen))

    @property
    def current(self) -> int | None:
        """The row of `states` that the network is in now, if it is in one."""
        dots = self.dots
        if not dots.count or not len(dots.neurons):
            return None
        return self._collector()[0].find(self.neurons.column("activation"))

    def project(self) -> Projection:
        """Lay out all dots by the present method, carrying on from where they lie."""
        dots = self.dots
        dots.layout = Projector().finish(dots.states, dots.layout, self.spec)
        return Projection(dots.layout.coordinates.copy(), dots.layout.stress)

    def clear(self) -> None:
        if self.dots.count or self.dots.headings:
            self._replace("Clear gauge", Dots(self.dots.chosen))

    def save_patterns(self, path: disk.PathLike) -> None:
        """Write the states as CSV, with a column for each neuron."""
        if not self.dots.states.size:
            raise FileError(f"{path}: the gauge has no states to save; switch it on and run the network")
        write_sheet(path, self.names, self.states)

    def open_patterns(self, path: disk.PathLike) -> None:
        """Replace the dots with the rows of a CSV file.

        Columns go to the neurons they name, or else in order to the gauged ones if they are as many.
        Other patterns are only shown: nothing is collected until the gauge is cleared.
        """
        sheet = read_sheet(path)
        if not np.isfinite(sheet.values).all():
            raise FileError(f"{path}: holds a value that is not a finite number; correct it or remove its row")
        dots, order = self._home_for(sheet.names)
        try:
            dots.fill(dots.neurons, sheet.values[:, order], np.zeros(len(sheet.values), np.int64))
        except InvalidValue as error:
            raise FileError(f"{path}: {error}") from None
        self._replace("Open patterns", dots)

    def taps(self) -> list[Tap]:
        """What the engine must copy out for it. The same objects while nothing changes."""
        return [self._collector()[1]] if self.spec.on and len(self.dots.neurons) and not self.full else []

    def _collector(self) -> tuple[Collector, Tap]:
        dots = self.dots
        every = self.spec.interval * self.sim.model.period
        if (
            not self._collecting
            or not self._collecting[0].suits(dots, self.spec.tolerance)
            or self._collecting[1].every != every
        ):
            collector = Collector(dots, self.spec.tolerance)
            self._collecting = collector, Tap("neurons", dots.neurons, ("activation",), collector.add, every)
        return self._collecting

    def _home_for(self, names: list[str]) -> tuple[Dots, Ids]:
        """Empty dots that suit these columns, and the order in which they take them."""
        model, order = self.sim.model, np.arange(len(names))
        found = [model.find(name) or ("", 0) for name in names]
        if all(table == "neurons" for table, _ in found) and len(set(names)) == len(names):
            ids = np.array([id_ for _, id_ in found], np.int64)
            dots, order = Dots(None if len(ids) == len(model.neurons) else np.sort(ids)), ids.argsort()
        else:
            dots = Dots(self.dots.chosen)
        dots.follow(model.neurons)
        return dots if dots.dimensions == len(names) else Dots(headings=tuple(names)), order

    def _replace(self, title: str, dots: Dots) -> None:
        self.sim.history.apply(title, Assign("dots", dots))


def _read_only(array: Any) -> Any:
    view = array.view()
    view.flags.writeable = False
    return view
