"""Handles on groups: populations, stimuli and whatever else a role makes of several neurons."""

import builtins
import os
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from simgui import rules
from simgui.editing import clusters
from simgui.editing.handles import Rows, Single, title_of
from simgui.editing.levels import Placed, as_point, nudged
from simgui.editing.neurons import Neurons, insert_neurons, require_not_of_a_rule, rules_of, show_lesions
from simgui.errors import Caution, InvalidValue, NotFound, suggest
from simgui.formats.sheets import read_sheet
from simgui.model.columns import Floats, Ids, mapped, objects
from simgui.model.edits import Delete, Update, insertion
from simgui.model.network import NEURON_SPACING, REACH, Neuron
from simgui.model.state import neuron_variables, shared_variables
from simgui.model.table import START
from simgui.rules.roles import Role
from simgui.rules.variables import Variable
from simgui.spec import Spec, extended, param

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

_OF_MEMBERS = ("rule", "activation", "voltage", "clamped", "lesioned", "sensor", "motor")


class _OfMembers(Spec):
    """What users see as a group's fields, although they are really its members'."""

    size: int = param(1, "How many neurons it has.", ge=1, le=10**6)
    rule: rules.NeuronRule = param(rules.Linear(), "How its neurons answer their input.")


class Groups(Placed):
    """Besides its own fields, a group takes those of its members (such as voltage) and of its role (such as value)."""

    table_name = "groups"
    level = "activation"

    @property
    def schema(self) -> type[Spec]:
        return extended(self.table.schema, (_OfMembers, ""))

    @property
    def neurons(self) -> Neurons:
        """Their members, group after group."""
        return Neurons(self.sim, np.concatenate([np.zeros(0, np.int64), *self._members()]))

    def column(self, name: str) -> Any:
        if name == "size":
            return np.array([len(members) for members in self._members()], np.int64)
        return self.neurons.column(name) if name == "rule" else super().column(name)

    def different(self, name: str) -> list[Any]:
        if name != "rule":
            return super().different(name)
        self.table.rows(self.ids)
        return list(dict.fromkeys(rule for id_ in self.ids.tolist() for rule in self.sim.model.member_rules(id_)))

    def __getattr__(self, name: str) -> Any:
        if name in _OF_MEMBERS and name != "rule":
            return self.neurons.get(name)
        is_own = name in ("sim", "ids") or name.startswith("_") or name in self.schema.model_fields
        if not is_own and self._is_of_role(name):
            values = [getattr(role, name) for role in self.column("role")]
            return values[0] if isinstance(self, Single) else objects(values)
        return super().__getattr__(name)

    def set_fields(self, **changes: Any) -> None:
        self._require_not_internal(changes)
        own, of_members = {}, {}
        for path, value in changes.items():
            name = path.partition(".")[0]
            if name in _OF_MEMBERS:
                of_members[path] = value
            else:
                own[f"role.{path}" if name not in self.schema.model_fields and self._is_of_role(name) else path] = value
        of_roles = [name for role in self.column("role")[:1] for name in type(role).model_fields]
        for name in {path.partition(".")[0] for path in own} - self.schema.model_fields.keys():
            require_not_of_a_rule([name])
            known = [*of_roles, *self.schema.model_fields, *_OF_MEMBERS]
            raise InvalidValue(name, f"is not a known setting; {suggest(name, known)}")
        size = _OfMembers.check("size", own.pop("size")) if "size" in own else None
        before = self.column("role")
        kinds = [role.noun for role in before]
        with self.sim.edit(title_of(changes)):
            super().set_fields(**own)
            if kinds != [role.noun for role in self.column("role")]:
                raise InvalidValue("role", f"a {kinds[0]} cannot become something else; add that instead")
            if size is not None or any(path.partition(".")[0] in ("role", "name") for path in own):
                for id_, role in zip(self.ids.tolist(), before, strict=True):
                    _fit(self.sim, id_, size, role)
            if of_members:
                self.neurons.set(**of_members)
            if "damage" in own or ("name" in own and self.column("damage").any()):  # the name picks the damaged
                show_lesions(self.neurons)

    def variables(self) -> dict[str, Variable]:
        """Those of their role, and then those of their members."""
        roles = self.column("role")
        own = shared_variables(roles)
        if any(role.sets_members for role in roles):  # the members' rules are skipped
            return own
        return own | {
            name: each for name, each in neuron_variables(self.sim.model, rules_of(self)).items() if name not in own
        }

    def read_variable(self, variable: Variable) -> Any:
        return self._holders(variable).read_variable(variable)

    def write_variable(self, variable: Variable, values: Floats) -> None:
        self._holders(variable).write_variable(variable, values)

    def _holders(self, variable: Variable) -> Neurons:
        return Neurons(self.sim, np.concatenate([members[: variable.size] for members in self._members()]))

    def require_suited(self, name: str, choice: Any) -> None:
        if name == "rule":
            for role in self.column("role"):
                role.require_members([choice])
        elif name == "role":
            choice.require_members(rules_of(self))

    def unused(self) -> builtins.set[str]:
        roles = self.column("role")
        decided = {"size"} if any(role.hand_placed or role.fixed_size() for role in roles) else set()
        boxless = {"x", "y", "columns"} if any(role.hand_placed for role in roles) else set()
        whole = set() if all(role.damageable for role in roles) else {"damage"}
        return (
            decided
            | boxless
            | whole
            | ({"rule"} if any(role.sets_members or role.member_rule() for role in roles) else set())
        )

    def nudge(self, increments: float = 1) -> None:
        """What Up and Down do: change a steady stimulus, or else the members."""
        with self.sim.edit("Change activation"):
            steady = np.array([hasattr(role, "value") for role in self.column("role")], bool)
            for group in Groups(self.sim, self.ids[steady]):
                amount = increments * self.sim.preferences.increment * max(abs(group.role.low), abs(group.role.high))
                group.value = nudged(np.array(group.role.value), amount)
            if not steady.all():
                Groups(self.sim, self.ids[~steady]).neurons.nudge(increments)

    def ungroup(self) -> None:
        """Dissolve groups of hand-placed neurons. The neurons and their links stay."""
        clusters.ungroup(self)

    def _members(self) -> list[Ids]:
        self.table.rows(self.ids)
        return [self.sim.model.members(id_) for id_ in self.ids.tolist()]

    def _is_of_role(self, name: str) -> bool:
        return len(self.ids) > 0 and all(name in type(role).model_fields for role in self.column("role"))


