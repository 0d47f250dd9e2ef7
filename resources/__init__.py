"""Drawings: the creature, the objects and the app icon."""
