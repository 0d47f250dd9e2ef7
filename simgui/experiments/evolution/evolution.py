"""An evolution, and what has come of it so far."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cached_property

import numpy as np

from simgui.errors import FileError, InvalidValue, NotFound, SimguiError
from simgui.experiments.evolution.cma import CmaSearch
from simgui.experiments.evolution.evaluator import Evaluator
from simgui.experiments.evolution.fitness import Fitness, usual_fitness
from simgui.experiments.evolution.genes import genes_of
from simgui.experiments.evolution.neat import NeatSearch
from simgui.experiments.evolution.saving import LINEAGE
from simgui.experiments.evolution.scoring import Scorer
from simgui.experiments.evolution.settings import MAX_KEPT, Lineage, Score, Settings, is_formula
from simgui.experiments.runs import snapshot_from, snapshot_of, text_of, unpacked
from simgui.measures import parse
from simgui.model.columns import Floats
from simgui.progress import followed, report
from simgui.simulation import Simulation
from simgui.simulation.charts import Axis, Chart, Line
from simgui.wording import counted

_CHOOSING, _FRESH = 2**40, 2**41
"""Where the seeds begin that choose among the champions, and those of the final score. The generations' begin at 1."""
_FINALISTS = 4
_FLAT = "Every network had the same fitness, so none could be selected. Reward steps on the way, or try longer runs"


