"""Backpropagation on tasks and examples. It works on a copy of the weights, and hands them back as one edit."""

lazy from simgui.training.building import build_network, start_afresh, use_task
lazy from simgui.training.data import moment
lazy from simgui.training.datasets import grammar_text, use_digits, use_iris
lazy from simgui.training.evaluation import evaluate
lazy from simgui.training.prediction import continuations, predict
lazy from simgui.training.samples import add_image, keep_scoring, use_images, use_sequences, use_text
lazy from simgui.training.tables import play_trial, record_smell, record_smells, show_row, use_table
lazy from simgui.training.trainer import Result, Trainer, train
lazy from simgui.training_data.scores import Evaluation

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
