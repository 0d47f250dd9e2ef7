"""One run: how its simulation is made, and how it is measured. Workers and the window share this."""

import math
import pickle
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import cloudpickle
import numpy as np

from simgui.errors import FileError, InvalidValue, SimguiError
from simgui.experiments.measures import Measure, offered, parse
from simgui.model.groups import Decoders
from simgui.model.sweep import Sweep
from simgui.model.world import WALL_RADIUS
from simgui.rules import Same
from simgui.simulation import Simulation, load, paths
from simgui.simulation.spare import bare

_NUMBERS_AT_ONCE = 1_000_000
_PLACES_TRIED = 200


@dataclass
class Outcome:
    values: dict[str, float] = field(default_factory=dict)
    """By measure. One that could not be taken is left out."""
    problem: str = ""
    cautions: Sequence[str] = ()


@dataclass(frozen=True)
class Run:
    changes: dict[str, Any]
    seed: int
    settings: Sweep

    def simulation(self, snapshot: bytes) -> Simulation:
        """As it stands before its first step. `snapshot` is from `snapshot_of`, never from a file."""
        sim = Simulation(model=pickle.loads(snapshot))
        sim.seed = self.seed
        if self.settings.reset:
            sim.reset()
        if self.settings.random_start:
            scatter(sim)
        if self.settings.random_tuning:
            _retune(sim)
        if self.settings.random_wiring:
            _rewire(sim)
        for path, value in self.changes.items():
            paths.assign(sim, path, value)
        return sim

    def __call__(self, snapshot: bytes) -> Outcome:
        return measured(self.simulation(snapshot), self.settings)


@dataclass(frozen=True)
class FileRun:
    """A file as it was handed in. Without measures it takes those saved in it, or else the one that suits it."""

    source: str
    settings: Sweep
    world: str | None = None
    seed: int | None = None
    changes: Sequence[tuple[str, Any]] = ()

    def __call__(self, _snapshot: bytes) -> Outcome:
        sim = load(self.source)
        if self.world is not None:
            sim.world.open(self.world)
        if self.seed is not None:
            sim.seed = self.seed
        for path, value in self.changes:
            paths.assign(sim, path, value)
        sizes = {"neurons": float(sim.neuron_count), "links": float(sim.link_count)}
        measures = self.settings.measures or sim.model.sweep.measures or offered(sim)[:1]
        outcome = measured(sim, self.settings.replace(measures=measures))
        return Outcome(sizes | outcome.values, outcome.problem, outcome.cautions)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        """Functions that were given in Python go along, so that a run can solve for them again."""
        if isinstance(thing, Decoders):
            return Decoders, (thing.values, thing.function)
        return super().reducer_override(thing)


def snapshot_of(sim: Simulation) -> bytes:
    try:
        with tempfile.TemporaryFile() as file:  # unlike copying in memory, this lets the window's thread go on
            _Pickler(file).dump(bare(sim.model))
            file.seek(0)
            return file.read()
    except OSError as error:
        raise no_room(error) from None
    except (pickle.PicklingError, TypeError) as error:
        raise SimguiError(f"a Python function cannot be sent to the workers ({error}); type it as a formula") from None


def no_room(error: OSError) -> FileError:
    return FileError(f"the network could not be copied to the temporary folder: {error.strerror or error}")


def steps_of(sim: Simulation, settings: Sweep) -> int:
    return round(settings.duration) if settings.unit == "steps" else sim.steps_in(settings.duration)


def measured(sim: Simulation, settings: Sweep) -> Outcome:
    """Run it, and take each measure. One that fails spoils no other."""
    sim.gauge.on, sim.timeline.budget = False, 0
    for plot in list(sim.plots):
        plot.remove()
    steps, measures, problems = steps_of(sim, settings), dict[str, Measure](), []
    for text in settings.measures:
        try:
            kind, of = parse(text)
            measures[text] = kind(sim, of, steps)
        except SimguiError as error:
            problems.append(f"{text}: {error}")
    stretch = max(1, _NUMBERS_AT_ONCE // sum((measure.width for measure in measures.values()), 1))
    for done in range(0, steps, stretch):
        sim.run(min(stretch, steps - done))
        for measure in measures.values():
            measure.take()
    values = {}
    for text, measure in measures.items():
        try:
            if not math.isfinite(value := float(measure.value())):
                raise InvalidValue("", "is not finite")
            values[text] = value
        except SimguiError as error:
            problems.append(f"{text}: {error}")
    return Outcome(values, "; ".join(problems), sim.cautions)


def scatter(sim: Simulation) -> None:
    """Put each creature at a random place that is clear of everything else, facing a random way.

    Where the creatures stood before has no bearing on it.
    """
    world, random = sim.world, np.random.default_rng(sim.model.key("start"))
    for done, creature in enumerate(world.creatures):
        size = np.array([world.width, world.height])
        margin = np.minimum(creature.radius, size / 2)
        places = random.uniform(margin, size - margin, (_PLACES_TRIED, 2)) @ np.array([1, 1j])
        room = _room(sim, places, world.creatures[:done]) - creature.radius
        place = places[np.minimum(room, 0).argmax()]  # the first that is clear, or else the least crowded
        creature.set(x=place.real, y=place.imag, heading=random.uniform(0, 360))


def _room(sim: Simulation, places: Any, others: Any) -> Any:
    """How far each place, a complex number, is from the edge of the nearest object, wall or one of these creatures."""
    world, places = sim.world, places[:, np.newaxis]
    gaps = [np.abs(places - (each.x + 1j * each.y)) - each.radius for each in (world.objects, others)]
    starts = world.walls.x1 + 1j * world.walls.y1
    spans = world.walls.x2 + 1j * world.walls.y2 - starts
    along = ((places - starts) * spans.conj()).real / np.maximum(np.abs(spans) ** 2, 1e-12)
    gaps.append(np.abs(places - starts - along.clip(0, 1) * spans) - WALL_RADIUS)
    return np.hstack(gaps).min(axis=1, initial=np.inf)


def _retune(sim: Simulation) -> None:
    for group in sim.groups:
        if group.role.tuned:
            group.seed = sim.model.key(f"tuning {group.name}") % 10**9


def _rewire(sim: Simulation) -> None:
    for projection in sim.projections[~sim.projections.mapped]:
        if projection.pattern == "random":
            projection.set(pattern="random")
        elif not isinstance(projection.distribution, Same | None):
            projection.set(distribution=projection.distribution)
