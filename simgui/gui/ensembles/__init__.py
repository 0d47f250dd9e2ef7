"""Commands and views for ensembles."""

from typing import TYPE_CHECKING

from simgui.gui.actions import Action

if TYPE_CHECKING:
    from simgui.gui.window import Window


def actions() -> list[Action]:
    return []


def install(window: "Window") -> None:
    pass
