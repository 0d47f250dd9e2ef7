"""What an ensemble or read-out would hold if neurons were perfect: the exact functions, through the same synapses."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simgui.editing.smoothing import lowpass
from simgui.ensembles.groups import VectorGroup
from simgui.model.columns import Floats

_MOST_GROUPS = 200
_SMOOTHING = 0.01


class Ideal:
    """It follows connections back to `origins`, whose recorded values it takes as they were.

    Those are stimuli and ordinary neurons, and vectors that have no exact answer: in a loop, or fed by learning.
    """

    def __init__(self, group: VectorGroup) -> None:
        self._group = group
        self.origins: list[Any] = []
        self._inputs: dict[Any, list[Any]] = {}
        self._trace_back(group)

    @property
    def exists(self) -> bool:
        return self._group in self._inputs

    def values(self, recorded: Sequence[Floats], interval: float, *, from_rest: bool) -> Floats:
        """`recorded` has each origin's samples, equally many and `interval` seconds apart."""

        def through(values: Floats, synapse: float) -> Floats:
            return lowpass(values, interval / synapse, 0.0 if from_rest else values[0]) if synapse else values

        def later(values: Floats, seconds: float) -> Floats:
            return values[np.maximum(np.arange(len(values)) - round(seconds / interval), 0)]

        known = {
            origin: through(values, _SMOOTHING * isinstance(origin, VectorGroup))
            for origin, values in zip(self.origins, recorded, strict=True)
        }
        for group, projections in self._inputs.items():
            known[group] = np.zeros((len(recorded[0]), group.dimensions))
            for projection in projections:
                mapping = projection.mapping()
                with np.errstate(all="ignore"):
                    carried = mapping.unchecked(known[projection.source], mapping.function) @ mapping.transform().T
                lag = projection.delay + group.sim.dt * bool(projection.synapse)
                known[group][:, mapping.targets] += later(through(np.nan_to_num(carried), projection.synapse), lag)
        return known[self._group]

    def _trace_back(self, group: Any) -> None:
        if group in self._inputs or group in self.origins:
            return
        projections = _into(group) if isinstance(group, VectorGroup) else []
        exact = all(each.mapped and not each.learning and each.mapping().function is not None for each in projections)
        if not (projections and exact) or len(self._inputs) > _MOST_GROUPS or _in_loop(group):
            self.origins.append(group)
            return
        for projection in projections:
            self._trace_back(projection.source)
        self._inputs[group] = projections


def _into(group: Any) -> list[Any]:
    projections = group.sim.projections
    return list(projections[projections.target_group == group.ids[0]])


def _in_loop(group: VectorGroup) -> bool:
    table = group.sim.model.projections
    sources, targets = table["source_group"], table["target_group"]
    reached = group.ids
    for _ in range(_MOST_GROUPS):
        reached = np.unique(sources[np.isin(targets, reached) & (sources >= 0) & table["mapped"]])
        if not len(reached) or group.ids[0] in reached:
            return bool(len(reached))
    return False
