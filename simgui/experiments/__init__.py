"""Many runs on copies of a simulation, each of them measured."""

from simgui.experiments.results import Results
from simgui.experiments.sweeping import damage_sweep, sweep
from simgui.measures import Measure

__all__ = ["Measure", "Results", "damage_sweep", "sweep"]
