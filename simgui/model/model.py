"""Everything that a `.net` file holds."""

import hashlib
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from simgui.model.columns import Column, Ids, distinct, mapped
from simgui.model.delay_buffer import DelayBuffer
from simgui.model.environment import DEFAULT_KIND, Environment, Episode
from simgui.model.gauge import Dots, Gauge
from simgui.model.groups import Group, Projection, end_of
from simgui.model.moves import Move
from simgui.model.network import NOBODY, Link, Neuron, Preferences
from simgui.model.scores import Record
from simgui.model.sweep import Findings, Sweep
from simgui.model.table import Table
from simgui.model.texts import Text
from simgui.model.training import Training
from simgui.model.world import Creature, Wall, World, WorldObject
from simgui.rules.kernel_tools import scrambled
from simgui.spec import Spec, param

WORLD_PERIOD = 0.02
Mode = Literal["none", "world-to-network", "network-to-world", "both"]


class Run(Spec):
    """How the simulation runs."""

    seed: int = param(0, "The same seed gives the same random choices.", ge=0, lt=2**63)
    dt: float = param(0.001, "The length of a step.", unit="s", title="Time step", ge=1e-9, le=1e6)
    mode: Mode = param("both", "Which way network and world talk.", title="Interaction")
    speed: float = param(30.0, "How fast Play runs; inf is flat out.", unit="steps/s", gt=0, allow_inf_nan=True)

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

    def __init__(self) -> None:
        self.groups = Table("group", Group, limit=10_000)
        self.neurons = Table("neuron", Neuron, limit=1_000_000)
        self.links = Table("link", Link, limit=10_000_000)
        self.projections = Table("projection", Projection, limit=10_000)
        self.texts = Table("text", Text, limit=10_000)
        self.walls = Table("wall", Wall, limit=10_000)
        self.objects = Table("object", WorldObject, limit=10_000)
        self.creatures = Table("creature", Creature, limit=1000)
        self.episode = Table("environment", Episode, limit=1)
        self.run = Run()
        self.preferences = Preferences()
        self.world = World()
        self.gauge = Gauge()
        self.dots = Dots()
        self.notes: tuple[str, ...] = ()
        self.world_notes: tuple[str, ...] = ()
        """Those of the file that the world came from."""
        self.plots: tuple[Any, ...] = ()
        self.training = Training()
        self.trained: Record | None = None
        self.sweep = Sweep()
        self.results: Findings | None = None
        self.sections: dict[str, Any] = {}
        """The values of features' own `Section`s. An edit replaces the whole dict, so copies may share it."""
        self.transit = DelayBuffer()
        self.last_move: Move | None = None
        """The episode so far, in an environment that keeps its state to itself."""
        self.step = 0
        self.draws = 0
        """How many random edits there have been; each draws from its own stream."""
        self.names: dict[str, tuple[str, int]] = {}
        """The table and id of everything that has a name."""
        self.tables = {name: table for name, table in vars(self).items() if isinstance(table, Table)}
        """In an order in which a table refers only to earlier ones."""
        self._forget_derived()

    def __setstate__(self, state: dict[str, Any]) -> None:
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
            return any(rule.spikes or rule.timed for rule in distinct(self.neurons["rule"])[0])

        timed = self.cached("timed", self.neurons.stamp("rule"), any_timed)
        return max(1, round(WORLD_PERIOD / self.run.dt)) if timed else 1

    def members(self, group: int) -> Ids:
        """A group's neurons, oldest first."""
        known = self.cached("members", self.neurons.stamp("group"), dict[int, Ids])
        if group not in known:
            known[group] = np.sort(self.neurons.referring("group", np.array([group])))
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
