"""`simgui [FILE ...]`"""

from argparse import Namespace

from simgui.cli.arguments import COMMANDS
from simgui.formats.reading import locate


def execute(options: Namespace) -> int:
    for file in options.files:
        locate(file, COMMANDS)  # a misspelt command must not open a window

    from simgui.gui.app import launch

    return launch(options.files)
