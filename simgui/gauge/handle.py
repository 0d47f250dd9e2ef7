"""The handle on the gauge."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from simgui.editing.handles import Rows, Settings
from simgui.editing.neurons import Neuron, Neurons
from simgui.engine import Tap
from simgui.environments.smell.creatures import Creature
from simgui.environments.smell.parts import CREATURES, OBJECTS
from simgui.errors import Caution, FileError, InvalidValue, NotFound, suggest
from simgui.formats import disk
from simgui.formats.sheets import Sheet, read_points, write_sheet
from simgui.gauge import Collector, Projection, Projector
from simgui.gauge.colouring import Colouring, colouring_of
from simgui.gauge.dots import Dots
from simgui.gauge.labels import PICTURE
from simgui.gauge.parts import DOTS
from simgui.gauge.responses import ResponseMap, Survey
from simgui.gauge.visits import DOT, HEADING, MAX_REGIONS, STEP, Region, RegionName, X, Y
from simgui.gauge.watching import Watch, branches_of, task_of, trials_at
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids, read_only, unique
from simgui.model.edits import Assign, Edit, Update
from simgui.training_data.parts import TRAINING

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

_TRAJECTORY = 1000


@dataclass(frozen=True, eq=False)
class Visits:
    """Times at which states occurred, and where the creature stood."""

    dots: Ids
    steps: Ids
    x: Floats
    y: Floats
    heading: Floats


class _AssignToDots(Assign):
    def apply(self, model: Model) -> Edit:
        inverse = _AssignToDots(self.attribute, getattr(model[DOTS], self.attribute))
        setattr(model[DOTS], self.attribute, self.value)
        return inverse


class Gauge(Settings):
    """The distinct states the network has been in, and their places on a plane."""

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim, "gauge")
        self._collecting: Collector | None = None
        self._watching: tuple[object, Watch] | None = None
        self._lit: tuple[Dots | None, Ids] = None, np.zeros(0, np.int64)
        self._mapped: Neuron | None = None

    @property
    def dots(self) -> Dots:
        """The store itself, for views. It has a column for each neuron gauged now."""
        model = self.sim.model
        model[DOTS].follow(model.neurons)
        return model[DOTS]

    @property
    def datapoints(self) -> int:
        return self.dots.count

    @property
    def dimensions(self) -> int:
        """How many numbers make up a state."""
        return self.dots.dimensions

    @property
    def full(self) -> bool:
        """Whether it has reached its bound, and collects no more."""
        return self.dots.full

    @property
    def states(self) -> Floats:
        """A row for each dot, oldest first, and a column for each of `names`."""
        return read_only(self.dots.states)

    @property
    def steps(self) -> Ids:
        """The step at which each dot was first seen; 0 for opened patterns."""
        return read_only(self.dots.steps)

    @property
    def names(self) -> list[str]:
        """A name for each dimension."""
        return list(self.dots.headings) or self.neurons.name.tolist()

    @property
    def neurons(self) -> Neurons:
        """The neurons it gauges. Assigning some, or None for all, starts afresh."""
        return Neurons(self.sim, self.dots.neurons)

    @neurons.setter
    def neurons(self, neurons: Rows | str | Sequence[Rows | str] | None) -> None:
        chosen = None if neurons is None else unique(Neurons.of(self.sim, neurons).ids)
        if chosen is not None and not len(self.sim.model.neurons.rows(chosen)):
            raise InvalidValue("neurons", "choose at least one neuron to gauge, or None for all")
        if self.dots.headings or not np.array_equal(np.asarray(chosen), np.asarray(self.dots.chosen)):
            self._replace("Choose gauged neurons", Dots(chosen))

    @property
    def current(self) -> int | None:
        """The row of `states` that the network is in now, if it is in one, or between two looks was in at the last."""
        dots = self.dots
        if not dots.count or not len(dots.neurons):
            return None
        row = self._collector().find(self.neurons.column("activation"))
        if row is None and self.sim.steps % (self.spec.interval * self.sim.model.period) and self.taps():
            visits = dots.journey.visits
            seen = visits[branches_of(self.sim).current(visits) & (visits[:, STEP] <= self.sim.steps)]
            return int(seen[-1, DOT]) if len(seen) else None
        return row

    def project(self) -> Projection:
        """Lay out all dots by the present method, carrying on from where they lie."""
        dots = self.dots
        dots.layout = Projector().finish(dots.states, dots.layout, self.spec)
        return Projection(dots.layout.coordinates.copy(), dots.layout.stress)

    def clear(self) -> None:
        """Forget all dots."""
        if self.dots.count or self.dots.headings:
            self._replace("Clear gauge", Dots(self.dots.chosen))

    def save_patterns(self, path: disk.PathLike) -> None:
        """Write the states as CSV, with a column for each neuron."""
        if not self.dots.states.size:
            raise FileError(f"{path}: the gauge has no states to save; switch it on and run the network")
        write_sheet(path, self.names, self.states)

    def open_patterns(self, path: disk.PathLike, read: Callable[[disk.PathLike], Sheet] = read_points) -> None:
        """Replace the dots with the rows of a CSV, text or .xlsx file.

        Columns go to the neurons they name, or else in order to the gauged ones if they are as many.
        Other patterns are only shown: nothing is collected until the gauge is cleared.
        """
        sheet = read(path)
        if not np.isfinite(sheet.values).all():
            raise FileError(f"{path}: holds a value that is not a finite number; correct it or remove its row")
        dots, order = self._home_for(sheet.names)
        try:
            dots.fill(dots.neurons, sheet.values[:, order])
        except InvalidValue as error:
            raise FileError(f"{path}: {error}") from None
        self._replace("Open patterns", dots)
        for note in sheet.notes:
            warnings.warn(f"{path}: {note}", Caution, stacklevel=2)

    # Asking a dot

    @property
    def creature(self) -> Creature:
        """The one whose place is noted: the first that a gauged neuron senses or moves, or else the first."""
        world, gauged = self.sim.world, self.dots.neurons
        several = world.creatures if len(self.sim.model[CREATURES]) > 1 else ()
        return next((each for each in several if np.isin(each.neurons.ids, gauged).any()), world.creature)

    def visits(self, rows: ArrayLike | None = None) -> Visits:
        """When and where these dots, or all, have occurred: each one's first visit, and the latest of all visits."""
        visits = self._visits(np.arange(self.datapoints) if rows is None else self._rows(rows))
        return Visits(visits[:, DOT].astype(np.int64), visits[:, STEP].astype(np.int64), *visits[:, X:].T)

    def about(self, row: int) -> dict[str, Any]:
        """The visit that `go_to` leads to, and the nearest object and a task's conditions when it was first seen."""
        dots, (row,) = self.dots, self._rows([row])
        visit, reachable = self._best_visit(row)
        if visit is None:
            return {}
        pose = dict(zip(("x", "y", "heading"), visit[X:].tolist(), strict=True))
        facts = {"object": dots.objects.word(row), **dots.facts(row)}
        return {"step": int(visit[STEP]), "reachable": reachable, **pose, **facts}

    def go_to(self, row: int) -> bool:
        """Rewind to this dot if that is possible, and say so. Otherwise set its activations and the creature's pose."""
        sim, dots, (row,) = self.sim, self.dots, self._rows([row])
        if not len(dots.neurons):
            raise InvalidValue("", "these patterns belong to no neurons, so the network cannot be put in one")
        (visit, reachable), now = self._best_visit(row), sim.steps
        with sim.edit("Go to state"):
            if visit is not None and reachable:
                sim.rewind(int(visit[STEP]))
                if self._is_at(row, visit):
                    return True
                sim.rewind(now)  # an edit made at that very step has covered the state up
            state = sim.model.neurons.check({"activation": self.dots.states[row].copy()}, len(self.dots.neurons))
            sim.history.apply("", Update("neurons", self.dots.neurons, state))
            if visit is not None:
                pose = sim.model[CREATURES].check({"x": visit[X], "y": visit[Y], "heading": visit[HEADING]}, 1)
                sim.history.apply("", Update("creatures", self.creature.ids, pose))
        return False

    @property
    def faint(self) -> Column:
        """For each dot, whether it is still to come after a rewind, or was seen only on a branch that was given up."""
        return branches_of(self.sim).unreal(self.dots.first[: self.dots.count], self.sim.steps)

    def path(self) -> tuple[Ids, Ids]:
        """The dots from and to which the latest changes of state led. Reset and a new trial break it."""
        visits = self.dots.journey.visits
        visits = visits[~branches_of(self.sim).unreal(visits, self.sim.steps)]
        visits = visits[np.diff(visits[:, DOT], prepend=-1) != 0][-_TRAJECTORY:]
        rows, steps = visits[:, DOT].astype(np.int64), visits[:, STEP].astype(np.int64)
        joined = np.diff(steps, prepend=2**62) > 0
        starts = np.flatnonzero(~joined).tolist()
        for start, stop in zip(starts, [*starts[1:], len(steps)], strict=False):
            for part, _, _ in trials_at(self.sim.model, steps[start:stop]):
                joined[start + part.start] = False
        return rows[:-1][joined[1:]], rows[1:][joined[1:]]

    # Colours, regions and maps

    @property
    def colouring(self) -> Colouring | None:
        return colouring_of(self)

    @property
    def conditions(self) -> list[str]:
        """What `condition` can be: those of the task on the canvas, and what is known of the first and last dots."""
        task, words = task_of(self.sim.model), self.dots.conditions.words
        names = ["answer", "period", *task[0].case_list()[0].condition] if task else []
        names += [name for facts in (*words[:1], *words[-1:]) for name, _ in facts if name != PICTURE]
        return list(dict.fromkeys(names))

    def facts(self, name: str) -> list[str | None]:
        """For each dot its "word", its "answer", its kind of "fixed point" or another condition, if it has one."""
        tags = self.dots.conditions
        words = [*(dict(facts).get(name) for facts in tags.words), None]
        return [words[code] for code in tags.codes[: self.datapoints].tolist()]

    def colour_by(self, neuron: Rows | str) -> None:
        """Colour the dots by the activation of one of the gauged neurons."""
        columns = np.flatnonzero(self.dots.neurons == self._one(neuron).ids[0])
        if not len(columns):
            raise InvalidValue("neuron", "is not gauged; choose one that is, or gauge all neurons")
        self.set(colour="neuron", colour_neuron=int(columns[0]) + 1)

    @property
    def lit(self) -> Ids:
        """The dots whose places are lit up in the world. Like a selection, it is neither saved nor undone."""
        return self._lit[1] if self._lit[0] is self.dots else np.zeros(0, np.int64)

    @lit.setter
    def lit(self, rows: ArrayLike | None) -> None:
        self._lit = self.dots, read_only(self._rows(() if rows is None else rows))
        self.sim.history.notify()

    @property
    def regions(self) -> dict[str, Ids]:
        """By name, the rows of each region's dots."""
        return {region.name: read_only(region.rows) for region in self.dots.regions}

    def name_region(self, name: str, rows: ArrayLike) -> None:
        """Give some dots a name, as one edit. `rows` are their numbers, or a truth value for each dot."""
        region = Region(self._free_name(name), self._rows(rows))
        if not len(region.rows):
            raise InvalidValue("dots", "a region needs at least one")
        if len(self.dots.regions) >= MAX_REGIONS:
            raise InvalidValue("", f"the gauge holds {MAX_REGIONS} regions at most; remove one first")
        self._set_regions("Name region", *self.dots.regions, region)

    def rename_region(self, old: str, new: str) -> None:
        """Give a region another name, as one edit."""
        region = self._region(old)
        if RegionName.check("name", new) != old:
            renamed = Region(self._free_name(new), region.rows)
            self._set_regions("Rename region", *(renamed if each is region else each for each in self.dots.regions))

    def remove_region(self, name: str) -> None:
        """Forget a region, but not its dots."""
        region = self._region(name)
        self._set_regions("Remove region", *(each for each in self.dots.regions if each is not region))

    @property
    def mapped(self) -> Neuron | None:
        """The neuron whose response the world shows. Like `lit`, it is neither saved nor undone."""
        return self._mapped if self._mapped is not None and self._mapped.table.has(self._mapped.ids).all() else None

    @mapped.setter
    def mapped(self, neuron: Rows | str | None) -> None:
        self._mapped = None if neuron is None else self._one(neuron)
        self.sim.history.notify()

    def response_map(self, neuron: Rows | str) -> ResponseMap:
        """Any neuron's activation with the creature held at each point of a grid. It is measured on a copy."""
        return self.survey(neuron).run()

    def survey(self, neuron: Rows | str, creature: Creature | None = None) -> Survey:
        creature = self.creature if creature is None else creature
        return Survey(self.sim.model, self._one(neuron).ids[0], creature.ids[0])

    def _one(self, neuron: Rows | str) -> Neuron:
        if len(neurons := Neurons.of(self.sim, neuron).ids) != 1:
            raise InvalidValue("neuron", f"should be one neuron, not {len(neurons):,}")
        return Neurons(self.sim, neurons)[0]

    def _rows(self, rows: ArrayLike) -> Ids:
        """From a region's name, row numbers, or a truth value for each dot."""
        if isinstance(rows, str):
            return self._region(rows).rows
        try:
            return unique(np.arange(self.datapoints)[np.asarray(rows) if np.size(rows) else slice(0)])
        except IndexError, ValueError:
            raise InvalidValue("dots", f"should be rows of the gauge's {self.datapoints:,} states") from None

    def _region(self, name: str) -> Region:
        if found := next((region for region in self.dots.regions if region.name == name), None):
            return found
        raise NotFound(f"no region is named '{name}'; {suggest(str(name), self.regions)}")

    def _free_name(self, name: str) -> str:
        if (name := RegionName.check("name", name)) in self.regions:
            raise InvalidValue("name", f"'{name}' is taken; choose another")
        return name

    def _set_regions(self, title: str, *regions: Region) -> None:
        self.sim.history.apply(title, _AssignToDots("regions", regions))

    def _visits(self, rows: Ids) -> Floats:
        """First visits come first."""
        dots, journey = self.dots, self.dots.journey.visits
        wanted = np.zeros(dots.count, bool)
        wanted[rows] = True
        first, journey = dots.first[rows], journey[wanted[journey[:, DOT].astype(np.int64)]]
        later = (journey != dots.first[journey[:, DOT].astype(np.int64)]).any(axis=1)
        return np.concatenate((first[~np.isnan(first[:, X])], journey[later]))

    def _best_visit(self, row: int) -> tuple[Floats | None, bool]:
        """The earliest that a rewind can reach, or else the first."""
        visits, timeline = self._visits(np.array([row])), self.sim.timeline
        steps = visits[:, STEP]
        reachable = branches_of(self.sim).current(visits) & (steps >= timeline.start) & (steps <= timeline.end)
        return (visits[reachable.argmax()], bool(reachable.any())) if len(visits) else (None, False)

    def _is_at(self, row: int, visit: Floats) -> bool:
        """A push made at that step has moved the creature on a little."""
        creature, state = self.creature, self.neurons.column("activation")
        near = math.dist(visit[X:HEADING], (creature.x, creature.y)) <= 1.001 * self.sim.world.increment
        return near and math.dist(state, self.dots.states[row]) <= self.spec.tolerance * (1 + 1e-9)

    # Collecting

    def taps(self) -> list[Tap]:
        """What the engine must copy out for it. The same objects while nothing changes."""
        return self._watch().taps if self.spec.on and len(self.dots.neurons) and not self.full else []

    def _collector(self) -> Collector:
        dots = self.dots
        if not self._collecting or not self._collecting.suits(dots, self.spec.tolerance):
            self._collecting = Collector(dots, self.spec.tolerance)
        return self._collecting

    def _watch(self) -> Watch:
        model, collector = self.sim.model, self._collector()
        every, samples = self.spec.interval * model.period, model[TRAINING].samples
        wiring = model.neurons.stamp("sensor", "motor"), samples, samples and model.neurons.stamp("clamped", "label")
        key = collector, every, wiring, model[CREATURES].stamp("name"), model[OBJECTS].stamp("speed", "food")
        if not self._watching or self._watching[0] != key:
            watch = Watch(self.sim, collector, self.creature.ids[0], every)
            self._watching = key, self._watching[1] if self._watching and self._watching[1].key == watch.key else watch
        return self._watching[1]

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
