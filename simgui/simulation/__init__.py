"""The public object. Window, API and command line all change a model through it and its handles."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation, load

__all__ = ["Simulation", "load"]


def __getattr__(name: str) -> Any:
    """Loaded on first use, since the features that it is made of import `charts` from this package."""
    if name not in __all__:
        raise AttributeError(f"module 'simgui.simulation' has no attribute {name!r}")
    return getattr(import_module("simgui.simulation.simulation"), name)
