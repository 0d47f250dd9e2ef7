"""The public object and its handles. Window, API and command line all change a model through them."""

from simgui.simulation.simulation import Simulation, load

__all__ = ["Simulation", "load"]
