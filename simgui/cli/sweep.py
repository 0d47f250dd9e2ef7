"""`simgui sweep`, and `simgui run` when it measures"""

from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from simgui.cli.files import (
    STANDARD_OUTPUT,
    require_destination,
    require_picture,
    require_saveable,
    tell_report,
    write,
)
from simgui.cli.terminal import printable, progress, tell, tell_cautions
from simgui.editing import paths
from simgui.errors import InvalidValue
from simgui.experiments import Results
from simgui.experiments.plans import Sweep
from simgui.experiments.rollouts import Outcome
from simgui.experiments.runs import FileRun
from simgui.experiments.saving import SWEEP
from simgui.experiments.sweeping import duration
from simgui.experiments.tables import aligned, csv_line
from simgui.experiments.workers import outcomes
from simgui.formats import read
from simgui.measures import parse
from simgui.simulation import load
lazy from simgui.gui.portraits import save_chart


def execute(options: Namespace) -> int:
    require_destination(options.csv, options.file, options.plot, kind="table")
    require_picture(options.plot, options.file)
    sim = load(options.file)
    require_saveable(options.save, sim, options.file, options.csv, options.plot)
    tell_report(options.file, sim.files.report)
    if options.set and sim.steps and sim.sweep.reset:
        sim.reset()  # or each run's own Reset would take back what is set
    for path, value in options.set:
        paths.assign(sim, path, value)
    sim.sweep.set(**_changes(options))
    results = Results(sim, sim.model[SWEEP])
    csv = None if options.csv == STANDARD_OUTPUT else options.csv
    try:
        with progress("Sweeping", results.total) as show:
            results.run(workers=options.workers, scheduler=options.scheduler, csv=csv, progress=show)
    finally:  # also after an interruption
        if len(results) and options.save is not None:
            results.keep_in(sim)
            sim.save(options.save)
        if len(results) and options.csv == STANDARD_OUTPUT:
            write(STANDARD_OUTPUT, results.csv())
        elif len(results):
            _print(results.summary())
    for remark in results.remarks:
        if remark not in results.cautions:
            tell(remark)
    tell_cautions(results.cautions)
    if options.plot is not None:
        save_chart(results.chart(), options.plot)
    return int(bool(results.problems))


def measure_files(options: Namespace) -> int:
    """A row for each file. One that cannot be read or run has the reason in its row."""
    if unfit := [name for name in ("record", "spikes", "save") if getattr(options, name)]:
        raise InvalidValue(
            f"--{unfit[0]}", "takes one file and no --measure; for a last value use --measure final:NAME"
        )
    require_destination(options.csv, *options.files, options.world, kind="table")
    settings = Sweep(measures=options.measure, **duration(options.steps, options.seconds))
    for measure in settings.measures:
        parse(measure)
    if options.world is not None:
        read(options.world)
    world = options.world and _anchored(options.world)
    works = [FileRun(_anchored(file), settings, world, options.seed, options.set) for file in options.files]
    done: dict[int, Outcome] = {}
    try:
        with (
            progress("Running", len(works)) as show,
            closing(outcomes(enumerate(works), workers=options.workers)) as finishing,
        ):
            for number, outcome in finishing:
                done[number] = outcome
                show(len(done))
    finally:
        if done:
            _tabulate(options, [(options.files[number], done[number]) for number in sorted(done)])
    tell_cautions(f"{options.files[number]}: {text}" for number in sorted(done) for text in done[number].cautions)
    if failed := sum(bool(outcome.problem) for outcome in done.values()):
        tell(f"{failed:,} of {len(done):,} files had a problem")
    return int(bool(failed))


def _tabulate(options: Namespace, found: list[tuple[str, Outcome]]) -> None:
    names = dict.fromkeys(["neurons", "links", *options.measure, *(name for _, each in found for name in each.values)])
    rows = [["file", *names, "problem"]]
    for file, outcome in found:
        problem = outcome.problem.removeprefix(f"{_anchored(file)}: ")
        rows.append([file, *(outcome.values.get(name, "") for name in names), problem])
    if options.csv is None:
        _print(rows)
    else:
        write(options.csv, "".join(map(csv_line, rows)))


def _changes(options: Namespace) -> dict[str, Any]:
    changes = duration(options.steps, options.seconds)
    if options.vary:
        changes["parameters"] = [{"path": path.strip(), "values": values} for path, values in options.vary]
    if options.measure:
        changes["measures"] = options.measure
    if options.seeds is not None:
        changes["seeds"] = options.seeds
    if options.random:
        changes |= {f"random_{word}": word in options.random for word in ("start", "tuning", "wiring")}
    return changes


def _anchored(source: str) -> str:
    """A worker may stand in another folder. The name of an example stays as it is."""
    return str(Path(source).absolute()) if Path(source).exists() else source


def _print(rows: Sequence[Sequence[object]]) -> None:
    print("\n".join(map(printable, aligned(rows))))
