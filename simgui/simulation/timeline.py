"""The past of a run, as checkpoints and the edits between them. Any moment in it is a checkpoint plus a replay."""

import bisect
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from simgui.errors import InvalidValue
from simgui.model import Model
from simgui.model.edits import Assign, Batch, Edit, Insert, Update
from simgui.model.snapshot import SETTINGS, TIMELESS_TABLES, VALUES, Snapshot, Weights, as_then

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

BUDGET = 256_000_000
RESTART = -1
"""In `cuts`, where the clock was set to a moment of no known past, as by Reset."""
_MOST_CHECKPOINTS = 3000
_REPLAY_SECONDS = 0.02
_RUN_PER_CHECKPOINT = 30
"""A run lasts at least this many times as long as its checkpoints take."""
_FIRST_PIECE_WORK, _FIRST_PIECE_STEPS = 5_000_000, 500
_ENTRY_BYTES = 1000


@dataclass(frozen=True)
class _Entry:
    step: int
    held: int
    """Which creature the user holds from here on, as in `Engine.held`."""
    edit: Edit | None = None
    weights: Weights | None = None


@dataclass
class _Checkpoint:
    snapshot: Snapshot
    held: int
    nbytes: int
    entries: list[_Entry] = field(default_factory=list)
    """What the user did after it, until the next."""


@dataclass(frozen=True)
class _Return:
    """Undoes a rewind, and with it whatever has been replayed since."""

    timeline: "Timeline"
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


class Timeline:
    """The moment of a step includes the edits made at it."""

    def __init__(self, sim: "Simulation", cuts: tuple[int, ...] = (), budget: int = BUDGET) -> None:
        self.sim = sim
        self.budget = budget
        """The bytes that the past may take. Beyond them the oldest part is forgotten; 0 keeps none."""
        self.cuts = list(cuts)
        """For each time that a future was given up, the last step that stayed."""
        self.nbytes = 0
        self.seeking: int | None = None
        """The step that a rewind is on its way to."""
        self._checkpoints: list[_Checkpoint] = []
        self._end = 0
        self._settings: dict[str, Any] = {}
        self._due = self._speed = 0.0
        self._gesture = object()

    def __reduce__(self) -> Any:
        """A copy of a simulation has no past."""
        return Timeline, (self.sim, (*self.cuts, RESTART), self.budget)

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
        """Changes whenever a future is given up, by an edit in the past or by Reset."""
        return len(self.cuts)

    @property
    def edited_steps(self) -> list[int]:
        return sorted({entry.step for each in self._checkpoints for entry in each.entries if entry.edit})

    def last_shared(self, branch: int) -> float:
        """The last step that an earlier branch has in common with this one: -1 for none, and inf for all."""
        return min(self.cuts[branch:], default=float("inf"))

    def rewind(self, step: int, seconds: float = math.inf) -> None:
        """After about so many `seconds` it stops on the way, and another call carries on from there."""
        self.follow_edits()
        if not self.start <= step <= self.end:
            raise InvalidValue("step", f"should be from {self.start:,} to {self.end:,}, which is what can be reached")
        if step == self.sim.model.step:
            return
        with self.sim.edit("Rewind", self._gesture) as inverses:
            inverses.append(self._return_here())
            self.seeking = step
            try:
                self._seek(step, time.perf_counter() + seconds)
            finally:
                self.seeking = None

    def run(self, steps: int) -> None:
        self.follow_edits()
        sim, goal = self.sim, self.sim.model.step + steps
        if sim.model.step < self.end and steps and self._replay(min(goal, self.end)):
            sim.history.notify()
        if not steps:
            sim.engine.run(0, sim.taps())
        while sim.model.step < goal:
            self._advance(goal)

    def follow_edits(self) -> None:
        """Log what has been edited. In the past, that starts a branch."""
        for edit in _singly(self.sim.history.take_journal()):
            if isinstance(edit, _Return):
                step, shared = edit.snapshot.step, self.last_shared(edit.branch)
                if shared < step:  # what has been recorded since then belongs to another attempt
                    self.cuts.append(int(max(shared, 0)))
                if not self.start <= step <= min(shared, self.end) or self._last_edit_at(step) is not edit.last_edit:
                    self._restart()
                self._note_settings()
            elif isinstance(edit, Assign) and edit.attribute == "step":
                self._restart()
            elif self._checkpoints and self._matters(edit):
                columns = edit.rows if isinstance(edit, Insert) else edit.columns if isinstance(edit, Update) else {}
                self._log(_Entry(self.sim.model.step, self._held_now(), edit, Weights(columns.get("links", ()))))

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
        size = _ENTRY_BYTES + (entry.edit.nbytes if entry.edit else 0) + (entry.weights.nbytes if entry.weights else 0)
        self._checkpoints[-1].entries.append(entry)
        self._checkpoints[-1].nbytes += size
        self.nbytes += size
        self._due -= _REPLAY_SECONDS / 20  # repeating an edit may mean lowering again
        self._forget_oldest()

    def _cut(self, step: int) -> None:
        del self._checkpoints[self._index_at(step) + 1 :]
        last = self._checkpoints[-1]
        last.entries = [entry for entry in last.entries if entry.step <= step]
        self.cuts.append(step)
        self._end, self._due, self.nbytes = step, 0, sum(each.nbytes for each in self._checkpoints)

    def _restart(self) -> None:
        self.cuts.append(RESTART)
        self._forget()

    def _forget(self) -> None:
        self._checkpoints, self.nbytes, self._speed = [], 0, 0.0

    def _forget_oldest(self) -> None:
        while len(self._checkpoints) > 1 and (self.nbytes > self.budget or len(self._checkpoints) > _MOST_CHECKPOINTS):
            self.nbytes -= self._checkpoints.pop(0).nbytes
            oldest = self._checkpoints[0]
            inherited = oldest.snapshot.nbytes_beyond(None) - oldest.snapshot.nbytes
            oldest.nbytes, self.nbytes = oldest.nbytes + inherited, self.nbytes + inherited
        if self.nbytes > self.budget:
            self._forget()

    def _matters(self, edit: Any) -> bool:
        if not isinstance(edit, Assign):
            return edit.table not in TIMELESS_TABLES
        if edit.attribute not in SETTINGS:
            return edit.attribute in VALUES
        before, self._settings[edit.attribute] = self._settings[edit.attribute], edit.value
        model = self.sim.model
        return as_then(model, edit.attribute, before) != as_then(model, edit.attribute, edit.value)

    def _note_settings(self) -> None:
        self._settings = {name: getattr(self.sim.model, name) for name in SETTINGS}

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
        live = held[0]
        try:
            for entry in (*entries, _Entry(goal, 0)):
                if entry.step > sim.model.step:
                    held[0] = self._held_now()
                    sim.engine.run(entry.step - sim.model.step, sim.taps())
                self._repeat(entry)
        finally:
            held[0] = live
            self._note_settings()
        return bool(entries)

    def _repeat(self, entry: _Entry) -> None:
        edit, model = entry.edit, self.sim.model
        if isinstance(edit, Assign) and edit.attribute in SETTINGS:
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


def _singly(edits: Any) -> Iterator[Edit]:
    for edit in edits:
        yield from _singly(edit.edits) if isinstance(edit, Batch) else (edit,)
