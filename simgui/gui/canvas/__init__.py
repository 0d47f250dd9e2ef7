"""The network canvas. It paints in batches from the model's columns and finds things with NumPy."""

from simgui.gui.canvas.view import Canvas

__all__ = ["Canvas"]
