"""The training panel, and the commands that add layers and tasks."""

from typing import TYPE_CHECKING

from simgui.gui.training.commands import actions
from simgui.gui.training.desk import Desk

if TYPE_CHECKING:
    from simgui.gui.window import Window

__all__ = ["actions", "install"]


def install(window: "Window") -> Desk:
    return Desk(window)
