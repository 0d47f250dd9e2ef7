"""The past of a run, as checkpoints and the edits between them. Any moment in it is a checkpoint plus a replay."""

import bisect
import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Protocol

from simgui.editing.lineage import RESTART, RETIMED, Lineage
from simgui.editing.retiming import Retime
from simgui.errors import InvalidValue
from simgui.model import Model
from simgui.model.edits import Assign, Batch, Edit, Insert, Update
from simgui.model.snapshot import TIMELESS_TABLES, VALUES, Snapshot, Weights, as_then

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

BUDGET = 256_000_000
_MOST_CHECKPOINTS = 3000
_MOST_GIVEN_UP = 8
_REPLAY_SECONDS = 0.02
_RUN_PER_CHECKPOINT = 30
"""A run lasts at least this many times as long as its checkpoints take."""
_FIRST_PIECE_WORK, _FIRST_PIECE_STEPS = 5_000_000, 500
_ENTRY_BYTES = 1000


@dataclass(frozen=True)
class _Entry:
    step: int
    held: int
    """What the user holds from here on, as in `Engine.held`."""
    edit: Edit | None = None
    weights: Weights | None = None

    @property
    def nbytes(self) -> int:
        return _ENTRY_BYTES + sum(part.nbytes for part in (self.edit, self.weights) if part)


@dataclass(eq=False)
class _Checkpoint:
    snapshot: Snapshot
    held: int
    nbytes: int
    entries: list[_Entry] = field(default_factory=list)
    """What the user did after it, until the next."""


@dataclass(frozen=True)
class _Return:
    """Undoes a rewind, and with it whatever has been replayed since."""

    timeline: Timeline
    snapshot: Snapshot
    branch: int
    last_edit: Edit | None
    """The latest that had been made at its step. After another one, that step is no longer this moment."""
    restores_all = True

    def apply(self, model: Model) -> Edit:
        inverse = self.timeline._return_here()
        self.snapshot.restore(model)
        return inverse

    @property
    def nbytes(self) -> int:
        return self.snapshot.nbytes


class Companion(Protocol):
    """Looks after something that belongs to no moment, but that a rewind bears on."""

    def follow_edits(self) -> None: ...

    def rewinding(self, step: int) -> None:
        """Any edits that it makes are a part of the rewind."""

    def forget(self) -> None:
        """The past is gone."""


companions: list[Callable[[Timeline], Companion]] = []
"""Each timeline gets one of each."""


