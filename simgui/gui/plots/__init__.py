"""Charts, and live plots in docks."""

from simgui.gui.plots.area import PlotArea
from simgui.gui.plots.commands import actions

__all__ = ["PlotArea", "actions"]
