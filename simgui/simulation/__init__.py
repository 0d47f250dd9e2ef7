"""The public object and its handles. Window, API and command line all change a model through them."""

from simgui.simulation.simulation import Simulation, load

# isort: split
from simgui.simulation import ensemble_plots  # noqa: F401 (declares its kinds, after the general ones)

__all__ = ["Simulation", "load"]
