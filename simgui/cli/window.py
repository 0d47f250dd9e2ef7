"""`simgui [FILE ...]`"""

import gc
from argparse import Namespace

from simgui.cli.arguments import COMMANDS
from simgui.errors import SimguiError
from simgui.formats.reading import locate


def execute(options: Namespace) -> int:
    try:
        return _open(options.files)
    except SimguiError as error:
        if options.desktop:
            from simgui.gui.app import explain

            explain(error)
        raise


def _open(files: list[str]) -> int:
    for file in files:
        locate(file, COMMANDS)  # a misspelt command must not open a window

    from simgui.gui.app import launch

    gc.freeze()  # what has been imported stays, and going through it again would hold the window
    return launch(files)
