"""`simgui run`"""

import sys
import time
from argparse import Namespace
from contextlib import ExitStack

import numpy as np

from simgui.cli.files import (
    STANDARD_OUTPUT,
    matching,
    output,
    require_destination,
    require_saveable,
    tell_report,
    write,
)
from simgui.cli.results import Output, SpikeRows, StepRows, Summary
from simgui.cli.terminal import progress, tell, tell_cautions
from simgui.editing import paths
from simgui.editing.neurons import Neuron
from simgui.editing.recording import Spikes, Trace
from simgui.environments.smell.parts import CREATURES
from simgui.errors import Diverged, FileError, InvalidValue
from simgui.formats.sheets import sheet_text
from simgui.progress import followed
from simgui.rules import Population
from simgui.simulation import Simulation, load
from simgui.wording import counted
lazy from simgui.cli.sweep import measure_files

_SECONDS_AT_ONCE = 0.1
_MOST_STEPS = 10**15


def execute(options: Namespace) -> int:
    options.files = matching(options.files)
    options.file = options.files[0]
    if options.episodes is not None:
        _run_episodes(options)
    elif len(options.files) > 1 or options.measure:
        return measure_files(options)
    else:
        _run_one(options)
    return 0


def _run_episodes(options: Namespace) -> None:
    if unfit := [f"--{name}" for name in ("measure", "record", "spikes") if getattr(options, name)]:
        raise InvalidValue(unfit[0], "goes with --steps or --seconds, not with --episodes")
    if len(options.files) > 1:
        raise InvalidValue("--episodes", "takes one file")
    require_destination(options.csv, options.file, options.world, options.save, kind="table")
    sim, count = _prepared(options), options.episodes
    with (
        progress("Running", count, wanted=count > 0) as show,
        followed(lambda share: show(round(count * (share or 0)))),
    ):
        returns = sim.run_episodes(count)
    if options.csv is not None:
        log = sim.episode_log.episodes
        rows = [log[name][len(log) - count :] for name in ("number", "step", "moves", "reward")]
        write(options.csv, sheet_text(["episode", "step", "moves", "reward"], np.column_stack(rows)))
    if options.save is not None:
        sim.save(options.save)
    if options.csv is None:
        print(f"Ran {counted(count, 'episode')}, to step {sim.steps:,}.")
        tenth = -(-count // 10)
        for word, part in (("first", returns[:tenth]), ("last", returns[-tenth:])) if count else ():
            print(f"Mean reward of the {word} {tenth:,}: {part.mean():.6g}")


def _run_one(options: Namespace) -> None:
    require_destination(options.csv, options.file, options.world, options.save, kind="table")
    require_destination(options.spikes, options.file, options.world, options.save, options.csv, kind="table")
    if options.spikes == options.csv == STANDARD_OUTPUT:
        raise FileError("--csv and --spikes cannot both go to standard output")
    sim = _prepared(options)
    steps = sim.steps_in(options.seconds) if options.steps is None else options.steps
    if not 0 <= steps <= _MOST_STEPS:
        raise InvalidValue("steps", f"should be from 0 to {_MOST_STEPS:,}, not {steps:,}")
    recordings = [each for path in options.record for each in paths.record_each(sim, path, options.synapse)]
    recordings = recordings or _usual_recordings(sim, options.synapse)
    if options.csv is not None and not options.record:
        _tell_left_out(sim)
    destinations = (options.csv, options.spikes)
    show_progress = not (STANDARD_OUTPUT in destinations and sys.stdout.isatty())

    divergence = None
    with ExitStack() as files:
        outputs: list[Output] = []
        if options.csv is not None:
            outputs.append(StepRows(sim, recordings, files.enter_context(output(options.csv))))
        else:
            for recording in recordings:
                recording.stop()
        if options.spikes is not None:
            outputs.append(SpikeRows(sim, files.enter_context(output(options.spikes))))
        if options.csv is None and options.spikes != STANDARD_OUTPUT:
            outputs.append(Summary(sim, recordings, named=bool(options.record)))
        try:
            _run_in_parts(sim, steps, outputs, show_progress)
        except Diverged as error:
            divergence = error  # raised once the files with the rows before it are complete
    if divergence:
        raise divergence
    if options.save is not None:
        sim.save(options.save)
    for each in outputs:
        each.finish()


def _usual_recordings(sim: Simulation, synapse: float) -> list[Spikes | Trace]:
    wholes = [paths.record(sim, group.name, synapse) for group in sim.groups if "value" in group.state]
    creatures = [sim.record(name) for name in sim.model.names_of("creatures", sim.model[CREATURES].ids)]
    return [sim.record(sim.neurons[~sim.neurons.cells]), *wholes, *creatures]


def _tell_left_out(sim: Simulation) -> None:
    if names := [group.name for group in sim.groups if isinstance(group.role, Population)]:
        tell(f"a population gets columns only when it is named, as in --record {names[0]}")


def _prepared(options: Namespace) -> Simulation:
    sim = load(options.file)
    sim.timeline.budget = 0
    require_saveable(options.save, sim, options.file, options.world)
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
    tell_cautions(sim.cautions)
    return sim


def _warn_if_sensed(sim: Simulation, path: str) -> None:
    target, field = paths.resolve(sim, path)
    is_activation = isinstance(target, Neuron) and field in ("", "activation")
    if is_activation and sim.model.run.senses and target.sensor and target.sensor.effect == "set":
        tell(f"'{target.name}' is an input, so the world sets it at the first step; to prevent that, --set mode=none")


def _run_in_parts(sim: Simulation, steps: int, outputs: list[Output], show_progress: bool) -> None:
    """Pauses often enough for the progress bar, and for the outputs to hold little."""
    done, size = 0, 1
    with progress("Running", steps, wanted=show_progress and steps > 0) as show:
        while done < steps:
            started, size = time.monotonic(), min(size, steps - done, *(each.most_steps for each in outputs))
            try:
                sim.run(size)
            finally:
                for each in outputs:
                    each.drain()
            done += size
            show(done)
            if time.monotonic() - started < _SECONDS_AT_ONCE:
                size *= 2
