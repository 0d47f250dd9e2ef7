"""The gauge panel and its actions."""

from simgui.gui.gauge.commands import ACTIONS
from simgui.gui.gauge.view import GaugePanel
from simgui.gui.gauge.wiring import install

__all__ = ["ACTIONS", "GaugePanel", "install"]
