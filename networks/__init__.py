"""Bundled example networks."""
