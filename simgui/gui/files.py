"""Opening and saving from the window, without ever losing work unasked."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QMessageBox

from simgui import formats
from simgui.errors import SimguiError
from simgui.formats.disk import PathLike
from simgui.gui.settings import settings
from simgui.gui.widgets import counted, message_box
from simgui.simulation import Simulation

if TYPE_CHECKING:
    from simgui.gui.window import Window

_FIRST_WORLD = "cheeses-and-flowers"
_MOST_RECENT = 10
_MOST_REPORTED = 5
NETWORKS, WORLDS = "Networks (*.net)", "Worlds (*.wld)"


def new_simulation() -> Simulation:
    """No neurons yet, but a world to smell and a gauge that is on."""
    draft = Simulation()
    draft.world.open(_FIRST_WORLD)
    draft.gauge.on = True
    return Simulation(model=draft.model)


def recent_files() -> list[str]:
    return [path for path in str(settings().value("recent", "")).split("\n") if path]


class FileManager:
    def __init__(self, window: "Window") -> None:
        self._window, self._session = window, window.session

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

    def quit(self) -> None:
        window = self._window
        usual, window.asks_before_closing = window.asks_before_closing, True
        window.close()
        window.asks_before_closing = usual

    def save(self) -> bool:
        path = self._session.sim.files.path
        return self._save(path) if path else self.save_as()

    def save_as(self) -> bool:
        path = self.ask_save("Save", NETWORKS, ".net")
        return path is not None and self._save(path)

    def save_world(self) -> None:
        if path := self.ask_save("Save World", WORLDS, ".wld"):
            self.write(path, self._session.sim.world.save)

    def write(self, path: Path, writer: Callable[[Path], object]) -> bool:
        written = self.attempt("The file could not be saved.", lambda: writer(path))
        if written:
            self._session.say(f"Saved {path}")
        return written

    def may_discard(self) -> bool:
        self._window.inspector.finish_typing()
        files, button = self._session.sim.files, QMessageBox.StandardButton
        if not files.modified:
            return True
        box = message_box(self._window, f"Save the changes to “{files.title}”?", "They will be lost otherwise.")
        box.setStandardButtons(button.Save | button.Discard | button.Cancel)
        box.setDefaultButton(button.Save)
        answer = box.exec()
        return self.save() if answer == button.Save else answer == button.Discard

    def ask_open(self, title: str, kinds: str) -> Path | None:
        path, _ = QFileDialog.getOpenFileName(self._window, title, str(self._folder()), f"{kinds};;All files (*)")
        return Path(path) if path else None

    def ask_save(self, title: str, kinds: str, suffix: str) -> Path | None:
        files = self._session.sim.files
        proposal = self._folder() / f"{files.title}{suffix}"
        if files.report or (files.path is None and str(proposal) in recent_files()):
            proposal = proposal.with_stem(f"{files.title}-imported")
        text, kind = QFileDialog.getSaveFileName(self._window, title, str(proposal), kinds)
        if not text:
            return None
        path = Path(text)
        if not path.suffix or f"*{path.suffix.lower()}" not in kinds:
            # The dialog asked about replacing the name as typed, not this one.
            path = path.with_name(path.name + (kind.rpartition("*")[2].rstrip(")") or suffix))
            if path.exists() and not self._confirm(f"“{path.name}” exists already. Replace it?"):
                return None
        return path

    def attempt(self, failure: str, work: Callable[[], object]) -> bool:
        try:
            work()
        except SimguiError as error:
            box = message_box(self._window, failure, str(error))
            box.setIcon(QMessageBox.Icon.Warning)
            box.open()
            return False
        return True

    def adopt(self, document: formats.Document, *, world_only: bool = False) -> None:
        """Show what was read: a network in place of the present simulation, or a world in place of its world."""
        current = self._session.sim
        if world_only or not document.has_network:
            current.world.adopt(document)
        else:
            self._session.open(Simulation.from_document(document, world_of=current))
        self._remember(document.path)
        if report := document.report:
            headline = f"“{document.title}” was imported, with {counted(len(report), 'point')} to note."
            box = message_box(self._window, headline, "\n\n".join(report[:_MOST_REPORTED]))
            if len(report) > _MOST_REPORTED:
                box.setDetailedText("\n\n".join(report))
            box.setModal(False)
            box.show()

    def _open(self, source: PathLike, world_only: bool) -> None:
        document, files = formats.read(source), self._session.sim.files
        if document.has_network and not world_only:
            unsaved = files.modified
            if not self.may_discard():
                return
            if unsaved and not files.modified and files.path == document.path:  # it has just been saved again
                document = formats.read(source)
        self.adopt(document, world_only=world_only)

    def _save(self, path: Path) -> bool:
        self._window.inspector.finish_typing()
        if saved := self.write(path, self._session.sim.save):
            self._remember(self._session.sim.files.path)
            self._session.changed.emit()
        return saved

    def _confirm(self, question: str) -> bool:
        box = message_box(self._window, question)
        box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel)
        return box.exec() == QMessageBox.StandardButton.Yes

    def _remember(self, path: Path | None) -> None:
        if path:
            settings().setValue("recent", "\n".join(list(dict.fromkeys([str(path), *recent_files()]))[:_MOST_RECENT]))

    def _folder(self) -> Path:
        if known := self._session.sim.files.path or next(map(Path, recent_files()), None):
            return known.parent
        documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
        return documents if documents.is_dir() else Path.home()
