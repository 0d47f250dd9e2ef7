"""Parts of the window that plug into it, each with its actions, and perhaps panels and state."""

from simgui.gui import (
    classroom,
    console,
    ensembles,
    equations,
    evolution,
    gauge,
    inside,
    labs,
    plots,
    reinforcement,
    sweeps,
    training,
)
from simgui.gui.commands import edit, file, network, run, view
from simgui.gui.films import feature as films
from simgui.gui.shell import notes
from simgui.gui.shell.actions import Action
from simgui.gui.world import feature as world

FEATURES = {
    "world": world.install,
    "gauge": gauge.install,
    "ensembles": ensembles.install,
    "plots": plots.PlotArea,
    "training": training.TrainingFeature,
    "inside": inside.TrainingFollower,
    "sweeps": sweeps.SweepController,
    "evolution": evolution.EvolutionController,
    "reinforcement": reinforcement.install,
    "labs": labs.install,
    "console": console.install,
}
"""Each is called with a new window, and may use those before it. `window.features` keeps what they return."""


def all_actions() -> list[Action]:
    """In the order of the menus and their entries."""
    return [
        *file.ACTIONS,
        *edit.ACTIONS,
        *notes.ACTIONS,
        *network.actions(),
        *world.actions(),
        *gauge.ACTIONS,
        *run.ACTIONS,
        *(action for feature in (classroom, ensembles, equations) for action in feature.actions()),
        *plots.actions(world.plot_actions()),
        *(action for feature in (training, inside, sweeps, evolution) for action in feature.actions()),
        *(action for feature in (reinforcement, labs, films, console) for action in feature.actions()),
        network.PREFERENCES,
        *view.ACTIONS,
        *file.example_actions(),
        *view.HELP_ACTIONS,
    ]
