"""What a group of neurons does as a whole. A role is one declaration, like a rule."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np

from simgui.rules.arrays import Floats
from simgui.rules.base import NeuronRule
from simgui.rules.operators import Call
from simgui.rules.variables import Stateful, Variable
from simgui.spec import Choice

if TYPE_CHECKING:
    from simgui.rules.distributions import Distribution


class Block(Protocol):
    """A group's share of the engine, as `Role.lower` gets it. Arrays have a place for each member, oldest first."""

    name: str
    dt: float
    period: int
    """How many steps make one move of the environment."""
    learning: bool
    """Whether the network's learning is switched on."""
    clock: np.ndarray
    activation: np.ndarray
    output: np.ndarray
    clamped: np.ndarray
    drive: np.ndarray
    """The summed input. Whoever uses it sets it back to 0."""
    inlet: np.ndarray
    """What projections add to: `drive` itself, unless the role `has_inlet`."""
    spikes: np.ndarray
    """1 for each member with a busy spiking rule that fires in this step."""
    restart: np.ndarray
    """Its one value is not 0 during a step that begins a trial."""
    sense: list[Call]
    """Runs at the start of each step."""
    prepare: list[Call]
    """Runs in the group's stage, once its input has arrived. It may add to `drive`."""
    update: list[Call]
    """Runs in the group's stage, after the members' own rules."""
    learn: list[Call]
    """Runs at the end of the group's stage, while learning is on."""

    @property
    def key(self) -> int:
        """Follows from the seed and the group's name, for whatever is random."""

    def variable(self, variable: Variable) -> np.ndarray:
        """The values of one of the role's `variables`."""

    def state(self, name: str) -> np.ndarray:
        """A hidden variable of each member that starts at 0, and is saved and reset with the rest."""

    def column(self, name: str) -> np.ndarray:
        """A field of each member, such as x, which edits change in place."""

    def field(self, name: str) -> Any:
        """A field of the group itself."""

    def afferents(self) -> list[tuple[Any, ...]]:
        """The links into a hand-placed group, in sets of (starts, links, weights, output). Single links come first.

        Member i has links[starts[i]:starts[i + 1]]. Each has its `source` in output, its `place` in weights,
        `frozen`, and `member`: its source's place in the group, or -1.
        """

    def before(self, fill: Callable[[int, int], None], capacity: int) -> None:
        """Have `fill(first_step, count)` called ahead of the steps, for at most `capacity` of them at a time."""

    def take_drive(self) -> np.ndarray:
        """The array to which the role adds its members' input in `prepare`."""

    def derive(self, variable: Variable, call: Call) -> None:
        """Work a variable out after each update if something reads it during the run, and else once afterwards."""


class Role(Choice, Stateful):
    """What a group does as a whole. Subclasses give `lower`, and `variables` if they have state."""

    noun: ClassVar[str] = "group"
    """What users call it. Roles with one noun can be exchanged for one another."""
    hand_placed: ClassVar[bool] = False
    """Its members are hand-placed neurons with names and links of their own, instead of cells in one box."""
    sets_members: ClassVar[bool] = False
    """It computes the activations itself, and the members' rules are skipped."""
    teaches: ClassVar[bool] = False
    """It changes the weights of the links into its members, though these have no learning rule."""
    damageable: ClassVar[bool] = True
    """Whether it makes sense to switch off a share of its members."""
    usual_synapse: ClassVar[float] = 0.0
    """The time constant, in seconds, that a new projection into it gets."""
    usual_smoothing: ClassVar[float] = 0.0
    """The time constant, in seconds, with which a new plot smooths its first variable."""

    @property
    def nbytes(self) -> int:
        """Roughly what its lists of numbers take, so that undo and the timeline can keep to their budgets."""
        lists = [value for _, value in self if isinstance(value, tuple) and value]
        return sum(32 * len(each) * (len(each[0]) if isinstance(each[0], tuple) else 1) for each in lists)

    def member_rule(self) -> NeuronRule | None:
        """The members' rule, if the role decides it."""
        return None

    def require_size(self, size: int) -> None:
        """Raise InvalidValue if it cannot have so many members."""

    def require_members(self, rules: Iterable[NeuronRule]) -> None:
        """Raise InvalidValue if it cannot have members with these rules."""

    def fixed_size(self) -> int | None:
        """The number of members, if the role decides it."""
        return None

    def size_in(self, size: int) -> int:
        """How many values a projection into it can address."""
        return size

    def usual_weights(self, sources: int) -> Distribution | None:
        """The distribution of a new projection's weights, if it wants one. It is then all-to-all unless told."""
        return None

    def has_inlet(self, size: int) -> bool:
        """Whether projections into it feed something other than its members' own input."""
        return self.size_in(size) != size

    def made_ahead(self) -> int:
        """Roughly how many numbers it works out before its first step, where its size does not show that."""
        return 0

    def activation_at(self, step: int, dt: float, key: int) -> Floats | None:
        """The members' activations, if they follow from the time alone."""
        return None

    def fault_at(self, step: int, dt: float, key: int) -> str:
        """Why the members stop being finite at this step, if the role itself is the cause."""
        return ""

    def stored(self, size: int) -> list[Floats]:
        """The patterns that it holds, each as the activations of its `size` members."""
        return []

    def status(self, group: Any) -> str:
        """A few live words about the group with this handle."""
        return ""

    def lower(self, block: Block) -> None:
        """Add its calls to the step."""


class Population(Role):
    """Any number of neurons as one object."""

    kind = noun = "population"
