"""`simgui render`"""

from argparse import Namespace
from pathlib import Path

from simgui import formats
from simgui.cli.files import require_destination, tell_report
from simgui.errors import FileError
from simgui.simulation import Simulation


def execute(options: Namespace) -> None:
    if Path(options.picture).suffix.lower() not in (".png", ".svg"):
        raise FileError(f"{options.picture}: should end in .png or .svg")
    require_destination(options.picture, options.file)
    document = formats.read(options.file)
    tell_report(options.file, document.report)

    from simgui.gui.export import render

    panel = options.panel or ("network" if document.has_network else "world")
    render(Simulation.from_document(document), options.picture, panel=panel)