class Timeline:
    """The moment of a step includes the edits made at it."""

    def __init__(self, sim: Simulation, lineage: Lineage | None = None, budget: int = BUDGET) -> None:
        self.sim = sim
        self.budget = budget
        """The bytes that the past may take. Beyond them the oldest part is forgotten; 0 keeps none."""
        self.lineage = lineage or Lineage()
        self.given_up: dict[int, tuple[list[_Checkpoint], int]] = {}
        """The checkpoints and end of each branch that undo or redo can still return to. They share the budget."""
        self.nbytes = 0
        self.seeking: int | None = None
        """The step that a rewind is on its way to."""
        self._checkpoints: list[_Checkpoint] = []
        self._end = 0
        self._settings: dict[str, Any] = {}
        self._due = self._speed = 0.0
        self._gesture = object()
        self._companions = [make(self) for make in companions]

    def __reduce__(self) -> Any:
        """A copy of a simulation has no past."""
        return Timeline, (self.sim, self.lineage.restarted(), self.budget)

    @property
    def has_past(self) -> bool:
        return bool(self._checkpoints)

    @property
    def start(self) -> int:
        """The earliest step that can be reached."""
        return self._checkpoints[0].snapshot.step if self._checkpoints else self.sim.model.step

    @property
    def end(self) -> int:
        """The latest step that has been reached. Until then a run repeats what happened."""
        return self._end if self._checkpoints else self.sim.model.step

    @property
    def branch(self) -> int:
        """Changes whenever a future is given up, by an edit in the past or by Reset. Undo can bring one back."""
        return self.lineage.present

    @property
    def edited_steps(self) -> list[int]:
        return sorted({entry.step for each in self._checkpoints for entry in each.entries if entry.edit})

    def steps_setting(self, table: str, column: str) -> list[int]:
        """Those at which an edit overwrote that column."""
        edits = ((entry.step, entry.edit) for each in self._checkpoints for entry in each.entries)
        return [at for at, edit in edits if isinstance(edit, Update) and edit.table == table and column in edit.columns]

    def last_shared(self, branch: int) -> float:
        """The last step that another branch has in common with this one: -1 for none, and inf for all."""
        return min(self.lineage.cuts_since(branch), default=math.inf)

    def require_reachable(self, step: int) -> None:
        if not self.start <= step <= self.end:
            raise InvalidValue("step", f"should be from {self.start:,} to {self.end:,}, which is what can be reached")

    def rewind(self, step: int, seconds: float = math.inf) -> None:
        """After about so many `seconds` it stops on the way, and another call carries on from there."""
        self.follow_edits()
        self.require_reachable(step)
        if step == self.sim.model.step:
            return
        with self.sim.edit("Rewind", self._gesture) as inverses:
            inverses.append(self._return_here())
            for companion in self._companions:
                companion.rewinding(step)
            self.seeking = step
            try:
                self._seek(step, time.perf_counter() + seconds)
            finally:
                self.seeking = None

    def run(self, steps: int) -> None:
        self.follow_edits()
        sim, goal = self.sim, self.sim.model.step + steps
        sim.engine.stopped = False
        if sim.model.step < self.end and steps and self._replay(min(goal, self.end)):
            sim.history.notify()
        if not steps:
            sim.engine.run(0, sim.taps())
        while sim.model.step < goal and not sim.engine.stopped:
            self._advance(goal)

    def run_unrecorded(self, steps: int) -> None:
        """Run on from values that were written in place. No edit can repeat those, so the past is forgotten."""
        self.follow_edits()
        if self._checkpoints:
            if self.sim.model.step < self._end:
                self._cut(self.sim.model.step)
            self._forget()
        self.sim.engine.run(steps, self.sim.taps())

    def follow_edits(self) -> None:
        """Log what has been edited. In the past, that starts a branch."""
        journal = self.sim.history.take_journal()
        for companion in self._companions:
            companion.follow_edits()
        if not journal:
            return
        edits = list(_singly(journal))
        if retime := next((edit for edit in edits if isinstance(edit, Retime)), None):
            if self._checkpoints and retime.left_at < self._end:
                self.lineage.fork(retime.left_at)
            self.lineage.fork(RETIMED)
            self._forget()
        for edit in edits:
            if isinstance(edit, _Return):
                self._follow_return(edit, alone=all(isinstance(each, _Return) for each in edits))
            elif isinstance(edit, Assign) and edit.attribute == "step":
                self._restart()
            elif self._checkpoints and self._matters(edit):
                columns = edit.rows if isinstance(edit, Insert) else edit.columns if isinstance(edit, Update) else {}
                self._log(_Entry(self.sim.model.step, self._held_now(), edit, Weights(columns.get("links", ()))))

    def _follow_return(self, edit: _Return, *, alone: bool) -> None:
        """Edits that were undone along with it have been logged at the wrong step, so then no past can be trusted."""
        if alone and edit.branch in self.given_up:
            left = self._checkpoints, self._end
            self._checkpoints, self._end = self.given_up.pop(edit.branch)
            self.given_up[self.branch], self.lineage.present, self._due = left, edit.branch, 0
        step, shared = edit.snapshot.step, self.last_shared(edit.branch)
        if shared < step:  # what has been recorded since then belongs to another attempt
            self.lineage.fork(int(max(shared, 0)))
        if not self.start <= step <= min(shared, self.end):
            self._restart()
        elif self._last_edit_at(step) is not edit.last_edit:
            if alone and self._checkpoints:  # the step has been edited since, so a replay must return as well
                self._log(_Entry(step, self._held_now(), edit, Weights(())))
            else:
                self._restart()
        self._note_settings()

    # Recording

    def _advance(self, goal: int) -> None:
        sim, model, held = self.sim, self.sim.model, int(self.sim.engine.held[0])
        taps = sim.taps()
        work = sim.engine.work(taps)  # lowering may arrange the rows, so it comes before a checkpoint
        if self._checkpoints and held != self._held_now():
            self._log(_Entry(model.step, held))
        if self._due <= 0 or not self._checkpoints:
            self._checkpoint(held)
        piece = self._speed * self._due if self._speed else min(_FIRST_PIECE_WORK / work, _FIRST_PIECE_STEPS)
        first, began = model.step, time.perf_counter()
        try:
            sim.engine.run(min(goal - first, max(int(piece * 1.1), 50)) if self._checkpoints else goal - first, taps)
        finally:
            self._end, self._gesture = model.step, object()
        elapsed = time.perf_counter() - began
        self._due -= elapsed
        if model.step < goal:
            self._speed = (model.step - first) / elapsed

    def _checkpoint(self, held: int) -> None:
        model, began = self.sim.model, time.perf_counter()
        if Snapshot.size_of(model) >= self.budget:
            return self._forget()
        earlier = self._checkpoints[-1].snapshot if self._checkpoints else None
        snapshot = Snapshot(model, earlier)
        self._checkpoints.append(_Checkpoint(snapshot, held, snapshot.nbytes))
        self._end, self.nbytes = model.step, self.nbytes + snapshot.nbytes
        self._note_settings()
        self._forget_oldest()
        self._due = max(_REPLAY_SECONDS, (time.perf_counter() - began) * _RUN_PER_CHECKPOINT * bool(earlier))
        return None

    def _log(self, entry: _Entry) -> None:
        if entry.step < self._end:
            self._cut(entry.step)
        self._checkpoints[-1].entries.append(entry)
        self._checkpoints[-1].nbytes += entry.nbytes
        self.nbytes += entry.nbytes
        self._due -= _REPLAY_SECONDS / 20  # repeating an edit may mean lowering again
        self._forget_oldest()

    def _cut(self, step: int) -> None:
        self.given_up[self.branch] = self._checkpoints, self._end
        *earlier, last = self._checkpoints[: self._index_at(step) + 1]
        kept = [entry for entry in last.entries if entry.step <= step]
        dropped = sum(entry.nbytes for entry in last.entries[len(kept) :])
        self._checkpoints = [*earlier, replace(last, entries=kept, nbytes=last.nbytes - dropped)]
        self._end, self._due = step, 0
        self.lineage.fork(step)
        self._keep_given_up(list(self.given_up)[-_MOST_GIVEN_UP:])

    def _restart(self) -> None:
        self.lineage.fork(RESTART)
        self._forget()

    def _forget(self) -> None:
        self._checkpoints, self.given_up, self.nbytes, self._speed = [], {}, 0, 0.0
        for companion in self._companions:
            companion.forget()

    def _forget_oldest(self) -> None:
        """Branches that were given up go first while they take more than the present one."""
        while self.nbytes > self.budget or len(self._checkpoints) > _MOST_CHECKPOINTS:
            last = len(self._checkpoints) == 1
            if self.given_up and (last or self.nbytes > 2 * sum(each.nbytes for each in self._checkpoints)):
                self._keep_given_up(list(self.given_up)[1:])
            elif last:
                self._forget()
            else:
                self._drop_first_checkpoint()

    def _drop_first_checkpoint(self) -> None:
        second = self._checkpoints[1]
        if self.given_up:  # a branch cannot outlast the checkpoint that it leaves from
            self._keep_given_up([branch for branch, (own, _) in self.given_up.items() if second in own[1:2]])
        for own, _ in self.given_up.values():
            del own[0]
        inherited = second.snapshot.nbytes_beyond(None) - second.snapshot.nbytes
        second.nbytes += inherited
        self.nbytes += inherited - self._checkpoints.pop(0).nbytes

    def _keep_given_up(self, branches: list[int]) -> None:
        self.given_up = {branch: self.given_up[branch] for branch in branches}
        held = {*self._checkpoints}.union(*(own for own, _ in self.given_up.values()))
        self.nbytes = sum(each.nbytes for each in held)

    def _matters(self, edit: Any) -> bool:
        if not isinstance(edit, Assign):
            return edit.table not in TIMELESS_TABLES
        if edit.attribute not in self.sim.model.settings:
            return edit.attribute in VALUES
        before, self._settings[edit.attribute] = self._settings[edit.attribute], edit.value
        model = self.sim.model
        return as_then(model, edit.attribute, before) != as_then(model, edit.attribute, edit.value)

    def _note_settings(self) -> None:
        self._settings = {name: getattr(self.sim.model, name) for name in self.sim.model.settings}

    # Replaying

    def _seek(self, step: int, deadline: float) -> None:
        model, checkpoint = self.sim.model, self._checkpoints[self._index_at(step)]
        if not checkpoint.snapshot.step <= model.step < step:
            checkpoint.snapshot.restore(model)
            for entry in checkpoint.entries:
                if entry.step == model.step:
                    self._repeat(entry)
        piece = 8 if deadline < math.inf else step
        while model.step < step:
            began = time.perf_counter()
            self._replay(min(step, model.step + piece))
            if (now := time.perf_counter()) > deadline:
                return
            piece = 1 + int(piece * min(8, (deadline - now) / max(now - began, 1e-6)))

    def _replay(self, goal: int) -> bool:
        """Run to a step that has been reached before. Returns whether any edit was repeated."""
        sim, now, held = self.sim, self.sim.model.step, self.sim.engine.held
        passed = self._checkpoints[self._index_at(now) : self._index_at(goal) + 1]
        entries = [entry for each in passed for entry in each.entries if now < entry.step <= goal]
        live, sim.engine.stopped = held[0], False
        try:
            for entry in (*entries, _Entry(goal, 0)):
                if entry.step > sim.model.step and not sim.engine.stopped:
                    held[0] = self._held_now()
                    sim.engine.run(entry.step - sim.model.step, sim.taps())
                if entry.step == sim.model.step:
                    self._repeat(entry)
        finally:
            held[0] = live
            self._note_settings()
        return bool(entries)

    def _repeat(self, entry: _Entry) -> None:
        edit, model = entry.edit, self.sim.model
        if isinstance(edit, Assign) and edit.attribute in model.settings:
            edit = Assign(edit.attribute, as_then(model, edit.attribute, edit.value))
        if edit and entry.weights:
            edit.apply(model)
            entry.weights.restore()

    def _return_here(self) -> _Return:
        earlier = self._checkpoints[self._index_at(self.sim.model.step)].snapshot if self._checkpoints else None
        return _Return(self, Snapshot(self.sim.model, earlier), self.branch, self._last_edit_at(self.sim.steps))

    def _last_edit_at(self, step: int) -> Edit | None:
        index = self._index_at(step)
        entries = [entry for each in self._checkpoints[max(index - 1, 0) : index + 1] for entry in each.entries]
        return next((entry.edit for entry in reversed(entries) if entry.step == step and entry.edit), None)

    def _index_at(self, step: int) -> int:
        return max(bisect.bisect_right(self._checkpoints, step, key=lambda each: each.snapshot.step) - 1, 0)

    def _held_now(self) -> int:
        step = self.sim.model.step
        checkpoint = self._checkpoints[self._index_at(step)]
        return next((entry.held for entry in reversed(checkpoint.entries) if entry.step <= step), checkpoint.held)


def _singly(edits: Iterable[Edit]) -> Iterator[Edit]:
    for edit in edits:
        yield from _singly(edit.edits) if isinstance(edit, Batch) else (edit,)
