"""The world panel."""

from simgui.gui.world.view import WorldView

__all__ = ["WorldView"]
