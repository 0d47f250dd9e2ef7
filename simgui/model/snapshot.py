"""A model at one moment. Snapshots share whatever has not changed between them."""

from collections.abc import Iterable

import numpy as np

from simgui.model.columns import Floats
from simgui.model.matrix import Matrix
from simgui.model.model import Model
from simgui.model.moves import BYTES_PER_MOVE
from simgui.model.renaming import follow_names
from simgui.model.table import Contents
from simgui.spec import Spec

TIMELESS_TABLES = ("texts",)
VALUES = ("step", "draws", "transit", "last_move")
_OVERHEAD = 20_000


def as_then(model: Model, attribute: str, then: Spec) -> Spec:
    """Settings as they were, but for their cosmetic fields."""
    now = getattr(model, attribute)
    kept = {name: getattr(now, name) for name in model.settings[attribute] if getattr(now, name) != getattr(then, name)}
    return then.replace(**kept) if kept else then


class Weights:
    """A run changes a matrix in place, so whatever holds one for later must hold its weights and variables too."""

    def __init__(self, matrices: Iterable[Matrix]) -> None:
        self._held = {matrix: {name: own.copy() for name, own, _ in _changing(matrix)} for matrix in matrices}
        self.matrices = set(self._held)
        self.nbytes = sum(values.nbytes for held in self._held.values() for values in held.values())

    def restore(self) -> None:
        for matrix, held in self._held.items():
            for name, values, start in _changing(matrix):
                values[:] = held.get(name, start)


def _changing(matrix: Matrix) -> list[tuple[str, Floats, Floats]]:
    """The name, values and starting values of each array that a run has changed or may change."""
    weights = [("weight", matrix.weights, matrix.start)] if matrix.learns else []
    return weights + [(column, values, matrix.state_start[column]) for column, values in matrix.state.items()]


class Snapshot:
    def __init__(self, model: Model, earlier: Snapshot | None = None) -> None:
        self.step = model.step
        self._values = {name: getattr(model, name) for name in (*VALUES, *model.settings)}
        self._moves = int(model.episode["moves"].sum())
        self._weights = Weights(model.projections["links"])
        self._tables: dict[str, Contents] = {
            name: table.contents(earlier._tables[name] if earlier else {})
            for name, table in model.tables.items()
            if name not in TIMELESS_TABLES
        }
        self.nbytes = self.nbytes_beyond(earlier)

    @staticmethod
    def size_of(model: Model) -> int:
        """About what a first snapshot would take."""
        return sum(8 * len(table) * (len(table.fields) + table.state_count) for table in model.tables.values())

    def nbytes_beyond(self, earlier: Snapshot | None) -> int:
        total = _OVERHEAD + self._weights.nbytes + self._values["transit"].nbytes
        if self._values["last_move"]:
            total += BYTES_PER_MOVE * self._moves
        for name, contents in self._tables.items():
            old = earlier._tables[name] if earlier else {}
            own = (values for column, (_, values) in contents.items() if old.get(column, (0, None))[1] is not values)
            total += sum(values.nbytes for values in own)
        if earlier:  # the model holds the present matrices anyway, but replaced ones stay only for our sake
            total += sum(matrix.nbytes for matrix in self._weights.matrices - earlier._weights.matrices)
        return total

    def restore(self, model: Model) -> None:
        named = [table for table in model.tables.values() if "name" in table.fields]
        stamps = [table.stamp("name") for table in named]
        for name, contents in self._tables.items():
            model.tables[name].restore(contents)
        self._weights.restore()
        for name, value in self._values.items():
            setattr(model, name, as_then(model, name, value) if name in model.settings else value)
        if stamps != [table.stamp("name") for table in named]:
            before = dict(model.names)
            model.names.clear()
            for name, table in model.tables.items():
                if "name" in table.fields:
                    rows = np.flatnonzero(table["name"].astype(bool))
                    rows = rows[table["id"][rows].argsort()]
                    pairs = zip(table["name"][rows], table["id"][rows].tolist(), strict=True)
                    model.names.update((own, (name, id_)) for own, id_ in pairs)
            now = {thing: name for name, thing in model.names.items()}
            follow_names(model, {name: now[thing] for name, thing in before.items() if thing in now}, before)
