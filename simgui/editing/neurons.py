"""Handles on neurons, with the operations of the canvas."""

import builtins
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from simgui.editing import clusters
from simgui.editing.alignment import aligned, distributed
from simgui.editing.handles import Rows, Single, title_of
from simgui.editing.levels import Levelled, Placed, nudged
from simgui.editing.wiring import free_roles, require_owners
from simgui.engine.neurons import outputs
from simgui.errors import InvalidValue
from simgui.model.columns import Column, Floats, distinct, mapped, objects, unique
from simgui.model.edits import Update, insertion
from simgui.model.network import NEURON_SPACING, NOBODY
from simgui.model.state import neuron_variables
from simgui.rules import Encoder, NeuronRule
from simgui.rules.roles import Role
from simgui.rules.variables import STATE, Variable

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

Axis = Literal["horizontal", "vertical"]


class Neurons(Levelled, Placed):
    """Any number of neurons. Each field reads as an array, and takes one value for all or one for each."""

    table_name = "neurons"
    level = "activation"

    @property
    def output(self) -> Any:
        """What their links carry."""
        return np.where(self.switched_off, 0.0, outputs(self.sim.model, self.ids))

    def limits(self) -> Floats:
        return self._limits_from("rule")

    @property
    def spiking(self) -> Column:
        """For each, whether its rule spikes."""
        return mapped(self.column("rule"), lambda rule: rule.spikes, bool)

    @property
    def cells(self) -> Column:
        """Which of them live in a group's box, with no name or place of their own."""
        return ~self.filled("name")

    @property
    def switched_off(self) -> Column:
        """Which of them are lesioned, one by one or by their group's damage."""
        return self.sim.model.switched_off(self.ids)

    def variables(self) -> dict[str, Variable]:
        return neuron_variables(self.sim.model, rules_of(self))

    def get(self, name: str) -> Any:
        if name != "name":
            return super().get(name)
        return objects(self.sim.model.names_of("neurons", self.ids))

    def set_fields(self, **changes: Any) -> None:
        require_not_of_a_rule(changes.keys() - self.table.fields.keys())
        if "group" in changes or ((own := changes.keys() & {"name", "stage", "x", "y"}) and self.cells.any()):
            raise InvalidValue(
                "group" if "group" in changes else min(own), "is decided by the group; change that instead"
            )
        if "stage" in changes and (self.column("group") >= 0).any():
            raise InvalidValue("stage", "is decided by the group; change that instead")
        for column in ("sensor", "motor"):
            if isinstance(given := changes.get(column), dict) and not given:  # as from a tick in a form
                changes[column] = free_roles(self.sim.model, column, "", len(self.ids))
        new_rule = any(path.partition(".")[0] == "rule" for path in changes)
        before = (self._voltage_scales(), self._voltage_ranges()[0]) if new_rule and "voltage" not in changes else None
        with self.sim.edit(title_of(changes)):
            super().set_fields(**changes)
            if new_rule:
                self._require_rules_of_roles()
            for column in {path.partition(".")[0] for path in changes} & {"sensor", "motor"}:
                require_owners(self.sim.model, column, self.column(column))
            if before is not None:
                self._follow_rest(*before)
            if "lesioned" in changes:
                show_lesions(self)
            if "activation" in changes and self._fire_freely().any():
                raise InvalidValue(
                    "activation", "is a spiking neuron's firing rate; change its bias or voltage, or clamp it first"
                )

    def delete(self) -> None:
        """Remove them, with their links."""
        if self.cells.any():
            raise InvalidValue("", "a group's neurons cannot be deleted one by one; change its size instead")
        super().delete()

    def unused(self) -> builtins.set[str]:
        placed = {"name", "label", "stage", "x", "y"} if self.cells.any() else set()
        placed |= {"stage"} if (self.column("group") >= 0).any() else set()
        charged = "voltage" in self.variables() and not any(isinstance(rule, Encoder) for rule in rules_of(self))
        return placed | (set() if charged else {"voltage"})

    def nudge(self, increments: float = 1) -> None:
        """Raise or lower the activation, as Up and Down do; for a spiking neuron, the bias."""

        def turned(rule: NeuronRule) -> NeuronRule:
            return rule.turned(lambda level, size: float(nudged(level, self._amount(increments), size)))

        with self.sim.edit("Change activation"):
            free = self._fire_freely()
            Levelled.nudge(self[~free], increments)
            self[free].set(rule=mapped(self[free].column("rule"), turned))

    def randomise(self) -> None:
        """As for any level; a spiking neuron gets a voltage between rest and threshold."""
        with self.sim.edit("Randomise activations"):
            Levelled.randomise(self[~(free := self._fire_freely())])
            if free.any():
                rest, threshold = self[free]._voltage_ranges()
                self[free].set(voltage=rest + (threshold - rest) * self.sim.random().random(len(rest)))

    def clear(self) -> None:
        """Bring them to rest: no activation, and nothing left in their synapses."""
        with self.sim.edit("Clear activations"):
            fleeting = [column for column in self.table.state_columns if not column.startswith(STATE + "learned_")]
            starts = self.table.declared_starts({"rule": self.column("rule")})
            Rows.set_fields(self, activation=0.0, voltage=self._voltage_ranges()[0])
            if fleeting and len(self):
                self._update({column: starts.get(column, np.zeros(len(self))) for column in fleeting})

    def require_suited(self, name: str, choice: Any) -> None:
        for role in roles_of(self) if name == "rule" else ():
            role.require_members([choice])

    def _require_rules_of_roles(self) -> None:
        groups = self.column("group")
        for group in np.unique(groups[groups != NOBODY]).tolist():
            role = self.sim.model.groups.value("role", group)
            if (rule := role.member_rule()) and distinct(self.column("rule")[groups == group])[0] != [rule]:
                raise InvalidValue("rule", f"follows from the {role.noun}'s own settings")

    def _fire_freely(self) -> Column:
        return self.spiking & ~self.column("clamped")

    def _voltage_scales(self) -> Column:
        return mapped(self.column("rule"), lambda rule: rule.voltage_scale())

    def _follow_rest(self, old_scales: Column, old_rest: Floats) -> None:
        """A voltage goes to the new rule's rest if it was at the old one's, or means nothing any more."""
        rest, rescaled = self._voltage_ranges()[0], self._voltage_scales() != old_scales
        for column in ("voltage", "start_voltage"):
            if (moved := rescaled | ((self.column(column) == old_rest) & (rest != old_rest))).any():
                self[moved]._update({column: rest[moved]})

    def _voltage_ranges(self) -> Floats:
        return voltage_ranges(self.column("rule"))

    def align(self, axis: Axis) -> None:
        """Put them on one horizontal or vertical line."""
        x, y = aligned(self.positions, axis).T
        with self.sim.edit("Align"):
            self.set(x=x, y=y)

    def distribute(self, axis: Axis) -> None:
        """Space them evenly along an axis, in their present order, and far enough apart not to overlap."""
        x, y = distributed(self.positions, axis).T
        with self.sim.edit("Distribute"):
            self.set(x=x, y=y)

    def arrange(self, layout: str, columns: int = 0, spacing: float = NEURON_SPACING) -> None:
        """Lay them out, in order and around their present middle, as a "line", "column", "grid" or "ring"."""
        clusters.arrange(self, layout, columns, spacing)

    def leave_group(self) -> None:
        """Take them out of their groups of hand-placed neurons."""
        clusters.leave(self)

    def toggle_input(self, creature: str = "") -> None:
        """Make them inputs, each on the next free channel. If all of them are inputs already, make none so."""
        self._toggle("sensor", "Toggle input", creature)

    def toggle_output(self, creature: str = "") -> None:
        """Make them outputs, each with the next free action. If all of them are outputs already, make none so."""
        self._toggle("motor", "Toggle output", creature)

    def wire_to(self, creature: str) -> None:
        """Give their sensors and motors to the creature of that name."""
        with self.sim.edit("Wire to creature"):
            for column in ("sensor", "motor"):
                self[self.filled(column)].set(**{f"{column}.creature": creature})

    def _toggle(self, column: str, title: str, creature: str) -> None:
        lacking = self[~self.filled(column)]
        with self.sim.edit(title):
            if len(lacking):
                lacking.set(**{column: free_roles(self.sim.model, column, creature, len(lacking))})
            else:
                self.set(**{column: None})


