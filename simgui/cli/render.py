"""`simgui render`"""

from argparse import Namespace
from pathlib import Path

from simgui import formats
from simgui.cli.files import require_destination, require_picture, tell_report
from simgui.cli.terminal import tell_cautions
from simgui.simulation import Simulation
lazy from simgui.gui.export import render

_FILMS = (".webp", ".gif", ".mp4", ".html")
_OPTIONS = ("steps", "frames", "frame_rate", "width", "height", "text_size", "background", "title")


def execute(options: Namespace) -> None:
    suffix = Path(options.picture).suffix.lower()
    if is_film := suffix in _FILMS:
        require_destination(options.picture, options.file, kind="page" if suffix == ".html" else "picture")
    else:
        require_picture(options.picture, options.file, others_too=_FILMS)
    document = formats.read(options.file)
    tell_report(options.file, document.report)
    sim = Simulation.from_document(document)
    tell_cautions(sim.cautions)

    given = {name: value for name in _OPTIONS if (value := getattr(options, name)) is not None}
    if not is_film and "steps" in given:
        sim.run(given.pop("steps"))
    render(sim, options.picture, options.panel or (None if document.has_network else "world"), **given)
