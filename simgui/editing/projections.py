"""Handles on projections."""

import builtins
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from simgui.editing import redrawing
from simgui.editing.groups import Group
from simgui.editing.handles import Rows, Single, title_of
from simgui.editing.levels import nudged
from simgui.editing.links import (
    modulator_of,
    name_modulator,
    require_fitting_synapse,
    require_spiking_ends,
    unused_of_synapses,
)
from simgui.editing.matrices import carrier, given_links
from simgui.editing.neurons import Neuron, Neurons
from simgui.editing.patterns import Ends, Pattern, unused_of_pattern
from simgui.editing.weights import Scale, follow_unit, projection_scale
from simgui.engine.bundles import has_inlet
from simgui.errors import InvalidValue, NotFound
from simgui.model.columns import Column, Floats, Ids, read_only
from simgui.model.groups import deriving_fields
from simgui.model.matrix import MAX_SYNAPSES
from simgui.model.network import NOBODY
from simgui.model.state import links_after_change
from simgui.rules import LearningRule, Same, Uniform
from simgui.rules.variables import Variable

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


_ENDS = ("source_group", "source_neuron", "target_group", "target_neuron")


_SLICES = ("source_slice", "target_slice")


class Projections(Rows):
    table_name = "projections"
    level = "weight"

    def between(self, source: Rows, target: Rows) -> Projections:
        if not all(isinstance(end, Group | Neuron) for end in (source, target)):
            return self[:0]
        ends = end_columns(source, "source") | end_columns(target, "target")
        return self[np.all([self.column(column) == id_ for column, id_ in ends.items()], axis=0)]

    def set_fields(self, **changes: Any) -> None:
        """A new pattern draws the links again, a new distribution their weights, and a new function the decoders."""
        if ends := [name for name in changes if name in _ENDS]:
            raise InvalidValue(ends[0], "cannot be changed; delete the projection and connect again")
        self._require_not_internal(changes, *deriving_fields(self.schema))
        name_modulator(self.sim, changes)
        with self.sim.edit(title_of(changes)):
            for each in self:
                each._change(dict(changes))
                each.require_fitting()
                follow_unit(each, changes)

    @property
    def derived(self) -> Column:
        """For each, whether its links follow from the fields of a feature, as those of a vector do."""
        return np.any([np.zeros(len(self.ids), bool), *map(self.column, deriving_fields(self.schema))], axis=0)

    def check(self, **changes: Any) -> None:
        """Raise what `set` would for text that is being typed, without any long work."""
        for each in self:
            each._check(changes)

    def require_suited(self, name: str, choice: Any) -> None:
        for each in self if name == "learning" else ():
            each._require_learning(choice)
        for each in self if name == "synapse_model" else ():
            require_fitting_synapse(choice, each.port, each.source, each.target)

    def unused(self) -> builtins.set[str]:
        return unused_of_synapses(self).union(*(each._unused() for each in self))

    def variables(self) -> dict[str, Variable]:
        return self._declared(self.sim.model.links.stateful)

    def read_variable(self, variable: Variable) -> Any:
        """A value for each link of each, in the order of `weight`."""
        return read_only(np.concatenate([matrix.values_of(variable) for matrix in self.column("links")]))

    def write_variable(self, variable: Variable, values: Floats) -> None:
        for each, own in zip(self, np.split(values, np.cumsum([each.size for each in self])), strict=False):
            if variable.column == "weight":
                each._reweigh(own)
            else:
                passing = self.sim.steps and not variable.parameter
                start = each.links.state_start.get(variable.column, variable.start) if passing else own
                Rows.set_fields(each, links=each.links.with_state({variable.column: own}, {variable.column: start}))

    def refit(self) -> None:
        """Follow a change in the size of a group at their ends."""
        for each in self:
            if each._shape() != each.links.wires.shape:
                each._refit()

    def nudge(self, increments: float = 1) -> None:
        """Raise or lower all weights by so many of the network's increments."""
        amount = increments * self.sim.preferences.increment
        self._each_weight(
            "Change weights",
            lambda each: nudged(each._weights(), amount, *each.scales()[:2]),
        )

    def randomise(self) -> None:
        """Draw the weights again: from their distribution or formula, or else evenly from -1 to 1."""

        def drawn(each: Projection) -> Any:
            if "rand" in each.weight_formula:
                return each.weight_formula
            size, floor = each.scales()[:2]
            return Uniform(max(-size, floor), size) if isinstance(each.distribution, Same | None) else None

        self[~np.atleast_1d(self.derived)]._each_weight("Randomise weights", drawn)

    def clear(self) -> None:
        """Set all weights to 0."""
        self._each_weight("Clear weights", lambda each: 0.0)

    def restore(self) -> None:
        """Forget what was learned."""
        origins = {name: self.column(name) for name in ("distribution", "weight_formula", "weight_profile")}
        with self.sim.edit("Restore weights"):
            self._each_weight("", lambda each: each._given_weights())
            Rows.set_fields(self, **origins)

    def _each_weight(self, title: str, weight_of: Callable[[Projection], Any]) -> None:
        with self.sim.edit(title):
            for each in self:
                each._reweigh(weight_of(each))


