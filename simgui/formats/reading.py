"""Finds a file and picks its reader. Content decides, because other programs use our suffixes too."""

import gc
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from simgui import plugins
from simgui.errors import FileError, SimguiError, suggest
from simgui.formats import examples, native
from simgui.formats.disk import PathLike, as_path, digest, read_pieces
from simgui.formats.document import Document
from simgui.progress import part

file_readers: dict[bytes, Callable[[Path], Document]] = {}
"""By a pattern for its first bytes, what reads a file of another program."""
text_readers: list[Callable[[Path, list[str]], Document | None]] = []
"""Each gets the text of any other file, in pieces, and gives None unless it knows the format."""

_HEAD_BYTES = 1024
_UNSUPPORTED = {
    rb"(?i)(%.*\s+)*\*(vertices|network)\b": "a Pajek graph",
    rb"(?is)\s*\(export\b|[^=]*\n\.(end|subckt|model|tran|op)\b": "a circuit netlist",
    rb"(?s)(?!\xff\xfe|\xfe\xff).*\x00": "binary data",
}


def read(source: PathLike) -> Document:
    """Read a path, or else the bundled example of that name."""
    plugins.load()
    path = locate(source)
    seen, head = digest(path), _head(path)
    reader = next((reader for pattern, reader in file_readers.items() if re.match(pattern, head)), None)
    with part(0.2, 0.4):
        pieces = [] if reader else _pieces(path, head)
    try:
        with _collector_resting(), part(0.4, 1):
            document = reader(path) if reader else _parse(path, pieces)
    except SimguiError as error:
        raise FileError(f"{path}: {error}") from None
    document.title, document.digest = path.stem, seen
    document.path = path.resolve() if path == Path(source) else None
    return document


def locate(source: PathLike, other_words: Iterable[str] = ()) -> Path:
    """The file that a path or an example's name stands for. A misspelling may have meant one of `other_words`."""
    path, bundled = as_path(source), examples.worlds() | examples.networks()
    # Unlike Path's own methods, these answer False for a name that the system refuses.
    is_file, exists = os.path.isfile(path), os.path.exists(path)  # noqa: PTH110, PTH113
    if str(source) in bundled and not is_file:
        return bundled[str(source)]
    if exists:
        return path
    if path.suffix or len(path.parts) > 1:
        raise FileError(f"{source}: no such file; check its name and folder")
    raise FileError(f"{source}: no such file or example; {suggest(source, [*bundled, *other_words])}")


@contextmanager
def _collector_resting() -> Iterator[None]:
    """It would go through a growing tree of parsed objects again and again, and double the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _head(path: Path) -> bytes:
    if path.is_file():  # a pipe can be read only once
        with suppress(OSError), path.open("rb") as stream:  # read_pieces explains a failure
            return stream.read(_HEAD_BYTES)
    return b""


def _pieces(path: Path, head: bytes) -> list[str]:
    for pattern, kind in _UNSUPPORTED.items():
        if re.match(pattern, head):
            raise FileError(
                f"{path}: is not a supported kind of file: it is {kind}; "
                "open a file from simgui, or from Simbrain 3 or earlier"
            )
    return read_pieces(path)


def _parse(path: Path, pieces: list[str]) -> Document:
    return next(filter(None, (reader(path, pieces) for reader in text_readers)), None) or native.parse(pieces)
