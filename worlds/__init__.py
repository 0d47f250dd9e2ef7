"""Bundled example worlds."""
