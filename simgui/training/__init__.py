"""Backpropagation on tasks and examples. It works on a copy of the weights, and hands them back as one edit."""

from simgui.training import measures as measures
from simgui.training.building import build_network, start_afresh, use_task
from simgui.training.data import moment
from simgui.training.datasets import grammar_text, use_digits, use_iris
from simgui.training.evaluation import evaluate
from simgui.training.prediction import continuations, predict
from simgui.training.samples import add_image, keep_scoring, use_images, use_sequences, use_text
from simgui.training.tables import play_trial, record_smell, record_smells, show_row, use_table
from simgui.training.trainer import Result, Trainer, train
from simgui.training_data.scores import Evaluation

__all__ = [
    "Evaluation",
    "Result",
    "Trainer",
    "add_image",
    "build_network",
    "continuations",
    "evaluate",
    "grammar_text",
    "keep_scoring",
    "moment",
    "play_trial",
    "predict",
    "record_smell",
    "record_smells",
    "show_row",
    "start_afresh",
    "train",
    "use_digits",
    "use_images",
    "use_iris",
    "use_sequences",
    "use_table",
    "use_task",
    "use_text",
]
