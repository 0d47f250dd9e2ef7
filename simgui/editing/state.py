"""The state variables of whatever a handle stands for, by name."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from simgui.editing.formulas import numbers_from
from simgui.errors import InvalidValue, NotFound, suggest
from simgui.model.columns import Floats
from simgui.rules.variables import Variable, find_variable

if TYPE_CHECKING:
    from simgui.editing.handles import Rows


class State(Mapping[str, Any]):
    """`cells.state["u"]` reads as an array, or as a number for one neuron or link.

    Assigning one number for all, one for each, or text such as "-60*mV + rand()*10*mV" is an edit.
    Before the first step, or for a parameter, it also sets what Reset returns to.
    """

    def __init__(self, owner: Rows) -> None:
        self._owner = owner

    def variable(self, name: str) -> Variable:
        """The declaration of that name, with its unit and help."""
        variables = self._owner.variables()
        if (variable := find_variable(variables, name)) is None:
            raise NotFound(f"there is no variable '{name}' here; {suggest(name, variables)}")
        return variable

    def __getitem__(self, name: str) -> Any:
        return self._owner.read_variable(self.variable(name))

    def __setitem__(self, name: str, value: ArrayLike | str) -> None:
        variable = self.variable(name)
        if variable.derived:
            raise InvalidValue(f"state.{name}", "is worked out afresh in each step, so it cannot be set")
        with self._owner.sim.edit(f"Change {name}"):
            self._owner.write_variable(variable, self._numbers(variable, value))

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and find_variable(self._owner.variables(), name) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self._owner.variables())

    def __len__(self) -> int:
        return len(self._owner.variables())

    def __repr__(self) -> str:
        return f"<state of {self._owner!r}: {', '.join(self)}>"

    def _numbers(self, variable: Variable, value: ArrayLike | str) -> Floats:
        count, field = np.size(self._owner.read_variable(variable)), f"state.{variable.name}"
        if isinstance(value, str):
            return numbers_from(value, self._owner, variable, field)
        try:
            numbers = np.array(np.broadcast_to(np.asarray(value, float), count))
        except TypeError, ValueError:
            raise InvalidValue(field, "should be a number" + f", or {count:,} of them" * (count > 1)) from None
        if not np.isfinite(numbers).all():
            raise InvalidValue(field, "should be finite")
        return numbers
