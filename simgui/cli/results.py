"""What `simgui run` writes. Each output takes what has been recorded as the run goes, so memory stays bounded."""

import sys
from typing import BinaryIO

import numpy as np

from simgui.cli.terminal import printable
from simgui.editing.recording import Spikes, Trace
from simgui.errors import InvalidValue
from simgui.formats.sheets import heading_line, number_lines
from simgui.model.columns import Column, Floats, Ids
from simgui.simulation import Simulation
from simgui.wording import counted

_NUMBERS_AT_ONCE = 100_000
_SUMMARY_LINES = 20


class Output:
    most_steps = sys.maxsize
    """How many steps may run before it must be drained."""

    def drain(self) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Called once all has gone well."""


class StepRows(Output):
    """A row for each step, after one for the starting state. A spike is a 1 in its neuron's column."""

    def __init__(self, sim: Simulation, recordings: list[Spikes | Trace], stream: BinaryIO) -> None:
        self._sim, self._recordings, self._stream, self._written = sim, recordings, stream, sim.steps
        headings = [_headings(recording) for recording in recordings]
        names = ["step", "time", *(name for own in headings for name in own)]
        self.most_steps = max(1, _NUMBERS_AT_ONCE // len(names))
        stream.write(heading_line(names).encode())
        start: list[Column] = [each.counts if isinstance(each, Spikes) else each.now() for each in recordings]
        self._write(np.array([sim.steps]), [values[np.newaxis] for values in start])

    def drain(self) -> None:
        steps = np.arange(self._written + 1, self._sim.steps + 1)
        self._write(steps, [self._values(recording, len(steps)) for recording in self._recordings])
        for recording in self._recordings:
            recording.clear()
        self._written = self._sim.steps

    def _values(self, recording: Spikes | Trace, count: int) -> Floats:
        if isinstance(recording, Trace):
            return recording.values
        values = np.zeros((count, len(recording.counts)))
        values[recording.steps - self._written - 1, recording.neurons] = 1
        return values

    def _write(self, steps: Ids, values: list[Floats]) -> None:
        self._stream.write(number_lines(np.column_stack([steps, _times(steps, self._sim.dt), *values])).encode())


class SpikeRows(Output):
    """A row for each spike of any neuron."""

    def __init__(self, sim: Simulation, stream: BinaryIO) -> None:
        if not sim.neurons.spiking.any():
            raise InvalidValue("--spikes", "no neuron of this network spikes; use --csv for activations")
        self._dt, self._stream, self._spikes = sim.dt, stream, sim.record(sim.neurons, "spikes")
        self._endings = ["," + heading_line([name]) for name in self._spikes.names]
        stream.write(heading_line(["step", "time", "neuron"]).encode())

    def drain(self) -> None:
        steps, neurons = self._spikes.steps, self._spikes.neurons.tolist()
        lines = number_lines(np.column_stack([steps, _times(steps, self._dt)])).splitlines()
        self._stream.write("".join(line + self._endings[i] for line, i in zip(lines, neurons, strict=True)).encode())
        self._spikes.clear()


class Summary(Output):
    """The final values, and how fast what spikes has fired. With `named` recordings, only those."""

    def __init__(self, sim: Simulation, recordings: list[Spikes | Trace], named: bool) -> None:
        self._sim, self._start, self._recordings, self._named = sim, sim.steps, recordings, named
        self._counts = np.zeros(len(sim.neurons), np.int64)
        self._spikes = sim.record(sim.neurons, "spikes") if sim.neurons.spiking.any() else None

    def drain(self) -> None:
        if self._spikes is not None:
            self._counts += self._spikes.counts
            self._spikes.clear()

    def finish(self) -> None:
        sim = self._sim
        network = f"{counted(sim.neuron_count, 'neuron')} and {counted(sim.link_count, 'link')}"
        print(f"Ran {network} for {counted(sim.steps - self._start, 'step')}, to step {sim.steps:,} ({sim.time:g} s).")
        parts = [*([] if self._named else [self._usual_rates()]), *map(self._lines, self._recordings)]
        width = max(len(name) for lines in parts for name, _ in lines[:_SUMMARY_LINES])
        for lines in parts:
            for name, text in lines[:_SUMMARY_LINES]:
                print(f"{printable(name):{width}}  {text}")
            if len(lines) > _SUMMARY_LINES:
                print(f"({len(lines) - _SUMMARY_LINES:,} more; choose with --record, or write all with --csv)")

    def _lines(self, recording: Spikes | Trace) -> list[tuple[str, str]]:
        if not isinstance(recording, Spikes):
            return [(name, f"{value:.6g}") for name, value in zip(recording.names, recording.now(), strict=True)]
        names, ids = recording.names, recording.tap.ids
        whole = [(names[0].rpartition("[")[0] or "all", ids)] if len(ids) > 1 else []
        return self._rates([*whole, *zip(names, ids[:, np.newaxis], strict=True)])

    def _usual_rates(self) -> list[tuple[str, str]]:
        neurons = self._sim.neurons
        groups = [(group.name, group.neurons.ids) for group in self._sim.groups if group.neurons.spiking.any()]
        return self._rates([*groups, *((each.name, each.ids) for each in neurons[neurons.spiking & ~neurons.cells])])

    def _rates(self, named: list[tuple[str, Ids]]) -> list[tuple[str, str]]:
        ids, seconds = self._sim.neurons.ids, max(self._sim.steps - self._start, 1) * self._sim.dt
        counts = ((name, self._counts[np.searchsorted(ids, chosen)]) for name, chosen in named)
        return [
            (f"{name}.spikes", f"{own.sum():,} ({own.mean() / seconds:.4g} Hz{' a neuron' * (len(own) > 1)})")
            for name, own in counts
        ]


def _headings(recording: Spikes | Trace) -> list[str]:
    return [f"{name}.spikes" for name in recording.names] if isinstance(recording, Spikes) else recording.names


def _times(steps: Ids, dt: float) -> Floats:
    """Rounding to the decimals of dt gives 0.009, not 0.009000000000000001."""
    return np.round(steps * dt, len(np.format_float_positional(dt).partition(".")[2]))
