"""`simgui run`"""

import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from simgui.cli.files import STANDARD_OUTPUT, output, require_destination, tell_report
from simgui.cli.terminal import counted, printable, progress, tell
from simgui.errors import Diverged, FileError, InvalidValue
from simgui.formats.sheets import heading_line, number_lines
from simgui.simulation import Simulation, load, paths
from simgui.simulation.network import Neuron
from simgui.simulation.recording import Trace

_NUMBERS_AT_ONCE = 100_000
_SECONDS_AT_ONCE = 0.1
_MOST_STEPS = 10**15
_SUMMARY_LINES = 20


def execute(options: Namespace) -> None:
    require_destination(options.csv, options.file, options.world, options.save)
    require_destination(options.save, options.world)
    sim = _prepared(options)
    steps = sim.steps_in(options.seconds) if options.steps is None else options.steps
    if not 0 <= steps <= _MOST_STEPS:
        raise InvalidValue("steps", f"should be from 0 to {_MOST_STEPS:,}, not {steps:,}")
    traces = [paths.record(sim, path) for path in options.record]
    traces = traces or [sim.record(sim.neurons[~sim.neurons.cells]), sim.record(sim.world.creature)]

    rows_on_screen = options.csv == STANDARD_OUTPUT and sys.stdout.isatty()
    if options.csv is None:
        for trace in traces:
            trace.stop()
        for _ in _run_in_parts(sim, steps, most=steps, show_progress=True):
            pass
    else:
        with output(options.csv) as stream:
            divergence = _write_run(stream, sim, traces, steps, show_progress=not rows_on_screen)
        if divergence:
            raise divergence
    if options.save is not None:
        sim.save(options.save)
    if options.csv is None:
        _summarise(sim, traces, steps)


def _prepared(options: Namespace) -> Simulation:
    sim = load(options.file)
    if options.save == STANDARD_OUTPUT:
        raise FileError("--save needs the name of a file")
    if sim.files.path is None:  # an import or a world alone, which a saved network must not replace
        require_destination(options.save, options.file)
    reports = {options.file: sim.files.report}
    if options.world is not None:
        reports[options.world] = sim.world.open(options.world)
    if options.seed is not None:
        sim.seed = options.seed
    for path, value in options.set:
        paths.assign(sim, path, value)
    if options.save is None:
        sim.gauge.on = False  # nobody would see its dots
    for source, report in reports.items():
        tell_report(source, report)
    for path, _ in options.set:
        _warn_if_sensed(sim, path)
    return sim


def _warn_if_sensed(sim: Simulation, path: str) -> None:
    target, field = paths.resolve(sim, path)
    is_activation = isinstance(target, Neuron) and field in ("", "activation")
    if is_activation and sim.model.run.senses and target.sensor and target.sensor.effect == "set":
        tell(f"'{target.name}' is an input, so the world sets it at the first step; to prevent that, --set mode=none")


def _run_in_parts(sim: Simulation, steps: int, most: int, show_progress: bool) -> Iterator[None]:
    """Pauses after at most `most` steps, and often enough for the progress bar."""
    done, size = 0, 1
    with progress("Running", steps, wanted=show_progress and steps > 0) as show:
        while done < steps:
            started, size = time.monotonic(), min(size, most, steps - done)
            sim.run(size)
            yield
            done += size
            show(done)
            if time.monotonic() - started < _SECONDS_AT_ONCE:
                size *= 2


def _write_run(
    stream: BinaryIO, sim: Simulation, traces: list[Trace], steps: int, show_progress: bool
) -> Diverged | None:
    """A divergence is returned, not raised, so that the file with the rows before it is kept."""

    def write(numbers: np.ndarray, values: list[np.ndarray]) -> None:
        # Rounding to the decimals of dt gives 0.009, not 0.009000000000000001.
        decimals = len(np.format_float_positional(sim.dt).partition(".")[2])
        stream.write(number_lines(np.column_stack([numbers, np.round(numbers * sim.dt, decimals), *values])).encode())

    def drain() -> None:
        write(traces[0].steps, [trace.values for trace in traces])
        for trace in traces:
            trace.clear()

    names = ["step", "time", *(name for trace in traces for name in trace.names)]
    stream.write(heading_line(names).encode())
    write(np.array([sim.steps]), [trace.now()[np.newaxis] for trace in traces])
    try:
        for _ in _run_in_parts(sim, steps, max(1, _NUMBERS_AT_ONCE // len(names)), show_progress):
            drain()
    except Diverged as divergence:
        drain()
        return divergence
    return None


def _summarise(sim: Simulation, traces: list[Trace], steps: int) -> None:
    sizes = f"{counted(len(sim.neurons), 'neuron')} and {counted(sim.link_count, 'link')}"
    print(f"Ran {sizes} for {counted(steps, 'step')}, to step {sim.steps:,} ({sim.time:g} s).")
    shown = [list(zip(trace.names, trace.now(), strict=True)) for trace in traces]
    width = max(len(name) for pairs in shown for name, _ in pairs[:_SUMMARY_LINES])
    for pairs in shown:
        for name, value in pairs[:_SUMMARY_LINES]:
            print(f"{printable(name):{width}}  {value:.6g}")
        if len(pairs) > _SUMMARY_LINES:
            print(f"({len(pairs) - _SUMMARY_LINES:,} more; choose with --record, or write all with --csv)")
