"""Joins the world to the other parts of the window."""

from typing import TYPE_CHECKING

from simgui.gui.shell.actions import Action
from simgui.gui.shell.palette import GESTURES
from simgui.gui.world import commands, environments
from simgui.gui.world.commands import plot_actions
from simgui.gui.world.walker import Walker

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

__all__ = ["actions", "install", "plot_actions"]

GESTURES["Mouse in the world"] = (
    ("Walk there", "Click"),
    ("Move the creature or an object", "Drag"),
    ("Edit an object's signature", "Shift-click"),
    ("Add an object", "Right-click"),
)


def actions() -> list[Action]:
    return [*environments.actions(), *commands.actions()]


def install(window: Window) -> Walker:
    view, walker = window.world, Walker(window.session, window.player)
    view.menu_wanted.connect(lambda at: window.menus.pop_up(view.stage.menu(), at))
    view.walk_wanted.connect(walker.walk_to)
    view.creature_dragged.connect(walker.dragged)
    return walker
