"""Readers for Simbrain's files. Each gives an ordinary model, and reports what it had to approximate."""
