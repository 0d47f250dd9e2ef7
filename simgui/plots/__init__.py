"""Plots as data, which need no window."""
