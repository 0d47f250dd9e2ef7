"""What a simulation keeps of its plots: their kind, their settings and what they show, but no data."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

from simgui.editing.handles import Rows
from simgui.errors import InvalidValue
from simgui.spec import Choice, param

if TYPE_CHECKING:
    from simgui.model.model import Model

MAX_PLOTS = 32
MAX_SUBJECTS = 64
MAX_ROWS = 100_000


class PlotKind(Choice):
    """One declaration gives a kind of plot its menu entry, settings form, place in a file and exports.

    Its docstring is its tooltip, and each of its `presets` is a further menu entry.
    `things` are handles on what it shows and is still there; there is at least one.
    """

    icon: ClassVar[str] = "chart-line"
    several: ClassVar[bool] = True
    """Whether one plot can show several things."""
    offered: ClassVar[bool] = False
    """Whether the inspector offers it for whatever it suits."""
    menu: ClassVar[str] = "Plot"
    self_choosing: ClassVar[bool] = False
    """Whether `usual` finds something to show when nothing is selected."""
    label: str = param(
        "", "Its title. By default it is named after what it shows.", title="Title", max_length=200, none="automatic"
    )

    @classmethod
    def suits(cls, thing: Rows) -> bool:
        """Whether it can show this: one group, projection or creature, or any number of neurons or links."""
        return False

    def usual(self, sim: Any) -> list[Any]:
        """What it shows of a simulation if nothing is named. It may take a moment, or raise why there is nothing."""
        return []

    def options(self, things: Sequence[Any]) -> dict[str, list[str]]:
        """For text settings, the words that these things allow. Forms offer them as a list."""
        return {}

    def units(self, things: Sequence[Rows]) -> dict[str, str]:
        """For number settings whose unit depends on these things, its symbol."""
        return {}

    def click(self, things: Sequence[Rows], x: float, y: float) -> None:
        """Answer a click at these values of the axes."""

    def strays(self, model: Model) -> dict[str, list[str]]:
        """The settings that name nothing in the model, with the words that would. A file neither has nor takes them."""
        return {}

    def suggested(self, things: Sequence[Rows]) -> Self:
        """The settings that a plot of these things starts with, when it is made from the menu."""
        return self

    def heading(self) -> str:
        """The start of its usual title."""
        return self.title().capitalize()

    def feeds(self, things: Sequence[Rows]) -> list[Any]:
        """A `Feed` for each recording that it needs."""
        return []

    def depends(self, things: Sequence[Rows]) -> Hashable:
        """All that the chart follows from, besides the settings. None means that it changes with each step and edit."""
        return None

    def chart(self, things: Sequence[Any], recordings: Sequence[Any]) -> Any:
        """A `Chart`, given a recording for each feed.

        If that takes long, a function that gives one instead. It runs on a worker, so it must not touch the simulation.
        """
        raise NotImplementedError


@dataclass(frozen=True)
class Subject:
    """Rows of one table. They may have been deleted since, and an undo may bring them back."""

    table: str
    ids: tuple[int, ...]


@dataclass(frozen=True)
class PlotEntry:
    id: int
    kind: PlotKind
    subjects: tuple[Subject, ...]

    def __post_init__(self) -> None:
        if len(self.subjects) > MAX_SUBJECTS or sum(len(subject.ids) for subject in self.subjects) > MAX_ROWS:
            limit = f"{MAX_SUBJECTS} groups or projections, and {MAX_ROWS:,} separate neurons or links"
            raise InvalidValue("", f"a plot can show at most {limit}")


def require_room(count: int) -> None:
    if count > MAX_PLOTS:
        raise InvalidValue("", f"that makes {count:,} plots; the limit is {MAX_PLOTS}")