class Group(Single, Groups):
    """It is also a sequence of its neurons: `cells[3]`, `cells[:10]`, `len(cells)`."""

    _by_noun: ClassVar[dict[str, type[Group]]] = {}

    def __init_subclass__(cls, noun: str = "") -> None:
        """A subclass that gives a `noun` is the handle on all groups whose role has that noun."""
        if noun:
            Group._by_noun[noun] = cls

    def __new__(cls, sim: Simulation | None = None, ids: ArrayLike = ()) -> Group:
        with suppress(NotFound):
            if cls is Group and sim is not None:
                cls = cls._by_noun.get(sim.model.groups.value("role", np.asarray(ids).item()).noun, cls)
        return super().__new__(cls)

    def adapt(self, before: Role) -> None:
        """Called after its size or role has changed, with the role as it was."""

    @property
    def status(self) -> str:
        """A few live words for the canvas to show under it."""
        return self.role.status(self)

    @property
    def warning(self) -> str:
        """What is wrong with it just now, in a word or two."""
        return ""

    def join(self, neurons: Any) -> None:
        """Take in hand-placed neurons."""
        clusters.join(self, Neurons.of(self.sim, neurons))

    def member_named(self, place: int) -> Any:
        """What a name such as cells[3] stands for."""
        return self.neurons[place]

    def read_variable(self, variable: Variable) -> Any:
        return Groups.read_variable(self, variable)

    def __len__(self) -> int:
        return len(self._members()[0])

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, index: Any) -> Any:
        return Slice(self.sim, self._members()[0])[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.neurons)


class Slice(Neurons):
    """Some of a group's neurons, as `cells[:3200]` gives them. A projection can start or end at them."""

    def __getitem__(self, index: Any) -> Any:
        chosen = super().__getitem__(index)
        return chosen if isinstance(chosen, Single) else Slice(self.sim, chosen.ids)


@dataclass(frozen=True)
class Dimensions:
    """Some dimensions of a group that stands for a vector, as `both[0]` gives them, to connect or record."""

    group: Group
    places: tuple[int, ...]

    @property
    def value(self) -> Floats:
        return self.group.value[list(self.places)]


