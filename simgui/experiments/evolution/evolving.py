"""Evolution from Python."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from simgui.editing import paths
from simgui.editing.handles import Rows
from simgui.editing.handles import Settings as SettingsHandle
from simgui.errors import Caution, InvalidValue
from simgui.experiments.evolution.evolution import Evolution
from simgui.experiments.evolution.saving import SETTINGS
from simgui.experiments.plans import Parameter
from simgui.model.environment import DEFAULT_KIND
from simgui.simulation import Simulation

Varied = str | Rows | Sequence[str | Rows] | Mapping[str, Any]


def evolve(
    sim: Simulation,
    fitness: str | None = None,
    *,
    vary: Varied | None = None,
    seconds: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int], object] = lambda done: None,
    **settings: Any,
) -> Evolution:
    """Breed better versions of a network, and put the best into `sim` as one edit.

    What is not given comes from the settings that are saved with `sim`. An interruption keeps the best so far.

    Parameters
    ----------
    fitness
        A measure such as "reward" or "gap:cell.voltage, data", or a formula such as "eaten - 0.01 * distance".
    vary
        Paths or handles, or {path: (lowest, highest)}. By default all weights and biases vary.
    seconds
        How long a run lasts at most, in place of `steps`.
    workers, scheduler
        How many processes to use, or a Dask scheduler's address. The result does not depend on them.
    progress
        Hears how many networks have been tried, after each generation.
    settings
        Any of evaluations, goal, grow, most_neurons, recurrent, creature, steps, episodes, starts, random_start,
        fresh_starts, population and spread.

    Returns
    -------
    Evolution
        With the best network's `fitness` on fresh starts, and the number of `evaluations`.
    """
    if not isinstance(sim, Simulation):
        raise InvalidValue("sim", "should be a simulation; open a file with simgui.load")
    if fitness is not None:
        settings["fitness"] = fitness
    if vary is not None:
        settings["parameters"] = _parameters(vary)
    if seconds is not None:
        if "steps" in settings:
            raise InvalidValue("", "give either steps or seconds")
        settings["steps"] = max(1, sim.steps_in(seconds))
    evolution = Evolution(sim, sim.model[SETTINGS].replace(**settings))
    try:
        evolution.run(workers=workers, scheduler=scheduler, progress=progress)
    except KeyboardInterrupt:
        if not evolution.generations:
            raise
        warnings.warn(f"interrupted after {evolution.evaluations:,} networks; .run() carries on", stacklevel=2)
        evolution.conclude()
    evolution.keep_in(sim)
    for caution in evolution.cautions:
        warnings.warn(caution, Caution, stacklevel=2)
    return evolution


class _Saved(SettingsHandle):
    def unused(self) -> set[str]:
        smells = self.sim.environment.kind == DEFAULT_KIND
        alone = not smells or len(self.sim.world.creatures) == 1
        return ({"creature"} if alone and not self.spec.creature else set()) | {
            "episodes" if smells else "random_start"
        }


def settings_of(sim: Simulation) -> SettingsHandle:
    """The settings that are saved with the simulation, to read and set."""
    return _Saved(sim, SETTINGS.name)


def _parameters(vary: Varied) -> list[Parameter]:
    if isinstance(vary, str | Rows):
        vary = [vary]
    if not isinstance(vary, Mapping | list | tuple) or not all(isinstance(each, str | Rows) for each in vary):
        raise InvalidValue("vary", 'should be paths, or ranges as in {"a.rule.decay": (0, 1)}')
    found = []
    for thing in vary:
        limits = vary[thing] if isinstance(vary, Mapping) else None
        text = (
            "; ".join(map(str, limits)) if isinstance(limits, list | tuple) else "" if limits is None else str(limits)
        )
        found.append(Parameter(path=thing if isinstance(thing, str) else paths.path_of(thing), values=text))
    return found
