"""Finds a file and picks its reader. Content decides, because other programs use our suffixes too."""

from pathlib import Path

from simgui.errors import FileError, SimguiError, suggest
from simgui.formats import examples, native
from simgui.formats.disk import PathLike, read_text
from simgui.formats.document import Document


def read(source: PathLike) -> Document:
    """Read a path, or else the bundled example of that name."""
    path, bundled = Path(source), examples.worlds() | examples.networks()
    is_example = str(source) in bundled and not path.is_file()
    if is_example:
        path = bundled[str(source)]
    elif not path.suffix and not path.exists():
        raise FileError(f"{source}: no such file or example; {suggest(source, bundled)}")
    text = read_text(path)
    try:
        document = _parse(text)
    except SimguiError as error:
        raise FileError(f"{path}: {error}") from None
    document.title = path.stem
    document.path = None if is_example else path.resolve()
    return document


def _parse(text: str) -> Document:
    return native.parse(text)
