"""A lab and a student's answers to it, as a `.net` file keeps them."""

import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, model_validator

from simgui.errors import InvalidValue, SimguiError
from simgui.labs.conditions import Condition
from simgui.labs.questions import MAX_TEXT, Question, Written
from simgui.model.sections import Section
from simgui.spec import Spec, param

if TYPE_CHECKING:
    from simgui.simulation import Simulation

MAX_STEPS, MAX_CONDITIONS, MAX_LOCKS = 50, 20, 2000
PRACTICE_SEED = 1
"""The first seed of a student's own checks. Marking seeds lie far above those."""
_LEAST_SEED, _SEEDS = 10**6, 10**12


class Step(Spec):
    """One thing for the student to do or answer."""

    key: str = param("", "Ties answers to the step, wherever it is moved.", max_length=40, internal=True)
    title: str = param("", "A few words.", max_length=200)
    text: str = param("", "What to do, and any question. It is Markdown.", multiline=True, max_length=MAX_TEXT)
    hint: str = param("", "Shown when the student asks for it.", max_length=MAX_TEXT, none="no hint")
    points_at: str = param(
        "", "A thing such as a or a->b, or a control such as control:play.", max_length=MAX_TEXT, internal=True
    )
    marks: float = param(1.0, "Given when the answer and every check are right.", ge=0, le=10**6)
    question: Question | None = param(None, "What kind of answer the student gives.")
    checks: tuple[Condition, ...] = param((), "All must hold.", max_length=MAX_CONDITIONS, internal=True)

    @property
    def is_marked(self) -> bool:
        """Whether it earns marks without a person."""
        return bool(self.checks) or not isinstance(self.question, Written | None)

    def unused(self) -> set[str]:
        return set() if self.is_marked else {"marks"}


class Locks(Spec):
    """What students may not change."""

    world: bool = param(
        False, "Its settings, objects, walls and creatures, or another environment.", title="Lock world"
    )
    time_step: bool = param(False, "The length of a step.", title="Lock time step")
    table: bool = param(
        False, "The table, trials, pictures or text that it is trained and scored on.", title="Lock training table"
    )
    things: tuple[Annotated[str, Field(max_length=500)], ...] = param(
        (), "Such as a, a->b or cells.", max_length=MAX_LOCKS, internal=True
    )


class Lab(Spec):
    """Steps for a student, with all that is needed to mark them."""

    title: str = param("", "The name of the lab.", max_length=200)
    steps: tuple[Step, ...] = param((), "In order.", max_length=MAX_STEPS, internal=True)
    locks: Locks = param(Locks(), "What students may not change.", internal=True)
    time_limit: float = param(
        5.0, "A step fails if its checks compute for longer.", unit="s", gt=0, le=3600, advanced=True
    )
    seed: int = param(0, "The first seed of the runs in marking.", title="Marking seed", ge=0, lt=2**62, advanced=True)
    for_student: bool = param(False, "It is a student's copy, which holds no secrets.", internal=True)
    starts: tuple[tuple[float, float, float], ...] = param(
        (), "The x, y and heading of each creature, in a student's copy with a locked world.", internal=True
    )

    @model_validator(mode="after")
    def _keys_differ(self) -> Self:
        keys = [step.key for step in self.steps if step.key]
        if len(set(keys)) < len(keys):
            raise InvalidValue("steps", "two have the same key; change or remove one")
        return self

    def renamed(self, path: Callable[[str], str]) -> Self:
        """A student's copy keeps the old names, since marking goes by them."""
        if self.for_student:
            return self
        steps = [
            step.replace(points_at=path(step.points_at), checks=[check.renamed(path) for check in step.checks])
            for step in self.steps
        ]
        return self.replace(steps=steps, locks=self.locks.replace(things=list(map(path, self.locks.things))))

    def key_of(self, place: int) -> str:
        """A step that was typed into a file without a key goes by its number."""
        return self.steps[place].key or str(place + 1)

    def place_of(self, number: int) -> int:
        if not (isinstance(number, int) and 1 <= number <= len(self.steps)):
            raise InvalidValue("step", f"should be a number from 1 to {len(self.steps)}, not {number!r}")
        return number - 1

    def heading(self, place: int) -> str:
        return f"{place + 1}. {title}" if (title := self.steps[place].title) else f"Step {place + 1}"


class Answer(Spec):
    step: str = param(..., "The step's key.", max_length=40)
    text: str = param(..., "As it was typed, or the number of the chosen option.", max_length=MAX_TEXT)


class Work(Spec):
    """What the student has typed. It holds no marks, since marking works them out afresh."""

    name: str = param("", "The student's name.", max_length=200)
    answers: tuple[Answer, ...] = param((), "One for each question that is answered.", max_length=10 * MAX_STEPS)

    def answer_to(self, key: str) -> str:
        return next((answer.text for answer in self.answers if answer.step == key), "")


LAB = Section("lab", Lab())
WORK = Section("work", Work(), is_result=True)


def lab_of(sim: Simulation) -> Lab:
    """Its lab. Raises `SimguiError` if it has none."""
    if not (lab := sim.model[LAB]).steps:
        raise SimguiError(f"'{sim.files.title}' is not a lab: it has no steps")
    return lab


def set_lab(sim: Simulation, lab: Lab) -> None:
    """Give a simulation this lab, as one edit. New steps get keys, and a lab without a marking seed a random one."""
    steps = [step if step.key else step.replace(key=_new_key(lab, place)) for place, step in enumerate(lab.steps)]
    seed = lab.seed or _LEAST_SEED + secrets.randbelow(_SEEDS)
    lab = lab.replace(steps=steps, seed=seed) if steps else Lab()
    if lab != sim.model[LAB]:
        sim.history.apply("Edit lab", LAB.assign(lab))


def answer(sim: Simulation, step: int, text: str | float) -> None:
    """Answer the question of a step, counted from 1, with text, a number, or the number of an option."""
    lab, work = lab_of(sim), sim.model[WORK]
    place = lab.place_of(step)
    if lab.steps[place].question is None:
        raise InvalidValue("step", f"{step} asks no question")
    new = Answer(step=lab.key_of(place), text=str(text))
    if new.text != work.answer_to(new.step):
        others = [each for each in work.answers if each.step != new.step]
        sim.history.apply("Answer", WORK.assign(work.replace(answers=[*others, new] if new.text else others)))


def sign(sim: Simulation, name: str) -> None:
    """Put the student's name on the work."""
    if name != (work := sim.model[WORK]).name:
        sim.history.apply("Change name", WORK.assign(work.replace(name=name)))


def _new_key(lab: Lab, place: int) -> str:
    """Its number, as long as no other step has been given a key. A random one is never that of a deleted step."""
    return secrets.token_hex(4) if any(step.key for step in lab.steps) else str(place + 1)
