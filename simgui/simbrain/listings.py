"""A `.sim` lists the files that open together. Only those within its own folder tree are read."""

import os
import re
from pathlib import Path, PurePosixPath

from simgui.errors import FileError
from simgui.simbrain.lines import content_lines
from simgui.simbrain.markup import Node

MAX_FILES = 100
_TREE = "simulations"
_PATH = re.compile(r"[^=,&<]*\.(net|wld|xml)", re.IGNORECASE)
Listing = list[tuple[str, str]]
"""Each entry has Simbrain's word for the kind of window, if any, and a path."""


def recognises(text: str) -> bool:
    """In 2004 it was a line for the network and one for the world."""
    lines = [line for _, line in content_lines(text[:10_000])]
    return bool(lines) and all(map(_PATH.fullmatch, lines))


def of_lines(text: str) -> Listing:
    """The listing of a 2004 `.sim`, which has a path on each line."""
    return _limited([("", line) for _, line in content_lines(text[:1_000_000])])


def of_markup(root: Node) -> Listing:
    """The listing of a Simbrain 2 `.sim`."""
    return _limited([(frame.tag[:100], frame.text("path")) for frame in root.children])


def _limited(listing: Listing) -> Listing:
    if len(listing) > MAX_FILES:
        raise FileError(f"lists more than the limit of {MAX_FILES} files")
    return listing


def file_name(listed: str) -> str:
    """The last part of a listed path, with either kind of slash."""
    return PurePosixPath(listed.replace("\\", "/")).name


def find(listed: str, sim: Path) -> Path | None:
    """Its tree is the `simulations` folder that it lies in, or else its own folder."""
    folder = sim.resolve().parent
    tree = next((above for above in (folder, *folder.parents) if above.name.lower() == _TREE), folder)
    parts = [part for part in re.split(r"[/\\]", listed[:4000]) if part not in ("", ".")]
    if not parts or ".." in parts or "\0" in listed:
        return None
    below = parts[parts.index(_TREE) + 1 :] if _TREE in parts else parts
    for candidate in (tree.joinpath(*below), folder.joinpath(*parts), folder / parts[-1]):
        if not candidate.is_relative_to(tree):  # a drive letter starts afresh on Windows
            continue
        # Unlike Path's own methods, these never raise, whatever the name.
        real = Path(os.path.realpath(candidate))
        if real.is_relative_to(tree) and os.path.isfile(real):  # noqa: PTH113
            return real
    return None
