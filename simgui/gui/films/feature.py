"""The commands that make films, pages and figures."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QApplication

from simgui.gui.forms import Draft, FormDialog
from simgui.gui.plots.view import ChartView
from simgui.gui.shell.actions import Action
from simgui.gui.shell.panel import Panel, View
from simgui.gui.shell.session import Session
from simgui.gui.shell.waiting import Waiting
lazy from simgui.gui.films.encoding import has_ffmpeg
lazy from simgui.gui.films.recorder import Film
lazy from simgui.gui.films.writing import write_film

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_MENU = "File/Export"


def actions() -> list[Action]:
    return [
        Action(
            "figure-style",
            "Picture Settings…",
            _choose_style,
            _MENU,
            tip="The size, text size and background of exports.",
        ),
        Action(
            "export-film", "Record Film…", _record_film, _MENU, "filmstrip", tip="A run, or a stretch of the timeline."
        ),
        Action(
            "export-page", "Share as Web Page…", _share, _MENU, "web", tip="One file that plays the run in any browser."
        ),
        Action(
            "copy-picture",
            "Copy Picture",
            _copy,
            "Edit",
            keys=["Ctrl+Shift+C"],
            tip="Of the panel that was clicked last.",
        ),
    ]


class _Style(Draft):
    def __init__(self, session: Session) -> None:
        super().__init__(session.figure_style)
        self._session = session

    def set(self, **changes: Any) -> None:
        super().set(**changes)
        self._session.figure_style = self.spec


def _choose_style(window: Window) -> None:
    intro = "These apply to exported and copied pictures, and to each panel of a film."
    FormDialog(window, window.session, "Picture Settings", _Style(window.session), intro=intro).show()


def _copy(window: Window) -> None:
    panel = QApplication.focusWidget()
    while panel and not isinstance(panel, View | ChartView):
        panel = panel.parentWidget()
    (panel if isinstance(panel, Panel) else window.canvas).copy_picture()


def _record_film(window: Window) -> None:
    _ask(window, "Record Film", "WebP film (*.webp);;GIF film (*.gif)" + ";;MP4 film (*.mp4)" * has_ffmpeg(), ".webp")


def _share(window: Window) -> None:
    _ask(window, "Share as Web Page", "Web page (*.html)", ".html")


def _ask(window: Window, title: str, kinds: str, suffix: str) -> None:
    """It proposes all of the timeline, or a run from here if that is empty."""
    window.player.stop()
    sim = window.sim

    def write(path: Path, film: Film) -> None:
        try:
            with (
                Waiting(window, f"Recording “{path.name}”…", frozen=lambda: True) as waiting,
                window.session.edits_deferred(),
            ):
                waiting.in_place(lambda: write_film(sim, path, film, window.session.figure_style))
        finally:  # only now has the selection lost whatever did not exist at the film's end
            window.session.restyled.emit()

    def record(film: Film) -> None:
        sim.timeline.require_reachable(film.start)
        if path := window.files.ask_save(title, kinds, suffix):
            window.player.when_ready(lambda: window.files.write(path, lambda path: write(path, film)))

    start, end = sim.timeline.start, sim.timeline.end
    draft = Draft(Film(start=start, steps=end - start or 300 * sim.model.period))
    FormDialog(window, window.session, title, draft, "Record…", record).open()
