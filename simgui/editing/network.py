"""Handles on neurons and links, with the operations of the canvas."""

import builtins
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from numbers import Real
from typing import Any, ClassVar, Literal

import numpy as np

from simgui.editing import clusters
from simgui.editing.alignment import aligned, distributed
from simgui.editing.formulas import delays_from, weights_from
from simgui.editing.handles import Rows, Single, title_of
from simgui.editing.weights import Scale, follow_unit, link_scales
from simgui.engine.neurons import outputs
from simgui.errors import InvalidValue, suggest
from simgui.model.columns import Column, Floats, distinct, mapped, objects
from simgui.model.edits import Update, insertion
from simgui.model.network import NEURON_SPACING, NOBODY
from simgui.model.state import neuron_variables, port_of
from simgui.rules import Encoder, NeuronRule, SynapseModel
from simgui.rules.variables import STATE, Variable

Axis = Literal["horizontal", "vertical"]


class Levelled(Rows):
    """Rows with one main number, their level: a neuron's activation or a link's weight."""

    level: ClassVar[str]

    def limits(self) -> Floats:
        """The lowest and the highest level of each, as two rows."""
        raise NotImplementedError

    def scales(self) -> Scale | Floats:
        """What stands in for a level of 1, and the lowest that makes sense."""
        return Scale()

    def nudge(self, increments: float = 1) -> None:
        """Raise or lower the level by the network's increment, as Up and Down do."""
        levels, (lower, upper) = self.column(self.level), self.limits()
        moved = nudged(levels, self._amount(increments), *self.scales()[:2])
        self.set(**{self.level: np.clip(moved, np.minimum(lower, levels), np.maximum(upper, levels))})

    def randomise(self) -> None:
        """Draw each level evenly from -1 to 1, or from the part of that range within its bounds.

        A weight with a unit is drawn in nanosiemens, millivolts or hundreds of picoamperes.
        """
        with self.sim.edit(f"Randomise {self.level}s"):
            (size, floor), limits = self.scales()[:2], self.limits()
            low, high = (np.clip(end, *limits) for end in (np.maximum(-size, floor), size))
            self.set(**{self.level: self.sim.random().uniform(low, high)})

    def clear(self) -> None:
        """Set each level to 0."""
        with self.sim.edit(f"Clear {self.level}s"):
            self.set(**{self.level: 0.0})

    def _amount(self, increments: Any) -> float:
        if not isinstance(increments, Real):
            raise InvalidValue("increments", f"should be a number, not {increments!r}")
        return increments * self.sim.preferences.increment

    def _limits_from(self, column: str) -> Floats:
        rules, codes = distinct(self.column(column))
        pairs = [rule.limits() if rule else (-np.inf, np.inf) for rule in rules]
        return np.array(pairs).reshape(-1, 2)[codes].T


class Placed(Rows):
    """Rows with a place on the canvas."""

    @property
    def positions(self) -> Floats:
        return np.column_stack((self.column("x"), self.column("y")))

    def move_to(self, positions: Any) -> None:
        """Put them at one (x, y) on the canvas, or at one each."""
        points = as_points(positions)
        x, y = points[0] if len(points) == 1 else points.T
        with self.sim.edit("Move"):
            self.set(x=x, y=y)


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
                changes[column] = self._free_roles(column, "", len(self.ids))
        new_rule = any(path.partition(".")[0] == "rule" for path in changes)
        before = (self._voltage_scales(), self._voltage_ranges()[0]) if new_rule and "voltage" not in changes else None
        with self.sim.edit(title_of(changes)):
            super().set_fields(**changes)
            if new_rule:
                self._require_rules_of_roles()
            for column in {path.partition(".")[0] for path in changes} & {"sensor", "motor"}:
                _require_creatures(self.sim, column, self.column(column))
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

    def _free_roles(self, column: str, creature: str, count: int) -> Column:
        """So many of the environment's usual sensors or motors, those that are used least coming first."""
        model, first = self.sim.model, self.sim.world.creature.name

        def key(role: Any) -> tuple[object, ...]:
            owner = "" if "creature" in (unused := role.unused()) else role.creature or first
            return owner, role.word, "channel" in unused or role.channel, getattr(role, "site", "")

        usual = {key(role): role for role in model.environment.usual_roles(model, column, creature)}
        if not usual:
            raise InvalidValue(column, f"{model.environment.title()} offers none")
        wirings, codes = distinct(self.table[column])
        keys = [list(map(key, wiring.roles)) if wiring else [] for wiring in wirings]
        free = _least_used(usual, (each for code in codes.tolist() for each in keys[code]))
        return objects([usual[each] for each in itertools.islice(free, count)])

    def _toggle(self, column: str, title: str, creature: str) -> None:
        lacking = self[~self.filled(column)]
        with self.sim.edit(title):
            if len(lacking):
                lacking.set(**{column: self._free_roles(column, creature, len(lacking))})
            else:
                self.set(**{column: None})


