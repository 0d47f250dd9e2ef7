"""Ready-made networks, named groups and their commands."""

from typing import TYPE_CHECKING

from simgui.gui.classroom import grouping, inserting
from simgui.gui.shell.actions import Action

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


def actions() -> list[Action]:
    """The commands that this feature adds to the window."""
    return [*inserting.actions(), *grouping.actions()]


def install(window: Window) -> None:
    """They need no panel or state of their own."""
