"""The world panel."""

from simgui.gui.world.grid import GridStage
from simgui.gui.world.smell import SmellStage
from simgui.gui.world.stage import Frame, Stage, overlays
from simgui.gui.world.view import WorldView

__all__ = ["Frame", "GridStage", "SmellStage", "Stage", "WorldView", "overlays"]
