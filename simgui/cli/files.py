"""What the commands share in reading and writing."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from simgui.cli.terminal import tell
from simgui.errors import FileError
from simgui.formats import disk

STANDARD_OUTPUT = "-"


def tell_report(source: str, report: list[str]) -> None:
    for line in report:
        tell(f"importing {Path(source).name}: {line}")


def require_destination(path: str | None, *others: str | None) -> None:
    """Refuse, before any work is done, an output that has no folder or would replace one of `others`."""
    if path is None or path == STANDARD_OUTPUT:
        return
    target = Path(path).resolve()
    if target in (Path(other).resolve() for other in others if other):
        raise FileError(f"{path}: this command already uses that file; write to another")
    if target.is_dir():
        raise FileError(f"{path}: is a folder; name a file")
    if not target.parent.is_dir():
        raise FileError(f"{path}: its folder does not exist; create it first")


@contextmanager
def output(path: str) -> Iterator[BinaryIO]:
    if path == STANDARD_OUTPUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with disk.writing(path) as stream:
            yield stream
