"""Every action of the window, a module for each menu, in the order of the menu bar."""

from simgui.gui import gauge
from simgui.gui.commands import edit, file, network, run, view, world
from simgui.gui.features import FEATURES
from simgui.gui.shell import notes
from simgui.gui.shell.actions import Action


def all_actions() -> list[Action]:
    actions = [
        *file.ACTIONS,
        *edit.ACTIONS,
        *notes.ACTIONS,
        *network.actions(),
        *world.actions(),
        *gauge.ACTIONS,
        *run.ACTIONS,
        *(action for feature in FEATURES.values() for action in feature.actions()),
        *view.ACTIONS,
        *file.example_actions(),
        *view.HELP_ACTIONS,
    ]
    return sorted(actions, key=lambda action: action.id == "network-preferences")  # after what features add
