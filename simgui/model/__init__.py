"""What a simulation is made of: tables of neurons, links and objects, their settings, and the edits to them."""

from simgui.model.model import Model

__all__ = ["Model"]
