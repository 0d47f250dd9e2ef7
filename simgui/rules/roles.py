"""What a group of neurons does as a whole. A role is one declaration, like a rule."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Protocol

from simgui.rules.base import NeuronRule
from simgui.spec import Choice

Call = tuple[Callable[..., None], tuple[Any, ...]]


class Block(Protocol):
    """A group's share of the engine, as `Role.lower` gets it. Arrays have a place for each member, oldest first."""

    name: str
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
    tuning: Any
    restart: Any
    """Its one value is not 0 during a step that begins a trial."""
    sense: list[Call]
    """Runs at the start of each step."""
    prepare: list[Call]
    """Runs in the group's stage, once its input has arrived. It may add to `drive`."""
    update: list[Call]
    """Runs in the group's stage, after the members' own rules."""
    learn: list[Call]
    """Runs at the end of the group's stage, while learning is on."""

    def state(self, name: str) -> Any:
        """A variable of each member that starts at 0, and is saved and reset with the rest."""

    def column(self, name: str) -> Any:
        """A field of each member, such as x, which edits change in place."""

    def afferents(self) -> list[tuple[Any, ...]]:
        """The links into a loose group, in sets of (starts, links, weights, output). Single links come first.

        Member i has links[starts[i]:starts[i + 1]]. Each has its `source` in output, its `place` in weights,
        `frozen`, and `member`: its source's place in the group, or -1.
        """

    def before(self, fill: Callable[[int, int], None], capacity: int) -> None:
        """Have `fill(first_step, count)` called ahead of the steps, for at most `capacity` of them at a time."""

    def decode(self, decoders: Any, into: Any) -> None:
        """After each update, set `into` to the members' firing rates in hertz times this matrix."""


class Role(Choice):
    noun: ClassVar[str] = "group"
    """What users call it. Roles with one noun can be exchanged for one another."""
    loose: ClassVar[bool] = False
    """Its members are hand-placed neurons with names and links of their own, instead of cells in one box."""
    sets_members: ClassVar[bool] = False
    """It computes the activations itself, and the members' rules are skipped."""
    represents: ClassVar[bool] = False
    """It stands for a vector, whose dimensions are what connections address."""
    tuned: ClassVar[bool] = False
    """Its members encode that vector between them, as the group's `tuning` says."""

    def member_rule(self) -> Any:
        """The members' rule, if the role decides it."""
        return None

    def require_size(self, size: int) -> None:
        """Raise InvalidValue if it cannot have so many members."""

    def require_members(self, rules: Iterable[NeuronRule]) -> None:
        """Raise InvalidValue if it cannot have members with these rules."""

    def fixed_size(self) -> int | None:
        """The number of members, if the role decides it."""
        return None

    def inlets(self, size: int) -> int:
        """How many values a projection into it can address."""
        return size

    def usual_weights(self, sources: int) -> Any:
        """The distribution of a new projection's weights, if it wants one. It is then all-to-all unless told."""
        return None

    def variables(self) -> dict[str, int]:
        """The size of each vector that the group has as a whole. It lives in that state of its first members."""
        return {}

    def made_ahead(self) -> int:
        """Roughly how many numbers it works out before its first step, where its size does not show that."""
        return 0

    def activation_at(self, step: int, dt: float, key: int) -> Any:
        """The members' activations, if they follow from the time alone."""
        return None

    def fault_at(self, step: int, dt: float, key: int) -> str:
        """Why the members stop being finite at this step, if the role itself is the cause."""
        return ""

    def status(self, group: Any) -> str:
        """A few live words about the group with this handle."""
        return ""

    def lower(self, block: Block) -> None:
        """Add its calls to the step."""


class Population(Role):
    """Any number of neurons as one object."""

    kind = noun = "population"
