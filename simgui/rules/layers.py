"""Layers that can be trained."""

__all__: list[str] = []
