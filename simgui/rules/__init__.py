"""Neuron and learning rules. Each is one declaration: its parameters beside its arithmetic."""

from simgui.rules.base import LearningRule, NeuronRule, RateRule
from simgui.rules.hebbian import AntiHebbian, Hebbian
from simgui.rules.rate import Binary, Linear, Sigmoid, Threshold

__all__ = [
    "AntiHebbian",
    "Binary",
    "Hebbian",
    "LearningRule",
    "Linear",
    "NeuronRule",
    "RateRule",
    "Sigmoid",
    "Threshold",
]
