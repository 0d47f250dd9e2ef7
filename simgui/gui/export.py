"""Pictures of a simulation, made without a window or a display."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from simgui.errors import InvalidValue, suggest
from simgui.formats.disk import PathLike, require_writable
from simgui.gui import features  # noqa: F401  (they register overlays)
from simgui.gui.canvas import Canvas
from simgui.gui.gauge import GaugePanel
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.session import Session
from simgui.gui.world import WorldView
from simgui.simulation import Simulation

_PANELS = {"network": (Canvas, 900, 700), "world": (WorldView, 740, 600), "gauge": (GaugePanel, 700, 600)}


def render(sim: Simulation, path: PathLike, panel: str = "network") -> None:
    """Write a picture of the network, the world or the gauge, as PNG or SVG."""
    if panel not in _PANELS:
        raise InvalidValue("panel", f"'{panel}' is not a panel; {suggest(panel, _PANELS)}")
    require_writable(path, "picture")
    kind, width, height = _PANELS[panel]
    with unseen(kind, sim) as view:
        view.resize(width, height)
        if isinstance(view, Canvas):
            view.fit()
        view.export(path)


@contextmanager
def unseen(kind: Callable[[Session], Any], sim: Simulation) -> Iterator[Any]:
    """A panel that is never shown, and leaves nothing behind."""
    ours = QApplication.instance() is None
    # On Windows the offscreen platform has no fonts, and the usual one always works.
    app = QApplication.instance() or QApplication(["simgui", *["-platform", "offscreen"] * (sys.platform != "win32")])
    watchers, session = list(sim.watchers), Session(sim)
    view = kind(session)
    try:
        yield view
    finally:
        session.close()
        sim.watchers[:] = watchers
        view.deleteLater()
        app.sendPostedEvents(view, QEvent.Type.DeferredDelete)
        if ours:  # so that a later `show` starts a real one
            Job.wait_for_all()
            app.shutdown()
