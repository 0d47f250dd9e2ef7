"""The rollout runner: many measured runs of one simulation, on one engine."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from simgui import rules
from simgui.editing import paths
from simgui.engine.replay import Replay
from simgui.environments.smell.placing import scatter
from simgui.errors import InvalidValue, SimguiError
from simgui.measures import Measure, parse
from simgui.model import Model
from simgui.model.snapshot import Snapshot
from simgui.model.sweep import Sweep
from simgui.progress import pieces
from simgui.simulation import Simulation

_NUMBERS_AT_ONCE = 1_000_000


@dataclass
class Outcome:
    values: dict[str, float] = field(default_factory=dict)
    """By measure. One that could not be taken is left out."""
    problem: str = ""
    cautions: Sequence[str] = ()


class Rollout:
    """A run of `sim` from its present moment, with the measures and duration of `settings`.

    While it is `repeatable`, `restore` and then `run` cost little more than the steps. Between the two, weights and
    other live values may be written in place.
    """

    def __init__(self, sim: Simulation, settings: Sweep) -> None:
        self._sim, self._steps = sim, steps_of(sim, settings)
        self._measures, self._problems = dict[str, Measure](), list[str]()
        for text in settings.measures:
            try:
                kind, of = parse(text)
                self._measures[text] = kind(sim, of, self._steps)
            except SimguiError as error:
                self._problems.append(f"{text}: {error}")
        self._stretch = max(1, _NUMBERS_AT_ONCE // sum((each.width for each in self._measures.values()), 1))
        self._replay, self._cautions = Replay(sim.engine, [trace.tap for trace in sim.traces]), sim.cautions
        self.repeatable = all(measure.repeatable for measure in self._measures.values())
        self.follows_seed = self._replay.follows_seed
        """Whether `restore` can change the seed."""

    def restore(self, seed: int | None = None) -> None:
        """Go back to the start."""
        self._replay.restore(seed)
        for trace in self._sim.traces:
            trace.clear()
        for measure in self._measures.values():
            measure.restart()

    def run(self) -> Outcome:
        """Run, and take each measure. One that fails spoils no other. Raises `Diverged` if the network does."""
        for done in range(0, self._steps, self._stretch):
            for piece in pieces(min(self._stretch, self._steps - done)):
                self._replay.run(piece)
            for measure in self._measures.values():
                measure.take()
        values, problems = {}, list(self._problems)
        for text, measure in self._measures.items():
            try:
                if not math.isfinite(value := float(measure.value())):
                    raise InvalidValue("", "is not finite")
                values[text] = value
            except SimguiError as error:
                problems.append(f"{text}: {error}")
        return Outcome(values, "; ".join(problems), self._cautions)


class RolloutRunner:
    """Runs `model`, which it takes for its own, with one set of paths changed to different values and seeds.

    Each run gives what it would on a fresh copy. The engine is lowered again only where a change calls for it.
    """

    def __init__(self, model: Model, settings: Sweep) -> None:
        self.sim, self._settings = _quiet(Simulation(model=model)), settings
        with suppress(SimguiError):  # a run's own changes may yet make it runnable
            self.sim.engine.ready(())  # lowering arranges the rows, which restoring would otherwise undo each time
        self._original = Snapshot(model)
        self._prepared: tuple[str, int | None, Rollout] | None = None
        """The changes, the seed if that cannot be exchanged, and the rollout."""

    def prepared(self, changes: Mapping[str, Any], seed: int) -> Rollout:
        """The rollout for these values, by path, and this seed, standing at its start."""
        sim, key = self.sim, repr(changes)
        if self._prepared and self._prepared[0] == key and self._prepared[1] in (None, seed):
            self._prepared[2].restore(seed)
            return self._prepared[2]
        self._prepared = None
        self._original.restore(sim.model)
        sim.traces.clear()
        sim.history.clear()
        seed_uses = sim.model.seed_uses
        set_up(sim, self._settings, changes, seed)
        any_seed = sim.model.seed_uses == seed_uses and not sim.model.groups["damage"].any()
        rollout = Rollout(sim, self._settings)
        if rollout.repeatable and all(map(_is_plain, changes.values())):
            self._prepared = key, None if any_seed and rollout.follows_seed else seed, rollout
        return rollout

    def run(self, changes: Mapping[str, Any], seed: int) -> Outcome:
        return self.prepared(changes, seed).run()


def set_up(sim: Simulation, settings: Sweep, changes: Mapping[str, Any], seed: int) -> None:
    """Make the edits that come before one run."""
    sim.seed = seed
    if settings.reset:
        sim.reset()
    if settings.random_start:
        scatter(sim)
    if settings.random_tuning:
        _retune(sim)
    if settings.random_wiring:
        _rewire(sim)
    for path, value in changes.items():
        paths.assign(sim, path, value)


def measured(sim: Simulation, settings: Sweep) -> Outcome:
    """One rollout of a simulation as it stands. It loses its plots, and its gauge is switched off."""
    return Rollout(_quiet(sim), settings).run()


def steps_of(sim: Simulation, settings: Sweep) -> int:
    return round(settings.duration) if settings.unit == "steps" else sim.steps_in(settings.duration)


def _quiet(sim: Simulation) -> Simulation:
    sim.gauge.on, sim.timeline.budget = False, 0
    for plot in list(sim.plots):
        plot.remove()
    return sim


def _is_plain(value: object) -> bool:
    """Whether its repr tells it from every other value."""
    return all(map(_is_plain, value)) if isinstance(value, list | tuple) else isinstance(value, int | float | str)


def _retune(sim: Simulation) -> None:
    for group in sim.groups:
        if isinstance(group.role, rules.Ensemble):
            group.seed = sim.model.key(f"tuning {group.name}") % 10**9


def _rewire(sim: Simulation) -> None:
    for projection in sim.projections[~sim.projections.mapped]:
        if projection.pattern == "random":
            projection.set(pattern="random")
        elif not isinstance(projection.distribution, rules.Same | None):
            projection.set(distribution=projection.distribution)
