"""Finds the hand-ins in folders and zip files, and whose they are, as learning platforms name them."""

import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from simgui.errors import FileError
from simgui.formats import Document, disk, native
from simgui.progress import report

MAX_BYTES, MAX_FILES, MAX_NESTING = 50_000_000, 20_000, 2
_PLATFORMS = (
    r"(?P<name>[^/\\]+?)_(?P<id>\d+)_assignsubmission_",  # Moodle
    r"(?P<id>\d+)-\d+ - (?P<name>[^/\\]+?) - ",  # Brightspace
    r"[^/\\]+?_(?P<name>(?P<id>[^_/\\]+))_attempt_\d{4}-",  # Blackboard
    r"(?P<name>[^\W\d_][^_/\\]*)_(?:late_)?(?P<id>\d{3,})_\d{4,}_[^/\\]*\.\w+(?=/|$)",  # Canvas
)
_PATTERNS = [re.compile(rf"(?:^|[/\\]){each}", re.IGNORECASE) for each in _PLATFORMS]
_NETWORK = re.compile(r"\.net(\.txt)?$", re.IGNORECASE)
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError)


@dataclass(frozen=True)
class HandIn:
    file: str
    """Its path within what was given, for people to read."""
    path: Path
    members: tuple[str, ...] = ()
    """Its way through the zip file at `path`, and through any inside that."""
    modified: tuple[float, ...] = ()
    student: str = ""
    """As the platform gives it."""
    remark: str = ""
    readable: bool = True
    working_folder: Path = field(default_factory=Path.cwd)
    """Where `path` starts from. A worker that is used again may have been started elsewhere."""

    @property
    def stem(self) -> str:
        """Its name, with the folders that tell it from others in a folder or zip file."""
        within = self.file.removeprefix(self.given).lstrip("/") or _legible(self.path.name)
        return _NETWORK.sub("", within)

    @property
    def given(self) -> str:
        """The start of `file` that was given itself, rather than found in a folder."""
        return own if self.file.startswith(own := _legible(str(self.path))) else ""

    def document(self) -> Document:
        """Only our own format is read, since an import may look for further files."""
        if not self.readable:
            raise FileError(self.remark)
        try:
            document = native.parse(io.TextIOWrapper(io.BytesIO(self._content()), "utf-8-sig").read())
        except UnicodeDecodeError:
            raise FileError("is not a simgui file") from None
        if not document.has_network:
            raise FileError("holds a world but no network")
        document.title = self.student or PurePosixPath(self.stem).name
        return document

    def _content(self) -> bytes:
        path = self.working_folder / self.path
        if not self.members:
            return disk.read_bytes(path, MAX_BYTES)
        with _opened(path, self.members[:-1]) as archive:
            return _member(archive, self.members[-1])


def find(sources: Iterable[disk.PathLike], leaving_out: Path | None = None) -> list[HandIn]:
    """One for each student, or for each `.net` file where no platform says whose it is.

    `leaving_out` is passed over in folders, as the lecturer's own copy should be.
    """
    by_student: dict[object, list[HandIn]] = {}
    for count, (found, named) in enumerate(each for source in sources for each in _in_source(source, leaving_out)):
        report()
        if count == MAX_FILES:
            raise FileError(f"there are more than {MAX_FILES:,} files; choose the folder that holds only hand-ins")
        if owner := _owner(found):
            key = found.file[: owner.start()], owner["name"], owner["id"]
            by_student.setdefault(key, []).append(replace(found, student=owner["name"]))
        elif named or not found.readable or _NETWORK.search(found.file):
            by_student[found.path.resolve(), found.members] = [found]
    if not by_student:
        raise FileError("no hand-ins were found; give .net files, or a folder or zip file that holds them")
    return [_latest(files) for files in by_student.values()]


def _latest(files: list[HandIn]) -> HandIn:
    networks = [each for each in files if _NETWORK.search(each.file)]
    if not networks:
        first = min(files, key=lambda each: each.readable)
        is_other = first.student and first.readable
        return replace(first, remark="no .net file was handed in", readable=False) if is_other else first
    latest = max(networks, key=lambda each: (each.modified, each.file))
    return replace(latest, remark=f"this is the latest of {len(networks)} files") if len(networks) > 1 else latest


def _in_source(source: disk.PathLike, leaving_out: Path | None) -> Iterator[tuple[HandIn, bool]]:
    """Each file, and whether it was named itself."""
    root = disk.as_path(source)
    if not os.path.exists(root):  # noqa: PTH110 (never raises)
        raise FileError(f"{source}: no such file or folder; check its name")
    if not root.is_dir():
        yield from ((each, not each.members) for each in _unpacked(HandIn(_legible(str(root)), root)))
        return
    for folder, folders, names in root.walk():
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        for path in (folder / name for name in sorted(names) if not _is_hidden(name)):
            if path.is_file() and not (leaving_out and disk.same_file(path, leaving_out)):
                found = HandIn(_legible(path.relative_to(root).as_posix()), path, modified=(path.stat().st_mtime,))
                yield from ((each, False) for each in _unpacked(found))


def _unpacked(found: HandIn) -> Iterator[HandIn]:
    """The file itself or, if it is a zip file, what it holds."""
    if not found.file.lower().endswith(".zip"):
        yield found
        return
    try:
        if len(found.members) >= MAX_NESTING:
            raise FileError("zip files are nested too deeply")
        with _opened(found.path, found.members) as archive:
            entries = [each for each in archive.infolist() if not each.is_dir()]
        if found.members and len(entries) > MAX_FILES // 20:
            raise FileError(f"holds more than {MAX_FILES // 20:,} files")
    except FileError as error:
        yield replace(found, remark=str(error), readable=False)
        return
    for entry in sorted(entries, key=lambda each: each.filename):
        name = _name_of(entry)
        if not any(map(_is_hidden, name.split("/"))):
            members = (*found.members, entry.filename)
            yield from _unpacked(HandIn(f"{found.file}/{name}", found.path, members, entry.date_time))


def _name_of(entry: zipfile.ZipInfo) -> str:
    """Macs write UTF-8 without saying so, and it is then read as an old code page."""
    name = entry.filename.replace("\\", "/")
    with suppress(UnicodeError):
        return name.encode("cp437").decode()
    return name


def _legible(path: str) -> str:
    """A file's name may hold bytes that are no text."""
    return path.encode(errors="replace").decode()


def _owner(found: HandIn) -> re.Match[str] | None:
    """The innermost name that a platform has made. That of a zip file which was given says nothing of its content."""
    start = len(found.given) if found.members else 0
    matches = (match for pattern in _PATTERNS for match in pattern.finditer(found.file, start))
    return max(matches, key=re.Match.start, default=None)


def _is_hidden(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name not in (".", ".."))


@contextmanager
def _opened(path: Path, members: tuple[str, ...]) -> Iterator[zipfile.ZipFile]:
    try:
        if members:
            with _opened(path, members[:-1]) as outer:
                inner = io.BytesIO(_member(outer, members[-1]))
        with zipfile.ZipFile(inner if members else path) as archive:
            yield archive
    except _DAMAGE:
        raise FileError("the zip file is damaged, or needs a password") from None


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as stream:
        if len(content := stream.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise FileError(f"is larger than the limit of {MAX_BYTES // 10**6} MB for a hand-in")
    return content