def add_group(
    sim: Simulation, name: str | None, role: Any, size: int, rule: Any, at: ArrayLike | None, fields: dict[str, Any]
) -> Group:
    model, role = sim.model, sim.model.groups.schema.check("role", role)
    if role.hand_placed:
        raise InvalidValue("role", "that kind of group is made of hand-placed neurons; use sim.group or sim.insert")
    size = role.fixed_size() or _OfMembers.check("size", size)
    role.require_size(size)
    model.neurons.require_room(size)
    if rule is not None and role.member_rule() not in (None, rule):
        raise InvalidValue("rule", f"follows from the {role.noun}'s own settings; for other neurons, add a population")
    rule = role.member_rule() or (rules.Linear() if rule is None else rule)
    rightmost = max(
        model.groups["x"].max(initial=-2 * NEURON_SPACING), model.neurons["x"].max(initial=-2 * NEURON_SPACING)
    )
    x, y = (min(rightmost + 3 * NEURON_SPACING, REACH), 0.0) if at is None else as_point(at)
    if name is None:  # among many groups, the low numbers are not worth searching
        name = next(model.free_names(role.noun, max(1, len(model.groups) - 50)))
    edit = insertion(model, "groups", 1, {"name": name, "role": role, "x": x, "y": y})
    with sim.edit(f"Add {role.noun}"):
        sim.history.apply("", edit)
        group = Group(sim, edit.rows["id"])
        insert_neurons(sim, size, {"group": group.ids[0], "rule": Neuron.check("rule", rule)})
        _fit(sim, int(group.ids[0]), None, role)
        if fields:
            group.set(**fields)
    return group


def stimulus_fields(value: Any) -> dict[str, Any]:
    """The fields of the group that plays a number, a vector, an image, a formula, {time: value} or a stimulus."""
    if isinstance(value, rules.Stimulus):
        return {"role": value}
    if isinstance(value, os.PathLike):
        sheet = read_sheet(value)
        for note in sheet.notes:
            warnings.warn(f"{value}: {note}", Caution, stacklevel=2)
        return {"role": rules.Table(values=sheet.values.tolist())}
    if isinstance(value, str):
        return {"role": rules.Expression(formula=value)}
    if isinstance(value, dict):
        times = sorted(rules.Piecewise.check("times", list(value)))
        return {"role": rules.Piecewise(times=tuple(times), values=tuple(value[time] for time in times))}
    try:
        array = np.asarray(value, float)
    except TypeError, ValueError:
        raise InvalidValue(
            "value", 'should be a number, a list of numbers, or a formula in quotes such as "sin(t)"'
        ) from None
    return {"role": rules.Constant.around(array.ravel()), "columns": array.shape[1] if array.ndim == 2 else 0}


def _grow(group: Group, count: int) -> None:
    """The new members have the last one's rule, and repeat the parameters of those with its equations."""
    sim, old = group.sim, group.neurons
    rule = old[-1].rule
    insert_neurons(sim, count, {"group": int(group.ids[0]), "rule": rule})
    alike = old[mapped(old.column("rule"), lambda other: other.kernel_key() == rule.kernel_key(), bool)]
    for variable in (each for each in rule.variables() if each.parameter):
        values = sim.model.neurons.read_state(START + variable.column, alike.ids)
        group.neurons[-count:].write_variable(variable, np.resize(values, count))


def _fit(sim: Simulation, id_: int, size: int | None, before: Role) -> None:
    """Give a group the members that its size or role calls for, and fit its projections to them."""
    model = sim.model
    role, members = model.groups.value("role", id_), model.members(id_)
    fixed = len(members) if role.hand_placed else role.fixed_size()
    if None not in (size, fixed) and size != fixed:
        raise InvalidValue("size", f"follows from what kind of {role.noun} it is")
    size = fixed or size or len(members)
    role.require_size(size)
    if size < len(members):
        sim.history.apply("", Delete("neurons", members[size:]))
    elif size > len(members):
        _grow(Group(sim, id_), size - len(members))
    group = Group(sim, id_)
    if (rule := role.member_rule()) != before.member_rule():
        group.neurons.set(rule=rule)
    group.adapt(before)
    for variable in role.variables():
        holders = group._holders(variable)
        if variable.start and len(
            fresh := holders[model.neurons.read_state(START + variable.column, holders.ids) == 0]
        ):
            fresh._update(
                dict.fromkeys((variable.column, START + variable.column), np.full(len(fresh), variable.start))
            )
    key = model.key(model.groups.value("name", id_))
    if (now := role.activation_at(model.step, model.run.dt, key)) is not None:
        start = role.activation_at(0, model.run.dt, key) if model.step else now
        columns = {"activation": now, "start_activation": start}
        sim.history.apply("", Update("neurons", model.members(id_), columns))
    table = model.projections
    if len(ids := table["id"][(table["source_group"] == id_) | (table["target_group"] == id_)]):
        Rows.of_table["projections"](sim, np.sort(ids)).refit()
