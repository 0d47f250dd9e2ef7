"""Opening and saving from the window, without ever losing work unasked."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QMessageBox

from simgui import formats
from simgui.editing.files import ChangedOnDisk
from simgui.editing.save_snapshot import SaveSnapshot
from simgui.errors import SimguiError
from simgui.formats import native
from simgui.formats.disk import PathLike
from simgui.gui.shell.autosave import Autosave
from simgui.gui.shell.panel import Panel
from simgui.gui.shell.session import CANCELLED
from simgui.gui.shell.settings import settings
from simgui.gui.shell.waiting import Waiting
from simgui.gui.widgets import ask, confirmed, message_box
from simgui.progress import Cancelled, through
from simgui.simulation import Simulation
from simgui.wording import counted

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_FIRST_WORLD = "cheeses-and-flowers"
_MOST_RECENT = 10
_MOST_REPORTED = 5
_GLANCE = 300
"""Seconds. An example that has only been played, and for no longer, is not worth a question: Play repeats it."""
NETWORKS, WORLDS = "Networks (*.net)", "Worlds (*.wld)"


def new_simulation() -> Simulation:
    """No neurons yet, but a world to smell and a gauge that is on."""
    draft = Simulation()
    draft.world.open(_FIRST_WORLD)
    draft.world.set(far=200, edges="wrap")  # a first vehicle smells something at once, and never sticks at an edge
    draft.gauge.on, draft.model.world_notes = True, ()
    return Simulation(model=draft.model)


def recent_files() -> list[str]:
    return [path for path in str(settings().value("recent", "")).split("\n") if path]


class FileManager:
    def __init__(self, window: Window) -> None:
        self._written_to: Path | None = None
        self._window, self._session = window, window.session
        self.autosave = Autosave(window.session, window)
        self.risks: list[Callable[[], str]] = []
        """Each describes work in the window that Save does not keep, such as a running sweep, or gives no text."""
        self._example_opened = -math.inf
        window.session.replaced.connect(self._forget_example)

    def new(self) -> None:
        if self.may_discard():
            self._session.open(new_simulation())

    def open(self, source: PathLike | None, *, world_only: bool = False) -> None:
        """Open a network or a world. The file is read in full before anything is replaced."""
        if source is not None:
            self.attempt(
                "The file could not be opened. Your work is unchanged.", lambda: self._open(source, world_only)
            )

    def open_all(self, paths: list[str]) -> None:
        """Worlds come last, so that a network and a world that are dropped together end up together."""
        for path in sorted(paths, key=lambda path: path.lower().endswith((".wld", ".xml"))):
            self.open(path)

    def close(self) -> bool:
        """As the window's close button does. Amid work it stays open, or half an edit could be saved."""
        window = self._window
        if any(bar.isVisible() for bar in window.findChildren(Waiting)):
            window.activateWindow()
            return False
        usual, window.asks_before_closing = window.asks_before_closing, True
        closed = window.close()
        window.asks_before_closing = usual
        return closed

    def quit(self) -> None:
        """Close every window, this one first, until the user keeps one."""
        others = [each for each in self._window.siblings() if each.isVisible() and each is not self._window]
        for window in (self._window, *others):
            if not window.files.close():
                return

    def save(self) -> bool:
        path = self._session.sim.files.path
        return self._save(path, overwrite=False) if path else self.save_as()

    def save_as(self) -> bool:
        path = self.ask_save("Save", NETWORKS, ".net")
        return path is not None and self._save(path, overwrite=True)

    def save_world(self) -> None:
        if path := self.ask_save("Save World", WORLDS, ".wld"):
            sim = self._session.sim
            self.write(path, lambda path: sim.files.write(path, native.world_text(sim.model), overwrite=True))

    def export(self, panel: Panel) -> None:
        def paint(path: Path) -> None:
            with Waiting(self._window, f"Exporting “{path.name}”…") as waiting:
                waiting.answering.connect(self._window.player.stop)  # a picture is of one moment
                waiting.in_place(lambda: panel.export(path))

        if path := self.ask_save("Export Picture", "PNG picture (*.png);;SVG drawing (*.svg)", ".png"):
            self.write(path, paint)

    def write(self, path: Path, writer: Callable[[Path], object]) -> bool:
        written = self.attempt("The file could not be saved.", lambda: writer(path))
        if written:
            self._session.say(f"Saved {path}")
        return written

    def write_in_background(self, path: Path, writer: Callable[[Path], object]) -> bool:
        """For a `writer` that touches neither Qt nor the simulation."""
        return self.write(path, lambda path: self.wait_for(f"Saving “{path.name}”…", lambda: writer(path)))

    def may_discard(self) -> bool:
        self._finish_typing()
        files = self._session.sim.files
        if risks := " ".join(filter(None, dict.fromkeys(risk() for risk in self.risks))):
            box = message_box(self._window, risks, "Saving does not keep that.")
            if not confirmed(box, "&Give It Up"):
                return False
        if not files.modified or self._only_glanced_at():
            return True
        box = message_box(self._window, f"Save the changes to “{files.title}”?", "They will be lost otherwise.")
        answer = ask(box, {"Save": "&Save", "Discard": "&Discard", "Cancel": "Cancel"})
        return self.save() if answer == "Save" else answer == "Discard"

    def ask_open(self, title: str, kinds: str) -> Path | None:
        path, _ = QFileDialog.getOpenFileName(self._window, title, str(self._folder()), f"{kinds};;All files (*)")
        return Path(path) if path else None

    def ask_folder(self, title: str) -> Path | None:
        path = QFileDialog.getExistingDirectory(self._window, title, str(self._folder()))
        return Path(path) if path else None

    def ask_save(self, title: str, kinds: str, suffix: str, name: str = "") -> Path | None:
        """It proposes `name`, or else that of the simulation."""
        files = self._session.sim.files
        folder = self._written_to if self._written_to and suffix != ".net" else self._folder()
        proposal = folder / f"{name or files.title}{suffix}"
        if files.report or (files.path is None and str(proposal) in recent_files()):
            proposal = proposal.with_stem(f"{files.title}-imported")
        text, kind = QFileDialog.getSaveFileName(self._window, title, str(proposal), kinds)
        if not text:
            return None
        path = Path(text)
        self._written_to = path.parent
        if not path.suffix or f"*{path.suffix.lower()}" not in kinds:
            # The dialog asked about replacing the name as typed, not this one.
            path = path.with_name(path.name + (kind.rpartition("*")[2].rstrip(")") or suffix))
            if path.exists() and not confirmed(
                message_box(self._window, f"“{path.name}” exists already."), "Replace It"
            ):
                return None
        return path

    def attempt(self, failure: str, work: Callable[[], object]) -> bool:
        try:
            work()
        except Cancelled:
            self._session.say(CANCELLED)
            return False
        except SimguiError as error:
            box = message_box(self._window, failure, str(error))
            box.setIcon(QMessageBox.Icon.Warning)
            box.open()
            return False
        return True

    def wait_for[T](self, text: str, work: Callable[[], T]) -> T:
        """The result of work that touches neither Qt nor the simulation. Use it within `attempt` or `write`."""
        with Waiting(self._window, text) as waiting:
            return waiting.result_of(work)

    def adopt(self, document: formats.Document, *, world_only: bool = False) -> None:
        """Show what was read: a network in place of the present simulation, or a world in place of its world."""
        current = self._session.sim
        if world_only or not document.has_network:
            current.world.adopt(document)
            self._window.world.trails.forget()
            self._session.say(f"The network is now in the world “{document.title}”. Undo brings back the old one.")
        else:
            self.show(Simulation.from_document(document, world_of=current))
        self.opened(document)

    def opened(self, document: formats.Document) -> None:
        """Remember a file that now shows, and say what its import left out."""
        if document.has_network and document.path is None:
            self._example_opened = time.monotonic()
        self._remember(document.path)
        if report := document.report:
            headline = f"“{document.title}” was imported, with {counted(len(report), 'point')} to note."
            box = message_box(self._window, headline, "\n\n".join(report[:_MOST_REPORTED]))
            if len(report) > _MOST_REPORTED:
                box.setDetailedText("\n\n".join(report))
            box.setModal(False)
            box.show()

    def show(self, sim: Simulation) -> None:
        """In place of the present one. The engine is got ready first, since that takes long for a large network."""
        self.wait_for(f"Opening “{sim.files.title}”…", lambda: sim.engine.program(sim.taps()))
        self._session.open(sim)

    def _open(self, source: PathLike, world_only: bool) -> None:
        def read() -> formats.Document:
            return self.wait_for(f"Opening “{Path(source).stem}”…", lambda: formats.read(source))

        document, files = read(), self._session.sim.files
        if document.has_network and not world_only:
            saved = files.saved
            if not self.may_discard():
                return
            if files.saved != saved and files.path == document.path:  # it has just been saved again
                document = read()
        self.adopt(document, world_only=world_only)

    def _save(self, path: Path, *, overwrite: bool) -> bool:
        self._finish_typing()
        conflicts = []

        def write(path: Path) -> None:
            try:
                self._write_network(path, overwrite)
            except ChangedOnDisk as conflict:
                conflicts.append(conflict)
                raise Cancelled from None

        if saved := self.write(path, write):
            self.autosave.start_afresh()
            self._remember(self._session.sim.files.path)
            self._session.changed.emit()
        return self._settle_conflict(path) if conflicts else saved

    def _write_network(self, path: Path, overwrite: bool) -> None:
        """A run carries on meanwhile. The file holds the moment at which Save was chosen."""
        sim = self._session.sim
        with Waiting(self._window, f"Saving “{path.name}”…") as waiting:
            while True:
                snapshot, state = SaveSnapshot(sim.model), sim.files.state
                pieces = waiting.result_of(snapshot.text)
                if not snapshot.spoilt:
                    break
            waiting.result_of(lambda: sim.files.write(path, through(pieces), overwrite=overwrite), abandon=False)
        sim.files.saved_as(path, state)

    def _settle_conflict(self, path: Path) -> bool:
        headline = f"“{path.name}” has been changed by another window or program since you opened or saved it."
        box = message_box(self._window, headline, "Save under another name to keep both versions.")
        box.setIcon(QMessageBox.Icon.Warning)
        choices = {"Save": "&Save As…", "Discard": "Replace It", "Cancel": "Cancel"}
        answer = ask(box, choices)
        return self.save_as() if answer == "Save" else answer == "Discard" and self._save(path, overwrite=True)

    def _only_glanced_at(self) -> bool:
        sim = self._session.sim
        edited = sim.history.undo_title or sim.history.redo_title
        return not edited and sim.files.path is None and time.monotonic() - self._example_opened < _GLANCE

    def _forget_example(self) -> None:
        self._example_opened = -math.inf

    def _finish_typing(self) -> None:
        self._window.inspector.finish_typing()
        self._window.canvas.text_editor.finish()

    def _remember(self, path: Path | None) -> None:
        if path:
            settings().setValue("recent", "\n".join(list(dict.fromkeys([str(path), *recent_files()]))[:_MOST_RECENT]))

    def _folder(self) -> Path:
        if known := self._session.sim.files.path or next(map(Path, recent_files()), None):
            return known.parent
        documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
        return documents if documents.is_dir() else Path.home()
