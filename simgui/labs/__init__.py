"""Labs: steps for students, with questions and checks that mark themselves. See `docs/labs.md`."""

lazy from simgui.labs.checking import check
lazy from simgui.labs.conditions import Count, Measured, TruthTable
lazy from simgui.labs.handout import student_copy
lazy from simgui.labs.lab import Lab, Locks, Step, answer, lab_of, set_lab, sign
lazy from simgui.labs.marking import mark
lazy from simgui.labs.questions import MultipleChoice, Number, Written

__all__ = [
    "Count",
    "Lab",
    "Locks",
    "Measured",
    "MultipleChoice",
    "Number",
    "Step",
    "TruthTable",
    "Written",
    "answer",
    "check",
    "lab_of",
    "mark",
    "set_lab",
    "sign",
    "student_copy",
]