class Neuron(Single, Neurons):
    def get(self, name: str) -> Any:
        return self.sim.model.names_of("neurons", self.ids)[0] if name == "name" else super().get(name)

    @property
    def output(self) -> Any:
        return float(super().output[0])


def insert_neurons(sim: Simulation, count: int, values: dict[str, Any]) -> Neurons:
    """Each starts at its rule's resting voltage, unless told."""
    edit = insertion(sim.model, "neurons", count, values)
    for column in values.keys() & {"sensor", "motor"}:
        require_owners(sim.model, column, edit.rows[column])
    if "voltage" not in values:
        edit.rows["voltage"] = edit.rows["start_voltage"] = voltage_ranges(edit.rows["rule"])[0]
    sim.history.apply("Add neurons", edit)
    return Neurons(sim, edit.rows["id"])


def require_not_of_a_rule(unknown: Iterable[str]) -> None:
    for name in unknown:
        if any(name in kind.model_fields for kind in NeuronRule.kinds.values()):
            raise InvalidValue(
                name, f"is a setting of the neuron's rule; use rule.replace({name}=…), or the path rule.{name}"
            )


def write_in_place(neurons: Neurons, activations: ArrayLike) -> None:
    """Not an edit. Only clamped neurons keep what they are given."""
    table = neurons.table
    checked, rows = table.check({"activation": activations}, len(neurons))["activation"], table.rows(neurons.ids)
    if not table["clamped"][rows].all():
        raise InvalidValue("inputs", "should be clamped neurons, as in add_population(…, rules.Linear(), clamped=True)")
    table["activation"][rows] = checked


def show_lesions(neurons: Neurons) -> None:
    """What is switched off goes to 0 now, not at the next step. Before the first, healing gives its start back."""
    sim, silent = neurons.sim, neurons.switched_off & ~neurons.column("clamped")
    wanted = np.where(silent, 0.0, neurons.column("activation" if sim.steps else "start_activation"))
    if (stale := wanted != neurons.column("activation")).any():
        sim.history.apply("", Update("neurons", neurons.ids[stale], {"activation": wanted[stale]}))


def voltage_ranges(rules: Column) -> Floats:
    """Where each rule rests and where it fires, as two rows."""
    different, codes = distinct(rules)
    return np.array([rule.voltage_range() for rule in different]).reshape(-1, 2).take(codes, 0).T


def roles_of(neurons: Neurons) -> Iterable[Role]:
    """Those of the groups that they belong to."""
    groups = neurons.column("group")
    groups = groups[groups != NOBODY]
    return neurons.sim.model.groups.read("role", unique(groups)) if len(groups) else ()


def any_spiking(target: Rows) -> bool:
    return any(rule.spikes for rule in rules_of(target))


def all_spiking(target: Rows) -> bool:
    """False if it holds no neurons."""
    return {rule.spikes for rule in rules_of(target)} == {True}


def rules_of(target: Rows) -> list[Any]:
    """The different rules among some neurons or a group's members."""
    return target.different("rule") if target.table_name in ("neurons", "groups") else []
