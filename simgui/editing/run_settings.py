"""The seed, the time step and the other settings of a run, whose edits have consequences for its state."""

from typing import Any

import numpy as np

from simgui.editing.handles import Settings
from simgui.editing.neurons import show_lesions
from simgui.editing.retiming import Retime


class RunSettings(Settings):
    def set(self, **changes: Any) -> None:
        """With a new dt the run carries on from the same time and state."""
        dt = self.dt
        with self.sim.edit("Change " + ", ".join(changes)):
            super().set(**changes)
            if self.dt != dt:
                self.sim.history.apply("", Retime(dt, self.dt))
            if "seed" in changes and (damaged := np.flatnonzero(self.sim.groups.column("damage"))).size:
                show_lesions(self.sim.groups[damaged].neurons)  # the seed picks the damaged
