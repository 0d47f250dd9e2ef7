"""`simgui render`"""

from argparse import Namespace

from simgui import formats
from simgui.cli.files import require_picture, tell_report
from simgui.cli.terminal import tell_cautions
from simgui.simulation import Simulation


def execute(options: Namespace) -> None:
    require_picture(options.picture, options.file)
    document = formats.read(options.file)
    tell_report(options.file, document.report)
    sim = Simulation.from_document(document)
    tell_cautions(sim.cautions)

    from simgui.gui.export import render

    panel = options.panel or ("network" if document.has_network else "world")
    render(sim, options.picture, panel=panel)
