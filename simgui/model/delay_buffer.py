"""What is on its way along delayed links."""

from dataclasses import dataclass, field

import numpy as np

from simgui.model.columns import Floats, Ids, no_ids


@dataclass(frozen=True, eq=False)
class DelayBuffer:
    """Recent spikes and outputs. An age is how many steps ago they left: 1 is the last step."""

    spike_ages: Ids = field(default_factory=no_ids)
    spike_neurons: Ids = field(default_factory=no_ids)
    stages: Ids = field(default_factory=no_ids)
    neurons: Ids = field(default_factory=no_ids)
    outputs: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    """Row i has the outputs of age i + 1, with a column for each of `neurons` as seen from each of `stages`."""

    @property
    def nbytes(self) -> int:
        return self.outputs.nbytes + 2 * self.spike_ages.nbytes