class Neuron(Single, Neurons):
    def get(self, name: str) -> Any:
        return self.sim.model.names_of("neurons", self.ids)[0] if name == "name" else super().get(name)

    @property
    def output(self) -> Any:
        return float(super().output[0])


class Links(Levelled):
    """Any number of single links. Each field reads as an array, and takes one value for all or one for each."""

    table_name = "links"
    level = "weight"

    def get(self, name: str) -> Any:
        return Neurons(self.sim, self.column(name)) if name in ("source", "target") else super().get(name)

    def set_fields(self, **changes: Any) -> None:
        for end in changes.keys() & {"source", "target"}:
            ids = Neurons.of(self.sim, changes[end]).ids
            if end == "target":
                require_takes_input(Neurons(self.sim, ids))
            changes[end] = ids[0] if len(ids) == 1 else ids
        name_modulator(self.sim, changes)
        with self.sim.edit(title_of(changes)):
            for name, read in (("weight", weights_from), ("delay", delays_from)):
                if isinstance(changes.get(name), str):
                    changes[name] = read(changes[name], self)
            super().set_fields(**changes)
            if changes.keys() & {"learning", "source", "target"}:
                self.require_fitting_learning()
            if {path.partition(".")[0] for path in changes} & {"synapse_model", "port", "source", "target"}:
                self.require_fitting_synapses()
                follow_unit(self, changes)

    def unused(self) -> builtins.set[str]:
        return unused_of_synapses(self)

    def require_fitting_synapses(self) -> None:
        models, ports = self.column("synapse_model"), self.column("port")
        for model, port in set(zip(models, ports, strict=True)) - {(None, "")}:
            alike = self[(models == objects([model])) & (ports == port)]
            require_fitting_synapse(model, port, alike.source, alike.target)

    def require_fitting_learning(self) -> None:
        rules, codes = distinct(self.column("learning"))
        kinds = np.array([rule.kind if rule else "" for rule in rules])
        for kind, rule in {rule.kind: rule for rule in rules if rule}.items():
            self[(kinds == kind)[codes]].require_suited("learning", rule)

    def require_suited(self, name: str, choice: Any) -> None:
        if name == "learning" and choice.on_decoders:
            raise InvalidValue("learning", "only a connection from an ensemble learns from an error (PES)")
        if name == "learning" and choice.on_spikes:
            require_spiking_ends(*(Neurons(self.sim, self.column(end)) for end in ("source", "target")))
        for port in set(self.column("port")) if name == "synapse_model" else ():
            alike = self[self.column("port") == port]
            require_fitting_synapse(choice, port, alike.source, alike.target)

    def limits(self) -> Floats:
        return self._limits_from("learning")

    def scales(self) -> Floats:
        return link_scales(self.sim.model, self.ids)

    def restore(self) -> None:
        """Forget what was learned: return each weight to what it was last set to."""
        with self.sim.edit("Restore weights"):
            self.set(weight=self.column("start_weight"))

    def _sets_start(self) -> bool:
        return True


modulator_of = property(
    lambda link: None if link.get("modulator") == NOBODY else Neuron(link.sim, link.get("modulator")),
    lambda link, neuron: link.set(modulator=neuron),
    doc="The neuron from which it learns, or None for the environment's reward.",
)


def name_modulator(sim: Any, fields: dict[str, Any]) -> None:
    """Replace the modulator among these fields, if it is a neuron, its name or None, by its id."""
    if (given := fields.get("modulator", NOBODY)) is None:
        fields["modulator"] = NOBODY
    elif not isinstance(given, int | np.integer | np.ndarray):
        if len(ids := Neurons.of(sim, given).ids) != 1:
            raise InvalidValue("modulator", f"should be one neuron, not {len(ids):,}")
        fields["modulator"] = int(ids[0])


class Link(Single, Links):
    modulator = modulator_of

    def get(self, name: str) -> Any:
        return Neuron(self.sim, self.column(name)) if name in ("source", "target") else super().get(name)


