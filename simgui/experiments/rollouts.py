"""The rollout runner: many measured runs of one simulation, on one engine."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from simgui import rules
from simgui.editing import paths
from simgui.editing.links import Links
from simgui.editing.patterns import DRAWN
from simgui.engine.replay import Replay
from simgui.environments.smell.placing import scatter
from simgui.errors import InvalidValue, SimguiError
from simgui.experiments.plans import Sweep
from simgui.measures import Measure, parse
from simgui.model import Model
from simgui.model.columns import Ids
from simgui.model.snapshot import Snapshot
from simgui.progress import pieces
from simgui.simulation import Simulation

_NUMBERS_AT_ONCE = 1_000_000
_WORK_AT_ONCE = 200_000
"""Neurons and links times steps that take no time worth reporting on."""


@dataclass
class Outcome:
    values: dict[str, float] = field(default_factory=dict)
    """By measure. One that could not be taken is left out."""
    problem: str = ""
    cautions: Sequence[str] = ()


class Rollout:
    """A run of `sim` from its present moment, with the measures and duration of `settings`.

    While it is `repeatable`, `restore` and then `run` cost little more than the steps. Between the two, weights and
    other live values may be written in place. It stops early once so many `episodes` have ended, unless that is 0.
    Its measures are told whether they are `selecting` networks.
    """

    def __init__(self, sim: Simulation, settings: Sweep, episodes: int = 0, *, selecting: bool = False) -> None:
        self._sim, self._steps, self._episodes = sim, steps_of(sim, settings), episodes
        self._measures, self.problems = dict[str, Measure](), list[str]()
        for text in settings.measures:
            try:
                kind, of = parse(text)
                self._measures[text] = kind(sim, of, self._steps)
                self._measures[text].selecting = selecting
            except SimguiError as error:
                self.problems.append(f"{text}: {error}")
        self._stretch = max(1, _NUMBERS_AT_ONCE // sum((each.width for each in self._measures.values()), 1))
        self.replay, self.cautions = Replay(sim.engine, [trace.tap for trace in sim.traces], episodes), sim.cautions
        self._piece = max(1, _WORK_AT_ONCE // self.replay.work)
        self.repeatable = all(measure.repeatable for measure in self._measures.values())
        self.follows_seed = self.replay.follows_seed
        """Whether `restore` can change the seed."""

    def restore(self, seed: int | None = None) -> None:
        """Go back to the start."""
        self.replay.restore(seed)
        for trace in self._sim.traces:
            trace.clear()
        for measure in self._measures.values():
            measure.restart()

    def run(self) -> Outcome:
        """Run, and take each measure. One that fails spoils no other. Raises `Diverged` if the network does."""
        ended = False
        for done in range(0, self._steps, self._stretch):
            for piece in pieces(min(self._stretch, self._steps - done), self._piece):
                self.replay.run(piece)
                if ended := self._episodes > 0 and self.replay.ended:
                    break
            for measure in self._measures.values():
                measure.take()
            if ended:
                break
        values, problems = {}, list(self.problems)
        for text, measure in self._measures.items():
            try:
                if not math.isfinite(value := float(measure.value())):
                    raise InvalidValue("", "is not finite")
                values[text] = value
            except SimguiError as error:
                problems.append(f"{text}: {error}")
        return Outcome(values, "; ".join(problems), self.cautions)


class _Prepared(NamedTuple):
    key: str
    seed: int | None
    """If it cannot be exchanged."""
    rollout: Rollout
    weights: dict[str, Ids]
    """By path, the rows of links whose weight is written in place."""


class RolloutRunner:
    """Runs `model`, which it takes for its own, with one set of paths changed to different values and seeds.

    Each run gives what it would on a fresh copy. The engine is lowered again only where a change calls for it.
    """

    def __init__(self, model: Model, settings: Sweep, episodes: int = 0, *, selecting: bool = False) -> None:
        self.sim, self._settings, self._episodes = _quiet(Simulation(model=model)), settings, episodes
        self._selecting, self.by_chance = selecting, True
        """Whether the seed may bear on the rollout that was last prepared."""
        with suppress(SimguiError):  # a run's own changes may yet make it runnable
            self.sim.engine.ready(())  # lowering arranges the rows, which restoring would otherwise undo each time
        self._original = Snapshot(model)
        self._prepared: _Prepared | None = None

    def prepared(self, changes: Mapping[str, object], seed: int) -> Rollout:
        """The rollout for these values, by path, and this seed, standing at its start."""
        if (last := self._prepared) and last.key == _key(changes, last.weights) and last.seed in (None, seed):
            last.rollout.restore(seed)
            for path, rows in last.weights.items():
                for column in ("weight", "start_weight"):
                    self.sim.model.links[column][rows] = changes[path]
            return last.rollout
        rollout, any_seed = self._set_up(changes, seed)
        if rollout.repeatable and all(map(_is_plain, changes.values())):
            weights = _weights_among(self.sim, changes)
            self._prepared = _Prepared(
                _key(changes, weights), None if any_seed and rollout.follows_seed else seed, rollout, weights
            )
        return rollout

    def edited(self, edit: Callable[[Simulation], None], seed: int) -> Rollout:
        """As `prepared`, for changes that have no paths. It sets all up afresh each time."""
        return self._set_up({}, seed, edit)[0]

    def _set_up(
        self, changes: Mapping[str, object], seed: int, edit: Callable[[Simulation], None] = lambda sim: None
    ) -> tuple[Rollout, bool]:
        """Also returns whether the edits would be the same for any seed."""
        sim, self._prepared = self.sim, None
        self._original.restore(sim.model)
        sim.traces.clear()
        sim.history.clear()
        seed_uses = sim.model.seed_uses
        set_up(sim, self._settings, changes, seed)
        edit(sim)
        any_seed = sim.model.seed_uses == seed_uses and not sim.model.groups["damage"].any()
        rollout = Rollout(sim, self._settings, self._episodes, selecting=self._selecting)
        self.by_chance = not any_seed or rollout.replay.by_chance
        return rollout, any_seed

    def run(self, changes: Mapping[str, object], seed: int) -> Outcome:
        """One measured run with these values, by path, and this seed."""
        return self.prepared(changes, seed).run()


def set_up(sim: Simulation, settings: Sweep, changes: Mapping[str, object], seed: int) -> None:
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


def _weights_among(sim: Simulation, changes: Mapping[str, object]) -> dict[str, Ids]:
    """The paths that give single links a weight. Only those after all other changes, which might overrule them."""
    found = {}
    for path, value in reversed(dict(changes).items()):
        if not _is_weight(value) or "." in path.removesuffix(".weight"):
            break
        if not isinstance(things := paths.resolve(sim, path)[0], Links):
            break
        found[path] = sim.model.links.rows(things.ids)
    return dict(reversed(found.items()))


def _key(changes: Mapping[str, object], weights: Mapping[str, Ids]) -> str:
    return repr({path: None if path in weights and _is_weight(value) else value for path, value in changes.items()})


def _is_weight(value: object) -> bool:
    """Any other is left to the edit, which may refuse it."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= 1e6


def _is_plain(value: object) -> bool:
    """Whether its repr tells it from every other value."""
    return all(map(_is_plain, value)) if isinstance(value, list | tuple) else isinstance(value, int | float | str)


def _retune(sim: Simulation) -> None:
    for group in sim.groups:
        if isinstance(group.role, rules.Ensemble):
            group.seed = sim.model.key(f"tuning {group.name}") % 10**9


def _rewire(sim: Simulation) -> None:
    for projection in sim.projections[~sim.projections.derived]:
        if projection.pattern in DRAWN:
            projection.set(pattern=projection.pattern)
            continue
        for name in ("distribution", "weight_formula", "delay_distribution", "delay_formula"):
            if (rule := projection.get(name)) and not isinstance(rule, rules.Same):
                projection.set(**{name: rule})
