"""Marks hand-ins against the lecturer's copy, each in a worker process."""

import faulthandler
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simgui.errors import NotFound, suggest
from simgui.experiments.rollouts import Outcome
from simgui.experiments.tables import csv_line
from simgui.experiments.workers import CRASHED, outcomes
from simgui.formats import disk
from simgui.labs import handins, locks
from simgui.labs.checking import check_step
from simgui.labs.handins import HandIn
from simgui.labs.handout import ready_to_mark
from simgui.labs.lab import LAB, WORK, Lab
from simgui.labs.withholding import for_marking, for_students, withholds
from simgui.progress import report
from simgui.simulation import Simulation, load
from simgui.training_data.parts import TRAINING
from simgui.training_data.settings import Training

_GRACE = 120.0
"""Seconds that a hand-in gets for reading and compiling, beyond the time limits of the steps."""


@dataclass
class Marked(Outcome):
    """What came of one hand-in. Marks and answers go by the step's place."""

    name: str = ""
    marks: dict[int, float] = field(default_factory=dict)
    answers: dict[int, str | float] = field(default_factory=dict)
    feedback: str = ""


@dataclass(frozen=True)
class Marks:
    """A row for each student. `marks["score"]` gives a column."""

    lab: Lab
    handins: Sequence[HandIn]
    marked: Sequence[Marked]

    @property
    def out_of(self) -> float:
        """The marks of all steps that are marked without a person."""
        return sum(step.marks for step in self.lab.steps if step.is_marked)

    @property
    def headings(self) -> list[str]:
        own = [f"step_{place + 1}" for place in self._marked_steps] + [f"answer_{place + 1}" for place in self._asked]
        return ["student", "score", "out_of", *own, "problem", "feedback", "typed_name", "file"]

    @property
    def rows(self) -> list[list[Any]]:
        """One for each student, with a cell for each of `headings`."""
        return [
            [
                _student(handin, marked),
                math.fsum(marked.marks.values()),
                self.out_of,
                *(marked.marks.get(place, 0.0) for place in self._marked_steps),
                *(marked.answers.get(place, "") for place in self._asked),
                "; ".join(dict.fromkeys(filter(None, (marked.problem, handin.remark)))),
                marked.feedback,
                marked.name,
                handin.file,
            ]
            for handin, marked in zip(self.handins, self.marked, strict=True)
        ]

    def __len__(self) -> int:
        return len(self.handins)

    def __getitem__(self, heading: str) -> list[Any]:
        if heading not in (headings := self.headings):
            raise NotFound(f"there is no column '{heading}'; {suggest(heading, headings)}")
        return [row[headings.index(heading)] for row in self.rows]

    def csv(self) -> str:
        """The headings and rows, as CSV text."""
        return "".join(map(csv_line, [self.headings, *self.rows]))

    def save(self, path: disk.PathLike) -> None:
        """Write CSV, with the mark by which Excel knows that names and answers are UTF-8."""
        disk.write_text(path, "\ufeff" + self.csv())

    @property
    def _marked_steps(self) -> list[int]:
        return [place for place, step in enumerate(self.lab.steps) if step.is_marked]

    @property
    def _asked(self) -> list[int]:
        return [place for place, step in enumerate(self.lab.steps) if step.question]


