"""The gauge panel and its actions."""

from simgui.gui.gauge.commands import ACTIONS
from simgui.gui.gauge.view import GaugePanel

__all__ = ["ACTIONS", "GaugePanel"]
