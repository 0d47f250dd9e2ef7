"""State variables. Whatever declares one can have it inspected, set, recorded, plotted, swept, saved and rewound."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from simgui.errors import InvalidValue
from simgui.spec import Spec

STATE = "state_"
"""Begins the name of each table column that holds a state variable."""
DECLARED = STATE + "var_"
"""Begins those that hold declared variables, which keeps them apart from the engine's own."""
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")

State = tuple[float, ...]
"""The variables of one neuron, link or environment as a kernel gets them, in the order of their declaration."""


@dataclass(frozen=True)
class Variable:
    """One named number of each neuron, link or environment.

    Parameters
    ----------
    name
        Letters, digits and underscores. Letter case counts.
    start
        The value before the first step and after Reset, in `unit`.
    unit
        The symbol of its unit, such as "mV". Empty for a plain number.
    help
        One sentence for the inspector.
    port
        Whether links may name it as their `port`. What they deliver is then added to it.
    size
        For a vector that a group has as a whole, its length. It is stored with the group's first members.
    derived
        Whether each step works it out afresh, so that it can be read but not set.
    column
        The table column that stores it. It follows from the name unless given.
    parameter
        Whether its own equations leave it alone. Reset then returns it to what it was last set to.
    internal
        Whether the inspector leaves it out.
    """

    name: str
    start: float = 0.0
    unit: str = ""
    help: str = ""
    port: bool = False
    size: int | None = None
    derived: bool = False
    column: str = ""
    parameter: bool = False
    internal: bool = False

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name):
            raise InvalidValue(
                "", f"'{self.name}' cannot name a variable; use up to 64 letters, digits and underscores"
            )
        object.__setattr__(self, "column", self.column or DECLARED + self.name)


WEIGHT = Variable("weight", column="weight")


class Stateful(Spec):
    """Mixed into the declarations that may have state variables."""

    def variables(self) -> tuple[Variable, ...]:
        """Its state variables, in the order in which its kernels get them."""
        return ()


def voltage(start: float = 0.0, unit: str = "", name: str = "voltage") -> Variable:
    """The variable that is a neuron's `voltage` field."""
    return Variable(name, start, unit, "The membrane voltage.", column="voltage")


def find_variable(variables: Mapping[str, Variable], name: str) -> Variable | None:
    """The variable of that name. A membrane voltage answers to both "v" and "voltage"."""
    if name in variables or name not in ("v", "voltage"):
        return variables.get(name)
    return next((variable for variable in variables.values() if variable.column == "voltage"), None)
