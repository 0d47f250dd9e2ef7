"""The public object."""

import itertools
from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from simgui import formats
from simgui.engine import Engine, Tap
from simgui.errors import InvalidValue, NotFound, suggest
from simgui.formats import disk, native
from simgui.model import Model
from simgui.model.columns import objects
from simgui.model.edits import Assign, Edit, Update, creature_insertion, insertion
from simgui.model.model import Notes, Run
from simgui.model.network import NEURON_SPACING
from simgui.model.table import START
from simgui.rules import LearningRule, NeuronRule
from simgui.simulation.connecting import Pattern, weights_of_pairs
from simgui.simulation.copying import copy_of
from simgui.simulation.files import Files
from simgui.simulation.gauge import Gauge
from simgui.simulation.handles import Rows, Settings, Single
from simgui.simulation.history import History
from simgui.simulation.network import Link, Links, Neuron, Neurons, as_point, as_points
from simgui.simulation.recording import Trace
from simgui.simulation.world import Creature, World
from simgui.spec import Spec, param

_NAMED = {"neurons": Neuron, "creatures": Creature}


class _Amount(Spec):
    steps: int = param(0, "How many steps to run.", ge=0, le=10**15)
    seconds: float = param(0.0, "How long to run.", ge=0, le=1e9)
    count: int = param(0, "How many neurons to add.", ge=0)


class _Settings(Settings):
    def set(self, **changes: Any) -> None:
        """Times already past would change their meaning with dt, so a new dt restarts the clock."""
        dt = self.dt
        with self.sim.edit("Change " + ", ".join(changes)):
            super().set(**changes)
            if self.dt != dt:
                self.sim.reset()


def _setting(name: str) -> Any:
    return property(
        lambda sim: sim.settings.get(name),
        lambda sim, value: sim.settings.set(**{name: value}),
        doc=Run.field(name).description,
    )


