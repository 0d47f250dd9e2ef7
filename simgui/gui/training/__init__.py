"""The training panel, and the commands that add layers and tasks."""

from simgui.gui.training.commands import actions
from simgui.gui.training.feature import TrainingFeature

__all__ = ["TrainingFeature", "actions"]
