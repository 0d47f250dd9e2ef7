"""The public object."""

from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simgui import formats, progress, rules
from simgui.classroom import ready_made
from simgui.editing import clusters, connecting, copying
from simgui.editing.cautions import Cautions
from simgui.editing.episode import Episode
from simgui.editing.files import Files
from simgui.editing.groups import Dimensions, Group, Groups, add_group, stimulus_fields
from simgui.editing.handles import Rows, Settings, Things
from simgui.editing.history import History
from simgui.editing.levels import as_point
from simgui.editing.links import Links
from simgui.editing.neurons import Neuron, Neurons, write_in_place
from simgui.editing.projections import Projections
from simgui.editing.recording import Recording, recording_of
from simgui.editing.resetting import reset
from simgui.editing.run_settings import RunSettings
from simgui.editing.single_neurons import add_neurons
from simgui.editing.texts import Text, Texts
from simgui.editing.timeline import Timeline
from simgui.engine import AnyTap, Engine
from simgui.ensembles import groups as ensembles
from simgui.environments.policy import Policy
from simgui.environments.smell.world import World
from simgui.errors import InvalidValue, NotFound, suggest
from simgui.formats import disk
from simgui.gauge.handle import Gauge
from simgui.layers import add_layer
from simgui.model import Model
from simgui.model.columns import Floats
from simgui.model.copies import deep_copy
from simgui.model.edits import Assign, insertion
from simgui.model.environment import DEFAULT_KIND, Environment
from simgui.model.model import Notes, Run
from simgui.model.network import NEURON_SPACING
from simgui.model.notes import FORMATTING, markdown_of
from simgui.model.parts import Part, declared
from simgui.plots.handles import Plots
from simgui.reinforcement import episodes as reinforcement
from simgui.rules import LearningRule, NeuronRule
from simgui.rules.layers import Layer
from simgui.rules.roles import Role
from simgui.spec import Spec, param
from simgui.wording import counted


class _Amount(Spec):
    steps: int = param(0, "How many steps to run.", ge=0, le=10**15)
    seconds: float = param(0.0, "How long to run.", ge=0, le=1e9)
    count: int = param(0, "How many neurons to add.", ge=0)


