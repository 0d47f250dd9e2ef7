"""Backpropagation on tasks and tables. It works on a copy of the weights, and hands them back as one edit."""

from simgui.model.scores import Evaluation
from simgui.training import measures as measures
from simgui.training.building import build_network, start_afresh, use_task
from simgui.training.data import moment
from simgui.training.evaluation import evaluate
from simgui.training.tables import record_smell, record_smells, show_row, use_table
from simgui.training.trainer import Result, Trainer, train

__all__ = [
    "Evaluation",
    "Result",
    "Trainer",
    "build_network",
    "evaluate",
    "moment",
    "record_smell",
    "record_smells",
    "show_row",
    "start_afresh",
    "train",
    "use_table",
    "use_task",
]
