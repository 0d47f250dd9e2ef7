"""Handles on groups that stand for a vector: ensembles and read-outs."""

import math
from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from simgui import rules
from simgui.deferred import calculated
from simgui.editing import retiming
from simgui.editing.groups import Dimensions, Group
from simgui.editing.handles import Rows
from simgui.ensembles.mapping import SLOW_SIZE
from simgui.errors import InvalidValue
from simgui.model.columns import Floats, Ids, objects
from simgui.model.edits import Update, insertion
from simgui.rules.ensembles import SATURATED
from simgui.rules.tuning import GOLDEN
from simgui.rules.variables import STATE

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

_WARNING_LASTS = 0.3
_OF_A_GATE = ("source_dimensions", "scale", "transform", "synapse", "delay")
retiming.step_numbers.append("saturated")


class VectorGroup(Group, noun="readout"):
    """An index gives dimensions. For its neurons use `.neurons`."""

    @property
    def value(self) -> Floats:
        return self.activation

    @property
    def status(self) -> str:
        shown = [f"{round(value, 2) + 0.0:.2f}".replace("-", "−") for value in self.value[:4].tolist()]
        return "  ".join(shown[:3]) + " …" * (len(shown) > 3)

    def __getitem__(self, index: Any) -> Dimensions:
        try:
            places = np.arange(self.dimensions)[list(index) if isinstance(index, tuple) else index]
        except IndexError:
            places = np.zeros(0, np.int64)
        if not places.size:
            last = self.dimensions - 1
            raise InvalidValue("", f"{self.name} has dimensions 0 to {last}; for a neuron use {self.name}.neurons[…]")
        return Dimensions(self, tuple(places.reshape(-1).tolist()))


class Ensemble(VectorGroup, noun="ensemble"):
    """Neurons that together represent a vector. An index gives dimensions, and `.neurons` its neurons."""

    def member_named(self, place: int) -> Dimensions:
        return self[place]

    @property
    def value(self) -> Floats:
        """What it represents now, decoded from the last 20 ms or so."""
        return self.activation @ self.decoders * self.rule.reference_rate

    @property
    def decoders(self) -> Floats:
        """Neurons by dimensions: times the firing rates in hertz, they give the value."""
        return self.tuning.decoders * self.radius

    @property
    def gain(self) -> Floats:
        """Each neuron's current for an input of one radius along its encoder."""
        return self.tuning.gain

    @property
    def bias(self) -> Floats:
        """Each neuron's steady current. It fires from a current of 1."""
        return self.tuning.bias.copy()

    @property
    def order(self) -> Ids:
        """Its neurons sorted by tuning, so that those that fire together lie together."""
        encoders, intercepts = self.tuning.encoders, self.tuning.intercepts
        if self.dimensions > 1:
            return np.arctan2(encoders[:, 1], encoders[:, 0]).argsort()
        return (np.sign(encoders[:, 0]) * (intercepts - intercepts.min() + 1)).argsort()

    @property
    def saturating(self) -> bool:
        """Whether its input has just been well beyond the radius."""
        last = self._first("saturated")
        recent = last > 0 and (self.sim.steps - last) * self.sim.dt <= _WARNING_LASTS
        return recent and self.fitting_radius is not None

    @property
    def warning(self) -> str:
        return "saturating" if self.saturating else ""

    @property
    def fitting_radius(self) -> float | None:
        """A radius that holds all its input since the last reset, if the present one does not."""
        if (peak := math.sqrt(self._first("peak"))) <= SATURATED * self.radius:
            return None
        unit = 10 ** math.floor(math.log10(peak)) / (2 if peak < 5 * 10 ** math.floor(math.log10(peak)) else 1)
        return float(f"{math.ceil(peak / unit) * unit:.3g}")

    def rates(self, points: ArrayLike) -> Floats:
        """The tuning curves: each neuron's steady rate in hertz, as points by neurons."""
        try:
            points = np.asarray(points, float).reshape(-1, self.dimensions)
        except TypeError, ValueError:
            raise InvalidValue("points", f"should be rows of {self.dimensions} numbers") from None
        return self.role.solver(self.tuning).rates(points / self.radius)

    def adapt(self, before: Any) -> None:
        """Tune and solve again, as far as what has changed calls for it."""
        role, size, tuning = self.role, len(self), self.tuning
        key = role.tuning_key()
        if retune := tuning is None or len(tuning.bias) != size or before.tuning_key() != key:
            Rows.set_fields(self, tuning=calculated((key, size), lambda: key.tuning_for(size), slow=size >= SLOW_SIZE))
        if retune or before.spiking != role.spiking:
            # Neurons that all began at rest would fire in volleys.
            voltages = np.arange(size) * GOLDEN % 1 * role.spiking
            columns = {"start_voltage": voltages} | ({} if self.sim.steps and tuning else {"voltage": voltages})
            self.sim.history.apply("", Update("neurons", self.neurons.ids, columns))
        if tuning is not None and (retune or before.radius != role.radius):
            # The recent rates answered the old tuning, and would decode to nonsense.
            self.sim.history.apply("", Update("neurons", self.neurons.ids, {"activation": np.zeros(size)}))
            projections = self.sim.projections
            for each in projections[(projections.source_group == self.ids[0]) & projections.mapped]:
                each.remap(solve=True, resized=before.dimensions != role.dimensions)
        if tuning is not None and retune:
            self._refit_gates(len(tuning.bias))

    def _refit_gates(self, old_size: int) -> None:
        """Connections to its neurons follow their new gains. One that reached all alike reaches the added ones too."""
        projections, neurons = self.sim.projections, self.neurons
        alike = defaultdict(list)
        for each in projections[np.isin(projections.target_neuron, neurons.ids) & projections.through_gain]:
            each.remap(solve=False)
            alike[each.mapping().function, each.source, *(each.get(name) for name in _OF_A_GATE)].append(each)
        for first, *others in alike.values() if len(neurons) > old_size else ():
            if len({each.target_neuron for each in (first, *others)}) == old_size:
                row, added = first.table.record(first.ids[0]), neurons.ids[old_size:]
                for neuron in added.tolist():
                    fields = {name: row[name] for name in first.table.fields} | {"target_neuron": neuron}
                    lists = {name: objects([value]) for name, value in fields.items() if isinstance(value, tuple)}
                    self.sim.history.apply("", edit := insertion(self.sim.model, "projections", 1, fields | lists))
                    type(first)(self.sim, edit.rows["id"]).remap(solve=False)

    def _first(self, state: str) -> float:
        neurons = self.sim.model.neurons
        return neurons.value(STATE + state, self.neurons.ids[0]) if STATE + state in neurons.state_columns else 0.0


def add_ensemble(sim: Simulation, name: str | None, size: int, at: Any, fields: dict[str, Any]) -> Any:
    own = {key: fields.pop(key) for key in list(fields) if key in rules.Ensemble.model_fields}
    with sim.edit("Add ensemble"):
        if own.get("seed") is None:
            own["seed"] = int(sim.random().integers(10**9))
        return sim.add_group(name, rules.Ensemble(**own), size, at=at, **fields)
