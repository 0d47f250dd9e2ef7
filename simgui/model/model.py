"""Everything that a `.net` file holds."""

import hashlib
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from simgui import plugins
from simgui.errors import InvalidValue
from simgui.model.columns import Column, Ids, mapped
from simgui.model.delay_buffer import DelayBuffer
from simgui.model.environment import DEFAULT_KIND, Environment, Episode
from simgui.model.groups import Group, Projection, deriving_fields, end_of
from simgui.model.moves import Move
from simgui.model.network import NOBODY, Link, Neuron, Preferences
from simgui.model.parts import Part, Unread, extensions
from simgui.model.table import Table
from simgui.model.texts import Text
from simgui.rules import NeuronRule
from simgui.rules.kernel_tools import scrambled
from simgui.spec import Spec, param, trait

WORLD_PERIOD = 0.02
Mode = Literal["none", "world-to-network", "network-to-world", "both"]


class Run(Spec):
    """How the simulation runs."""

    seed: int = param(0, "The same seed gives the same random choices.", ge=0, lt=2**63)
    dt: float = param(0.001, "The length of a step.", unit="s", title="Time step", ge=1e-9, le=1e6)
    mode: Mode = param("both", "Which way network and world talk.", title="Interaction")
    speed: float = param(
        30.0, "How fast Play runs; inf is flat out.", unit="steps/s", gt=0, allow_inf_nan=True, cosmetic=True
    )

    @property
    def senses(self) -> bool:
        return self.mode in ("world-to-network", "both")

    @property
    def acts(self) -> bool:
        return self.mode in ("network-to-world", "both")


class Notes(Spec):
    notes: tuple[Annotated[str, Field(max_length=1_000_000)], ...] = param(
        (), "Paragraphs of plain text that travel with the file."
    )


