"""The two kinds of row in Simbrain's `.net` of 2003 and 2004, field by field."""

from typing import Literal

from simgui.model.network import Name, coordinate, unique_name
from simgui.rules.base import Bounded
from simgui.spec import Spec


class NeuronRow(Bounded):
    """A neuron's 16 fields, in the order of the file."""

    name: Name = unique_name()
    x: float = coordinate(..., "Rightwards.")
    y: float = coordinate(..., "Downwards.")
    input: str
    output: str
    activation_function: Literal["linear", "add-linear", "threshold", "clamped", "sigmoidal", "random", "greatest-of-n"]
    output_function: Literal["none", "threshold", "linear", "sigmoidal", "tanh", "sinusoidal"]
    activation: float
    lower: float
    upper: float
    signal: float
    output_threshold: float
    activation_threshold: float
    increment: float
    decay: float
    bias: float


class LinkRow(Spec):
    """A link's 8 fields, in the order of the file."""

    source: str
    target: str
    rule: Literal["none", "hebbian", "anti-hebbian", "random"]
    strength: float
    lower: float
    upper: float
    increment: float
    rate: float

    @property
    def name(self) -> str:
        return f"{self.source}->{self.target}"
