"""A sweep's runs, and what has come of them so far."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from functools import cached_property
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from simgui import measures as measuring
from simgui.editing import paths
from simgui.errors import FileError, InvalidValue, SimguiError, suggest
from simgui.experiments.parameters import title_for, values_for
from simgui.experiments.plans import Findings, Plan, Sweep, Varied
from simgui.experiments.rollouts import Outcome, steps_of
from simgui.experiments.runs import Run, snapshot_from, snapshot_of, text_of
from simgui.experiments.saving import RESULTS
from simgui.experiments.tables import aligned, cell_text, csv_line
from simgui.experiments.values import is_number
from simgui.experiments.workers import outcomes
from simgui.formats import disk
from simgui.model.columns import Column, Floats, Ids
from simgui.progress import report
from simgui.simulation import Simulation
from simgui.simulation.charts import Axis, Chart, Dots, Line

_MOST_DOTS, _MOST_LINES, _MOST_CAUTIONS = 3000, 24, 10
_LARGEST_KEPT = 30_000_000
"""The bytes of a swept network that is still saved with its results."""


class Statistics(NamedTuple):
    """Over the seeds that have a value, for each combination of parameters."""

    mean: Floats
    error: Floats
    """The standard error of the mean."""
    count: Any


class Results:
    """A row for each combination of parameters and each seed. It keeps a copy of the simulation as it was."""

    def __init__(self, sim: Simulation, settings: Sweep, parameters: Mapping[str, Any] | None = None) -> None:
        given = [(each.path, each.values) for each in settings.parameters] if parameters is None else parameters.items()
        varied = tuple(
            Varied(path=path, values=tuple(values_for(sim, path, typed)), title=title_for(sim, path))
            for path, typed in given
        )
        if not (measures := tuple(dict.fromkeys(settings.measures or measuring.offered(sim)[:1]))):
            raise InvalidValue("measures", "there is nothing to measure; add some neurons first")
        for _, of in map(measuring.parse, measures):
            if of:
                paths.resolve(sim, of)
        self._begin(Plan(settings=settings, parameters=varied, measures=measures, seed=sim.seed), sim.files.title)
        self._snapshot = snapshot_of(sim)

    def _begin(self, plan: Plan, title: str) -> None:
        self.plan, self.title, self.total, self.measures = plan, title, plan.total, list(plan.measures)
        self.parameters = {each.path: list(each.values) for each in plan.parameters}
        self.settings = plan.settings.replace(measures=self.measures, parameters=())
        self._values = np.full((self.total, len(self.measures)), np.nan)
        self._done = np.zeros(self.total, bool)
        self.problems: dict[int, str] = {}
        """Why runs failed, by their number."""
        self._cautioned: dict[str, int] = {}
        """The first run that gave each caution."""

    # In the file

    @classmethod
    def kept_in(cls, sim: Simulation) -> Results | None:
        """Those that are saved with the simulation."""
        if (found := sim.model[RESULTS]) is None:
            return None
        results = cls.__new__(cls)
        results._begin(found.plan, sim.files.title)
        results._values[found.runs], results._done[found.runs] = found.values, True
        results.problems, results._network = dict(found.problems), found.network
        results._cautioned = dict.fromkeys(found.cautions, 0)
        return results

    def keep_in(self, sim: Simulation) -> None:
        """Make the runs that are done part of the simulation, in place of any earlier results. It is an edit."""
        sim.history.apply("Sweep results", RESULTS.assign(self.findings()))

    def findings(self) -> Findings | None:
        if not len(runs := self.numbers):
            return None
        return Findings(self.plan, runs, self._values[runs], dict(self.problems), self._network, tuple(self.cautions))

    # Fresh results start with a snapshot, and those from a file with the text. Each follows from the other.

    @cached_property
    def _network(self) -> bytes:
        return b"" if len(self._snapshot) > _LARGEST_KEPT else text_of(self._snapshot)

    @cached_property
    def _snapshot(self) -> bytes:
        if not self._network:
            raise SimguiError("the network that was swept was too large to keep with its results; run the sweep again")
        return snapshot_from(self._network, "results")

    # Running

    def run(
        self,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        csv: disk.PathLike | None = None,
        progress: Callable[[int], object] = lambda done: None,
        stopped: Callable[[], bool] = lambda: False,
    ) -> None:
        """Do the runs that are not done yet. `csv` gets each row as it finishes, and is put in order at the end."""
        if csv is not None:
            disk.require_writable(csv, "table")
        # Seed by seed, so that the whole curve shows early and a sweep that is cut short is still balanced.
        order = np.arange(self.total).reshape(-1, self.settings.seeds).T.ravel()
        works = ((number, self._run(number)) for number in order[~self._done[order]].tolist())
        finishing = outcomes(works, self._snapshot, workers=workers, scheduler=scheduler, stopped=stopped)
        with ExitStack() as stack:
            journal, done = None, len(self)
            for number, outcome in stack.enter_context(closing(finishing)):
                self._keep(number, outcome)
                if journal:
                    journal.write(csv_line(self.row(number)).encode())
                elif csv is not None:
                    journal = self._journal(csv, stack)
                progress(done := done + 1)
                report(done / self.total)

    def simulation(self, number: int) -> Simulation:
        """That run, ready to be played from its first step."""
        run = self._run(range(self.total)[number])
        sim = run.simulation(self._snapshot)
        found = zip(map(measuring.title_of, self.measures), self._values[number].tolist(), strict=True)
        sim.notes = (
            f"One run of a sweep: {', '.join([*self._facts(run), f'seed {run.seed}'])}.",
            f"Press Play to watch it. The sweep ran it to step {sim.steps + steps_of(sim, self.settings):,}.",
            *(f"{title}: {value:.6g}" for title, value in found if not math.isnan(value)),
        )
        sim.sweep.set(parameters=())
        sim = Simulation(model=sim.model)  # with nothing to undo
        sim.files.title = f"{self.title}-run-{number + 1}"
        return sim

    # The table

    @property
    def complete(self) -> bool:
        return bool(self._done.all())

    @property
    def numbers(self) -> Ids:
        """Those of the runs that are done, in order. In a complete sweep a row's place is its number."""
        return np.flatnonzero(self._done)

    @property
    def columns(self) -> list[str]:
        """The headings: the parameters, the seed, the measures and the problem."""
        return [*self.parameters, "seed", *self.measures, "problem"]

    def row(self, number: int) -> list[Any]:
        run = self._run(number)
        return [*run.changes.values(), run.seed, *self._values[number].tolist(), self.problems.get(number, "")]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """As `pandas.DataFrame` takes them."""
        return list(self)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, self.row(number), strict=True)) for number in self.numbers.tolist())

    def __len__(self) -> int:
        return int(self._done.sum())

    def __getitem__(self, column: str) -> Column:
        if column not in self.columns:
            raise InvalidValue(str(column), f"is not a column; {suggest(column, self.columns)}")
        return np.array([row[column] for row in self])

    def csv(self) -> str:
        """The rows that are done, as CSV text."""
        return "".join(map(csv_line, [self.columns, *map(self.row, self.numbers.tolist())]))

    def save_csv(self, path: disk.PathLike) -> None:
        """Write the rows that are done as a table."""
        disk.write_text(path, self.csv())

    # Over the seeds

    def statistics(self, measure: str | None = None) -> Statistics:
        """Arrays with an axis for each parameter."""
        values = self._grid(measure)
        count = np.isfinite(values).sum(axis=-1)
        with warnings.catch_warnings(action="ignore"):  # too few seeds give NaN
            spread = np.nanstd(values - np.nanmin(values, axis=-1, keepdims=True), axis=-1, ddof=1)
            return Statistics(np.nanmean(values, axis=-1), spread / np.sqrt(count), count)

    def summary(self) -> list[list[Any]]:
        """Headings, then a row for each combination that has been run."""
        done = self._done.reshape(-1, self.settings.seeds).sum(axis=1)
        figures = [np.ravel(part).tolist() for name in self.measures for part in self.statistics(name)[:2]]
        headings = [*self.parameters, "runs", *(part for name in self.measures for part in (name, "± s.e."))]
        return [headings] + [
            [*self._run(place * self.settings.seeds).changes.values(), int(done[place]), *(f[place] for f in figures)]
            for place in np.flatnonzero(done).tolist()
        ]

    @property
    def cautions(self) -> list[str]:
        """The different cautions of the runs, as in `Simulation.cautions`."""
        firsts = self._cautioned.copy()
        texts = sorted(firsts, key=firsts.__getitem__)
        return texts[:_MOST_CAUTIONS] + ["Other runs have more cautions."] * (len(texts) > _MOST_CAUTIONS)

    @property
    def remarks(self) -> list[str]:
        """What its reader should know, the cautions included."""
        remarks = []
        if problems := self.problems.copy():
            remarks.append(f"{len(problems):,} of {len(self):,} runs failed: {problems[min(problems)]}")
        errors = np.array([self.statistics(measure).error for measure in self.measures])
        if self.complete and not problems and np.isfinite(errors).any() and not np.nanmax(errors):
            remarks.append("every seed gave the same result; add noise, or a random start, tuning or wiring")
        return remarks + self.cautions

    def chart(self, measure: str | None = None) -> Chart:
        """Means and standard errors over the first parameter, with a line for each combination of the others."""
        measure = measure or self.measures[0]
        up = Axis(measuring.title_of(measure))
        if not self.parameters:
            mean, error, count = self.statistics(measure)
            dots = Dots(self.plan.seed + np.arange(self.total, dtype=float), self._grid(measure), "Each run")
            caption = f"Mean {mean:.4g} ± {error:.2g} (standard error) over {count:,} seeds" if count > 1 else ""
            return Chart([dots], Axis("Seed", whole=True), up, caption=caption)
        x, across = self._across()
        mean, error, counts = (part.reshape(len(x), -1) for part in self.statistics(measure))
        order, seeds = np.argsort(x), self.settings.seeds
        series: list[Line | Dots] = [
            Line(x[order], mean[order, k], self._line_name(k), marked=True, error=np.nan_to_num(error[order, k]))
            for k in range(min(mean.shape[1], _MOST_LINES))
        ]
        if len(series) == 1 and seeds > 1 and self.total <= _MOST_DOTS:
            series.insert(0, Dots(np.repeat(x, seeds), self._grid(measure).ravel(), "Each run", faint=True))
        caption = _seeds_caption(counts[:, :_MOST_LINES])
        caption += f"; the first {_MOST_LINES} of {mean.shape[1]:,} lines" * (mean.shape[1] > _MOST_LINES)
        return Chart(series, across, up, caption=caption)

    def number_at(self, series: int, point: int, measure: str | None = None) -> int:
        """The run behind a point of the chart. For a mean, that is the run nearest to it."""
        drawn = self.chart(measure).series
        if isinstance(drawn[series], Dots):
            return point
        x, seeds = self._across()[0], self.settings.seeds
        place = int(np.argsort(x)[point]) * (self.total // seeds // len(x)) + series - isinstance(drawn[0], Dots)
        gaps = np.abs(self._grid(measure).reshape(-1, seeds)[place] - np.ravel(self.statistics(measure).mean)[place])
        return place * seeds + int(np.nan_to_num(gaps, nan=np.inf).argmin())

    def __repr__(self) -> str:
        return "\n".join(
            [*aligned(self.summary()), *([] if self.complete else [f"({len(self)} of {self.total} runs)"])]
        )

    def _run(self, number: int) -> Run:
        *places, seed = map(int, np.unravel_index(number, self.plan.shape))
        changes = {path: values[place] for (path, values), place in zip(self.parameters.items(), places, strict=True)}
        return Run(changes, (self.plan.seed + seed) % 2**63, self.settings)

    def _keep(self, number: int, outcome: Outcome) -> None:
        self._values[number] = [outcome.values.get(measure, np.nan) for measure in self.measures]
        if outcome.problem:
            self.problems[number] = outcome.problem
        for caution in outcome.cautions:
            self._cautioned[caution] = min(number, self._cautioned.get(caution, number))
        self._done[number] = True

    def _journal(self, path: disk.PathLike, stack: ExitStack) -> BinaryIO:
        self.save_csv(path)
        stack.callback(self.save_csv, path)
        try:
            return stack.enter_context(disk.as_path(path).open("ab", buffering=0))
        except OSError as error:
            raise FileError(f"{path}: {error.strerror}") from None

    def _grid(self, measure: str | None) -> Floats:
        if measure not in (None, *self.measures):
            raise InvalidValue(str(measure), f"was not measured; {suggest(measure, self.measures)}")
        return self._values[:, self.measures.index(measure) if measure else 0].reshape(self.plan.shape).copy()

    def _across(self) -> tuple[Floats, Axis]:
        title, values = self.plan.parameters[0].title, self.plan.parameters[0].values
        if not all(is_number(value) and math.isfinite(value) for value in values):
            return np.arange(len(values), dtype=float), Axis(title, ticks=list(map(cell_text, values)))
        x = np.array(values, float)
        return x, Axis(title, log=bool(len(x) > 2 and x.min() > 0 and np.median(x) < x.min() + np.ptp(x) / 4))

    def _line_name(self, line: int) -> str:
        return ", ".join(self._facts(self._run(line * self.settings.seeds))[1:]) or "Mean"

    def _facts(self, run: Run) -> list[str]:
        return [f"{each.title} = {cell_text(run.changes[each.path])}" for each in self.plan.parameters]


def _seeds_caption(counts: Floats) -> str:
    """From the seeds behind the drawn points: fewer than planned if the sweep was stopped or runs failed."""
    if not (drawn := counts[counts > 0]).size:
        return ""
    fewest, most = int(drawn.min()), int(drawn.max())
    if most == 1:
        return "One seed"
    return f"Mean ± standard error over {f'{fewest:,} to ' * (fewest < most)}{most:,} seeds"
