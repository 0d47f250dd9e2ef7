"""The handle on the environment and its episode."""

from typing import Any

from simgui.editing.handles import Rows, Single, title_of
from simgui.errors import InvalidValue
from simgui.model.edits import Assign, Update
from simgui.model.table import START


class Episodes(Rows):
    table_name = "episode"

    def delete(self) -> None:
        """Refused, since a simulation always has one."""
        raise InvalidValue("", "the environment cannot be deleted; choose another one instead")


class Episode(Single, Episodes):
    """The `environment`, its `state`, and the `reward`, `total`, `episodes` and `moves` so far."""

    def set_fields(self, **changes: Any) -> None:
        """Another kind of environment starts from nothing."""
        before = self.environment
        with self.sim.edit(title_of(changes)):
            super().set_fields(**changes)
            if self.environment != before:
                self.environment.require_usable()
            if not self.environment.continues(before):
                zeros = self.table.check(dict.fromkeys(set(self.table.live) - changes.keys(), 0.0), 1)
                starts = {START + name: values for name, values in zeros.items()}
                self.sim.history.apply("", Update(self.table_name, self.ids, zeros | starts), Assign("last_move", None))