def insert_neurons(sim: Any, count: int, values: dict[str, Any]) -> Neurons:
    """Each starts at its rule's resting voltage, unless told."""
    edit = insertion(sim.model, "neurons", count, values)
    for column in values.keys() & {"sensor", "motor"}:
        _require_creatures(sim, column, edit.rows[column])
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


def write_in_place(neurons: Neurons, activations: Any) -> None:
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


def _require_creatures(sim: Any, column: str, wirings: Column) -> None:
    known = sim.model.creatures["name"].tolist()
    for name in {role.creature for wiring in distinct(wirings)[0] if wiring for role in wiring.roles} - {"", *known}:
        raise InvalidValue(f"{column}.creature", f"there is no creature '{name}'; {suggest(name, known)}")


def nudged(levels: Any, amount: float, size: Any = 1.0, floor: Any = -np.inf) -> Any:
    """Rounding makes three nudges of 0.1 exactly 0.3, which matters at a threshold."""
    moved = np.maximum(levels + amount * size, np.minimum(floor, levels))
    return np.where(
        np.abs(moved) < 1e3 * size, np.round(np.clip(moved, -1e3 * size, 1e3 * size) / size, 12) * size, moved
    )


def voltage_ranges(rules: Column) -> Floats:
    """Where each rule rests and where it fires, as two rows."""
    different, codes = distinct(rules)
    return np.array([rule.voltage_range() for rule in different]).reshape(-1, 2)[codes].T


def roles_of(neurons: Neurons) -> Any:
    """Those of the groups that they belong to."""
    groups = neurons.column("group")
    grouped = groups.max(initial=NOBODY) != NOBODY
    return neurons.sim.model.groups.read("role", np.unique(groups[groups != NOBODY])) if grouped else ()


def require_takes_input(targets: Neurons) -> None:
    if any(not role.size_in(1) for role in roles_of(targets)):
        raise InvalidValue("", "a stimulus takes no input; link from it instead")


def require_fitting_synapse(model: SynapseModel | None, port: str, sources: Neurons, targets: Neurons) -> None:
    if port:
        port_of(rules_of(targets), port)
    if model:
        model.require_ends(rules_of(sources), rules_of(targets), port)


def unused_of_synapses(links: Rows) -> builtins.set[str]:
    """Forms leave out the port unless a target has one, and the synapse model while there is none to choose."""
    rules = distinct(links.sim.model.neurons["rule"])[0]
    ports = links.filled("port").any() or any(variable.port for rule in rules for variable in rule.variables())
    models = SynapseModel.kinds or links.filled("synapse_model").any()
    modulated = all(rule and rule.modulated for rule in distinct(links.column("learning"))[0])
    return {name for name, used in (("port", ports), ("synapse_model", models), ("modulator", modulated)) if not used}


def rules_of(target: Rows) -> list[Any]:
    """The different rules among some neurons or a group's members. Menus ask often, so the last answers are kept."""
    if target.table_name not in ("neurons", "groups"):
        return []
    model = target.sim.model
    known = model.cached("rules", model.neurons.stamp("rule", "group"), dict[Any, list[NeuronRule]])
    if (key := (target.table_name, target.ids.tobytes())) not in known:
        if len(known) > 16:
            known.clear()
        known[key] = distinct(Neurons.of(target.sim, target).column("rule"))[0]
    return known[key]


def require_spiking_ends(*ends: Neurons) -> None:
    if not all(end.spiking.all() for end in ends):
        raise InvalidValue("learning", "learning from spike timing needs spiking neurons at both ends")


def as_points(positions: Any) -> Floats:
    try:
        points = np.asarray(positions, float)
    except TypeError, ValueError:
        points = np.zeros(0)
    if points.ndim not in (1, 2) or points.shape[-1] != 2:
        raise InvalidValue("at", "should be an (x, y) pair of numbers")
    return points.reshape(-1, 2)


def as_point(position: Any) -> Floats:
    if len(points := as_points(position)) != 1:
        raise InvalidValue("at", "should be one (x, y) pair of numbers")
    return points[0]


def _least_used(choices: Iterable[Any], taken: Iterable[Any]) -> Iterator[Any]:
    """The free choices in order and then, round and round, those used least."""
    uses = Counter(taken)
    return (choice for rounds in itertools.count() for choice in choices if uses[choice] <= rounds)
