"""The gauge's taps: each state, and the circumstances in which it occurs."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from simgui.engine import Tap
from simgui.environments.smell.bodies import gone
from simgui.environments.smell.parts import OBJECTS
from simgui.gauge import Branches, Collector, visit
from simgui.gauge.dots import Dots
from simgui.gauge.labels import condition_text, label_of, labelling_inputs
from simgui.model import Model
from simgui.model.columns import Floats, Ids
from simgui.rules.trials import Moment, Task
from simgui.rules.variables import STATE

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

_PAIRS_AT_ONCE = 500_000


def branches_of(sim: Simulation) -> Branches:
    return Branches(sim.timeline.lineage.shared, sim.timeline.branch)


def task_of(model: Model) -> tuple[Task, int] | None:
    """The first task on the canvas, and its key."""
    for id_ in model.groups.ids.tolist():
        if isinstance(role := model.groups.value("role", id_), Task):
            return role, model.key(model.groups.value("name", id_))
    return None


def trials_at(model: Model, steps: Ids) -> Iterator[tuple[slice, Moment, Ids]]:
    """For each trial that these rising steps touch: which they are, the trial, and the period of each."""
    task, start = task_of(model), 0
    while task and start < len(steps):
        moment = task[0].moment(int(steps[start]), task[1])
        began = steps[start] - moment.done
        part = slice(start, int(steps.searchsorted(began + moment.trial.lengths[0], "right")))
        yield part, moment, moment.trial.periods[steps[part] - began - 1, 0]
        start = part.stop


class Watch:
    """Feeds the dots, for as long as `key` stays the same."""

    def __init__(self, sim: Simulation, collector: Collector, creature: int, every: int) -> None:
        self._sim, self.collector = sim, collector
        self._movable, self._inputs = _movable(sim.model), labelling_inputs(sim.model)
        self.key = collector, creature, every, self._movable.tobytes(), self._inputs.tobytes()
        self._poses = self._objects = self._shown = np.zeros((0, 0))
        self._branches = branches_of(sim)
        self.taps = [Tap("creatures", np.array([creature]), ("x", "y", "heading"), self._keep_poses, every)]
        if len(self._movable):
            self.taps.append(Tap("objects", self._movable, ("x", "y", STATE + "gone"), self._keep_objects, every))
        if len(self._inputs):
            self.taps.append(Tap("neurons", self._inputs, ("activation",), self._keep_inputs, every))
        self.taps.append(Tap("neurons", collector.dots.neurons, ("activation",), self._receive, every))

    def _keep_poses(self, _steps: Ids, values: Floats) -> None:
        self._poses = values

    def _keep_objects(self, _steps: Ids, values: Floats) -> None:
        self._objects = values

    def _keep_inputs(self, _steps: Ids, values: Floats) -> None:
        self._shown = values

    def _receive(self, steps: Ids, states: Floats) -> None:
        dots, lineage = self.collector.dots, self._sim.timeline.lineage
        if (self._branches.present, self._branches.count) != (lineage.present, len(lineage.shared)):
            self._branches = branches_of(self._sim)
        samples, rows = visit(self.collector, steps, states, self._poses, self._branches)
        if len(samples):
            dots.revision += 1
            self._note_objects(dots, samples, rows)
            self._note_conditions(dots, steps[samples], rows)
            if len(self._inputs):
                dots.conditions.note(rows, samples, lambda at: label_of(self._sim.model, self._inputs, self._shown[at]))

    def _note_objects(self, dots: Dots, samples: Ids, rows: Ids) -> None:
        things = self._sim.model[OBJECTS]
        if not len(things):
            dots.objects.note(rows, np.zeros(len(rows), np.int64), lambda _: None)
            return
        now, movable = np.stack((things["x"], things["y"], gone(things))), things.rows(self._movable)
        for start in range(0, len(samples), batch := _PAIRS_AT_ONCE // len(things)):
            some = samples[start : start + batch]
            then = np.tile(now, (len(some), 1, 1))
            if len(movable):
                then[:, :, movable] = self._objects[some].reshape(len(some), 3, -1)
            gaps = np.where(then[:, 2] == 0, ((then[:, :2] - self._poses[some, :2, None]) ** 2).sum(axis=1), np.inf)
            nearest = np.where(np.isfinite(gaps.min(axis=1)), gaps.argmin(axis=1), -1)
            dots.objects.note(rows[start : start + batch], nearest, lambda at: things["kind"][at] if at >= 0 else None)

    def _note_conditions(self, dots: Dots, steps: Ids, rows: Ids) -> None:
        dots.conditions.codes[rows] = -1
        for part, moment, periods in trials_at(self._sim.model, steps):
            dots.conditions.note(rows[part], periods, _describer(self._sim.model, moment))


def _describer(model: Model, moment: Moment) -> Callable[[int], tuple[tuple[str, str], ...]]:
    def facts(period: int) -> tuple[tuple[str, str], ...]:
        task = task_of(model)
        assert task
        known = {"answer": moment.answer, "period": task[0].periods()[period], **moment.condition}
        return tuple((name, condition_text(value)) for name, value in known.items())

    return facts


def _movable(model: Model) -> Ids:
    """The objects that a run can move or remove."""
    things = model[OBJECTS]
    return np.sort(things["id"][(things["speed"] != 0) | things["food"].astype(bool) | (gone(things) != 0)])
