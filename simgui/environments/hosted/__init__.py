"""Gymnasium's environments as worlds. They are Python, so the engine calls back to them."""
