"""The training panel, and the commands that add layers and tasks."""

from typing import TYPE_CHECKING

from simgui.gui.training.commands import actions
from simgui.gui.training.feature import TrainingFeature

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

__all__ = ["actions", "install"]


def install(window: Window) -> TrainingFeature:
    return TrainingFeature(window)
