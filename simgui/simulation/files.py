"""Which file a simulation belongs to, and whether it has changed since."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from simgui.errors import FileError
from simgui.formats import Document, disk, native

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


class Files:
    def __init__(self, sim: "Simulation") -> None:
        self._sim = sim
        self.path: Path | None = None
        """Where Save writes. None for a new simulation, an example or an import, which must be given a name."""
        self.title = "Untitled"
        self.report: list[str] = []
        """What the import approximated or left out."""
        self._imported: set[Path] = set()
        self._saved = self._state()

    @property
    def modified(self) -> bool:
        return self._state() != self._saved

    def opened(self, document: Document) -> None:
        self.title, self.report = document.title, document.report
        self.path = document.path if document.has_network and not document.imported else None
        self.protect(document)
        self._saved = self._state()

    def protect(self, document: Document) -> None:
        if document.imported and document.path:
            self._imported |= {document.path, *document.parts}

    def save(self, path: disk.PathLike) -> None:
        self.write(path, native.network_text(self._sim.model))
        self.path = Path(path).resolve()
        self.title, self._saved = self.path.stem, self._state()

    def write(self, path: disk.PathLike, text: str) -> None:
        if disk.as_path(path).resolve() in self._imported:
            raise FileError(f"{path}: was imported from another program's format; save under another name")
        disk.write_text(path, text)

    def _state(self) -> Any:
        return self._sim.history.position, self._sim.model.step
