"""What a feature keeps with a simulation besides the tables: one value, with a section of the `.net` file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from simgui.model.edits import Assign, Edit
from simgui.model.model import Model


@dataclass(frozen=True)
class Section[T]:
    """Making one registers it. Its value is never changed in place, and has no bearing on a run.

    Parameters
    ----------
    name
        Its heading in the file.
    default
        The value of a new simulation, which is left out of files.
    write, read
        Turn a value into a dict of numbers, text and lists, and back. `read` raises `InvalidValue` on bad content.
    is_result
        It is the fruit of someone's work rather than a setting, so a student's copy of a lab leaves it out.
    """

    known: ClassVar[dict[str, Section[Any]]] = {}
    name: str
    default: T
    write: Callable[[T], dict[str, Any]]
    read: Callable[[dict[str, Any]], T]
    is_result: bool = False

    def __post_init__(self) -> None:
        Section.known[self.name] = self

    def of(self, model: Model) -> T:
        return model.sections.get(self.name, self.default)

    def assign(self, value: T) -> Assign:
        """The edit that replaces its value."""
        return _AssignSection(self.name, value)


class _AssignSection(Assign):
    def apply(self, model: Model) -> Edit:
        inverse = _AssignSection(self.attribute, Section.known[self.attribute].of(model))
        model.sections = model.sections | {self.attribute: self.value}
        return inverse
