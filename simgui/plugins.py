"""Loads features. Importing a module registers what it declares, and built-in features are loaded no differently."""

import functools
import warnings
from importlib import import_module
from importlib.metadata import entry_points

from simgui.errors import Caution

GROUP = "simgui.plugins"
BUILT_IN = (
    "simgui.environments.smell.world",
    "simgui.gauge.handle",
    "simgui.training_data.parts",
    "simgui.layers",
    "simgui.plots.saving",
    "simgui.experiments.saving",
    "simgui.simbrain.readers",
    "simgui.engine.typed_neurons",
    "simgui.engine.typed_synapses",
    "simgui.simulation.plot_kinds",
    "simgui.plots.snapshots",
    "simgui.coding",
    "simgui.environments.measures",
    "simgui.environments.smell.measures",
    "simgui.ensembles.connecting",
    "simgui.ensembles.lowering",
    "simgui.ensembles.measures",
    "simgui.ensembles.plots",
    "simgui.classroom.memories",
    "simgui.classroom.controller",
    "simgui.reinforcement.lowering",
    "simgui.reinforcement.agents",
    "simgui.reinforcement.episodes",
    "simgui.reinforcement.maps",
    "simgui.reinforcement.plots",
    "simgui.measures.general",
    "simgui.analysis.plots",
    "simgui.inside.plots",
    "simgui.dynamics.plots",
    "simgui.experiments.evolution.saving",
    "simgui.training.measures",
    "simgui.model.notes",
    "simgui.labs.lab",
)
"""Menus list kinds in the order in which they are declared."""

failures: list[str] = []
"""Why installed plug-ins did not load, a sentence each."""


@functools.cache
def load() -> None:
    """Import the built-in features, then each installed plug-in. One that fails gives a `Caution`, and is left out."""
    for module in BUILT_IN:
        import_module(module)
    for entry in sorted(entry_points(group=GROUP)):
        try:
            entry.load()
        except Exception as error:
            failures.append(f"The plug-in '{entry.name}' did not load: {error}")
            warnings.warn(failures[-1], Caution, stacklevel=2)
