"""What a group of neurons does as a whole. A role is one declaration, like a rule."""

from collections.abc import Callable
from typing import Any, ClassVar, Protocol

from simgui.spec import Choice

Call = tuple[Callable[..., None], tuple[Any, ...]]


class Block(Protocol):
    """A group's share of the engine, as `Role.lower` gets it. Arrays have a place for each member, oldest first."""

    dt: float
    clock: Any
    key: int
    """Follows from the seed and the group's name, for whatever is random."""
    activation: Any
    output: Any
    clamped: Any
    drive: Any
    """The summed input. Whoever uses it sets it back to 0."""
    inlet: Any
    """What projections add to: `drive` itself, unless the role has other `inlets`."""
    sense: list[Call]
    """Runs at the start of each step."""
    update: list[Call]
    """Runs in the group's stage, after the members' own rules."""
    learn: list[Call]
    """Runs at the end of the group's stage, while learning is on."""

    def state(self, name: str) -> Any:
        """A variable of each member that starts at 0, and is saved and reset with the rest."""

    def before(self, fill: Callable[[int, int], None], capacity: int) -> None:
        """Have `fill(first_step, count)` called ahead of the steps, for at most `capacity` of them at a time."""

    def incoming(self) -> list[Any]:
        """The engine's bundles of graded links into the group's stage."""


class Role(Choice):
    noun: ClassVar[str] = "group"
    """What users call it. Roles with one noun can be exchanged for one another."""
    loose: ClassVar[bool] = False
    """Its members are hand-placed neurons with names and links of their own, instead of cells in one box."""
    sets_members: ClassVar[bool] = False
    """It computes the activations itself, and the members' rules are skipped."""

    def fixed_size(self) -> int | None:
        """The number of members, if the role decides it."""
        return None

    def inlets(self, size: int) -> int:
        """How many values a projection into it can address."""
        return size

    def variables(self) -> dict[str, int]:
        """The size of each vector that the group has as a whole. It lives in that state of its first members."""
        return {}

    def activation_at(self, step: int, dt: float, key: int) -> Any:
        """The members' activations, if they follow from the time alone."""
        return None

    def lower(self, block: Block) -> None:
        """Add its calls to the step."""


class Population(Role):
    """Any number of neurons as one object."""

    kind = noun = "population"
