"""The one writer of a model, which remembers how to undo what it wrote."""

import itertools
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from simgui.model import Model
from simgui.model.consistency import require_consistent_after
from simgui.model.edits import Assign, Batch, Edit, Update
from simgui.model.limits import Limits

MAX_ENTRIES = 1000
MAX_BYTES = 500_000_000
_serials = itertools.count(1)


@dataclass
class _Entry:
    title: str
    inverses: list[Edit] = field(default_factory=list)
    gesture: Hashable = None
    serial: int = 0
    nbytes: int = 0
    begun: int = field(default_factory=lambda: next(_serials))


class History:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.listeners: list[Callable[[], None]] = []
        """Called after each finished edit, undo and redo."""
        self.followers: list[Callable[[], None]] = []
        """Called as an edit ends. What they change becomes part of it."""
        self._limits = Limits(model)
        self._unchecked: list[Edit] = []
        self._journal: list[Edit] = []
        self._done: list[_Entry] = []
        self._undone: list[_Entry] = []
        self._open: list[Edit] | None = None
        self._floor = self._nbytes = 0

    @property
    def position(self) -> int:
        """Equal at two moments when the same edits are in force."""
        return self._done[-1].serial if self._done else self._floor

    @property
    def mark(self) -> int:
        """The present place among the entries, for `backdate`."""
        return self._done[-1].begun if self._done else 0

    @property
    def editing(self) -> bool:
        """Whether an edit has begun and not ended."""
        return self._open is not None

    @property
    def undo_title(self) -> str | None:
        return self._done[-1].title if self._done else None

    @property
    def redo_title(self) -> str | None:
        return self._undone[-1].title if self._undone else None

    def apply(self, title: str, *edits: Edit) -> None:
        with self.group(title) as inverses:
            for edit in edits:
                inverses.append(edit.apply(self.model))
                self._journal.append(edit)
                self._unchecked.append(edit)

    def backdate(self, mark: int, title: str, edit: Assign) -> None:
        """Keep a result that arrives by itself as if it had come at `mark`. Without a title, it joins the entry there.

        So Undo and Redo still do what the user expects of them. Other edits must not depend on it.
        """
        if self.editing:
            return self.apply(title, edit)
        place, inverse = sum(entry.begun <= mark for entry in self._done), edit.apply(self.model)
        if title or not place:
            self._done.insert(place, _Entry(title, begun=mark))
        else:
            place -= 1
        self._done[place].inverses.append(inverse)
        self._done[place].nbytes += inverse.nbytes
        self._nbytes += inverse.nbytes
        for entry in (*self._done[place:], *self._undone):
            entry.serial = next(_serials)
        self._forget_oldest()
        return self.notify()

    def take_journal(self) -> list[Edit]:
        """What has been applied since the last call, undoing included."""
        journal, self._journal = self._journal, []
        return journal

    @contextmanager
    def group(self, title: str, gesture: Hashable = None) -> Iterator[list[Edit]]:
        """Make the edits inside one entry, or none if one fails. Groups in a row with one `gesture` merge."""
        outer = self._open
        inverses = self._open = []
        journal, length = self._journal, len(self._journal)
        try:
            yield inverses
            if outer is None:
                for follow in self.followers if inverses else ():
                    follow()
                require_consistent_after(self.model, self._unchecked)
                self._limits.require_after(self._unchecked)
        except BaseException:
            (rollback := Batch(inverses[::-1])).apply(self.model)
            if journal is self._journal:
                del journal[length:]
            else:  # steps have run in between
                self._journal.append(rollback)
            raise
        finally:
            self._open = outer
            if outer is None:
                self._unchecked.clear()
        if outer is not None:
            outer += inverses
        elif inverses:
            self._record(title, inverses, gesture)

    def undo(self) -> bool:
        return self._move(self._done, self._undone)

    def redo(self) -> bool:
        return self._move(self._undone, self._done)

    def clear(self) -> None:
        """Forget all that could be undone or redone."""
        self._floor, self._done, self._undone, self._nbytes = self.position, [], [], 0

    def cancel(self, gesture: Hashable) -> None:
        """Take back what a gesture has done so far, leaving nothing to redo."""
        if gesture is not None and self._done and self._done[-1].gesture == gesture:
            self._move(self._done, [])

    def _move(self, source: list[_Entry], target: list[_Entry]) -> bool:
        if not source or self.editing:
            return False
        entry = source[-1]
        edit = Batch(entry.inverses[::-1])
        entry.inverses, entry.gesture = [edit.apply(self.model)], None
        self._journal.append(edit)
        entry.nbytes = entry.inverses[0].nbytes
        target.append(source.pop())
        self.notify()
        return True

    def _record(self, title: str, inverses: list[Edit], gesture: Hashable) -> None:
        self._undone.clear()
        if gesture is None or not self._done or self._done[-1].gesture != gesture:
            self._done.append(_Entry(title, gesture=gesture))
        else:
            earlier = self._done[-1].inverses
            if all(any(_covers(old, new) for old in earlier[:8]) for new in inverses):
                inverses = []
        entry = self._done[-1]
        entry.inverses += inverses
        entry.serial = next(_serials)
        added = sum(inverse.nbytes for inverse in inverses)
        entry.nbytes += added
        self._nbytes += added
        self._forget_oldest()
        self.notify()

    def _forget_oldest(self) -> None:
        if self._nbytes > MAX_BYTES:  # the running total only overestimates, so count again before forgetting
            self._nbytes = sum(entry.nbytes for entry in self._done)
        while len(self._done) > MAX_ENTRIES or (self._nbytes > MAX_BYTES and len(self._done) > 1):
            oldest = self._done.pop(0)
            self._floor, self._nbytes = oldest.serial, self._nbytes - oldest.nbytes

    def notify(self) -> None:
        for listener in self.listeners:
            listener()


def _covers(old: Edit, new: Edit) -> bool:
    """Whether undoing `old` restores all that undoing `new` would, so that a drag keeps only its first inverse."""
    if getattr(old, "restores_all", False):
        return type(new) is type(old)
    if isinstance(old, Assign) and isinstance(new, Assign):
        return old.attribute == new.attribute
    return (
        isinstance(old, Update)
        and isinstance(new, Update)
        and old.table == new.table
        and old.columns.keys() >= new.columns.keys()
        and np.array_equal(old.ids, new.ids)
    )