def _setting(name: str) -> property:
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
        for part in declared(Part, model):
            part.complete(model)
        if not len(model.episode):
            insertion(model, "episode", 1, {"environment": DEFAULT_KIND}).apply(model)
        self.model = model
        self.history = History(model)
        self.engine = Engine(model)
        self.timeline = Timeline(self)
        self.history.listeners.append(self._follow_edits)
        self.files = Files(self)
        self._cautions = Cautions(model)
        self.settings: Settings = RunSettings(self, "run")
        self.preferences = Settings(self, "preferences")
        self.training = Settings(self, "training")
        self.sweep = Settings(self, "sweep")
        self.world = World(self)
        self.gauge = Gauge(self)
        self.plots = Plots(self)
        self.episode_log = reinforcement.EpisodeLog(self)
        self.traces: list[Recording] = []
        self.watchers: list[AnyTap] = []
        """Taps of views that follow every step."""

    # Looking things up

    @property
    def neurons(self) -> Neurons:
        """Single neurons and those of groups. The values of stimuli and tasks are not among them."""
        return Neurons(self, self.model.neuron_ids)

    @property
    def links(self) -> Links:
        """All single links, oldest first. Those between groups are in `projections`."""
        return Links(self, self.model.links.ids)

    @property
    def groups(self) -> Groups:
        """All populations, stimuli, ensembles, layers and other groups, oldest first."""
        return Groups(self, self.model.groups.ids)

    @property
    def projections(self) -> Projections:
        """All bundles of links that start or end at a group, oldest first."""
        return Projections(self, self.model.projections.ids)

    @property
    def texts(self) -> Texts:
        """The notes that are written on the canvas."""
        return Texts(self, self.model.texts.ids)

    @property
    def episode(self) -> Episode:
        """The environment's state, and the reward and episodes so far."""
        return Episode(self, self.model.episode.ids)

    @property
    def environment(self) -> Environment:
        """What the network senses and acts in: the smell world, until another is assigned."""
        return self.model.episode["environment"][0]

    @environment.setter
    def environment(self, environment: Environment | str) -> None:
        self.episode.set(environment=environment)

    @property
    def neuron_count(self) -> int:
        return len(self.model.neuron_ids)

    @property
    def link_count(self) -> int:
        """Single links, and those of projections other than from a stimulus or a task."""
        return self.model.link_count

    @property
    def notes(self) -> list[str]:
        """The paragraphs that travel with the file."""
        return list(self.model.notes)

    @notes.setter
    def notes(self, notes: Sequence[str]) -> None:
        checked = Notes.check("notes", [notes] if isinstance(notes, str) else notes)
        self.history.apply("Edit notes", Assign("notes", checked))

    @property
    def markdown(self) -> str:
        """The notes as one Markdown text. They are plain text until this is assigned."""
        return markdown_of(self.model)

    @markdown.setter
    def markdown(self, text: str) -> None:
        with self.edit("Edit notes"):
            self.notes = text.split("\n\n") if text.strip() else ()
            self.history.apply("", FORMATTING.assign(self.model[FORMATTING].replace(markdown=True)))

    @property
    def cautions(self) -> list[str]:
        """Settings that may not do what their user expects. A run also raises each once as a `Caution` warning."""
        return self._cautions.texts()

    def __contains__(self, name: str) -> bool:
        return isinstance(name, str) and self.model.find(name) is not None

    def __getitem__(self, name: str) -> Any:
        """What has that name, a cell such as "cells[3]", or for "a->b" the links or projections from a to b."""
        if not isinstance(name, str):
            raise NotFound(f"a name is text, not {name!r}; for a position use sim.neurons[…]")
        if found := self.model.find(name):
            stem, _, place = name.rpartition("[")
            if name not in self.model.names:
                return self[stem].member_named(int(place[:-1]))
            return Rows.of_table[found[0]].single(self, found[1])
        source, arrow, target = name.partition("->")
        if not arrow:
            raise NotFound(f"nothing is named '{name}'; {suggest(name, self.model.names)}")
        ends = self[source.strip()], self[target.strip()]
        links = self.projections.between(*ends) or self.links_between(*ends)
        if not len(links):
            raise NotFound(f"there is no link from '{source.strip()}' to '{target.strip()}'")
        return links[0] if len(links) == 1 else links

    def links_between(self, sources: Things, targets: Things) -> Links:
        """The single links from any of `sources` to any of `targets`, which are handles, names or lists of them."""
        links = self.model.links
        starts, ends = Neurons.of(self, sources).ids, Neurons.of(self, targets).ids
        ids = links.referring("source", starts)
        return Links(self, np.sort(ids[np.isin(links.read("target", ids), ends)]))

    # Editing

    def add_neuron(
        self, name: str | None = None, rule: NeuronRule | None = None, at: ArrayLike | None = None, **fields: Any
    ) -> Neuron:
        """Add one neuron. `fields` may set any of its others, such as activation, clamped, sensor or motor."""
        with self.edit("Add neuron"):
            return self.add_neurons(1, rule, at, **fields, **({} if name is None else {"name": name}))[0]

    def add_neurons(
        self, count: int, rule: NeuronRule | None = None, at: ArrayLike | None = None, **fields: Any
    ) -> Neurons:
        """Add separate neurons: at a position each, in a row from one position, or else in a free grid."""
        return add_neurons(self, _Amount.check("count", count), rule, at, fields)

    def add_population(
        self, name: str | None, size: int, rule: NeuronRule | None = None, at: ArrayLike | None = None, **fields: Any
    ) -> Group:
        """Add `size` neurons, leaky integrate-and-fire unless told, as one object."""
        return self.add_group(name, rules.Population(), size, rules.LIF() if rule is None else rule, at, **fields)

    def add_stimulus(self, name: str | None, value: Any = 1.0, at: ArrayLike | None = None, **fields: Any) -> Group:
        """`value` is a number, vector, image, formula of t, {time: value}, CSV file's Path, or a stimulus."""
        return self.add_group(name, at=at, **stimulus_fields(value) | fields)

    def add_ensemble(
        self, name: str | None, size: int = 100, dimensions: int = 1, at: Any = None, **fields: Any
    ) -> Any:
        """Add neurons that represent a vector. `fields` may set radius, max_rates, intercepts, encoders and more."""
        return ensembles.add_ensemble(self, name, size, at, fields | {"dimensions": dimensions})

    def add_readout(self, name: str | None, dimensions: int = 1, at: ArrayLike | None = None, **fields: Any) -> Group:
        """Add a node that shows the sum of what is connected to it."""
        return self.add_group(name, rules.Readout(dimensions=dimensions), at=at, **fields)

    def add_layer(
        self, name: str | None, size: int, kind: Layer | str = "dense", at: ArrayLike | None = None, **fields: Any
    ) -> Group:
        """Add a layer, such as "dense", "lstm", "leaky" or "convolutional", a stage after all that is there."""
        return add_layer(self, name, size, kind, at, fields)

    def add_group(
        self, name: str | None, role: Any, size: int = 1, rule: NeuronRule | None = None, at: Any = None, **fields: Any
    ) -> Group:
        """Add `size` neurons with this `rule` that act together as `role`, a `rules.Role`, says. `at` is (x, y)."""
        return add_group(self, name, role, size, rule, at, fields)

    def group(self, neurons: Things, name: str | None = None, role: Role | str | None = None, **fields: Any) -> Group:
        """Make a named group of hand-placed neurons. A role, such as rules.WinnerTakeAll(), makes them act as one."""
        return clusters.group(self, Neurons.of(self, neurons), name, role, **fields)

    def insert(self, network: Any, name: str | None = None, at: ArrayLike | None = None, **settings: Any) -> Groups:
        """Add a ready-made network, such as "hopfield", with its top-left corner at `at`. Returns its groups."""
        return ready_made.insert(self, network, name, at, **settings)

    def add_text(self, text: str, at: ArrayLike = (0, 0), **fields: Any) -> Text:
        """Write a note on the canvas, with its top-left corner at `at`."""
        edit = insertion(self.model, "texts", 1, {"text": text, **dict(zip("xy", as_point(at), strict=True)), **fields})
        self.history.apply("Add text", edit)
        return Text(self, edit.rows["id"])

    def connect(
        self,
        source: Things | Dimensions,
        target: Things | Dimensions,
        weight: Any = None,
        learning: LearningRule | None = None,
        **how: Any,
    ) -> Any:
        """Link neurons or groups. With a group at either end the result is a projection, and otherwise single links.

        `weight` is a number, a distribution, one number for each link, a matrix of sources by targets, or text such as
        "rand() * 6*nS".
        `how` may hold pattern ("all-to-all", "one-to-one"), probability, in_degree, self_links, frozen, port;
        modulator, the neuron from which a rule that needs reward learns;
        probability_profile and weight_profile, formulas of distance d in a space ("ring", "line", "sheet", "torus");
        delay, in seconds, in any of the forms of `weight`; synapse, a time constant in seconds or a synapse model;
        from an ensemble also function, transform and error.
        """
        with self.edit("Connect"):
            return connecting.connect(self, source, target, weight, learning, how)

    def draw_link(self, source: Things | Dimensions, target: Things | Dimensions) -> Any:
        """Connect as the canvas does: links between plain neurons learn as the preferences say."""
        return connecting.draw_link(self, source, target)

    def copy(self, things: Things) -> str:
        """These neurons and groups, with the links and projections among them, as text for `paste`."""
        return copying.copy(self, things)

    def paste(self, text: str, at: Any = None) -> Neurons:
        """Add the network of a `.net` text, with its top-left corner at `at` or where it was. Returns its neurons."""
        return copying.paste(self, text, at)

    def duplicate(self, things: Things, shift: ArrayLike = (NEURON_SPACING / 2, NEURON_SPACING)) -> Neurons:
        """Copy neurons and groups, with the links among them, moved by `shift` (x, y). Returns the new neurons."""
        return copying.duplicate(self, things, shift)

    def heal(self) -> None:
        """Take back all lesions and damage."""
        with self.edit("Heal"):
            for things in (Neurons(self, self.model.neurons.ids), self.links, self.projections):
                things[things.column("lesioned")].set(lesioned=False)
            self.groups[self.groups.column("damage") > 0].set(damage=0.0)

    def edit(self, title: str, gesture: Hashable = None) -> AbstractContextManager[Any]:
        """A block whose edits undo as one, and are all taken back if one of them fails."""
        return self.history.group(title, gesture)

    def undo(self) -> bool:
        """Take back the last edit. Returns whether there was one."""
        return self.history.undo()

    def redo(self) -> bool:
        """Make the last undone edit again. Returns whether there was one."""
        return self.history.redo()

    def random(self) -> np.random.Generator:
        """A fresh stream for one random edit. It follows from the seed and from how many came before."""
        draws = self.model.draws
        self.history.apply("Draw", Assign("draws", draws + 1))
        return self.model.generator(draws)

    # Running

    @property
    def steps(self) -> int:
        """How many steps have run since the start."""
        return self.model.step

    @property
    def time(self) -> float:
        """The seconds since the start."""
        return self.model.step * self.model.run.dt

    def taps(self) -> list[AnyTap]:
        features = *self.gauge.taps(), *self.plots.taps(), *self.episode_log.taps()
        return [*(trace.tap for trace in self.traces), *self.watchers, *features]

    def steps_in(self, seconds: float) -> int:
        return round(_Amount.check("seconds", seconds) / self.model.run.dt)

    def run(self, steps: int | None = None, *, seconds: float | None = None) -> None:
        """Advance by so many `steps`, or `seconds`. Raises `Diverged` at the last step whose values are finite."""
        if (steps is None) == (seconds is None):
            raise InvalidValue("", "give either steps or seconds")
        self._cautions.warn()
        for piece in progress.pieces(_Amount.check("steps", steps if seconds is None else self.steps_in(seconds))):
            self.timeline.run(piece)

    def run_episodes(self, episodes: int) -> Floats:
        """Run until so many more episodes are over, while learning rules act. Returns the reward of each."""
        return reinforcement.run_episodes(self, episodes)

    def policy(self) -> Policy:
        """The network as it stands, as a function from an observation to an action. It neither explores nor learns."""
        (twin := Simulation(model=deep_copy(self.model))).reset()
        return Policy(twin.model)

    def reward(self, amount: float = 1.0) -> None:
        """Reward the network by hand, or punish it with a negative `amount`. The next step senses it."""
        reinforcement.give_reward(self, amount)

    def step(self) -> None:
        """Advance by one step."""
        self.run(1)

    def feed(self, inputs: Things, values: ArrayLike, steps: int = 1) -> None:
        """Set the activations of clamped neurons, and run so many steps: the cheap way for a loop in Python.

        `inputs` are neurons or a group, and `values` one number for all or one for each. Nothing is kept for undo or
        rewind, so memory stays flat.
        """
        self._cautions.warn()
        steps = _Amount.check("steps", steps)
        write_in_place(Neurons.of(self, inputs), values)
        self.timeline.run_unrecorded(steps)

    def rewind(self, step: int) -> None:
        """Go to any step from `timeline.start` to `timeline.end`. Running on repeats the past unless you edit."""
        self.timeline.rewind(_Amount.check("steps", step))

    def record(self, target: Any, variable: str | None = None, *, synapse: float = 0.0, every: int = 1) -> Any:
        """Record from the next step on: "activation", "rate", "spikes", "weight", a pose or a state variable.

        `synapse` smooths the values with that time constant, and `every` then keeps one step in so many.
        """
        self.traces.append(trace := recording_of(self, target, variable, synapse, every))
        return trace

    def reset(self) -> None:
        """Return the clock, the environment and all state variables to the start. Weights keep their values."""
        reset(self)

    def save(self, path: disk.PathLike, *, overwrite: bool = False) -> None:
        """Write everything as a `.net` file, from which the run carries on exactly.

        A file that has changed on disk since it was opened or saved here is replaced only with `overwrite`.
        """
        self.files.save(path, overwrite=overwrite)

    @classmethod
    def from_document(cls, document: formats.Document, world_of: Simulation | None = None) -> Simulation:
        """A network that came without a world gets that of `world_of`."""
        if world_of is not None and not document.has_world:
            cls(model=document.model).world.replace_with(world_of.model)
        sim = cls(model=document.model)
        sim.files.opened(document)
        return sim

    def _repr_png_(self) -> bytes:
        """How a notebook shows it. Only now is Qt loaded, and it needs no display."""
        return import_module("simgui.gui.portraits").portrait(self)

    def _follow_edits(self) -> None:
        self.timeline.follow_edits()

    def __repr__(self) -> str:
        neurons, links = counted(self.neuron_count, "neuron"), counted(self.link_count, "link")
        return f"<Simulation: {neurons}, {links}, step {self.steps:,}>"


def load(source: disk.PathLike) -> Simulation:
    """Open a network, a world alone, or the bundled example of that name."""
    return Simulation.from_document(formats.read(source))
