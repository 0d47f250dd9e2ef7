"""The recordings behind a plot: bounded, and kept through edits for as long as they still fit."""

from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from simgui.editing.groups import Group
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons, rules_of
from simgui.editing.projections import Projection
from simgui.editing.recording import Recording, Spikes, Trace

MAX_NUMBERS = 2_000_000
"""What the recordings of one plot keep between them. At times they hold twice as much."""
_RETIRED = 16


@dataclass(frozen=True)
class Feed:
    """Asks for one recording."""

    thing: Rows
    variable: str | None = None
    """One of `variables_of(thing)`, "spikes", or None for the usual."""
    _: KW_ONLY
    every: int = 1
    most: int | None = None
    """Of more neurons or links than this, it takes so many, evenly spread."""
    mean: bool = False
    synapse: float = 0.0
    """In seconds. It smooths all steps, before any are skipped."""

    def open(self) -> Recording:
        if self.variable == "spikes":
            return Spikes(Neurons.of(self.thing.sim, self.thing))
        trace = Trace(self.thing, self.variable, most=self.most, mean=self.mean)
        trace.sample_every(self.every, self.synapse)
        _ = trace.names  # learned now, so that they outlast a deletion
        return trace

    def form(self) -> Hashable:
        """All that its recording follows from, apart from which rows it is of and how often it samples."""
        thing, inner = self.thing, None
        if isinstance(thing, Projection):
            inner = thing.links.wires
        elif isinstance(thing, Group):
            inner = thing.neurons.ids.tobytes(), *thing.role.variables()
        rules = rules_of(thing) if self.variable == "rate" else []
        scales = frozenset(rule.reference_rate for rule in rules)
        column = thing.state.variable(self.variable).column if self.variable and self.variable in thing.state else None
        return thing.table_name, self.variable, column, self.most, self.mean, inner, scales


class Feeder:
    """A recording outlives the deletion of some of its rows, and waits a while for an undo of any other change."""

    def __init__(self) -> None:
        self.recordings: list[Recording] = []
        self._held: list[tuple[Hashable, Feed, Recording]] = []
        self._dt = 0.0

    def supply(self, feeds: Sequence[Feed]) -> None:
        unused, used = self._held, []
        dt = feeds[0].thing.sim.dt if feeds else self._dt
        retimed, self._dt = dt != self._dt, dt
        for feed in feeds:
            form = feed.form()
            fitting = (place for place, held in enumerate(unused) if held[0] == form and _same_rows(held[1], feed))
            place = next((place for place in fitting if retimed or unused[place][1].every == feed.every), None)
            _, old, recording = (form, feed, feed.open()) if place is None else unused.pop(place)
            if (old.every, old.synapse) != (feed.every, feed.synapse) and isinstance(recording, Trace):
                recording.sample_every(feed.every, feed.synapse)
            used.append((form, replace(old, every=feed.every, synapse=feed.synapse), recording))
        self.recordings = [recording for _, _, recording in used]
        sizes = np.cumsum([recording.nbytes for _, _, recording in unused[:_RETIRED]])
        self._held = used + unused[: np.count_nonzero(sizes <= 2 * 8 * MAX_NUMBERS)]
        for recording in self.recordings:
            width = recording.values.shape[1] if isinstance(recording, Trace) else 1
            recording.most_rows = max(2, MAX_NUMBERS // len(feeds) // (width + 1))


def _same_rows(old: Feed, new: Feed) -> bool:
    ids = old.thing.ids
    return np.array_equal(ids if new.mean else ids[old.thing.table.has(ids)], new.thing.ids)
