"""What the commands share in reading and writing."""

import glob
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from simgui.cli.terminal import tell
from simgui.errors import FileError
from simgui.formats import disk
from simgui.formats.kinds import Kind

if TYPE_CHECKING:
    from simgui.simulation import Simulation

STANDARD_OUTPUT = "-"


def tell_report(source: str, report: list[str]) -> None:
    for line in report:
        tell(f"importing {Path(source).name}: {line}")


def require_destination(path: str | None, *others: str | None, kind: Kind | None = None) -> None:
    """Refuse, before any work is done, an output that cannot be written or would replace one of `others`."""
    if path is None or path == STANDARD_OUTPUT:
        return
    if any(disk.same_file(path, other) for other in others if other):
        raise FileError(f"{path}: this command already uses that file; write to another")
    disk.require_writable(path, kind)


def require_picture(path: str | None, *others: str | None, others_too: tuple[str, ...] = ()) -> None:
    if path is not None and Path(path).suffix.lower() not in (".png", ".svg"):
        raise FileError(f"{path}: should end in .png or .svg" + "".join(f", or {each}" for each in others_too))
    require_destination(path, *others, kind="picture")


def require_saveable(path: str | None, sim: Simulation, source: str, *others: str | None) -> None:
    """--save may replace the network that it started from, but not an import or a world alone."""
    if path == STANDARD_OUTPUT:
        raise FileError("--save needs the name of a file")
    require_destination(
        path, None if sim.files.path else source, *map(str, sim.files.imported), *others, kind="network"
    )


def matching(patterns: list[str]) -> list[str]:
    """Fills in * and ?, which the shells of Windows leave to the program."""
    found = ([] if Path(each).exists() else sorted(glob.glob(each)) for each in patterns)  # noqa: PTH207
    return [file for pattern, files in zip(patterns, found, strict=True) for file in files or [pattern]]


def write(path: str, text: str) -> None:
    """To a file, or to standard output."""
    with output(path) as stream:
        stream.write(text.encode(errors="backslashreplace"))


@contextmanager
def output(path: str) -> Iterator[BinaryIO]:
    if path == STANDARD_OUTPUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with disk.writing(path) as stream:
            yield stream
