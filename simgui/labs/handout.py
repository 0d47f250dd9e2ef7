"""Makes the copy that students get."""

from simgui.environments.smell.parts import CREATURES
from simgui.errors import SimguiError
from simgui.formats import native
from simgui.labs.checking import check_step
from simgui.labs.lab import LAB, Lab, lab_of
from simgui.labs.locks import digests
from simgui.labs.questions import Written
from simgui.labs.withholding import for_students
from simgui.model import Model
from simgui.model.copies import without
from simgui.model.notes import FORMATTING, used_pictures
from simgui.model.table import START
from simgui.progress import through
from simgui.simulation import Simulation
from simgui.training_data.parts import TRAINING


def student_copy(sim: Simulation) -> Simulation:
    """A new simulation with the network as it stands, and the lab without its answers and marking seed.

    It also leaves out what the lecturer has typed as answers, unused pictures, all results and dots, and those
    locked examples that marking scores.
    """
    lab, model = ready_to_mark(sim), without(sim.model, lambda section: section.is_result)
    steps = [step.replace(question=step.question and step.question.without_secrets()) for step in lab.steps]
    TRAINING.set(model, for_students(lab, model[TRAINING]))
    LAB.set(model, lab.replace(steps=steps, seed=0, for_student=True))
    FORMATTING.set(model, used_pictures(model, *(step.text + step.hint for step in steps)))
    twin = Simulation(model=native.parse(native.network_text(model)).model)
    twin.files.title = f"{sim.files.title}-student"
    return twin


def ready_to_mark(sim: Simulation) -> Lab:
    """The lecturer's lab, with the creatures' starts if the world is locked. Refuses one that cannot be marked."""
    lab = lab_of(sim)
    if lab.for_student:
        raise SimguiError(f"'{sim.files.title}' is a student's copy, without answers; use the lecturer's copy")
    for place, step in enumerate(lab.steps):
        if not (isinstance(step.question, Written | None) or step.question.has_key):
            raise SimguiError(f"the question of step {place + 1} has no right answer; set one")
    if gone := [name for name, digest in digests(sim, lab.locks).items() if not digest]:
        raise SimguiError(f"{gone[0]} is locked, but is no longer there; unlock it")
    return lab.replace(starts=_starts(sim.model) if lab.locks.world else ())


def given_away(sim: Simulation) -> list[int]:
    """The numbers of the steps that an untouched student's copy would get marks for."""
    lab = ready_to_mark(sim)
    return [place + 1 for place in through(range(len(lab.steps))) if check_step(lab, place, sim.model, "").marks]


def _starts(model: Model) -> list[tuple[float, ...]]:
    creatures = model[CREATURES]
    columns = (creatures.read(START + column, creatures.ids).tolist() for column in ("x", "y", "heading"))
    return list(zip(*columns, strict=True))
