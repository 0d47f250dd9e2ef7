"""A model at one moment, for another thread to write out while the run goes on."""

import copy
from typing import Any

from simgui.formats import native
from simgui.model import Model
from simgui.model.columns import Columns, objects
from simgui.model.matrix import Matrix
from simgui.model.parts import declared
from simgui.model.sections import Section
from simgui.model.table import Table

_MOST_COPIED_ROWS = 50_000


class SaveSnapshot:
    """Taking one is quick: of what is large, it copies only what a run changes, and borrows the rest.

    An edit of what was borrowed spoils it. So once the other thread has finished, ask `spoilt` on the first.
    """

    def __init__(self, model: Model) -> None:
        self._borrowed = [table for table in model.tables.values() if len(table) > _MOST_COPIED_ROWS]
        self._fixed = [matrix for matrix in model.projections["links"] if not (matrix.learns or matrix.state)]
        self._stamps = self._stamps_now()
        self._rows = {name: self._rows_of(table) for name, table in model.tables.items()}
        self._rows["projections"]["links"] = objects([_held(matrix) for matrix in model.projections["links"]])
        self._values = {name: value for name, value in vars(model).items() if name not in (*model.tables, "tables")}
        self._values["names"], self._values["_derived"] = dict(model.names), {}
        self._values |= {section.name: section.held(model) for section in declared(Section, model)}

    @property
    def spoilt(self) -> bool:
        return self._stamps != self._stamps_now() or any(matrix.learns or matrix.state for matrix in self._fixed)

    def text(self) -> list[str]:
        """Its `.net` file, in pieces. This is the slow part, and safe on any thread."""
        return list(native.network_pieces(self.model()))

    def model(self) -> Model:
        """To be read only. As slow as a copy, and safe on any thread."""
        model = Model(self._values["unread"])
        vars(model).update(self._values)
        for name, rows in self._rows.items():
            model.tables[name].insert(rows)
        return model

    def _rows_of(self, table: Table) -> Columns:
        columns = ("id", *table.fields, *table.extra_columns)
        copied = table.changing if table in self._borrowed else columns
        return {column: table[column].copy() if column in copied else table[column] for column in columns}

    def _stamps_now(self) -> list[Any]:
        return [table.stamp(*table.fields.keys() - table.changing) for table in self._borrowed]


def _held(matrix: Matrix) -> Matrix:
    held = copy.copy(matrix)
    if matrix.learns:
        held.weights = matrix.weights.copy()
    held.state = {column: values.copy() for column, values in matrix.state.items()}
    held.state_start = dict(matrix.state_start)
    return held