class Projection(Single, Projections):
    """Many links as one object, from a group or neuron to another."""

    caption = ""
    """What it computes, for the canvas to write along it."""
    description = ""
    """For a subclass: what it is, in a few words."""
    own_fields: ClassVar[tuple[str, ...]] = ()
    """For a subclass: those that mean nothing for other projections."""
    _by_flag: ClassVar[dict[str, type[Projection]]] = {}

    def __init_subclass__(cls, flag: str = "") -> None:
        """A subclass that gives a `flag` is the handle on all projections for which that field is true."""
        if flag:
            Projection._by_flag[flag] = cls

    def __new__(cls, sim: Simulation | None = None, ids: ArrayLike = ()) -> Projection:
        with suppress(NotFound):
            if cls is Projection and sim is not None:
                table, id_ = sim.model.projections, np.asarray(ids).item()
                cls = next((kind for flag, kind in cls._by_flag.items() if table.value(flag, id_)), cls)
        return super().__new__(cls)

    def read_variable(self, variable: Variable) -> Any:
        return Projections.read_variable(self, variable)

    @property
    def source(self) -> Any:
        """The group or neuron that it starts at."""
        return self._end("source")

    @property
    def target(self) -> Group | Neuron:
        """The group or neuron that it ends at."""
        return self._end("target")

    @property
    def derived(self) -> Any:
        return bool(super().derived[0])

    modulator = modulator_of

    @property
    def size(self) -> int:
        """How many links it has."""
        return len(self.links.weights)

    @property
    def weight(self) -> Floats:
        """A copy of each link's weight, by source and then target. It takes what `connect` takes."""
        return read_only(self.links.weights.copy())

    @weight.setter
    def weight(self, weight: Any) -> None:
        self.set(weight=weight)

    @property
    def delay(self) -> Any:
        """In seconds: one number, or a copy of each link's if they have their own. It takes what `connect` takes."""
        if (delays := self.links.wires.delays) is None:
            return self.get("delay")
        return read_only(delays.copy())

    @delay.setter
    def delay(self, delay: Any) -> None:
        self.set(delay=delay)

    @property
    def pairs(self) -> tuple[Ids, Ids]:
        """Each link's place in the source group and in the target group, even if it joins only slices of them."""
        return self.links.wires.sources.astype(np.int64), self.links.wires.targets.astype(np.int64)

    @property
    def matrix(self) -> Floats:
        """A copy as sources by targets, with 0 where there is no link. Assigning one links its other entries."""
        if np.prod(self._shape(), dtype=float) > MAX_SYNAPSES:
            raise InvalidValue("matrix", "is too large to hold in full; use pairs and weight")
        return self.links.dense()

    @matrix.setter
    def matrix(self, matrix: Any) -> None:
        if self.derived:
            raise InvalidValue("matrix", f"follows from the other settings of {self.description}; change those")
        old = self.links
        with self.sim.edit("Change weights"):
            Rows.set_fields(self, links=given_links(matrix, Ends(self._shape())), pattern="given", distribution=None)
            Rows.set_fields(self, source_slice="", target_slice="", weight_formula="", weight_profile="")
            redrawing.carry_over(self, old, carrier(self.sim, old.wires, self.links.wires))

    def scales(self) -> Scale:
        return projection_scale(self.sim.model, int(self.ids[0]))

    def require_fitting(self) -> None:
        """Refuse settings that its ends cannot honour."""
        learning = self.learning
        for end in ("source", "target"):
            if self.get(f"{end}_slice") and (self.derived or not sliceable(self._end(end))):
                raise InvalidValue(f"{end}_slice", "applies only to the neurons of a population")
        if self.synapse and self.links.wires.shape[1] > len(Neurons.of(self.sim, self.target)):
            raise InvalidValue("synapse", f"a {self.target.role.noun} takes its input without one")
        if learning:
            self.require_suited("learning", learning)
        if self.synapse_model or self.port:
            if self.derived or has_inlet(self.sim.model, self.target_group):
                raise InvalidValue("synapse_model", "needs neurons at both ends, not a vector or a layer's gates")
            require_fitting_synapse(self.synapse_model, self.port, self.source, self.target)

    def _check(self, changes: dict[str, Any]) -> None:
        pass

    def _require_learning(self, rule: LearningRule) -> None:
        rule.require_plain()
        if rule.on_spikes:
            require_spiking_ends(self.source, self.target)

    def _unused(self) -> builtins.set[str]:
        whole = (end for end in ("source", "target") if self.pattern == "given" or not sliceable(self._end(end)))
        hidden = {f"{end}_slice" for end in whole} | self._foreign_fields().keys() | unused_of_pattern(self)
        return hidden | {
            name
            for name, idle in (("weight_profile", not self.distribution), ("delay", self.delay_distribution))
            if idle
        }

    def _foreign_fields(self) -> dict[str, str]:
        """Those of other kinds of projection, each with the description of its kind."""
        others = (kind for kind in self._by_flag.values() if not isinstance(self, kind))
        return {name: kind.description for kind in others for name in kind.own_fields}

    def _weights(self) -> Floats | float:
        """As `_reweigh` takes them."""
        return self.links.weights

    def _given_weights(self) -> Floats | float:
        return self.links.start

    def _change(self, changes: dict[str, Any]) -> None:
        names = {path.partition(".")[0] for path in changes}
        for name in sorted(names & (foreign := self._foreign_fields()).keys()):
            raise InvalidValue(name, f"applies only to {foreign[name]}")
        weight, delay = changes.pop("weight", None), changes.pop("delay", None)
        changes |= {"weight_formula": ""} if "distribution" in names and "weight_formula" not in names else {}
        before = {field: self.get(field) for field in self.sim.model.links.stateful}
        Rows.set_fields(self, **changes)
        for field, old in before.items():
            if self.links.state and self.get(field) != old:
                others = [variable.column for variable in self._declared(before.keys() - {field}).values()]
                Rows.set_fields(self, links=links_after_change(self.links, old, self.get(field), others))
        if names & {*_SLICES}:
            if self.pattern == "given":
                raise InvalidValue(min(names & {*_SLICES}), "cannot be changed for given links; choose a pattern")
            self._ends().require_some()
        of_weights = {"weight_profile"} | (set() if self.probability_profile else {"space"})
        if "weight_profile" in names and self.weight_profile and not self.distribution and weight is None:
            raise InvalidValue("weight_profile", "multiplies one weight or a distribution; give that first")
        if names & {*Pattern.model_fields, *_SLICES} - of_weights and self.pattern != "given":
            redrawing.rewire(self)
        elif (
            names & {"distribution", "weight_profile", *(["space"] if self.weight_profile else [])}
            and self.distribution
        ):
            self._reweigh(None)
        if weight is not None or (weight := changes.get("weight_formula") or None):
            self._reweigh(weight)
        if "delay" in names:
            redrawing.retime(self, delay)
        elif names & {"delay_distribution", "delay_formula"}:
            redrawing.retime(
                self, changes.get("delay_formula") or self.delay_distribution or redrawing.mean_delay(self)
            )

    def _refit(self) -> None:
        redrawing.refit(self)

    def _end(self, end: str) -> Group | Neuron:
        group = self.get(f"{end}_group")
        return Neuron(self.sim, self.get(f"{end}_neuron")) if group == NOBODY else Group(self.sim, group)

    def _shape(self) -> tuple[int, int]:
        return self.sim.model.projection_shape(self.table.record(self.ids[0]))

    def _ends(self) -> Ends:
        return ends_of(self.source, self.target, self._shape(), (self.source_slice, self.target_slice))

    def _reweigh(self, weight: Any) -> None:
        redrawing.reweigh(self, weight)


def sliceable(end: Rows) -> bool:
    """Whether it is a group whose neurons each take input of their own, so that a projection can keep to some."""
    if not isinstance(end, Group):
        return False
    role, size = end.get("role"), len(end)
    return not role.has_inlet(size) and role.size_in(size) == size


def end_columns(handle: Rows, end: str) -> dict[str, int]:
    own, other = ("group", "neuron") if isinstance(handle, Group) else ("neuron", "group")
    return {f"{end}_{own}": int(handle.ids[0]), f"{end}_{other}": NOBODY}


def ends_of(source: Rows, target: Rows, shape: tuple[int, int], slices: tuple[str, str]) -> Ends:
    across, down = (end.columns if isinstance(end, Group) else 0 for end in (source, target))
    return Ends(shape, source == target, slices, (across, down))
