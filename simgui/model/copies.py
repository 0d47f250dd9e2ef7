"""Copies of a model for a job to work on."""

import copy

from simgui.model import Model
from simgui.model.gauge import Dots


def shallow_copy(model: Model) -> Model:
    """The same tables, without the gauge's dots and any results, which may be large and have no bearing on a run."""
    twin = copy.copy(model)
    twin.dots, twin.results, twin.trained, twin.sections = Dots(model.dots.chosen), None, None, {}
    return twin


def deep_copy(model: Model) -> Model:
    """A bare copy that shares nothing that can change, and so is safe on any thread."""
    return copy.deepcopy(shallow_copy(model), {id(model.training): model.training, id(model.names): dict(model.names)})
