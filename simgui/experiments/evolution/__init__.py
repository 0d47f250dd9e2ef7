"""Breeds networks: CMA-ES for weights and parameters, and NEAT for new neurons and links."""

lazy from simgui.experiments.evolution.evolution import Evolution
lazy from simgui.experiments.evolution.evolving import evolve, settings_of

__all__ = ["Evolution", "evolve", "settings_of"]
