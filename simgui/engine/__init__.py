"""Runs a model: lowers it to a list of kernel calls, and runs that list from one compiled loop."""

from simgui.engine.engine import Engine
from simgui.engine.taps import Tap

__all__ = ["Engine", "Tap"]
