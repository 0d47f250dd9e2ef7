"""Of locked examples, the held-out ones stay with the lecturer, so that no hand-in can have learned from them."""

from simgui.labs.conditions import Measured
from simgui.labs.lab import Lab
from simgui.spec import Spec
from simgui.training_data.rows import Seen
from simgui.training_data.settings import Training
lazy from simgui.training.data import ExampleData

_SCORES = ("accuracy", "table-error")


def withholds(lab: Lab, training: Training) -> bool:
    checks = (check for step in lab.steps for check in step.checks if isinstance(check, Measured))
    return lab.locks.table and training.has_examples and any(check.measure.strip() in _SCORES for check in checks)


def for_students(lab: Lab, training: Training) -> Training:
    """Without the rows, trials, pictures or sentences that marking scores."""
    if not withholds(lab, training):
        return training
    kept, table, samples = ExampleData(training).learning, training.table, training.samples
    seen = Seen(training.seen.keys, training.seen.unknown)
    return Spec.replace(
        training, table=table and table.subset(kept), samples=samples and samples.subset(kept), earlier=None, seen=seen
    )


def for_marking(lecturers: Training, students: Training) -> Training:
    """The lecturer's examples, split as the lecturer's copy splits them, with the ends of the student's network."""
    return Spec.replace(lecturers, inputs=students.inputs, outputs=students.outputs, earlier=None)
