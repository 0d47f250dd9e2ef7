"""Runs a model: lowers it to a list of kernel calls, and runs that list from one compiled loop."""

from simgui.engine.engine import Engine
from simgui.engine.taps import AnyTap, SpikeTap, Tap

__all__ = ["AnyTap", "Engine", "SpikeTap", "Tap"]
