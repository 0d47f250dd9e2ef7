"""A neural-network sandbox: draw a network, let it drive a creature, watch its states."""

from importlib import import_module
from typing import Any

from simgui.errors import Caution, SimguiError

# Loaded on first use, so that a script pays only for what it touches and needs no display.
_HOMES = {
    "Simulation": "simgui.simulation",
    "load": "simgui.simulation",
    "Sensor": "simgui.model.wiring",
    "Motor": "simgui.model.wiring",
    "Range": "simgui.model.world",
    "Food": "simgui.model.world",
    "Eyes": "simgui.model.world",
    "Metabolism": "simgui.model.world",
    "set_threads": "simgui.engine.threads",
    "sammon": "simgui.gauge",
    "coding_curve": "simgui.coding",
    **dict.fromkeys(("train", "evaluate", "build_network", "use_table"), "simgui.training"),
    **dict.fromkeys(("use_sequences", "use_images", "use_text", "predict"), "simgui.training"),
    "fixed_points": "simgui.dynamics.equilibria",
    "sweep": "simgui.experiments",
    "evolve": "simgui.experiments.evolution",
    "value_map": "simgui.reinforcement.maps",
    "show": "simgui.gui.app",
    "render": "simgui.gui.export",
}
__all__ = ["Caution", "SimguiError", "environments", "inside", "labs", "rules", *_HOMES]


def __getattr__(name: str) -> Any:
    if name in ("environments", "inside", "labs", "rules"):
        return import_module(f"simgui.{name}")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'simgui' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
