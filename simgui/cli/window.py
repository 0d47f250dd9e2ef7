"""`simgui [FILE ...]`"""

import gc
from argparse import Namespace

from simgui.cli.arguments import COMMANDS
from simgui.formats.reading import locate


def execute(options: Namespace) -> int:
    for file in options.files:
        locate(file, COMMANDS)  # a misspelt command must not open a window

    from simgui.gui.app import launch

    gc.freeze()  # what has been imported stays, and going through it again would hold the window
    return launch(options.files)
