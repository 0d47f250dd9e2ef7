"""Finds a file and picks its reader. Content decides, because other programs use our suffixes too."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from simgui.errors import FileError, SimguiError, suggest
from simgui.formats import examples, native
from simgui.formats.disk import PathLike, as_path, read_text
from simgui.formats.document import Document
from simgui.formats.simbrain import classic_network, classic_world

_HEAD_BYTES = 1024
_UNSUPPORTED = {
    rb"\APK\x03\x04": "a zip archive, such as a Simbrain 3 or 4 workspace",
    rb"\A(\xef\xbb\xbf)?\s*<": "XML, such as Simbrain wrote from late 2004 on",
    rb"(?i)\A(%.*\s+)*\*(vertices|network)\b": "a Pajek graph",
    rb"(?s)\A(?!\xff\xfe|\xfe\xff).*\x00": "binary data",
}


def read(source: PathLike) -> Document:
    """Read a path, or else the bundled example of that name."""
    path = locate(source)
    _require_supported(path)
    text = read_text(path)
    try:
        document = _parse(text)
    except SimguiError as error:
        raise FileError(f"{path}: {error}") from None
    document.title = path.stem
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


def _require_supported(path: Path) -> None:
    head = b""
    if path.is_file():  # a pipe can be read only once
        with suppress(OSError), path.open("rb") as stream:  # read_text explains a failure
            head = stream.read(_HEAD_BYTES)
    for pattern, kind in _UNSUPPORTED.items():
        if re.match(pattern, head):
            raise FileError(
                f"{path}: is not a supported kind of file: it is {kind}; "
                "open a .net or .wld from simgui or from classic Simbrain (2003 to 2004)"
            )


def _parse(text: str) -> Document:
    for reader in (classic_network, classic_world):
        if reader.recognises(text):
            return reader.parse(text)
    return native.parse(text)
