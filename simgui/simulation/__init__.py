"""The public object. Window, API and command line all change a model through it and its handles."""

# The features that it is made of import `charts` from this package.
lazy from simgui.simulation.simulation import Simulation, load

__all__ = ["Simulation", "load"]
