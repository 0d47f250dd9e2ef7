"""The classic formats hold one thing on each line, with `#` comments between."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from simgui.errors import FileError, InvalidValue, SimguiError


def content_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is neither empty nor a comment, with its number from 1."""
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if (line := line.strip()).strip(",") and not line.startswith("#"):
            yield number, line


def first_line(text: str) -> str:
    """The first line that is neither empty nor a comment, or empty text."""
    return next((line for _, line in content_lines(text[:100_000])), "")


@contextmanager
def on_line(number: int) -> Iterator[None]:
    """Names the line that an error is about."""
    try:
        yield
    except InvalidValue as error:
        raise FileError(f"line {number}: {error}") from None


@contextmanager
def inside(part: str) -> Iterator[None]:
    """Names the member of an archive, or the listed file, that an error is about."""
    try:
        yield
    except SimguiError as error:
        raise FileError(f"{part[:200]}: {error}") from None
