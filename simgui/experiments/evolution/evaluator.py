"""Scores genomes, here or in a worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from simgui.engine.replay import Place
from simgui.errors import Diverged, InvalidValue
from simgui.experiments.evolution.fitness import Fitness
from simgui.experiments.evolution.genes import Genes, genes_of
from simgui.experiments.evolution.growth import Growth
from simgui.experiments.evolution.settings import MAX_GENES, Settings
from simgui.experiments.plans import Sweep
from simgui.experiments.rollouts import Outcome, Rollout, RolloutRunner
from simgui.experiments.runs import kept_by_worker, unpacked
from simgui.model import Model
from simgui.model.columns import Floats
from simgui.model.environment import DEFAULT_KIND
from simgui.progress import report
from simgui.simulation import Simulation
from simgui.wording import counted

_USUAL_STEPS, _FEW_MOVES = 1000, 100


@dataclass
class Scores(Outcome):
    """`problem` is that of the first run that failed."""

    fitnesses: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    """Genomes by seeds. It ends early if a genome has reached the goal."""


def _cautions_on_length(model: Model, steps: int) -> list[str]:
    """One timed neuron slows the environment down, so steps that were chosen before it came are too few."""
    if model.period == 1 or steps >= _FEW_MOVES * model.period or not model.neurons["motor"].astype(bool).any():
        return []
    pace = f"with neurons timed in seconds, the environment moves once in {model.period:,} steps"
    return [f"A run has only {counted(steps // model.period, 'move')}: {pace}. Raise Steps, or set it to 0."]


class Evaluator:
    """Runs genomes on `model`, which it takes for its own. Weights and biases are written into the lowered network."""

    def __init__(self, model: Model, settings: Settings) -> None:
        sim = Simulation(model=model)
        self.seed = sim.seed
        self.fitness, self.genes = Fitness(settings.fitness), genes_of(sim, settings.parameters, settings.creature)
        self.labels = [genes.label(sim) for genes in self.genes]
        self.growth = Growth(sim, settings) if settings.grow else None
        self.size = sum(len(genes.start) for genes in self.genes) + (self.growth.size if self.growth else 0)
        if not self.size:
            raise InvalidValue("", "there is nothing to evolve; add links, choose something to vary, or let it grow")
        if self.size > MAX_GENES:
            raise InvalidValue("", f"{self.size:,} numbers would evolve, and the limit is {MAX_GENES:,}; vary fewer")
        self._all = [
            genes for genes in self.genes + (self.growth.scaffold(sim) if self.growth else []) if len(genes.start)
        ]
        self._edges = np.cumsum([len(genes.start) for genes in self._all])[:-1]
        for genes in self._all:
            _make_general(sim, genes)
        smells, limit = sim.environment.kind == DEFAULT_KIND, getattr(sim.environment, "most_moves", 0)
        episodes = 0 if smells else settings.episodes
        usual = _USUAL_STEPS * (model.period if model.neurons["motor"].astype(bool).any() else 1)
        self.steps = settings.steps or episodes * (limit + 1) * model.period * bool(limit) or max(episodes, 1) * usual
        wired = model.neurons["sensor"].any() or model.neurons["motor"].any()
        scattered = bool(settings.random_start and smells and wired)
        run = Sweep(measures=tuple(self.fitness.measures), duration=min(self.steps, 1e9), random_start=scattered)
        self.runner = RolloutRunner(model, run, episodes, selecting=True)
        rollout = self.runner.prepared({}, self.seed)
        if rollout.problems:
            raise InvalidValue("fitness", rollout.problems[0])
        self.cautions = [*rollout.cautions, *_cautions_on_length(model, self.steps)]
        self._bound: tuple[Rollout, list[Callable[[Floats], None]]] | None = None
        reads_rules = any("bias" in text for text in self.fitness.measures)
        self._in_place = rollout.repeatable and not reads_rules and self._writers(rollout) is not None
        self.by_chance = not rollout.repeatable or self.runner.by_chance or any(genes.path for genes in self._all)
        """Whether the seed may bear on a run. A parameter may be an amount of noise."""

    def values(self, genomes: Floats) -> list[Floats]:
        """For each set of genes, its values in each of the genomes."""
        parts = np.split(genomes, self._edges, axis=-1)
        return [genes.values(part) for genes, part in zip(self._all, parts, strict=True)]

    def scores(self, genomes: Floats, seeds: Sequence[int], goal: float | None = None) -> Scores:
        """With a `goal`, it stops at the first genome that reaches it, which takes one seed and a lone measure."""
        names, problem, sign = self.fitness.measures, "", self.fitness.sign
        found, count = np.full((len(genomes), len(seeds), len(names)), np.nan), len(genomes)
        rows = list(zip(*self.values(genomes), strict=True))
        pairs = [(row, column) for column in range(len(seeds)) for row in range(count)]
        # Whichever takes an edit changes least often: a parameter, or else a seed that places the creatures.
        for row, column in sorted(pairs) if any(genes.path for genes in self._all) else pairs:
            report()
            try:
                outcome = self.prepared(rows[row], seeds[column]).run()
            except (Diverged, InvalidValue) as error:
                outcome = Outcome(problem=str(error))
            if outcome.problem:
                problem = problem or outcome.problem
                continue
            found[row, column] = values = list(outcome.values.values())
            if goal is not None and sign * values[0] >= sign * goal:
                count = row + 1
                break
        fitnesses = self.fitness.of(found[:count].reshape(-1, len(names))).reshape(count, -1)
        return Scores(problem=problem, fitnesses=fitnesses)

    def prepared(self, values: Sequence[Floats], seed: int) -> Rollout:
        """Standing at its start, with one genome's `values`."""
        if not self._in_place:
            return self.runner.edited(partial(self.assign, values), seed)
        changes = {genes.path: own.item() for genes, own in zip(self._all, values, strict=True) if genes.path}
        rollout = self.runner.prepared(changes, seed)
        if self._bound is None or self._bound[0] is not rollout:
            if (writers := self._writers(rollout)) is None:
                raise InvalidValue("", "a parameter changes which weights or biases there are; vary one or the other")
            self._bound = rollout, writers
        for write, own in zip(self._bound[1], values, strict=True):
            write(own)
        return rollout

    def assign(self, values: Sequence[Floats], sim: Simulation) -> None:
        """Give the runner's simulation one genome's `values` by edits."""
        for genes, own in zip(self._all, values, strict=True):
            genes.assign(sim, own)

    def _writers(self, rollout: Rollout) -> list[Callable[[Floats], None]] | None:
        model, writers = self.runner.sim.model, list[Callable[[Floats], None]]()
        for genes in self._all:
            if genes.kind == "links":
                rows = model.links.rows(genes.ids)
                places: list[Place] = [
                    (model.links[column], rows, slice(None)) for column in ("weight", "start_weight")
                ]
                places = places[: 1 + bool(model.links["learning"].any())]
            elif genes.kind == "projection":
                matrix = model.projections.value("links", genes.ids[0])
                if len(matrix.weights) != len(genes.start):
                    return None
                arrays = (matrix.weights, matrix.start) if matrix.learns else (matrix.weights,)
                places = [(array, slice(None), slice(None)) for array in arrays]
            elif genes.kind == "biases":
                if not (places := rollout.replay.biases(genes.ids)):
                    return None
            else:
                places = []
            writers.append(partial(_write, places))
        return writers


def _make_general(sim: Simulation, genes: Genes) -> None:
    """Give stand-in values with which lowering takes no short cut, since others will be written in their place.

    Equal rules would share one bias, equal weights of spikes one weight, and STDP would ignore signs.
    """
    if genes.kind == "biases":
        genes.assign(sim, genes.start + 1e-9 * (1 + genes.ids))
    elif not genes.path and sim.neurons.spiking.any():
        genes.assign(sim, -np.linspace(1, 2, len(genes.start)) * genes.scale)


def _write(places: list[Place], values: Floats) -> None:
    for array, where, which in places:
        array[where] = values[which]


@dataclass(frozen=True)
class Batch:
    """Some genomes, as they are sent to a worker."""

    settings: Settings
    genomes: Floats
    seeds: Sequence[int]
    goal: float | None

    def __call__(self, snapshot: bytes) -> Scores:
        evaluator = kept_by_worker((snapshot, self.settings), lambda: Evaluator(unpacked(snapshot), self.settings))
        return evaluator.scores(self.genomes, self.seeds, self.goal)
