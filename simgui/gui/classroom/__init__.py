"""Ready-made networks, named groups and their commands."""

from simgui.gui.classroom import grouping, inserting
from simgui.gui.shell.actions import Action


def actions() -> list[Action]:
    """The commands that this feature adds to the window."""
    return [*inserting.actions(), *grouping.actions()]
