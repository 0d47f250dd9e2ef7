"""Breeds networks: CMA-ES for weights and parameters, and NEAT for new neurons and links."""

from simgui.experiments.evolution.evolution import Evolution
from simgui.experiments.evolution.evolving import evolve, settings_of

__all__ = ["Evolution", "evolve", "settings_of"]
