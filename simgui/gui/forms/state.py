"""State variables as the fields of a form."""

import functools
from typing import Any

import numpy as np
from pydantic import create_model

from simgui.editing.handles import Handle, Rows
from simgui.errors import InvalidValue
from simgui.gui.forms.editors import MIXED
from simgui.plots.kinds import variable_title
from simgui.rules.variables import Variable
from simgui.spec import Spec, param

_PREFIX = "state_"
"""Keeps the fields apart from the methods of a declaration."""
_MOST_SHOWN = 64


class StateFields(Handle):
    """Those variables of some rows that their own form does not show."""

    def __init__(self, owner: Rows) -> None:
        self.sim, self._owner = owner.sim, owner

    @property
    def schema(self) -> type[Spec]:
        variables = self._owner.variables().values() if self._owner.table.has(self._owner.ids).all() else ()
        return _schema(tuple(each for each in variables if self._shows(each))[:_MOST_SHOWN])

    def get(self, name: str) -> Any:
        values = np.ravel(self._owner.state[name.removeprefix(_PREFIX)])
        return float(values[0]) if len(values) and (values == values[0]).all() else MIXED

    def set(self, **changes: Any) -> None:
        for name, value in changes.items():
            try:
                self._owner.state[name.removeprefix(_PREFIX)] = self.schema.check(name, value)
            except InvalidValue as error:
                raise InvalidValue(name, error.reason) from None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StateFields) and other._owner == self._owner

    def __hash__(self) -> int:
        return hash(self._owner)

    def _shows(self, variable: Variable) -> bool:
        is_field = variable.name == variable.column and self._owner.table_name != "groups"
        return not (variable.size or variable.internal or is_field)


@functools.lru_cache(256)
def _schema(variables: tuple[Variable, ...]) -> type[Spec]:
    fields: dict[str, Any] = {
        _PREFIX + each.name: (
            float,
            param(
                0.0,
                each.help or "A state variable.",
                title=variable_title(each.name),
                unit=each.unit,
                prefixed=each.unit == "s",
                live=True,
                derived=each.derived,
            ),
        )
        for each in variables
    }
    return create_model("State", __base__=Spec, **fields)