class Simulation:
    """A network, the world it lives in, and the gauge that watches it."""

    seed, dt, mode, speed = (_setting(name) for name in ("seed", "dt", "mode", "speed"))

    def __init__(self, seed: int = 0, dt: float = 0.001, *, model: Model | None = None) -> None:
        if model is None:
            model = Model()
            model.run = Run(seed=seed, dt=dt)
        if not len(model.creatures):
            creature_insertion(model).apply(model)
        self.model = model
        self.history = History(model)
        self.engine = Engine(model)
        self.files = Files(self)
        self.settings: Settings = _Settings(self, "run")
        self.preferences = Settings(self, "preferences")
        self.world = World(self)
        self.gauge = Gauge(self)
        self.traces: list[Trace] = []
        self.watchers: list[Tap] = []
        """Taps of views that follow every step."""

    # Looking things up

    @property
    def neurons(self) -> Neurons:
        return Neurons(self, self.model.neurons.ids)

    @property
    def links(self) -> Links:
        return Links(self, self.model.links.ids)

    @property
    def notes(self) -> list[str]:
        return list(self.model.notes)

    @notes.setter
    def notes(self, notes: Sequence[str]) -> None:
        checked = Notes.check("notes", [notes] if isinstance(notes, str) else notes)
        self.history.apply("Edit notes", Assign("notes", checked))

    def __contains__(self, name: str) -> bool:
        return name in self.model.names

    def __getitem__(self, name: str) -> Any:
        """The neuron or creature of that name, or for "a->b" the links from a to b."""
        if not isinstance(name, str):
            raise NotFound(f"a name is text, not {name!r}; for a position use sim.neurons[…]")
        if name in self.model.names:
            table, id_ = self.model.names[name]
            return _NAMED[table](self, id_)
        source, arrow, target = name.partition("->")
        if not arrow:
            raise NotFound(f"nothing is named '{name}'; {suggest(name, self.model.names)}")
        links = self.links_between(source.strip(), target.strip())
        if not len(links):
            raise NotFound(f"there is no link from '{source.strip()}' to '{target.strip()}'")
        return links[0] if len(links) == 1 else links

    def links_between(self, sources: Any, targets: Any) -> Links:
        links = self.model.links
        starts, ends = Neurons.of(self, sources).ids, Neurons.of(self, targets).ids
        return Links(self, np.sort(links["id"][np.isin(links["source"], starts) & np.isin(links["target"], ends)]))

    # Editing

    def add_neuron(self, name: str | None = None, rule: NeuronRule | None = None, at: Any = None, **fields: Any) -> Any:
        """Add one neuron. `fields` may set any of its others, such as activation, clamped, sensor or motor."""
        with self.edit("Add neuron"):
            return self.add_neurons(1, rule, at, **fields, **({} if name is None else {"name": name}))[0]

    def add_neurons(self, count: int, rule: NeuronRule | None = None, at: Any = None, **fields: Any) -> Neurons:
        """Add separate neurons: at a position each, in a row from one position, or else in a free grid."""
        model, count = self.model, _Amount.check("count", count)
        model.neurons.require_room(count)
        if at is None:
            width = max(10, round(count**0.5))
            points = np.column_stack(np.divmod(len(model.neurons) + np.arange(count), width)[::-1]) * NEURON_SPACING
        elif len(points := as_points(at)) == 1:
            points = points + np.outer(np.arange(count), (NEURON_SPACING, 0))
        names = objects(list(itertools.islice(model.free_names("n", len(model.neurons) + 1), count)))
        rule = model.preferences.new_rule if rule is None else rule
        usual = {"name": names, "rule": rule, "x": points[:, 0], "y": points[:, 1]}
        edit = insertion(model, "neurons", count, usual | fields)
        self.history.apply("Add neurons", edit)
        return Neurons(self, edit.rows["id"])

    def connect(
        self,
        source: Any,
        target: Any,
        weight: Any = None,
        learning: LearningRule | None = None,
        *,
        pattern: str | None = None,
        probability: float | None = None,
        self_links: bool = True,
        frozen: bool = False,
    ) -> Any:
        """Link neurons, all-to-all unless `pattern` is "one-to-one" or a `probability` is given.

        `weight` is one number, one for each link, or a matrix of sources by targets.
        """
        sources, targets = Neurons.of(self, source), Neurons.of(self, target)
        chance: dict[str, Any] = {} if probability is None else {"probability": probability}
        word = Pattern.check("pattern", pattern or ("random" if chance else "all-to-all"))
        how = Pattern(pattern=word, self_links=self_links, **chance)
        if chance and how.pattern != "random":
            raise InvalidValue("probability", f"belongs to the random pattern, not to {how.pattern}")
        self.model.links.require_room(how.expected_count(len(sources), len(targets)))
        with self.edit("Connect"):
            i, j = how.pairs(len(sources), len(targets), self.random)
            if not how.self_links:
                different = sources.ids[i] != targets.ids[j]
                i, j = i[different], j[different]
            weight = weights_of_pairs(weight, (len(sources), len(targets)), i, j)
            weight = self.model.preferences.new_weight if weight is None else weight
            ends = {"source": sources.ids[i], "target": targets.ids[j]}
            edit = insertion(
                self.model, "links", len(i), ends | {"weight": weight, "learning": learning, "frozen": frozen}
            )
            self.history.apply("Connect", edit)
        one = isinstance(sources, Single) and isinstance(targets, Single) and len(i) == 1
        return (Link if one else Links)(self, edit.rows["id"])

    def copy(self, neurons: Any) -> str:
        """These neurons and the links among them, as text for `paste`."""
        fragment = Model()
        for edit in copy_of(self.model, Neurons.of(self, neurons).ids, fragment, np.zeros(2)):
            edit.apply(fragment)
        return native.network_text(fragment, with_world=False)

    def paste(self, text: str, at: Any = None) -> Neurons:
        """Add the neurons and links of a `.net` text, with their top-left corner at `at` or where they were."""
        if not isinstance(text, str):
            raise InvalidValue("text", f"should be what copy gave, not {text!r}")
        fragment = native.parse(text).model
        corner = [fragment.neurons[axis].min() if len(fragment.neurons) else 0 for axis in "xy"]
        return self._add_copy("Paste", fragment, fragment.neurons.ids, (0, 0) if at is None else as_point(at) - corner)

    def duplicate(self, neurons: Any, shift: Any = (NEURON_SPACING / 2, NEURON_SPACING)) -> Neurons:
        return self._add_copy("Duplicate", self.model, Neurons.of(self, neurons).ids, shift)

    def _add_copy(self, title: str, source: Model, ids: Any, shift: Any) -> Neurons:
        neurons, links = copy_of(source, ids, self.model, as_point(shift))
        self.history.apply(title, neurons, links)
        return Neurons(self, neurons.rows["id"])

    def edit(self, title: str, gesture: Hashable = None) -> AbstractContextManager[Any]:
        """A block whose edits undo as one, and are all taken back if one of them fails."""
        return self.history.group(title, gesture)

    def undo(self) -> bool:
        return self.history.undo()

    def redo(self) -> bool:
        return self.history.redo()

    def random(self) -> np.random.Generator:
        """A fresh stream for one random edit. It follows from the seed and from how many came before."""
        draws = self.model.draws
        self.history.apply("Draw", Assign("draws", draws + 1))
        return np.random.default_rng([self.seed, draws])

    # Running

    @property
    def steps(self) -> int:
        """How many steps have run since the start."""
        return self.model.step

    @property
    def time(self) -> float:
        return self.model.step * self.model.run.dt

    def taps(self) -> list[Tap]:
        return [*(trace.tap for trace in self.traces), *self.watchers, *self.gauge.taps()]

    def steps_in(self, seconds: float) -> int:
        return round(_Amount.check("seconds", seconds) / self.model.run.dt)

    def run(self, steps: int | None = None, *, seconds: float | None = None) -> None:
        if (steps is None) == (seconds is None):
            raise InvalidValue("", "give either steps or seconds")
        self.engine.run(_Amount.check("steps", steps if seconds is None else self.steps_in(seconds)), self.taps())

    def step(self) -> None:
        self.run(1)

    def record(self, target: Any, variable: str | None = None) -> Trace:
        """Record activations, weights, or the creature's x, y and heading, from the next step on."""
        first = target[0] if isinstance(target, list | tuple) and target else target
        first = self[first] if isinstance(first, str) else first
        trace = Trace((first.plural if isinstance(first, Rows) else Neurons).of(self, target), variable)
        self.traces.append(trace)
        return trace

    def reset(self) -> None:
        """Return activations, creature and clock to the start. Weights keep what they have learned."""
        edits: list[Edit] = [Assign("step", 0)]
        for name in ("neurons", "creatures"):
            table = self.model.tables[name]
            edits.append(Update(name, table["id"].copy(), {live: table[START + live].copy() for live in table.live}))
        self.history.apply("Reset", *edits)
        for trace in self.traces:
            trace.clear()

    def save(self, path: disk.PathLike) -> None:
        """Write everything as a `.net` file, from which the run carries on exactly."""
        self.files.save(path)

    @classmethod
    def from_document(cls, document: formats.Document, world_of: "Simulation | None" = None) -> "Simulation":
        """A network that came without a world gets that of `world_of`."""
        if world_of is not None and not document.has_world:
            cls(model=document.model).world.replace_with(world_of.model)
        sim = cls(model=document.model)
        sim.files.opened(document)
        return sim

    def __repr__(self) -> str:
        return (
            f"<Simulation: {len(self.model.neurons):,} neurons, {len(self.model.links):,} links, step {self.steps:,}>"
        )


def load(source: disk.PathLike) -> Simulation:
    """Open a network, a world alone, or the bundled example of that name."""
    return Simulation.from_document(formats.read(source))
