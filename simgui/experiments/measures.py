"""What can be measured of a run. A measure is one declaration, and is named by text such as `rate:cells`."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import numpy as np

from simgui.errors import InvalidValue, SimguiError, suggest
from simgui.model.scores import PERHAPS_LEARNED, Evaluation
from simgui.rules import Stimulus
from simgui.simulation import Simulation, paths
from simgui.simulation.creatures import Bodies, Creatures
from simgui.simulation.ensembles import VectorGroup
from simgui.simulation.groups import Groups
from simgui.simulation.handles import Rows
from simgui.simulation.ideal import Ideal
from simgui.simulation.network import Links, Neurons
from simgui.simulation.smoothing import lowpass
from simgui.simulation.spare import spare
from simgui.training import evaluate
from simgui.training.data import task_group

TRIALS = 2000
_MOST_SAMPLES = 200_000
_SMOOTHING = 0.01


class Measure:
    """Made just before a run of `steps`. `of` is the text after the colon. Its docstring is its tooltip."""

    kinds: ClassVar[dict[str, type["Measure"]]] = {}
    """In the order in which they suit a network as its usual measure."""
    kind: ClassVar[str]
    title: ClassVar[str]
    joiner: ClassVar[str] = "of"
    unit: ClassVar[str] = ""
    width = 1
    """How many numbers it records in a step."""

    def __init_subclass__(cls) -> None:
        Measure.kinds[cls.kind] = cls

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        self.sim = sim

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        """What it could sensibly be taken of, best first."""
        return ()

    def take(self) -> None:
        """Called after each stretch of the run, so that recordings need not grow."""

    def value(self) -> float:
        raise NotImplementedError


def _unseen_score(sim: Simulation) -> Evaluation:
    if (score := evaluate(sim, TRIALS)).on == PERHAPS_LEARNED:
        raise InvalidValue("", "its file does not say which rows it learned from; press Forget, and train it again")
    return score


class Accuracy(Measure):
    """The share of fresh trials, or of held-out rows, that it answers rightly after the run."""

    kind, title = "accuracy", "Accuracy"

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        return [""] if task_group(sim) is not None or sim.model.training.table else []

    def value(self) -> float:
        if (accuracy := _unseen_score(self.sim).accuracy) is None:
            raise InvalidValue("", "this table's targets are amounts; measure table-error instead")
        return accuracy


class TableError(Measure):
    """The root mean square error on the held-out rows of its table, after the run."""

    kind, title = "table-error", "Error on the table"

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        return [""] if sim.model.training.table else []

    def value(self) -> float:
        if (error := _unseen_score(self.sim).error) is None:
            raise InvalidValue("", "this network learns from a task; measure accuracy instead")
        return error


class Eaten(Measure):
    """How many things a creature eats up."""

    kind, title, joiner = "eaten", "Food eaten", "by"

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        self._eater = _thing(sim, of, Creatures, "a creature") if of else sim.world.creature
        self._before = np.sum(self._eater.eaten)

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        names = sim.world.creatures.name.tolist()
        has_food = any(each.column("food").astype(bool).any() for each in (sim.world.objects, sim.world.creatures))
        return (names if len(names) > 1 else [""]) if has_food and _moves(sim) else []

    def value(self) -> float:
        return np.sum(self._eater.eaten) - self._before


class DecodingError(Measure):
    """The root mean square gap between a decoded value and what perfect neurons would give."""

    kind, title = "error", "Decoding error"

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        of = of or next(iter(self.offers(sim, ())), "")
        group = _thing(sim, of, VectorGroup, "an ensemble or a read-out")
        self._ideal, every = Ideal(group), -(-max(steps, 1) // _MOST_SAMPLES)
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
        _require_steps(len(self._decoded.steps))
        if self._twin:
            self._twin.run(self._steps)
        recorded = [origin.values for origin in self._origins]
        ideal = self._ideal.values(recorded, self._interval, from_rest=self._from_rest)
        return np.sqrt(np.mean((self._decoded.values - lowpass(ideal, self._interval / _SMOOTHING)) ** 2))


class Distance(Measure):
    """How far the first creature ends from the nearest such object, centre to centre."""

    kind, title, joiner = "distance", "Final distance", "to"

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        self._creature = sim.world.creature
        self._others = _thing(sim, of, Bodies, "an object or a creature") if of else sim.world.objects
        if not len(self._others):
            raise InvalidValue("", "the world holds no objects")

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        chosen = [paths.path_of(things) for things in selection if things.table_name == "objects"]
        return [*chosen, *sim.world.objects.kind, *sim.world.creatures.name[1:]] if _moves(sim) else []

    def value(self) -> float:
        return np.hypot(*(self._others.column(axis) - self._creature.get(axis) for axis in "xy")).min()


class MeanDistance(Distance):
    """How far the first creature is from the nearest such object, on average over the run."""

    kind, title = "mean-distance", "Mean distance"

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        super().__init__(sim, of, steps)
        self._pairs = [(sim.record(self._others, axis), sim.record(self._creature, axis)) for axis in "xy"]
        self.width, self._total, self._steps = 2 * len(self._others) + 2, 0.0, steps

    def take(self) -> None:
        self._total += np.hypot(*(theirs.values - own.values for theirs, own in self._pairs)).min(axis=1).sum()
        for pair in self._pairs:
            for trace in pair:
                trace.clear()

    def value(self) -> float:
        return self._total / _require_steps(self._steps)


class Rate(Measure):
    """How often these spiking neurons fire, on average."""

    kind, title, unit = "rate", "Firing rate", "Hz"

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        things = _thing(sim, of, Neurons | Groups, "neurons or a group") if of else sim.neurons
        neurons = Neurons.of(sim, things)
        self._spikes = sim.record(neurons[neurons.spiking], "spikes")
        self.width, self._count, self._seconds = int(neurons.spiking.sum()), 0, steps * sim.dt

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        chosen = [things for things in (*selection, *sim.groups) if isinstance(things, Neurons | Groups)]
        named = [paths.path_of(things) for things in chosen if Neurons.of(sim, things).spiking.any()]
        return [*named, ""] if sim.neurons.spiking.any() else []

    def take(self) -> None:
        self._count += len(self._spikes)
        self._spikes.clear()

    def value(self) -> float:
        return self._count / self.width / _require_steps(self._seconds)


class Mean(Measure):
    """An activation, a weight or another changing value, on average over the run. Several are averaged too."""

    kind, title = "mean", "Mean"

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        self._trace = paths.record(sim, _named(of, self.kind))
        if len(getattr(self._trace, "variables", ())) != 1:
            raise InvalidValue("", "should name one quantity, as in mean:creature.x; for spikes measure rate")
        self.width, self._total, self._steps = len(self._trace.names), 0.0, steps

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        return _levels(sim, selection)

    def take(self) -> None:
        self._total += self._trace.values.sum()
        self._trace.clear()

    def value(self) -> float:
        return self._total / self.width / _require_steps(self._steps)


class Final(Measure):
    """An activation, a weight or any other number, at the end of the run. Several are averaged."""

    kind, title = "final", "Final value"

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        self.sim, self._path = sim, _named(of, self.kind)
        self.value()

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        return _levels(sim, selection)

    def value(self) -> float:
        found = paths.read(self.sim, self._path)
        try:
            return float(np.mean(np.asarray(found, float)))
        except (TypeError, ValueError):
            raise InvalidValue("", "is not a number") from None


def parse(text: str) -> tuple[type[Measure], str]:
    """The kind of measure, and what it is taken of."""
    kind, _, of = (part.strip() for part in str(text).partition(":"))
    if kind.lower() not in Measure.kinds:
        raise InvalidValue("", f"'{kind}' is not a measure; {suggest(kind, Measure.kinds)}")
    return Measure.kinds[kind.lower()], of


def title_of(text: str) -> str:
    """Such as "Firing rate of cells (Hz)"."""
    try:
        kind, of = parse(text)
    except SimguiError:
        return text
    return kind.title + (of and f" {kind.joiner} {shortened(of)}") + (kind.unit and f" ({kind.unit})")


def shortened(path: str) -> str:
    """A long list of names, for an axis or a label."""
    names = path.split(", ")
    if len(path) <= 40 or len(names) == 1:
        return path
    return f"{names[0]} and {len(names) - 1:,} more" + "".join(names[-1].partition(".")[1:])


def offered(sim: Simulation, selection: Sequence[Rows] = ()) -> list[str]:
    """The measures that suit this network, best first."""
    texts = (
        f"{word}:{of}" if of else word for word, kind in Measure.kinds.items() for of in kind.offers(sim, selection)
    )
    return list(dict.fromkeys(texts))


def _healed_twin(sim: Simulation, origins: Sequence[Any]) -> Simulation | None:
    """A copy without lesions, if they could reach the origins: the ideal answer must not be damaged too."""
    fixed = all(isinstance(each, Groups) and isinstance(each.role, Stimulus) for each in origins)
    cut = any(each.lesioned.any() for each in (sim.links, sim.projections))
    if not (Neurons.of(sim, origins).switched_off.any() if fixed else cut or sim.model.switched_off().any()):
        return None
    twin = Simulation(model=spare(sim.model))
    twin.timeline.budget = 0
    twin.heal()
    return twin


def _thing(sim: Simulation, path: str, kind: Any, wanted: str) -> Any:
    thing, field = paths.resolve(sim, path) if path else (None, "")
    if field or not isinstance(thing, kind):
        raise InvalidValue("", f"should name {wanted} after the colon")
    return thing


def _named(of: str, kind: str) -> str:
    if not of:
        raise InvalidValue("", f"should name something, as in {kind}:a")
    return of


def _moves(sim: Simulation) -> bool:
    return bool(sim.model.neurons["motor"].astype(bool).any())


def _levels(sim: Simulation, selection: Sequence[Rows]) -> list[str]:
    """What is selected, and then the neurons at the network's far end."""
    chosen = [things for things in selection if isinstance(things, Neurons | Groups | Links) or len(things.ids) == 1]
    loose = sim.neurons[~sim.neurons.cells]
    ends = loose[~np.isin(loose.ids, sim.model.links["source"])]
    rest = [*ends[:8], *([sim.neurons] if len(sim.neurons) else [])]
    return [paths.path_of(things) for things in (*chosen, *rest) if hasattr(things, "level")]


def _require_steps(amount: float) -> float:
    if not amount:
        raise InvalidValue("", "needs a run of at least one step")
    return amount
