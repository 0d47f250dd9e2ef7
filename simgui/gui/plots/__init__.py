"""Charts, and live plots in docks."""

from typing import TYPE_CHECKING

from simgui.gui.plots.board import Board
from simgui.gui.plots.commands import actions

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

__all__ = ["actions", "install"]


def install(window: Window) -> Board:
    return Board(window)
