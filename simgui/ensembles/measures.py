"""How well ensembles compute."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from simgui.editing.groups import Groups
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons
from simgui.editing.smoothing import lowpass
from simgui.ensembles.groups import VectorGroup
from simgui.ensembles.ideal import Ideal
from simgui.errors import InvalidValue
from simgui.measures.base import Measure, require_steps, subject
from simgui.model.copies import deep_copy
from simgui.rules import Stimulus

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

_MOST_NUMBERS = 20_000_000
_SMOOTHING = 0.01


class DecodingError(Measure):
    """The root mean square gap between a decoded value and what perfect neurons would give."""

    kind, title = "error", "Decoding error"
    rank, lower_is_better = 40, True

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        of = of or next(iter(self.offers(sim, ())), "")
        group = subject(sim, of, VectorGroup, "an ensemble or a read-out")
        self._ideal, every = Ideal(group), -(-max(steps, 1) * group.dimensions // _MOST_NUMBERS)
        if not self._ideal.exists:
            raise InvalidValue("", f"{of} has no ideal answer: it needs formulas as inputs, with no loop or learning")
        self._interval, self._from_rest = every * sim.dt, sim.steps == 0
        self._decoded = sim.record(group, synapse=_SMOOTHING, every=every)
        self._steps, self._twin = steps, _healed_twin(sim, self._ideal.origins)
        source = self._twin or sim
        self._origins = [source.record(type(each)(source, each.ids), every=every) for each in self._ideal.origins]

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        """Those at the far end come first, since all that goes wrong shows there."""
        sources = set(sim.projections.source_group.tolist())
        groups = sorted(sim.groups, key=lambda group: group.ids[0] in sources)
        return (group.name for group in groups if isinstance(group, VectorGroup) and Ideal(group).exists)

    def value(self) -> float:
        require_steps(len(self._decoded.steps))
        if self._twin:
            self._twin.run(self._steps)
        recorded = [origin.values for origin in self._origins]
        ideal = self._ideal.values(recorded, self._interval, from_rest=self._from_rest)
        return np.sqrt(np.mean((self._decoded.values - lowpass(ideal, self._interval / _SMOOTHING)) ** 2))


def _healed_twin(sim: Simulation, origins: Sequence[Any]) -> Simulation | None:
    """A copy without lesions, if they could reach the origins: the ideal answer must not be damaged too."""
    fixed = all(isinstance(each, Groups) and isinstance(each.role, Stimulus) for each in origins)
    cut = any(each.lesioned.any() for each in (sim.links, sim.projections))
    if not (Neurons.of(sim, origins).switched_off.any() if fixed else cut or sim.model.switched_off().any()):
        return None
    twin = type(sim)(model=deep_copy(sim.model))
    twin.timeline.budget = 0
    twin.heal()
    return twin