@dataclass(frozen=True)
class Scheme:
    """All that marking takes from the lecturer's copy. Of a hand-in's own lab, nothing counts."""

    lab: Lab
    locked: locks.Digests
    path: Path | None
    deadline: float
    """After so many seconds on one hand-in, its process is ended, whatever it is doing."""
    training: Training | None
    """The examples on which every hand-in is scored, if they are locked."""
    handed_out: locks.Digests
    """As `locked`, for the student's copy."""

    @classmethod
    def of(cls, sim: Simulation) -> Scheme:
        lab = ready_to_mark(sim)
        deadline = _GRACE + 4 * lab.time_limit * sum(bool(step.checks) for step in lab.steps)
        training = sim.model[TRAINING]
        own, theirs = (locks.digests(sim, lab.locks, each) for each in (training, for_students(lab, training)))
        return cls(lab, own, sim.files.path, deadline, training if withholds(lab, training) else None, theirs)

    def mark(self, sources: Iterable[disk.PathLike], workers: int | None = None) -> Marks:
        found, done = handins.find(sources, self.path), dict[int, Marked]()
        works = enumerate(_Marking(self, handin) for handin in found)
        with closing(outcomes(works, workers=workers)) as finished:
            for number, outcome in finished:
                done[number] = outcome if isinstance(outcome, Marked) else Marked(problem=_explained(outcome.problem))
                report(len(done) / len(found))
        stopped = [number for number, each in done.items() if each.problem == _explained(CRASHED)]
        rereading = ((number, _Marking(self, found[number], done[number].problem)) for number in stopped)
        with closing(outcomes(rereading, workers=workers)) as finished:
            done |= {number: outcome for number, outcome in finished if isinstance(outcome, Marked)}
        order = sorted(done, key=lambda number: (_student(found[number], done[number]).casefold(), number))
        return Marks(self.lab, [found[number] for number in order], [done[number] for number in order])


def mark(lab: Simulation | disk.PathLike, *handins: disk.PathLike, workers: int | None = None) -> Marks:
    """Mark hand-ins, by running the checks of the lecturer's copy on each.

    Parameters
    ----------
    lab
        The lecturer's copy: a simulation, a file, or the name of a bundled lab.
    handins
        `.net` files, and folders or zip files that hold them.
    workers
        How many processes to use; by default one for each core.
    """
    return Scheme.of(lab if isinstance(lab, Simulation) else load(lab)).mark(handins, workers)


@dataclass(frozen=True)
class _Marking:
    scheme: Scheme
    handin: HandIn
    stopped: str = ""
    """Why a first attempt was lost. Only the answers are then marked."""

    def __call__(self, _snapshot: bytes) -> Marked:
        with _watchdog(self.scheme.deadline):
            return self._marked(self.scheme.lab, Simulation(model=self.handin.document().model))

    def _marked(self, lab: Lab, sim: Simulation) -> Marked:
        work, problems, feedback = sim.model[WORK], [], []
        marked = Marked(name=work.name.strip())
        if (own := sim.model[LAB]).title != lab.title and (own.title or not own.steps):
            problems.append(f"it is a copy of '{own.title}'" if own.steps else "it is not a copy of a lab")
        scheme, theirs = self.scheme, locks.digests(sim, lab.locks)
        broken = locks.changed(scheme.locked, theirs) and locks.changed(scheme.handed_out, theirs)
        if scheme.training:
            TRAINING.set(sim.model, for_marking(scheme.training, sim.model[TRAINING]))
        if self.stopped:
            problems.append(self.stopped)
        elif broken:
            problems.append(f"no check was run, since it changes what is locked: {', '.join(broken[:5])}")
        for place, step in enumerate(lab.steps):
            answer = work.answer_to(lab.key_of(place))
            marked.answers[place] = step.question.spelt_out(answer) if step.question else ""
            if step.is_marked and not ((broken or self.stopped) and step.checks):
                result = check_step(lab, place, sim.model, answer)
                marked.marks[place] = result.marks or 0.0
                feedback += [f"Step {place + 1}: {each}" for each in result.verdicts if each.passed is False]
                problems += [f"step {place + 1}: {each.error}" for each in result.verdicts if each.error]
        marked.problem, marked.feedback = "; ".join(dict.fromkeys(problems)), " ".join(feedback)
        return marked


@contextmanager
def _watchdog(seconds: float) -> Iterator[None]:
    """Ends this process if the block outlasts the time. It works even while compiled code holds the interpreter."""
    with Path(os.devnull).open("w") as nowhere:
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()


def _explained(problem: str) -> str:
    return "it needed too much time or memory, and was stopped" if problem == CRASHED else problem


def _student(handin: HandIn, marked: Marked) -> str:
    return handin.student or marked.name or handin.stem
