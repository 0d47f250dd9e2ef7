"""The neurons, learning rules and group dynamics of the classroom models."""

__all__: list[str] = []
