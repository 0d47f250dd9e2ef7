"""`simgui render`"""

from argparse import Namespace

from simgui import formats
from simgui.cli.files import require_picture, tell_report
from simgui.simulation import Simulation


def execute(options: Namespace) -> None:
    require_picture(options.picture, options.file)
    document = formats.read(options.file)
    tell_report(options.file, document.report)

    from simgui.gui.export import render

    panel = options.panel or ("network" if document.has_network else "world")
    render(Simulation.from_document(document), options.picture, panel=panel)
