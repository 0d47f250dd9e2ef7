"""A locked table's held-out rows stay with the lecturer, so that no hand-in can have learned from them."""

import numpy as np

from simgui.labs.conditions import Measured
from simgui.labs.lab import Lab
from simgui.model.dataset import Dataset
from simgui.model.rows import Seen
from simgui.model.training import Examples, Training
from simgui.spec import Spec
lazy from simgui.training.data import ExampleData

_SCORES = ("accuracy", "table-error")


def withholds(lab: Lab, training: Training) -> bool:
    checks = (check for step in lab.steps for check in step.checks if isinstance(check, Measured))
    return lab.locks.table and training.has_examples and any(check.measure.strip() in _SCORES for check in checks)


def for_students(lab: Lab, training: Training) -> Training:
    """Without the rows that marking scores."""
    if not (withholds(lab, training) and (table := training.table)):
        return training
    split = ExampleData(training)
    if data := table.source:
        kept = np.delete(data.values, data.complete[split.held_out], axis=0)
        table = Examples.from_dataset(Dataset(data.columns, kept, data.notes))[0].headed(list(table.names))
    else:
        labels = table.labels and [table.labels[row] for row in split.learning.tolist()]
        table = Examples(table.names, table.values[split.learning], labels)
    return Spec.replace(training, table=table, earlier=None, seen=Seen(training.seen.keys, training.seen.unknown))


def for_marking(lecturers: Training, students: Training) -> Training:
    """The lecturer's examples, split as the lecturer's copy splits them, with the ends of the student's network."""
    return Spec.replace(lecturers, inputs=students.inputs, outputs=students.outputs, earlier=None)
