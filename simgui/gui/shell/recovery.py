"""Copies of unsaved work on disk. Each belongs to the window that holds its lock, until that lets go or is killed."""

import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError
from PySide6.QtCore import QLockFile

from simgui import formats
from simgui.errors import FileError
from simgui.formats import disk
from simgui.gui.shell.settings import settings
from simgui.simulation import Simulation


class Origin(BaseModel):
    """What a simulation knows of its files, which a `.net` does not hold."""

    title: str = "Untitled"
    path: Path | None = None
    imported: set[Path] = set()
    seen: dict[Path, str | None] = {}

    @classmethod
    def of(cls, sim: Simulation) -> Origin:
        return cls(**{name: getattr(sim.files, name) for name in cls.model_fields})


def recovery_folder() -> Path:
    return Path(settings().fileName()).with_name("recovery")


class RecoveryCopy:
    """The place of one copy."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or recovery_folder() / uuid.uuid4().hex
        self.file, self._origin = self.folder / "work.net", self.folder / "origin.json"
        self._lock = QLockFile(f"{self.folder}.lock")
        self._lock.setStaleLockTime(0)  # never by age, but only once its process is gone
        self._discarded = False

    @property
    def origin(self) -> Origin:
        try:
            return Origin.model_validate_json(self._origin.read_bytes())
        except OSError, ValidationError:
            return Origin()

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.file.stat().st_mtime)

    def claim(self) -> bool:
        with suppress(OSError):
            self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        if self._lock.isLocked():
            self._discarded = True
            shutil.rmtree(self.folder, ignore_errors=True)
            self.release()

    def write(self, origin: Origin, pieces: Iterable[str]) -> None:
        """Safe on any thread, once claimed."""
        with suppress(OSError):  # writing explains a failure
            self.folder.mkdir(exist_ok=True)
        try:
            with suppress(ValueError):  # a name that is not valid text
                disk.write_text(self._origin, origin.model_dump_json())
            with disk.writing(self.file) as stream:
                stream.writelines(map(str.encode, pieces))
        finally:
            if self._discarded:  # meanwhile
                shutil.rmtree(self.folder, ignore_errors=True)

    def read(self) -> Simulation:
        """Safe on any thread."""
        document = formats.read(self.file)
        if not document.has_network:
            raise FileError(f"{self.file}: holds no network")
        sim = Simulation(model=document.model)
        vars(sim.files).update(self.origin, saved=None)
        return sim


def abandoned() -> list[RecoveryCopy]:
    """Claims the copies that no window holds. The newest comes first."""
    slots = [slot for slot in map(RecoveryCopy, recovery_folder().glob("*/")) if slot.folder.is_dir() and slot.claim()]
    for slot in slots:
        if not slot.file.exists():  # killed while it wrote its first copy
            slot.discard()
    return sorted((slot for slot in slots if slot.file.exists()), key=lambda slot: slot.time, reverse=True)
