"""Many runs on copies of a simulation, each of them measured."""

lazy from simgui.experiments.results import Results
lazy from simgui.experiments.sweeping import damage_sweep, sweep
lazy from simgui.measures import Measure

__all__ = ["Measure", "Results", "damage_sweep", "sweep"]
