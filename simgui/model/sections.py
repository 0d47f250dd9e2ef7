"""What a feature keeps with a simulation besides tables: one value, with a section of the `.net` file."""

from collections.abc import Callable, Iterable
from typing import Any

from simgui.model.edits import Assign, Edit
from simgui.model.model import Model
from simgui.model.parts import Part
from simgui.spec import Spec


class Section[T](Part[T]):
    """An edit replaces its value, which is never changed in place. One that holds paths has a method `renamed`.

    Parameters
    ----------
    name
        Its heading in the file.
    default
        The value of a new simulation, which is left out of files.
    write, read
        Turn a value into a dict of numbers, text and lists, and back. `read` raises `InvalidValue` on bad content.
        A `Spec` needs neither.
    bears_on_run
        It is a `Spec` that the engine reads. Its fields, but for cosmetic ones, are then rewound and can be swept.
    in_jobs
        Sweeps and other jobs need it in their copy of the model, although it has no bearing on a run.
    is_result
        It is the fruit of someone's work rather than a setting, so a student's copy of a lab leaves it out.
    """

    def __init__(
        self,
        name: str,
        default: T,
        write: Callable[[T], dict[str, Any]] | None = None,
        read: Callable[[dict[str, Any]], T] | None = None,
        *,
        bears_on_run: bool = False,
        in_jobs: bool = False,
        is_result: bool = False,
        in_world: bool = False,
    ) -> None:
        super().__init__(name, in_world=in_world)
        self.default, self._write = default, write or _plain
        self._read = read or (lambda content: type(default)(**content))
        self.bears_on_run, self.in_jobs, self.is_result = bears_on_run, in_jobs or bears_on_run, is_result

    def add_to(self, model: Model) -> None:
        self.set(model, self.default)
        if self.bears_on_run:
            model.add_settings(self.name)

    def set(self, model: Model, value: T) -> None:
        """For readers of files, and for copies. A simulation's own model changes only by `assign`."""
        setattr(model, self.name, value)

    def assign(self, value: T) -> Assign:
        """The edit that replaces its value."""
        return Assign(self.name, value)

    def is_used(self, model: Model) -> bool:
        return model[self] is not self.default and model[self] != self.default

    def write(self, model: Model) -> dict[str, Any]:
        """Its section of a file."""
        return self._write(model[self]) if self.is_used(model) else {}

    def read(self, model: Model, content: dict[str, Any]) -> None:
        """Take its value from a file. The tables, and the sections that were declared before it, have been read."""
        self.set(model, self._read(content) if content else self.default)

    def report(self, model: Model) -> list[str]:
        """What the user should hear of a file that has just been read, a sentence each."""
        return []

    def emptied(self, model: Model) -> T:
        """Its value in a copy that leaves it out."""
        return self.default

    def held(self, model: Model) -> T:
        """Its value now, for another thread to write out while the run goes on."""
        return model[self]

    def specs(self, model: Model) -> Iterable[Spec]:
        """The declarations that it holds, among which may be kinds from plug-ins."""
        return [value] if isinstance(value := model[self], Spec) else []

    def copied(self, source: Model, fragment: Model) -> None:
        """Give a fragment on its way to the clipboard what must go along with it."""

    def pasted(self, fragment: Model, target: Model) -> list[Edit]:
        """The edits that take over what came along with a fragment."""
        return []


def _plain(spec: Any) -> dict[str, Any]:
    return spec.plain()