class Model:
    """Plain data. Edits change it, and the engine advances its clock and its live columns."""

    def __init__(self, unread: tuple[Unread, ...] = ()) -> None:
        plugins.load()
        self.unread = unread
        self.tables: dict[str, Table] = {}
        """In an order in which a table refers only to earlier ones."""
        self.groups = self.add_table("groups", "group", Group, 10_000)
        self.neurons = self.add_table("neurons", "neuron", Neuron, 1_000_000)
        self.links = self.add_table("links", "link", Link, 10_000_000)
        self.projections = self.add_table("projections", "projection", Projection, 10_000)
        self.texts = self.add_table("texts", "text", Text, 10_000)
        self.episode = self.add_table("episode", "environment", Episode, 1)
        self.episode.in_world = True
        self.run, self.preferences = Run(), Preferences()
        self.settings: dict[str, tuple[str, ...]] = {}
        """The attributes that bear on a run, each with its cosmetic fields, which belong to no moment."""
        self.add_settings("run")
        self.add_settings("preferences")
        self.notes: tuple[str, ...] = ()
        self.world_notes: tuple[str, ...] = ()
        """Those of the file that the world came from."""
        self.transit = DelayBuffer()
        self.last_move: Move | None = None
        """The episode so far, in an environment that keeps its state to itself."""
        self.step = 0
        self.draws = 0
        """How many random edits there have been; each draws from its own stream."""
        self.names: dict[str, tuple[str, int]] = {}
        """The table and id of everything that has a name."""
        self.parts = tuple(Part.known)
        """The names of what features have added."""
        for part in Part.known.values():
            part.add_to(self)
        self._forget_derived()

    def __getitem__[T](self, part: Part[T]) -> T:
        """What it holds of a feature's table or section."""
        try:
            return vars(self)[part.name]
        except KeyError:
            reason = "was declared after this simulation was made; make or open the simulation again"
            raise InvalidValue(part.name, reason) from None

    def add_table(self, name: str, noun: str, schema: type[Spec], limit: int) -> Table:
        self.tables[name] = vars(self)[name] = table = Table(noun, schema, limit, extensions(name, self.unread))
        return table

    def add_settings(self, attribute: str) -> None:
        fields = type(getattr(self, attribute)).model_fields.items()
        self.settings[attribute] = tuple(name for name, field in fields if trait(field, "cosmetic"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        plugins.load()
        vars(self).update(state)
        self._forget_derived()

    def _forget_derived(self) -> None:
        self._derived: dict[str, tuple[object, Any]] = {}
        self._seed_uses = 0

    @property
    def seed_uses(self) -> int:
        """Grows whenever something is worked out from the seed, so that a caller can tell what depends on it."""
        return self._seed_uses

    def cached[T](self, name: str, stamp: object, work: Callable[[], T]) -> T:
        """The result of `work`, which is done again only once `stamp` has changed."""
        if (known := self._derived.get(name)) is None or known[0] != stamp:
            known = self._derived[name] = stamp, work()
        return known[1]

    @property
    def environment(self) -> Environment:
        """What the network senses and acts in."""
        return self.episode["environment"][0] if len(self.episode) else Environment.named(DEFAULT_KIND)()

    @property
    def period(self) -> int:
        """How many steps make one move of the environment: one, or about 20 ms of them once any rule is timed."""

        def any_timed() -> bool:
            return any(rule.spikes or rule.timed for rule in self.neurons.different("rule"))

        timed = self.cached("timed", self.neurons.stamp("rule"), any_timed)
        return max(1, round(WORLD_PERIOD / self.run.dt)) if timed else 1

    def members(self, group: int) -> Ids:
        """A group's neurons, oldest first."""
        known = self.cached("members", self.neurons.stamp("group"), dict[int, Ids])
        if group not in known:
            known[group] = np.sort(self.neurons.referring("group", np.array([group])))
        return known[group]

    def member_rules(self, group: int) -> list[NeuronRule]:
        """The different rules of a group's neurons. The list is kept, so leave it as it is."""
        known = self.cached("member rules", self.neurons.stamp("rule", "group"), dict[int, list[NeuronRule]])
        if group not in known:
            known[group] = self.neurons.different("rule", self.members(group))
        return known[group]

    @property
    def given_groups(self) -> Ids:
        """The stimuli and tasks: groups that take no input."""
        return self.groups["id"][mapped(self.groups["role"], lambda role: not role.size_in(1), bool)]

    @property
    def neuron_ids(self) -> Ids:
        """Oldest first. The values of stimuli and tasks are rows of the same table, but are not neurons."""

        def found() -> Ids:
            ids = self.neurons.ids
            if len(given := self.given_groups):
                ids = ids[~np.isin(self.neurons.read("group", ids), given)]
                ids.flags.writeable = False
            return ids

        return self.cached("neuron ids", max(self.neurons.stamp("group"), self.groups.stamp("role")), found)

    @property
    def link_count(self) -> int:
        """Single links, and those of projections other than from a stimulus or a task."""
        inner = self.projections["links"][~np.isin(self.projections["source_group"], self.given_groups)]
        return len(self.links) + sum(len(matrix.weights) for matrix in inner)

    def switched_off(self, ids: Ids | None = None) -> Column:
        """For these neurons, or for each row: whether it is lesioned or lies in the damaged share of its group."""
        neurons, groups = self.neurons, self.groups
        rows = slice(None) if ids is None else neurons.rows(ids)
        off, ids, homes = neurons["lesioned"][rows].copy(), neurons["id"][rows], neurons["group"][rows]
        for row in np.flatnonzero(groups["damage"]).tolist():
            if (inside := homes == groups["id"][row]).any():
                members, key = self.members(groups["id"][row]), np.uint64(self.key(f"{groups['name'][row]} damage"))
                order = scrambled(np.arange(len(members), dtype=np.uint64) + key).argsort()
                off[inside] |= np.isin(ids[inside], members[order[: round(groups["damage"][row] * len(members))]])
        return off

    def neurons_at(self, projection: dict[str, Any], side: str) -> Ids:
        """Those at its "source" or its "target"."""
        table, id_ = end_of(projection, side)
        return self.members(id_) if table == "groups" else np.array([id_])

    def has_derived_links(self, projection: dict[str, Any]) -> bool:
        """Whether a feature works them out from fields of its own, so that their weights cannot be set."""
        return any(projection[flag] for flag in deriving_fields(self.projections.schema))

    def projection_shape(self, projection: dict[str, Any]) -> tuple[int, int]:
        """How many sources and targets its ends offer."""
        source, target = projection["source_group"], projection["target_group"]
        inlets = 1 if target == NOBODY else self.groups.value("role", target).size_in(len(self.members(target)))
        return 1 if source == NOBODY else len(self.members(source)), inlets

    def find(self, name: str) -> tuple[str, int] | None:
        """The table and id of a name, or of a cell such as cells[3]."""
        if name in self.names or not (cell := re.fullmatch(r"(.+)\[(\d{1,9})\]", name)):
            return self.names.get(name)
        table, group = self.names.get(cell[1], ("", NOBODY))
        members = self.members(group)
        return ("neurons", int(members[int(cell[2])])) if table == "groups" and int(cell[2]) < len(members) else None

    def names_of(self, table: str, ids: Ids) -> list[str]:
        names = self.tables[table].read("name", ids)
        for group, cells, places in self._cells(ids, names) if table == "neurons" else ():
            names[cells] = [f"{group}[{place}]" for place in places.tolist()]
        return names.tolist()

    def free_names(self, stem: str, first: int = 1) -> Iterator[str]:
        return (name for number in itertools.count(first) if (name := f"{stem}{number}") not in self.names)

    def key(self, name: str) -> int:
        """64 random bits that follow from the seed and a name, and so survive saving."""
        self._seed_uses += 1
        return int.from_bytes(hashlib.sha256(f"{self.run.seed} {name}".encode()).digest()[:8])

    def generator(self, stream: int) -> np.random.Generator:
        """Random numbers that follow from the seed and `stream`."""
        self._seed_uses += 1
        return np.random.default_rng([self.run.seed, stream])

    def keys(self, ids: Ids) -> Column:
        """A key for each of these neurons."""
        names = self.neurons.read("name", ids)
        keys = mapped(names, self.key, np.uint64)
        for group, cells, places in self._cells(ids, names):
            keys[cells] = scrambled(places.astype(np.uint64) + np.uint64(self.key(group)))
        return keys

    def _cells(self, ids: Ids, names: Column) -> Iterator[tuple[str, Column, Ids]]:
        """For each group with nameless neurons among these: its name, which they are, and their places in it."""
        groups = np.where(names.astype(bool), NOBODY, self.neurons.read("group", ids))
        for group in np.unique(groups[groups != NOBODY]).tolist():
            cells = groups == group
            yield self.groups.value("name", group), cells, np.searchsorted(self.members(group), ids[cells])


Part.reserved |= {*dir(Model), *vars(Model)["__static_attributes__"]}
