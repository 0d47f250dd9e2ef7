"""Sweeps from Python."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from simgui.editing import paths
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons
from simgui.errors import Caution, InvalidValue
from simgui.experiments.plans import Parameter, Sweep
from simgui.experiments.results import Results
from simgui.experiments.saving import SWEEP
from simgui.formats import disk
from simgui.measures import offered, parse
from simgui.simulation import Simulation, load
from simgui.training.measures import Accuracy, TableError


def sweep(
    sim: Simulation | disk.PathLike,
    parameters: Mapping[str, Any] | None = None,
    measures: str | Sequence[str] | None = None,
    *,
    steps: int | None = None,
    seconds: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    csv: disk.PathLike | None = None,
    progress: Callable[[int], object] = lambda done: None,
    **settings: Any,
) -> Results:
    """Run copies of a simulation with every combination of some values, and measure each.

    What is not given comes from the sweep that is saved with `sim`. An interruption returns the rows that are done.

    Args:
        sim: A simulation, a file or the name of an example. It is not changed.
        parameters: By path, its values: a list, or text such as "0 to 1 by 0.25".
        measures: Such as "eaten" or "rate:cells".
        steps, seconds: How long each run lasts, in either.
        workers, scheduler: How many processes to use, or a Dask scheduler's address.
        csv: A file that gets each row as it finishes.
        progress: Gets how many runs are done.
        **settings: Any of seeds, random_start, random_tuning, random_wiring and reset.
    """
    sim = sim if isinstance(sim, Simulation) else load(sim)
    if not isinstance(parameters, Mapping | None) or not all(isinstance(path, str) for path in parameters or ()):
        raise InvalidValue("parameters", 'should give the values for each path, as in {"a->b": [0, 0.5, 1]}')
    if measures is not None:
        settings["measures"] = [measures] if isinstance(measures, str) else measures
    results = Results(sim, sim.model[SWEEP].replace(**settings | duration(steps, seconds)), parameters)
    try:
        results.run(workers=workers, scheduler=scheduler, csv=csv, progress=progress)
    except KeyboardInterrupt:
        warnings.warn(f"interrupted after {len(results):,} of {results.total:,} runs; .run() carries on", stacklevel=2)
    for remark in results.remarks:
        warnings.warn(remark, Caution if remark in results.cautions else UserWarning, stacklevel=2)
    return results


def duration(steps: int | None, seconds: float | None) -> dict[str, Any]:
    """The settings for whichever is given."""
    if steps is not None and seconds is not None:
        raise InvalidValue("", "give either steps or seconds")
    if seconds is not None:
        return {"duration": seconds, "unit": "seconds"}
    return {} if steps is None else {"duration": steps, "unit": "steps"}


def damage_sweep(things: Rows) -> Sweep:
    """The saved sweep, but over how much of these is lesioned, and with a measure if it had none."""
    sim = things.sim
    size = len(Neurons.of(sim, things) if things.table_name == "groups" else things)
    parameter = Parameter(path=f"{paths.path_of(things)}.damage", values=f"0 to 1 in {min(size, 10) + 1}")
    settings = sim.model[SWEEP].replace(parameters=[parameter])
    if settings.measures or not (best := offered(sim)[:1]):
        return settings
    needs_no_run = parse(best[0])[0] in (Accuracy, TableError)
    return settings.replace(measures=best, duration=0 if needs_no_run else settings.duration)
