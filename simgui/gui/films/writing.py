"""Writes a film in the format that its name ends in."""

from contextlib import ExitStack
from pathlib import Path

from simgui.errors import FileError
from simgui.formats import disk
from simgui.gui.drawing.figure_style import FigureStyle
from simgui.gui.films import encoding
from simgui.gui.films.page import page
from simgui.gui.films.recorder import Film, Recorder
from simgui.gui.shell.session import Session
from simgui.simulation import Simulation

WRITERS = {".webp": encoding.webp, ".gif": encoding.gif, ".mp4": encoding.mp4, ".html": page}


def write_film(sim: Simulation, path: disk.PathLike, film: Film, style: FigureStyle) -> None:
    """Qt must be running. The simulation ends at the film's last step."""
    if (suffix := Path(path).suffix.lower()) not in WRITERS:
        raise FileError(f"{path}: a film's name should end in one of {', '.join(WRITERS)}")
    disk.require_writable(path, "page" if suffix == ".html" else "picture")
    with ExitStack() as stack:
        session = stack.enter_context(Session.temporary(sim))
        content = WRITERS[suffix](Recorder(session, film, style, stack))
    with disk.writing(path) as stream:
        stream.write(content)
