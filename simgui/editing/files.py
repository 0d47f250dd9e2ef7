"""Which file a simulation belongs to, and whether either has changed since."""

import hashlib
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simgui.errors import FileError
from simgui.formats import Document, disk, native

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


class Files:
    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self.path: Path | None = None
        """Where Save writes. None for a new simulation, an example or an import, which must be given a name."""
        self.title = "Untitled"
        self.report: list[str] = []
        """What the import approximated or left out."""
        self.imported: set[Path] = set()
        """Files of other programs, which saving never replaces."""
        self.seen: dict[Path, str | None] = {}
        """The digest of each file as it was last read or written here."""
        self.saved: Any = self.state
        """The state that is in the file."""

    @property
    def state(self) -> Any:
        return self._sim.history.position, self._sim.model.step

    @property
    def modified(self) -> bool:
        return self.state != self.saved

    def opened(self, document: Document) -> None:
        self.title, self.report = document.title, document.report
        self.path = document.path if document.has_network and not document.imported else None
        self.protect(document)
        self.saved = self.state

    def protect(self, document: Document) -> None:
        if document.path:
            self.seen[document.path] = document.digest
            if document.imported:
                self.imported |= {document.path, *document.parts}

    def require_not_imported(self, path: disk.PathLike) -> None:
        if any(disk.same_file(path, file) for file in self.imported):
            raise FileError(f"{path}: was imported from another program's format; save under another name")

    def changed_on_disk(self, path: disk.PathLike) -> bool:
        """Whether something else has written the file since it was last read or written here."""
        file = disk.as_path(path).resolve()
        return (seen := self.seen.get(file)) is not None and disk.digest(file) not in (seen, None)

    def save(self, path: disk.PathLike, *, overwrite: bool = False) -> None:
        self.write(path, native.network_text(self._sim.model), overwrite=overwrite)
        self.saved_as(path, self.state)

    def saved_as(self, path: disk.PathLike, state: Hashable) -> None:
        self.path = Path(path).resolve()
        self.title, self.saved = self.path.stem, state

    def write(self, path: disk.PathLike, text: Iterable[str], *, overwrite: bool = False) -> None:
        """`text` may come in pieces. Safe on any thread: it does not touch the model."""
        file, digest = disk.as_path(path).resolve(), hashlib.sha256()
        self.require_not_imported(path)
        with disk.writing(path) as stream:
            for piece in map(str.encode, [text] if isinstance(text, str) else text):
                stream.write(piece)
                digest.update(piece)
            if not overwrite and self.changed_on_disk(file):  # at the last moment, since writing may take long
                raise ChangedOnDisk(
                    f"{path}: has changed on disk since it was opened or saved here; "
                    "save under another name, or replace it with overwrite=True"
                )
        self.seen[file] = digest.hexdigest()


class ChangedOnDisk(FileError):
    """Saving would lose what someone else has written."""