class Evolution:
    """The generations bred from a simulation as it was. The simulation itself changes only by `keep_in` and `express`.

    Attributes
    ----------
    score
        Of the best network on fresh starts, once `conclude` has chosen it.
    problem
        Why the first failed run failed. Such a run counts as the least fit.
    """

    def __init__(self, sim: Simulation, settings: Settings) -> None:
        if not (text := settings.fitness.strip() or usual_fitness(sim, settings.creature)):
            raise InvalidValue("fitness", "there is nothing to measure; add some neurons first")
        if 0 < settings.population < 4:
            raise InvalidValue("population", "should be at least 4, or 0 to have it chosen")
        self._begin(settings.replace(fitness=text), sim.files.title)
        self._snapshot = snapshot_of(sim)

    def _begin(self, settings: Settings, title: str) -> None:
        self.settings, self.title, self.criterion = settings, title, Fitness(settings.fitness)
        self.score: Score | None = None
        self.problem, self._unscored = "", False
        self._cautions: Sequence[str] = ()
        self._generations: list[tuple[Floats, Floats]] = []
        """The fitnesses of each, and its champion's genome."""
        self._search: CmaSearch | NeatSearch | None = None
        self._latest: tuple[int, Floats] = -1, np.zeros((0, 0))
        """The last generation that was bred here, and its genomes with the fittest first."""

    # What has come of it

    @property
    def fitness(self) -> float:
        """Of the best network, as its mean over starts that took no part in selecting it. NaN before `conclude`."""
        return self.score.mean if self.score else np.nan

    @property
    def generations(self) -> int:
        """How many have been bred."""
        return len(self._generations)

    @property
    def fitnesses(self) -> Floats:
        """Generations by networks. NaN stands for those that were not tried, since the goal was reached before."""
        return np.array([each[0] for each in self._generations.copy()]) if self._generations else np.zeros((0, 1))

    @property
    def evaluations(self) -> int:
        """How many networks have been tried."""
        return int(np.count_nonzero(~np.isnan(self.fitnesses)))

    @property
    def best(self) -> Floats:
        """The fitness of each generation's champion, on the starts that selected it."""
        return self.criterion.sign * self._merits(self.fitnesses).max(axis=1)

    @property
    def mean(self) -> Floats:
        """The mean fitness of each generation, without the runs that failed."""
        return np.ma.masked_invalid(self.fitnesses).mean(axis=1).filled(np.nan)

    @property
    def leader(self) -> int:
        """The generation of the best network. Until one is chosen, the latest, or the fittest if runs are exact."""
        if self.score:
            return self.score.generation
        return self.generations - 1 if self._evaluator.by_chance else int(self._merits(self.best).argmax())

    @property
    def solved(self) -> bool:
        """Whether the final score reaches the goal."""
        return self._reaches(self.fitness)

    @property
    def cautions(self) -> list[str]:
        """What its reader should know, such as that runs failed or that all were equally fit."""
        tried = (fitnesses := self.fitnesses)[~np.isnan(fitnesses)]
        failed = int(np.isinf(tried).sum())
        failures = f"{counted(failed, 'network')} failed, and counted as the least fit: {self.problem}"
        unscored = f"The best network failed on a fresh start, so it has no score: {self.problem}"
        own = [failures] * bool(failed and self.problem) + [unscored] * self._unscored
        return [*self._cautions, *own, *[_FLAT] * bool(len(tried) > 1 and (tried == tried[0]).all())]

    def chart(self) -> Chart:
        """The best and the mean fitness of each generation."""
        fitnesses = np.ma.masked_invalid(self.fitnesses)
        x, sign = np.arange(1, len(fitnesses) + 1), self.criterion.sign
        best, mean = sign * (sign * fitnesses).max(axis=1).filled(np.nan), fitnesses.mean(axis=1).filled(np.nan)
        lines = [Line(x, best, "Best", marked=len(x) <= 100), Line(x, mean, "Mean", dashed=True)]
        return Chart(lines, Axis("Generation", whole=True), Axis(self.criterion.title))

    def __repr__(self) -> str:
        done = f"{counted(self.evaluations, 'network')} in {counted(self.generations, 'generation')}"
        if not (score := self.score):
            return f"{done}."
        how = f" ± {score.error:.2g} on {score.starts:,} fresh starts" if score.starts > 1 else ""
        return f"{self.criterion.title}: {score.mean:.6g}{how}, after {done}."

    # Running

    def planned(self, evaluations: int | None = None) -> int:
        """How many networks `run` would try at most, which is a whole number of generations."""
        wanted = self.settings.evaluations if evaluations is None else Settings.check("evaluations", evaluations)
        count = max(1, wanted // self._size)
        return self._size * (count - (self.generations % count if evaluations is None else 0))

    def run(
        self,
        evaluations: int | None = None,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Callable[[int], object] = lambda done: None,
    ) -> None:
        """Breed until the goal is reached or so many more networks are tried, and then `conclude`.

        By default it does what is left of the settings' evaluations, or else as many again.
        `progress` hears how many networks have been tried, after each generation.
        """
        size, done, goal = self._size, self.evaluations, self.settings.goal
        count = self.planned(evaluations) // size
        if (self.generations + count) * self._evaluator.size > MAX_KEPT:
            most = max(0, MAX_KEPT // self._evaluator.size - self.generations) * size
            raise InvalidValue("evaluations", f"should be at most {most:,} for so many genes")
        exact, self._cautions = not self._evaluator.by_chance, self._evaluator.cautions
        early = goal if exact and not is_formula(self.settings.fitness) else None
        with closing(Scorer(self._evaluator, self._snapshot, self.settings, workers, scheduler)) as scorer:
            search, self._search = self._search or self._resumed(), None  # one that is interrupted is made again
            for number in range(count):
                report(number / count)
                genomes = search.ask()
                fitnesses = scorer.scores(genomes, self.seeds(self.generations), early, count - number).mean(axis=1)
                merits, self.problem = self._merits(fitnesses), self.problem or scorer.problem
                if not self._generations and not np.isfinite(fitnesses).any():
                    raise SimguiError(f"every network failed: {self.problem or 'the fitness is not finite'}")
                self._latest, self.score = (self.generations, genomes[np.argsort(-merits, kind="stable")]), None
                self._generations.append((fitnesses, champion := self._latest[1][0].copy()))
                search.tell(merits)
                progress(done := done + int(np.count_nonzero(~np.isnan(fitnesses))))
                if self._reaches(fitnesses[merits.argmax()]):
                    again = self._seeds(_CHOOSING, self.settings.fresh_starts)
                    if exact or self._reaches(scorer.scores(champion[None], again).mean()):
                        self._search = search
                        return self._conclude(scorer, [self.generations - 1])
            self._search = search
            return self._conclude(scorer)

    def aim_at(self, goal: float | None, evaluations: int | None = None) -> None:
        """Give `run` another goal, or none, and perhaps another number of networks to try."""
        self.settings = self.settings.replace(goal=goal, evaluations=evaluations or self.settings.evaluations)

    def conclude(self) -> None:
        """Choose the best network and take its `score`, as `run` does unless it is interrupted."""
        if self._generations and not self.score:
            self._conclude(Scorer(self._evaluator, self._snapshot, self.settings, 1, None))

    def _conclude(self, scorer: Scorer, finalists: list[int] | None = None) -> None:
        """A champion may have been lucky, so the latest and the fittest meet on the same new starts."""
        best, count, self._unscored = self.best, self.settings.fresh_starts, False
        if not self._evaluator.by_chance:
            chosen = int(self._merits(best).argmax())
            self.score = Score(generation=chosen, mean=best[chosen])
            return
        fittest = np.argsort(self._merits(best), kind="stable")[-_FINALISTS:].tolist()
        finalists = finalists or sorted({*fittest, *range(self.generations)[-_FINALISTS:]}, reverse=True)
        genomes, place = np.array([self._generations[each][1] for each in finalists]), 0
        if len(finalists) > 1:
            place = int(self._merits(scorer.scores(genomes, self._seeds(_CHOOSING, count)).mean(axis=1)).argmax())
        fresh = scorer.scores(genomes[[place]], self._seeds(_FRESH, count))[0]
        if not np.isfinite(fresh).all():
            self.problem, self._unscored = self.problem or scorer.problem or "its fitness is not finite", True
            return
        error = (fresh - fresh[0]).std(ddof=1) / np.sqrt(count) if count > 1 else 0.0
        self.score = Score(
            generation=finalists[place], mean=fresh[0] + (fresh - fresh[0]).mean(), error=error, starts=count
        )

    def seeds(self, generation: int) -> list[int]:
        """Those of the runs that judge a generation. All its networks get the same."""
        return self._seeds(1 + generation * self.settings.starts, self.settings.starts)

    def _seeds(self, first: int, count: int) -> list[int]:
        return [(self._evaluator.seed + first + k) % 2**63 for k in range(count if self._evaluator.by_chance else 1)]

    def _merits(self, fitnesses: Floats) -> Floats:
        return np.where(np.isnan(fitnesses), -np.inf, self.criterion.sign * fitnesses)

    def _reaches(self, fitness: float) -> bool:
        goal, sign = self.settings.goal, self.criterion.sign
        return goal is not None and bool(sign * fitness >= sign * goal)

    # The search follows from the seed and the fitnesses, so a file need hold none of its state.

    @cached_property
    def _size(self) -> int:
        if self._generations:
            return len(self._generations[0][0])
        usual = NeatSearch.usual_population if self.settings.grow else CmaSearch.usual_population(self._evaluator.size)
        return min(self.settings.population or usual, self.settings.evaluations)

    def _new_search(self, start: Floats) -> CmaSearch | NeatSearch:
        given = start, self.settings.spread, self._size, self._evaluator.seed
        return NeatSearch(*given, self._evaluator.growth) if self._evaluator.growth else CmaSearch(*given)

    def _replayed(self, search: CmaSearch | NeatSearch) -> Iterator[Floats]:
        """Each generation again, the fittest first, for as long as this computer's arithmetic gives the same."""
        for fitnesses, champion in self._generations.copy():
            report()
            genomes = search.ask()[np.argsort(-(merits := self._merits(fitnesses)), kind="stable")]
            if not np.allclose(genomes[0], champion):
                return
            search.tell(merits)
            yield genomes

    def _resumed(self) -> CmaSearch | NeatSearch:
        search = self._new_search(np.zeros(self._evaluator.size))
        if sum(1 for _ in self._replayed(search)) < self.generations:
            return self._new_search(self._generations[self.leader][1].copy())
        return search

    def genomes(self, generation: int) -> Floats:
        """Those of a generation, the fittest first. Only the champion's, if the others cannot be made again."""
        if (latest := self._latest)[0] == generation:
            return latest[1]
        for number, genomes in enumerate(self._replayed(self._new_search(np.zeros(self._evaluator.size)))):
            if number == generation:
                return genomes
        return self._generations[generation][1][None]

    # Champions

    def express(self, sim: Simulation, generation: int | None = None) -> None:
        """Give a simulation the champion of a generation, counted from 0, or else the best network. It is one edit."""
        evaluator, genome = self._evaluator, self._generations[self.leader if generation is None else generation][1]
        with sim.edit("Evolve"):
            if evaluator.growth:
                evaluator.growth.remove(sim)
            try:
                own = genes_of(sim, self.settings.parameters, self.settings.creature)
            except NotFound:
                raise SimguiError("what was evolved has since been renamed or deleted") from None
            lost = evaluator.growth and not all(
                name in sim for name in evaluator.growth.names[: -evaluator.growth.room or None]
            )
            if lost or [genes.label(sim) for genes in own] != evaluator.labels:
                raise SimguiError("the network has other neurons or links than the one that was evolved")
            for genes, values in zip(own, evaluator.values(genome), strict=False):
                genes.assign(sim, values)
            if evaluator.growth:
                evaluator.growth.add(sim, genome[-evaluator.growth.size :])
            for text in evaluator.fitness.measures:
                parse(text)[0].note_selection(sim)

    def simulation(self, generation: int | None = None) -> Simulation:
        """A new simulation with that generation's champion, ready to be played from its first step."""
        sim = Simulation(model=pickle.loads(self._snapshot))
        self.express(sim, generation)
        sim.reset()
        sim = Simulation(model=sim.model)  # with nothing to undo
        sim.files.title = f"{self.title}-champion"
        return sim

    def new_evaluator(self) -> Evaluator:
        """It runs this evolution's genomes without disturbing any other runs."""
        return Evaluator(unpacked(self._snapshot), self.settings)

    @cached_property
    def _evaluator(self) -> Evaluator:
        with followed(None):
            evaluator = self.new_evaluator()
        if self._generations and (len(self._generations[0][1]) != evaluator.size or self._size < 4):
            raise FileError("the generations that were saved do not fit the network that was saved with them")
        return evaluator

    # In the file

    @classmethod
    def kept_in(cls, sim: Simulation) -> Evolution | None:
        """The one that is saved with the simulation."""
        if (lineage := sim.model[LINEAGE]) is None:
            return None
        evolution = cls.__new__(cls)
        evolution._begin(lineage.settings, sim.files.title)
        evolution._generations = list(zip(lineage.fitnesses, lineage.champions, strict=True))
        evolution.score, evolution._network = lineage.score, lineage.network
        return evolution

    def keep_in(self, sim: Simulation) -> None:
        """Give the simulation the best network, and these generations in place of any earlier ones, as one edit."""
        with sim.edit("Evolve"):
            self.express(sim)
            sim.history.apply("", LINEAGE.assign(self.lineage()))

    def lineage(self) -> Lineage:
        champions = np.array([each[1] for each in self._generations])
        return Lineage(self.settings, self._network, self.fitnesses, champions, self.score)

    @cached_property
    def _network(self) -> bytes:
        return text_of(self._snapshot)

    @cached_property
    def _snapshot(self) -> bytes:
        return snapshot_from(self._network, "generations")
