"""Pictures of a simulation, made without a window or a display."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from simgui.errors import InvalidValue, suggest
from simgui.formats.disk import PathLike, require_writable
from simgui.gui import features  # noqa: F401  (they register overlays)
from simgui.gui.drawing.figure_style import FigureStyle
from simgui.gui.films.recorder import PANELS, Film
from simgui.gui.films.writing import WRITERS, write_film
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.panel import Panel
from simgui.gui.shell.session import Session
from simgui.simulation import Simulation

_SIZES = {"network": (900, 700), "world": (740, 600), "gauge": (700, 600)}


def render(sim: Simulation, path: PathLike, panel: str | None = None, **options: Any) -> None:
    """Write a picture (.png or .svg), a film (.webp, .gif or .mp4) or a web page (.html).

    Parameters
    ----------
    panel
        "network", "world" or "gauge", and for a film or page also "plots". By default a picture shows the network,
        and the others all that is in use.
    steps, start
        A film or page shows so many steps from `start`, which is the present step unless given. The simulation is
        then at the last of them, as after `run`.
    frames, frame_rate
        How many pictures it has at most, and how many play in a second.
    width, height, text_size, background, title
        Of each panel: pixels, per cent, and "light", "dark" or "transparent".
    """
    style = FigureStyle(**{name: options.pop(name) for name in FigureStyle.model_fields if name in options})
    if Path(path).suffix.lower() in WRITERS:
        film = Film(start=sim.steps).replace(panel=panel or "all", **options)
        with _qt():
            return write_film(sim, path, film, style)
    for name in options:
        Film.field(name)
        raise InvalidValue(name, f"belongs to a film or a page, whose name ends in one of {', '.join(WRITERS)}")
    if (panel := panel or "network") not in PANELS:
        raise InvalidValue("panel", f"'{panel}' is not a panel; {suggest(panel, PANELS)}")
    require_writable(path, "picture")
    with offscreen(PANELS[panel], sim) as view:
        view.resize(*_SIZES[panel])
        view.session.figure_style = style
        return view.export(path)


@contextmanager
def offscreen[P: Panel](kind: Callable[[Session], P], sim: Simulation) -> Iterator[P]:
    """A panel that is never shown, and leaves nothing behind."""
    with _qt(), Session.temporary(sim) as session:
        view = kind(session)
        try:
            yield view
        finally:
            view.deleteLater()
            QApplication.sendPostedEvents(view, QEvent.Type.DeferredDelete)


@contextmanager
def _qt() -> Iterator[None]:
    ours = QApplication.instance() is None
    # On Windows the offscreen platform has no fonts, and the usual one always works.
    app = QApplication.instance() or QApplication(["simgui", *["-platform", "offscreen"] * (sys.platform != "win32")])
    try:
        yield
    finally:
        if ours:  # so that a later `show` starts a real one
            Job.wait_for_all()
            app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            app.shutdown()
